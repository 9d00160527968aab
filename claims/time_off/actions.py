"""A nurse asks for time off, and a scheduler answers. Approved dates become leave."""

from collections.abc import Collection
from datetime import date, datetime, timedelta

from claims.roster.leave import add_leave, require_dates, set_leave, stored_leave
from claims.roster.models import DaysOff, Shift
from claims.staff.changes import Actor, Change, changing
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span, day_name, joined, name_dates
from claims.staff.formats.names import REASON_LENGTH, read_name, read_reason, tidy
from claims.staff.models import Access, Membership, Person, Unit
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.staff.units import change_unit
from claims.staff.unreachable import note_unreachable_people
from claims.swaps.absences.sick_calls import vacate
from claims.swaps.judging import member_of
from claims.swaps.lifecycle import Terms
from claims.swaps.moves import Move, move_hours
from claims.swaps.texts import announce
from claims.swaps.workdays import changing_workdays, one_by_one, workdays_of
from claims.time_off.jobs import tell_of_days_off
from claims.time_off.texts import send_time_off_answer, tell_of_removal
from notifications.queue.timers import arm

FURTHEST_AHEAD = timedelta(days=2 * 366)
MOST_WAITING = 20  # requests per nurse, so that nobody can bury everyone else's
_ENDED = {
    DaysOff.Status.APPROVED: "That request has been approved.",
    DaysOff.Status.DECLINED: "That request has been declined.",
    DaysOff.Status.WITHDRAWN: "That request has been withdrawn.",
}


def ask_for_days_off(*, by: Person, unit: Unit, first: date, last: date, note: str = "") -> DaysOff:
    with changing(unit.pk, by=by, access=Access.NURSE) as change:
        today = _today(change)
        if closed := why_closed(change.unit, today):
            raise Refusal(Code.TOO_LATE, closed)
        require_dates(first, last)
        if first < today:
            raise Refusal(
                Code.TOO_LATE,
                f"{name_dates(first, first, today)} is in the past. Start today or later.",
            )
        if first > today + FURTHEST_AHEAD:
            raise Refusal(Code.BAD_INPUT, "That is over two years away. Check the year.")
        _require_new(change, by, first, last)
        note = read_name(note, what="note", longest=REASON_LENGTH) if tidy(note) else ""
        asked = change.unit.days_off.create(
            person=by, first=first, last=last, note=note, asked_at=change.now
        )
        _record(change, Kind.DAYS_OFF_ASKED, asked)
        return asked


def withdraw_days_off(*, by: Person, asked: DaysOff) -> None:
    with changing(asked.unit_id, by=by, access=Access.NURSE) as change:
        if not change.is_by(asked.person_id):
            raise Refusal(Code.NOT_YOURS, "Only the person who made a request can withdraw it.")
        asked = _close_request(change, asked, DaysOff.Status.WITHDRAWN)
        _record(change, Kind.DAYS_OFF_WITHDRAWN, asked)


def decline_days_off(*, by: Actor, asked: DaysOff, reason: str = "") -> None:
    with changing(asked.unit_id, by=by, access=Access.SCHEDULER) as change:
        asked = _close_request(
            change, asked, DaysOff.Status.DECLINED, declined_for=read_reason(reason)
        )
        _record(change, Kind.DAYS_OFF_DECLINED, asked)
        _tell_requester(change, asked, lost=[])


def approve_days_off(
    *, by: Actor, asked: DaysOff, seen: Collection[str] = (), cancel: Collection[str] = ()
) -> None:
    """Approve a request. The nurse's workdays on those dates become vacancies, or are canceled.

    Only the shifts in `cancel` are canceled. `seen` and `cancel` contain the `state` of each shift,
    as the scheduler's page showed it.
    """
    unit_id = asked.unit_id
    with changing_workdays(unit_id, asked.person_id, by=by, access=Access.SCHEDULER) as changes:
        change = changes[unit_id]
        first = max(asked.first, _today(change))
        asked = _close_request(change, asked, DaysOff.Status.APPROVED, leave_from=first)
        person = member_of(change.unit, asked.person_id).person
        schedulers = change.unit.memberships.current().filter(access=Access.SCHEDULER)
        if change.is_by(person.pk) and schedulers.exclude(person=person).exists():
            raise Refusal(
                Code.OWN_CHANGE, "This is your own request, so another scheduler must decide."
            )
        change.lock_people(person.pk)
        pieces = pieces_to_settle(asked, change.now)
        if {piece.state for piece in pieces if piece.unit_id == unit_id} != set(seen):
            raise Refusal(
                Code.CHANGED,
                f"{person.name}'s shifts on those days just changed, so nothing was saved. Check "
                "the request again.",
            )
        before = {
            "leave": stored_leave(change.unit, person, first, asked.last),
            "request": asked.pk,
        }
        _record(change, Kind.DAYS_OFF_APPROVED, asked, before=before)
        for piece in one_by_one(pieces):
            cancels = piece.unit_id == unit_id and piece.state in cancel
            _vacate_or_cancel(changes[piece.unit_id], piece, cancels=cancels)
        add_leave(change.unit, person, first, asked.last)
        _tell_requester(change, asked, lost=joined(pieces))


