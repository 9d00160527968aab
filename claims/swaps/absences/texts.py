"""These texts are about call-offs and late arrivals.

None gives a reason for an absence, and none may read as if a waiting call-off had been accepted.
"""

from collections.abc import Sequence
from dataclasses import replace

from django.conf import settings
from django.urls import reverse

from claims.roster.models import Shift
from claims.staff.access.sign_in_rule import must_use_sign_on
from claims.staff.changes import Change
from claims.staff.formats.phones import show_phone
from claims.staff.models import Person, Unit
from claims.staff.texting import people_at, short
from claims.swaps.models import CallOff, LateArrival
from claims.swaps.models.absences import SHOWN_AFTER_ARRIVAL
from claims.swaps.texts import News, still_works_on, when, when_and_job
from notifications.questions import recipients_possibly_reached
from notifications.terms import Importance

SENT, PHONE = "call-off sent", "call-off unanswered"
ALERT, STILL_WAITING = "call-off", "call-off reminder"
WHILE_WAITING = [SENT, PHONE, ALERT, STILL_WAITING]
CLOSED, RUNNING_LATE = "call-off closed", "running late"
MOST_LISTED = 2


def desk_of(unit: Unit) -> str:
    """Return whom to call, as in "Call (202) 555-0100 now"."""
    return show_phone(unit.desk_phone, unit.phone_region) or "the unit"


def sent(call_off: CallOff) -> News:
    unit = call_off.unit
    says = (
        f"We told the charge nurse that you can't work {when(unit, call_off)}. You are not off "
        f"until they accept. No answer in 10 min? Call {desk_of(unit)}."
    )
    undo = f" Mistake? Reply UNDO {call_off.number}."
    return replace(_news(call_off, call_off.person, SENT, says), by_text=undo)


def phone_now(call_off: CallOff, *, is_overdue: bool) -> News:
    unit = call_off.unit
    why = "Nobody has answered" if is_overdue else "The charge nurse may not get"
    says = (
        f"{why} your call-off for {when(unit, call_off)}. Call {desk_of(unit)} now. "
        "You are not off until a charge nurse accepts."
    )
    return _news(call_off, call_off.person, PHONE, says)


def alert(call_off: CallOff, pieces: Sequence[Shift], unit: Unit, to: Person) -> News:
    nurse, names = call_off.person, dict.fromkeys(short(piece.unit.name, 16) for piece in pieces)
    where = f" on {' and '.join(list(names)[:2])}" if len(names) > 1 else ""
    says = f"{short(nurse.name)} can't work {when_and_job(unit, call_off, pieces[0])}{where}."
    offer = " and offer the shift" if pieces[0].is_coverable else ""
    or_call = f", or call {show_phone(nurse.phone, unit.phone_region)}" if nurse.phone else ""
    how = f" Reply APPROVE {call_off.number} to take them off{offer}{or_call}."
    if must_use_sign_on(to):
        how = f" Accept it here: {settings.PUBLIC_URL}{reverse('board', args=[unit.pk])}"
    kind, says = (
        (STILL_WAITING, f"Needs an answer: {says}") if call_off.is_escalated else (ALERT, says)
    )
    return replace(_news(call_off, to, kind, says), by_text=how)


def withdrawn(change: Change, call_off: CallOff, pieces: Sequence[Shift]) -> list[News]:
    nurse, by = call_off.person, short(change.by.name)
    works = "".join(still_works_on(change.unit, piece) for piece in pieces)
    if len(pieces) > MOST_LISTED:
        works = " You still work that shift. See My shifts."
    if change.is_by(nurse.pk):
        what, to_nurse = "withdrew their", f"Your call-off is withdrawn.{works}"
    else:
        what = f"closed {short(nurse.name)}'s"
        to_nurse = f"{by} closed your call-off.{works} If you can't, call {desk_of(change.unit)}."
    hours = when(change.unit, call_off)
    to_others = f"{by} {what} call-off for {hours}. The shift is still theirs."
    return [
        replace(_news(call_off, nurse, "call-off withdrawn", to_nurse), also=pieces),
        *_to_those_alerted(change, call_off, to_others),
    ]


def accepted_by_another(change: Change, call_off: CallOff) -> list[News]:
    says = (
        f"{short(change.by.name)} accepted {short(call_off.person.name)}'s call-off for "
        f"{when(change.unit, call_off)}. You do not need to answer it."
    )
    return _to_those_alerted(change, call_off, says)


def not_needed(change: Change, call_off: CallOff) -> list[News]:
    says = (
        f"{short(call_off.person.name)}'s call-off for {when(change.unit, call_off)} needs no "
        "answer, because the shift is no longer theirs."
    )
    return _to_those_alerted(change, call_off, says)


def running_late(unit: Unit, late: LateArrival, shift: Shift, to: Person) -> News:
    name, hours = short(late.person.name), when_and_job(unit, shift, shift)
    says = f"{name} will be on time for {hours} after all."
    if late.minutes:
        says = f"{name} is running late for {hours}, and expects to arrive at "
        says += f"{unit.clock.time(late.arrives_at)}."
    until = max(late.arrives_at, shift.starts_at) + SHOWN_AFTER_ARRIVAL
    return News(
        to, shift, RUNNING_LATE, says, Importance.ROUTINE, until, topic=late.topic, urgent=True
    )


def _to_those_alerted(change: Change, call_off: CallOff, says: str) -> list[News]:
    addresses = {
        address
        for kind in (ALERT, STILL_WAITING)
        for address in recipients_possibly_reached([call_off.topic], kind=kind)
    }
    return [
        replace(
            _news(call_off, person, CLOSED, says),
            importance=Importance.ROUTINE,
            urgent=True,
        )
        for person in dict.fromkeys(people_at(addresses).values())
        if not change.is_by(person.pk)
    ]


def _news(call_off: CallOff, to: Person, kind: str, says: str) -> News:
    until, topic = call_off.ends_at, call_off.topic
    return News(to, call_off.shift, kind, says, useful_until=until, hours=call_off, topic=topic)
