import re
from datetime import time
from typing import Any

from django.core.management import CommandParser
from django.db import transaction

from claims.planning.copy_unit import copy_unit
from claims.roster.unit_rules import set_daily_needs, set_filling
from claims.rules.filling import Filling, Order
from claims.sheets.cells.times import DASH, TIME, read_range
from claims.staff.changes import OPERATOR
from claims.staff.formats.names import tidy
from claims.staff.formats.phones import read_phone
from claims.staff.models import Unit
from claims.staff.refusals import Code, Refusal
from claims.staff.units import change_unit, unit_named
from claims.swaps.absences.texts import desk_of
from shiftswap.management.base import ActionCommand

NEED = re.compile(rf"(.+?) ({TIME}){DASH}({TIME}) (-?[0-9]{{1,9}})", re.I)


class Command(ActionCommand):
    help = "Copy another unit's setup, or set its needs, desk phone and how shifts are awarded."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--like", metavar="OTHER")
        parser.add_argument("--order", choices=[order.value for order in Order])
        parser.add_argument("--bid-minutes", type=int, metavar="N", help="0 turns bidding off")
        parser.add_argument("--desk-phone", metavar="NUMBER", help="the number that staff call")
        parser.add_argument("--call-offs", choices=["on", "off"], help="off requires a phone call")
        parser.add_argument(
            "--need",
            action="append",
            default=[],
            metavar="'RN 7a-7p 3'",
            help="a role or qualification, its hours, and how many are needed every day",
        )

    @transaction.atomic
    def handle(self, *, name: str, like: str | None, **options: Any) -> None:
        unit, typed_needs = unit_named(name), [_read_need(typed) for typed in options["need"]]
        if like:
            copy_unit(by=OPERATOR, unit=unit, like=unit_named(like))
        change_unit(by=OPERATOR, unit=unit, settings=_call_off_settings(unit, options))
        given = {key: options[key] for key in ("order", "bid_minutes") if options[key] is not None}
        set_filling(by=OPERATOR, unit=unit, settings=given)
        needs = set_daily_needs(by=OPERATOR, unit=unit, needs=typed_needs) if typed_needs else []
        unit = unit_named(name)
        filling = Filling.of(unit.filling)
        if like:
            self.stdout.write(f"{unit.name} is set up like {like}.")
        minutes = filling.bid_minutes
        awarded = f"take bids for {minutes} minutes" if minutes else "are first come, first served"
        self.stdout.write(
            f"{unit.name} orders its call list by {filling.order}. Open shifts {awarded}."
        )
        if options["desk_phone"] is not None or options["call_offs"]:
            how = "only by phone" if unit.requires_phone_call else "by tap or text"
            self.stdout.write(f"{unit.name} takes call-offs {how}. Staff call {desk_of(unit)}.")
        for need in needs:
            self.stdout.write(f"{unit.name} needs {need}.")


def _call_off_settings(unit: Unit, options: dict[str, Any]) -> dict[str, object]:
    settings: dict[str, object] = {}
    if (typed := options["desk_phone"]) is not None:
        settings["desk_phone"] = typed and read_phone(typed, unit.phone_region)
    if options["call_offs"]:
        settings["requires_phone_call"] = options["call_offs"] == "off"
    return settings


def _read_need(typed: str) -> tuple[str, time, time, int]:
    if not (found := NEED.fullmatch(tidy(typed))):
        message = f"“{typed[:80]}” must be a role, its hours and a count, like “RN 7a-7p 3”."
        raise Refusal(Code.BAD_INPUT, message)
    who, start, end, count = found.groups()
    if not (hours := read_range(start, end)):
        message = f"“{start}-{end}” are not clear hours. Write them like 7a-7p or 0700-1900."
        raise Refusal(Code.BAD_INPUT, message)
    return who, hours[0].replace(fold=0), hours[1].replace(fold=0), int(count)
