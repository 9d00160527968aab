from typing import Any

from django.core.management import CommandError, CommandParser

from claims.hospital.models import Webhook
from claims.hospital.webhooks import remove_webhook
from claims.staff.changes import OPERATOR
from notifications.channels.webhook import endpoints
from shiftswap.management.base import ActionCommand


class Command(ActionCommand):
    help = "Remove every webhook to this address."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("url")

    def handle(self, *, url: str, **_: Any) -> None:
        found = [
            webhook
            for webhook in Webhook.objects.all()
            if endpoints.at(webhook.address).filter(url=url)
        ]
        if not found:
            raise CommandError("No webhook has that address.")
        for webhook in found:
            remove_webhook(by=OPERATOR, webhook=webhook)
            self.stdout.write(f"Removed the webhook for {webhook.reach}.")
