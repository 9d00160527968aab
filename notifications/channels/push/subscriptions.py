"""This module tracks which browsers receive push notifications, and who owns them."""

from base64 import urlsafe_b64decode
from collections import defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase

from django.conf import settings
from django.db.models import QuerySet
from urllib3.util import parse_url

from notifications.channels.push import vapid
from notifications.models import Message, Subscription
from notifications.outbox import supersede
from notifications.terms import PUSH

MOST_PER_OWNER = 5
LONGEST_ENDPOINT = 2000


class BadSubscription(Exception):
    pass


def subscribe(owner: str, *, endpoint: str, p256dh: str, auth: str) -> str:
    """Subscribe a browser and return its address. Any previous owner loses the browser."""
    if not is_allowed(endpoint):
        raise BadSubscription("This browser's push service is not one that ShiftSwap may use.")
    _require_usable_keys(p256dh, auth)
    _remove(Subscription.objects.filter(endpoint=endpoint).exclude(owner=owner))
    subscription, _ = Subscription.objects.update_or_create(
        endpoint=endpoint,
        defaults={"owner": owner, "p256dh": p256dh, "auth": auth, "server_key": vapid.public_key()},
    )
    newest = Subscription.objects.filter(owner=owner).order_by("-pk")[:MOST_PER_OWNER]
    _remove(Subscription.objects.filter(owner=owner).exclude(pk__in=newest))
    return subscription.address


def unsubscribe(owner: str, address: str | None = None) -> None:
    """Unsubscribe the owner's browser at this address, or all their browsers if none is given."""
    owned = Subscription.objects.filter(owner=owner)
    _remove(owned if address is None else owned.filter(pk__in=_ids_in([address])))


def addresses_of(owners: Iterable[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for subscription in Subscription.objects.filter(owner__in=owners).order_by("pk"):
        found[subscription.owner].append(subscription.address)
    return found


def owners_at(addresses: Iterable[str]) -> dict[str, str]:
    return {subscription.address: subscription.owner for subscription in at(addresses)}


def at(addresses: Iterable[str]) -> QuerySet[Subscription]:
    return Subscription.objects.filter(pk__in=_ids_in(addresses))


def has_current_key(subscription: Subscription) -> bool:
    """Return whether the subscription was made with our current key.

    An unrecorded key counts as current, since only the browser or its push service can tell.
    """
    return subscription.server_key in {"", vapid.public_key()}


def is_allowed(endpoint: str) -> bool:
    """Return whether the endpoint belongs to an allowed push service.

    The browser chooses the endpoint, so without this check a worker could be made to call any URL.
    """
    try:
        url = parse_url(endpoint)  # as requests will read it
    except ValueError:
        return False
    is_safe = (url.scheme, url.port) == ("https", None) or url.host == "127.0.0.1"
    is_listed = any(fnmatchcase(url.host or "", host) for host in settings.PUSH_HOSTS)
    is_plain = endpoint.isascii() and endpoint.isprintable() and len(endpoint) <= LONGEST_ENDPOINT
    return is_safe and is_listed and is_plain and not url.auth and url.scheme in {"http", "https"}


def _require_usable_keys(p256dh: str, auth: str) -> None:
    from cryptography.hazmat.primitives.asymmetric import ec  # Few requests need this library.

    try:
        point, secret = (urlsafe_b64decode(f"{key}==") for key in (p256dh, auth))
        ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
        is_usable = (len(point), len(secret)) == (65, 16) and f"{p256dh}{auth}".isprintable()
    except ValueError:
        is_usable = False
    if not is_usable:
        raise BadSubscription("This browser's keys could not be read. Try again.")


def _ids_in(addresses: Iterable[str]) -> list[int]:
    return [
        int(address.partition(":")[2]) for address in addresses if address.startswith(f"{PUSH}:")
    ]


def _remove(subscriptions: QuerySet[Subscription]) -> None:
    if addresses := [subscription.address for subscription in subscriptions]:
        supersede(Message.objects.filter(recipient__in=addresses))
        subscriptions.delete()
