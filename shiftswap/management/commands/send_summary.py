from typing import Any

from django.core.management import CommandParser

from claims.staff.changes import OPERATOR
from claims.staff.models import Unit
from claims.staff.units import unit_named
from claims.swaps.timers.summary import send_summary
from shiftswap.management.base import ActionCommand


class Command(ActionCommand):
    help = "Queue today's summary for each desk phone, unless it has already been sent."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--unit", help="default: every unit that has a desk phone")

    def handle(self, *, unit: str | None, **_: Any) -> None:
        units = [unit_named(unit)] if unit else list(Unit.objects.exclude(desk_phone=""))
        if not units:
            self.stdout.write("No unit has a desk phone. Add one in a unit's settings.")
        for chosen_unit in units:
            is_new = send_summary(by=OPERATOR, unit=chosen_unit)
            outcome = "is queued" if is_new else "was already sent, so nothing was done"
            self.stdout.write(f"{chosen_unit.name}: today's summary {outcome}.")
