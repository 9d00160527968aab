"""Texted commands run the same actions as the site does, and any refusal is texted back."""

from datetime import timedelta

from django.db.models import Q

from claims.records.arrivals import Arrivals
from claims.records.nurse.visible_postings import offered_to
from claims.staff.access.sign_in_rule import must_use_sign_on
from claims.staff.changes import lock_people
from claims.staff.formats.local_time import Hours
from claims.staff.models import Person
from claims.staff.viewer import Viewer
from claims.swaps.claims import UNDO_WINDOW, claim_posting
from claims.swaps.filling.bids import BID_WITHDRAWN, BY_TEXT
from claims.swaps.filling.call_log import decline_posting
from claims.swaps.models import Bid, CallOff, Claim, Posting, undoable
from claims.swaps.people.preferences import choose_offers
from claims.swaps.texts import when
from claims.swaps.undo import undo_claim
from notifications.channels.sms.inbox import Received
from notifications.channels.sms.optouts import stopped_among
from notifications.channels.sms.stop_requests import Stop, asks_for_offers
from notifications.terms import OPT_OUT_RECEIPT
from notifications.trace import current_trace, tracing
from shiftswap.sms.absences import (
    call_off_by_text,
    may_only_decline,
    report_late_by_text,
    withdraw_by_text,
)
from shiftswap.sms.acknowledgments import FollowUp, read_acknowledgment, take_acknowledgment
from shiftswap.sms.answers import answer, answering_refusals, require_fresh
from shiftswap.sms.approvals import decide, decide_on_the_board, what_to_decide
from shiftswap.sms.next_shifts import describe_next_shifts
from shiftswap.sms.reading import read_reply
from shiftswap.sms.reading_absences import read_call_off, read_minutes_late
from shiftswap.sms.unread import answer_unread, pass_on

OFFERS_ARE_ON = "Open shift offers are on. To turn them off, reply STOP OFFERS."
OFFERS_ARE_OFF = (
    "Open shift offers are off. We will still text you about your own shifts. To turn offers "
    "back on, reply START OFFERS. To turn off all texts, reply STOP."
)
TOO_OLD_TO_ANSWER = timedelta(hours=12)


def answer_reply(reply: Received) -> None:
    person = Person.objects.filter(phone=reply.phone, is_active=True).first()
    viewer = Viewer.of(person) if person else None
    if viewer is None or not viewer.memberships:
        return
    with tracing(f"person {viewer.person.pk} by text", continuing=current_trace().id):
        call_off = read_call_off(reply.body, signed=viewer.person.name)
        if call_off and not may_only_decline(reply, call_off):
            call_off_by_text(reply, viewer, call_off)
        elif reply.now - reply.sent_at <= TOO_OLD_TO_ANSWER:
            _handle_other_reply(reply, viewer)


def _handle_other_reply(reply: Received, viewer: Viewer) -> None:
    person = viewer.person
    word, number, is_plain = read_reply(reply.body, signed=person.name)
    minutes_late = read_minutes_late(reply.body, signed=person.name)
    if reply.is_about_texts:
        _handle_opt_out_or_in(reply, viewer)
    elif acknowledgment := read_acknowledgment(reply.body, signed=person.name):
        if (needs := take_acknowledgment(reply, person, acknowledgment)) != FollowUp.NOTHING:
            answer_unread(reply, viewer, word, needs_reading=needs == FollowUp.PASS_ON)
    elif reply.stop == Stop.OFFERS:
        _set_offers(reply, viewer, on=False)
    elif asks_for_offers(reply.body):
        _set_offers(reply, viewer, on=True)
    elif minutes_late is not None and not reply.stale:
        report_late_by_text(reply, viewer, minutes_late)
    elif is_plain and word in {"TAKE", "UNDO", "NO"} and number:
        _handle_number(reply, viewer, word, number)
    elif is_plain and word == "UNDO" and number is None:
        _undo_without_number(reply, viewer)
    elif word in {"APPROVE", "DENY"} and must_use_sign_on(person):
        answer(reply, viewer, decide_on_the_board())
    elif is_plain and word in {"APPROVE", "DENY"} and number:
        decide(reply, viewer, word, number)
    elif is_plain and word == "SHIFTS" and not number:
        _list_shifts(reply, viewer)
    else:
        answer_unread(reply, viewer, word)


