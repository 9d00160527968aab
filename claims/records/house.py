"""Every unit at a glance: which is short, and which can spare someone."""

from collections.abc import Iterable
from datetime import datetime
from functools import partial
from typing import NamedTuple, cast

from django.core.cache import caches

from claims.records.attention import Attention
from claims.records.coverage import Coverage, working_day
from claims.records.crews import Crew
from claims.staff.clockface import Span
from claims.staff.models import Unit


class Staffing(NamedTuple):
    """Of one role, in one crew."""

    role: str
    scheduled: int
    needed: int
    hours: Span  # those for which it lacks someone, or else its usual ones

    @property
    def short(self) -> int:
        return max(self.needed - self.scheduled, 0)

    @property
    def spare(self) -> int:
        return max(self.scheduled - self.needed, 0)


class Turnout(NamedTuple):
    starts_at: datetime | None  # None for now
    roles: list[Staffing]
    lacks: list[str]  # qualifications

    @property
    def short(self) -> int:
        return sum(one.short for one in self.roles) + len(self.lacks)


class UnitSummary(NamedTuple):
    unit: Unit
    now: Turnout
    next: Turnout | None
    holes: int  # vacancies in the next week
    requests: int
    failed_texts: int
    has_lost_changes: bool  # in a failover

    @property
    def turnouts(self) -> list[Turnout | None]:
        return [self.now, self.next]

    @property
    def trouble(self) -> tuple[int, ...]:
        coming = self.next.short if self.next else 0
        urgent = self.has_lost_changes, self.now.short, coming
        return *urgent, self.failed_texts, self.requests, self.holes


def worst_first(units: Iterable[Unit], now: datetime) -> list[UnitSummary]:
    """A change on one unit redraws the page, so the others are kept by their version and minute."""

    def summary(unit: Unit) -> UnitSummary:
        key = f"house:{unit.pk}.{unit.version}:{now:%F.%R}"
        return cast(UnitSummary, caches["local"].get_or_set(key, partial(_summarise, unit, now)))

    summaries = map(summary, units)
    return sorted(summaries, key=lambda one: ([-count for count in one.trouble], one.unit.name))


def staffing_in(crew: Crew) -> list[Staffing]:
    return [
        Staffing(role, its.scheduled, its.needed, _hours_wanted(its)) for role, its in crew.by_role
    ]


def _summarise(unit: Unit, now: datetime) -> UnitSummary:
    coverage = Coverage(unit, now, working_day(unit.clock, now), 2)
    counts = Attention([unit], now).counts()
    on_now, coming = coverage.on_now, coverage.up_next
    # Of several crews that start soon, the one that is shortest.
    up_next = max(coming, key=lambda one: one.short + len(one.lacks), default=None)
    return UnitSummary(
        unit,
        Turnout(None, staffing_in(on_now), on_now.lacks),
        Turnout(up_next.starts_at, staffing_in(up_next), up_next.lacks) if up_next else None,
        holes=counts["vacant"],
        requests=counts["request"],
        failed_texts=counts["text"],
        has_lost_changes=bool(counts["forgotten"]),
    )


def _hours_wanted(crew: Crew) -> Span:
    vacant = next((one.hours for one in crew.shifts if not one.holder_id), None)
    some = (one.short_for for one in crew.tallies if one.short and one.short_for != one.period)
    return vacant or next(some, None) or crew.usual or crew.tallies[0].period
