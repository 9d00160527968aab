"""This module creates the demo's units and simulates their last three weeks on a settable clock."""

from datetime import datetime, timedelta

from django.db import connection, transaction

from claims.planning.importing import publish_file
from claims.planning.staff_import import import_staff
from claims.roster.unit_rules import add_need, set_role_rules, set_rules
from claims.sheets.files.workbook import read_text
from claims.staff.changes import OPERATOR
from claims.staff.models import Access, Person, Unit
from claims.staff.qualifications import set_qualification
from claims.staff.units import add_unit, change_unit
from notifications.database import database_now
from notifications.trace import tracing
from shiftswap.demo import absences, clock, crews, floor, hospital, signup
from shiftswap.demo.story import Story


@transaction.atomic
def seed() -> None:
    now = database_now()
    clock.install()
    with connection.cursor() as cursor:
        cursor.execute(f"SET LOCAL search_path = {clock.SEARCH_PATH}")
        clock.set_to(now - timedelta(days=21))
        with tracing("the demo's seed"):
            story = Story(_create_main_unit(now), now)
            hospital.open_the_other_units(now)
            period = signup.open_next_period(story.unit, now)
            story.play()
            signup.play(period)
            crews.play(story.unit, now)
            hospital.play(now)
            absences.play(story.unit, Unit.objects.get(name="ICU"), now)
        cursor.execute("DROP SCHEMA clock CASCADE")


def _create_main_unit(now: datetime) -> Unit:
    unit = add_unit(by=OPERATOR, name="4 West", timezone="America/New_York")
    change_unit(by=OPERATOR, unit=unit, settings={"desk_phone": "+12025550198"})
    set_rules(by=OPERATOR, unit=unit, settings={"unpaid_break_minutes": 30})
    import_staff(by=OPERATOR, unit=unit, sheets=read_text(floor.staff_file()))
    scheduler = Person.objects.get(name=floor.SCHEDULER)
    roster = read_text(floor.roster_file(unit.clock.date_of(now)))
    publish_file(by=scheduler, unit=unit, sheets=roster)
    crews.add_orientee(unit, now)
    Person.objects.update(welcomed=True, last_login=database_now())

    set_role_rules(by=scheduler, role=unit.roles.get(name="CNA"), requires=[], covered_by=["LPN"])
    for member in unit.memberships.filter(access=Access.CHARGE):
        set_qualification(by=scheduler, member=member, name="Charge", last_day=None)
        renewal = now.date() + timedelta(days=40 * member.pk)
        set_qualification(by=scheduler, member=member, name="ACLS", last_day=renewal)
    for need in floor.NEEDS:
        add_need(by=scheduler, unit=unit, need=need)
    return Unit.objects.get(pk=unit.pk)
