"""This module acts on SICK and LATE, and on UNDO for a call-off."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from claims.records.arrivals import Arrivals
from claims.roster.models import Shift
from claims.staff.refusals import Code, Refusal
from claims.staff.viewer import Viewer
from claims.swaps.absences.call_offs import call_off, withdraw_call_off
from claims.swaps.absences.running_late import can_be_late_for, report_late
from claims.swaps.absences.texts import desk_of
from claims.swaps.models import CallOff
from claims.swaps.texts import when
from claims.swaps.texts.postings import OFFERS
from claims.swaps.trades.texts import TRADE_OFFER
from notifications.channels.sms.inbox import Received
from notifications.questions import texts_tried
from notifications.terms import STAFF_MESSAGE
from shiftswap.sms.answers import answer, answering_refusals, require_fresh
from shiftswap.sms.coming_workdays import Pieces, coming_workdays, how_to_call_off
from shiftswap.sms.reading_absences import NEAR, CallOffText
from shiftswap.sms.unread import IS_PASSED_ON, NOT_RECORDED, desk_for, pass_on

# For this long after one of these texts, "Can't work tomorrow" may only be an answer to it.
INVITATIONS, INVITES_FOR = {*OFFERS, TRADE_OFFER, STAFF_MESSAGE}, timedelta(hours=12)


def may_only_decline(reply: Received, text: CallOffText) -> bool:
    if text.says_sick:
        return False
    last = texts_tried(reply.phone).filter(due_at__gt=reply.sent_at - INVITES_FOR).first()
    return bool(last and last.kind in INVITATIONS)


def call_off_by_text(reply: Received, viewer: Viewer, text: CallOffText) -> None:
    """Call off for the one workday that the text can mean, or else ask which it means.

    A call-off that arrives late is still used, because a person decides on it.
    """
    person = viewer.person
    coming = coming_workdays(person, reply.now)
    meant = [pieces for pieces in coming if text.may_mean(pieces[0], reply.sent_at)]
    # Without this, saying it again after it was accepted would call off for the next shift.
    accepted = Arrivals.of_person(person, reply.now).accepted
    if off := [request for request in accepted if text.may_mean(request.shift, reply.sent_at)]:
        how = how_to_call_off(coming[:1], coming, accepted, reply.now)
        others = how and f" To call off for another shift, {how}."
        says = f"You are already off {when(off[0].unit, off[0])}.{others}"
        answer(reply, viewer, says, unit=off[0].unit)
    elif len(meant) == 1:
        with _passing_on_if_refused(reply, viewer, meant[0][0], is_call_off=True):
            call_off(by=person, shift=meant[0][0], asked_at=reply.sent_at)
    else:
        pass_on(reply, viewer, is_call_off=True)
        offered = how_to_call_off(meant or coming, coming, accepted, reply.now)
        _ask_which(reply, viewer, text, meant, coming, offered)


def report_late_by_text(reply: Received, viewer: Viewer, minutes: int) -> None:
    """Report a late arrival for the workday whose start is nearest."""
    starts = [pieces[0] for pieces in coming_workdays(viewer.person, reply.now)]
    if not (near := [shift for shift in starts if can_be_late_for(shift, reply.now)]):
        says = "You have no shift that is about to start, so nothing changed."
        says += f" {IS_PASSED_ON}" if pass_on(reply, viewer) else ""
        answer(reply, viewer, f"{says} Call {desk_for(viewer, reply.now)}.")
        return
    shift = min(near, key=lambda shift: abs(shift.starts_at - reply.now))
    with _passing_on_if_refused(reply, viewer, shift):
        reported = report_late(
            by=viewer.person, shift=shift, minutes=minutes, asked_at=reply.sent_at
        )
        answer(reply, viewer, f"{when(shift.unit, shift)}: {reported.says}", unit=shift.unit)


def withdraw_by_text(reply: Received, viewer: Viewer, request: CallOff) -> None:
    with answering_refusals(reply, viewer, request.unit, request):
        require_fresh(reply, "UNDO")
        withdraw_call_off(by=viewer.person, request=request)


@contextmanager
def _passing_on_if_refused(
    reply: Received, viewer: Viewer, shift: Shift, *, is_call_off: bool = False
) -> Iterator[None]:
    with answering_refusals(reply, viewer, shift.unit, shift):
        try:
            yield
        except Refusal as refusal:
            if refusal.code != Code.ALREADY_DONE:
                pass_on(reply, viewer, is_call_off=is_call_off)
            raise


def _ask_which(
    reply: Received,
    viewer: Viewer,
    text: CallOffText,
    meant: list[Pieces],
    coming: list[Pieces],
    offered: str,
) -> None:
    if meant:
        why = "Which shift?"
    elif text.day or text.part or text.starts:
        why = "We found no shift at that time."
    else:
        why = f"You have no shift in the next {NEAR // timedelta(hours=1)} hours."
    unit = (meant or coming)[0][0].unit if coming else None
    desk = desk_of(unit) if unit else desk_for(viewer, reply.now)
    how = f"{offered}, or call {desk}" if offered else f"call {desk}"
    answer(reply, viewer, f"{NOT_RECORDED} {why} To call off, {how}.", unit=unit)
