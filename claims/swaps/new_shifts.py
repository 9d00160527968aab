"""This module adds a single shift to the schedule by hand."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from claims.roster.models import Shift, shift_hours
from claims.rules.verdict import first_clash
from claims.staff.changes import Actor, Change, changing
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span
from claims.staff.models import Access, Person, Role, Unit
from claims.staff.refusals import Code, Refusal
from claims.swaps.checks import override_note
from claims.swaps.judging import Judge, member_of
from claims.swaps.moves import Move, move_hours
from claims.swaps.schedules import Commitments
from claims.swaps.texts import announce, assignments, describe

FURTHEST_AHEAD = timedelta(days=730)


def add_shift(
    *, by: Actor, unit: Unit, holder: Person, day: date, start: time, end: time, reason: str = ""
) -> Shift:
    with changing(unit.pk, by=by, access=Access.CHARGE) as change:
        hours = shift_hours(change.unit.clock, day, start, end)
        shift = new_shift(change, hours, Shift.Source.CHARGE, holder=holder)
        member = member_of(change.unit, holder.pk)
        verdict = Judge([member], [hours], claimed_at=None).taking(member, shift)
        override = override_note(change, verdict, reason, [holder.pk])
        move = Move(shift, holder, Kind.SHIFT_ADDED, private=override)
        moved = move_hours(change, move)
        announce(change, moved.event, assignments.put_on(change, shift, holder))
        return shift


def new_shift(
    change: Change,
    hours: Span,
    source: Shift.Source,
    *,
    holder: Person | None = None,
    role: Role | None = None,
    requires: Sequence[str] = (),
    instead_of: Shift | None = None,
) -> Shift:
    """Return a checked, unsaved shift for `move_hours`. The role defaults to the holder's."""
    require_within_two_years(hours.starts_at, change.now)
    if holder:
        member = change.unit.memberships.current().filter(person=holder).first()
        if member is None:
            raise Refusal(Code.NOT_ON_STAFF, f"{holder.name} is not on {change.unit.name}'s staff.")
        role = role or member.role
    if role is None or role.unit_id != change.unit.pk:
        raise Refusal(Code.BAD_INPUT, f"Choose one of {change.unit.name}'s roles.")
    shift = Shift(unit=change.unit, role=role, listed_for=holder, source=source)
    shift.requires = list(requires)
    shift.set_hours(*hours)
    if holder:
        change.lock_people(holder.pk)
        _require_free(change, holder, shift, instead_of)
    return shift


def require_within_two_years(moment: datetime, now: datetime) -> None:
    if moment > now + FURTHEST_AHEAD:
        raise Refusal(Code.BAD_INPUT, "That is more than two years away. Check the year.")


def _require_free(change: Change, person: Person, shift: Shift, instead_of: Shift | None) -> None:
    slots = Commitments([person.pk], shift.starts_at, shift.ends_at).slots[person.pk]
    if clash := first_clash(
        shift.slot, [slot for slot in slots if not instead_of or slot.shift_id != instead_of.pk]
    ):
        whose = "your" if change.is_by(person.pk) else f"{person.name}'s"
        raise Refusal(Code.OVERLAP, f"That overlaps {whose} {describe(change.unit, clash)} shift.")
