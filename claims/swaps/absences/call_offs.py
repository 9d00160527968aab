"""A nurse calls off, and keeps the shift until someone accepts. docs/promises.md has P17."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db.models import QuerySet

from claims.roster.models import Shift
from claims.staff.changes import TIMER, Actor, Change
from claims.staff.events import Kind
from claims.staff.models import Access, Person, Unit
from claims.staff.refusals import AlreadyDone, Code, NotYours, Refusal
from claims.staff.unreachable import why_unreachable
from claims.swaps.absences import texts
from claims.swaps.absences.sick_calls import TakeOff, posting_for, take_off_sick
from claims.swaps.checks import as_seen, require_own, require_unchanged
from claims.swaps.claims import UNDO_WINDOW
from claims.swaps.models import CallOff, Posting, UnreadText, next_number
from claims.swaps.models.absences import ANSWER_WITHIN
from claims.swaps.schedules import charge_nurses, on_duty
from claims.swaps.texts import announce, tell
from claims.swaps.workdays import WorkdayChanges, changing_workdays, one_by_one, workday_of
from notifications.carrier.flow import blockage
from notifications.database import database_now
from notifications.questions import has_any_gotten_through
from notifications.queue.timers import arm, job

CHECK_EVERY = timedelta(seconds=30)
MOST_FOR_A_WORKDAY = 5  # Each may wake someone.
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
        first, *_ = pieces = workday.pieces_ahead(change.now)
        _require_may_call_off(change, by, pieces)
        request = CallOff.objects.create(
            number=next_number(),
            person=by,
            shift=first,
            unit=changes[first.unit_id].unit,
            workday=workday.day,
            starts_at=first.starts_at,
            ends_at=pieces[-1].ends_at,
            busy_until=pieces[-1].busy_until,
            was_under_way=asked_at >= workday.pieces[0].starts_at,
            made_at=change.now,
        )
        for piece in {piece.unit_id: piece for piece in reversed(pieces)}.values():
            changes[piece.unit_id].record(Kind.CALLED_OFF, request, person=by, shift_id=piece.pk)
        UnreadText.objects.filter(person=by, unit__in=changes, may_be_call_off=True).update(
            is_read=True
        )

        if not _alert(changes, request):
            _escalate(changes, request)
        elif blockage(change.now) or change.now - asked_at >= ANSWER_WITHIN:
            _tell_to_phone(changes, request)
        else:
            occasion, cause = request.topic, f"{by.name} called off."
            tell(changes[request.unit_id], texts.sent(request), occasion=occasion, cause=cause)
        _check_later(request, change.now)
        return request


def accept_call_off(
    *,
    by: Actor,
    request: CallOff,
    unit: Unit,
    seen: str = "",
    never_came: bool | None = None,
    take_off: TakeOff = take_off_sick,
) -> Posting | None:
    """Record the sick call, and return the posting on `unit`, where the actor is in charge.

    `seen` is the state of the nurse's first piece there. `never_came` is None if nobody was asked.
    """
    with _locked(request, by, unit) as (changes, request):
        change = changes[unit.pk]
        pieces = _require_waiting(change, request, CallOff.Status.ACCEPTED)
        if change.is_by(request.person_id):
            raise Refusal(Code.OWN_CHANGE, "Another charge nurse must accept your own call-off.")
        if not (here := [piece for piece in pieces if piece.unit_id == unit.pk]):
            raise Refusal(Code.CHANGED, f"Those hours are now on {pieces[0].unit.name}.")
        require_unchanged(here[0], seen)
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
    with _locked(request, by, unit) as (changes, request):
        change = changes[unit.pk if unit else request.unit_id]
        if not unit and not change.is_by(request.person_id):
            raise NotYours("That is not your call-off.")
        pieces = _require_waiting(change, request, CallOff.Status.WITHDRAWN)
        request.status, request.closed_by = CallOff.Status.WITHDRAWN, change.actor
        request.save(update_fields=["status", "closed_by"])
        event = change.record(
            Kind.CALL_OFF_WITHDRAWN, request, person=request.person, shift_id=request.shift_id
        )
        announce(change, event, *texts.withdrawn(change, request, pieces))


def is_seen_on(request: CallOff, unit: Unit, now: datetime) -> bool:
    """Return whether a unit's charge nurses may know of a call-off."""
    was_told = unit.events.filter(kind=Kind.CALLED_OFF, at=request.made_at)
    return any(piece.unit == unit for piece in request.pieces(now)) or was_told.exists()


