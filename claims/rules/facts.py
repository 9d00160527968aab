"""What the rules are told. Every instant is in UTC."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import NamedTuple


class Slot(NamedTuple):
    """Some hours of work: a shift, or part of one."""

    starts_at: datetime
    ends_at: datetime
    busy_until: datetime
    shift_id: int | None = None  # None for a claim that is waiting for approval

    @property
    def length(self) -> timedelta:
        return self.ends_at - self.starts_at

    def clashes_with(self, other: "Slot") -> bool:
        """The same test as the database's exclusion constraint."""
        return self.starts_at < other.busy_until and other.starts_at < self.busy_until

    def part(self, starts_at: datetime, ends_at: datetime) -> "Slot":
        """A part keeps the handover allowance of the whole, unless it is no longer than that."""
        allowance, length = self.ends_at - self.busy_until, ends_at - starts_at
        allowance = allowance if allowance < length else length / 2
        return Slot(starts_at, ends_at, ends_at - allowance, self.shift_id)


@dataclass(frozen=True)
class Post:
    """What a slot asks of whoever fills it."""

    role: str
    covered_by: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()


@dataclass(frozen=True)
class Nurse:
    role: str
    shifts: tuple[Slot, ...] = ()  # on all her units, pending claims included
    leave: frozenset[date] = frozenset()
    # Each with its last day.
    qualifications: Mapping[str, date | None] = field(default_factory=dict, hash=False)
    must_hold: tuple[str, ...] = ()  # to work in her role at all
    on_8_80: bool = False
