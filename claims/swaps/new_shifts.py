"""This module adds a single shift to the schedule by hand."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from claims.roster.models import Shift, shift_hours
from claims.rules.kinds import FLOOR, kind_for
from claims.staff.changes import Actor, Change, changing
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span
from claims.staff.models import Access, Person, Role, Unit
from claims.staff.refusals import Code, Refusal
from claims.swaps.moves import Move, move_hours
from claims.swaps.moves.on_flag import NeedsReason
from claims.swaps.texts import announce, assignments

FURTHEST_AHEAD = timedelta(days=730)


def add_shift(
    *,
    by: Actor,
    unit: Unit,
    holder: Person,
    day: date,
    start: time,
    end: time,
    kind: str = FLOOR,
    reason: str = "",
) -> Shift:
    with changing(unit.pk, by=by, access=Access.CHARGE) as change:
        hours = shift_hours(change.unit.clock, day, start, end)
        shift = new_shift(change, hours, Shift.Source.CHARGE, holder=holder, kind=kind)
        move = Move(shift, holder, Kind.SHIFT_ADDED)
        moved = move_hours(change, move, on_flag=NeedsReason(reason))
        announce(change, moved.event, assignments.put_on(change, shift, holder))
        return shift


def new_shift(
    change: Change,
    hours: Span,
    source: Shift.Source,
    *,
    holder: Person | None = None,
    role: Role | None = None,
    kind: str = FLOOR,
    requires: Sequence[str] = (),
) -> Shift:
    """Return an unsaved shift for `move_hours`. The role defaults to the holder's."""
    require_within_two_years(hours.starts_at, change.now)
    if holder:
        member = change.unit.memberships.current().filter(person=holder).first()
        if member is None:
            raise Refusal(Code.NOT_ON_STAFF, f"{holder.name} is not on {change.unit.name}'s staff.")
        role = role or member.role
        kind = kind_for(kind, change.unit.clock.date_of(hours.starts_at), member.orienting_until)
    if role is None or role.unit_id != change.unit.pk:
        raise Refusal(Code.BAD_INPUT, f"Choose one of {change.unit.name}'s roles.")
    shift = Shift(unit=change.unit, role=role, kind=kind, listed_for=holder, source=source)
    shift.requires = list(requires)
    shift.set_hours(*hours)
    return shift


def require_within_two_years(moment: datetime, now: datetime) -> None:
    if moment > now + FURTHEST_AHEAD:
        raise Refusal(Code.BAD_INPUT, "That is more than two years away. Check the year.")
