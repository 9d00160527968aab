"""These actions take a nurse off a workday, whose pieces become open shifts."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Protocol

from claims.roster.leave import stored_leave
from claims.roster.models import Leave, Shift
from claims.roster.parts import remaining_hours
from claims.staff.changes import Actor, Change
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span
from claims.staff.formats.names import read_reason
from claims.staff.models import Access, Event, Membership
from claims.staff.refusals import AlreadyDone
from claims.swaps.absences import texts
from claims.swaps.checks import as_seen, require_all_as_seen
from claims.swaps.filling.incentives import portions_to_offer_again
from claims.swaps.lifecycle import Terms
from claims.swaps.models import CallOff, Posting
from claims.swaps.moves import Move, move_hours
from claims.swaps.postings import put_on_offer
from claims.swaps.texts import announce, assignments, tell
from claims.swaps.workdays import (
    WorkdayChanges,
    changing_workdays,
    one_by_one,
    rest_of_day,
    workday_of,
    workdays_of,
)

SICK_CALL = "Sick call."

Vacated = list[tuple[Shift, Posting | None]]  # each piece that a nurse came off, with its posting


class TakeOff(Protocol):
    """This is `take_off_sick`, or a variant that cancels the shift instead of posting it."""

    def __call__(
        self, changes: WorkdayChanges, shift: Shift, *, reason: str, never_came: bool
    ) -> Vacated: ...


def record_sick_call(
    *, by: Actor, shift: Shift, seen: str = "", reason: str = "", never_came: bool = False
) -> Posting | None:
    """Take a nurse off their workday on every unit, and return the posting of this piece.

    A nurse who leaves partway through keeps the time worked. A class or an orientation is not
    posted.
    """
    with changing_workdays(shift.unit_id, shift.holder_id, by=by, access=Access.CHARGE) as changes:
        shift = as_seen(changes[shift.unit_id], shift, seen)
        vacated = take_off_sick(changes, shift, reason=reason, never_came=never_came)
        return posting_for(shift, vacated)


def posting_for(shift: Shift, vacated: Vacated) -> Posting | None:
    postings = (posting for _, posting in vacated if posting)
    return next((posting for posting in postings if posting.ends_at >= shift.ends_at), None)


def take_off_sick(
    changes: WorkdayChanges, shift: Shift, *, reason: str, never_came: bool, covers: bool = True
) -> Vacated:
    """Take the nurse off a shift's workday. That accepts any call-off for it.

    If `covers` is false, the pieces on this shift's unit are canceled instead of being posted.
    """
    change = changes[shift.unit_id]
    if (absent := shift.holder) is None:
        raise AlreadyDone("This is already an open shift.")
    change.lock_people(absent.pk)
    workday, day = workday_of(shift), shift.workday
    private = f"{SICK_CALL} {read_reason(reason)}".strip()
    before = {"leave": stored_leave(change.unit, absent, day, day)}
    waiting = absent.call_offs.waiting(change.now).filter(workday=day)
    call_offs = [request for request in waiting if shift in request.pieces(change.now)]
    facts = {"is_sick_call": True, "accepts_call_off": bool(call_offs)}
    terms, separate = Terms(absent_id=absent.pk), rest_of_day(shift, change.now).separate
    vacated = []
    for piece in one_by_one(workday.pieces if never_came else workday.pieces_ahead(change.now)):
        is_here = piece.unit_id == shift.unit_id
        cancels = is_here and not covers
        move = Move(
            piece,
            absent if cancels else None,
            Kind.VACATED,
            cancels=cancels,
            corrects=never_came,
            private=private if is_here else SICK_CALL,
            facts=facts,
            before=before if Span.of(piece).covers(shift) else {},
        )
        vacated.append((piece, vacate(changes[piece.unit_id], move, terms, separate=separate)))
    Leave.objects.get_or_create(unit=change.unit, person=absent, day=day)
    for request in call_offs:
        if not request.pieces(change.now):
            _mark_accepted(change, request, [piece for piece, _ in vacated])
    return vacated


def _mark_accepted(change: Change, request: CallOff, hours_off: list[Shift]) -> None:
    request.status, request.closed_by = CallOff.Status.ACCEPTED, change.actor
    request.follow(hours_off)
    request.save()
    cause = f"{change.by.name} accepted {request.person.name}'s call-off."
    tell(change, *texts.accepted_by_another(change, request), occasion=request.topic, cause=cause)


def rostered_on_leave(member: Membership, now: datetime) -> list[Shift]:
    """Return the member's unfinished shifts on their unit that fall on their time off."""
    return [piece for piece in _pieces_on_leave(member, now) if piece.unit_id == member.unit_id]


def vacate_shifts_on_leave(*, by: Actor, member: Membership, seen: Collection[str]) -> None:
    """Vacate the member's workdays that fall on their time off.

    `seen` is the states of the shifts that the charge nurse was shown.
    """
    unit_id = member.unit_id
    with changing_workdays(unit_id, member.person_id, by=by, access=Access.CHARGE) as changes:
        change = changes[unit_id]
        change.lock_people(member.person_id)
        pieces = _pieces_on_leave(member, change.now)
        require_all_as_seen([piece for piece in pieces if piece.unit_id == unit_id], seen)
        for piece in one_by_one(pieces):
            vacate(changes[piece.unit_id], Move(piece, None, Kind.VACATED), Terms())


def vacate(
    change: Change,
    move: Move,
    terms: Terms,
    *,
    notify_holder: bool = True,
    separate: Sequence[Shift] = (),
) -> Posting | None:
    """Make some hours an open shift, and post it with its incentive unless it is over or gone."""
    shift, holder = move.shift, move.shift.holder
    hours = move.hours if move.corrects else remaining_hours(move.hours, change.now)
    terms = replace(terms, portions=portions_to_offer_again(change, shift, hours))
    moved = move_hours(change, move)
    was_asked = bool(move.facts.get("accepts_call_off"))
    news = assignments.taken_off(change, shift, holder, moved.rest, was_asked=was_asked)
    news = assignments.with_separate_shifts(change.unit, news, separate)
    announce(change, moved.event, *moved.news, *([news] if notify_holder else []))
    if shift.cancelled_at or change.now >= shift.ends_at:
        return None
    return put_on_offer(change, moved.current(shift), terms, Span.of(shift))


def last_sick_call(shift: Shift) -> Event | None:
    """Return the sick call that opened or canceled some of this shift, if one did."""
    pieces = list(Shift.objects.pieces_of(shift).values_list("pk", flat=True))
    vacated = shift.unit.events.about_shifts(pieces).filter(
        kind=Kind.VACATED, starts_at__lt=shift.ends_at, ends_at__gt=shift.starts_at
    )
    last = vacated.order_by("pk").last()
    facts = (last and last.facts) or {}
    is_as_left = bool(facts.get("cancelled")) if shift.cancelled_at else not shift.holder_id
    return last if facts.get("is_sick_call") and is_as_left else None


def _pieces_on_leave(member: Membership, now: datetime) -> list[Shift]:
    since = member.unit.clock.date_of(now) - timedelta(days=2)
    leave = Leave.objects.filter(person=member.person_id, day__gte=since)
    days = set(leave.values_list("day", flat=True))
    return [
        piece
        for workday in (workdays_of(member.person_id, min(days), max(days)) if days else ())
        if workday.day in days and member.unit_id in workday.unit_ids
        for piece in workday.pieces_ahead(now)
    ]
