"""These actions take a nurse off a shift, which becomes a vacancy, and put the nurse back."""

from collections.abc import Collection, Sequence
from datetime import datetime

from claims.roster.models import Leave, Shift
from claims.staff.changes import Actor, Change, changing
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span
from claims.staff.formats.names import read_reason
from claims.staff.merged import current_record
from claims.staff.models import Access, Event, Membership, Person
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.checks import as_seen, require_all_as_seen
from claims.swaps.guests import member_or_guest
from claims.swaps.judging import Judge
from claims.swaps.lifecycle import Terms
from claims.swaps.models import Posting
from claims.swaps.moves import Move, move_hours
from claims.swaps.postings import put_on_offer
from claims.swaps.texts import announce, assignments, rosters

# When a nurse gets back more shifts than this, a single text covers them all.
MOST_SEPARATE_TEXTS = 2


def record_sick_call(
    *, by: Actor, shift: Shift, seen: str = "", reason: str = "", never_came: bool = False
) -> Posting:
    """Make the shift a vacancy. A nurse who leaves partway through keeps the time worked."""
    with changing(shift.unit_id, by=by, access=Access.CHARGE) as change:
        shift = as_seen(change, shift, seen)
        absent = shift.holder
        if absent is None:
            raise AlreadyDone("This shift is already a vacancy.")
        day = change.unit.clock.date_of(shift.starts_at)
        _, is_new = Leave.objects.get_or_create(unit=change.unit, person=absent, day=day)
        move = Move(
            shift,
            None,
            Kind.VACATED,
            corrects=never_came,
            private=f"Sick call. {read_reason(reason)}".strip(),
            facts={"is_sick_call": True, "added_leave": is_new and str(day)},
        )
        return vacate(change, move, Terms(absent_id=absent.pk))


def rostered_on_leave(member: Membership, now: datetime) -> list[Shift]:
    unit = member.unit
    days = set(Leave.objects.filter(person=member.person_id).values_list("day", flat=True))
    shifts = unit.shifts.standing().filter(holder=member.person_id, ends_at__gt=now)
    return [
        shift
        for shift in shifts.order_by("starts_at")
        if unit.clock.date_of(shift.starts_at) in days
    ]


def vacate_shifts_on_leave(*, by: Actor, member: Membership, seen: Collection[str]) -> None:
    """Vacate the member's shifts that fall on their time off.

    `seen` is the states of the shifts that the charge nurse was shown.
    """
    with changing(member.unit_id, by=by, access=Access.CHARGE) as change:
        shifts = rostered_on_leave(member, change.now)
        require_all_as_seen(shifts, seen)
        for shift in shifts:
            vacate(change, Move(shift, None, Kind.VACATED), Terms())


def vacate(change: Change, move: Move, terms: Terms, *, notify_holder: bool = True) -> Posting:
    shift, holder = move.shift, move.shift.holder
    moved = move_hours(change, move)
    news = [assignments.taken_off(change, shift, holder, moved.rest)] if notify_holder else []
    announce(change, moved.event, *moved.news, *news)
    return put_on_offer(change, moved.current(shift), terms, Span.of(shift))


def reverse_sick_call(*, by: Actor, shift: Shift, seen: str = "") -> None:
    """Give back the hours that are still vacant, and remove the day off that the call added."""
    with changing(shift.unit_id, by=by, access=Access.CHARGE) as change:
        call = last_sick_call(as_seen(change, shift, seen, even_if_over=True))
        absent = current_record(call.giver) if call else None
        if not call or not absent or not (vacant := still_vacant(call)):
            raise Refusal(Code.CHANGED, "No sick call has this vacant, so nothing was changed.")
        give_back(change, absent, vacant)
        if day := (call.facts or {}).get("added_leave"):
            Leave.objects.filter(unit=change.unit, person=absent, day=day).delete()
        pieces = Shift.objects.pieces_of(vacant[0][0])
        Posting.objects.filter(shift__in=pieces, absent=absent).update(absent=None)


def last_sick_call(shift: Shift) -> Event | None:
    """Return the sick call that caused some of this vacancy, unless it has been reversed."""
    pieces = list(Shift.objects.pieces_of(shift).values_list("pk", flat=True))
    events = shift.unit.events.about_shifts(pieces).filter(kind__in=[Kind.VACATED, Kind.RESTORED])
    last = (
        events.filter(starts_at__lt=shift.ends_at, ends_at__gt=shift.starts_at)
        .order_by("pk")
        .last()
    )
    is_sick_call = last and (last.facts or {}).get("is_sick_call")
    return last if is_sick_call and not shift.holder_id and not shift.cancelled_at else None


def still_vacant(vacated: Event) -> list[tuple[Shift, Span]]:
    """Return the hours that this event vacated and that are still vacant, each with its shift."""
    assert vacated.starts_at
    assert vacated.ends_at
    shift = Shift.objects.get(pk=vacated.shift_id or 0)
    hours = Span(vacated.starts_at, vacated.ends_at)
    vacant = Shift.objects.standing().pieces_of(shift).filter(holder=None).order_by("starts_at")
    return [(piece, part) for piece in vacant if (part := hours.within(piece))]


def give_back(change: Change, person: Person, vacant: Sequence[tuple[Shift, Span]]) -> None:
    change.lock_people(person.pk)
    member = member_or_guest(change.unit, person.pk)
    is_many = len(vacant) > MOST_SEPARATE_TEXTS
    for shift, hours in vacant:
        verdict = Judge([member], [hours], claimed_at=None, moving=[shift]).taking(
            member, shift, hours
        )
        if verdict.overlaps:
            raise Refusal(Code.OVERLAP, f"Nobody can be in two places. {verdict.reasons}")
        moved = move_hours(change, Move(shift, person, Kind.RESTORED, part=hours, corrects=True))
        news = [] if is_many else [assignments.put_on(change, shift, person)]
        announce(change, moved.event, *moved.news, *news)
    if is_many:
        rosters.announce_gains(change, moved.event, person, [hours for _, hours in vacant])
