"""The go-live check makes a real posting and claim on a made-up unit, and rolls them back."""

import secrets
from contextlib import suppress
from datetime import time, timedelta

from django.db import transaction

from claims.staff.changes import OPERATOR
from claims.staff.people import Details, add_member
from claims.staff.refusals import Refusal
from claims.staff.texting import CONFIRMATION
from claims.staff.units import add_unit
from claims.swaps.claims import claim_posting
from claims.swaps.postings import post_vacancy
from notifications.database import database_now
from notifications.questions import texts_of


def rehearse_claim() -> str:
    """Return what went wrong with a test claim, or an empty string."""
    with transaction.atomic():
        try:
            return _rehearse()
        except Refusal as refusal:
            return f"A test claim was refused: {refusal}"
        finally:
            transaction.set_rollback(True)


def _rehearse() -> str:
    unit = add_unit(by=OPERATOR, name=f"Rehearsal {secrets.token_hex(4)}", timezone="UTC")
    # No country has the code +999, so these cannot be real numbers.
    winner, loser = (
        add_member(by=OPERATOR, unit=unit, details=Details(name=name, phone=phone, role="RN"))
        for name, phone in [("First", "+99900000001"), ("Second", "+99900000002")]
    )
    day = database_now().date() + timedelta(days=2)
    posting = post_vacancy(
        by=OPERATOR, unit=unit, role=winner.role, day=day, start=time(7), end=time(15)
    )
    claim_posting(by=winner.person, posting=posting)
    with suppress(Refusal):
        claim_posting(by=loser.person, posting=posting)
    confirmed = [text.recipient for text in texts_of(unit.scope) if text.kind == CONFIRMATION]
    if unit.shifts.get().holder != winner.person:
        return "A test claim did not leave the shift with its winner."
    if confirmed != [winner.person.phone]:
        return "A test claim did not queue exactly one confirmation."
    return ""
