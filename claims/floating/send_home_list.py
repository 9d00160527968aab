"""This module lists whom to send home when a unit is overstaffed, in order and with reasons."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from claims.floating.extra_shifts import extra_among
from claims.records.absences import low_census_hours
from claims.records.crews import Duty
from claims.roster.models import Shift
from claims.roster.parts import remaining_hours
from claims.rules.facts import worked
from claims.rules.filling import Filling, Group, describe_seniority
from claims.rules.overtime import Timesheet
from claims.rules.policy import Policy
from claims.staff.employment import Employment
from claims.staff.formats.local_time import Span, hours
from claims.staff.models import Membership, Unit
from claims.swaps.guests import holders_as_members
from claims.swaps.judging import Judge
from claims.swaps.models import Away, CallOff, Volunteer

LOOKBACK = timedelta(days=183)
GROUPS = {
    Group.AGENCY: "Agency",
    Group.OVERTIME: "On overtime",
    Group.VOLUNTEERS: "Volunteered",
    Group.EXTRA: "On an extra shift",
    Group.PER_DIEM: "Per diem",
}


@dataclass(frozen=True)
class Candidate:
    shift: Shift
    groups: list[Group]  # in the unit's order
    has_volunteered: bool
    lost: timedelta
    hired_on: date | None
    must_stay_for: list[str]  # qualifications
    orientees: list[str]  # who would be without their preceptor
    is_in_charge: bool

    @property
    def reasons(self) -> str:
        says = [
            *["In charge"] * self.is_in_charge,
            *(f"Preceptor for {name}" for name in self.orientees),
            *(GROUPS[group] for group in self.groups),
            f"{hours(self.lost)} of low census in the last 6 months",
            describe_seniority(self.hired_on),
        ]
        return f"{'. '.join(says)}."


def whom_to_send_home(unit: Unit, duties: Sequence[Duty], now: datetime) -> list[Candidate]:
    """Return the candidates in the order to send them home. Those who must stay come last."""
    unfinished = unit.shifts.filter(pk__in=[duty.pk for duty in duties], ends_at__gt=now)
    # Accepting a call-off with no cover does the same for the count, and records it as a sick call.
    unfinished = unfinished.exclude(pk__in=CallOff.objects.shift_ids(now))
    shifts = list(unfinished.exclude(holder=None).select_related("holder", "role"))
    members = holders_as_members(unit, {shift.holder_id or 0 for shift in shifts})
    if not members:
        return []
    judge, lost = Judge(list(members.values()), shifts, claimed_at=None), hours_lost(unit, now)
    order = Filling.of(unit.filling).send_home_order
    wholes = {shift.whole_id for shift in shifts}
    volunteers = set(
        Volunteer.objects.filter(whole_id__in=wholes).values_list("person", "whole_id")
    )
    posted = {duty.pk for duty in duties if duty.is_posted}
    extra = extra_among(unit, shifts)

    def as_candidate(shift: Shift, member: Membership) -> Candidate:
        person = member.person
        has_volunteered = (person.pk, shift.whole_id) in volunteers
        is_in = {
            Group.AGENCY: person.employment == Employment.AGENCY,
            Group.OVERTIME: _is_overtime(judge, member, shift),
            Group.VOLUNTEERS: has_volunteered or shift.pk in posted,
            Group.EXTRA: shift in extra,
            Group.PER_DIEM: person.employment == Employment.PER_DIEM,
        }
        groups = [Group(name) for name in order if is_in[Group(name)]]
        needed_for = list(judge.qualifications_lost_without(shift, *remaining_hours(shift, now)))
        return Candidate(
            shift,
            groups,
            has_volunteered,
            lost[person.pk],
            person.hired_on,
            must_stay_for=needed_for,
            orientees=judge.orientees_with(shift, remaining_hours(shift, now)),
            is_in_charge=shift.made_charge_id == person.pk,
        )

    def rank(candidate: Candidate) -> tuple[object, ...]:
        group = order.index(candidate.groups[0]) if candidate.groups else len(order)
        newest_first = date.max - (candidate.hired_on or date.max)
        return (
            bool(candidate.must_stay_for),
            candidate.is_in_charge or bool(candidate.orientees),
            group,
            candidate.lost,
            newest_first,
            -(candidate.shift.holder_id or 0),
        )

    found = [
        as_candidate(shift, members[pk])
        for shift in shifts
        if (pk := shift.holder_id) in members and pk
    ]
    return sorted(found, key=rank)


def already_off(unit: Unit, now: datetime) -> list[Away]:
    """Return those who are sent home, now or later, and have no other work then."""
    off = unit.away.in_force(now).idle(now)
    return list(off.select_related("person", "shift__role").order_by("starts_at", "pk"))


def hours_lost(unit: Unit, now: datetime) -> dict[int, timedelta]:
    """Map person ids to their hours lost in the last six months, plus any arranged ahead."""
    lost: dict[int, timedelta] = defaultdict(timedelta)
    for absence in low_census_hours(unit, now - LOOKBACK):
        lost[absence.person_id] += Span.of(absence).length
    return lost


def _is_overtime(judge: Judge, member: Membership, shift: Shift) -> bool:
    """Say whether the member would have less overtime without this shift."""
    own_slots = worked(slot for slot in judge.nurse(member).shifts if slot.shift_id)
    policy, clock = Policy.of(member.unit.rules), member.unit.clock
    with_shift, without_shift = (
        Timesheet(slots, policy, clock).overtime(on_8_80=member.on_8_80)
        for slots in (own_slots, [slot for slot in own_slots if slot.shift_id != shift.pk])
    )
    return with_shift > without_shift
