"""One-time sign-in links are texted as invitations, or shown and printed as QR codes."""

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
    SIGN_ON_IS_REQUIRED,
    refuse_if_sign_on_required,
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

MAX_INVITATIONS_PER_DAY = 5
MAX_ORGANIZATION_LENGTH = 50
DAY = timedelta(hours=24)


def issue_link(*, by: Actor, member: Membership) -> str:
    """Return a sign-in link for the member.

    Anyone who has the link can act as its owner, so each link is recorded in the history.
    """
    with changing(member.unit_id, by=by, access=Access.CHARGE) as change:
        person = member.person
        if member.left_at:
            raise Refusal(Code.NOT_ON_STAFF, f"{person.name} has left the unit.")
        if not outranks_everywhere(by, person):
            raise NotYours(
                f"{person.name} has more access than you do, so you cannot make a sign-in "
                "link for them."
            )
        change.record(Kind.LINK_ISSUED, person=person, facts={"opens": _signing_scope(person.pk)})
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
    """Return the members who have never signed in and are allowed to sign in with a link."""
    sign_on_only = with_raised_access().filter(SIGN_ON_IS_REQUIRED).values("person")
    new = unit.memberships.current().filter(person__last_login=None, person__is_active=True)
    return new.exclude(person__in=sign_on_only)


def invite(*, by: Actor, unit: Unit, members: Sequence[Membership] | None = None) -> None:
    """Text each member a sign-in link.

    By default, this invites everyone who has never been invited and has never signed in.
    """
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
            recent_invitations = unit.events.filter(
                kind=Kind.INVITED, person__in=records_of(person), at__gt=change.now - DAY
            )
            if recent_invitations.count() >= MAX_INVITATIONS_PER_DAY:
                raise Refusal(
                    Code.LIMIT,
                    f"{person.name} has had {MAX_INVITATIONS_PER_DAY} invitations in a day. "
                    "Show a QR code instead.",
                )
            event = change.record(
                Kind.INVITED, person=person, facts={"opens": _signing_scope(person.pk)}
            )
            text = compose(
                unit=unit,
                phone=person.phone,
                occasion=f"event:{event.pk}",
                kind="invitation",
                says=f"{_invitation_opening()} shifts on ShiftSwap. Sign in within 7 days: "
                f"{_link(person)} Msg & data rates may apply. Reply STOP to opt out.",
                importance=Importance.ROUTINE,
                expires_at=change.now + settings.SESAME_MAX_AGE,
                topic="invitation",
                secret=True,
            )
            queue_texts([text], cause=event.summary, now=change.now)
            Membership.objects.filter(pk=member.pk).update(invited_at=change.now)


def link_owner(token: str) -> Person | None:
    """Return the link's owner without using up the link.

    Link previews and virus scanners open links before people do.
    """
    signed, dot, person_id = token.partition(".")
    if not dot:
        return _owner_of_first_release_link(token)
    if not re.fullmatch("[0-9]{1,12}", person_id):
        return None
    owner_id = int(person_id)
    # A link made by the second release is signed with all of its owner's units.
    for access in [_signing_scope(owner_id), _describe_access_above(0, owner_id)]:
        person: Person | None = get_user(signed, access, update_last_login=False)
        if person and person.pk == owner_id:
            return person
    return None


def why_link_ended(person: Person) -> str:
    """Return a warning if a change of access has invalidated this person's unused link."""
    since = database_now() - settings.SESAME_MAX_AGE
    links = Event.objects.filter(
        unit__in=person.memberships.values("unit"),
        at__gt=max(since, person.last_login or since),
        kind__in=[Kind.LINK_ISSUED, Kind.INVITED],
        person=person,
    )
    signed_with = links.order_by("pk").values_list("facts__opens", flat=True).last()
    if signed_with in {None, _signing_scope(person.pk)}:
        return ""
    return (
        f"{person.name}'s unused QR code or sign-in link no longer works, because their access "
        "changed. Give them a new one."
    )


def _signing_scope(person_id: int) -> str:
    """Return the person's raised access, as the string that their links are signed with.

    A link then stops working if its owner is promoted, so it never gives its maker a manager's
    access.
    """
    return f"raised:{_describe_access_above(Access.NURSE, person_id)}"


def _describe_access_above(level: int, person_id: int) -> str:
    memberships = Membership.objects.current().filter(person=person_id, access__gt=level)
    units = list(memberships.order_by("unit").values_list("unit", "access"))
    person = Person.objects.filter(pk=person_id).first()
    house = person and (person.house_access or "view" * person.views_all)
    return repr(units) + (f" house:{house}" if house else "")


def _owner_of_first_release_link(token: str) -> Person | None:
    """Return the owner of a link made by the first release.

    Such a link is not signed with its owner's access, so any later change of access invalidates it.
    """
    person: Person | None = get_user(token, update_last_login=False)
    changes_access = Q(
        kind__in=[Kind.MEMBER_ADDED, Kind.MEMBER_RETURNED, Kind.PEOPLE_MERGED, Kind.GRANTED]
    )
    changes_access |= Q(kind=Kind.MEMBER_CHANGED, facts__fields__contains="access")
    access_changes = Event.objects.filter(changes_access, person=person, facts__isnull=False)
    return person if person and not access_changes.exists() else None


@contextmanager
def using_link(token: str) -> Iterator[Person | None]:
    """Yield the link's owner, locked, for the caller to sign in.

    Signing in is what uses up a link. The lock lets only one of two simultaneous attempts succeed.
    """
    with transaction.atomic():
        if person := link_owner(token):
            lock_people(person.pk)
        yield link_owner(token)


def _link(person: Person) -> str:
    require_not_locked_out(person)
    refuse_if_sign_on_required(person)
    # Signing in changes the token, so make the token from a fresh copy of the person's row.
    signed = get_token(Person.objects.get(pk=person.pk), _signing_scope(person.pk))
    return settings.PUBLIC_URL + reverse("link", args=[f"{signed}.{person.pk}"])


def _invitation_opening() -> str:
    name = short(settings.ORGANIZATION, MAX_ORGANIZATION_LENGTH)
    return f"{name} staff swap" if name else "We swap"
