from typing import Any

from django.core.management import CommandParser
from django.db import transaction

from claims.planning.copy_unit import copy_unit
from claims.roster.unit_rules import set_filling
from claims.rules.filling import Filling, Order
from claims.staff.changes import OPERATOR
from claims.staff.units import unit_named
from shiftswap.management.base import ActionCommand
from shiftswap.management.flags import words


class Command(ActionCommand):
    help = "Copy another unit's rules, needs and codes, or set how vacancies are awarded."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", type=words)
        parser.add_argument("--like", type=words, metavar="OTHER")
        parser.add_argument("--order", choices=[order.value for order in Order])
        parser.add_argument("--bid-minutes", type=int, metavar="N", help="0 is first come")

    @transaction.atomic
    def handle(self, *, name: str, like: str | None, **options: Any) -> None:
        unit = unit_named(name)
        if like:
            copy_unit(by=OPERATOR, unit=unit, like=unit_named(like))
        given = {key: options[key] for key in ("order", "bid_minutes") if options[key] is not None}
        set_filling(by=OPERATOR, unit=unit, settings=given)
        filling = Filling.of(unit_named(name).filling)
        awarded = f"bids for {filling.bid_minutes} minutes" if filling.bid_minutes else "first come"
        copied = f" is set up like {like}, and" if like else ""
        self.stdout.write(f"{unit.name}{copied} asks by {filling.order}: {awarded}.")
