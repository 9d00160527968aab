"""What the clients did and were told, which the checks later hold against the records."""

import threading
import time
from collections import Counter, defaultdict
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

DONE, REFUSED, REPEATED = "done", "refused", "repeated"
DATABASE = "database"


class Tap(NamedTuple):
    """One request that may change something. Its trace is on every event and text that it made."""

    kind: str
    trace: str
    outcome: str
    key: str  # the same for each sending of one form, webhook or file
    makes_history: bool = True
    saw: tuple | None = None  # the holder's id and the hours that its page showed


@dataclass
class Outage:
    of: object  # DATABASE, or a site's port
    began: float
    ended: float = inf


class Journal:
    def __init__(self):
        self.outcomes = defaultdict(Counter)  # by kind of action
        self.seconds = Counter()  # by kind of action
        self.refusals = Counter()
        self.taps, self.reads = [], {}  # the reads are paths, by trace
        self.faults, self.leaks = [], []
        self.outages, self.disruptions = [], Counter()
        self.unanswered = Counter()  # in an outage, by status
        self.lock = threading.Lock()

    @property
    def count(self):
        with self.lock:
            return sum(one.total() for one in self.outcomes.values())

    def note(self, kind, outcome, seconds):
        with self.lock:
            self.outcomes[kind][outcome] += 1
            self.seconds[kind] += seconds

    @contextmanager
    def outage(self, of):
        self.outages.append(outage := Outage(of, time.time()))
        try:
            yield
        finally:
            outage.ended = time.time()

    def was_out(self, *parts, since, until):
        return any(
            one.of in parts and one.began <= until and since <= one.ended for one in self.outages
        )
