"""The house view summarizes every unit, to show which are short and which can spare someone."""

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
    """This is the staffing of one role in one crew."""

    role: str
    scheduled: int
    needed: int
    hours: Span  # the hours when the role is short, or else its usual hours

    @property
    def short(self) -> int:
        return max(self.needed - self.scheduled, 0)

    @property
    def spare(self) -> int:
        return max(self.scheduled - self.needed, 0)


class CrewSummary(NamedTuple):
    starts_at: datetime | None  # None for the crew that is on now
    roles: tuple[Staffing, ...]
    lacks: tuple[str, ...]  # qualifications

    @property
    def short(self) -> int:
        return sum(staffing.short for staffing in self.roles) + len(self.lacks)


class UnitSummary(NamedTuple):
    unit: Unit
    now: CrewSummary
    next: CrewSummary | None
    vacancies: int  # open shifts in the next week
    requests: int
    failed_texts: int
    has_lost_changes: bool  # in a failover

    @property
    def crew_summaries(self) -> list[CrewSummary | None]:
        return [self.now, self.next]

    @property
    def urgency(self) -> tuple[int, ...]:
        coming = self.next.short if self.next else 0
        urgent = self.has_lost_changes, self.now.short, coming
        return *urgent, self.failed_texts, self.requests, self.vacancies


def worst_first(units: Iterable[Unit], now: datetime) -> list[UnitSummary]:
    """Return a summary of each unit, with the unit that most needs attention first.

    A change on any unit redraws the page, so each summary is cached by the unit's version and the
    minute.
    """
    keys = {f"house:{unit.pk}.{unit.version}:{now:%F.%R}": unit for unit in units}
    summaries: dict[str, UnitSummary] = caches["local"].get_many(keys)
    if missing := {key: unit for key, unit in keys.items() if key not in summaries}:
        loaded = dict(zip(missing, _summarize(list(missing.values()), now), strict=True))
        caches["local"].set_many(loaded)
        summaries |= loaded
    return sorted(
        summaries.values(),
        key=lambda summary: ([-count for count in summary.urgency], summary.unit.name),
    )


def staffing_in(crew: Crew) -> list[Staffing]:
    return [
        Staffing(role, role_crew.scheduled, role_crew.needed, _hours_wanted(role_crew))
        for role, role_crew in crew.by_role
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
            _summarize_crew(None, coverage.on_now),
            _shortest_up_next(coverage),
            vacancies=counts[Concern.VACANCY][unit.pk],
            requests=counts[Concern.REQUEST][unit.pk],
            failed_texts=failed_texts[unit.scope],
            has_lost_changes=unit.pk in counts[Concern.FORGOTTEN],
        )
        for unit, coverage in zip(units, Coverage.of_units(units, now, 2), strict=True)
    ]


def _shortest_up_next(coverage: Coverage) -> CrewSummary | None:
    crew = max(coverage.up_next, key=lambda crew: crew.short + len(crew.lacks), default=None)
    return _summarize_crew(crew.starts_at, crew) if crew else None


def _summarize_crew(starts_at: datetime | None, crew: Crew) -> CrewSummary:
    return CrewSummary(starts_at, tuple(staffing_in(crew)), tuple(crew.lacks))


def _hours_wanted(crew: Crew) -> Span:
    vacant = next((shift.hours for shift in crew.shifts if not shift.holder_id), None)
    partial_gaps = (
        tally.short_for for tally in crew.tallies if tally.short and tally.short_for != tally.period
    )
    return vacant or next(partial_gaps, None) or crew.usual or crew.tallies[0].period
