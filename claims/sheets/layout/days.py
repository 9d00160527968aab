"""This module reads the day headings across the top of a grid, and works out their dates."""

import calendar
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import lru_cache
from itertools import pairwise

from claims.sheets.cells.dates import YEARS, read_date
from claims.sheets.interview import About, Interview, Question
from claims.staff.fingerprints import fingerprint
from claims.staff.refusals import BadFile

DAY = timedelta(days=1)
WIDEST_GAP = 7  # A clinic's grid may leave out the days on which the clinic is closed.
ANY_WEEKDAY = frozenset(range(7))
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_STATED_START = re.compile(
    r"(?:week of|beginning|starting|commencing|from):?\s"
    r"(20\d\d-\d\d-\d\d|(?:\d\d? [a-z]{3,9}|[a-z]{3,9} \d\d?),? 20\d\d)",
    re.I,
)
_MONTHS = {
    spelling: number
    for number, name in enumerate(calendar.month_name)
    for spelling in (name.lower(), name[:3].lower())
    if name
} | {"sept": 9}
_MONTH = rf"\b(?:{'|'.join(_MONTHS)})\b\.?"
_SOME_DATE = re.compile(
    rf"\d{{4}}-\d\d-\d\d|\d+(?:[./]\d+)+|(?:\d+ {_MONTH}|{_MONTH} \d+)(?:,? \d{{4}})?", re.I
)


@dataclass(frozen=True)
class Label:
    """A label is what a heading says about its date. Any part may be missing."""

    text: str
    weekdays: frozenset[int] = ANY_WEEKDAY
    day: int | None = None
    month: int | None = None
    year: int | None = None
    either_order: bool = False  # The day and the month may be swapped, as in 3/8.

    def fits(self, day: date) -> bool:
        return (
            self.day in (None, day.day)
            and self.month in (None, day.month)
            and self.year in (None, day.year)
            and day.weekday() in self.weekdays
        )

    @property
    def is_a_bare_number(self) -> bool:
        return self.text.isdecimal()

    def reversed(self) -> "Label":
        return replace(self, day=self.month, month=self.day) if self.either_order else self


def weekdays_named(word: str) -> frozenset[int]:
    """Return the weekdays that a word may stand for. T may be Tuesday or Thursday."""
    word = {"r": "thu", "weds": "wed"}.get(word := word.lower().rstrip("."), word)
    return frozenset(
        index for index, name in enumerate(_WEEKDAYS) if word and name.startswith(word)
    )


@lru_cache(maxsize=4000)
def label_of(cell: str) -> Label | None:
    if len(cell) > 40 or re.search(
        r"\d ?[ap]m?\b|\d:(?!00$)|[^\w\s/.,()-]", cell.removesuffix(" 00:00").lower()
    ):
        return None
    label, numbers = Label(cell.replace("\n", " ")), []
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", cell.removesuffix(" 00:00").lower())
    for token in re.findall(r"\d+|[^\W\d_]+", text):
        if token.isdecimal():
            numbers.append(int(token))
        elif token in _MONTHS:
            label = replace(label, month=_MONTHS[token])
        elif weekdays_named(token):
            label = replace(label, weekdays=weekdays_named(token))
        else:
            return None
    match numbers:
        case [] if len(label.weekdays) == 1 and len(cell) > 1 and not label.month:
            return label
        case [day]:
            label = replace(label, day=day)
        case [day, year] if label.month:
            label = replace(label, day=day, year=year)
        case [year, month, day] if year in YEARS:
            label = replace(label, day=day, month=month, year=year)
        case [month, day] if not label.month:
            label = replace(label, day=day, month=month, either_order=True)
        case [month, day, year] if not label.month:
            label = replace(label, day=day, month=month, year=year, either_order=True)
        case _:
            return None
    if label.year is not None and label.year < 100:
        label = replace(label, year=2000 + label.year)
    low, high = sorted([label.day or 0, 1 if label.month is None else label.month])
    return label if 1 <= low <= 12 and high <= 31 and label.year in (None, *YEARS) else None


