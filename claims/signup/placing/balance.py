"""A balance is a period in memory: who has which shifts, and what each crew still lacks."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cache

from claims.planning.grid.sketch import DAY, week_of
from claims.records.placement import CrewKey, Part
from claims.records.staffing import Staffing
from claims.roster.models import SignUp
from claims.roster.wishes import wishlists_for_offers
from claims.rules.commitments import Minimum, Progress
from claims.rules.facts import Slot
from claims.rules.fitness import has_qualification
from claims.rules.headcount import tightest
from claims.rules.kinds import FLOOR, ORIENTATION
from claims.rules.wishes import Wish, Wishlist
from claims.signup.schedules import NurseSchedule
from claims.signup.spots import Spot, coverage_with, roles_with_needs, spots_for
from claims.signup.tallies import Tallies, worked_last_time
from claims.staff.formats.local_time import Span
from claims.staff.models import Membership


@dataclass(eq=False)
class Placement:
    """This is a shift that may be moved: a nurse's pick, or one that is being proposed."""

    candidate: "Candidate"
    slot: Slot
    spot: Spot | None  # None if it fills no need
    pick: Slot | None = None  # the pick that it began as
    why: str = ""  # what made this person's shift change; empty for a pick that is left alone
    need: str = ""  # what made this the day

    @property
    def day(self) -> date:
        return self.slot.day(self.candidate.schedule.unit.clock)


@dataclass(eq=False)
class Candidate:
    member: Membership
    schedule: NurseSchedule
    wishlist: Wishlist
    progress: Progress
    times_moved: int
    turn: int
    placements: list[Placement] = field(default_factory=list)
    orientees: list["Candidate"] = field(default_factory=list)
    ruled_out: set[Spot] = field(default_factory=set)  # until they lose a shift

    @property
    def order_to_move(self) -> tuple[int, int, int]:
        """Whoever has been moved least goes first, and then whoever picked in a later group."""
        return self.times_moved, -self.turn, self.member.pk

    @property
    def owed(self) -> int:
        """Return the floor shifts that they owe. An orientee keeps a share for orientation."""
        until, commitments = self.member.orienting_until, self.schedule.commitments
        shifts, dates = self.progress.shifts, commitments.dates
        if not until or until < commitments.first:
            return shifts.owed
        has = sum(
            slot.kind == FLOOR and slot.workday in dates for slot in self.schedule.shifts_here
        )
        share = (shifts.due or 0) * sum(day > until for day in dates) // len(dates)
        return max(min(shifts.owed, share - has), 0)

    def minimums_met_on(self, day: date) -> list[Minimum]:
        days_for = self.schedule.commitments.days_for
        return [minimum for minimum in self.progress.unmet if day in days_for[minimum]]

    def fits(self, slot: Slot, instead_of: Slot | None = None) -> bool:
        """Return whether they are free and willing, and the rules have nothing at all to say."""
        nurse, clock = self.schedule.nurse, self.schedule.unit.clock
        day = slot.day(clock)
        return (
            day not in nurse.leave
            and not any(other.day(clock) == day for other in nurse.shifts)
            and clock.last_date(slot) not in self.wishlist.asked_off
            and self.wishlist.about(slot, clock) != Wish.CANNOT
            and not self.schedule.verdict(slot, instead_of=instead_of).findings
        )

    def may_take(self, spot: Spot) -> bool:
        if spot not in self.ruled_out and not self.fits(self.schedule.slot_for(spot.hours)):
            self.ruled_out.add(spot)
        return spot not in self.ruled_out


