"""Calling someone in turns their on-call hours into floor hours."""

from datetime import datetime

from claims.floating import texts
from claims.floating.away import open_hours_within
from claims.floating.low_census import call_back
from claims.roster.models import Shift
from claims.roster.parts import remaining_hours
from claims.rules.kinds import ON_CALL
from claims.staff.changes import Actor, Change, changing
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span, joined
from claims.staff.models import Access
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.checks import as_seen
from claims.swaps.filling.incentives import ShiftIncentives, record_incentives
from claims.swaps.models import Portion, total
from claims.swaps.moves import Move, move_hours
from claims.swaps.moves.on_flag import NeedsReason
from claims.swaps.texts import announce, state_incentive


def call_in(
    *, by: Actor, shift: Shift, fills: Shift | None = None, seen: str = "", reason: str = ""
) -> list[Span]:
    """Call in whoever has an on-call shift, and return the hours that they now work.

    They fill the open shift `fills`, or else any in their role, and stay on call for the rest. If
    nothing is open, they work all the hours that are left, on their own shift if they were sent
    home from one.
    """
    with changing(shift.unit_id, by=by, access=Access.CHARGE) as change:
        _require_not_called_in(change, shift)
        shift = as_seen(change, shift, seen)
        if shift.kind != ON_CALL or not (person := shift.holder):
            raise Refusal(Code.CHANGED, "Nobody is on call for that shift.")
        hours = remaining_hours(shift, change.now)
        parts = open_hours_within(change.unit, hours, shift.role_id, only=fills)
        sent_home = change.unit.away.in_force(change.now).idle(change.now).overlapping(hours)
        if not parts and (away := sent_home.filter(person=person).first()):
            return call_back(by=by, away=away, reason=reason)

        change.lock_people(person.pk)
        won: list[Portion] = []
        worked: list[Span] = []
        for target, part in parts or [(_new_floor_shift(shift, hours), hours)]:
            if target.pk:  # An earlier part may have been cut from the same open shift.
                target = Shift.objects.cut_from({target.whole_id}).during(*part).get(holder=None)
            portions = ShiftIncentives(target, change.now).portions_for(part) if parts else []
            move = Move(target, person, Kind.CALLED_IN, part=part)
            moved = move_hours(change, move, on_flag=NeedsReason(reason))
            announce(change, moved.event, *moved.news)
            record_incentives(change, person, target, portions)
            won += portions
            worked = joined([*worked, part])
        incentive = state_incentive(change.unit, total(won, hours))
        news = texts.called_in(change, moved.current(target), worked, incentive=incentive)
        announce(change, moved.event, news)
        return worked


def open_shift_for(on_call: Shift, now: datetime) -> tuple[Shift, Span] | None:
    """Return the first open shift that a call-in would fill, and which hours of it."""
    hours = remaining_hours(on_call, now)
    return next(iter(open_hours_within(on_call.unit, hours, on_call.role_id)), None)


def _require_not_called_in(change: Change, shift: Shift) -> None:
    """Tell the second of two charge nurses what the first did."""
    replaced = change.unit.events.not_undone().filter(kind=Kind.ON_CALL_REPLACED, shift_id=shift.pk)
    if (event := replaced.last()) and change.unit.shifts.canceled().contains(shift):
        raise AlreadyDone(f"{event.giver} has already been called in.")


def _new_floor_shift(on_call: Shift, hours: Span) -> Shift:
    shift = Shift(unit=on_call.unit, role=on_call.role, source=Shift.Source.CHARGE)
    shift.set_hours(*hours)
    shift.workday = on_call.workday
    return shift
