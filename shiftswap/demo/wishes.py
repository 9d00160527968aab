"""This module sets the demo nurses' availability and creates their time-off requests."""

from calendar import FRIDAY, SUNDAY
from collections.abc import Mapping
from datetime import date, timedelta

from claims.rules.wishes import DayWishes, Half, Wish
from claims.staff.formats.local_time import dates_from
from claims.staff.models import Person, Unit
from claims.swaps.people.preferences import choose_offers, set_pattern, set_wish
from claims.time_off.actions import (
    approve_days_off,
    ask_for_days_off,
    decline_days_off,
    pieces_to_settle,
    set_days_off_requests,
)
from notifications.database import database_now
from shiftswap.demo.floor import SCHEDULER

DAY = timedelta(days=1)
EARLY_RISERS = ["Marcus Bell", "Paige Sutton", "Aisha Rahman", "Imani Brooks"]


def set_weekly_patterns(people: Mapping[str, Person]) -> None:
    days = DayWishes(days=Wish.EXTRA)
    for index, name in enumerate(EARLY_RISERS):
        set_pattern(by=people[name], pattern=dict.fromkeys(range(index % 2, 7, 2), days))
        choose_offers(by=people[name], choices={"wake_for_urgent": True})
    set_pattern(by=people["Denise Carter"], pattern={SUNDAY: DayWishes(Wish.CANNOT, Wish.CANNOT)})
    set_pattern(by=people["Ben Adler"], pattern={FRIDAY: DayWishes(Wish.CANNOT, Wish.CANNOT)})


def mark_days(unit: Unit, people: Mapping[str, Person], today: date) -> None:
    for name in ["Denise Carter", "Maria Lopez", "Hannah Olsen", "Laura Novak"]:
        person = people[name]
        work_days = {unit.clock.date_of(shift.starts_at) for shift in person.shifts.all()}
        free = [day for day in dates_from(today + DAY, today + 21 * DAY) if day not in work_days]
        free = [day for day in free if day.weekday() != SUNDAY]  # Denise's pattern has these.
        set_wish(by=person, day=free[0], wish=Wish.EXTRA, half=Half.DAYS)
        set_wish(by=person, day=free[2], wish=Wish.EXTRA)
        set_wish(by=person, day=free[4], wish=Wish.CANNOT)


def ask_for_time_off(unit: Unit, people: Mapping[str, Person], today: date) -> None:
    scheduler = people[SCHEDULER]
    set_days_off_requests(by=scheduler, unit=unit, is_on=True, closes=today + 12 * DAY)
    approved, declined, *_ = (
        ask_for_days_off(
            by=people[name],
            unit=unit,
            first=today + first * DAY,
            last=today + last * DAY,
            note=note,
        )
        for name, first, last, note in [
            ("Denise Carter", 29, 31, "Moving day."),
            ("Tiana Moore", 13, 19, ""),
            ("Jasmine Ford", 15, 19, "My brother's graduation."),
            ("Maria Lopez", 17, 18, ""),
            ("Zoe Hart", 40, 46, "Booked last spring."),
        ]
    )
    seen = [shift.state for shift in pieces_to_settle(approved, database_now())]
    approve_days_off(by=scheduler, asked=approved, seen=seen)
    decline_days_off(
        by=scheduler,
        asked=declined,
        reason="Nights are short that week. Could you try the next one?",
    )
