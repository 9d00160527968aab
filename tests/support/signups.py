"""A sign-up on the test floor, and whole floors that are made from a seed."""

import random
from collections import Counter
from datetime import date, time
from decimal import Decimal
from math import ceil

from claims.planning.grid.sketch import DAY, WEEK, week_of
from claims.records.placement import Part
from claims.roster.leave import add_leave
from claims.roster.models import DraftShift, Leave, Wished
from claims.roster.picks import take_spot
from claims.roster.unit_rules import add_need
from claims.rules.commitments import Minimum
from claims.rules.facts import Nurse, Slot
from claims.rules.needs import Need
from claims.rules.overtime import Timesheet
from claims.rules.policy import Policy
from claims.rules.verdict import breaches
from claims.signup.periods import close_signup, open_signup
from claims.signup.picking import give_up, pick
from claims.signup.schedules import schedules_of
from claims.signup.spots import coverage_with, spots_for, spots_to_pick
from claims.staff.changes import OPERATOR
from claims.staff.models import Access, Membership, Person
from claims.staff.units import add_unit, role_named
from notifications.database import database_now

FIRST, LAST = date(2027, 3, 14), date(2027, 3, 27)  # two weeks, from the day that clocks go forward
SUN, MON, TUE, WED, THU, FRI, SAT = (FIRST + offset * DAY for offset in range(7))
TIMES = {"days": (time(7), time(19)), "nights": (time(19), time(7))}


class Period:
    """The test floor needs two RNs on days and one on nights, and sign-up is open."""

    def __init__(self, floor, *, days=2, **options):
        self.floor = floor
        self.need(days), self.need(1, "nights")
        self.signup = open_signup(
            by=floor.pat, unit=floor.unit, **{"first": FIRST, "last": LAST} | options
        )
        floor.unit.refresh_from_db()

    def need(self, count, part="days", **options):
        need = Need(count, *TIMES[part], **{"role": "RN"} | options)
        add_need(by=self.floor.pat, unit=self.floor.unit, need=need)
        self.floor.unit.refresh_from_db()

    def employ(self, person, fte, shift="days"):
        members = self.floor.unit.memberships.filter(person=person)
        members.update(fte=Decimal(str(fte)), usual_shift=shift)

    @property
    def current(self):
        self.floor.unit.refresh_from_db()
        return self.floor.unit.signups.get(pk=self.signup.pk)

    def pick(self, person, *days, part=Part.DAY):
        return [pick(by=person, signup=self.current, day=day, part=part) for day in days][-1]

    def give_up(self, person, day):
        give_up(by=person, signup=self.current, day=day)

    def close(self):
        close_signup(by=self.floor.pat, signup=self.signup)

    def left(self, day, part=Part.DAY):
        role = role_named(self.floor.unit, "RN")
        return spots_to_pick(self.current, role, database_now())[day, part].left

    def days_of(self, person):
        rows = self.floor.unit.draft_shifts.filter(holder=person).order_by("starts_at")
        return [self.floor.unit.clock.date_of(row.starts_at) for row in rows]

    def url(self, path=""):
        return self.floor.url(f"signups/{self.signup.pk}/{path}")


