"""This module counts how many people are needed and how many are scheduled, over time.

Every page that shows a staffing count reads it from a `Headcount`, and so does the API.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from claims.staff.formats.local_time import Hours, Span

# Plain tuples are cheaper than named ones, and there are thousands of these.
NeededHours = tuple[datetime, datetime, int]  # with how many people are needed
ScheduledHours = tuple[datetime, datetime, bool]  # with whether somebody works them


class Stretch(NamedTuple):
    """Neither figure changes during a stretch."""

    starts_at: datetime
    ends_at: datetime
    needed: int
    scheduled: int

    @property
    def short(self) -> int:
        return max(self.needed - self.scheduled, 0)

    @property
    def spare(self) -> int:
        return max(self.scheduled - self.needed, 0)


class Headcount:
    """A headcount divides time into stretches for one role, or for one qualification.

    Where needs overlap, the same people meet them, so the largest applies. Where no need applies,
    the shifts on the schedule are what is needed, whether they are held or open. A time with no
    need and no shift has no stretch. An adjustment overrides all that, and any earlier adjustment.
    """

    def __init__(
        self,
        needs: Sequence[NeededHours],
        shifts: Iterable[ScheduledHours],
        handover: timedelta = timedelta(),
        adjustments: Sequence[NeededHours] = (),
    ) -> None:
        alike = Counter(shifts)
        self._changeovers = _changeovers(needs, alike, handover)
        self.stretches = self._count(needs, alike, adjustments)

    def during(self, hours: Hours) -> list[Stretch]:
        """Return the stretches of a shift or a need, without its handover to the next crew."""
        return self.between(*self.counted(hours))

    def counted(self, hours: Hours) -> Span:
        """Return the hours for which a shift or a need is counted."""
        return Span(self._counted_at(hours.starts_at), self._counted_at(hours.ends_at))

    def between(self, start: datetime, end: datetime) -> list[Stretch]:
        """Return the stretches in a period, cut to fit it."""
        found = []
        first = bisect_right(self.stretches, start, key=attrgetter("ends_at"))
        for index in range(first, len(self.stretches)):
            starts_at, ends_at, needed, scheduled = self.stretches[index]
            if max(starts_at, start) >= end:
                break
            found.append(Stretch(max(starts_at, start), min(ends_at, end), needed, scheduled))
        return found

    def _counted_at(self, moment: datetime) -> datetime:
        return self._changeovers.get(moment, moment)

    def _count(
        self,
        needs: Sequence[NeededHours],
        shifts: Mapping[ScheduledHours, int],
        adjustments: Sequence[NeededHours],
    ) -> list[Stretch]:
        # For each moment, these have the changes in all shifts, in held shifts and in needs.
        all_changes: dict[datetime, int] = defaultdict(int)
        held_changes: dict[datetime, int] = defaultdict(int)
        starting, ending = defaultdict(list), defaultdict(list)
        for (start, end, is_held), count in shifts.items():
            for moment, change in (self._counted_at(start), count), (self._counted_at(end), -count):
                all_changes[moment] += change
                held_changes[moment] += change * is_held
        for start, end, count in needs:
            starting[self._counted_at(start)].append(count)
            ending[self._counted_at(end)].append(count)

        adjusted = [(self.counted(Span(start, end)), count) for start, end, count in adjustments]
        edges = (moment for hours, _ in adjusted for moment in hours)
        stretches: list[Stretch] = []
        in_force: list[int] = []
        on_schedule = held = 0
        for start, end in pairwise(sorted({*all_changes, *starting, *ending, *edges})):
            on_schedule += all_changes[start]
            held += held_changes[start]
            in_force += starting[start]
            for count in ending[start]:
                in_force.remove(count)
            needed = max(in_force, default=on_schedule)
            for hours, count in adjusted:
                if hours.starts_at <= start < hours.ends_at:
                    needed = count
            if stretches and stretches[-1][1:] == (start, needed, held):
                stretches[-1] = Stretch(stretches[-1].starts_at, end, needed, held)
            elif needed or held:
                stretches.append(Stretch(start, end, needed, held))
        return stretches


def tightest(stretches: Iterable[Stretch]) -> Stretch | None:
    """Return the stretch with the fewest people to spare. A tie goes to the longest."""
    return min(stretches, key=_tightness, default=None)


def _tightness(stretch: Stretch) -> tuple[int, timedelta, int]:
    return stretch.scheduled - stretch.needed, stretch.starts_at - stretch.ends_at, stretch.needed


def _changeovers(
    needs: Sequence[NeededHours], shifts: Mapping[ScheduledHours, int], handover: timedelta
) -> dict[datetime, datetime]:
    """Map each start and end during a handover to the one moment at which the crews change over.

    A handover runs from when a crew or a need starts until another ends, if that takes no longer
    than `handover`. The crews change over when the need does, or else when the new crew arrives.
    So two crews are never counted together, and one never hides a gap in the other.
    """
    growth: dict[datetime, int] = defaultdict(int)
    for (start, end, _), count in shifts.items():
        is_long = end - start > handover  # A brief shift does not hand over to itself.
        growth[start] += count * is_long
        growth[end] -= count * is_long
    need_starts = {start for start, end, _ in needs if end - start > handover}
    need_ends = {end for start, end, _ in needs if end - start > handover}
    need_edges = need_starts | need_ends
    moments = sorted({*growth, *(moment for need in needs for moment in need[:2])})

    changeovers: dict[datetime, datetime] = {}
    for index, start in enumerate(moments):
        if start in changeovers or not (growth[start] > 0 or start in need_starts):
            continue
        overlap = moments[index : bisect_right(moments, start + handover, index)]
        while overlap and not (growth[overlap[-1]] < 0 or overlap[-1] in need_ends):
            overlap.pop()
        changeover = next((moment for moment in overlap if moment in need_edges), start)
        changeovers |= dict.fromkeys(overlap, changeover)
    return changeovers
