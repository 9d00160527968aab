"""Texting back to someone who has sent a reply."""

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
from notifications.questions import count_to
from notifications.terms import OPT_OUT_RECEIPT, Importance

log = logging.getLogger(__name__)

# Capped, because a phone that answers every text by itself would never let us stop.
MOST_A_DAY = {"hint": 3, "answer": 40, OPT_OUT_RECEIPT: 3}
ANSWER_LIFE = timedelta(minutes=30)
LONGEST_REFUSAL = 230


def require_fresh(reply: Received, word: str) -> None:
    if reply.stale:
        raise Refusal(
            Code.TOO_LATE,
            f"Your {word} reached us late, so nothing was done. Send it again if need be.",
        )


@contextmanager
def answering_refusals(
    reply: Received, viewer: Viewer, posting: Posting, hours: Hours
) -> Iterator[None]:
    unit = posting.unit
    try:
        yield
    except Refusal as refusal:
        log.info("refused", extra={"code": refusal.code})
        # If it is hers, name what she holds, which may be a part or may have been retimed.
        hers = viewer.person.shifts.standing().filter(postings=posting).first()
        hers = None if posting.giver_id == viewer.person.pk else hers
        says = f"{when(unit, hers or hours)}: {short(str(refusal), LONGEST_REFUSAL)}"
        answer(reply, viewer, says, unit=unit)


def answer(
    reply: Received,
    viewer: Viewer,
    says: str,
    *,
    kind: str = "answer",
    unit: Unit | None = None,
) -> None:
    if count_to(reply.phone, kind=kind, since=reply.now - timedelta(hours=24)) >= MOST_A_DAY[kind]:
        return
    text = compose(
        unit=unit or viewer.own_units[0],
        phone=reply.phone,
        occasion=f"reply:{reply.sid}",
        kind=kind,
        says=says,
        importance=Importance.PROMPT,
        expires_at=reply.now + ANSWER_LIFE,
    )
    queue_texts([text], cause=f"{viewer.person.name} sent a text.", now=reply.now)
