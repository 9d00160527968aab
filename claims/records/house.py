"""The house view summarizes every unit, to show which are short and which can spare someone."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from django.core.cache import caches

from claims.records.attention import Attention, Concern
from claims.records.coverage import NEXT_WITHIN, Coverage
from claims.records.crews import Crew, Gap
from claims.staff.models import Unit

GAPS_SHOWN = 3  # for each role or qualification


class RoleCount(NamedTuple):
    role: str
    scheduled: int
    needed: int
    short: int
    spare: int


class CrewSummary(NamedTuple):
    starts_at: datetime | None  # None for the crew that is on now
    roles: tuple[RoleCount, ...]


class UnitSummary(NamedTuple):
    unit: Unit
    now: CrewSummary
    next: CrewSummary | None
    gaps: tuple[Gap, ...]  # in the next 12 hours, worst first
    short_now: int  # in the worst gap that has begun
    vacancies: int  # open shifts in the next week
    requests: int
    call_offs: int
    unread_texts: int
    failed_texts: int
    has_lost_changes: bool  # in a failover

    @property
    def crew_summaries(self) -> list[CrewSummary | None]:
        return [self.now, self.next]

    @property
    def urgency(self) -> tuple[int, ...]:
        worst = self.gaps[0].stretch.short if self.gaps else 0
        urgent = self.has_lost_changes, self.call_offs, self.short_now, worst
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


def _summarize(units: list[Unit], now: datetime) -> list[UnitSummary]:
    """Load the units together, in a number of queries that does not grow with them."""
    attention = Attention(units, now)
    counts = {concern: Counter(unit_ids.values()) for concern, unit_ids in attention.found.items()}
    call_offs = Counter(
        unit_id
        for call_off in attention.call_offs()
        for unit_id in {piece.unit_id for piece in call_off.pieces}
    )
    failed_texts = Counter(text.scope for text in attention.undelivered())
    return [
        UnitSummary(
            unit,
            _summarize_crew(None, coverage.on_now),
            _largest_up_next(coverage),
            _worst_gaps(coverage),
            short_now=max(
                (gap.stretch.short for gap in coverage.gaps_within(timedelta.resolution)), default=0
            ),
            vacancies=counts[Concern.VACANCY][unit.pk],
            requests=counts[Concern.REQUEST][unit.pk],
            call_offs=call_offs[unit.pk],
            unread_texts=counts[Concern.UNREAD][unit.pk],
            failed_texts=failed_texts[unit.scope],
            has_lost_changes=unit.pk in counts[Concern.FORGOTTEN],
        )
        for unit, coverage in zip(units, Coverage.of_units(units, now, 2), strict=True)
    ]


def _worst_gaps(coverage: Coverage) -> tuple[Gap, ...]:
    """Return the largest gaps first. Of two that are as large, the earlier comes first."""
    shown, seen = [], Counter[str]()
    for gap in sorted(coverage.gaps_within(NEXT_WITHIN), key=lambda gap: -gap.stretch.short):
        seen[gap.who] += 1
        if seen[gap.who] <= GAPS_SHOWN or gap.stretch.starts_at <= coverage.now:
            shown.append(gap)
    return tuple(shown)


def _largest_up_next(coverage: Coverage) -> CrewSummary | None:
    """Summarize the next change of shift, rather than one nurse who starts before it."""
    crew = max(coverage.up_next, key=lambda crew: len(crew.shifts), default=None)
    return _summarize_crew(crew.starts_at, crew) if crew else None


def _summarize_crew(starts_at: datetime | None, crew: Crew) -> CrewSummary:
    roles = (
        RoleCount(role, count.scheduled, count.needed, count.short, count.spare)
        for role, count in crew.counts
    )
    return CrewSummary(starts_at, tuple(roles))
