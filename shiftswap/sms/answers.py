"""This module texts an answer back to someone who has sent a reply."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from claims.staff.formats.local_time import Hours
from claims.staff.models import Unit
from claims.staff.refusals import Code, Refusal
from claims.staff.texting import compose, short
from claims.staff.viewer import Viewer
from claims.swaps.models import Posting
from claims.swaps.texts import when
from notifications.channels.sms.inbox import Received
from notifications.outbox import queue_texts
from notifications.questions import count_texts_to
from notifications.terms import OPT_OUT_RECEIPT, Importance

log = logging.getLogger(__name__)

PASSED_ON = "passed on"
# Answers are capped, because a phone that auto-replies to every text would cause an endless loop.
DAILY_LIMITS = {"hint": 3, "answer": 40, PASSED_ON: 10, OPT_OUT_RECEIPT: 3}
ANSWER_KINDS = frozenset(DAILY_LIMITS) - {PASSED_ON}  # those that may say what to reply
ANSWER_LIFETIME = timedelta(minutes=30)
LONGEST_REFUSAL = 230
ROUNDING = timedelta(seconds=1)  # Twilio's times are whole seconds


def require_fresh(reply: Received, word: str) -> None:
    if reply.stale:
        raise Refusal(
            Code.TOO_LATE,
            f"Your {word} reached us late, so it was not used. Send it again if you still want to.",
        )


@contextmanager
def answering_refusals(
    reply: Received, viewer: Viewer, unit: Unit, hours: Hours, posting: Posting | None = None
) -> Iterator[None]:
    """Catch any refusal raised in the block, and text it to the sender."""
    try:
        yield
    except Refusal as refusal:
        log.info("refused", extra={"code": refusal.code})
        # If the sender took this posting, name their shift, which may be a part or have new times.
        if posting and posting.giver_id != viewer.person.pk:
            hours = viewer.person.shifts.standing().filter(postings=posting).first() or hours
        message = f"{when(unit, hours)}: {short(str(refusal), LONGEST_REFUSAL)}"
        answer(reply, viewer, message, unit=unit)


def answer(
    reply: Received,
    viewer: Viewer,
    says: str,
    *,
    kind: str = "answer",
    unit: Unit | None = None,
) -> None:
    a_day_ago = reply.now - timedelta(hours=24)
    if count_texts_to(reply.phone, kind=kind, since=a_day_ago) >= DAILY_LIMITS[kind]:
        return
    text = compose(
        unit=unit or viewer.own_units[0],
        phone=reply.phone,
        occasion=f"reply:{reply.sid}",
        kind=kind,
        says=says,
        importance=Importance.PROMPT,
        expires_at=reply.now + ANSWER_LIFETIME,
    )
    queue_texts([text], cause=f"{viewer.person.name} sent a text.", now=reply.now)
