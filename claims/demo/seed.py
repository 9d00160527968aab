"""Plays the floor's last few days through the real actions, timers and outbox."""

from datetime import datetime, time, timedelta

from django.db import connection, transaction

from claims.actions.posting import post_shift, post_vacancy, withdraw_posting
from claims.actions.undoing import undo_claim
from claims.audience import colleagues
from claims.demo import clock, floor
from claims.demo.phones import LANDLINE, send_from
from claims.models import Posting
from claims.publishing.importing import import_roster
from notifications.clock import database_now
from notifications.trace import tracing
from shiftswap.roster.staff_import import import_staff
from shiftswap.staff.changes import OPERATOR
from shiftswap.staff.models import Person, Unit
from shiftswap.staff.units import add_unit, change_unit

HOUR, DAY = timedelta(hours=1), timedelta(days=1)


@transaction.atomic
def seed() -> None:
    now = database_now()
    clock.install()
    with connection.cursor() as cursor:
        cursor.execute(f"SET LOCAL search_path = {clock.SEARCH_PATH}")
        clock.set_to(now - 20 * DAY)
        with tracing("the demo's seed"):
            _Story(_open_the_floor(now), now).play()
        cursor.execute("DROP SCHEMA clock CASCADE")


def _open_the_floor(now: datetime) -> Unit:
    unit = add_unit(by=OPERATOR, name="4 West", timezone="America/New_York")
    change_unit(by=OPERATOR, unit=unit, settings={"desk_phone": "+12025550198"})
    import_staff(by=OPERATOR, unit=unit, text=floor.staff_file())
    scheduler = Person.objects.get(name=floor.SCHEDULER)
    import_roster(by=scheduler, unit=unit, text=floor.roster_file(unit.clock.date_of(now)))
    Person.objects.update(welcomed=True, last_login=database_now())
    return unit


class _Story:
    def __init__(self, unit: Unit, now: datetime) -> None:
        self.unit, self.now = unit, now
        self.people = {person.name: person for person in Person.objects.all()}
        self.charge = self.people["Grace Kim"]

    def play(self) -> None:
        for days_ago, name in [(9, "Ben Adler"), (7, "Abby Tran"), (5, "Keisha Grant")]:
            self.at(-days_ago * DAY)
            posting = self.post(name, -(days_ago - 1) * DAY)
            self.at(-days_ago * DAY + days_ago * HOUR / 20)
            self.take(posting)

        self.at(-2 * DAY)
        send_from(str(self.people["Noah Fischer"].phone), "STOP")
        self.post_one_that_expires()
        changed_her_mind = self.post("Hannah Olsen", 6 * DAY)
        self.at(-47 * HOUR)
        withdraw_posting(by=self.people["Hannah Olsen"], posting=changed_her_mind)
        self.post("Tyler Nash", 3 * DAY, "Exam that morning.")

        self.at(-26 * HOUR)
        covered = self.post("Maria Lopez", 8 * DAY, "My sister's wedding.")
        self.post("Sam Whitfield", 4 * DAY)
        self.at(-26 * HOUR + HOUR / 4)
        self.take(covered)

        self.at(-6 * HOUR)
        self.take(self.post(floor.HAS_A_LANDLINE, 2 * DAY))
        mistaken = self.post(
            "Priya Nair", 2 * DAY, "School play. I will happily cover one of yours."
        )
        taker = self.take(mistaken)
        self.at(-6 * HOUR + HOUR / 15)
        undo_claim(by=taker, posting=mistaken)

        self.at(-2 * HOUR)
        self.vacancy("RN", DAY, time(19), time(7, 30), "Census is up.")
        self.vacancy("CNA", 3 * DAY, time(7), time(19, 30), "Sitter for room 412.")
        self.post("Maria Lopez", DAY, "Dentist, sorry!")
        self.post("Chloe Martin", 9 * DAY)
        self.post("Carlos Vega", 11 * DAY, "Out of town.")
        self.at(timedelta())

    def at(self, offset: timedelta) -> None:
        clock.run_until(self.now + offset)

    def post(self, name: str, after: timedelta, note: str = "") -> Posting:
        person = self.people[name]
        hers = person.shifts.filter(starts_at__gt=self.now + after, postings=None)
        return post_shift(by=person, shift=hers.earliest("starts_at"), note=note)

    def post_one_that_expires(self) -> None:
        under_way = self.unit.shifts.during(self.now, self.now + timedelta.resolution)
        shift = under_way.filter(role__name="CNA", postings=None).latest("starts_at")
        post_shift(by=shift.holder or self.charge, shift=shift)

    def vacancy(self, role: str, ahead: timedelta, start: time, end: time, note: str) -> None:
        day = self.unit.clock.date_of(self.now + ahead)
        its_role = self.unit.roles.get(name=role)
        post_vacancy(
            by=self.charge, unit=self.unit, role=its_role, day=day, start=start, end=end, note=note
        )

    def take(self, posting: Posting) -> Person:
        """By reply, from whoever is best suited."""
        clock.run_until(database_now())
        able = colleagues(posting, self.unit, database_now())
        taker = next(
            one.person
            for one in able
            if one.reachable_at and not one.verdict.needs_review and one.person.phone != LANDLINE
        )
        send_from(str(taker.phone), f"TAKE {posting.number}")
        posting.refresh_from_db()
        return taker