def change_leave(*, by: Actor, member: Membership, first: date, last: date, on_leave: bool) -> None:
    """Add or remove leave, and tell the nurse if this removes days that had been approved."""
    with changing(member.unit_id, by=by, access=Access.CHARGE) as change:
        approved = change.unit.days_off.filter(person=member.person_id).exclude(leave_from=None)
        promised = {day for asked in approved.touching(first, last) for day in asked.dates}
        upcoming_leave = change.unit.leave.filter(person=member.person_id, day__gte=_today(change))
        lost = upcoming_leave.filter(day__in=promised, day__range=(first, last))
        days = [] if on_leave else sorted(lost.values_list("day", flat=True))
        set_leave(by=by, member=member, first=first, last=last, on_leave=on_leave)
        if days:
            tell_of_removal(change, change.lock_person(member.person_id), days[0], days[-1])


def set_days_off_requests(*, by: Actor, unit: Unit, is_on: bool, closes: date | None) -> None:
    """Set whether the unit takes requests for time off, and the last day on which it does."""
    with changing(unit.pk, by=by, access=Access.SCHEDULER) as change:
        if not is_on and change.unit.days_off.waiting(_today(change)).exists():
            raise Refusal(
                Code.TIED_UP,
                "Answer the pending requests first. To stop new requests, set a closing date.",
            )
        change_unit(by=by, unit=unit, settings={"takes_days_off": is_on, "days_off_close": closes})


def why_closed(unit: Unit, today: date) -> str:
    if not unit.takes_days_off:
        return f"{unit.name} does not take time-off requests in ShiftSwap."
    if unit.days_off_close and unit.days_off_close < today:
        closed = day_name(unit.days_off_close)
        return f"Time-off requests on {unit.name} closed on {closed}. Talk to your scheduler."
    return ""


def pieces_to_settle(asked: DaysOff, now: datetime) -> list[Shift]:
    """Return the hours that approving this request would take from the nurse, on any unit.

    The nurse keeps a workday that starts the night before, that has begun, or that is wholly on
    another unit.
    """
    return [
        piece
        for workday in workdays_of(asked.person_id, asked.first, asked.last)
        if asked.unit_id in workday.unit_ids and workday.pieces[0].starts_at > now
        for piece in workday.pieces
    ]


def _vacate_or_cancel(change: Change, shift: Shift, *, cancels: bool) -> None:
    """Take the nurse off a shift. They are not told here, since one text covers every shift."""
    if cancels:
        moved = move_hours(change, Move(shift, shift.holder, Kind.CANCELLED, cancels=True))
        announce(change, moved.event, *moved.news)
    else:
        vacate(change, Move(shift, None, Kind.VACATED), Terms(), notify_holder=False)


def _tell_requester(change: Change, asked: DaysOff, lost: list[Span]) -> None:
    note_unreachable_people(change, [asked.person])
    if lost:
        send_time_off_answer(change, asked, lost)
    else:
        arm(tell_of_days_off.timer(change.now, asked.topic, days_off_id=asked.pk))


def _require_new(change: Change, person: Person, first: date, last: date) -> None:
    waiting = change.unit.days_off.waiting(_today(change)).filter(person=person)
    if same := waiting.touching(first, last).first():
        if (same.first, same.last) == (first, last):
            raise AlreadyDone(f"You have already requested {same}.")
        raise Refusal(
            Code.OVERLAP,
            f"That overlaps your request for {same}. Withdraw that request, or choose other days.",
        )
    on_leave = change.unit.leave.filter(person=person, day__range=(first, last))
    if leave := on_leave.order_by("day").first():
        raise Refusal(
            Code.OVERLAP, f"You already have {day_name(leave.day)} off. Choose other days."
        )
    if waiting.count() >= MOST_WAITING:
        raise Refusal(Code.LIMIT, f"You have {MOST_WAITING} requests pending, which is the limit.")


def _close_request(
    change: Change, asked: DaysOff, status: DaysOff.Status, **fields: object
) -> DaysOff:
    asked = change.unit.days_off.select_related("person").get(pk=asked.pk)
    if asked.status != DaysOff.Status.WAITING:
        says = _ENDED[DaysOff.Status(asked.status)]
        if asked.status == status:
            raise AlreadyDone(says)
        raise Refusal(Code.CHANGED, f"{says} Nothing was changed.")
    if asked.last < _today(change):
        raise Refusal(Code.TOO_LATE, "Those days are in the past.")
    vars(asked).update(fields, status=status)
    asked.save()
    return asked


def _record(change: Change, kind: Kind, asked: DaysOff, **facts: object) -> None:
    dates = {"first": str(asked.leave_from or asked.first), "last": str(asked.last)}
    change.record(kind, person=asked.person, facts=dates | facts)


def _today(change: Change) -> date:
    return change.unit.clock.date_of(change.now)
