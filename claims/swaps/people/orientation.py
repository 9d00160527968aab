"""While someone is orienting, their shifts on the unit are orientation shifts."""

from datetime import date

from claims.roster.models import DraftShift, Shift
from claims.rules.kinds import FLOOR, ORIENTATION
from claims.staff.changes import Actor, Change, changing
from claims.staff.events import Kind
from claims.staff.models import Access, Membership, Person, Unit
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.moves import Move, move_hours
from claims.swaps.new_shifts import require_within_two_years
from claims.swaps.texts import announce, assignments


def set_orientation(
    *, by: Actor, member: Membership, until: date | None, preceptor: Person | None = None
) -> list[Shift]:
    """Set the last day of a member's orientation, or clear it. Return the shifts that changed."""
    with changing(member.unit_id, by=by, access=Access.SCHEDULER) as change:
        change.lock_people(member.person_id)
        member = change.unit.memberships.with_details().get(pk=member.pk)
        if (until, preceptor) == (member.orienting_until, member.preceptor):
            raise AlreadyDone(f"{member.person.name}'s orientation has not changed.")
        if until and until < change.unit.clock.date_of(change.now):
            says = f"{until} has passed, so nothing was saved. Enter today or a later day."
            raise Refusal(Code.BAD_INPUT, says)
        if changed := record_orientation(change, member, until, preceptor):
            event = change.unit.events.filter(kind=Kind.ORIENTATION_SET).latest("pk")
            announce(change, event, assignments.orientation_changed(change, changed, until))
        return changed


def record_orientation(
    change: Change, member: Membership, until: date | None, preceptor: Person | None
) -> list[Shift]:
    if until:
        require_within_two_years(change.unit.clock.instant(until), change.now)
    if preceptor:
        _require_can_precept(change.unit, preceptor, member, until)
    was_until, member.orienting_until, member.preceptor = member.orienting_until, until, preceptor
    member.save(update_fields=["orienting_until", "preceptor"])
    facts = {"until": until and str(until)}
    change.record(Kind.ORIENTATION_SET, person=member.person, taker=preceptor, facts=facts)
    return apply_orientation(change, member, was_until=was_until)


def apply_orientation(change: Change, member: Membership, *, was_until: date | None) -> list[Shift]:
    """Give the member's unfinished shifts their right kinds, and return those that changed.

    Shifts that are over keep their kind, and so do orientation shifts after `was_until`.
    """
    unit, until = change.unit, member.orienting_until or date.min
    unit.has_orientees_until = max(until, unit.has_orientees_until or until)
    unit.save(update_fields=["has_orientees_until"])
    ahead = unit.shifts.standing().filter(holder=member.person_id, ends_at__gt=change.now)
    was_until = was_until or date.min
    # Only the days between the old and the new end change, so a charge nurse's override stays.
    old, new = (FLOOR, ORIENTATION) if until > was_until else (ORIENTATION, FLOOR)
    first, last = sorted([was_until, until])
    changing_kind = ahead.filter(kind=old, workday__gt=first, workday__lte=last)
    moves = [
        Move(shift, shift.holder, Kind.KIND_CHANGED, new_kind=new)
        for shift in changing_kind.select_related("holder", "role").order_by("starts_at")
    ]
    drafts = DraftShift.with_replaced.filter(unit=unit, holder=member.person_id, kind=old)
    for draft in drafts:
        if first < unit.clock.date_of(draft.starts_at) <= last:
            drafts.filter(pk=draft.pk).update(kind=new)
    if moves:
        moved = move_hours(change, *moves)
        unposted = (move.shift for move in moves if move.shift.pk in moved.unposted)
        news = (assignments.became_orientation(change, shift) for shift in unposted)
        announce(change, moved.events[0], *moved.news, *news)
    return [move.shift for move in moves]


def _require_can_precept(
    unit: Unit, preceptor: Person, orientee: Membership, until: date | None
) -> None:
    if not until:
        says = "Enter the last day of orientation, or clear the preceptor."
        raise Refusal(Code.BAD_INPUT, says)
    if preceptor.pk == orientee.person_id:
        raise Refusal(Code.BAD_INPUT, f"{preceptor.name} cannot be their own preceptor.")
    if not unit.memberships.current().filter(person=preceptor).exists():
        raise not_a_preceptor("That person", unit)


def not_a_preceptor(name: str, unit: Unit) -> Refusal:
    says = f"{name} is not on {unit.name}'s staff, so they cannot be a preceptor here."
    return Refusal(Code.NOT_ON_STAFF, says)
