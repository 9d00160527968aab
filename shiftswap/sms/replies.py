"""What people can do by text. It is the web's own actions, with the refusal texted back."""

import logging
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings

from claims.records.cards import State, cards_for
from claims.staff.clockface import Hours
from claims.staff.models import Access, Person, Unit
from claims.staff.refusals import Code, Refusal
from claims.staff.texting import compose, short
from claims.staff.viewer import Viewer
from claims.swaps.approvals import approve_claim, deny_claim
from claims.swaps.claims import claim_posting
from claims.swaps.models import Claim, Posting
from claims.swaps.texts import when
from claims.swaps.undo import undo_claim
from notifications.channels.sms.inbox import Received
from notifications.outbox import queue_texts
from notifications.questions import count_to
from notifications.terms import Importance
from notifications.trace import current_trace, tracing

log = logging.getLogger(__name__)

_COMMAND = re.compile(r"[\W_]*([A-Z]+)[\W_]*(?:([0-9]{1,12})[\W_]*)?")

HINT = (
    "to claim a shift, reply TAKE and its number. SHIFTS lists them. No person reads this number."
)
# Capped, because a phone that answers every text by itself would never let us stop.
MOST_A_DAY = {"hint": 3, "answer": 40}
ANSWER_LIFE = timedelta(minutes=30)
TOO_OLD_TO_MENTION = timedelta(hours=12)
MOST_LISTED = 3
LONGEST_REFUSAL = 230
ROUNDING = timedelta(seconds=1)  # Twilio's times are whole seconds


def answer_reply(reply: Received) -> None:
    person = Person.objects.filter(phone=reply.phone, is_active=True).first()
    viewer = Viewer.of(person) if person else None
    if viewer is None or not viewer.memberships or reply.now - reply.sent_at > TOO_OLD_TO_MENTION:
        return
    found = _COMMAND.fullmatch(unicodedata.normalize("NFKC", reply.body[:200]).upper())
    word, number = found.groups() if found else ("", None)
    with tracing(f"person {viewer.person.pk} by text", continuing=current_trace().id):
        if word in {"TAKE", "UNDO"} and number:
            _claim_or_undo(reply, viewer, word, int(number))
        elif word in {"APPROVE", "DENY"} and number:
            _decide(reply, viewer, word, int(number))
        elif word in {"SHIFTS", "SHIFT"} and not number:
            _answer(reply, viewer, _shifts(reply, viewer))
        elif not reply.stale:
            _answer(reply, viewer, HINT, kind="hint")


def _claim_or_undo(reply: Received, viewer: Viewer, word: str, number: int) -> None:
    posting = Posting.objects.filter(pk=number, unit__in=list(viewer.memberships)).first()
    if posting is None:
        _answer(
            reply, viewer, f"no shift has the number {number}. Reply SHIFTS to see what is open."
        )
        return
    action = claim_posting if word == "TAKE" else undo_claim
    with _answering_refusals(reply, viewer, posting, posting):
        _require_fresh(reply, word)
        action(by=viewer.person, posting=posting, asked_at=reply.sent_at)


def _decide(reply: Received, viewer: Viewer, word: str, number: int) -> None:
    hers = Claim.objects.filter(posting__unit__in=viewer.units(Access.CHARGE))
    claim = hers.filter(request_number=number, made_at__lte=reply.sent_at + ROUNDING).first()
    if claim is None:
        _answer(reply, viewer, f"you have no request with the number {number} to decide.")
        return
    action, verb = (approve_claim, "approved") if word == "APPROVE" else (deny_claim, "denied")
    with _answering_refusals(reply, viewer, claim.posting, claim):
        _require_fresh(reply, word)
        action(by=viewer.person, claim=claim)
        unit = viewer.memberships[claim.posting.unit_id].unit
        says = f"you {verb} {short(claim.taker.name)}'s claim on {when(unit, claim)}."
        _answer(reply, viewer, says, unit=unit)


def _require_fresh(reply: Received, word: str) -> None:
    if reply.stale:
        raise Refusal(
            Code.TOO_LATE,
            f"Your {word} reached us late, so nothing was done. Send it again if need be.",
        )


@contextmanager
def _answering_refusals(
    reply: Received, viewer: Viewer, posting: Posting, hours: Hours
) -> Iterator[None]:
    unit = viewer.memberships[posting.unit_id].unit
    try:
        yield
    except Refusal as refusal:
        log.info("refused", extra={"code": refusal.code})
        # If it is hers, name what she holds, which may be a part or may have been retimed.
        hers = viewer.person.shifts.standing().filter(postings=posting).first()
        hers = None if posting.giver_id == viewer.person.pk else hers
        says = f"{when(unit, hers or hours)}: {short(str(refusal), LONGEST_REFUSAL)}"
        _answer(reply, viewer, says, unit=unit, topic=posting.shift.topic)


def _shifts(reply: Received, viewer: Viewer) -> str:
    takeable = [card for card in cards_for(viewer, reply.now) if card.state == State.TAKEABLE]
    offers = [
        f"{card.unit.clock.dated_span(*card.hours, dash='-')} TAKE {card.posting.number}"
        for card in takeable[:MOST_LISTED]
    ]
    coming = viewer.person.shifts.standing().filter(ends_at__gt=reply.now).select_related("unit")
    hers = [when(shift.unit, shift) for shift in coming.order_by("starts_at")[:2]]
    says = f"you work {'; '.join(hers)}." if hers else "you have no shifts listed."
    says += f" Open: {'; '.join(offers)}." if offers else " Nothing is open to you."
    return f"{says} More: {settings.PUBLIC_URL}" if len(takeable) > MOST_LISTED else says


def _answer(
    reply: Received,
    viewer: Viewer,
    says: str,
    *,
    kind: str = "answer",
    unit: Unit | None = None,
    topic: str = "",
) -> None:
    if count_to(reply.phone, kind=kind, since=reply.now - timedelta(hours=24)) >= MOST_A_DAY[kind]:
        return
    text = compose(
        unit=unit or viewer.units()[0],
        phone=reply.phone,
        occasion=f"reply:{reply.sid}",
        kind=kind,
        says=says,
        importance=Importance.PROMPT,
        expires_at=reply.now + ANSWER_LIFE,
        topic=topic,
    )
    queue_texts([text], cause=f"{viewer.person.name} sent a text.", now=reply.now)
