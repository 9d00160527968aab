"""A recovery code, kept on paper, lets a scheduler sign in when no text can reach them."""

import hashlib
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from claims.staff.access.sign_in_rule import refuse_if_sign_on_required
from claims.staff.changes import changing
from claims.staff.events import Kind
from claims.staff.models import SCHEDULES, Access, Person
from claims.staff.refusals import NotYours

ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # no look-alike characters
GROUPS, GROUP_LENGTH = 5, 4  # 99 bits, so guesses need no rate limit


def new_recovery_code(*, by: Person) -> str:
    """Return a new recovery code, which replaces the scheduler's previous code."""
    if not (member := by.memberships.current().filter(SCHEDULES).first()):
        raise NotYours("Only a scheduler has a recovery code.")
    refuse_if_sign_on_required(by)
    groups = ["".join(secrets.choice(ALPHABET) for _ in range(GROUP_LENGTH)) for _ in range(GROUPS)]
    code = "-".join(groups)
    with changing(member.unit_id, by=by, access=Access.SCHEDULER) as change:
        digest = _digest(code, Person.objects.get(pk=by.pk))
        Person.objects.filter(pk=by.pk).update(recovery_digest=digest)
        change.record(Kind.RECOVERY_CODE, person=by)
    return code


@contextmanager
def using_recovery_code(typed: str) -> Iterator[Person | None]:
    with transaction.atomic():
        with_codes = Person.objects.filter(is_active=True).exclude(recovery_digest="")
        for person in with_codes:
            digest = _digest(typed, person)
            # Of two simultaneous attempts, only one finds the code still there to clear.
            unused = with_codes.filter(pk=person.pk, recovery_digest=digest)
            if digest == person.recovery_digest and unused.update(recovery_digest=""):
                yield person
                return
        yield None


def _digest(code: str, person: Person) -> str:
    """Hash the code with the person's password.

    Whatever revokes the person's sessions and links then revokes the code too.
    """
    plain = re.sub(r"\W", "", code.upper())
    return hashlib.sha256(f"{plain} {person.password}".encode()).hexdigest()
