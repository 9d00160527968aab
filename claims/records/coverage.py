"""Coverage counts each of a unit's crews, and finds the gaps in them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from functools import cache, cached_property
from typing import NamedTuple

from claims.records.crews import Crew, Duty, Gap, is_leftover
from claims.records.placement import CrewKey, Part, Placement
from claims.records.rosters import Rosters
from claims.records.staffing import DatedNeed, Staffing, rosters_for, working_day
from claims.rules.headcount import Headcount, Stretch, tightest
from claims.rules.needs import Need
from claims.staff.formats.local_time import Span, joined
from claims.staff.models import Unit

DAYS_SHOWN = 14
NEXT_WITHIN = timedelta(hours=12)


class CountRow(NamedTuple):
    """A grid has this row for one role or qualification in one part of the day."""

    who: str
    is_role: bool
    part: Part
    counts: list[Stretch | None]  # each day's tightest stretch

    @property
    def label(self) -> str:
        return f"{self.who} {self.part.plural}"


class Coverage:
    def __init__(
        self,
        unit: Unit,
        now: datetime,
        first: date,
        days: int = DAYS_SHOWN,
        *,
        planned: Iterable[Duty] | None = None,  # used instead of the published shifts
        rosters: Rosters | None = None,  # shared with other units
    ) -> None:
        self.unit, self.clock, self.now = unit, unit.clock, now
        self.staffing = Staffing(unit, now, first, days, planned=planned, rosters=rosters)
        self.dates, self.needs = self.staffing.dates, self.staffing.needs
        self.handover = unit.handover
        self.placed = Placement(self.staffing, self.clock, self.handover)

    @classmethod
    def of_units(cls, units: Sequence[Unit], now: datetime, days: int) -> list["Coverage"]:
        """Load each unit's coverage from its current working day, in one set of queries."""
        if not units:
            return []
        firsts = {unit: working_day(unit.clock, now) for unit in units}
        rosters = rosters_for(firsts, now, days)
        return [cls(unit, now, first, days, rosters=rosters) for unit, first in firsts.items()]

    # Crews

    @cached_property
    def crews(self) -> dict[CrewKey, Crew]:
        placed = self.placed
        crews = {
            key: self._crew(key, placed.shifts[key], placed.needs[key], placed.others[key])
            for key in sorted({*placed.keys, *placed.others})
            if key[0] in self.dates
        }
        return {key: crew for key, crew in crews.items() if crew.has_counts or crew.others}

    @cached_property
    def duties(self) -> list[Duty]:
        """Return the floor shifts in order, with each crew's charge nurse marked."""
        in_charge = {
            duty.pk: duty for crew in self.placed.shifts.values() for duty in crew if duty.in_charge
        }
        return [in_charge.get(duty.pk, duty) for duty in self.staffing.shifts]

    def key_on_now(self, role: str) -> CrewKey | None:
        """Return the crew that a role's count is for right now."""
        keys = (key for key in self.placed.keys if key[0] <= self.dates[0])
        on_now = [
            key
            for key in keys
            if any(
                hours.starts_at <= self.now < hours.ends_at for hours in self.hours_of(key, role)
            )
        ]
        return max(on_now, key=lambda key: len(self.placed.shifts[key]), default=None)

    def hours_of(self, key: CrewKey, role: str) -> list[Span]:
        """Return the hours for which a crew's role is counted."""
        needs, shifts = (
            _hours_by_need(self.placed.needs[key]),
            _hours_by_role(self.placed.shifts[key]),
        )
        hours = needs[role, True] or shifts[role, True]
        return joined(map(self.staffing.of_role(role).counted, hours))

    @property
    def on_now(self) -> Crew:
        now, staffing = self.now, self.staffing
        present = [shift for shift in self.duties if shift.starts_at <= now < shift.ends_at]
        others = [shift for shift in staffing.others if shift.starts_at <= now < shift.ends_at]
        gaps = [gap for gap in self._gaps if gap.stretch.starts_at <= now]
        roles = {
            role: [gap.stretch for gap in gaps if gap.is_role and gap.who == role]
            or staffing.of_role(role).between(now, now + timedelta.resolution)
            for role in staffing.roles
        }
        at_work = {shift.role for shift in present}
        counted = {role: found for role, found in roles.items() if found or role in at_work}
        lacking = {gap.who: [gap.stretch] for gap in gaps if not gap.is_role}
        return Crew(now, now, present, counted, lacking, others)

    @property
    def up_next(self) -> list[Crew]:
        """Return every crew that starts soon, so that one early starter hides no other crew."""
        coming = []
        for key in self.placed.keys:
            shifts = [shift for shift in self.placed.shifts[key] if shift.starts_at > self.now]
            needs = [dated for dated in self.placed.needs[key] if dated.starts_at > self.now]
            if shifts or any(dated.need.role for dated in needs):
                others = [duty for duty in self.placed.others[key] if duty.starts_at > self.now]
                coming.append((_first_start(shifts, needs), (key, shifts, needs, others)))
        coming.sort(key=lambda entry: entry[0])
        soon = [entry for entry in coming if entry[0] <= self.now + NEXT_WITHIN] or coming[:1]
        return [self._crew(*members) for _, members in soon]

    # Grids

    @property
    def parts(self) -> list[Part]:
        parts = {part for (_, part), crew in self.crews.items() if crew.has_counts}
        return sorted(parts) or [Part.DAY, Part.NIGHT]

    @property
    def grid(self) -> list[tuple[date, list[Crew]]]:
        parts, nobody = self.parts, Crew(self.now, self.now)
        return [
            (day, [self.crews.get((day, part), nobody) for part in parts]) for day in self.dates
        ]

    @property
    def count_rows(self) -> list[CountRow]:
        """Return a row for each role in each part of the day, and for what qualifications lack."""
        rows, nobody = [], Crew(self.now, self.now)
        for part in self.parts:
            crews = [self.crews.get((day, part), nobody) for day in self.dates]
            for role in self.staffing.roles:
                counts = [tightest(crew.roles.get(role, ())) for crew in crews]
                if any(counts):
                    rows.append(CountRow(role, True, part, counts))
            for name in self.staffing.qualifications:
                counts = [tightest(crew.qualifications.get(name, ())) for crew in crews]
                if any(count.short for count in counts if count):
                    rows.append(CountRow(name, False, part, counts))
        return rows

    # Gaps

    @property
    def gaps(self) -> list[Gap]:
        """Return the gaps on these dates that break a need and are not over."""
        return [gap for gap in self._gaps if gap.breaks_need and gap.day >= self.dates[0]]

    def gaps_on(self, day: date) -> list[Gap]:
        """Return one day's gaps that are not over, including open shifts with no need."""
        return [gap for gap in self._gaps if gap.day == day]

    def gaps_within(self, ahead: timedelta) -> list[Gap]:
        """Return the gaps that have begun or begin soon, including open shifts with no need."""
        return [gap for gap in self._gaps if gap.stretch.starts_at < self.now + ahead]

    def unmet(self, *, roles_within: timedelta, qualifications_within: timedelta) -> list[Gap]:
        """Return the gaps that would remain even if every open shift were filled."""
        if_filled = cache(self.staffing.if_filled)

        def would_remain(gap: Gap) -> bool:
            start, end = max(gap.stretch.starts_at, self.now), gap.stretch.ends_at
            return any(stretch.short for stretch in if_filled(gap.who).between(start, end))

        found = [gap for gap in self.gaps_within(roles_within) if gap.is_role and would_remain(gap)]
        found += (gap for gap in self.gaps_within(qualifications_within) if not gap.is_role)
        return sorted(found, key=lambda gap: gap.stretch.starts_at)

    @cached_property
    def _gaps(self) -> list[Gap]:
        """Return every gap that is not over, in order. If crews overlap, the earlier one has it."""
        open_shifts = self.placed.by_crew(
            [duty for duty in self.staffing.shifts if not duty.holder_id]
        )
        found: list[Gap] = []
        listed: dict[tuple[str, bool], list[Stretch]] = defaultdict(list)
        keys = {*open_shifts, *self.placed.needs, *self.placed.adjustments}
        for key in sorted(key for key in keys if key[0] <= self.dates[-1]):
            needed = _hours_by_need(self.placed.needs[key])
            for adjustment in self.placed.adjustments[key]:
                needed[adjustment.role.name, True].append(Span.of(adjustment))
            vacant = _hours_by_role(open_shifts[key])
            for who, is_role in {**needed, **vacant}:
                set_hours, earlier = needed[who, is_role], listed[who, is_role]
                count = self._headcount(who, is_role)
                for stretch in _during(count, [*set_hours, *vacant[who, is_role]]):
                    if stretch.short and stretch.ends_at > self.now:
                        shared = (gap for gap in earlier if gap.ends_at > stretch.starts_at)
                        for hours in Span.of(stretch).without(*shared):
                            earlier.append(Stretch(*hours, stretch.needed, stretch.scheduled))
                            breaks_need = any(map(hours.within, set_hours))
                            found.append(Gap(who, is_role, key[0], earlier[-1], breaks_need))
        ahead = (gap for gap in found if gap.stretch.ends_at > self.now)
        return sorted(ahead, key=lambda gap: gap.stretch.starts_at)

    # Building crews

    def _crew(
        self, key: CrewKey, shifts: list[Duty], needs: list[DatedNeed], others: list[Duty]
    ) -> Crew:
        """Count each role in the hours of the crew's needs, or else in the hours of its shifts."""
        shown = [shift for shift in shifts if not is_leftover(shift, self.now)]
        needed, worked = _hours_by_need(needs), _hours_by_role(shown)
        vacant = _hours_by_role(shift for shift in shown if not shift.holder_id)

        def stretches(who: str, is_role: bool) -> list[Stretch]:
            count, set_hours = self._headcount(who, is_role), needed[who, is_role]
            found = _during(count, set_hours or worked[who, is_role])
            if set_hours and (open_hours := vacant[who, is_role]):
                # An open shift is a gap even in hours that the need does not cover.
                found = [
                    stretch
                    for stretch in _during(count, [*set_hours, *open_hours])
                    if stretch.short or any(hours.within(stretch) for hours in set_hours)
                ]
            ahead = [stretch for stretch in found if stretch.ends_at > self.now]
            return ahead or [stretch for stretch in found if not is_leftover(stretch, self.now)]

        counted = {*needed, *worked}
        roles = [role for role in self.staffing.roles if (role, True) in counted]
        qualifications = [who for who, is_role in needed if not is_role]
        return Crew(
            self.now,
            _first_start(shifts or ([] if needs else others), needs),
            shifts,
            {role: stretches(role, True) for role in roles},
            {name: stretches(name, False) for name in qualifications},
            [duty for duty in others if not is_leftover(duty, self.now)],
            key,
        )

    def _headcount(self, who: str, is_role: bool) -> Headcount:
        return self.staffing.of_role(who) if is_role else self.staffing.of_qualification(who)


