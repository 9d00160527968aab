"""The report shows how well a unit was staffed and how its open shifts were filled."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property, partial
from math import ceil, floor
from statistics import mean, median
from typing import NamedTuple

from claims.records.absences import low_census_hours
from claims.records.added_overtime import added_overtime
from claims.records.coverage import Coverage
from claims.records.crews import SHORTEST_SHOWN
from claims.records.export import Writable, as_text
from claims.records.fill_rate import outcomes_in
from claims.records.hours_sheet import HOUR, HoursRow, hours_sheet
from claims.records.periods import DAY, Period
from claims.records.placement import Part
from claims.rules.filling import Filling
from claims.rules.headcount import Stretch, tightest
from claims.staff.formats.local_time import Span
from claims.staff.formats.money import show_amount
from claims.staff.models import Unit
from claims.swaps.filling.incentives import standing_incentives

MOST_BARS = 8
BAR_HEIGHT, CHART_WIDTH, BASELINE = 70, 320, 88
Dated = tuple[date, float]


class Bar(NamedTuple):
    dates: Period
    value: float | None
    label: str
    middle: int
    y: int
    height: int


class Chart(NamedTuple):
    title: str
    measure: str  # its name in the export
    overall: float | None
    headline: str
    method: str
    bars: list[Bar]


class ShortShift(NamedTuple):
    day: date
    part: Part
    role: str
    worst: Stretch  # the stretch that was shortest of people


def last_eight_weeks(today: date) -> Period:
    saturday = today + (5 - today.weekday()) % 7 * DAY
    return Period(saturday - (7 * MOST_BARS - 1) * DAY, saturday)


@dataclass
class Report:
    """Everything counts on the day that its shift began."""

    unit: Unit
    period: Period
    now: datetime
    with_reasons: bool = True  # for absence, which view-only access may not see

    @cached_property
    def charts(self) -> list[Chart]:
        return [*self._filling_charts(), *self._staffing_charts(), *self._optional_charts()]

    @cached_property
    def short_shifts(self) -> list[ShortShift]:
        """Return each role of each crew that was below its need for 15 minutes or more."""
        last = min(self.period.last, self.unit.clock.date_of(self.now))
        if (days := Period(self.period.first, last).days) < 1:
            return []
        coverage, found = Coverage(self.unit, self.now, self.period.first, days), []
        for key, crew in coverage.crews.items():
            for role in crew.roles:
                count = coverage.staffing.of_role(role)
                so_far = (
                    stretch
                    for hours in coverage.hours_of(key, role)
                    for stretch in count.between(hours.starts_at, min(hours.ends_at, self.now))
                )
                short = [stretch for stretch in so_far if stretch.short]
                length = sum((Span.of(stretch).length for stretch in short), timedelta())
                if length >= SHORTEST_SHOWN and (worst := tightest(short)):
                    found.append(ShortShift(*key, role, worst))
        return found

    @property
    def call_offs(self) -> list[HoursRow]:
        rows = (row for row in self._rows if row.totals.sick_days)
        return sorted(rows, key=lambda row: -len(row.totals.sick_days))

    @property
    def overtime(self) -> list[HoursRow]:
        rows = (row for row in self._rows if row.totals.overtime)
        return sorted(rows, key=lambda row: -row.totals.overtime)

    def write(self, out: Writable) -> None:
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(["measure", "of", "from", "to", "value"])
        for measure, subject, dates, value in self._figures():
            shown = "" if value is None else f"{round(value, 3):f}".rstrip("0").rstrip(".")
            writer.writerow([measure, as_text(subject), *dates, shown])

    def _figures(self) -> Iterator[tuple[str, str, Period, float | None]]:
        for chart in self.charts:
            yield chart.measure, "all dates", self.period, chart.overall
            yield from ((chart.measure, "", bar.dates, bar.value) for bar in chart.bars)
        for day, part, role, count in self.short_shifts:
            yield "short_by", f"{role} {part.plural}", Period(day, day), count.short
        for member, _, totals in self.call_offs:
            yield "call_offs", member.person.name, self.period, len(totals.sick_days)
        for member, _, totals in self.overtime:
            yield "overtime_hours", member.person.name, self.period, totals.overtime / HOUR

    @cached_property
    def _rows(self) -> list[HoursRow]:
        return hours_sheet(self.unit, self.period, with_reasons=self.with_reasons)

    @cached_property
    def _bar_dates(self) -> list[Period]:
        """Divide the period into days if it is short, and otherwise into whole weeks."""
        first, last = self.period
        days = 1 if self.period.days <= MOST_BARS else 7 * ceil(self.period.days / 7 / MOST_BARS)
        starts = (first + offset * DAY for offset in range(0, self.period.days, days))
        return [Period(start, min(start + (days - 1) * DAY, last)) for start in starts]

    def _filling_charts(self) -> Iterator[Chart]:
        outcomes = outcomes_in(self.unit, self.period, self.now)
        yield self._chart(
            "Open shifts filled",
            "fill_rate",
            "The share of posted and open hours that someone took. Hours that are still open count "
            "as unfilled once they begin. A shift that was filled late counts as filled.",
            [(outcome.workday, outcome.share) for outcome in outcomes],
            _as_percentage,
            lambda shares: mean(shares) if shares else None,
        )
        yield self._chart(
            "Time to fill",
            "hours_to_fill",
            "The median time from posting a shift to filling it.",
            [(day, wait / HOUR) for day, _, wait in outcomes if wait is not None],
            lambda hours: f"{hours * 60:.0f} min" if hours < 1 else _in_hours(hours),
            lambda waits: median(waits) if waits else None,
        )

    def _staffing_charts(self) -> Iterator[Chart]:
        yield self._chart(
            "Shifts worked short",
            "shifts_short",
            "Shifts on which any role was below its need for 15 minutes or more.",
            [(day, 1) for day, _ in {(short.day, short.part) for short in self.short_shifts}],
            "{:g}".format,
        )
        added = zip(self._bar_dates, added_overtime(self.unit, self._bar_dates), strict=True)
        yield self._chart(
            "Overtime added",
            "overtime_added_hours",
            "Overtime beyond the published schedule.",
            [(dates.first, overtime / HOUR) for dates, overtime in added],
            _in_hours,
        )

    def _optional_charts(self) -> Iterator[Chart]:
        """Yield a chart for each feature that the unit has turned on, or used in the period."""
        unit, filling = self.unit, Filling.of(self.unit.filling)
        since = self.period.around(unit.clock).starts_at
        won = self._in_period(
            (unit.clock.date_of(share.won.starts_at), float(share.amount))
            for share in standing_incentives(since, unit)
        )
        if won or filling.incentives:
            money = partial(show_amount, region=unit.phone_region)
            yield self._chart("Incentives", "incentives", "Incentives earned.", won, money)
        lost = self._in_period(
            (absence.workday, Span.of(absence).length / HOUR)
            for absence in low_census_hours(unit, since)
        )
        if self.with_reasons and (lost or filling.low_census):
            method = "Hours lost to low census."
            yield self._chart("Low census", "low_census_hours", method, lost, _in_hours)

    def _in_period(self, values: Iterable[Dated]) -> list[Dated]:
        return [(day, value) for day, value in values if self.period.includes(day)]

    def _chart(
        self,
        title: str,
        measure: str,
        method: str,
        values: Sequence[Dated],
        show: Callable[[float], str],
        combine: Callable[[list[float]], float | None] = sum,
    ) -> Chart:
        def during(dates: Period) -> float | None:
            return combine([value for day, value in values if dates.includes(day)])

        by_bar = {dates: during(dates) for dates in self._bar_dates}
        tallest, bars = max(value or 0 for value in by_bar.values()) or 1, []
        for index, (dates, value) in enumerate(by_bar.items()):
            height = round(BAR_HEIGHT * max(value or 0, 0) / tallest)
            middle = round(CHART_WIDTH * (index + 0.5) / len(by_bar))
            label = "–" if value is None else show(value)
            bars.append(Bar(dates, value, label, middle, BASELINE - height, height))
        overall = during(self.period)
        headline = "None yet" if overall is None else show(overall)
        return Chart(title, measure, overall, headline, method, bars)


def _as_percentage(rate: float) -> str:
    """Round to a whole percentage, but never up to 100."""
    return f"{min(round(rate * 100), max(floor(rate * 100), 99))}%"


def _in_hours(hours: float) -> str:
    return f"{round(hours, 1):g} h"
