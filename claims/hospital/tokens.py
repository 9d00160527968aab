"""This module manages bearer tokens for the API, SCIM and metrics."""

import hashlib
import secrets
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models.functions import Now

from claims.hospital.models import Token
from claims.staff.access.hospital_wide import require_admin
from claims.staff.audit import Topic, audit
from claims.staff.changes import Actor
from claims.staff.formats.names import read_name
from claims.staff.models import Person, Unit
from claims.staff.refusals import AlreadyDone, Code, Refusal
from notifications.database import database_now

NAME_LENGTH = 60
PREFIX = "sst_"  # so that a scanner for leaked secrets can recognize a token


class Caller(NamedTuple):
    """A caller is a program that has sent a token, and the address that it called from."""

    token: Token
    address: str

    def record(
        self, did: str, *, unit: Unit | None = None, values: Mapping[str, list[str]] | None = None
    ) -> None:
        """Add a write to the audit trail. Call this in the transaction that makes the write."""
        audit(
            Topic.TOKEN,
            f"{self.token.actor.name} (#{self.token.pk}) {did}",  # Two tokens can share a name.
            unit=unit.name if unit else "",
            values=values or {},
            address=self.address,
        )


@transaction.atomic
def make_token(*, by: Actor, name: str, units: Sequence[Unit] = (), can_write: bool = False) -> str:
    """Create a token and return its secret, which cannot be read again.

    With no `units`, the token covers every unit.
    """
    require_admin(by)
    secret = PREFIX + secrets.token_urlsafe(32)
    token = Token.objects.create(
        name=read_name(name, what="token's name", longest=NAME_LENGTH),
        digest=_digest(secret),
        unit_ids=[unit.pk for unit in units] or None,
        can_write=can_write,
        made_by=by.name,
        maker=by if isinstance(by, Person) else None,
    )
    may = "read and write" if can_write else "read"
    says = f"{by.name} made the token “{token.name}”, to {may} {token.reach}."
    audit(Topic.TOKEN, says, by=by, values={"token": ["", f"#{token.pk}"]})
    return secret


@transaction.atomic
def revoke_token(*, by: Actor, token: Token) -> None:
    require_admin(by)
    if not Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=Now()):
        raise AlreadyDone("That token has been revoked.")
    audit(
        Topic.TOKEN,
        f"{by.name} revoked the token “{token.name}”.",
        by=by,
        values={"token": [f"#{token.pk}", ""]},
    )


@transaction.atomic
def use_token(secret: str, *, address: str) -> Token | None:
    """Return the token for a secret, or None if the secret is unknown or revoked.

    The request counts toward the token's rate limit, which all processes share.
    """
    live = Token.objects.filter(digest=_digest(secret), revoked_at=None)
    if not (token := live.select_for_update().first()):
        return None
    minute = database_now().replace(second=0, microsecond=0)
    if not token.used_in or token.used_in.date() != minute.date():
        audit(
            Topic.TOKEN,
            f"{token.actor.name} was used for the first time today (UTC).",
            address=address,
        )
    token.uses = token.uses + 1 if token.used_in == minute else 1
    token.used_in = minute
    if token.uses > (most := settings.API_REQUESTS_PER_MINUTE):
        raise Refusal(Code.LIMIT, f"A token may make {most:,} requests in a minute.")
    token.save(update_fields=["used_in", "uses"])
    return token


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
