"""Each fatigue rule compares two schedules and reports what the second makes worse."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta
from itertools import pairwise
from math import ceil, floor
from operator import attrgetter

from claims.rules.facts import Slot
from claims.rules.overtime import NOTHING, unpaid_break
from claims.rules.policy import Finding, Level, Policy
from claims.staff.formats.local_time import LocalClock, Span, day_name, hours, joined

Period = tuple[datetime, datetime]
Schedule = Sequence[Slot]
DAY, OVER_A_WEEK = timedelta(days=1), timedelta(days=8)
# Longer than any rest that a unit can ask for, and than any gap between two days in a row.
CLEAR_BREAK = timedelta(hours=50)

_by_start = attrgetter("starts_at")


def check(
    before: Schedule, after: Schedule, policy: Policy, clock: LocalClock
) -> Iterator[Finding]:
    old, new = _shifts_near_change(before, after)
    stretches_before, stretches_after = joined(old), joined(new)
    yield from _long_stretches(stretches_before, stretches_after, policy, clock)
    yield from _short_rests(stretches_before, new, policy, clock)
    yield from _heavy_weeks(before, after, policy, clock)
    yield from _long_runs(old, new, policy, clock)


def _shifts_near_change(before: Schedule, after: Schedule) -> tuple[Schedule, Schedule]:
    """Return both schedules without the work that a long break separates from the change."""
    old, new = set(before), set(after)
    blocks: list[set[Slot]] = []
    rested_at = None
    for slot in sorted(old | new, key=_by_start):
        if rested_at is None or slot.starts_at > rested_at:
            blocks.append(set())
        blocks[-1].add(slot)
        rested_at = max(slot.ends_at + CLEAR_BREAK, rested_at or slot.ends_at)
    changed = old ^ new
    near = {slot for block in blocks if block & changed for slot in block}
    return list(old & near), list(new & near)


def _long_stretches(
    before: list[Span], after: list[Span], policy: Policy, clock: LocalClock
) -> Iterator[Finding]:
    for stretch in sorted(set(after) - set(before)):
        length = _nominal_length(stretch, clock)
        if any(_nominal_length(old, clock) >= length for old in before if _overlap(old, stretch)):
            continue
        reason = f"{hours(length, ceil)} straight, {clock.dated_span(*stretch)}."
        if length > timedelta(hours=policy.most_stretch_hours):
            yield Finding("stretch", Level.NOT_ALLOWED, reason)
        elif length > timedelta(hours=policy.stretch_hours):
            yield Finding("stretch", policy.stretch, reason)


def _short_rests(
    before: list[Span], after: Schedule, policy: Policy, clock: LocalClock
) -> Iterator[Finding]:
    old_rests = [(first[1], second[0]) for first, second in pairwise(before)]
    enough = timedelta(hours=max(policy.rest_hours, policy.least_rest_hours))
    for first, second in pairwise(joined(after)):
        rest = first[1], second[0]
        length = rest[1] - rest[0]
        if length >= enough or any(
            end - start <= length for start, end in old_rests if _overlap((start, end), rest)
        ):
            continue
        last_worked = next(slot for slot in after if slot.ends_at == first.ends_at)
        next_worked = next(slot for slot in after if slot.starts_at == second.starts_at)
        altogether = _nominal_length((first.starts_at, second.ends_at), clock)
        is_one_workday = last_worked.day(clock) == next_worked.day(clock)
        if is_one_workday and altogether <= timedelta(hours=policy.stretch_hours):
            continue  # This is a break in a workday that could be worked straight through.
        too_short = length < timedelta(hours=policy.least_rest_hours)
        reason = f"Only {hours(length, floor)} rest after {last_worked.describe(first, clock)}."
        yield Finding("rest", Level.NOT_ALLOWED if too_short else policy.rest, reason)


def _heavy_weeks(
    before: Schedule, after: Schedule, policy: Policy, clock: LocalClock
) -> Iterator[Finding]:
    gained = [slot.starts_at for slot in set(after) - set(before)]
    if not gained:
        return
    earliest, latest = min(gained) - OVER_A_WEEK, max(gained) + OVER_A_WEEK

    def by_day(schedule: Schedule) -> dict[int, timedelta]:
        worked: dict[int, timedelta] = defaultdict(timedelta)
        near = [slot for slot in schedule if earliest < slot.starts_at < latest]
        for slot in near:
            length = _nominal_length((slot.starts_at, slot.ends_at), clock)
            worked[slot.day(clock).toordinal()] += length
        for stretch in joined(near) if policy.unpaid_break_minutes else ():
            first = next(slot for slot in near if slot.starts_at == stretch.starts_at)
            worked[first.day(clock).toordinal()] -= unpaid_break(stretch, policy)
        return worked

    def week_from(first: int, worked: dict[int, timedelta]) -> timedelta:
        return sum([worked[day] for day in worked if first <= day < first + 7], NOTHING)

    new, limit = by_day(after), timedelta(hours=policy.week_hours)
    heavy = [(total, day) for day in new if (total := week_from(day, new)) > limit]
    old = by_day(before) if heavy else {}
    if heavier := [(total, day) for total, day in heavy if total > week_from(day, old)]:
        total, day = max(heavier)
        first = day_name(date.fromordinal(day))
        yield Finding("week", policy.week, f"{hours(total, ceil)} in the 7 days from {first}.")


def _long_runs(
    before: Schedule, after: Schedule, policy: Policy, clock: LocalClock
) -> Iterator[Finding]:
    def days(schedule: Schedule, at_least: timedelta) -> list[date]:
        seconds: Counter[date] = Counter()
        for slot in schedule:
            length = _nominal_length((slot.starts_at, slot.ends_at), clock, longer=True)
            seconds[slot.day(clock)] += int(length.total_seconds())
        return [day for day, total in seconds.items() if total >= at_least.total_seconds()]

    long_shift = timedelta(hours=policy.long_shift_hours)
    for at_least, limit, what in [
        (long_shift, policy.long_run_days, f"days of {hours(long_shift)} or more"),
        (timedelta(), policy.run_days, "days"),
    ]:
        for run in _runs(days(after, at_least)) if len(after) >= limit else []:
            if len(run) >= limit and not any(
                len(old) >= len(run) for old in _runs(days(before, at_least)) if set(old) & set(run)
            ):
                yield Finding(
                    "run", policy.run, f"{len(run)} {what} in a row from {day_name(run[0])}."
                )


def _runs(days: Iterable[date]) -> list[list[date]]:
    runs: list[list[date]] = []
    for day in sorted(days):
        if runs and runs[-1][-1] + DAY == day:
            runs[-1].append(day)
        else:
            runs.append([day])
    return runs


def _nominal_length(period: Period, clock: LocalClock, *, longer: bool = False) -> timedelta:
    """Return a period's length, such that a daylight saving change never decides a limit."""
    start, end = period
    # Both times are in one zone, so Python ignores any clock change between them.
    by_wall_clock = clock.local(end) - clock.local(start)
    return max(end - start, by_wall_clock) if longer else min(end - start, by_wall_clock)


def _overlap(period: Period, other: Period) -> bool:
    return period[0] < other[1] and other[0] < period[1]
