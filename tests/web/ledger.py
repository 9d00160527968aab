"""Who works each hour, kept by hand. It imports nothing from the product."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

HOUR = timedelta(hours=1)
VACANT = ""


def hours_in(start: datetime, end: datetime) -> list[datetime]:
    return [start + count * HOUR for count in range((end - start) // HOUR)]


@dataclass
class Ledger:
    """No two of its shifts overlap, so an hour names its shift."""

    works: dict[datetime, str] = field(default_factory=dict)
    official: dict[datetime, str] = field(default_factory=dict)
    offered: set[datetime] = field(default_factory=set)
    requests: list[tuple[str, list[datetime]]] = field(default_factory=list)

    def roster(self, name, start, end):
        for hour in hours_in(start, end):
            self.works[hour] = self.official[hour] = name

    def hours_of(self, name):
        return {hour for hour, who in self.works.items() if who == name}

    @property
    def asked_for(self):
        return {hour for _, hours in self.requests for hour in hours}

    def ask(self, name, hours):
        self.offered -= set(hours)
        self.requests.append((name, hours))

    def end_requests_on(self, hours):
        for request in [one for one in self.requests if set(one[1]) & set(hours)]:
            self.requests.remove(request)
            self.offered |= set(request[1])

    def withdraw(self, hours):
        self.end_requests_on(hours)
        self.offered -= set(hours)

    def move(self, hours, to):
        """To a name, to VACANT, or with None off the roster."""
        self.withdraw(hours)
        for hour in hours:
            del self.works[hour]
            if to is not None:
                self.works[hour] = to

    def to_enter(self):
        """What to remove and what to add, as (name, hour)."""
        official, works = (
            {(name, hour) for hour, name in one.items() if name}
            for one in (self.official, self.works)
        )
        return official - works, works - official