def are_consecutive_days(labels: Sequence[Label]) -> bool:
    """Return whether the labels read as one day after another, unlike a row of headcounts."""

    def follows(earlier: Label, later: Label) -> bool:
        if earlier.day is None or later.day is None:
            return earlier.day == later.day and (
                min(later.weekdays) - min(earlier.weekdays)
            ) % 7 in (1, 3)
        if earlier.month and later.month:  # as if every month had 31 days
            apart = (31 * (later.month - earlier.month) + later.day - earlier.day) % (12 * 31)
            return 0 < apart <= WIDEST_GAP + 3 * (earlier.month != later.month)
        return later.day - earlier.day == 1 or (earlier.day >= 26 and later.day <= 3)

    pairs = list(pairwise(labels))
    steps = sum(
        follows(left, right) or follows(left.reversed(), right.reversed()) for left, right in pairs
    )
    fewest = 1 if all(label.month for label in labels) else 2
    first_few = [(label.month, label.day) for label in labels[:20] if label.day]
    repeats = len(set(first_few)) < 0.8 * len(first_few)  # as shift codes 1, 2, 3 do
    return steps >= max(fewest, 0.7 * len(pairs)) and not repeats


def dates_of(labels: Sequence[Label], title: str, subject: str, interview: Interview) -> list[date]:
    """Return the labels' dates.

    The scheduler is asked for the first date, unless the headings and the title leave only one
    possibility.
    """
    runs = {tuple(run) for first in _first_days(labels[0], title) for run in _runs(labels, first)}
    if labels[0].year is None:
        runs = {run for run in runs if _agrees_with(title, run)}
    elif not runs:
        # 01.03 may be either of two dates. Assume the date that more of the headings follow.
        firsts = list(_first_days(labels[0], title)) or _days_that_fit(labels[0])
        first = max(firsts, key=lambda day: len(_longest_run(labels, day)), default=None)
        raise BadFile(
            _mismatch_message(labels, first) if first else f"“{labels[0].text}” is not a date."
        )
    if len(runs) == 1 and not interview.given.get(About.START):
        return list(runs.pop())
    return ask_first_day(labels, subject, interview, title=title)


def ask_first_day(
    labels: Sequence[Label], subject: str, interview: Interview, *, title: str, later: str = ""
) -> list[date]:
    """Ask for the date of the first label, and return the dates of all the labels.

    `later` introduces the question for any block of days but the first.
    """

    def read(answer: str) -> list[date]:
        first = read_date(answer)
        for run in _runs(labels, first):
            return run
        raise BadFile(_mismatch_message(labels, first))

    # The answer is remembered only for these exact contents, since next week's file may have the
    # same title and headings.
    subject = fingerprint(subject, [label.text for label in labels])
    question = Question(
        About.START,
        subject,
        f"{later}What is the date of the first day, “{labels[0].text}”?",
        f"--answer {About.START}:{subject}=YYYY-MM-DD" if later else "--start YYYY-MM-DD",
        suggestion=_stated_start(title, labels),
        needs_own_answer=bool(later),
    )
    return interview.require_answer(question, read)


def _stated_start(title: str, labels: Sequence[Label]) -> str:
    """Return the date that the title calls the first, if the first day could be that."""
    for found in _STATED_START.finditer(title[:2000]):
        with suppress(BadFile):
            if labels[0].fits(day := read_date(found[1])):
                return str(day)
    return ""


def dates_after(labels: Sequence[Label], earlier: date) -> list[date]:
    """Return the dates of a later block of the same grid, which start after `earlier`."""
    for offset in range(1, 62):
        for run in _runs(labels, earlier + offset * DAY):
            return run
    raise BadFile(f"The days from “{labels[0].text}” do not follow those above them.")


def dates_among(labels: Sequence[Label], earlier: Sequence[date]) -> list[date]:
    """Return the dates of an earlier block that these headings could be repeating, if any."""
    runs = (run for first in earlier for run in _runs(labels, first) if run[-1] <= earlier[-1])
    return next(runs, [])


