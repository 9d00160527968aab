"""This module answers a text that is not a plain command.

If its sender is due at work, it goes on the board in its own words.
"""

from datetime import datetime

from claims.records.arrivals import Arrivals
from claims.staff.models import Access, Unit
from claims.staff.viewer import Viewer
from claims.swaps.absences.texts import desk_of
from claims.swaps.absences.unread_texts import pass_text_on, units_expecting
from claims.swaps.texts import when
from notifications.channels.sms.inbox import Received
from notifications.channels.sms.stop_requests import calls_off
from shiftswap.sms.acknowledgments import is_reaction
from shiftswap.sms.answers import PASSED_ON, answer
from shiftswap.sms.approvals import what_to_decide
from shiftswap.sms.coming_workdays import coming_workdays, how_to_call_off
from shiftswap.sms.reading_absences import NEAR, is_coming, may_be_about, mentions_being_late

NOT_RECORDED = "Your call-off is NOT recorded."
IS_PASSED_ON = "We passed your text to the charge nurse, who may not see it right away."
IS_NOT_READ = "Nobody has read your text."
HINT = (
    "Nobody has read your text, and your shifts have not changed. To claim a shift, reply TAKE and "
    "its number. Reply SHIFTS for a list, or SICK to call off."
)
TEXTS_STILL_ON = (
    "Your shifts have not changed, and texts are still on. If you can't come in, call the unit. "
    "Reply UNDO to give back a shift you just claimed, NO and its number to decline one, STOP "
    "OFFERS to stop offers, or STOP to stop all texts."
)
HOW_TO = {
    "TAKE": "To claim a shift, reply TAKE and its number",
    "UNDO": "To undo a claim, reply UNDO and its number",
    "NO": "To decline a shift, reply NO and its number",
    "APPROVE": "To approve a request, reply APPROVE and its number",
    "DENY": "To deny a request, reply DENY and its number",
    "SHIFTS": "To list your shifts, reply SHIFTS",
    "LATE": "If you are running late, reply LATE and the minutes",
}


def answer_unread(
    reply: Received, viewer: Viewer, word: str, *, needs_reading: bool = True
) -> None:
    """Say that nothing changed. `word` is any command that the text mentions.

    Without `needs_reading`, the text is only an "OK" or a reaction, which nobody needs to read.
    """
    may_be_call_off = calls_off(reply.body) and not (
        is_reaction(reply.body) or is_coming(reply.body)
    )
    is_deciding = (
        word in {"APPROVE", "DENY"} and viewer.units(Access.CHARGE) and not may_be_call_off
    )
    unit = pass_on(reply, viewer) if needs_reading and not is_deciding else None
    desk = desk_for(viewer, reply.now)
    passed_on = f" {IS_PASSED_ON} If it can't wait, call {desk}." if unit else ""
    word = word or ("LATE" if mentions_being_late(reply.body) else "")
    kind = "answer"  # The sender may think that the text worked, so this is not just a hint.
    arrivals = Arrivals.of_person(viewer.person, reply.now)
    if may_be_call_off or (needs_reading and arrivals.waiting):
        kind = PASSED_ON if arrivals.waiting else kind  # An "OK" to that needs no answer.
        says = _about_calling_off(reply, viewer, arrivals, word, desk, is_passed_on=bool(unit))
    elif reply.stop and passed_on:
        says = f"Your shifts have not changed, and texts are on until you reply STOP.{passed_on}"
    elif reply.stop:
        says = TEXTS_STILL_ON
    elif word in {"", "APPROVE", "DENY"} and (waiting := what_to_decide(viewer, reply.now)):
        unit, says = waiting[0].unit, waiting[0].how + passed_on
    elif word:
        says = f"We didn't understand that, so nothing changed. {_how_to(word)}{passed_on}"
    elif passed_on:
        urgent = f"If you can't come in, or it can't wait, call {desk}."
        kind, says = PASSED_ON, f"{IS_PASSED_ON} Your shifts have not changed. {urgent}"
    elif reply.stale:
        return
    else:
        kind, says = "hint", HINT
    answer(reply, viewer, says, kind=kind, unit=unit)


def pass_on(reply: Received, viewer: Viewer, *, is_call_off: bool = False) -> Unit | None:
    """Put the text on the board of any unit that expects its sender, and return the first."""
    if not (units := units_expecting(viewer.person, reply.now)):
        return None
    pass_text_on(
        by=viewer.person,
        units=units,
        body=reply.body,
        sent_at=reply.sent_at,
        is_call_off=is_call_off,
    )
    return units[0]


def desk_for(viewer: Viewer, now: datetime) -> str:
    """Return whom the viewer should call, which is the unit of their next shift if it is near."""
    near = viewer.person.shifts.during(now, now + NEAR)
    if shift := near.select_related("unit").order_by("starts_at").first():
        return desk_of(shift.unit)
    unit, *others = viewer.own_units
    return "your unit" if others or not unit.desk_phone else desk_of(unit)


def _about_calling_off(
    reply: Received, viewer: Viewer, arrivals: Arrivals, word: str, desk: str, *, is_passed_on: bool
) -> str:
    """Say how the sender's call-off stands, since this text did not change that."""
    fate = IS_PASSED_ON if is_passed_on else IS_NOT_READ
    if arrivals.waiting:
        request = arrivals.waiting[0].request
        return (
            f"Your call-off for {when(request.unit, request)} is still waiting, and nothing "
            f"changed. Reply UNDO {request.number} to withdraw it, or call "
            f"{desk_of(request.unit)}. {fate}"
        )
    # The reply names its day, since a bare SICK could call off for the wrong shift.
    coming = coming_workdays(viewer.person, reply.now)
    meant = [pieces for pieces in coming if may_be_about(reply.body, pieces[0], reply.sent_at)]
    how = how_to_call_off(meant[:1], coming, arrivals.accepted, reply.now)
    if arrivals.accepted:
        request = arrivals.accepted[0]
        off = f"NO new call-off is recorded. You are off {when(request.unit, request)}."
        ways = f"{how} or call {desk}" if how else f"call {desk}"
        return f"{off} For any change, {ways}. {fate}"
    says = f"{NOT_RECORDED} Call {desk} now. {fate}"
    if word:
        return f"{says} {_how_to(word)}"
    return f"{says} To call off by text, {how}." if how else says


def _how_to(word: str) -> str:
    return f"{HOW_TO[word]}, with no other words."
