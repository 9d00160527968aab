"""One-time sign-in links: texted as invitations, or shown and printed as QR codes."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.urls import reverse
from sesame.utils import get_token, get_user

from claims.staff.access.sign_in_rule import (
    IS_REQUIRED,
    refuse_if_she_must_use_sign_on,
    with_raised_access,
)
from claims.staff.changes import Actor, changing, lock_people
from claims.staff.events import Kind
from claims.staff.merged import records_of
from claims.staff.models import Access, Event, Membership, MembershipQuerySet, Person, Unit
from claims.staff.people import outranks_everywhere, require_not_locked_out
from claims.staff.refusals import Code, NotYours, Refusal
from claims.staff.texting import compose, short
from notifications.channels import get_sender
from notifications.database import database_now
from notifications.outbox import queue_texts
from notifications.terms import Importance

MOST_INVITATIONS_A_DAY = 5
LONGEST_ORGANIZATION = 50
DAY = timedelta(hours=24)


def issue_link(*, by: Actor, member: Membership) -> str:
    """Whoever holds a link can act as its owner, so each one goes in the history."""
    with changing(member.unit_id, by=by, access=Access.CHARGE) as change:
        person = member.person
        if member.left_at:
            raise Refusal(Code.NOT_ON_STAFF, f"{person.name} has left the unit.")
        if not outranks_everywhere(by, person):
            raise NotYours(f"{person.name} has access that you cannot hand out.")
        change.record(Kind.LINK_ISSUED, person=person, facts={"opens": _raised_access(person.pk)})
        return _link(person)


@transaction.atomic
def issue_links_for_newcomers(*, by: Person, unit: Unit) -> list[tuple[Membership, str]]:
    return [
        (member, issue_link(by=by, member=member))
        for member in newcomers(unit).select_related("person", "role").order_by("person__name")
        if outranks_everywhere(by, member.person)
    ]


def uninvited(unit: Unit) -> list[Membership]:
    return list(
        newcomers(unit)
        .filter(invited_at=None, person__phone__isnull=False)
        .select_related("person")
    )


def newcomers(unit: Unit) -> MembershipQuerySet:
    """Those who have never signed in, and could by a link."""
    by_sign_on = with_raised_access().filter(IS_REQUIRED).values("person")
    new = unit.memberships.current().filter(person__last_login=None, person__is_active=True)
    return new.exclude(person__in=by_sign_on)


def invite(*, by: Actor, unit: Unit, members: Sequence[Membership] | None = None) -> None:
    """Texts each a link; by default, all who have had no invitation and never signed in."""
    with changing(unit.pk, by=by, access=Access.SCHEDULER) as change:
        if not get_sender().reaches_phones:
            says = "Nobody was texted, because Twilio is not set up. Use QR codes until it is."
            raise Refusal(Code.UNREACHABLE, says)
        members = uninvited(unit) if members is None else members
        if not members:
            raise Refusal(Code.ALREADY_DONE, "Everyone with a phone has already been invited.")
        for member in members:
            person = member.person
            if not person.phone or member.left_at:
                raise Refusal(
                    Code.UNREACHABLE, f"{person.name} has no phone on this unit's staff list."
                )
            lately = unit.events.filter(
                kind=Kind.INVITED, person__in=records_of(person), at__gt=change.now - DAY
            )
            if lately.count() >= MOST_INVITATIONS_A_DAY:
                raise Refusal(
                    Code.LIMIT,
                    f"{person.name} has had {MOST_INVITATIONS_A_DAY} invitations in a day. "
                    "Show a QR code instead.",
                )
            event = change.record(
                Kind.INVITED, person=person, facts={"opens": _raised_access(person.pk)}
            )
            text = compose(
                unit=unit,
                phone=person.phone,
                occasion=f"event:{event.pk}",
                kind="invitation",
                says=f"{_who_invites()} shifts on ShiftSwap. Sign in within 7 days: "
                f"{_link(person)} Msg & data rates may apply. Reply STOP to opt out.",
                importance=Importance.ROUTINE,
                expires_at=change.now + settings.SESAME_MAX_AGE,
                topic="invitation",
                secret=True,
            )
            queue_texts([text], cause=event.summary, now=change.now)
            Membership.objects.filter(pk=member.pk).update(invited_at=change.now)


def link_owner(token: str) -> Person | None:
    """Looks without spending: previews and virus scanners open links before people do."""
    signed, dot, person_id = token.partition(".")
    if not dot:
        return _owner_of_a_first_release_link(token)
    if not re.fullmatch("[0-9]{1,12}", person_id):
        return None
    owner_id = int(person_id)
    # A link of the second release was signed with all of its owner's units.
    for access in [_raised_access(owner_id), _access_above(0, owner_id)]:
        person: Person | None = get_user(signed, access, update_last_login=False)
        if person and person.pk == owner_id:
            return person
    return None


def why_link_ended(person: Person) -> str:
    """Return a warning if a change of access has ended a link that this person had yet to use."""
    since = database_now() - settings.SESAME_MAX_AGE
    links = Event.objects.filter(
        unit__in=person.memberships.values("unit"),
        at__gt=max(since, person.last_login or since),
        kind__in=[Kind.LINK_ISSUED, Kind.INVITED],
        person=person,
    )
    signed_with = links.order_by("pk").values_list("facts__opens", flat=True).last()
    if signed_with in {None, _raised_access(person.pk)}:
        return ""
    return (
        f"{person.name}'s unused QR code or sign-in link no longer works, because their access "
        "changed. Give them a new one."
    )


def _raised_access(person_id: int) -> str:
    """A link is signed with this, so that it never gives its maker a manager's access."""
    return f"raised:{_access_above(Access.NURSE, person_id)}"


def _access_above(level: int, person_id: int) -> str:
    memberships = Membership.objects.current().filter(person=person_id, access__gt=level)
    units = list(memberships.order_by("unit").values_list("unit", "access"))
    person = Person.objects.filter(pk=person_id).first()
    house = person and (person.house_access or "view" * person.views_all)
    return repr(units) + (f" house:{house}" if house else "")


def _owner_of_a_first_release_link(token: str) -> Person | None:
    """Such a link is not signed with her access, so any change of access since ends it."""
    person: Person | None = get_user(token, update_last_login=False)
    widening = Q(
        kind__in=[Kind.MEMBER_ADDED, Kind.MEMBER_RETURNED, Kind.PEOPLE_MERGED, Kind.GRANTED]
    )
    widening |= Q(kind=Kind.MEMBER_CHANGED, facts__fields__contains="access")
    since = Event.objects.filter(widening, person=person, facts__isnull=False)
    return person if person and not since.exists() else None


@contextmanager
def spending(token: str) -> Iterator[Person | None]:
    """Signing in is what spends a link. Under this lock, only one of two at once can."""
    with transaction.atomic():
        if person := link_owner(token):
            lock_people(person.pk)
        yield link_owner(token)


def _link(person: Person) -> str:
    require_not_locked_out(person)
    refuse_if_she_must_use_sign_on(person)
    # Signing in changes the token, so it is made from her row as it is now.
    signed = get_token(Person.objects.get(pk=person.pk), _raised_access(person.pk))
    return settings.PUBLIC_URL + reverse("link", args=[f"{signed}.{person.pk}"])


def _who_invites() -> str:
    name = short(settings.ORGANIZATION, LONGEST_ORGANIZATION)
    return f"{name} staff swap" if name else "we swap"
