"""These helpers compose a unit's texts and push notifications, and address them to people."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from enum import Enum, auto

from django.conf import settings

from claims.staff.models import Person, Unit
from notifications.channels import get_sender
from notifications.channels.push.sender import push_body
from notifications.channels.push.subscriptions import addresses_of, owners_at
from notifications.channels.sms.gsm import to_gsm
from notifications.channels.sms.optouts import stopped_among
from notifications.outbox import Text
from notifications.terms import PUSH, Importance

CONFIRMATION = "confirmation"
LONGEST_NAME = 28
ROOM_IN_TWO_SEGMENTS = 306 - LONGEST_NAME - len(": ")  # after the unit's name


def compose(
    *,
    unit: Unit,
    phone: str,
    occasion: str,
    kind: str,
    says: str,
    importance: Importance,
    expires_at: datetime,
    topic: str = "",
    set_off_by: str = "",
    secret: bool = False,
) -> Text:
    """Build a text from the unit.

    Only one text of each kind goes to a phone for each occasion, no matter who owns the phone.
    """
    return Text(
        key=f"{occasion}/{kind}/{phone}",
        recipient=phone,
        body=_reserve_confirmed(to_gsm(f"{short(unit.name)}: {says}"), kind),
        kind=kind,
        importance=importance,
        scope=unit.scope,
        expires_at=expires_at,
        topic=topic,
        set_off_by=set_off_by,
        secret=secret,
    )


def _reserve_confirmed(body: str, kind: str) -> str:
    """Lowercase "Confirmed" except in a confirmation. Nurses take it to mean a shift is theirs."""
    return body if kind == CONFIRMATION else re.sub("(?i)confirmed", "confirmed", body)


def short(name: str, longest: int = LONGEST_NAME) -> str:
    """Return the name on one line, shortened so that no text exceeds two segments.

    Brackets and similar characters are removed, because each counts as two in an SMS.
    """
    return " ".join(re.sub(r"[\[\]{}\\^|~]", " ", to_gsm(name)).split())[:longest].strip()


# A push service that is down is retried for no longer than this.
LONGEST_PUSH = timedelta(hours=24)


class By(Enum):
    BOTH = auto()
    EITHER = auto()  # text or push, as the person has chosen


def devices_of(people: Iterable[Person]) -> dict[int, list[str]]:
    """Return push addresses by person id. This runs no query unless someone here uses push."""
    users = [person for person in people if person.uses_push]
    found = addresses_of([person.push_owner for person in users]) if users else {}
    return {user.pk: found[user.push_owner] for user in users if user.push_owner in found}


def push_addresses(person: Person) -> list[str]:
    return devices_of([person]).get(person.pk, [])


def message_addresses(person: Person) -> list[str]:
    """Return the person's phone number, if any, and their push addresses."""
    return [*filter(None, [person.phone]), *push_addresses(person)]


def people_at(addresses: Collection[str]) -> dict[str, Person]:
    found = {str(person.phone): person for person in Person.objects.filter(phone__in=addresses)}
    owners = {
        address: int(owner.partition(":")[2]) for address, owner in owners_at(addresses).items()
    }
    people = Person.objects.in_bulk(owners.values())
    return found | {address: people[pk] for address, pk in owners.items()}


def names_at(addresses: Collection[str], unit: Unit) -> dict[str, str]:
    def unowned_label(address: str) -> str:
        if address.startswith(PUSH):
            return "A former device"
        return "The desk" if address == unit.desk_phone else "A former number"

    people = people_at(addresses)
    return {
        address: people[address].name if address in people else unowned_label(address)
        for address in addresses
    }


def to_each_address(
    text: Text,
    person: Person,
    devices: list[str],
    *,
    unit: Unit,
    now: datetime,
    pushed_as: str,
    path: str,
    by: By = By.BOTH,
) -> list[Text]:
    """Return the messages to send to the person's phone and devices, or none if they have left.

    `text` is the message for the phone. A push notification says `pushed_as` instead, and tapping
    it opens `path`.
    """
    if not person.is_active:
        return []
    if not devices:
        return [text] if person.phone else []
    is_texted, fallback = bool(person.phone), None
    if is_texted and by == By.EITHER:
        can_be_texted = get_sender().reaches_phones and not stopped_among([person.phone])
        if can_be_texted and not person.push_in_place:
            return [text]
        is_texted, fallback = False, text if can_be_texted else None
    body = push_body(title=short(unit.name), says=pushed_as, link=settings.PUBLIC_URL + path)
    pushes = [
        replace(
            text,
            key=f"{text.key}/{address}",
            channel=PUSH,
            recipient=address,
            body=_reserve_confirmed(body, text.kind),
            expires_at=min(text.expires_at, now + LONGEST_PUSH),
            aside_length=0,
            fallback_phone=fallback.recipient if fallback else "",
            fallback_body=fallback.body if fallback else "",
            set_off_by="" if is_texted or index else text.set_off_by,
            # The board follows up on only one message for each piece of news.
            handled=is_texted or bool(index),
        )
        for index, address in enumerate(devices)
    ]
    return [text, *pushes] if is_texted else pushes
