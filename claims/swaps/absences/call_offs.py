"""A nurse calls off, and keeps the shift until someone accepts."""

from datetime import datetime, timedelta

from claims.roster.models import Shift
from claims.staff.changes import Actor, Change
from claims.staff.events import Kind
from claims.staff.models import Person, Unit
from claims.staff.refusals import AlreadyDone, Code, NotYours, Refusal
from claims.swaps.absences import texts
from claims.swaps.absences.alerts import locked_call_off, start_alerts
from claims.swaps.absences.sick_calls import TakeOff, posting_for, take_off_sick
from claims.swaps.absences.unread_texts import require_none_unseen
from claims.swaps.checks import as_seen, require_own, require_unchanged
from claims.swaps.models import CallOff, Posting, UnreadText, next_number
from claims.swaps.texts import announce
from claims.swaps.workdays import changing_workdays, one_by_one, workday_of

MOST_FOR_A_WORKDAY = 5  # Each call-off may wake someone.
# This far into a shift, a nurse who called off beforehand may have come in after all.
ASSUMED_ABSENT_FOR = timedelta(hours=2)


def call_off(
    *, by: Person, shift: Shift, seen: str = "", asked_at: datetime | None = None
) -> CallOff:
    """Ask to be taken off a shift's workday. `asked_at` is when a text was sent."""
    with changing_workdays(shift.unit_id, by.pk, by=by) as changes:
        change = changes[shift.unit_id]
        shift = as_seen(change, shift, seen)
        require_own(change, shift)
        change.lock_people(by.pk)
        workday, asked_at = workday_of(shift), asked_at or change.now
        pieces = workday.pieces_ahead(change.now)
        _require_may_call_off(change, by, pieces)
        request = CallOff(
            number=next_number(),
            person=by,
            shift=pieces[0],
            workday=workday.day,
            was_under_way=asked_at >= workday.pieces[0].starts_at,
            asked_at=asked_at,
            made_at=change.now,
        )
        request.follow(pieces)
        request.save(force_insert=True)
        earlier_tries = UnreadText.objects.filter(person=by, unit__in=changes, is_call_off=True)
        earlier_tries.update(is_read=True)

        start_alerts(changes, request)
        return request


def accept_call_off(
    *,
    by: Actor,
    request: CallOff,
    unit: Unit,
    seen: str = "",
    read_through: int = 0,
    never_came: bool | None = None,
    take_off: TakeOff = take_off_sick,
) -> Posting | None:
    """Record the sick call, and return the posting on `unit`, where the actor is in charge.

    `seen` is the state of the nurse's first piece there, and `read_through` is the id of their
    last text that the actor was shown. `never_came` is None if nobody was asked.
    """
    with locked_call_off(request, by, unit) as (changes, request):
        change = changes[unit.pk]
        pieces = _require_waiting(change, request, CallOff.Status.ACCEPTED)
        if change.is_by(request.person_id):
            raise Refusal(Code.OWN_CHANGE, "Another charge nurse must accept your own call-off.")
        if not (here := [piece for piece in pieces if piece.unit_id == unit.pk]):
            says = f"Those hours are now on {pieces[0].unit.name}, whose charge nurse must accept."
            raise Refusal(Code.CHANGED, says)
        require_unchanged(here[0], seen)
        later_texts = request.later_texts().filter(unit=unit)
        require_none_unseen(later_texts.filter(pk__gt=read_through))
        later_texts.update(is_read=True)
        if never_came is None:
            never_came = _is_assumed_absent(change, request)
        vacated = [
            pair
            for piece in one_by_one([*here, *pieces])
            if piece.ends_at > change.now
            for pair in take_off(changes, piece, reason="", never_came=never_came)
        ]
        return posting_for(here[0], vacated)


def withdraw_call_off(*, by: Actor, request: CallOff, unit: Unit | None = None) -> None:
    """Withdraw a waiting call-off. A charge nurse of `unit` can, if the nurse is coming in."""
    with locked_call_off(request, by, unit) as (changes, request):
        change = changes[unit.pk if unit else request.unit_id]
        if not unit and not change.is_by(request.person_id):
            raise NotYours("That is not your call-off.")
        pieces = _require_waiting(change, request, CallOff.Status.WITHDRAWN)
        request.status, request.closed_by = CallOff.Status.WITHDRAWN, change.actor
        request.follow(pieces)
        request.save()
        event = change.record(
            Kind.CALL_OFF_WITHDRAWN, request, person=request.person, shift_id=request.shift_id
        )
        announce(change, event, *texts.withdrawn(change, request, pieces))


def _require_may_call_off(change: Change, nurse: Person, pieces: list[Shift]) -> None:
    earlier = nurse.call_offs.filter(workday=pieces[0].workday)
    desk = texts.desk_of(pieces[0].unit)
    if pieces[0].pk in earlier.shift_ids(change.now):
        says = "You have already called off, and you are not off until a charge nurse accepts."
        raise AlreadyDone(f"{says} No answer in 10 min? Call {desk}.")
    if by_phone := next((piece.unit for piece in pieces if piece.unit.requires_phone_call), None):
        says = f"Your call-off is NOT recorded. {by_phone.name} takes call-offs only by phone."
        raise Refusal(Code.NOT_OFFERED, f"{says} Call {texts.desk_of(by_phone)} now.")
    if earlier.count() >= MOST_FOR_A_WORKDAY:
        says = f"You have called off and withdrawn {MOST_FOR_A_WORKDAY} times for this day."
        raise Refusal(Code.LIMIT, f"Your call-off is NOT recorded. {says} Call {desk} now.")


def _require_waiting(change: Change, request: CallOff, outcome: CallOff.Status) -> list[Shift]:
    """Return the pieces that a waiting call-off is about."""
    if request.status != CallOff.Status.WAITING:
        says = "That call-off was withdrawn."
        if request.status == CallOff.Status.ACCEPTED:
            who = "You" if change.is_by(request.closed_by_id) else request.closed_by or "Someone"
            says = f"{who} already accepted that call-off."
            if request.pieces(change.now):
                nurse = "you are" if change.is_by(request.person_id) else f"{request.person} is"
                says += f" But {nurse} back on the shift."
            elif change.is_by(request.person_id):
                says += f" To work after all, call {texts.desk_of(request.unit)}."
        raise AlreadyDone(says) if request.status == outcome else Refusal(Code.CHANGED, says)
    if not (pieces := request.pieces(change.now)):
        if change.now >= request.ends_at:
            raise Refusal(Code.TOO_LATE, "That shift is over.")
        raise Refusal(Code.CHANGED, f"{request.person.name} no longer has that shift.")
    return pieces


def _is_assumed_absent(change: Change, request: CallOff) -> bool:
    """Return whether the nurse has worked none of a shift that has begun."""
    if request.was_under_way or change.now <= request.starts_at:
        return False
    if change.now - request.starts_at > ASSUMED_ABSENT_FOR:
        began = change.unit.clock.time(request.starts_at)
        says = f"The shift began at {began}. Accept this on the board, and say if they came in."
        raise Refusal(Code.CHANGED, says)
    return True
