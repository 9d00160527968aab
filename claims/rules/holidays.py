"""This module dates a unit's holidays. A hospital works the day itself, not an observed Monday."""

from collections.abc import Callable, Mapping
from datetime import date, timedelta
from functools import lru_cache

from dateutil.easter import easter
from dateutil.relativedelta import MO, TH, relativedelta

Rule = Callable[[int], date]  # It gives the date in a year.


def _on(month: int, day: int, **more: object) -> Rule:
    """Return the rule for a date, or for a weekday counted from it. February 29 may be the 28th."""
    return lambda year: date(year, 1, 1) + relativedelta(month=month, day=day, **more)  # type: ignore[arg-type]


_thanksgiving = _on(11, 1, weekday=TH(4))
# Units store these names, so none may change.
FEDERAL: dict[str, Rule] = {
    "New Year's Day": _on(1, 1),
    "Martin Luther King Jr. Day": _on(1, 1, weekday=MO(3)),
    "Presidents' Day": _on(2, 1, weekday=MO(3)),
    "Memorial Day": _on(5, 31, weekday=MO(-1)),
    "Juneteenth": _on(6, 19),
    "Independence Day": _on(7, 4),
    "Labor Day": _on(9, 1, weekday=MO(1)),
    "Columbus Day": _on(10, 1, weekday=MO(2)),
    "Veterans Day": _on(11, 11),
    "Thanksgiving": _thanksgiving,
    "Christmas Day": _on(12, 25),
}
OFFERED: dict[str, Rule] = FEDERAL | {
    "Easter": easter,
    "Day after Thanksgiving": lambda year: _thanksgiving(year) + timedelta(days=1),
    "Christmas Eve": _on(12, 24),
    "New Year's Eve": _on(12, 31),
}


@lru_cache(maxsize=1000)
def date_of_holiday(name: str, stored: str, year: int) -> date:
    """Return a holiday's date in a year. `stored` is its "MM-DD", or "" for one in `OFFERED`."""
    return (_on(*map(int, stored.split("-"))) if stored else OFFERED[name])(year)


def holidays_between(holidays: Mapping[str, str], first: date, last: date) -> dict[date, str]:
    """Return the name of each of a unit's holidays on these dates, in order."""
    found: dict[date, str] = {}
    for day, name in dated_holidays(holidays, first, last):
        found[day] = f"{found[day]} and {name}" if day in found else name
    return found


def dated_holidays(holidays: Mapping[str, str], first: date, last: date) -> list[tuple[date, str]]:
    dated = (
        (date_of_holiday(name, stored, year), name)
        for name, stored in holidays.items()
        for year in range(first.year, last.year + 1)
    )
    return [(day, name) for day, name in sorted(dated) if first <= day <= last]
