"""This action repeats some weeks of the schedule in the draft."""

from collections.abc import Iterator
from datetime import date, timedelta

from claims.planning.grid.editing import editing
from claims.planning.grid.sketch import WEEK, GridSchedule, days_later, slot_of
from claims.records.crews import Duty
from claims.roster.models import DraftShift
from claims.rules.kinds import FLOOR, ORIENTATION, kind_for
from claims.staff.models import Person, Unit
from claims.staff.refusals import Code, Refusal
from claims.swaps.new_shifts import require_within_two_years

LONGEST_COPY = timedelta(days=366)


def copy_forward(
    *, by: Person, unit: Unit, first: date, weeks: int, until: date, only: Person | None = None
) -> tuple[int, int]:
    """Repeat some weeks, as the draft shows them, through `until`.

    Return how many shifts were copied, and how many were skipped because the person was already
    working or had time off.
    """
    period = weeks * WEEK
    if until < first + period:
        raise Refusal(Code.BAD_INPUT, "The last day must come after the weeks that you copy.")
    if until - first > period + LONGEST_COPY:
        raise Refusal(Code.LIMIT, "Copy at most a year at a time.")
    with editing(by, unit) as editor:
        now, clock = editor.now, unit.clock
        schedule = editor.schedule(first, (until - first).days + 1)
        require_within_two_years(clock.instant(until), now)
        staff = unit.memberships.current().filter(**{"person": only} if only else {})
        copies, skipped = [], 0
        for person_id, orienting_until in staff.values_list("person", "orienting_until"):
            duties = schedule.standing.get(person_id, [])
            taken = {duty.day(clock) for duty in duties}
            slots = [slot_of(unit, duty) for duty in duties]
            for (holder_id, day), on_other_units in schedule.elsewhere.items():
                if holder_id == person_id:
                    taken.add(day)
                    slots += on_other_units
            for duty, day in _repeats(duties, schedule, period):
                hours = days_later(clock, duty, day - duty.day(clock))
                is_taken = day in taken or any(map(slot_of(unit, hours).clashes_with, slots))
                if hours.starts_at <= now or hours.length <= timedelta():
                    continue
                if is_taken or (person_id, day) in schedule.leave:
                    skipped += 1
                else:
                    # An orientee's pattern continues as floor shifts after orientation.
                    is_pattern = orienting_until and duty.kind == ORIENTATION
                    kind = kind_for(FLOOR if is_pattern else duty.kind, day, orienting_until)
                    fields = {"holder_id": person_id, "role_id": duty.role_id, **hours._asdict()}
                    copies.append(DraftShift(kind=kind, **fields))
        if copies:
            editor.save(f"Copied {len(copies)} shift{'s' * (len(copies) > 1)}.", added=copies)
        return len(copies), skipped


def _repeats(
    duties: list[Duty], schedule: GridSchedule, period: timedelta
) -> Iterator[tuple[Duty, date]]:
    """Yield each shift of the first period with each later workday on which it repeats."""
    first, last = schedule.dates[0], schedule.dates[-1]
    for duty in duties:
        if first <= (day := duty.day(schedule.clock)) < first + period:
            yield from (
                (duty, day + repeat * period) for repeat in range(1, (last - day) // period + 1)
            )
