"""A crew is the people who work together, with the unit's count for each role in their hours."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cached_property
from statistics import mode
from typing import NamedTuple

from claims.roster.models import state_of
from claims.rules.headcount import Stretch, tightest
from claims.rules.kinds import FLOOR
from claims.staff.formats.local_time import Hours, LocalClock, Span, joined

SHORTEST_SHOWN = timedelta(minutes=15)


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
    workday: date | None = None  # A shift that is not published yet has none.
    kind: str = FLOOR
    made_charge_id: int | None = None
    can_be_charge: bool = False
    in_charge: bool = False

    @property
    def state(self) -> str:
        return state_of(self.holder_id, self, self.kind)

    @property
    def hours(self) -> Span:
        return Span.of(self)

    def day(self, clock: LocalClock) -> date:
        """Return the date on which the whole shift began."""
        return self.workday or clock.date_of(self.starts_at)


class Gap(NamedTuple):
    """A gap is a stretch of one crew's hours that is short of a role or a qualification."""

    who: str
    is_role: bool
    day: date
    stretch: Stretch
    breaks_need: bool  # If false, the unit has set no need for then, and a shift is open.


class Figures(NamedTuple):
    """These are a crew's counts as plain values, so two cells that are equal look the same."""

    roles: tuple[tuple[str, int, int], ...]  # the role, how many are scheduled, how many needed
    shortage: str
    lacks: tuple[str, ...]
    posted: int


def is_leftover(hours: Hours, now: datetime) -> bool:
    """Return whether these are the few past minutes that a change to a shift in progress left.

    Pages show neither such a piece nor the gap that it makes. The export and the API keep both.
    """
    return hours.ends_at <= now and hours.ends_at - hours.starts_at < SHORTEST_SHOWN


@dataclass
class Crew:
    """Roles are never added together, so only the crews in `by_role` have a single count."""

    now: datetime
    starts_at: datetime
    duties: list[Duty] = field(default_factory=list)
    roles: dict[str, list[Stretch]] = field(default_factory=dict)
    qualifications: dict[str, list[Stretch]] = field(default_factory=dict)
    others: list[Duty] = field(default_factory=list)  # in class, in orientation or on call
    key: tuple[date, int] | None = None  # Those who are on now may be from several crews.

    @cached_property
    def shifts(self) -> list[Duty]:
        return [duty for duty in self.duties if not is_leftover(duty, self.now)]

    @property
    def has_counts(self) -> bool:
        return bool(self.roles or self.qualifications)

    @cached_property
    def by_role(self) -> list[tuple[str, "Crew"]]:
        duties = defaultdict(list)
        for duty in self.duties:
            duties[duty.role].append(duty)
        return [
            (role, Crew(self.now, self.starts_at, duties[role], {role: stretches}))
            for role, stretches in self.roles.items()
        ]

    @cached_property
    def count(self) -> Stretch:
        """Return the tightest stretch of this crew's one role."""
        [stretches] = self.roles.values()
        return tightest(stretches) or Stretch(self.starts_at, self.starts_at, 0, 0)

    @property
    def scheduled(self) -> int:
        return self.count.scheduled

    @property
    def needed(self) -> int:
        return self.count.needed

    @property
    def gaps(self) -> list[Stretch]:
        """Return the stretches in which this crew's one role is short."""
        [stretches] = self.roles.values()
        return [stretch for stretch in stretches if stretch.short]

    @property
    def counts(self) -> list[tuple[str, Stretch]]:
        """Return each role's tightest stretch."""
        found = ((role, tightest(stretches)) for role, stretches in self.roles.items())
        return [(role, count) for role, count in found if count]

    @property
    def lacking(self) -> list[tuple[str, Stretch]]:
        """Return each stretch in which too few people have a qualification."""
        return [
            (qualification, stretch)
            for qualification, stretches in self.qualifications.items()
            for stretch in stretches
            if stretch.short
        ]

    @property
    def lacks(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(qualification for qualification, _ in self.lacking))

    @property
    def figures(self) -> Figures:
        counts = self.counts
        return Figures(
            tuple((role, count.scheduled, count.needed) for role, count in counts),
            ", ".join(f"{count.short} {role}" for role, count in counts if count.short),
            self.lacks,
            len({duty.whole_id for duty in self.duties if duty.is_posted}),
        )

    @cached_property
    def usual(self) -> Span | None:
        """Return the most common uncut hours. Only shifts that differ need their hours shown."""
        pieces = defaultdict(list)
        for duty in self.duties:
            pieces[duty.whole_id].append(duty)
        slots = [hours for shift_pieces in pieces.values() for hours in joined(shift_pieces)]
        return mode(slots) if slots else None
