"""When census is low, a nurse is sent home, perhaps on call, and may be called back."""

from collections.abc import Iterator

from claims.floating import texts
from claims.floating.away import (
    open_hours_within,
    qualifications_lost_without,
    require_still_here,
)
from claims.roster.models import Shift
from claims.roster.parts import pieces_within, remaining_hours
from claims.rules.filling import Filling
from claims.rules.kinds import ON_CALL
from claims.staff.changes import Actor, Change, changing
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span, joined
from claims.staff.models import Access, Person
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.checks import CHANGED_MEANWHILE, as_seen, require_on_the_floor
from claims.swaps.filling.incentives import ShiftIncentives, incentive_of_holder, record_incentives
from claims.swaps.filling.sent_home import sends_people_home
from claims.swaps.models import Away, Portion, Volunteer, total
from claims.swaps.moves import Move, move_hours
from claims.swaps.moves.on_flag import AlreadyScheduled, NeedsReason
from claims.swaps.texts import announce, changed_incentive, state_incentive


def send_home(*, by: Actor, shift: Shift, on_call: bool = False, seen: str = "") -> Away:
    """Take a nurse off the rest of their shift, without creating a vacancy.

    With `on_call`, they get an on-call shift for the same hours.
    """
    with changing(shift.unit_id, by=by, access=Access.CHARGE) as change:
        if not sends_people_home(change.unit, change.now):
            _require_turned_on(change)
        require_still_here(change, shift, Span(max(change.now, shift.starts_at), shift.ends_at))
        shift = as_seen(change, shift, seen)
        if not (person := shift.holder):
            raise Refusal(
                Code.BAD_INPUT,
                "That shift is open, so there is nobody to send home. Cancel it instead.",
            )
        require_on_the_floor(shift, "sent home")
        hours = remaining_hours(shift, change.now)
        if lacks := qualifications_lost_without(change.unit, shift, hours):
            says = f"Without {person.name}, too few staff would have {' or '.join(lacks)}."
            raise Refusal(Code.RULE, says)
        had = incentive_of_holder(shift)
        moved = move_hours(change, Move(shift, person, Kind.SENT_HOME, cancels=True))
        if on_call:
            _put_on_call(change, shift, person)
        kept = (incentive_of_holder(moved.current(piece)) for piece in moved.rest)
        incentive = changed_incentive(change.unit, had, total(kept, had)) if had.amount else ""
        news = texts.sent_home(change, shift, on_call=on_call, incentive=incentive)
        announce(change, moved.event, *moved.news, news)
        return change.unit.away.create(
            person=person,
            shift=shift,
            starts_at=hours.starts_at,
            ends_at=hours.ends_at,
            event=moved.event,
        )


def _put_on_call(change: Change, sent_home_from: Shift, person: Person) -> None:
    """Add the on-call shift. It needs no review, since the nurse was due to work those hours."""
    shift = Shift(unit=change.unit, role=sent_home_from.role, kind=ON_CALL, listed_for=person)
    shift.source = Shift.Source.CHARGE
    shift.set_hours(*Span.of(sent_home_from))
    shift.busy_until = sent_home_from.busy_until
    move = Move(shift, person, Kind.SHIFT_ADDED, workday=sent_home_from.workday)
    move_hours(change, move, on_flag=AlreadyScheduled())


def call_back(*, by: Actor, away: Away, fills: Shift | None = None, reason: str = "") -> list[Span]:
    """Bring a nurse back for the rest of their shift, and return the hours that they now work.

    They fill any open shift in their role first. If `fills` names one, they start when it does.
    """
    with changing(away.unit_id, by=by, access=Access.CHARGE) as change:
        away = _reload_low_census(change, away)
        change.lock_people(away.person_id)
        parts = _hours_to_come_back_for(change, away, fills)
        won: list[Portion] = []
        given: list[Span] = []
        for shift, hours in _pieces_for(away, parts):
            portions = ShiftIncentives(shift, change.now).portions_for(hours)
            move = Move(
                shift,
                away.person,
                Kind.CALLED_BACK,
                part=hours,
                workday=away.shift.workday,
                restores=bool(shift.cancelled_at),
                before={"away": away.pk},
            )
            moved = move_hours(change, move, on_flag=NeedsReason(reason))
            announce(change, moved.event, *moved.news)
            record_incentives(change, away.person, shift, portions)
            won += portions
            given.append(hours)
        if not (worked := joined(given)):
            raise Refusal(Code.CHANGED, CHANGED_MEANWHILE)
        back_at = max(worked[0].starts_at, away.starts_at)
        Away.objects.filter(pk=away.pk).update(back_at=back_at)
        incentive = state_incentive(change.unit, total(won, away))
        news = texts.called_in(
            change, moved.current(shift), worked, incentive=incentive, again=True
        )
        announce(change, moved.event, news)
        return worked


def _hours_to_come_back_for(
    change: Change, away: Away, fills: Shift | None
) -> list[tuple[int, Span, bool]]:
    """Return the hours in order, each with its whole shift's id and whether that shift is open."""
    hours = remaining_hours(away, change.now)
    open_hours = open_hours_within(change.unit, hours, away.shift.role_id, only=fills)
    filled = [(vacancy.whole_id, part, True) for vacancy, part in open_hours]
    if fills:
        hours = Span(max(hours.starts_at, filled[0][1].starts_at), hours.ends_at)
    own = hours.without(*(span for _, span, _ in filled))
    parts = [*filled, *((away.shift.whole_id, span, False) for span in own)]
    return sorted(parts, key=lambda part: part[1])


def _pieces_for(away: Away, parts: list[tuple[int, Span, bool]]) -> Iterator[tuple[Shift, Span]]:
    """Read each part's pieces only when they are needed, since an earlier move may cut them."""
    for whole_id, hours, is_open in parts:
        pieces = Shift.objects.cut_from({whole_id}).overlapping(hours)
        if is_open:
            pieces = pieces.standing().filter(holder=None)
        else:
            pieces = pieces.canceled().filter(holder=away.person)
        yield from pieces_within(pieces.select_related("holder", "role"), hours)


def volunteer(*, by: Actor, shift: Shift, would_go: bool, seen: str = "") -> None:
    """Record whether the holder is willing to go home. A charge nurse may answer for them."""
    with changing(shift.unit_id, by=by) as change:
        shift = as_seen(change, shift, seen)
        change.require(Access.NURSE if change.is_by(shift.holder_id) else Access.CHARGE)
        _require_turned_on(change)
        Volunteer.objects.filter(person=shift.holder_id or 0, whole_id=shift.whole_id).delete()
        if would_go and shift.holder:
            Volunteer.objects.create(person=shift.holder, whole_id=shift.whole_id)


def _reload_low_census(change: Change, away: Away) -> Away:
    away = change.unit.away.select_related("person", "shift__role").get(pk=away.pk)
    if away.to_unit_id:
        raise Refusal(Code.NOT_FOUND, f"{away.person.name} has been floated, not sent home.")
    if away.back_at:
        raise AlreadyDone(f"{away.person.name} is already back on {change.unit.name}.")
    if change.now >= away.ends_at:
        raise Refusal(Code.TOO_LATE, "Those hours are over.")
    return away


def _require_turned_on(change: Change) -> None:
    if not Filling.of(change.unit.filling).low_census:
        raise Refusal(Code.NOT_OFFERED, f"{change.unit.name} has not turned on low census.")
