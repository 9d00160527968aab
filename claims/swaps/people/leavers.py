"""A person can leave a unit and come back. Their history is kept either way."""

from datetime import datetime

from django.db.models import Q, QuerySet

from claims.roster.models import Shift
from claims.roster.picks import release, unpublished_picks
from claims.staff.access.hospital_wide import require_admin
from claims.staff.changes import Actor, Change, changing, changing_units
from claims.staff.events import Kind
from claims.staff.merged import records_of
from claims.staff.models import Access, Event, Membership, Person
from claims.staff.people import deactivate_permanently, outranks_everywhere, require_not_locked_out
from claims.staff.refusals import AlreadyDone, Code, NotYours, Refusal
from claims.staff.texting import message_addresses
from claims.swaps.absences.sick_calls import vacate
from claims.swaps.filling.bids import withdraw_bid
from claims.swaps.lifecycle import Terms, end_pending_claim
from claims.swaps.models import Claim
from claims.swaps.moves import Move
from claims.swaps.texts import announce
from claims.swaps.workdays import one_by_one
from notifications.outbox import drop_texts_to


def deactivate(*, by: Actor, member: Membership, seen_locked_out: bool = False) -> None:
    """Take a member off a unit. Future shifts become open, but a shift in progress stays.

    Pass `seen_locked_out` when confirming a lockout by the directory, which may have lifted the
    lockout since the page was shown.
    """
    as_a_guest = Membership.objects.filter(person=member.person_id, is_guest=True)
    with changing_units(
        [member.unit_id, *as_a_guest.values_list("unit", flat=True)], by=by
    ) as changes:
        change = changes.pop(member.unit_id)
        change.require(Access.CHARGE)
        member = _changeable_member(change, member)
        if member.left_at:
            raise AlreadyDone(f"{member.person.name} has left.")
        person = change.lock_person(member.person_id)
        if seen_locked_out and not person.locked_out_at:
            says = f"{person.name}'s account has been unlocked since, so nothing was changed."
            raise Refusal(Code.CHANGED, says)
        take_off_the_unit(change, person)
        if not person.memberships.current().exists():
            for elsewhere in changes.values():
                take_off_the_unit(elsewhere, person)
            deactivate_permanently(person)


def offboard(*, by: Actor, person: Person) -> None:
    """Deactivate a person on all of their units at once."""
    units = set(person.memberships.values_list("unit", flat=True))
    with changing_units(units, by=by) as changes:
        first = changes[min(changes)]
        first.lock_people(person.pk, first.actor.pk if first.actor else None)
        require_admin(by)
        if first.is_by(person.pk):
            raise Refusal(Code.OWN_CHANGE, "Another administrator must do that for you.")
        person = Person.objects.get(pk=person.pk)
        memberships = list(person.memberships.filter(Q(left_at=None) | Q(is_guest=True)))
        if not units.issuperset(member.unit_id for member in memberships):
            raise Refusal(Code.CHANGED, f"{person.name} has just joined another unit. Try again.")
        if all(member.left_at for member in memberships):
            raise AlreadyDone(f"{person.name} has already left.")
        for member in memberships:
            take_off_the_unit(changes[member.unit_id], person)
        deactivate_permanently(person)


def take_off_the_unit(change: Change, person: Person) -> None:
    change = change.on_its_own()  # The person may come back to one unit and not to another.
    change.unit.memberships.current().filter(person=person).update(left_at=change.now)
    event = change.record(Kind.MEMBER_LEFT, person=person, facts={"unit": change.unit.name})
    for claim in person.claims.pending().filter(posting__unit=change.unit):
        _, to_giver = end_pending_claim(change, claim, Claim.Status.CLOSED, "was canceled")
        announce(change, event, to_giver)
    for bid in person.bids.filter(posting__unit=change.unit, posting__ends_at__gt=change.now):
        withdraw_bid(change, bid.posting, person.pk)
    future = change.unit.shifts.standing().filter(holder=person, starts_at__gt=change.now)
    for shift in one_by_one(future.order_by("starts_at")):
        vacate(change, Move(shift, None, Kind.VACATED), Terms(), notify_holder=False)
    release(unpublished_picks().filter(person=person, spots__signup__unit=change.unit))
    for address in message_addresses(person):
        drop_texts_to(address, scope=change.unit.scope, now=change.now)


def reinstate(*, by: Actor, member: Membership) -> None:
    with changing(member.unit_id, by=by, access=Access.CHARGE) as change:
        member = _changeable_member(change, member)
        if not member.left_at:
            raise AlreadyDone(f"{member.person.name} is on the staff.")
        require_not_locked_out(change.lock_person(member.person_id))
        Membership.objects.filter(pk=member.pk).update(left_at=None, is_guest=False)
        Person.objects.filter(pk=member.person_id).update(is_active=True)
        change.record(Kind.MEMBER_RETURNED, person=member.person)


def last_departure(member: Membership) -> Event | None:
    """Return an event that opened a returning member's shift. Undoing it restores all of them."""
    return None if member.left_at else _opened_by_leaving(member).last()


def guest_shifts_still_open(member: Membership, now: datetime) -> list[Shift]:
    """Return the shifts that a returning member had on other units. Those units give them back."""
    if member.left_at:
        return []
    as_a_guest = member.person.memberships.filter(is_guest=True)
    ids = [event.shift_id or 0 for guest in as_a_guest for event in _opened_by_leaving(guest)]
    still_open = Shift.objects.standing().filter(pk__in=ids, holder=None, ends_at__gt=now)
    return list(still_open.select_related("unit").order_by("starts_at"))


def _opened_by_leaving(member: Membership) -> QuerySet[Event]:
    events, records = member.unit.events.order_by("pk"), records_of(member.person)
    left = events.filter(kind=Kind.MEMBER_LEFT, person__in=records).last()
    return (
        events.filter(kind=Kind.VACATED, at=left.at, giver__in=records) if left else events.none()
    )


def _changeable_member(change: Change, member: Membership) -> Membership:
    member = Membership.objects.select_related("person").get(pk=member.pk)
    if change.is_by(member.person_id):
        raise Refusal(Code.OWN_CHANGE, "Someone else must do that for you.")
    if member.access >= Access.CHARGE or member.person.locked_out_at:
        change.require(Access.SCHEDULER)
    person = member.person
    if (
        person.has_hospital_wide_access
        and person.is_active
        and not outranks_everywhere(change.by, person)
    ):
        raise NotYours(
            f"{person.name} has hospital-wide access, so only an administrator can do that."
        )
    return member
