from typing import Any

from django.core.management import CommandParser
from django.utils import timezone

from claims.records.hours_sheet import write_hours
from claims.records.periods import Period
from claims.staff.audit import Topic, audit
from claims.staff.changes import OPERATOR
from claims.staff.units import unit_named
from shiftswap.management.base import ActionCommand
from shiftswap.management.flags import read_date


class Command(ActionCommand):
    help = "Print each person's hours as CSV. The default dates are this pay period."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--unit", required=True)
        parser.add_argument("--from", dest="first", metavar="DATE")
        parser.add_argument("--to", dest="last", metavar="DATE", help="inclusive")

    def handle(self, *, unit: str, first: str | None, last: str | None, **_: Any) -> None:
        chosen = unit_named(unit)
        first_day, last_day = (
            None if typed is None else read_date(typed) for typed in (first, last)
        )
        period = Period.asked_for(chosen, first_day, last_day, timezone.now())
        audit(Topic.EXPORT, f"{OPERATOR.name} exported the hours sheet.", unit=chosen.name)
        write_hours(chosen, period, self.stdout)
