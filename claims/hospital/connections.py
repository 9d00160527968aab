"""This module finds and ends the tokens and webhooks that a person made.

They do not end with that person's access, since payroll or the directory may depend on them.
"""

from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import get_text_list

from claims.hospital.models import Token, Webhook
from claims.hospital.tokens import revoke_token
from claims.hospital.webhooks import remove_webhook
from claims.staff.changes import Actor
from claims.staff.models import Person
from notifications.channels.webhook import endpoints


def connections_made_by(person: Person) -> list[str]:
    hosts = [endpoints.at(webhook.address).get().host for webhook in _webhooks_of(person)]
    return [
        *(f"the token “{token.name}”" for token in _tokens_of(person)),
        *(f"the webhook to {host}" for host in hosts),
    ]


def connections_left_by(person: Person) -> str:
    """Return a warning if a person is no longer an administrator but their connections work."""
    if person.is_administrator or not (made := connections_made_by(person)):
        return ""
    return (
        f"These were created by {person.name} and still work: {get_text_list([*made], 'and')}. An "
        "administrator can remove them under House, Tokens and webhooks."
    )


@transaction.atomic
def end_connections(*, by: Actor, person: Person) -> None:
    for token in _tokens_of(person):
        revoke_token(by=by, token=token)
    for webhook in _webhooks_of(person):
        remove_webhook(by=by, webhook=webhook)


def _tokens_of(person: Person) -> QuerySet[Token]:
    return Token.objects.filter(maker=person, revoked_at=None).order_by("pk")


def _webhooks_of(person: Person) -> QuerySet[Webhook]:
    return Webhook.objects.filter(maker=person).order_by("pk")
