"""How well swaps are working, week by week."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from statistics import median

from claims.staff.models import Unit
from claims.swaps.models import Posting

WEEKS = 8
HOUR = timedelta(hours=1)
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


def charts(unit: Unit, now: datetime) -> list[Chart]:
    def sunday(moment: datetime) -> date:
        day = unit.clock.date_of(moment)
        return day - timedelta(days=day.isoweekday() % 7)

    weeks = [sunday(now) - timedelta(weeks=ago) for ago in reversed(range(WEEKS))]
    since = unit.clock.instant(weeks[0])
    outcomes: dict[date, list[bool]] = defaultdict(list)
    waits: dict[date, list[timedelta]] = defaultdict(list)
    overtime: dict[date, timedelta] = defaultdict(timedelta)
    for posting in unit.postings.filter(posted_at__gte=since, ends_at__gte=since):
        status, week = posting.status_at(now), sunday(posting.posted_at)
        if status == Posting.Status.EXPIRED:
            outcomes[week].append(False)
        elif posting.covered_at and status != Posting.Status.WITHDRAWN:
            outcomes[week].append(True)
            waits[week].append(posting.covered_at - posting.posted_at)
    for event in unit.events.filter(at__gte=since).exclude(overtime=timedelta()):
        overtime[sunday(event.at)] += event.overtime

    return [
        _chart(
            "Fill rate",
            "Postings that were covered, of those covered or expired, by the week of posting.",
            weeks,
            [_rate(outcomes[week]) for week in weeks],
            _rate([one for week in weeks for one in outcomes[week]]),
            lambda rate: f"{rate:.0%}",
        ),
        _chart(
            "Time to cover",
            "The median time from posting to covered.",
            weeks,
            [_median_hours(waits[week]) for week in weeks],
            _median_hours([one for week in weeks for one in waits[week]]),
            lambda hours: f"{hours * 60:.0f} min" if hours < 1 else f"{round(hours, 1):g} h",
        ),
        _chart(
            "Overtime added",
            "By swaps and assignments made that week, less what was undone.",
            weeks,
            [overtime[week] / HOUR for week in weeks],
            sum(overtime.values(), timedelta()) / HOUR,
            lambda hours: f"{round(hours, 1):g} h",
        ),
    ]


def _rate(outcomes: Sequence[bool]) -> float | None:
    return sum(outcomes) / len(outcomes) if outcomes else None


def _median_hours(waits: Sequence[timedelta]) -> float | None:
    return median(wait / HOUR for wait in waits) if waits else None


def _chart(
    title: str,
    method: str,
    weeks: Sequence[date],
    values: Sequence[float | None],
    overall: float | None,
    say: Callable[[float], str],
) -> Chart:
    tallest = max((value or 0 for value in values), default=0) or 1
    bars = []
    for index, (week, value) in enumerate(zip(weeks, values, strict=True)):
        height = round(BAR_HEIGHT * max(value or 0, 0) / tallest)
        label = "–" if value is None else say(value)
        bars.append(Bar(week, label, index * BAR_PITCH, BASELINE - height, height))
    return Chart(title, "None yet" if overall is None else say(overall), method, bars)
