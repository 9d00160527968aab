"""Some people on together, held against what the unit needs then."""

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
    """A shift, as much of it as the board shows. Two weeks of full models cost too much to load."""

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
    """One need on one day, and the fewest who meet it at any moment that is still to come."""

    need: Need
    day: date
    starts_at: datetime
    ends_at: datetime
    have: int
    period: Span  # the need's own hours, where this counts only a moment of them
    short_for: Span  # those of them in which it lacks someone, if it does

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
    """A crew's totals as plain values, so two cells that are equal look the same."""

    scheduled: int
    needed: int
    shortage: str
    lacks: tuple[str, ...]
    posted: int


@dataclass
class Crew:
    shifts: list[Duty] = field(default_factory=list)
    tallies: list[Tally] = field(default_factory=list)
    now: datetime | None = None  # given if some of its shifts may be over

    @cached_property
    def needed(self) -> int:
        return sum(count.needed for count in self._counts.values())

    @cached_property
    def scheduled(self) -> int:
        """One role's spare hands do not make up for another's."""
        if self.short:
            return self.needed - self.short
        return sum(count.scheduled for count in self._counts.values())

    @cached_property
    def short(self) -> int:
        return sum(count.short for count in self._counts.values())

    @cached_property
    def shortage(self) -> str:
        """Such as "1 RN, 2 CNA"."""
        return ", ".join(f"{one.short} {role}" for role, one in self._counts.items() if one.short)

    @cached_property
    def lacks(self) -> list[str]:
        lacking = (one.need.qualification for one in self.tallies if one.short)
        return list(dict.fromkeys(filter(None, lacking)))

    @cached_property
    def posted(self) -> int:
        return len({shift.whole_id for shift in self.shifts if shift.is_posted})

    @property
    def figures(self) -> Figures:
        return Figures(self.scheduled, self.needed, self.shortage, tuple(self.lacks), self.posted)

    @cached_property
    def usual(self) -> Span | None:
        """The hours that most slots have, uncut. Only those who differ need theirs shown."""
        pieces = defaultdict(list)
        for shift in self.shifts:
            pieces[shift.whole_id].append(shift)
        slots = [hours for its_own in pieces.values() for hours in joined(its_own)]
        return mode(slots) if slots else None

    @property
    def starts_at(self) -> datetime:
        return min([*(one.starts_at for one in self.shifts), *(t.starts_at for t in self.tallies)])

    @property
    def by_role(self) -> list[tuple[str, "Crew"]]:
        split = self._split_by_role().items()
        return [(role, Crew(shifts, tallies, self.now)) for role, (shifts, tallies) in split]

    @cached_property
    def _counts(self) -> dict[str, Count]:
        """By role. Where the unit has set no need for one, it needs the slots on its roster."""
        counts = {}
        for role, (shifts, tallies) in self._split_by_role().items():
            if tallies:
                # The same nurses meet a role's needs that overlap, so the tightest one decides.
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
        """A shift is one slot however it is cut. It is short if any of what is left is vacant."""
        left = [one for one in self.shifts if not self.now or one.ends_at > self.now] or self.shifts
        slots = {one.whole_id for one in self.shifts}
        return Count(len(slots - {one.whole_id for one in left if not one.holder_id}), len(slots))
