"""A nurse says when they will arrive. The board shows it, and their hours stay as they are."""

from datetime import datetime, timedelta
from typing import NamedTuple

from claims.roster.models import Shift
from claims.rules.kinds import ON_CALL
from claims.staff.changes import Change, changing
from claims.staff.events import Kind
from claims.staff.models import Person
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.staff.unreachable import can_reach_any
from claims.swaps.absences import texts
from claims.swaps.checks import as_seen, require_own
from claims.swaps.models import LateArrival
from claims.swaps.schedules import charge_nurses, next_awake, on_duty
from claims.swaps.texts import tell
from notifications.carrier.flow import blockage

MOST_MINUTES = 240
MOST_FOR_A_SHIFT = 6
# Pages offer "Running late", and a text can mean a shift, only this near its start.
OFFERED_BEFORE, OFFERED_AFTER = timedelta(hours=24), timedelta(minutes=MOST_MINUTES)


class Reported(NamedTuple):
    late: LateArrival
    is_heard: bool  # A charge nurse is being texted now.

    @property
    def says(self) -> str:
        unit = self.late.unit
        what = "you will be on time"
        if self.late.minutes:
            what = f"you expect to arrive at {unit.clock.time(self.late.arrives_at)}"
        if self.is_heard:
            return f"We told the charge nurse that {what}."
        says = f"We noted on the board that {what}, but no charge nurse can be texted now."
        return f"{says} Call {texts.desk_of(unit)}."


def can_be_late_for(shift: Shift, now: datetime) -> bool:
    is_near = -OFFERED_AFTER < shift.starts_at - now <= OFFERED_BEFORE
    return is_near and shift.kind != ON_CALL and now < shift.ends_at


def report_late(
    *, by: Person, shift: Shift, minutes: int, seen: str = "", asked_at: datetime | None = None
) -> Reported:
    """Record how late the nurse will be. With 0 minutes, they will be on time after all."""
    if not 0 <= minutes <= MOST_MINUTES:
        says = f"The limit is {MOST_MINUTES} minutes. If you will be later, call"
        raise Refusal(Code.BAD_INPUT, f"{says} {texts.desk_of(shift.unit)}.")
    with changing(shift.unit_id, by=by) as change:
        shift, unit, now = as_seen(change, shift, seen), change.unit, change.now
        require_own(change, shift)
        late = LateArrival(
            person=by,
            unit=unit,
            due_at=shift.starts_at,
            arrives_at=_arrival(shift, minutes, asked_at or now),
            minutes=minutes,
        )
        _require_plausible_and_new(change, shift, late)
        by.late_arrivals.filter(due_at=late.due_at).update(is_replaced=True)
        late.save()
        facts = {"arrives_at": late.arrives_at.isoformat() if minutes else None}
        event = change.record(Kind.RUNNING_LATE, shift, person=by, shift_id=shift.pk, facts=facts)

        readers = on_duty(charge_nurses(unit, other_than=[by.pk]), unit, now)
        news = (texts.running_late(unit, late, shift, person) for person in readers)
        tell(change, *news, occasion=late.topic, cause=event.summary)
        awake = [person for person in readers if next_awake(person, unit, now) == now]
        return Reported(late, can_reach_any(awake) and not blockage(now))


def _arrival(shift: Shift, minutes: int, said_at: datetime) -> datetime:
    """Count the minutes from the shift's start, or from `said_at` if that time has passed."""
    delay, said_at = timedelta(minutes=minutes), said_at.replace(second=0, microsecond=0)
    has_passed = minutes and shift.starts_at + delay <= said_at
    return (said_at if has_passed else shift.starts_at) + delay


def _require_plausible_and_new(change: Change, shift: Shift, late: LateArrival) -> None:
    """Refuse a late arrival that cannot be true, or that the unit already knows about."""
    desk, clock = texts.desk_of(change.unit), change.unit.clock
    if shift.kind == ON_CALL:
        raise Refusal(Code.BAD_INPUT, "You are only on call then, so you are not due in.")
    if shift.pk in late.person.call_offs.shift_ids(change.now):
        says = "You have called off for this shift. If you are coming in, withdraw that first"
        raise Refusal(Code.TIED_UP, f"{says}, or call {desk}.")
    if change.now - shift.starts_at >= OFFERED_AFTER:
        raise Refusal(Code.TOO_LATE, f"This shift began hours ago. Call {desk}.")
    if late.arrives_at >= shift.ends_at:
        raise Refusal(Code.BAD_INPUT, f"This shift would be over by then. Call {desk}.")
    earlier = list(late.person.late_arrivals.filter(due_at=late.due_at).order_by("pk"))
    if not late.minutes and not (earlier and earlier[-1].minutes):
        raise AlreadyDone("The board does not show you as late.")
    if earlier and earlier[-1].minutes == late.minutes and change.now < earlier[-1].arrives_at:
        arrival = clock.time(earlier[-1].arrives_at)
        raise AlreadyDone(f"The board already shows that you expect to arrive at {arrival}.")
    if len(earlier) >= MOST_FOR_A_SHIFT:
        says = f"You have changed your arrival {MOST_FOR_A_SHIFT} times, so this was not saved."
        raise Refusal(Code.LIMIT, f"{says} Call {desk}.")