class Balance:
    def __init__(self, signup: SignUp, now: datetime) -> None:
        unit = signup.unit
        self.clock, self.now = unit.clock, now
        staffing = coverage_with(signup, unit.draft_shifts.all(), now).staffing
        self.spots = {role: spots_for(signup, staffing, role) for role in roles_with_needs(unit)}
        self.holders: dict[Spot | None, list[Placement]] = defaultdict(list)
        self.dropped: list[Placement] = []
        self._lacking = _qualifications_lacking(staffing)
        self._worked_last_time = worked_last_time(unit, signup.first, signup.last)
        self._week_of = cache(lambda day: week_of(unit, day))

        members = list(unit.memberships.current().with_details().order_by("pk"))
        tallies = Tallies(unit, members, signup.commitments, signup)
        wishlists = wishlists_for_offers(tallies.schedules, signup.first - DAY, signup.last)
        self.everyone = {
            pk: Candidate(
                member,
                tallies.schedules[pk],
                wishlists[pk],
                progress,
                times_moved or 0,
                signup.turn_of(member.signup_group),
            )
            for pk, (member, progress, times_moved, _) in tallies.standings.items()
        }
        for candidate in self.everyone.values():
            if preceptor := self.everyone.get(candidate.member.preceptor_id or 0):
                preceptor.orientees.append(candidate)
            for slot in self.coming_floor_shifts(candidate):
                if -(slot.shift_id or 0) in tallies.picked:
                    crew = slot.day(self.clock), Part.at(self.clock.local(slot.starts_at).hour)
                    spot = self.spots.get(candidate.member.role.name, {}).get(crew)
                    self._hold(Placement(candidate, slot, spot, pick=slot))

    # Choosing

    @property
    def available(self) -> list[Candidate]:
        """Return those who may be given a shift."""
        return [
            candidate
            for candidate in self.everyone.values()
            if candidate.member.takes_shifts and not candidate.member.person.locked_out_at
        ]

    def coming_floor_shifts(self, candidate: Candidate) -> list[Slot]:
        dates = candidate.schedule.commitments.dates
        shifts = (slot for slot in candidate.schedule.shifts_here if slot.kind == FLOOR)
        return [slot for slot in shifts if slot.starts_at > self.now and slot.workday in dates]

    def spots_for(self, candidate: Candidate) -> list[Spot]:
        """Return the spots of their role on their usual shift."""
        part, spots = candidate.schedule.usual_part, self.spots.get(candidate.member.role.name, {})
        return [spot for spot in spots.values() if part in {None, spot.part}]

    def neediest_first(self, candidate: Candidate) -> list[Spot]:
        """Return the spots that are short, on days that they do not work, best first."""
        worked = {slot.day(self.clock) for slot in candidate.schedule.shifts_here}
        in_week = Counter(map(self._week_of, worked))

        def merits(spot: Spot) -> tuple[float, ...]:
            return (
                len(candidate.minimums_met_on(spot.day)),
                self.brings_missing_qualification(candidate, spot),
                candidate.member.person_id not in self._worked_last_time.get(spot.day, ()),
                spot.left / max(spot.needed, 1),
                candidate.wishlist.about(spot.hours, self.clock) == Wish.EXTRA,
                -in_week[self._week_of(spot.day)],
                spot.day - DAY in worked or spot.day + DAY in worked,
            )

        short = (
            spot for spot in self.spots_for(candidate) if spot.left > 0 and spot.day not in worked
        )
        return sorted(short, key=merits, reverse=True)

    # Checking

    def is_movable(self, placement: Placement) -> bool:
        """A preceptor stays with their orientee, and a crew keeps a qualification that it needs."""
        candidate, spot = placement.candidate, placement.spot
        beside = (
            shift for orientee in candidate.orientees for shift in orientee.schedule.shifts_here
        )
        if any(
            shift.kind == ORIENTATION and placement.slot.clashes_with(shift) for shift in beside
        ):
            return False
        is_needed = spot and self._brings(candidate, spot, short_by=0)
        return candidate.member.takes_shifts and not is_needed

    def may_move(self, placement: Placement, spot: Spot) -> bool:
        """Losing a shift in another week seldom helps, so the rules are not asked about that."""
        candidate = placement.candidate
        for minimum, days in candidate.schedule.commitments.days_for.items():
            done, due = candidate.progress.minimums[minimum]
            if placement.day in days and spot.day not in days and done <= (due or 0):
                return False
        if not self.is_same_week(placement, spot) and not candidate.may_take(spot):
            return False
        return candidate.fits(candidate.schedule.slot_for(spot.hours), instead_of=placement.slot)

    def brings_missing_qualification(self, candidate: Candidate, spot: Spot) -> bool:
        """Return whether a crew is short of a qualification that they have."""
        return bool(self._brings(candidate, spot, short_by=1))

    def is_same_week(self, placement: Placement, spot: Spot) -> bool:
        return self._week_of(placement.day) == self._week_of(spot.day)

    def _brings(self, candidate: Candidate, spot: Spot, *, short_by: float) -> list[str]:
        """Return their qualifications that a crew needs, and is short of by at least this many."""
        own = candidate.schedule.nurse.qualifications
        return [
            name
            for name, short in (self._lacking[spot.day, spot.part].items() if own else ())
            if short >= short_by and has_qualification(own, name, spot.hours.ends_at, self.clock)
        ]

    # Changing

    def add(self, candidate: Candidate, spot: Spot, why: str) -> None:
        slot = candidate.schedule.slot_for(spot.hours)
        self.put(Placement(candidate, slot, spot, why=why, need=self._need_at(candidate, spot)))

    def move(self, placement: Placement, spot: Spot, why: str) -> None:
        """Move a shift. One that has already been proposed keeps its first reason."""
        candidate = placement.candidate
        if not placement.why:
            placement.why = why
            candidate.times_moved += 1
        self._lift(placement)
        placement.slot, placement.spot = candidate.schedule.slot_for(spot.hours), spot
        placement.need = self._need_at(candidate, spot)
        self.put(placement)

    def drop(self, placement: Placement, why: str) -> None:
        self._lift(placement)
        placement.why = why
        placement.candidate.times_moved += 1
        self.dropped.append(placement)

    def put(self, placement: Placement) -> None:
        self._hold(placement)
        placement.candidate.schedule.add(placement.slot)
        self._count(placement, +1)

    def _lift(self, placement: Placement) -> None:
        candidate = placement.candidate
        candidate.placements.remove(placement)
        self.holders[placement.spot].remove(placement)
        candidate.schedule.drop(placement.slot)
        candidate.ruled_out.clear()
        self._count(placement, -1)

    def _hold(self, placement: Placement) -> None:
        placement.candidate.placements.append(placement)
        self.holders[placement.spot].append(placement)

    def _count(self, placement: Placement, change: int) -> None:
        candidate, spot = placement.candidate, placement.spot
        candidate.progress = candidate.schedule.progress
        if spot:
            spot.room -= change
            for name in self._brings(candidate, spot, short_by=float("-inf")):
                self._lacking[spot.day, spot.part][name] -= change

    def _need_at(self, candidate: Candidate, spot: Spot) -> str:
        names = self._brings(candidate, spot, short_by=1)
        lacks = "".join(f", and lacked {name}" for name in names)
        return f"{spot} was {spot.left} {spot.role} short{lacks}."


def _qualifications_lacking(staffing: Staffing) -> dict[CrewKey, dict[str, int]]:
    """For each crew, return how many it lacks of each qualification that it needs."""
    found: dict[CrewKey, dict[str, int]] = defaultdict(dict)
    for need, start, end in staffing.dated_needs:
        count = None if need.role else staffing.of_qualification(need.qualification)
        if count and (stretch := tightest(count.during(Span(start, end)))):
            crew = staffing.clock.date_of(start), Part.at(need.start.hour)
            found[crew][need.qualification] = stretch.needed - stretch.scheduled
    return found
