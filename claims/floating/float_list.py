"""These queries list whom to float to a unit, and who is away from a unit."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import NamedTuple

from django.db.models import Exists, F, Max, OuterRef, Q

from claims.records.sparing import Loss, loss_without
from claims.records.staffing import Staffing, rosters_for
from claims.roster.models import Leave, Shift
from claims.roster.parts import remaining_hours, shortest_part
from claims.rules.filling import NEVER
from claims.rules.headcount import Stretch
from claims.rules.kinds import ON_CALL
from claims.rules.verdict import Verdict
from claims.staff.formats.local_time import Span
from claims.staff.formats.names import role_key
from claims.staff.models import Role, Unit
from claims.swaps.guests import members_or_guests
from claims.swaps.judging import Judge
from claims.swaps.models import Away, CallOff

SHORTEST_FLOAT = timedelta(hours=1)
DAYS_COUNTED = 2  # enough for the longest shift


@dataclass(frozen=True)
class Floater:
    shift: Shift
    hours: Span
    is_cleared: bool  # also on the staff of the receiving unit
    loss: Loss  # to the home unit, in those hours
    last_floated: datetime | None
    verdict: Verdict

    @property
    def rank(self) -> tuple[object, ...]:
        """Return a sort key. The turn goes to whoever floated longest ago, then the newest hire."""
        hired_on = self.shift.holder.hired_on if self.shift.holder else None
        turn = self.last_floated or NEVER, date.max - (hired_on or date.max)
        must_stay = bool(self.loss.only_charge or self.loss.qualifications)
        is_flagged, spare = bool(self.verdict.flagged_for), min(self.loss.spare, 1)
        return must_stay, is_flagged, not self.is_cleared, -spare, *turn


def floaters(
    to: Unit, role: Role, window: Span, units: Iterable[Unit], now: datetime
) -> list[Floater]:
    """Return the nurses who work on `units` during `window` and could be floated, best first."""
    if now >= window.ends_at:
        return []
    window = remaining_hours(_with_handover(to, role, window), now)
    others = {unit.pk: unit for unit in units if unit != to}
    roles = {role_key(name) for name in [role.name, *role.covered_by]}
    at_work = Shift.objects.during(*window).filter(unit__in=others).exclude(holder=None)
    at_work = at_work.on_the_floor().filter(holder__locked_out_at=None)
    at_work = at_work.exclude(pk__in=CallOff.objects.shift_ids(now))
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
    losses = _losses(shifts, others, now)
    found = []
    for shift, hours in shifts:
        if (member := members.get(shift.holder_id or 0)) and (loss := losses.get(shift.pk)):
            shift.unit, slot = others[shift.unit_id], Shift(unit=to, role=role)
            slot.set_hours(*hours)
            slot.workday = shift.workday
            verdict = judge.taking(member, slot, gives_up=shift.slot.part(*hours))
            last_floated = last.get(member.person_id)
            found.append(Floater(shift, hours, not member.is_guest, loss, last_floated, verdict))
    return sorted(found, key=lambda floater: floater.rank)


class HomeNotice(NamedTuple):
    """This is what a float would do to the nurse's own unit."""

    hours: Span
    gaps: list[Stretch]  # in the nurse's role, after the float
    has_no_spare: bool  # A unit that has set no need then has no gap, but still loses a nurse.
    only_charge: list[Span]


def home_notice(shift: Shift, part: Span | None, now: datetime) -> HomeNotice | None:
    if now >= (part or shift).ends_at:
        return None
    unit, hours = shift.unit, remaining_hours(part or shift, now)
    first = unit.clock.date_of(hours.starts_at)
    before = Staffing(unit, now, first, DAYS_COUNTED)
    duty = next((duty for duty in before.shifts if duty.pk == shift.pk and duty.holder_id), None)
    if duty is None:
        return None
    loss = loss_without(before, duty, hours)
    gaps = [stretch for stretch in before.if_away(duty, hours).during(hours) if stretch.short]
    return HomeNotice(hours, gaps, loss.spare < 1, loss.only_charge)


def away_from_or_to(unit_id: int, now: datetime) -> list[Away]:
    return _away_with_details(Q(unit=unit_id) | Q(to_unit=unit_id), now)


def floats_in_force(now: datetime) -> list[Away]:
    return _away_with_details(Q(to_unit__isnull=False), now)


def _away_with_details(which: Q, now: datetime) -> list[Away]:
    away = Away.objects.in_force(now).filter(which)
    if not away.exists():  # This avoids the expensive query when nobody is away.
        return []
    # Someone who has left the hospital is listed only while they are still at work.
    listed = away.with_work_status(now).filter(Q(is_working=True) | Q(person__is_active=True))
    on_call = Shift.objects.standing().filter(
        kind=ON_CALL, holder=OuterRef("person"), workday=OuterRef("shift__workday"), ends_at__gt=now
    )
    day_off = Leave.objects.filter(person=OuterRef("person"), day=OuterRef("shift__workday"))
    detailed = listed.annotate(is_on_call=Exists(on_call), is_out=Exists(day_off))
    return list(detailed.select_related("person", "unit", "to_unit").order_by("starts_at", "pk"))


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


def _with_handover(unit: Unit, role: Role, gap: Span) -> Span:
    """Widen a gap to an open shift's own hours, if they differ only by the handover."""
    handover = unit.handover
    open_shifts = list(unit.shifts.during(*gap).on_the_floor().filter(holder=None, role=role))
    starts = (
        shift.starts_at for shift in open_shifts if gap.starts_at - shift.starts_at <= handover
    )
    ends = (shift.ends_at for shift in open_shifts if shift.ends_at - gap.ends_at <= handover)
    return Span(min([gap.starts_at, *starts]), max([gap.ends_at, *ends]))


def _losses(
    shifts: list[tuple[Shift, Span]], units: dict[int, Unit], now: datetime
) -> dict[int, Loss]:
    """Map each shift's id to what its unit would lose, in one set of queries for all the units."""
    hours = {shift.pk: lent for shift, lent in shifts}
    start = min(lent.starts_at for lent in hours.values())
    homes = {units[shift.unit_id] for shift, _ in shifts}
    firsts = {unit: unit.clock.date_of(start) for unit in homes}
    rosters = rosters_for(firsts, now, DAYS_COUNTED)
    losses: dict[int, Loss] = {}
    for unit, first in firsts.items():
        staffing = Staffing(unit, now, first, DAYS_COUNTED, rosters=rosters)
        lent = (duty for duty in staffing.shifts if duty.pk in hours)
        losses |= {duty.pk: loss_without(staffing, duty, hours[duty.pk]) for duty in lent}
    return losses
