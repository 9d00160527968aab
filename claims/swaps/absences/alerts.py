"""These alerts make sure that a person answers a call-off, or its nurse is told to phone."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db.models import QuerySet

from claims.staff.changes import TIMER, Actor
from claims.staff.events import Kind
from claims.staff.models import Access, Person, Unit
from claims.staff.unreachable import can_reach_any
from claims.swaps.absences import texts
from claims.swaps.claims import UNDO_WINDOW
from claims.swaps.models import CallOff
from claims.swaps.models.absences import ANSWER_WITHIN
from claims.swaps.schedules import charge_nurses, on_duty
from claims.swaps.texts import tell
from claims.swaps.workdays import WorkdayChanges, changing_workdays
from notifications.carrier.flow import blockage
from notifications.database import database_now
from notifications.questions import has_any_gotten_through, texts_about
from notifications.queue.timers import arm, job

CHECK_EVERY = timedelta(seconds=30)

Step = Callable[[WorkdayChanges, CallOff], object]


def start_alerts(changes: WorkdayChanges, request: CallOff) -> None:
    """Ask for an answer to a new call-off, and tell the nurse what to expect."""
    change = changes[request.unit_id]
    if not _alert(changes, request):
        _escalate(changes, request)
    elif blockage(change.now) or change.now - request.asked_at >= ANSWER_WITHIN:
        _tell_to_phone(changes, request)
    else:
        occasion, cause = request.topic, f"{request.person.name} called off."
        tell(change, texts.sent(request), occasion=occasion, cause=cause)
    _check_later(request, change.now)


def is_seen_on(request: CallOff, unit: Unit, now: datetime) -> bool:
    """Return whether a unit's charge nurses may know of a call-off."""
    return any(piece.unit == unit for piece in request.pieces(now)) or _was_told(unit, request)


@job("watch_call_off")
def watch_call_off(*, number: int) -> None:
    """Follow up on a call-off that is unanswered, lost, floated or no longer needed."""
    request, now = CallOff.objects.get(pk=number), database_now()
    if request.status != CallOff.Status.WAITING:
        return
    # Locking a unit refreshes every open page, so first check that there is something to do.
    if _next_step(request, now):
        with locked_call_off(request, TIMER) as (changes, request):
            if request.status == CallOff.Status.WAITING and (step := _next_step(request, now)):
                step(changes, request)
    _check_later(request, now)


def _next_step(request: CallOff, now: datetime) -> Step | None:
    if not (pieces := request.pieces(now)):
        was_announced = texts_about(request.topic).filter(kind=texts.CLOSED).exists()
        return None if was_announced or now >= request.ends_at else _say_not_needed
    is_through = has_any_gotten_through(request.topic, kind=texts.ALERT)
    if not request.is_escalated and (is_through is False or now >= request.answer_by):
        return _escalate
    if not all(_was_told(piece.unit, request) for piece in pieces):
        return _alert
    return None if is_through or request.told_to_phone else _tell_to_phone


def _check_later(request: CallOff, now: datetime) -> None:
    """Arm the next check. The times are fixed, so a job that runs twice arms the same timer."""
    at = request.made_at + ((now - request.made_at) // CHECK_EVERY + 1) * CHECK_EVERY
    # A coworker who took the shift before the deadline can still give it back after it.
    if at <= request.answer_by + UNDO_WINDOW + CHECK_EVERY:
        arm(watch_call_off.timer(at, f"{request.topic}/{at.timestamp()}", number=request.number))


def _alert(changes: WorkdayChanges, request: CallOff) -> bool:
    """Text those who can accept, on each unit. Return whether any of them can be reached."""
    now, nurse = changes[request.unit_id].now, request.person
    pieces, alerted = request.pieces(now), set[Person]()
    request.follow(pieces)
    request.save()
    for piece in {piece.unit_id: piece for piece in reversed(pieces)}.values():
        change = changes[piece.unit_id]
        if not _was_told(change.unit, request):
            facts = {"number": request.number}
            change.record(Kind.CALLED_OFF, request, person=nurse, shift_id=piece.pk, facts=facts)
        everyone = charge_nurses(change.unit, other_than=[nurse.pk])
        if request.is_escalated:
            readers = [*everyone, *_house_supervisors().exclude(pk=nurse.pk)]
        else:
            readers = on_duty(everyone, change.unit, now)
        news = (texts.alert(request, pieces, change.unit, person) for person in readers)
        tell(change, *news, occasion=request.topic, cause=f"{nurse.name} called off.")
        alerted.update(readers)
    return can_reach_any(alerted)


def _escalate(changes: WorkdayChanges, request: CallOff) -> None:
    request.is_escalated = True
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


def _say_not_needed(changes: WorkdayChanges, request: CallOff) -> None:
    change, cause = changes[request.unit_id], f"{request.person.name} no longer had the shift."
    news = texts.not_needed(change, request)
    tell(change, *news, occasion=f"{request.topic}/not-needed", cause=cause)


def _was_told(unit: Unit, request: CallOff) -> bool:
    events = unit.events.filter(kind=Kind.CALLED_OFF, at__gte=request.made_at)
    return events.filter(facts__number=request.number).exists()


def _house_supervisors() -> QuerySet[Person]:
    return Person.objects.filter(house_access__gte=Access.CHARGE, is_active=True).order_by("pk")


@contextmanager
def locked_call_off(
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
