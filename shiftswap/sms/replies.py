"""Texted commands run the same actions as the site does, and any refusal is texted back."""

from datetime import timedelta

from django.db.models import Q

from claims.records.nurse.visible_postings import offered_to
from claims.staff.access.sign_in_rule import must_use_sign_on
from claims.staff.changes import lock_people
from claims.staff.formats.local_time import Hours
from claims.staff.formats.phones import show_phone
from claims.staff.models import Person
from claims.staff.viewer import Viewer
from claims.swaps.claims import UNDO_WINDOW, claim_posting
from claims.swaps.filling.bids import BY_TEXT
from claims.swaps.filling.call_log import decline_posting
from claims.swaps.models import Bid, Claim, Posting, undoable
from claims.swaps.people.preferences import choose_offers
from claims.swaps.texts import when
from claims.swaps.undo import undo_claim
from notifications.channels.sms.inbox import Received
from notifications.channels.sms.optouts import stopped_among
from notifications.channels.sms.stop_requests import Stop, asks_for_offers, calls_off
from notifications.terms import OPT_OUT_RECEIPT
from notifications.trace import current_trace, tracing
from shiftswap.sms.acknowledgments import needs_no_answer
from shiftswap.sms.answers import answer, answering_refusals, require_fresh
from shiftswap.sms.approvals import decide, decide_on_the_board, how_to_decide, requests_to_decide
from shiftswap.sms.next_shifts import describe_next_shifts
from shiftswap.sms.reading import read_reply

HINT = (
    "Nobody reads replies to this number, and your shifts have not changed. To claim a shift, "
    "reply TAKE and its number. Reply SHIFTS for a list."
)
TEXTS_STILL_ON = (
    "Your shifts have not changed, and texts are still on. If you can't come in, call the unit. "
    "Reply UNDO to give back a shift you just claimed, NO and its number to decline one, STOP "
    "OFFERS to stop offers, or STOP to stop all texts."
)
OFFERS_ARE_ON = "Open shift offers are on. To turn them off, reply STOP OFFERS."
OFFERS_ARE_OFF = (
    "Open shift offers are off. We will still text you about your own shifts. To turn offers "
    "back on, reply START OFFERS. To turn off all texts, reply STOP."
)
HOW_TO = {
    "TAKE": "To claim a shift, reply TAKE and its number",
    "UNDO": "To undo a claim, reply UNDO and its number",
    "NO": "To decline a shift, reply NO and its number",
    "APPROVE": "To approve a request, reply APPROVE and its number",
    "DENY": "To deny a request, reply DENY and its number",
    "SHIFTS": "To list your shifts, reply SHIFTS",
}
TOO_OLD_TO_ANSWER = timedelta(hours=12)


def answer_reply(reply: Received) -> None:
    person = Person.objects.filter(phone=reply.phone, is_active=True).first()
    viewer = Viewer.of(person) if person else None
    if viewer is None or not viewer.memberships or reply.now - reply.sent_at > TOO_OLD_TO_ANSWER:
        return
    word, number, is_plain = read_reply(reply.body, signed=viewer.person.name)
    with tracing(f"person {viewer.person.pk} by text", continuing=current_trace().id):
        if reply.is_about_texts:
            _handle_opt_out_or_in(reply, viewer)
        elif needs_no_answer(reply, signed=viewer.person.name):
            return
        elif reply.stop == Stop.OFFERS:
            _set_offers(reply, viewer, on=False)
        elif asks_for_offers(reply.body):
            _set_offers(reply, viewer, on=True)
        elif is_plain and word in {"TAKE", "UNDO", "NO"} and number:
            _handle_posting_command(reply, viewer, word, number)
        elif is_plain and word == "UNDO" and number is None:
            _undo_without_number(reply, viewer)
        elif word in {"APPROVE", "DENY"} and must_use_sign_on(viewer.person):
            answer(reply, viewer, decide_on_the_board())
        elif is_plain and word in {"APPROVE", "DENY"} and number:
            decide(reply, viewer, word, number)
        elif is_plain and word == "SHIFTS" and not number:
            _list_shifts(reply, viewer)
        # The sender may think that any of these replies worked, so the cap on hints does not apply.
        elif calls_off(reply.body):
            how_to = f" {HOW_TO[word]}, with no other words." if word else ""
            answer(reply, viewer, _call_off_is_not_recorded(viewer) + how_to)
        elif reply.stop:
            answer(reply, viewer, TEXTS_STILL_ON)
        elif word:
            answer(
                reply,
                viewer,
                (
                    f"We didn't understand that, so nothing changed. {HOW_TO[word]}, with no "
                    "other words."
                ),
            )
        elif requests := requests_to_decide(viewer, reply.now):
            answer(reply, viewer, how_to_decide(viewer, requests[0]), unit=requests[0].posting.unit)
        elif not reply.stale:
            answer(reply, viewer, HINT, kind="hint")


