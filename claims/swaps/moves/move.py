"""A move describes a change to some hours of a shift. `move_hours` carries it out."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import date, timedelta
from typing import Any

from claims.roster.models import Shift
from claims.rules.verdict import Verdict
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span
from claims.staff.models import Event, Person, Role
from claims.swaps.models import Claim
from claims.swaps.texts import News


@dataclass(frozen=True, eq=False)
class Move:
    """A move says which hours of a shift go to whom, and why."""

    shift: Shift  # read under the unit's lock, or new and unsaved; the move updates it
    to: Person | None  # None makes the hours a vacancy
    why: Kind | None  # None for a new shift that a posting or a roster accounts for
    _: KW_ONLY
    part: Span | None = None  # the whole shift by default
    new_hours: Span | None = None
    new_role: Role | None = None
    new_kind: str | None = None
    workday: date | None = None  # for hours that belong to another day than they seem to
    cancels: bool = False
    restores: bool = False  # brings back hours that were canceled
    in_return: Shift | None = None  # goes the other way, in a trade
    for_claim: Claim | None = None  # the claim being carried out, which the move must not end
    corrects: bool = False  # changes past hours on purpose
    is_official: bool = False  # the hospital's own schedule shows the same change
    excused: Collection[str] = ()  # flags that applied when the person last had these hours
    wins: Sequence[Mapping[str, Any]] = ()  # incentives that the person had with them then
    private: str = ""
    overtime: timedelta | None = None  # by default, what the rules say that the move adds
    facts: Mapping[str, Any] = field(default_factory=dict)  # extra facts for the event
    before: Mapping[str, Any] = field(default_factory=dict)  # what else its undo must put back

    @property
    def hours(self) -> Span:
        return self.part or Span.of(self.shift)


@dataclass
class Moved:
    verdict: Verdict
    events: list[Event] = field(default_factory=list)
    rest: list[Shift] = field(default_factory=list)  # pieces that were split off and did not move
    unposted: set[int] = field(default_factory=set)  # ids of shifts that are no longer posted
    news: list[News] = field(default_factory=list)  # for people whose requests fell through
    now_part_of: dict[int, Shift] = field(default_factory=dict)  # pieces that rejoined, by id

    def current(self, shift: Shift) -> Shift:
        """Return the shift that has this shift's hours, now that pieces have rejoined."""
        return self.now_part_of.get(shift.pk, shift)

    @property
    def event(self) -> Event:
        [only] = self.events
        return only
