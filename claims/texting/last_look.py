"""Just before a text is sent, this module checks that it is still true and its reader is awake.

No action cancels an offer, a warning or a reminder, and no timer delays one for quiet hours.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from claims.messages.models import Reader, StaffMessage
from claims.roster.models import DaysOff, Shift, SignUp
from claims.signup import texts as signups
from claims.signup.participants import participants_in, still_owing
from claims.staff.formats.local_time import Span
from claims.staff.models import Person, Unit
from claims.staff.texting import CONFIRMATION, people_at
from claims.staff.unreachable import HAS_LEFT
from claims.swaps.absences import texts as absences
from claims.swaps.filling import bid_texts
from claims.swaps.filling.audience import Audience
from claims.swaps.filling.colleague import QUIET_HOURS
from claims.swaps.models import (
    ON_CURRENT_TERMS,
    Bid,
    CallOff,
    Claim,
    LateArrival,
    Posting,
    Trade,
    undoable,
)
from claims.swaps.schedules import next_awake
from claims.swaps.texts import ARE_ON_CALL, approvals, postings, swaps
from claims.swaps.trades import texts as trade_texts
from claims.swaps.trades.timers import is_ruled_out
from claims.time_off import texts as days_off
from notifications.last_look import Objection, has_newer_version
from notifications.outbox import cut_aside, reword
from notifications.terms import STAFF_MESSAGE

if TYPE_CHECKING:
    from notifications.models import Message

WAITS_UNTIL_AWAKE = {
    STAFF_MESSAGE,
    absences.RUNNING_LATE,
    approvals.STILL_WAITING,
    bid_texts.HELD,
    bid_texts.NOT_CHOSEN,
    days_off.ANSWER,
    postings.WARNING,
    signups.CANCELED,
    signups.OPENED,
    signups.REMINDER,
    swaps.REMINDER,
    trade_texts.TRADE_OFF,
    trade_texts.TRADE_OFFER,
    trade_texts.TRADE_OFFER_OFF,
}


def objection_to(message: "Message", now: datetime) -> Objection | None:
    """Return any reason why a text should not be sent now. `settings.LAST_LOOK` points here."""
    if not (text := _OutgoingText.of(message, now)):
        return None
    if not IS_STILL_TRUE[message.kind](text):
        return Objection(
            for_everyone=message.kind in postings.OFFERS and not _posting_is_open(text)
        )
    if message.kind in postings.OFFERS:
        return _objection_to_offer(text)
    if message.kind == CONFIRMATION and message.aside_length and not _can_be_undone(text):
        cut_aside(message)
    if message.kind == days_off.ANSWER:
        _bring_answer_up_to_date(text)
    if message.kind in WAITS_UNTIL_AWAKE and not _is_urgent_message(text):
        awake_at = next_awake(text.reader, text.unit, now)
        return Objection(QUIET_HOURS, awake_at) if awake_at > now else None
    return None


def is_out_of_date(message: "Message", now: datetime) -> bool:
    """Return whether a text that was lost is no longer worth following up."""
    text = _OutgoingText.of(message, now)
    return has_newer_version(message) or bool(text and not IS_STILL_TRUE[message.kind](text))


@dataclass(frozen=True)
class _OutgoingText:
    """This is a text about to be sent, with its reader and its posting, trade, bid or request."""

    message: "Message"
    reader: Person
    now: datetime

    @classmethod
    def of(cls, message: "Message", now: datetime) -> "_OutgoingText | None":
        """Return None if there is nothing to check the text against."""
        if message.kind not in IS_STILL_TRUE or not (message.topic or message.hours):
            return None
        reader = people_at([message.recipient]).get(message.recipient)
        return cls(message, reader, now) if reader else None

    @property
    def subject_id(self) -> int:
        return int(self.message.topic.partition(":")[2])

    @property
    def hours(self) -> Span:
        return Span(self.message.hours.lower, self.message.hours.upper)

    @cached_property
    def unit(self) -> Unit:
        return Unit.objects.get(pk=Unit.id_of_scope(self.message.scope))

    @cached_property
    def posting(self) -> Posting:
        return Posting.with_trades.with_details().get(pk=self.subject_id)

    @cached_property
    def bid(self) -> Bid:
        return Bid.objects.select_related("posting__shift").get(pk=self.subject_id)

    @cached_property
    def days_off(self) -> DaysOff:
        return DaysOff.objects.get(pk=self.subject_id)

    @cached_property
    def signup(self) -> SignUp | None:
        return self.unit.signups.filter(pk=self.subject_id).first()


def _reader_works_any_of_the_hours(text: _OutgoingText) -> bool:
    """Being back on call after giving up a floor shift does not count as having its hours."""
    shifts = Shift.objects.during(*text.hours).filter(holder=text.reader)
    return (shifts if ARE_ON_CALL in text.message.body else shifts.worked()).exists()


def _reader_has_the_shift(text: _OutgoingText) -> bool:
    hours, shifts = text.hours, text.unit.shifts.standing()
    return shifts.filter(
        holder=text.reader, starts_at=hours.starts_at, ends_at=hours.ends_at
    ).exists()


def _posting_is_open(text: _OutgoingText) -> bool:
    return text.posting.status_at(text.now) == Posting.Status.OPEN


def _offer_stands(text: _OutgoingText) -> bool:
    posting = text.posting
    # A resent copy, or a push to a second device, has a later id than the offer's own text.
    offers = posting.offers.filter(
        ON_CURRENT_TERMS, person=text.reader, message__lte=text.message.pk
    )
    is_being_decided = posting.phase_at(text.now) == Posting.Phase.DECIDING
    return _posting_is_open(text) and not is_being_decided and offers.exists()


def _reader_works_all_of_the_hours(text: _OutgoingText) -> bool:
    hours = text.hours
    return not hours.without(*text.unit.shifts.during(*hours).filter(holder=text.reader))


def _request_is_waiting(text: _OutgoingText) -> bool:
    return text.posting.claims.pending().filter(made_at__lte=text.message.created_at).exists()


def _shift_has_not_moved(text: _OutgoingText) -> bool:
    shift = text.posting.shift
    return shift.holder_id == text.posting.giver_id and not shift.cancelled_at


def _claim_stands(text: _OutgoingText) -> bool:
    shift, claims = text.posting.shift, text.posting.claims
    stands = claims.filter(status=Claim.Status.COMPLETED, taker=shift.holder_id or 0).exists()
    return stands and not shift.cancelled_at


def _trade_is_still_proposed(text: _OutgoingText) -> bool:
    trade = Trade.objects.proposed().with_details().filter(pk=text.subject_id).first()
    return bool(trade and not is_ruled_out(trade, text.unit))


def _is_held_for_the_reader(text: _OutgoingText) -> bool:
    return text.bid.posting.group().claimable(text.now).filter(held_for=text.reader).exists()


def _bid_is_still_lost(text: _OutgoingText) -> bool:
    group = text.bid.posting.group()
    has_shift = group.filter(shift__holder=text.reader, shift__cancelled_at=None).exists()
    has_claim = Claim.objects.pending().filter(posting__in=group, taker=text.reader).exists()
    has_bid = text.bid.posting.group_bids().active().filter(person=text.reader).exists()
    return not (has_shift or has_claim or has_bid or _is_held_for_the_reader(text))


def _answer_stands(text: _OutgoingText) -> bool:
    """An approval does not stand once it is undone, or any of its time off has been removed."""
    asked = text.days_off
    if not asked.leave_from:
        return asked.status != DaysOff.Status.WAITING
    leave = text.unit.leave.filter(person=text.reader, day__range=(asked.leave_from, asked.last))
    return leave.count() == (asked.last - asked.leave_from).days + 1


def _call_off_is_waiting(text: _OutgoingText) -> bool:
    return CallOff.objects.waiting(text.now).filter(pk=text.subject_id).exists()


def _arrival_is_the_latest(text: _OutgoingText) -> bool:
    late = LateArrival.objects.get(pk=text.subject_id)
    shifts = Shift.objects.standing().filter(holder=late.person_id, starts_at=late.due_at)
    return not late.is_replaced and shifts.exists()


def _message_is_pinned(text: _OutgoingText) -> bool:
    readers = Reader.objects.pinned(text.now).filter(message=text.subject_id, person=text.reader)
    return readers.exists()


def _signup_is_open(text: _OutgoingText) -> bool:
    return bool(text.signup and text.signup.is_open(text.now))


def _reader_still_owes_shifts(text: _OutgoingText) -> bool:
    if not text.signup or not _signup_is_open(text):
        return False
    return bool(
        still_owing(text.signup, list(participants_in(text.signup).filter(person=text.reader)))
    )


def _is_urgent_message(text: _OutgoingText) -> bool:
    urgent = StaffMessage.objects.filter(is_urgent=True)
    return text.message.kind == STAFF_MESSAGE and urgent.filter(pk=text.subject_id).exists()


IS_STILL_TRUE: dict[str, Callable[[_OutgoingText], bool]] = {
    CONFIRMATION: _reader_works_any_of_the_hours,
    STAFF_MESSAGE: _message_is_pinned,
    **dict.fromkeys(absences.WHILE_WAITING, _call_off_is_waiting),
    absences.RUNNING_LATE: _arrival_is_the_latest,
    approvals.LAPSED: _shift_has_not_moved,
    approvals.REQUEST: _request_is_waiting,
    approvals.STILL_WAITING: _request_is_waiting,
    bid_texts.HELD: _is_held_for_the_reader,
    bid_texts.NOT_CHOSEN: _bid_is_still_lost,
    days_off.ANSWER: _answer_stands,
    postings.ALL_CLEAR: _claim_stands,
    postings.OFFER: _offer_stands,
    postings.POSTED_FOR_YOU: _posting_is_open,
    postings.SILENCE: _posting_is_open,
    postings.URGENT_OFFER: _offer_stands,
    postings.WARNING: _posting_is_open,
    signups.CANCELED: lambda text: not text.signup,
    signups.OPENED: _signup_is_open,
    signups.REMINDER: _reader_still_owes_shifts,
    swaps.REMINDER: _reader_has_the_shift,
    trade_texts.TRADE_OFF: _reader_works_all_of_the_hours,
    trade_texts.TRADE_OFFER: _trade_is_still_proposed,
    trade_texts.TRADE_OFFER_OFF: _reader_works_all_of_the_hours,
}


def _objection_to_offer(text: _OutgoingText) -> Objection | None:
    """Apply the same rules as a wave of offers, as if the reader were being chosen now."""
    audience = Audience(text.posting, text.unit, text.now)
    if not (members := audience.members_among([text.reader.pk])):
        return Objection(HAS_LEFT)
    why_not, reachable_at = audience.why_not_send(*members)
    return Objection(why_not, reachable_at) if why_not else None


def _can_be_undone(text: _OutgoingText) -> bool:
    claims = text.reader.claims.filter(undoable(text.now), undo_until=text.message.aside_until)
    return claims.overlapping(text.hours).exists()


def _bring_answer_up_to_date(text: _OutgoingText) -> None:
    """Rewrite a time-off answer, since the shifts that it lists may have changed overnight."""
    for fresh in days_off.answer(text.days_off, text.now):
        if fresh.recipient == text.message.recipient:
            reword(text.message, fresh.body)