def seeded_period(seed, *, people, weeks=6):
    """Return a closed sign-up on a new unit, and the unit's scheduler.

    Each role and shift has 0% to 10% more FTE than its needs take. A third of the staff picked all
    of their shifts, a third picked some, and the rest picked none. Midweek days are the favorites.
    Some have time off or a day on which they are unavailable, and one is an orientee.
    """
    rng = random.Random(seed)
    unit = add_unit(by=OPERATOR, name=f"Floor {seed} of {people}", timezone="America/New_York")
    first = week_of(unit, unit.clock.date_of(database_now())) + 2 * WEEK
    last = first + weeks * WEEK - DAY
    scheduler = _hire(unit, "Scheduler", "Manager", access=Access.SCHEDULER, takes_shifts=False)
    shares = {("RN", "days"): 0.4, ("RN", "nights"): 0.35, ("CNA", "days"): 0.25}
    for (role, shift), share in shares.items():
        team = [
            _hire(unit, f"{role} {shift} {n}", role, usual_shift=shift, fte=rng.choice(FTES))
            for n in range(round(people * share))
        ]
        shifts_a_week = sum(float(member.fte) * 40 / 12 for member in team)
        for member in team:
            if rng.random() < 0.15:
                starts = first + rng.randrange(weeks * 7 - 6) * DAY
                add_leave(unit, member.person, starts, starts + 6 * DAY)
                shifts_a_week -= float(member.fte) * 40 / 12 / weeks
            if rng.random() < 0.25:
                weekday = rng.randrange(7)
                member.person.wishes.create(weekday=weekday, days="cannot", nights="cannot")
        each_day, extra = divmod(int(shifts_a_week / rng.uniform(1, 1.1)), 7)
        for weekday in range(7):
            if count := each_day + (weekday < extra):
                need = Need(count, *TIMES[shift], role=role, weekdays=(weekday,))
                add_need(by=OPERATOR, unit=unit, need=need)
    orienting = {"orienting_until": last, "preceptor": team[0].person, "usual_shift": "days"}
    _hire(unit, "Orientee", "CNA", fte=Decimal("0.9"), **orienting)
    minimums = {Minimum.WEEKEND: weeks // 2, Minimum.MONDAY_OR_FRIDAY: weeks // 2}
    signup = open_signup(by=OPERATOR, unit=unit, first=first, last=last, minimums=minimums)
    _pick_at_random(signup, rng)
    return close_signup(by=OPERATOR, signup=signup), scheduler.person


FTES = [Decimal("0.9")] * 4 + [Decimal("0.6")]
POPULARITY = [2, 4, 4, 4, 2, 1, 1]


def _hire(unit, name, role, **details):
    person = Person.objects.create(name=name)
    return Membership.objects.create(
        unit=unit, person=person, role=role_named(unit, role), **details
    )


def _pick_at_random(signup, rng):
    """Pick as `pick` would, but with the spots and schedules loaded only once."""
    members = list(signup.unit.memberships.with_details().filter(fte__gt=0).order_by("pk"))
    spots = {role: spots_to_pick(signup, role, database_now()) for role in signup.unit.roles.all()}
    for schedule in schedules_of(signup.unit, members, signup.commitments).values():
        member = schedule.member
        wanted = ceil(schedule.progress.shifts.due * rng.choice([0, rng.random(), 1]))
        own = [
            spot for spot in spots[member.role].values() if spot.part.plural == member.usual_shift
        ]
        for spot in sorted(own, key=lambda spot: -rng.random() * POPULARITY[spot.day.weekday()]):
            slot = schedule.slot_for(spot.hours)
            if wanted and spot.left and not schedule.verdict(slot).findings:
                assert take_spot(signup, member, spot.day, spot.part, spot.hours, room=spot.room)
                schedule.add(slot)
                spot.picked, wanted = spot.picked + 1, wanted - 1


def spots_open(signup):
    """Return how many spots the draft leaves open, and how many there are."""
    staffing = coverage_with(signup, signup.unit.draft_shifts.all(), database_now()).staffing
    spots = [spot for role in ("RN", "CNA") for spot in spots_for(signup, staffing, role).values()]
    return sum(max(spot.left, 0) for spot in spots), sum(spot.needed for spot in spots)


def faults_in(signup):
    """Check a seeded period's whole draft, by the rules that judge an uploaded schedule."""
    unit, clock, faults = signup.unit, signup.unit.clock, []
    policy, crews = Policy.of(unit.rules), Counter()
    for member in unit.memberships.with_details().filter(fte__gt=0):
        rows = list(DraftShift.objects.filter(holder=member.person).order_by("starts_at"))
        slots = tuple(Slot(row.starts_at, row.ends_at, row.ends_at) for row in rows)
        leave = frozenset(Leave.objects.filter(person=member.person).values_list("day", flat=True))
        found = [finding.reason for finding in breaches(Nurse("", slots, leave), policy, clock)]
        if Timesheet(slots, policy, clock).overtime(on_8_80=False):
            found.append("overtime")
        if len(rows) > round(member.fte * 40 * len(signup.dates) / 7 / 12):
            found.append("over FTE")
        cannot = set(Wished.objects.filter(person=member.person).values_list("weekday", flat=True))
        for row in rows:
            start = clock.local(row.starts_at)
            crews[member.role.name, start.date(), start.time()] += row.kind == "floor"
            if row.added_by_id and start.weekday() in cannot:
                found.append(f"unavailable on {start}")
            if start.time() != TIMES[member.usual_shift][0]:
                found.append(f"not their shift on {start}")
            with_preceptor = DraftShift.objects.filter(
                holder=member.preceptor, starts_at=row.starts_at
            )
            if member.preceptor and not (row.kind == "orientation" and with_preceptor.exists()):
                found.append(f"without their preceptor on {start}")
        faults += [f"{member.person.name}: {fault}" for fault in found]
    needs = {
        (need.role, weekday, need.start): need.count
        for need in map(Need.of, unit.needs)
        for weekday in need.weekdays
    }
    over = [
        crew
        for crew, count in crews.items()
        if count > needs.get((crew[0], crew[1].weekday(), crew[2]), 0)
    ]
    return faults + [f"over: {crew}" for crew in over]
