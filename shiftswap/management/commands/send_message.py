from typing import Any

from django.core.management import CommandParser

from claims.messages.actions import send_message
from claims.messages.drafts import GROUP_NAMES, Draft, To
from claims.staff.changes import OPERATOR
from claims.staff.refusals import AlreadyDone
from claims.staff.units import unit_named
from shiftswap.management.base import ActionCommand


class Command(ActionCommand):
    help = "Message a unit's staff. The same message again within 10 minutes sends nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("text")
        parser.add_argument("--unit", required=True)
        parser.add_argument(
            "--to", choices=[to.value for to in GROUP_NAMES], default=To.EVERYONE.value
        )
        parser.add_argument("--urgent", action="store_true", help="do not wait for quiet hours")

    def handle(self, *, text: str, unit: str, to: str, urgent: bool, **_: Any) -> None:
        draft = Draft(body=text, units=[unit_named(unit)], to=To(to), is_urgent=urgent)
        try:
            plan = send_message(by=OPERATOR, draft=draft)
        except AlreadyDone as repeat:
            self.stdout.write(str(repeat))
            return
        says = f"The message is pinned for {len(plan.readers)}, and queued for {len(plan.reached)}."
        if asleep := len(plan.wake_times):
            says += f" It waits until quiet hours end for {asleep}."
        self.stdout.write(says)
        for person, why in plan.unreachable.items():
            self.stdout.write(f"Cannot reach {person.name}: {why}")
