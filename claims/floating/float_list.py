"""Whom to float to a unit, and who is away from one."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db.models import F, Max, Q

from claims.records.coverage import Coverage, working_day
from claims.records.house import staffing_in
from claims.roster.models import Shift
from claims.roster.parts import shortest_part, still_ahead
from claims.rules.filling import NEVER
from claims.rules.verdict import Verdict
from claims.staff.formats.local_time import Span
from claims.staff.formats.names import role_key
from claims.staff.models import Role, Unit
from claims.swaps.guests import members_or_guests
from claims.swaps.judging import Judge
from claims.swaps.models import Away

WORTH_GOING_FOR = timedelta(hours=1)


@dataclass(frozen=True)
class Floater:
    shift: Shift
    hours: Span
    is_cleared: bool  # she is on that unit's staff too
    spare: int  # of her role, on her own unit then; below zero if it is short
    last_floated: datetime | None
    verdict: Verdict

    @property
    def rank(self) -> tuple[object, ...]:
        """Whose turn it is: the longest since she floated, and then the newest."""
        hired_on = self.shift.holder.hired_on if self.shift.holder else None
        turn = self.last_floated or NEVER, date.max - (hired_on or date.max)
        return bool(self.verdict.flagged_for), not self.is_cleared, self.spare < 1, *turn


def floaters(
    to: Unit, role: Role, window: Span, units: Iterable[Unit], now: datetime
) -> list[Floater]:
    """Those at work on these units then, best first."""
    if now >= window.ends_at:
        return []
    window, others = still_ahead(window, now), {one.pk: one for one in units if one != to}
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
    spare = {pk: _spare_by_shift(others[pk], window, now) for pk in {s.unit_id for s, _ in shifts}}
    found = []
    for shift, hours in shifts:
        if member := members.get(shift.holder_id or 0):
            shift.unit, slot = others[shift.unit_id], Shift(unit=to, role=role)
            slot.set_hours(*hours)
            verdict = judge.taking(member, slot, gives_up=shift).without("leave")
            has = spare[shift.unit_id].get(shift.pk, 0)
            last_floated = last.get(member.person_id)
            found.append(Floater(shift, hours, not member.is_guest, has, last_floated, verdict))
    return sorted(found, key=lambda one: one.rank)


def away_from_or_to(unit_id: int, now: datetime) -> list[Away]:
    return _away_in_full(Q(unit=unit_id) | Q(to_unit=unit_id), now)


def floats_in_force(now: datetime) -> list[Away]:
    return _away_in_full(Q(to_unit__isnull=False), now)


def _away_in_full(which: Q, now: datetime) -> list[Away]:
    away = Away.objects.in_force(now).filter(which)
    if not away.exists():  # This spares the wide query when nobody is away.
        return []
    in_full = away.with_her_work(now).select_related("person", "unit", "to_unit")
    return list(in_full.order_by("starts_at", "pk"))


def why_it_is_off(shift: Shift) -> Away | None:
    """The float or the low census that took these hours off the roster, if one did."""
    if not (shift.cancelled_at and shift.holder_id):
        return None
    hers = shift.unit.away.filter(person=shift.holder_id, shift__in=Shift.objects.pieces_of(shift))
    latest_first = hers.select_related("to_unit").order_by("-pk")
    return next((one for one in latest_first if one.hours_off.covers(shift)), None)


def _hours_to_lend(shift: Shift, window: Span, now: datetime) -> Span | None:
    """What it shares with the window, and any end of it that would be too short to stay for."""
    if not (shared := window.within(shift)) or shared.length < WORTH_GOING_FOR:
        return None
    hers, least = still_ahead(shift, now), shortest_part(shift)
    return Span(
        hers.starts_at if shared.starts_at - hers.starts_at < least else shared.starts_at,
        hers.ends_at if hers.ends_at - shared.ends_at < least else shared.ends_at,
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
