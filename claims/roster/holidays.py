"""This action sets a unit's holidays."""

from collections.abc import Collection
from datetime import date

from claims.rules.holidays import OFFERED
from claims.staff.changes import Actor, changing
from claims.staff.formats.names import read_name
from claims.staff.models import Access, Unit
from claims.staff.refusals import Code, Refusal
from claims.staff.units import change_unit

HOLIDAY_NAME_LENGTH = 30
MOST_HOLIDAYS = 40


def set_holidays(
    *,
    by: Actor,
    unit: Unit,
    names: Collection[str],
    new_name: str = "",
    new_day: date | None = None,
) -> None:
    """Keep the named holidays, and add any new one, which falls on the same date every year."""
    with changing(unit.pk, by=by, access=Access.SCHEDULER) as change:
        known = dict.fromkeys(OFFERED, "") | change.unit.holidays
        holidays = {name: stored for name, stored in known.items() if name in names}
        if bool(new_name) != bool(new_day):
            raise Refusal(Code.BAD_INPUT, "Enter both a name and a date for your own holiday.")
        if new_day:
            name = read_name(new_name, what="holiday's name", longest=HOLIDAY_NAME_LENGTH)
            if name.casefold() in map(str.casefold, known):
                says = f"There is already a holiday named {name}. Choose another name."
                raise Refusal(Code.IN_USE, says)
            holidays[name] = f"{new_day:%m-%d}"
        if len(holidays) > MOST_HOLIDAYS:
            raise Refusal(Code.LIMIT, f"A unit can have at most {MOST_HOLIDAYS} holidays.")
        change_unit(by=by, unit=unit, settings={"holidays": holidays})
