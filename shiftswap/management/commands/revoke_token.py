from typing import Any

from django.core.management import CommandError, CommandParser

from claims.hospital.models import Token
from claims.hospital.tokens import revoke_token
from claims.staff.changes import OPERATOR
from shiftswap.management.base import ActionCommand


class Command(ActionCommand):
    help = "Revoke every token with this name."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")

    def handle(self, *, name: str, **_: Any) -> None:
        live = Token.objects.filter(revoked_at=None)
        if not (tokens := live.filter(name__iexact=name.strip())):
            known = ", ".join(token.name for token in live) or "none"
            raise CommandError(f"No active token is named “{name}”. Tokens: {known}.")
        for token in tokens:
            revoke_token(by=OPERATOR, token=token)
            self.stdout.write(f"Revoked {token.name}, for {token.reach}.")
