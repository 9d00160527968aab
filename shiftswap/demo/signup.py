"""This module opens the demo's next period for sign-up, and has most of the staff pick shifts."""

import random
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from claims.records.placement import Part
from claims.roster.holidays import set_holidays
from claims.roster.models import Shift, SignUp
from claims.rules.commitments import Minimum
from claims.rules.holidays import FEDERAL, date_of_holiday, holidays_between
from claims.signup.groups import regroup
from claims.signup.participants import participants_in
from claims.signup.periods import next_dates, open_signup
from claims.signup.picking import pick, repeat_week
from claims.staff.models import Person, Unit
from claims.staff.refusals import Refusal
from shiftswap.demo.floor import SCHEDULER, SHIFTS_A_WEEK, VISITOR_PERSONAS

DAY = timedelta(days=1)
GROUPS = 3
SHARE_WHO_HAVE_PICKED = 0.6
POPULARITY = [2, 2, 3, 3, 3, 2, 2]  # of each weekday, from Sunday


def open_next_period(unit: Unit, now: datetime) -> SignUp:
    """Open it three weeks before `now`, so that the last group is in the middle of its turn."""
    scheduler = Person.objects.get(name=SCHEDULER)
    set_holidays(by=scheduler, unit=unit, names=[*FEDERAL, "Easter"])
    unit.refresh_from_db()
    first, last = next_dates(unit, now)
    _add_last_years_holidays(unit, first, last)
    signup = open_signup(
        by=scheduler,
        unit=unit,
        first=first,
        last=last,
        closes_at=unit.clock.instant(unit.clock.date_of(now) + 5 * DAY, time(17)),
        groups=GROUPS,
        turn=timedelta(days=8),
        minimums={Minimum.WEEKEND: 4, Minimum.MONDAY_OR_FRIDAY: 3},
    )
    visitors = Person.objects.filter(name__in=VISITOR_PERSONAS)
    regroup(by=scheduler, signup=signup, groups={person.pk: 0 for person in visitors})
    return signup


def play(signup: SignUp) -> None:
    """Most people pick one week and repeat it. Visitors start with nothing picked."""
    rng = random.Random(34)
    for member in participants_in(signup).exclude(person__name__in=VISITOR_PERSONAS):
        part = Part.named(member.usual_shift)
        if not part or rng.random() > SHARE_WHO_HAVE_PICKED:
            continue
        offsets = sorted(range(7), key=lambda offset: -rng.random() * POPULARITY[offset])
        for offset in offsets[:SHIFTS_A_WEEK]:
            with suppress(Refusal):
                pick(by=member.person, signup=signup, day=signup.first + offset * DAY, part=part)
        with suppress(Refusal):
            repeat_week(by=member.person, signup=signup, first=signup.first)


def _add_last_years_holidays(unit: Unit, first: date, last: date) -> None:
    """Store who worked each holiday a year ago. No action reaches back that far."""
    members = list(unit.memberships.filter(takes_shifts=True, orienting_until=None).order_by("pk"))
    for turn, (day, name) in enumerate(holidays_between(unit.holidays, first, last).items()):
        before = date_of_holiday(name, "", day.year - 1)
        for member in members[turn % 3 :: 3]:
            times = (time(7), time(19)) if member.usual_shift == "days" else (time(19), time(7))
            shift = Shift(
                unit=unit, role=member.role, holder=member.person, source=Shift.Source.FILE
            )
            shift.set_hours(*unit.clock.period(before, *times))
            shift.mark_official()
            shift.save()
