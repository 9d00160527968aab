"""One-time sign-in links: texted as invitations, or shown and printed as QR codes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from sesame.utils import get_token, get_user

from claims.staff.changes import Actor, changing
from claims.staff.events import Kind
from claims.staff.models import Access, Membership, Person, Unit
from claims.staff.people import outranks_everywhere
from claims.staff.refusals import Code, NotYours, Refusal
from claims.staff.texting import compose
from notifications.outbox import queue_texts
from notifications.terms import Importance

MOST_INVITATIONS_A_DAY = 5
DAY = timedelta(hours=24)


def issue_link(*, by: Actor, member: Membership) -> str:
    """Whoever holds a link can act as its owner, so each one goes in the history."""
    with changing(member.unit_id, by=by, access=Access.CHARGE) as change:
        person = member.person
        if member.left_at:
            raise Refusal(Code.NOT_ON_STAFF, f"{person.name} has left the unit.")
        if not outranks_everywhere(by, person):
            raise NotYours(f"{person.name} has access that you cannot hand out.")
        change.record(Kind.LINK_ISSUED, person=person)
        return _link(person)


@transaction.atomic
def issue_links_for_newcomers(*, by: Person, unit: Unit) -> list[tuple[Membership, str]]:
    newcomers = unit.memberships.current().filter(person__last_login__isnull=True)
    return [
        (member, issue_link(by=by, member=member))
        for member in newcomers.select_related("person", "role").order_by("person__name")
        if outranks_everywhere(by, member.person)
    ]


def uninvited(unit: Unit) -> list[Membership]:
    return list(
        unit.memberships.current()
        .filter(invited_at=None, person__last_login=None, person__phone__isnull=False)
        .select_related("person")
    )


def invite(*, by: Actor, unit: Unit, members: Sequence[Membership] | None = None) -> None:
    """Texts each a link; by default, all who have had no invitation and never signed in."""
    with changing(unit.pk, by=by, access=Access.SCHEDULER) as change:
        members = uninvited(unit) if members is None else members
        if not members:
            raise Refusal(Code.ALREADY_DONE, "Everyone with a phone has already been invited.")
        for member in members:
            person = member.person
            if not person.phone or member.left_at:
                raise Refusal(
                    Code.UNREACHABLE, f"{person.name} has no phone on this unit's staff list."
                )
            lately = unit.events.filter(kind=Kind.INVITED, person=person, at__gt=change.now - DAY)
            if lately.count() >= MOST_INVITATIONS_A_DAY:
                raise Refusal(
                    Code.LIMIT,
                    f"{person.name} has had {MOST_INVITATIONS_A_DAY} invitations in a day. "
                    "Show a QR code instead.",
                )
            event = change.record(Kind.INVITED, person=person)
            text = compose(
                unit=unit,
                phone=person.phone,
                occasion=f"event:{event.pk}",
                kind="invitation",
                says=f"we swap shifts on ShiftSwap. Sign in within 7 days: {_link(person)} "
                "Msg & data rates may apply. Reply STOP to opt out.",
                importance=Importance.ROUTINE,
                expires_at=change.now + settings.SESAME_MAX_AGE,
                topic="invitation",
                secret=True,
            )
            queue_texts([text], cause=event.summary, now=change.now)
            Membership.objects.filter(pk=member.pk).update(invited_at=change.now)


def link_owner(token: str) -> Person | None:
    """Looks without spending: previews and virus scanners open links before people do."""
    person: Person | None = get_user(token, update_last_login=False)
    return person


@contextmanager
def spending(token: str) -> Iterator[Person | None]:
    """Signing in is what spends a link. Under this lock, only one of two at once can."""
    with transaction.atomic():
        if person := link_owner(token):
            Person.objects.select_for_update(no_key=True).get(pk=person.pk)
        yield link_owner(token)


def _link(person: Person) -> str:
    # Signing in changes the token, so it is made from her row as it is now.
    token = get_token(Person.objects.get(pk=person.pk))
    return settings.PUBLIC_URL + reverse("link", args=[token])
