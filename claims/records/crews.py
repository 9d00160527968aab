"""A crew is the people who work together, compared with what the unit needs at that time."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from operator import attrgetter
from statistics import mode
from typing import NamedTuple

from claims.rules.needs import Need
from claims.staff.formats.local_time import Span, joined


class Duty(NamedTuple):
    """A duty is as much of a shift as the board shows.

    Two weeks of full models cost too much to load.
    """

    pk: int
    whole_id: int
    starts_at: datetime
    ends_at: datetime
    role_id: int
    role: str
    holder_id: int | None
    holder: str | None
    is_posted: bool
    in_charge: bool = False

    @property
    def hours(self) -> Span:
        return Span.of(self)


class Tally(NamedTuple):
    """A tally is one need on one day, with the fewest people who meet it at any moment to come."""

    need: Need
    day: date
    starts_at: datetime
    ends_at: datetime
    have: int
    period: Span  # the need's full hours, even if the tally counts only one moment
    short_for: Span  # the part of `period` that is short, if any part is

    @property
    def short(self) -> int:
        return max(self.need.count - self.have, 0)


class Count(NamedTuple):
    scheduled: int
    needed: int

    @property
    def short(self) -> int:
        return max(self.needed - self.scheduled, 0)


class Figures(NamedTuple):
    """These are a crew's totals as plain values, so two cells that are equal look the same."""

    scheduled: int
    needed: int
    shortage: str
    lacks: tuple[str, ...]
    posted: int


@dataclass
class Crew:
    shifts: list[Duty] = field(default_factory=list)
    tallies: list[Tally] = field(default_factory=list)
    now: datetime | None = None  # given if some of the shifts may be over

    @cached_property
    def needed(self) -> int:
        return sum(count.needed for count in self._counts.values())

    @cached_property
    def scheduled(self) -> int:
        """Count the people scheduled. Extra people in one role do not make up for another role."""
        if self.short:
            return self.needed - self.short
        return sum(count.scheduled for count in self._counts.values())

    @cached_property
    def short(self) -> int:
        return sum(count.short for count in self._counts.values())

    @cached_property
    def shortage(self) -> str:
        """Describe the shortage, such as "1 RN, 2 CNA"."""
        return ", ".join(
            f"{count.short} {role}" for role, count in self._counts.items() if count.short
        )

    @cached_property
    def lacks(self) -> list[str]:
        lacking = (tally.need.qualification for tally in self.tallies if tally.short)
        return list(dict.fromkeys(filter(None, lacking)))

    @cached_property
    def posted(self) -> int:
        return len({shift.whole_id for shift in self.shifts if shift.is_posted})

    @property
    def figures(self) -> Figures:
        return Figures(self.scheduled, self.needed, self.shortage, tuple(self.lacks), self.posted)

    @cached_property
    def usual(self) -> Span | None:
        """Return the most common uncut hours. Only shifts that differ need their hours shown."""
        pieces = defaultdict(list)
        for shift in self.shifts:
            pieces[shift.whole_id].append(shift)
        slots = [hours for shift_pieces in pieces.values() for hours in joined(shift_pieces)]
        return mode(slots) if slots else None

    @property
    def starts_at(self) -> datetime:
        return min(
            [
                *(shift.starts_at for shift in self.shifts),
                *(tally.starts_at for tally in self.tallies),
            ]
        )

    @property
    def by_role(self) -> list[tuple[str, "Crew"]]:
        split = self._split_by_role().items()
        return [(role, Crew(shifts, tallies, self.now)) for role, (shifts, tallies) in split]

    @cached_property
    def _counts(self) -> dict[str, Count]:
        """Return the counts by role.

        If the unit has set no need for a role, the slots on the schedule count as needed.
        """
        counts = {}
        for role, (shifts, tallies) in self._split_by_role().items():
            if tallies:
                # The same nurses meet a role's needs that overlap, so the tightest need decides.
                tally = max(tallies, key=lambda tally: (tally.short, tally.need.count))
                counts[role] = Count(tally.have, tally.need.count)
            else:
                counts[role] = Crew(shifts, now=self.now)._slots
        return counts

    def _split_by_role(self) -> dict[str, tuple[list[Duty], list[Tally]]]:
        split: dict[str, tuple[list[Duty], list[Tally]]] = defaultdict(lambda: ([], []))
        for shift in sorted(self.shifts, key=attrgetter("role_id")):
            split[shift.role][0].append(shift)
        for tally in self.tallies:
            if tally.need.role:
                split[tally.need.role][1].append(tally)
        return split

    @property
    def _slots(self) -> Count:
        """Count each shift as one slot, however it is cut.

        A slot is short if any of its remaining hours are vacant.
        """
        remaining = [
            shift for shift in self.shifts if not self.now or shift.ends_at > self.now
        ] or self.shifts
        slots = {shift.whole_id for shift in self.shifts}
        return Count(
            len(slots - {shift.whole_id for shift in remaining if not shift.holder_id}), len(slots)
        )
