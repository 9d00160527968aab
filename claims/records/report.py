"""The report charts how well swaps are working, week by week."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import partial
from statistics import median

from claims.records.added_overtime import added_overtime
from claims.roster.models import Shift
from claims.rules.filling import Filling
from claims.staff.formats.local_time import LocalClock, Span, joined
from claims.staff.formats.money import show_amount
from claims.staff.models import Unit
from claims.swaps.filling.incentives import standing_incentives
from claims.swaps.models import LIVE, STANDING, Posting

WEEKS = 8
HOUR = timedelta(hours=1)
Formatter = Callable[[float], str]
BAR_HEIGHT, BAR_PITCH, BASELINE = 70, 40, 88


@dataclass(frozen=True)
class Bar:
    week: date
    label: str
    x: int
    y: int
    height: int


@dataclass(frozen=True)
class Chart:
    title: str
    headline: str
    method: str
    bars: list[Bar]


class _Weeks:
    """The report covers these weeks, each identified by its Sunday. The last is this week."""

    def __init__(self, clock: LocalClock, now: datetime) -> None:
        self.clock = clock
        self.sundays = [self.sunday(now) - timedelta(weeks=ago) for ago in reversed(range(WEEKS))]
        self.since = clock.instant(self.sundays[0])

    def sunday(self, moment: datetime) -> date:
        day = self.clock.date_of(moment)
        return day - timedelta(days=day.isoweekday() % 7)


def charts(unit: Unit, now: datetime) -> list[Chart]:
    """Return the unit's charts.

    Incentives and low census are included if the unit has them turned on or used them recently.
    """
    weeks, filling = _Weeks(unit.clock, now), Filling.of(unit.filling)
    shares, waits = _outcomes_by_week(unit, weeks, now)
    found = [_fill_rate(weeks, shares), _time_to_cover(weeks, waits), _overtime(unit, weeks)]
    if (won := standing_incentives(weeks.since, unit)) or filling.incentives:
        amounts = [(share.won.starts_at, float(share.amount)) for share in won]
        money = partial(show_amount, region=unit.phone_region)
        found.append(_chart_of_totals("Incentives", "Incentives earned", weeks, amounts, money))
    if (off := low_census_hours_since(unit, weeks.since)) or filling.low_census:
        lost = [(span.starts_at, span.length / HOUR) for _, span in off]
        found.append(
            _chart_of_totals("Low census", "Hours lost to low census", weeks, lost, _in_hours)
        )
    return found


def _outcomes_by_week(
    unit: Unit, weeks: _Weeks, now: datetime
) -> tuple[dict[date, list[float]], dict[date, list[timedelta]]]:
    """Return the covered share of each posting, and the wait for each fully covered posting."""
    families = defaultdict(list)
    recent = unit.postings.filter(posted_at__gte=weeks.since, ends_at__gte=weeks.since)
    for posting in recent.prefetch_related("claims").order_by("pk"):
        families[posting.first_number].append(posting)
    shares: dict[date, list[float]] = defaultdict(list)
    waits: dict[date, list[timedelta]] = defaultdict(list)
    for family in families.values():
        first = family[0]
        if first.rest_of_id is None and (share := _share_covered(family, now)) is not None:
            week = weeks.sunday(first.posted_at)
            shares[week].append(share)
            if share == 1:
                covered_at = max(posting.covered_at for posting in family if posting.covered_at)
                waits[week].append(covered_at - first.posted_at)
    return shares, waits


def _fill_rate(weeks: _Weeks, shares: dict[date, list[float]]) -> Chart:
    return _chart(
        "Open shifts filled",
        "The share of posted hours that someone took before they expired, by the week posted. "
        "Shifts that were filled late count as filled.",
        weeks.sundays,
        [_rate(shares[week]) for week in weeks.sundays],
        _rate([share for week in weeks.sundays for share in shares[week]]),
        lambda rate: f"{rate:.0%}",
    )


def _time_to_cover(weeks: _Weeks, waits: dict[date, list[timedelta]]) -> Chart:
    return _chart(
        "Time to fill",
        "The median time from posting a shift to filling it.",
        weeks.sundays,
        [_median_hours(waits[week]) for week in weeks.sundays],
        _median_hours([wait for week in weeks.sundays for wait in waits[week]]),
        lambda hours: f"{hours * 60:.0f} min" if hours < 1 else _in_hours(hours),
    )


def _overtime(unit: Unit, weeks: _Weeks) -> Chart:
    overtime = added_overtime(unit, weeks.sundays)
    return _chart(
        "Overtime added",
        "Overtime beyond the published schedule, by the week worked. The last bar includes "
        "future weeks.",
        weeks.sundays,
        [added / HOUR for added in overtime],
        sum(overtime, timedelta()) / HOUR,
        _in_hours,
    )


def _chart_of_totals(
    title: str,
    description: str,
    weeks: _Weeks,
    amounts: Iterable[tuple[datetime, float]],
    formatter: Formatter,
) -> Chart:
    totals: dict[date, float] = defaultdict(float)
    for moment, value in amounts:
        totals[min(weeks.sunday(moment), weeks.sundays[-1])] += value
    values = [totals[week] for week in weeks.sundays]
    method = f"{description}, by the week of the shift. The last bar includes future weeks."
    return _chart(title, method, weeks.sundays, values, sum(values), formatter)


def _in_hours(hours: float) -> str:
    return f"{round(hours, 1):g} h"


def _share_covered(family: Sequence[Posting], now: datetime) -> float | None:
    """Return the covered share of a posting's hours, across all the numbers that it has had.

    Return None while any of the hours are still open, or if they were all withdrawn.
    """
    hours: dict[str, timedelta] = defaultdict(timedelta)
    later: list[Span] = []
    for posting in reversed(family):
        if posting.status != Posting.Status.JOINED:
            settled = _hours_settled_by(posting)
            for span in settled.without(*later):
                hours[posting.status_at(now)] += span.length
            later.append(settled)
    covered = hours[Posting.Status.CLAIMED] + hours[Posting.Status.FILLED]
    decided = covered + hours[Posting.Status.EXPIRED]
    return covered / decided if decided and not any(hours[status] for status in LIVE) else None


def _hours_settled_by(posting: Posting) -> Span:
    """Return the hours of the posting's standing claim, or else the posting's own hours.

    Hours that a claim leaves may go back on offer under an earlier number, so they do not count
    here.
    """
    return Span.of(
        next((claim for claim in posting.claims.all() if claim.status in STANDING), posting)
    )


def _rate(outcomes: Sequence[float]) -> float | None:
    return sum(outcomes) / len(outcomes) if outcomes else None


def _median_hours(waits: Sequence[timedelta]) -> float | None:
    return median(wait / HOUR for wait in waits) if waits else None


def _chart(
    title: str,
    method: str,
    weeks: Sequence[date],
    values: Sequence[float | None],
    overall: float | None,
    formatter: Formatter,
) -> Chart:
    tallest = max((value or 0 for value in values), default=0) or 1
    bars = []
    for index, (week, value) in enumerate(zip(weeks, values, strict=True)):
        height = round(BAR_HEIGHT * max(value or 0, 0) / tallest)
        label = "–" if value is None else formatter(value)
        bars.append(Bar(week, label, index * BAR_PITCH, BASELINE - height, height))
    return Chart(title, "None yet" if overall is None else formatter(overall), method, bars)


def low_census_hours_since(unit: Unit, since: datetime) -> list[tuple[int, Span]]:
    """Return the hours lost to low census, each with its person id.

    Hours that the person worked anyway are not lost.
    """
    off: dict[int, list[Span]] = defaultdict(list)
    for away in unit.away.filter(to_unit=None, ends_at__gt=since):
        off[away.person_id].append(away.hours_off)
    worked: dict[int | None, list[Span]] = defaultdict(list)
    if off:
        first = min(span.starts_at for spans in off.values() for span in spans)
        shifts = Shift.objects.standing().filter(holder__in=off, ends_at__gt=first)
        for holder, *span in shifts.values_list("holder", "starts_at", "ends_at"):
            worked[holder].append(Span(*span))
    return [
        (pk, span)
        for pk, spans in off.items()
        for run in joined(spans)
        for span in run.without(*worked[pk])
    ]