@job("watch_call_off")
def watch_call_off(*, number: int) -> None:
    """Tell the nurse to phone as soon as the alert is stuck or lost, or has had no answer."""
    request, now = CallOff.objects.get(pk=number), database_now()
    if request.status != CallOff.Status.WAITING or request.is_escalated:
        return
    is_through = has_any_gotten_through(request.topic, kind=texts.ALERT)
    must_escalate = is_through is False or now >= request.answer_by
    waiting = CallOff.objects.waiting(now).filter(pk=number, is_escalated=False)
    if (must_escalate or not (is_through or request.told_to_phone)) and waiting.exists():
        with _locked(request, TIMER) as (changes, request):
            if waiting.exists():
                (_escalate if must_escalate else _tell_to_phone)(changes, request)
    _check_later(request, now)


def _check_later(request: CallOff, now: datetime) -> None:
    """Arm the next check. The times are fixed, so a job that runs twice arms the same timer."""
    at = request.made_at + ((now - request.made_at) // CHECK_EVERY + 1) * CHECK_EVERY
    # A coworker who took the shift before the deadline can still give it back after it.
    if at <= request.answer_by + UNDO_WINDOW + CHECK_EVERY and not request.is_escalated:
        arm(watch_call_off.timer(at, f"{request.topic}/{at.timestamp()}", number=request.number))


def _alert(changes: WorkdayChanges, request: CallOff) -> bool:
    """Text those who can accept, on each unit. Return whether any of them can be reached."""
    now = changes[request.unit_id].now
    pieces, alerted = request.pieces(now), set[Person]()
    for unit_id in dict.fromkeys(piece.unit_id for piece in pieces):
        unit = changes[unit_id].unit
        everyone = charge_nurses(unit, other_than=[request.person_id])
        if request.is_escalated:
            readers = [*everyone, *_house_supervisors().exclude(pk=request.person_id)]
        else:
            readers = on_duty(everyone, unit, now)
        readers = [person for person in dict.fromkeys(readers) if person not in alerted]
        news = (texts.alert(request, pieces, unit, person) for person in readers)
        cause = f"{request.person.name} called off."
        tell(changes[unit_id], *news, occasion=request.topic, cause=cause)
        alerted.update(readers)
    return len(why_unreachable(alerted)) < len(alerted)


def _escalate(changes: WorkdayChanges, request: CallOff) -> None:
    request.is_escalated = True
    request.save(update_fields=["is_escalated"])
    _alert(changes, request)
    _tell_to_phone(changes, request)


def _tell_to_phone(changes: WorkdayChanges, request: CallOff) -> None:
    change = changes[request.unit_id]
    is_overdue = change.now >= request.answer_by
    request.told_to_phone = True
    request.save(update_fields=["told_to_phone"])
    tell(
        change,
        texts.phone_now(request, is_overdue=is_overdue),
        occasion=f"{request.topic}/overdue" if is_overdue else request.topic,
        cause=f"Nobody had accepted {request.person.name}'s call-off.",
    )


def _house_supervisors() -> QuerySet[Person]:
    return Person.objects.filter(house_access=Access.CHARGE, is_active=True).order_by("pk")


@contextmanager
def _locked(
    request: CallOff, by: Actor, in_charge_of: Unit | None = None
) -> Iterator[tuple[WorkdayChanges, CallOff]]:
    """Lock the nurse and every unit concerned, and yield the call-off as it is now."""
    unit_id = in_charge_of.pk if in_charge_of else request.unit_id
    others = [request.unit_id, *(piece.unit_id for piece in request.pieces(database_now()))]
    access = Access.CHARGE if in_charge_of else None
    with changing_workdays(
        unit_id, request.person_id, by=by, access=access, also=others
    ) as changes:
        changes[unit_id].lock_people(request.person_id)
        yield changes, CallOff.objects.select_related("person", "unit", "shift").get(pk=request.pk)


def _require_may_call_off(change: Change, nurse: Person, pieces: list[Shift]) -> None:
    earlier = nurse.call_offs.filter(workday=pieces[0].workday)
    desk = texts.desk_of(pieces[0].unit)
    if any(pieces[0] in other.pieces(change.now) for other in earlier.waiting(change.now)):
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
            says = f"{request.closed_by or 'Someone'} has already accepted that call-off."
            if request.pieces(change.now):
                says += f" Since then, {request.person.name} was put back on the shift."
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