def shifts_needed(needs: Iterable[Need], role: str, day: date) -> int:
    """Return how many shifts a day will take, which is the largest need of each of its crews."""
    largest: dict[Part, int] = defaultdict(int)
    for need in needs:
        if need.role == role and need.applies_on(day):
            part = Part.at(need.start.hour)
            largest[part] = max(largest[part], need.count)
    return sum(largest.values())


def _hours_by_need(needs: Iterable[DatedNeed]) -> dict[tuple[str, bool], list[Span]]:
    """Map each role or qualification, and whether it is a role, to the hours of its needs."""
    hours = defaultdict(list)
    for need, start, end in needs:
        hours[need.who, bool(need.role)].append(Span(start, end))
    return hours


def _hours_by_role(shifts: Iterable[Duty]) -> dict[tuple[str, bool], list[Span]]:
    hours = defaultdict(list)
    for role, start, end in sorted({(duty.role, duty.starts_at, duty.ends_at) for duty in shifts}):
        hours[role, True].append(Span(start, end))
    return hours


def _during(count: Headcount, spans: list[Span]) -> list[Stretch]:
    apart = joined(spans) if len(spans) > 1 else spans
    return [stretch for hours in apart for stretch in count.during(hours)]


def _first_start(shifts: list[Duty], needs: list[DatedNeed]) -> datetime:
    return min([*(shift.starts_at for shift in shifts[:1]), *(dated.starts_at for dated in needs)])
