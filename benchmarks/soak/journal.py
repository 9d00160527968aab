"""The journal records what the clients did and were told. The checks compare it with the records.

Its times are in seconds, from `time.time()`.
"""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from math import inf
from typing import NamedTuple

DONE, REFUSED, REPEATED = "done", "refused", "repeated"
DATABASE = "database"


class Tap(NamedTuple):
    """A tap is one request that may change something. Its events and texts carry its trace."""

    kind: str
    trace: str
    outcome: str
    key: str  # the same for each sending of one form, webhook or file
    makes_history: bool = True
    saw: tuple | None = None  # the holder's id and the hours that its page showed
    during: tuple[float, float] = (0, 0)


class PickTap(NamedTuple):
    """A nurse tried to pick a day in a sign-up, or to give it up."""

    person: int
    signup: int
    day: date
    hour: int | None  # when the picked shift starts, or None to give the day up
    outcome: str
    during: tuple[float, float]


class UndoPreview(NamedTuple):
    """A manager opened the page that undoes an event."""

    event: int
    offers_all: bool
    during: tuple[float, float]


@dataclass
class Outage:
    of: object  # DATABASE, or a site's port
    began: float
    ended: float = inf


@dataclass
class Failover:
    is_lossy: bool
    safe_until: float = inf  # the standby had every commit from before this
    promoted_at: float = inf
    # For each table with public numbers, these are the ones that only the old primary gave out.
    lost_numbers: dict[str, range] = field(default_factory=dict)


@dataclass
class Departure:
    """Someone was off the staff for all of this time, and for a moment on either side of it."""

    person: int
    began: float
    ended: float = inf


class OldPhone(NamedTuple):
    person: int
    replaced_at: float


class Journal:
    def __init__(self) -> None:
        self.count = 0
        self.outcomes = defaultdict(Counter)  # by kind of action
        self.seconds = Counter()  # by kind of action
        self.refusals = Counter()
        self.taps: list[Tap] = []
        self.reads: dict[str, str] = {}  # paths, by trace
        self.picks: list[PickTap] = []
        self.undo_previews: list[UndoPreview] = []
        self.departures: list[Departure] = []
        self.old_phones: dict[str, OldPhone] = {}
        self.faults: list[str] = []
        self.leaks: list[str] = []  # anything that someone should not have been able to see
        self.overfilled: list[str] = []  # any crew that had more picks than it needs
        self.outages: list[Outage] = []
        self.failovers: list[Failover] = []
        self.disruptions = Counter()
        self.unanswered = Counter()  # in an outage, by status
        self._lock = threading.Lock()

    def note(self, kind: str, outcome: str, seconds: float) -> None:
        with self._lock:
            self.count += 1
            self.outcomes[kind][outcome] += 1
            self.seconds[kind] += seconds

    @contextmanager
    def outage(self, of: object) -> Iterator[None]:
        self.outages.append(outage := Outage(of, time.time()))
        try:
            yield
        finally:
            outage.ended = time.time()

    def was_out(self, *parts: object, since: float, until: float) -> bool:
        return any(
            outage.of in parts and outage.began <= until and since <= outage.ended
            for outage in self.outages
        )

    def may_be_lost(self, since: float, until: float) -> bool:
        """Return whether a failover can have lost something that was committed in this time."""
        return any(
            failover.is_lossy and failover.safe_until <= until and since <= failover.promoted_at
            for failover in self.failovers
        )
