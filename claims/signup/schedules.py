"""This module loads each person's schedule as it would be if every draft were published."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cache
from itertools import chain
from statistics import mode

from django.db.models import Q

from claims.planning.grid.sketch import DAY, slot_of
from claims.records.placement import Part
from claims.roster.models import DraftShift
from claims.rules.commitments import Commitments, Progress
from claims.rules.facts import JobRequirements, Nurse, Slot
from claims.rules.kinds import FLOOR, WITH_PATIENTS
from claims.rules.needs import length_of
from claims.rules.policy import Policy
from claims.rules.verdict import Verdict, judge
from claims.signup.spots import needed_times
from claims.staff.formats.local_time import Hours, Span
from claims.staff.models import Membership, Unit
from claims.swaps.schedules import REACH, Bookings

HOUR = timedelta(hours=1)
NOT_SAVED = -(2**62)  # This stands in for the id of a draft shift that has none yet.


@dataclass(eq=False)
class NurseSchedule:
    """A draft shift's slot has the negative of the draft shift's id."""

    member: Membership
    unit: Unit
    policy: Policy
    commitments: Commitments
    nurse: Nurse
    lengths: dict[Part, timedelta]  # of the shifts that their role is needed for, in whole hours
    other_homes: Collection[str]  # the names of the other units whose staff they are on

    @property
    def shifts_here(self) -> list[Slot]:
        return [slot for slot in self.nurse.shifts if slot.shift_id and slot.unit == self.unit.name]

    @property
    def usual_part(self) -> Part | None:
        """Return their usual shift if the unit needs it, or else the one that they mostly have."""
        if (stated := Part.named(self.member.usual_shift)) in self.lengths:
            return stated
        starts = (slot.starts_at for slot in self.shifts_here if slot.kind in WITH_PATIENTS)
        parts = [Part.at(self.unit.clock.local(start).hour) for start in starts]
        needed = [part for part in parts if part in self.lengths]
        return mode(needed) if needed else None

    @property
    def progress(self) -> Progress:
        """Count a shift that they floated, but not one on another unit of their own."""
        lengths, shifts = self.lengths, self.nurse.shifts
        return self.commitments.progress(
            [slot for slot in shifts if slot.shift_id and slot.unit not in self.other_homes],
            self.unit.clock,
            fte=self.member.fte,
            shift_length=lengths.get(self.usual_part or min(lengths, default=Part.DAY), 12 * HOUR),
            leave=self.nurse.leave,
        )

    def slot_for(self, hours: Hours, kind: str = FLOOR) -> Slot:
        return _draft_slot(self.unit, hours, NOT_SAVED, kind)

    def verdict(self, slot: Slot, *, role: str = "", instead_of: Slot | None = None) -> Verdict:
        """Run the rules of a claim, as if the shift that it replaces had never been there."""
        nurse = self._without(instead_of) if instead_of else self.nurse
        job = JobRequirements(role or nurse.role, unit=self.unit.name)
        return judge(nurse, slot, job, self.policy, self.unit.clock)

    def add(self, slot: Slot) -> None:
        self.nurse = replace(self.nurse, shifts=(*self.nurse.shifts, slot))

    def drop(self, slot: Slot) -> None:
        self.nurse = self._without(slot)

    def _without(self, slot: Slot) -> Nurse:
        return replace(self.nurse, shifts=tuple(kept for kept in self.nurse.shifts if kept != slot))


def schedules_of(
    unit: Unit,
    members: Sequence[Membership],
    commitments: Commitments,
    *,
    with_drafts: bool = True,
    reach: timedelta = REACH,  # around the period; the default is as much as the rules need
) -> dict[int, NurseSchedule]:
    """Return the members' shifts, pending claims and time off on all units, by person id."""
    people = [member.person_id for member in members]
    clock, policy = unit.clock, Policy.of(unit.rules)
    start, end = clock.instant(commitments.first), clock.instant(commitments.last + DAY)
    bookings = Bookings(people, start, end, reach=reach)
    around = Span(start - reach, end + reach)
    drafted, edited = _drafts(unit, people, around) if with_drafts else ({}, set())
    lengths = cache(lambda role: _shift_lengths(unit, role))
    slots = chain(*bookings.slots.values(), *drafted.values())
    homes = _other_homes(unit, people) if any(slot.unit != unit.name for slot in slots) else {}
    found = {}
    for member in members:
        nurse = bookings.nurse(member)
        kept = (slot for slot in nurse.shifts if slot.shift_id not in edited)
        nurse = replace(nurse, shifts=(*kept, *drafted.get(member.person_id, ())))
        found[member.person_id] = NurseSchedule(
            member,
            unit,
            policy,
            commitments,
            nurse,
            lengths(member.role.name),
            homes.get(member.person_id, ()),
        )
    return found


def _drafts(unit: Unit, people: list[int], hours: Span) -> tuple[dict[int, list[Slot]], set[int]]:
    """Return people's draft shifts, and the ids of their shifts that this unit's draft edits."""
    rows = DraftShift.objects.filter(
        Q(holder__in=people) | Q(was_for__in=people),
        Q(starts_at__range=hours) | Q(shift__isnull=False),
    ).order_by("pk")
    columns = "pk", "unit", "holder", "shift", "removes", "kind", "starts_at", "ends_at"
    units, drafted, edited = {unit.pk: unit}, defaultdict(list), set()
    for pk, unit_id, holder_id, shift_id, removes, kind, start, end in rows.values_list(*columns):
        if unit_id not in units:
            units[unit_id] = Unit.objects.get(pk=unit_id)
        if shift_id and unit_id == unit.pk:
            edited.add(shift_id)
        if holder_id and not removes:
            drafted[holder_id].append(_draft_slot(units[unit_id], Span(start, end), -pk, kind))
    return drafted, edited


def _other_homes(unit: Unit, people: list[int]) -> dict[int, list[str]]:
    members = Membership.objects.current().filter(person__in=people).exclude(unit=unit)
    found = defaultdict(list)
    for person_id, name in members.values_list("person", "unit__name"):
        found[person_id].append(name)
    return found


def _draft_slot(unit: Unit, hours: Hours, shift_id: int, kind: str) -> Slot:
    day = unit.clock.date_of(hours.starts_at)
    return Slot(*slot_of(unit, hours)[:3], shift_id, day, kind, unit.name, unit.timezone)


def _shift_lengths(unit: Unit, role: str) -> dict[Part, timedelta]:
    """A half hour of handover is not counted, so that 0.9 FTE is three twelves either way."""
    return {
        part: max(length_of(*times) // HOUR, 1) * HOUR
        for on_weekday in reversed(needed_times(unit, role))
        for part, times in on_weekday.items()
    }
