"""A nurse's availability decides who gets offers and in what order. It never forbids a shift."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from enum import StrEnum, auto
from typing import NamedTuple

from claims.staff.formats.local_time import Hours, LocalClock, Span

HALF_A_DAY = timedelta(hours=12)
# A shift that is longer than this counts as both a day and a night.
LONGEST_DAY_OR_NIGHT = timedelta(hours=17)


class Wish(StrEnum):
    """The values are stored, so none may change."""

    NONE = auto()
    EXTRA = auto()
    CANNOT = auto()


class Half(StrEnum):
    DAYS = auto()
    NIGHTS = auto()
    BOTH = auto()


class DayWishes(NamedTuple):
    """This is a person's availability on one date. Its night starts that evening."""

    days: Wish = Wish.NONE
    nights: Wish = Wish.NONE

    def half_with(self, wish: Wish) -> Half | None:
        if self.days == wish:
            return Half.BOTH if self.nights == wish else Half.DAYS
        return Half.NIGHTS if self.nights == wish else None

    @property
    def stated(self) -> list[tuple[Wish, Half]]:
        return [
            (wish, half) for wish in (Wish.EXTRA, Wish.CANNOT) if (half := self.half_with(wish))
        ]

    def marked(self, wish: Wish, half: Half) -> "DayWishes":
        return DayWishes(
            self.days if half == Half.NIGHTS else wish, self.nights if half == Half.DAYS else wish
        )


NO_WISHES = DayWishes()


@dataclass(frozen=True)
class Wishlist:
    """This is one person's availability. A marked date overrides their weekly pattern."""

    dates: dict[date, DayWishes] = field(default_factory=dict)
    pattern: dict[int, DayWishes] = field(default_factory=dict)  # by weekday; Monday is 0
    asked_off: set[date] = field(default_factory=set)  # in unanswered time-off requests

    @property
    def is_blank(self) -> bool:
        """Return whether nothing is marked. That is true of most nurses, so it is checked first."""
        return not (self.dates or self.pattern or self.asked_off)

    def on(self, day: date) -> DayWishes:
        return self.dates.get(day) or self.usually_on(day)

    def usually_on(self, day: date) -> DayWishes:
        return self.pattern.get(day.weekday(), NO_WISHES)

    def about(self, hours: Hours, clock: LocalClock, workday: date | None = None) -> Wish:
        """Return the wish for these hours, which count as a day or a night as on their card.

        `workday` is that of their shift. Hours that start the next day are part of its night.
        """
        if self.is_blank:
            return Wish.NONE
        if (day := date_wished_for(hours, clock, workday)) in self.asked_off:
            return Wish.CANNOT
        days, nights = self.on(day)
        if Span.of(hours).length <= LONGEST_DAY_OR_NIGHT:
            return nights if day < clock.date_of(hours.starts_at) or clock.is_night(hours) else days
        if Wish.CANNOT in (days, nights):
            return Wish.CANNOT
        return days if days == nights else Wish.NONE


Wishlists = Mapping[int, Wishlist]  # by person id; any id can be looked up


def date_wished_for(hours: Hours, clock: LocalClock, workday: date | None = None) -> date:
    """Return the date whose availability applies to these hours.

    The last hours of a shift belong to its workday. A shift that itself begins in the small hours
    belongs to the night before.
    """
    if workday and workday < clock.date_of(hours.starts_at):
        return workday
    span = Span.of(hours)
    if span.length > LONGEST_DAY_OR_NIGHT:
        return clock.date_of(span.starts_at)
    return clock.date_of(span.middle - HALF_A_DAY if clock.is_night(span) else span.middle)
