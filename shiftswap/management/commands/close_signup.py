from contextlib import suppress
from typing import Any

from django.core.management import CommandParser

from claims.planning.merging.merge import FLOOR
from claims.planning.plan import OFFER_OPEN
from claims.sheets.interview import About
from claims.signup.periods import close_signup
from claims.signup.publishing import publish_signup
from claims.staff.changes import OPERATOR
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.staff.units import unit_named
from notifications.database import database_now
from shiftswap.management.base import ActionCommand


class Command(ActionCommand):
    help = "Close a unit's earliest unpublished sign-up. Its picks stay in the draft."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--unit", required=True)
        parser.add_argument("--publish", action="store_true", help="publish its dates too")
        parser.add_argument("--offer-open", action="store_true", help="then post every gap")

    def handle(self, *, unit: str, publish: bool, offer_open: bool, **_: Any) -> None:
        if offer_open and not publish:
            raise Refusal(Code.BAD_INPUT, "--offer-open needs --publish.")
        chosen = unit_named(unit)
        if not (signup := chosen.signups.unpublished(chosen.clock.date_of(database_now())).first()):
            raise Refusal(
                Code.NOT_FOUND, f"{chosen.name} has no sign-up that is open or unpublished."
            )
        with suppress(AlreadyDone):
            close_signup(by=OPERATOR, signup=signup)
        self.stdout.write(f"Sign-up for {signup} is closed. Picks: {signup.picks.count()}.")
        if not publish:
            return
        # If a nurse has since been given other hours, those stay, and the pick counts as moved.
        answers = {About.CONFLICT.value: FLOOR, OFFER_OPEN: "on" * offer_open}
        plan, posted = publish_signup(by=OPERATOR, signup=signup, answers=answers)
        moved = sum(map(len, plan.moved_picks.values()))
        self.stdout.write(f"Published {plan} Picks moved: {moved}. Open shifts posted: {posted}.")
        for warning in [*plan.time_off_warnings, *plan.fatigue_warnings]:
            self.stdout.write(f"Flagged: {warning}")
