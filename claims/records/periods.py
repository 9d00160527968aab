"""A period is the dates that the hours sheet or the report covers."""

from datetime import date, datetime, timedelta
from typing import NamedTuple

from claims.rules.overtime import PAY_PERIOD, first_of_pay_period
from claims.rules.policy import Policy
from claims.staff.formats.local_time import LocalClock, Span
from claims.staff.models import Unit
from claims.staff.refusals import Code, Refusal

DAY = timedelta(days=1)
MOST_DAYS = 366


class Period(NamedTuple):
    first: date
    last: date

    @classmethod
    def asked_for(
        cls, unit: Unit, first: date | None, last: date | None, now: datetime
    ) -> "Period":
        """Check some dates. A missing one comes from the pay period of the other, or of today."""
        usual = cls.pay_period(unit, first or last or unit.clock.date_of(now))
        first, last = first or usual.first, last or usual.last
        if last < first:
            raise Refusal(Code.BAD_INPUT, f"The last day, {last}, is before the first, {first}.")
        if (days := cls(first, last).days) > MOST_DAYS:
            raise Refusal(Code.LIMIT, f"Those dates span {days:,} days. Choose a year or less.")
        return cls(first, last)

    @classmethod
    def pay_period(cls, unit: Unit, day: date) -> "Period":
        first = first_of_pay_period(day, Policy.of(unit.rules))
        return cls(first, first + PAY_PERIOD - DAY)

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def earlier(self) -> "Period":
        return Period(self.first - self.days * DAY, self.first - DAY)

    @property
    def later(self) -> "Period":
        return Period(self.last + DAY, self.last + self.days * DAY)

    def includes(self, day: date) -> bool:
        return self.first <= day <= self.last

    def around(self, clock: LocalClock) -> Span:
        """Return hours that are sure to contain every shift of these workdays."""
        return Span(clock.instant(self.first - DAY), clock.instant(self.last + 3 * DAY))
