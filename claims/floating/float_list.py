"""These queries list whom to float to a unit, and who is away from a unit."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db.models import F, Max, Q

from claims.records.coverage import Coverage, working_day
from claims.records.house import staffing_in
from claims.roster.models import Shift
from claims.roster.parts import remaining_hours, shortest_part
from claims.rules.filling import NEVER
from claims.rules.verdict import Verdict
from claims.staff.formats.local_time import Span
from claims.staff.formats.names import role_key
from claims.staff.models import Role, Unit
from claims.swaps.guests import members_or_guests
from claims.swaps.judging import Judge
from claims.swaps.models import Away

SHORTEST_FLOAT = timedelta(hours=1)


@dataclass(frozen=True)
class Floater:
    shift: Shift
    hours: Span
    is_cleared: bool  # also on the staff of the receiving unit
    spare: int  # extra staff in this role on the home unit then; negative if that unit is short
    last_floated: datetime | None
    verdict: Verdict

    @property
    def rank(self) -> tuple[object, ...]:
        """Return a sort key. The turn goes to whoever floated longest ago, then the newest hire."""
        hired_on = self.shift.holder.hired_on if self.shift.holder else None
        turn = self.last_floated or NEVER, date.max - (hired_on or date.max)
        return bool(self.verdict.flagged_for), not self.is_cleared, self.spare < 1, *turn


def floaters(
    to: Unit, role: Role, window: Span, units: Iterable[Unit], now: datetime
) -> list[Floater]:
    """Return the nurses who work on `units` during `window` and could be floated, best first."""
    if now >= window.ends_at:
        return []
    window, others = remaining_hours(window, now), {unit.pk: unit for unit in units if unit != to}
    roles = {role_key(name) for name in [role.name, *role.covered_by]}
    at_work = Shift.objects.during(*window).filter(unit__in=others).exclude(holder=None)
    shifts = [
        (shift, hours)
        for shift in at_work.select_related("holder", "role").order_by("pk")
        if role_key(shift.role.name) in roles and (hours := _hours_to_lend(shift, window, now))
    ]
    members = members_or_guests(to, {shift.holder_id or 0 for shift, _ in shifts})
    if not members:
        return []
    judge = Judge(list(members.values()), [window], claimed_at=None)
    floats = Away.objects.filter(person__in=members).exclude(to_unit=None)
    worked = floats.filter(Q(back_at=None) | Q(back_at__gt=F("starts_at")))
    last = dict(worked.values_list("person").annotate(at=Max("starts_at")))
    spare = {
        pk: _spare_by_shift(others[pk], window, now)
        for pk in {shift.unit_id for shift, _ in shifts}
    }
    found = []
    for shift, hours in shifts:
        if member := members.get(shift.holder_id or 0):
            shift.unit, slot = others[shift.unit_id], Shift(unit=to, role=role)
            slot.set_hours(*hours)
            verdict = judge.taking(member, slot, gives_up=shift).without("leave")
            spare_count = spare[shift.unit_id].get(shift.pk, 0)
            last_floated = last.get(member.person_id)
            found.append(
                Floater(shift, hours, not member.is_guest, spare_count, last_floated, verdict)
            )
    return sorted(found, key=lambda floater: floater.rank)


def away_from_or_to(unit_id: int, now: datetime) -> list[Away]:
    return _away_with_details(Q(unit=unit_id) | Q(to_unit=unit_id), now)


def floats_in_force(now: datetime) -> list[Away]:
    return _away_with_details(Q(to_unit__isnull=False), now)


def _away_with_details(which: Q, now: datetime) -> list[Away]:
    away = Away.objects.in_force(now).filter(which)
    if not away.exists():  # This avoids the expensive query when nobody is away.
        return []
    detailed = away.with_work_status(now).select_related("person", "unit", "to_unit")
    return list(detailed.order_by("starts_at", "pk"))


def away_that_removed(shift: Shift) -> Away | None:
    """Return the float or low census that took this shift off the schedule, if any."""
    if not (shift.cancelled_at and shift.holder_id):
        return None
    holder_away = shift.unit.away.filter(
        person=shift.holder_id, shift__in=Shift.objects.pieces_of(shift)
    )
    latest_first = holder_away.select_related("to_unit").order_by("-pk")
    return next((away for away in latest_first if away.hours_off.covers(shift)), None)


def _hours_to_lend(shift: Shift, window: Span, now: datetime) -> Span | None:
    """Return the shift's hours within the window, plus either end that is too short to stay for."""
    if not (shared := window.within(shift)) or shared.length < SHORTEST_FLOAT:
        return None
    remaining, shortest = remaining_hours(shift, now), shortest_part(shift)
    return Span(
        remaining.starts_at
        if shared.starts_at - remaining.starts_at < shortest
        else shared.starts_at,
        remaining.ends_at if remaining.ends_at - shared.ends_at < shortest else shared.ends_at,
    )


def _spare_by_shift(unit: Unit, window: Span, now: datetime) -> dict[int, int]:
    first = working_day(unit.clock, window.starts_at) - timedelta(days=1)
    return {
        duty.pk: staffing.scheduled - staffing.needed
        for crew in Coverage(unit, now, first, 3).crews.values()
        for staffing in staffing_in(crew)
        for duty in crew.shifts
        if duty.role == staffing.role
    }
