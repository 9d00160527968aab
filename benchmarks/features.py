"""Turns on what the second release did not have. This runs inside `shiftswap shell`."""

from datetime import datetime, time, timedelta
from decimal import Decimal
from functools import partial

from claims.crews.needs import adjust_need
from claims.messages.actions import send_message
from claims.messages.drafts import Draft
from claims.records.placement import Part
from claims.roster.holidays import set_holidays
from claims.rules.commitments import Minimum
from claims.rules.holidays import FEDERAL
from claims.rules.kinds import CLASS, ON_CALL
from claims.signup.periods import next_dates, open_signup
from claims.staff.models import Person, Unit
from claims.staff.units import change_unit
from claims.swaps.new_shifts import add_shift
from claims.swaps.people.orientation import set_orientation
from notifications.database import database_now
from shiftswap.demo import floor, signup

DAY = timedelta(days=1)
PRECEPTOR = "Marcus Bell"


def turn_on(unit: Unit, *, with_picks: bool) -> None:
    """Add an orientee, classes, on-call, a changed need, a message, holidays and a sign-up."""
    now = database_now()
    scheduler = unit.memberships.get(person__name=floor.SCHEDULER).person
    change_unit(by=scheduler, unit=unit, settings={"takes_days_off": True})
    for team in floor.TEAMS:
        usual_shift = "days" if team.hours == floor.DAY else "nights"
        members = unit.memberships.filter(person__name__in=team.names)
        members.update(fte=Decimal("0.9"), usual_shift=usual_shift)
    _add_orientee(unit, scheduler, now)
    tomorrow = unit.clock.date_of(now) + DAY
    role = unit.roles.get(name="CNA")
    adjust_need(by=scheduler, unit=unit, role=role, day=tomorrow, part=Part.DAY, needed=2)
    unit.refresh_from_db()
    send_message(by=scheduler, draft=Draft(body="Snow is forecast.", units=[unit], days=3))
    set_holidays(by=scheduler, unit=unit, names=list(FEDERAL))
    unit.refresh_from_db()
    first, last = next_dates(unit, now)
    period = open_signup(
        by=scheduler,
        unit=unit,
        first=first,
        last=last,
        closes_at=now + 5 * DAY,
        minimums={Minimum.WEEKEND: 4},
    )
    if with_picks:
        signup.play(period)


def _add_orientee(unit: Unit, scheduler: Person, now: datetime) -> None:
    """The orientee follows a preceptor for two weeks, and has a class and an on-call night."""
    role, today = unit.roles.get(name="RN"), unit.clock.date_of(now)
    orientee = Person.objects.create(name="Jordan Reed")
    member = unit.memberships.create(person=orientee, role=role)
    preceptor = unit.memberships.get(person__name=PRECEPTOR).person
    set_orientation(by=scheduler, member=member, until=today + 14 * DAY, preceptor=preceptor)
    add = partial(add_shift, by=scheduler, unit=unit, holder=orientee, reason="Orientation")
    for shift in preceptor.shifts.filter(workday__range=(today + DAY, today + 14 * DAY)):
        add(day=shift.workday, start=time(7), end=time(19, 30))
    add(day=today + 2 * DAY, start=time(20), end=time(22), kind=CLASS)
    add(day=today + 16 * DAY, start=time(19), end=time(7), kind=ON_CALL)