def names_a_month(heading: str) -> bool:
    """Return whether a heading names a month.

    “August” and “Roster for August 2027” do, but “June Smith” does not.
    """
    months, years = _months_and_years_in(heading)
    return bool(months and years) or heading.lower() in _MONTHS


def names_a_period(heading: str) -> bool:
    return names_a_month(heading) or bool(re.search(r"\b(week|wk|month|period)\b", heading, re.I))


def without_dates(heading: str) -> str:
    """Return the words of a heading that stay the same from one month's file to the next."""
    words = re.findall(r"[^\W\d_]+", heading.casefold())
    return " ".join(word for word in words if word not in _MONTHS)


def with_dates_blanked(words: str) -> str:
    """Replace each date with a placeholder.

    Other numbers stay, so that Student 1 is not mistaken for Student 2.
    """
    return _SOME_DATE.sub("(date)", words)


def dates_under(labels: Sequence[Label], heading: str, earlier: date) -> list[date]:
    """Return the dates of a later block that has a month as its heading."""
    for offset in [*range(366), *range(-366, 0)]:
        for run in _runs(labels, earlier + offset * DAY):
            if _agrees_with(heading, run):
                return run
    raise BadFile(f"The days from “{labels[0].text}” do not fit “{heading[:40]}”.")


def _runs(labels: Sequence[Label], first: date) -> Iterator[list[date]]:
    """Yield each sequence of dates that starts on `first` and fits all the labels."""
    for reading in _readings(labels):
        if len(run := _fitting_dates(reading, first)) == len(labels):
            yield run


def _readings(labels: Sequence[Label]) -> list[Sequence[Label]]:
    return [labels, [label.reversed() for label in labels]] if labels[0].either_order else [labels]


def _fitting_dates(labels: Sequence[Label], first: date) -> list[date]:
    """Return dates starting on `first`, for as many of the labels as fit."""
    run = [first] if labels[0].fits(first) else []
    for label in labels[1:] if run else []:
        later = (run[-1] + gap * DAY for gap in range(1, WIDEST_GAP + 1))
        day = next(
            filter(replace(label, weekdays=ANY_WEEKDAY).fits if label.day else label.fits, later),
            None,
        )
        if day is None or not label.fits(day):
            break
        run.append(day)
    return run


def _longest_run(labels: Sequence[Label], first: date) -> list[date]:
    return max((_fitting_dates(reading, first) for reading in _readings(labels)), key=len)


def _mismatch_message(labels: Sequence[Label], first: date) -> str:
    run = _longest_run(labels, first)
    day = run[-1] + DAY if run else first
    return (
        f"The column “{labels[len(run)].text}” would be {day:%A}, {day:%B} {day.day}, {day.year}."
    )


def _first_days(label: Label, title: str) -> Iterator[date]:
    months, years = _months_and_years_in(title)
    if label.year or (label.day and years and (months or label.month)):
        for year in [label.year] if label.year else range(min(years) - 1, min(years) + 1):
            for reading in (label, label.reversed()):
                yield from filter(reading.fits, _days_in(year))


def _days_that_fit(label: Label) -> Iterator[date]:
    whatever_the_weekday = replace(label, weekdays=ANY_WEEKDAY)
    return _first_days(whatever_the_weekday, "")


def _days_in(year: int) -> Iterator[date]:
    return (date(year, 1, 1) + offset * DAY for offset in range(365 + calendar.isleap(year)))


def _agrees_with(title: str, run: Sequence[date]) -> bool:
    months, years = _months_and_years_in(title)
    return months <= {day.month for day in run} and years <= {day.year for day in run}


def _months_and_years_in(title: str) -> tuple[set[int], set[int]]:
    """Return the months and the years that a title names.

    A whole date does not count, since it may well be the date of printing.
    """
    title = re.sub(
        r"\d+[/.-]\d+[/.-]\d+|(printed|updated|revised|posted|as of)\b.*", "", title, flags=re.I
    )
    words = [word.lower() for word in re.findall(r"[A-Za-z]+", title) if word != "may"]
    years = {int(year) for year in re.findall(r"\b20\d\d\b", title)}
    return {_MONTHS[word] for word in words if word in _MONTHS}, years
