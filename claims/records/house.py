"""Every unit at a glance: which is short, and which can spare someone."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from django.core.cache import caches

from claims.records.attention import Attention, Concern
from claims.records.coverage import Coverage
from claims.records.crews import Crew
from claims.staff.formats.local_time import Span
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
    roles: tuple[Staffing, ...]
    lacks: tuple[str, ...]  # qualifications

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
    keys = {f"house:{unit.pk}.{unit.version}:{now:%F.%R}": unit for unit in units}
    summaries: dict[str, UnitSummary] = caches["local"].get_many(keys)
    if missing := {key: unit for key, unit in keys.items() if key not in summaries}:
        loaded = dict(zip(missing, _summarize(list(missing.values()), now), strict=True))
        caches["local"].set_many(loaded)
        summaries |= loaded
    return sorted(
        summaries.values(),
        key=lambda summary: ([-count for count in summary.trouble], summary.unit.name),
    )


def staffing_in(crew: Crew) -> list[Staffing]:
    return [
        Staffing(role, its.scheduled, its.needed, _hours_wanted(its)) for role, its in crew.by_role
    ]


def _summarize(units: list[Unit], now: datetime) -> list[UnitSummary]:
    """Load the units together, in a number of queries that does not grow with them."""
    attention = Attention(units, now)
    found = attention.find(Concern.VACANCY, Concern.REQUEST, Concern.FORGOTTEN)
    counts = {concern: Counter(unit_ids.values()) for concern, unit_ids in found.items()}
    failed_texts = Counter(text.scope for text in attention.undelivered())
    return [
        UnitSummary(
            unit,
            _turnout(None, coverage.on_now),
            _shortest_up_next(coverage),
            holes=counts[Concern.VACANCY][unit.pk],
            requests=counts[Concern.REQUEST][unit.pk],
            failed_texts=failed_texts[unit.scope],
            has_lost_changes=unit.pk in counts[Concern.FORGOTTEN],
        )
        for unit, coverage in zip(units, Coverage.of_units(units, now, 2), strict=True)
    ]


def _shortest_up_next(coverage: Coverage) -> Turnout | None:
    crew = max(coverage.up_next, key=lambda crew: crew.short + len(crew.lacks), default=None)
    return _turnout(crew.starts_at, crew) if crew else None


def _turnout(starts_at: datetime | None, crew: Crew) -> Turnout:
    return Turnout(starts_at, tuple(staffing_in(crew)), tuple(crew.lacks))


def _hours_wanted(crew: Crew) -> Span:
    vacant = next((one.hours for one in crew.shifts if not one.holder_id), None)
    some = (one.short_for for one in crew.tallies if one.short and one.short_for != one.period)
    return vacant or next(some, None) or crew.usual or crew.tallies[0].period