def _call_off_is_not_recorded(viewer: Viewer) -> str:
    unit, *others = viewer.own_units
    desk = "" if others else show_phone(unit.desk_phone, unit.phone_region)
    return (
        f"Your call-off is NOT recorded. Call {desk or 'your unit'} now. "
        "Nobody reads replies to this number."
    )


def _list_shifts(reply: Received, viewer: Viewer) -> None:
    # The lock ensures that a change to their hours is either in this answer or texted after it.
    lock_people(viewer.person.pk)
    answer(reply, viewer, describe_next_shifts(viewer, reply.now))


def _set_offers(reply: Received, viewer: Viewer, *, on: bool) -> None:
    answer(reply, viewer, OFFERS_ARE_ON if on else OFFERS_ARE_OFF)
    choose_offers(by=viewer.person, choices={"wants_offers": on})


def _handle_opt_out_or_in(reply: Received, viewer: Viewer) -> None:
    if reply.is_answered_by_twilio:
        return
    if reply.texts_turned == "off":
        message = (
            "Texts to this phone are off, even about your own shifts. Your shifts have not "
            "changed. If you can't come in, call the unit. To turn texts back on, reply START."
        )
        answer(reply, viewer, message, kind=OPT_OUT_RECEIPT)
    elif not stopped_among([reply.phone]):
        answer(reply, viewer, "Texts to this phone are on. Reply STOP to turn them off.")


def _undo_without_number(reply: Received, viewer: Viewer) -> None:
    """Undo the sender's only recent claim or bid. If that is ambiguous, ask which they mean."""
    pending = Q(status=Claim.Status.PENDING, lapses_at__gt=reply.now)
    claims = viewer.person.claims.filter(undoable(reply.now) | pending).select_related(
        "posting__unit"
    )
    own_claims = list(claims.order_by("-pk"))
    recent = [
        claim for claim in own_claims if claim.undo_until or reply.now - claim.made_at < UNDO_WINDOW
    ]
    bids = list(viewer.person.bids.filter(status=Bid.Status.RAISED).order_by("-pk"))
    numbers = [claim.posting_id for claim in recent]
    numbers += [bid.posting_id for bid in bids if reply.now - bid.raised_at < UNDO_WINDOW]
    if len(numbers) == 1:
        _handle_posting_command(reply, viewer, "UNDO", numbers[0])
    elif own_claims or bids:
        candidates: list[tuple[Posting, Hours]] = [(claim.posting, claim) for claim in own_claims]
        candidates += [(bid.posting, bid.posting) for bid in bids]
        commands = [
            f"UNDO {posting.pk} for {when(posting.unit, hours)}"
            for posting, hours in candidates[:4]
        ]
        answer(
            reply,
            viewer,
            (
                "Which claim do you want to undo? Nothing has changed yet. Reply "
                f"{'; '.join(commands)}."
            ),
        )
    else:
        message = (
            "You have no claim to undo, so your shifts have not changed. UNDO works for 10 "
            "minutes after a claim, unless the shift changes."
        )
        answer(reply, viewer, message)


def _handle_posting_command(reply: Received, viewer: Viewer, word: str, number: int) -> None:
    """Handle TAKE, UNDO or NO for one posting.

    Making or undoing a claim sends its own text. Every other outcome is answered here.
    """
    if not (posting := offered_to(viewer, reply.now).filter(pk=number).first()):
        message = f"There is no shift number {number}. Reply SHIFTS to see what is open."
        for request in requests_to_decide(viewer, reply.now):
            if request.request_number == number:  # the sender may think that NO denied it
                message = how_to_decide(viewer, request)
        answer(reply, viewer, message)
        return
    person, hours, message = viewer.person, when(posting.unit, posting), ""
    with answering_refusals(reply, viewer, posting, posting):
        require_fresh(reply, word)
        if word == "NO":
            decline_posting(by=person, posting=posting, how=BY_TEXT)
            message = f"Got it. We won't ask you again about {hours}."
        elif word == "UNDO":
            if undo_claim(by=person, posting=posting, asked_at=reply.sent_at):
                message = f"Your bid on {hours} is withdrawn."
        elif isinstance(
            bid := claim_posting(by=person, posting=posting, asked_at=reply.sent_at), Bid
        ):
            closes = posting.unit.clock.moment(bid.posting.phase_ends_at or reply.now)
            message = (
                f"You bid on {hours}. The shift is not yours yet. Bids close {closes}, and we "
                f"will text you then. Reply UNDO {number} to withdraw."
            )
        if message:
            answer(reply, viewer, message, unit=posting.unit)