def _list_shifts(reply: Received, viewer: Viewer) -> None:
    # The lock ensures that a change to their hours is either in this answer or texted after it.
    lock_people(viewer.person.pk)
    answer(reply, viewer, describe_next_shifts(viewer, reply.now))


def _set_offers(reply: Received, viewer: Viewer, *, on: bool) -> None:
    answer(reply, viewer, OFFERS_ARE_ON if on else OFFERS_ARE_OFF)
    choose_offers(by=viewer.person, choices={"wants_offers": on})


def _handle_opt_out_or_in(reply: Received, viewer: Viewer) -> None:
    if reply.texts_turned == "off" and viewer.person.call_offs.waiting(reply.now).exists():
        pass_on(reply, viewer)  # CANCEL is a STOP word, but they may mean the call-off.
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
    """Undo the sender's only recent claim, bid or call-off. If there are several, ask which."""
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
    call_offs = list(viewer.person.call_offs.waiting(reply.now).order_by("-pk"))
    numbers += [request.number for request in call_offs]
    if len(numbers) == 1:
        _handle_number(reply, viewer, "UNDO", numbers[0])
    elif own_claims or bids or call_offs:
        candidates: list[tuple[Posting, Hours]] = [(claim.posting, claim) for claim in own_claims]
        candidates += [(bid.posting, bid.posting) for bid in bids]
        commands = [
            f"UNDO {request.pk} for your call-off for {when(request.unit, request)}"
            for request in call_offs
        ]
        what = "your claim on " if call_offs else ""
        commands += [
            f"UNDO {posting.pk} for {what}{when(posting.unit, hours)}"
            for posting, hours in candidates
        ]
        which = "Which one" if call_offs else "Which claim"
        listed = "; ".join(commands[: 3 if call_offs else 4])
        answer(
            reply, viewer, f"{which} do you want to undo? Nothing has changed yet. Reply {listed}."
        )
    elif accepted := Arrivals.of_person(viewer.person, reply.now).accepted:
        withdraw_by_text(reply, viewer, accepted[-1])  # The refusal says that it is too late.
    else:
        message = (
            "You have no claim or call-off to undo, so your shifts have not changed. UNDO works "
            "for 10 minutes after a claim, unless the shift changes."
        )
        answer(reply, viewer, message)


def _handle_number(reply: Received, viewer: Viewer, word: str, number: int) -> None:
    """Handle TAKE, UNDO or NO for whatever has this number."""
    if posting := offered_to(viewer, reply.now).filter(pk=number).first():
        _handle_posting_command(reply, viewer, word, posting)
    elif word == "UNDO" and (request := viewer.person.call_offs.filter(pk=number).first()):
        withdraw_by_text(reply, viewer, request)
    else:
        # A charge nurse may think that NO denied a request.
        waiting = (item.how for item in what_to_decide(viewer, reply.now) if item.number == number)
        unknown = f"There is no shift number {number}. Reply SHIFTS to see what is open."
        if CallOff.objects.filter(
            pk=number, status=CallOff.Status.ACCEPTED, closed_by=viewer.person
        ):
            unknown = "Nothing changed. To undo a sick call, tap Undo in the board's History."
        answer(reply, viewer, next(waiting, unknown))


def _handle_posting_command(reply: Received, viewer: Viewer, word: str, posting: Posting) -> None:
    """Making or undoing a claim sends its own text. Every other outcome is answered here."""
    person, hours, message = viewer.person, when(posting.unit, posting), ""
    with answering_refusals(reply, viewer, posting.unit, posting, posting):
        require_fresh(reply, word)
        if word == "NO":
            had_bid = decline_posting(by=person, posting=posting, how=BY_TEXT)
            message = f"Got it. We won't ask you again about {hours}."
            message += f" {BID_WITHDRAWN}" if had_bid else ""
        elif word == "UNDO":
            if undo_claim(by=person, posting=posting, asked_at=reply.sent_at):
                message = f"Your bid on {hours} is withdrawn."
        elif isinstance(
            bid := claim_posting(by=person, posting=posting, asked_at=reply.sent_at), Bid
        ):
            closes = posting.unit.clock.moment(bid.posting.phase_ends_at or reply.now)
            message = (
                f"You bid on {hours}. The shift is not yours yet. Bids close {closes}, and we "
                f"will text you then. Reply UNDO {posting.number} to withdraw."
            )
        if message:
            answer(reply, viewer, message, unit=posting.unit)
