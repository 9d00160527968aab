"""A charge nurse uses these actions to change the schedule directly.

Most take `seen`, the `state` of the shift on the page that the charge nurse acted from, so that an
action never overwrites a claim that arrived after the page loaded.
"""

from collections.abc import Sequence
from datetime import date, time

from claims.roster.models import Shift, shift_hours
from claims.roster.parts import remaining_hours, require_part
from claims.staff.changes import Actor, Change, changing
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span
from claims.staff.formats.names import read_reason
from claims.staff.models import Access, Person
from claims.staff.namesakes import on_staff_as
from claims.staff.people import Details, enroll
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.checks import SAME_HOURS, as_seen
from claims.swaps.filling.call_log import OrderCheck
from claims.swaps.filling.incentives import (
    ShiftIncentives,
    incentive_of_holder,
    record_incentives,
)
from claims.swaps.guests import save_guest_membership
from claims.swaps.judging import member_of
from claims.swaps.models import total
from claims.swaps.moves import Move, move_hours
from claims.swaps.moves.on_flag import NeedsReason
from claims.swaps.new_shifts import require_within_two_years
from claims.swaps.texts import announce, assignments, changed_incentive, state_incentive


def assign_shift(
    *,
    by: Actor,
    shift: Shift,
    to: Person | str,
    same_as: int | None = None,
    part: Span | None = None,
    seen: str = "",
    reason: str = "",
    corrects: bool = False,
) -> Span:
    """Fill a vacancy or reassign a shift, and return the hours that moved.

    If `to` is a string, it names a float nurse who is not on the unit's staff. `same_as` is that
    nurse's id, if they are on another unit.
    """
    with changing(shift.unit_id, by=by, access=Access.CHARGE) as change:
        shift = as_seen(change, shift, seen, even_if_over=corrects)
        if isinstance(to, str):
            to = _find_or_add_float(change, to, shift, same_as)
        if shift.holder == to:
            raise AlreadyDone(f"{to.name} already works this shift.")
        hours = part or Span.of(shift)
        require_part(shift, shift, hours)
        if not corrects and change.now < hours.ends_at:
            hours = remaining_hours(hours, change.now)

        change.lock_people(to.pk, shift.holder_id)
        order = OrderCheck(change, shift, hours, to)
        member = change.members[to.pk] = order.guest or member_of(change.unit, to.pk)
        order.record_passed_over(read_reason(reason))
        if member.is_guest:
            save_guest_membership(change, to, shift.role)

        portions = ShiftIncentives(shift, change.now, corrects=corrects).portions_for(hours)
        giver, move = shift.holder, Move(shift, to, Kind.ASSIGNED, part=hours, corrects=corrects)
        moved = move_hours(change, move, on_flag=NeedsReason(reason, order.findings))
        record_incentives(change, to, shift, portions)
        incentive = state_incentive(change.unit, total(portions, hours))
        to_giver = assignments.taken_off(change, shift, giver, moved.rest)
        to_taker = assignments.put_on(change, shift, to, incentive=incentive)
        announce(change, moved.event, *moved.news, to_giver, to_taker)
        return hours


def record_trade(
    *, by: Actor, shift: Shift, other: Shift, seen: Sequence[str] = ("", ""), reason: str = ""
) -> None:
    """Record a trade that two nurses agreed on in person."""
    with changing(shift.unit_id, by=by, access=Access.CHARGE) as change:
        shift, other = as_seen(change, shift, seen[0]), as_seen(change, other, seen[1])
        if not shift.holder or not other.holder or shift.holder == other.holder:
            raise Refusal(
                Code.BAD_INPUT, "A trade needs two shifts that belong to two different people."
            )
        if Span.of(shift) == Span.of(other):
            raise Refusal(Code.BAD_INPUT, SAME_HOURS)
        holder, other_holder = shift.holder, other.holder
        move = Move(shift, other_holder, Kind.TRADE_RECORDED, in_return=other)
        moved = move_hours(change, move, on_flag=NeedsReason(reason))
        # Each nurse hears last about the shift that they now work, since the two may overlap.
        announce(
            change,
            moved.event,
            *moved.news,
            assignments.taken_off(change, shift, holder, []),
            assignments.taken_off(change, other, other_holder, []),
            assignments.put_on(change, shift, other_holder),
            assignments.put_on(change, other, holder),
        )


def retime_shift(
    *,
    by: Actor,
    shift: Shift,
    day: date,
    start: time,
    end: time,
    seen: str = "",
    reason: str = "",
    corrects: bool = False,
) -> None:
    """Change a shift's times. A shift in progress can be ended at any time since it began."""
    with changing(shift.unit_id, by=by, access=Access.CHARGE) as change:
        shift = as_seen(change, shift, seen, even_if_over=corrects)
        was, hours = Span.of(shift), shift_hours(change.unit.clock, day, start, end)
        if hours == was:
            raise AlreadyDone("The shift already has those times.")
        require_within_two_years(hours.starts_at, change.now)
        had = incentive_of_holder(shift)
        move = Move(shift, shift.holder, Kind.RETIMED, new_hours=hours, corrects=corrects)
        moved = move_hours(change, move, on_flag=NeedsReason(reason))
        has = incentive_of_holder(moved.current(shift)) if had.amount else had
        incentive = changed_incentive(change.unit, had, has)
        news = assignments.retimed(
            change, shift, was, posting_closed=bool(moved.unposted), incentive=incentive
        )
        announce(change, moved.event, *moved.news, news)


def set_shift_requirements(*, by: Actor, shift: Shift, requires: Sequence[str]) -> None:
    """Set the qualifications that the next person to take this shift must have."""
    with changing(shift.unit_id, by=by, access=Access.CHARGE) as change:
        shift = as_seen(change, shift, "")
        Shift.objects.filter(pk=shift.pk).update(requires=list(requires))
        facts = {"names": list(requires), "before": {"requires": shift.requires}}
        change.record(Kind.SHIFT_REQUIRES, shift, shift_id=shift.pk, facts=facts)


def cancel_shift(*, by: Actor, shift: Shift, seen: str = "", never_worked: bool = False) -> None:
    """Cancel a shift. Hours that have been worked remain, unless `never_worked` is set."""
    with changing(shift.unit_id, by=by, access=Access.CHARGE) as change:
        if Shift.objects.canceled().filter(pk=shift.pk).exists():
            raise AlreadyDone("This shift was canceled.")
        shift = as_seen(change, shift, seen, even_if_over=never_worked)
        move = Move(shift, shift.holder, Kind.CANCELLED, cancels=True, corrects=never_worked)
        moved = move_hours(change, move)
        announce(change, moved.event, *moved.news, assignments.cancelled(change, shift))


def _find_or_add_float(change: Change, name: str, shift: Shift, same_as: int | None) -> Person:
    """Find or add a float nurse by name.

    A name that was used before means the same person, so that their other hours are checked.
    """
    if same_as:
        change.lock_people(same_as, shift.holder_id)
    namesakes = on_staff_as(change.unit, name)
    if len(namesakes) > 1 or any(person.phone for person in namesakes):
        raise Refusal(
            Code.IN_USE,
            f"{namesakes[0].name} is on the staff list, so choose that name from the list. If "
            "this is someone else, add a word such as “agency” to the name.",
        )
    if namesakes:
        return namesakes[0]
    details = Details(name=name, phone=None, role=shift.role.name, same_as=same_as)
    return enroll(change, details).person
