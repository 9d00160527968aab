"""Fills an installation with units like the demo's floor. Runs inside `shiftswap shell`."""

import json
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import phonenumbers
from django.db import connection, transaction
from django.test import Client

from benchmarks.features import turn_on
from claims.planning.importing import publish_file
from claims.planning.staff_import import import_staff
from claims.roster.unit_rules import add_need, set_rules
from claims.sheets.files.workbook import read_text
from claims.staff.access.hospital_wide import grant
from claims.staff.changes import OPERATOR
from claims.staff.models import Access, Person
from claims.staff.qualifications import set_qualification
from claims.staff.units import add_unit
from claims.swaps.filling.audience import colleagues
from claims.swaps.postings import post_shift
from notifications.database import database_now
from shiftswap.demo import floor

POSTINGS, RACERS, RACES = 30, 5, 2
READER, CHARGE, SUPERVISOR = "Denise Carter", "Grace Kim", "Sam Osei"


def seed(*, units, in_use, times, earlier_rosters, report):
    """Write the sessions and postings of the first `in_use` units to `report`."""
    phones = (f"+1{code}55501{line:02}" for code in area_codes() for line in range(100))
    opened, facts = {}, []
    for index in range(units):
        with transaction.atomic():
            unit = open_unit(f"Unit {index + 1}", phones, times)
            opened[unit] = post_shifts(unit, POSTINGS * times)
    for index, (unit, postings) in enumerate(opened.items()):
        with transaction.atomic():
            turn_on(unit, with_picks=index == 0)
            if index < in_use:
                facts.append(facts_about(unit, postings))
    with connection.cursor() as cursor:
        if earlier_rosters:
            past = (Path(__file__).parent / "past.sql").read_text()
            cursor.execute(past, {"rosters": earlier_rosters})
        cursor.execute("VACUUM ANALYZE")
    Path(report).write_text(json.dumps(facts))


def area_codes():
    """555-0100 to 555-0199 are fictional in every one."""
    numbers = ((code, phonenumbers.parse(f"+1{code}5550100")) for code in range(203, 1000))
    return (code for code, number in numbers if phonenumbers.is_valid_number(number))


def multiplied(team, times):
    """The first copy of each person keeps their name."""
    names = [f"{name} {copy}".strip() for copy in ["", *"BCDEFGHIJ"][:times] for name in team.names]
    return replace(team, members=", ".join(names), each_day=team.each_day * times)


def open_unit(name, phones, times):
    teams = [multiplied(team, times) for team in floor.TEAMS]
    unit = add_unit(by=OPERATOR, name=name, timezone="America/New_York")
    set_rules(by=OPERATOR, unit=unit, settings={"unpaid_break_minutes": 30})
    people = [(floor.SCHEDULER, "Manager", "scheduler"), (SUPERVISOR, "Supervisor", "nurse")]
    people += [(name, team.role, team.access) for team in teams for name in team.names]
    staff = "\n".join(
        ["name,role,access,phone", *(",".join([*person, next(phones)]) for person in people)]
    )
    import_staff(by=OPERATOR, unit=unit, sheets=read_text(staff))
    roster = floor.roster_file(unit.clock.date_of(database_now()), teams)
    publish_file(by=OPERATOR, unit=unit, sheets=read_text(roster))
    Person.objects.filter(memberships__unit=unit).update(welcomed=True)
    for member in unit.memberships.filter(access=Access.CHARGE):
        set_qualification(by=OPERATOR, member=member, name="Charge", last_day=None)
    for need in floor.NEEDS:
        add_need(by=OPERATOR, unit=unit, need=replace(need, count=need.count * times))
    unit.refresh_from_db()
    return unit


def post_shifts(unit, count):
    """Spread over three weeks, and all in the reader's role, so that every rule is run."""
    soon = database_now() + timedelta(days=1)
    shifts = unit.shifts.filter(
        starts_at__range=(soon, soon + timedelta(days=20)),
        role__name="RN",
        holder__memberships__access=Access.NURSE,
    ).exclude(holder__name=READER)
    shifts = list(shifts.order_by("starts_at", "pk"))
    chosen = shifts[:: len(shifts) // count][:count]
    return [post_shift(by=shift.holder, shift=shift, note="Thank you!") for shift in chosen]


def facts_about(unit, postings):
    people = Person.objects.filter(memberships__unit=unit)
    grant(by=OPERATOR, person=people.get(name=SUPERVISOR), level="house")
    today = unit.clock.date_of(database_now())
    sessions = {person.name: session_of(person) for person in people}
    able = {
        posting.number: [
            sessions[colleague.person.name]
            for colleague in colleagues(posting, unit, database_now())
            if colleague.verdict.allowed and not colleague.verdict.needs_review
        ]
        for posting in postings[:POSTINGS]
    }
    shift = people.get(name=READER).shifts.filter(starts_at__gt=postings[9].starts_at)
    return {
        "sessions": list(sessions.values()),
        "nurses": [sessions[person.name] for person in people.filter(memberships__role__name="RN")],
        "reader": sessions[READER],
        "charge": sessions[CHARGE],
        "scheduler": sessions[floor.SCHEDULER],
        "supervisor": sessions[SUPERVISOR],
        "first_day": str(today - timedelta(weeks=2)),
        "tomorrow": str(today + timedelta(days=1)),
        "posted_shift": postings[0].shift_id,
        "readers_shift": shift.earliest("starts_at").pk,
        "claims": [(number, taker) for number, [taker] in share_out(able, each=1)],
        "races": share_out(able, each=RACERS)[:RACES],
    }


def share_out(able, *, each):
    """Nobody gets two postings, so no claim changes the verdict on another."""
    used, shares = set(), []
    for number, takers in able.items():
        if len(free := [taker for taker in takers if taker not in used][:each]) == each:
            used.update(free)
            shares.append((number, free))
    return shares


def session_of(person):
    client = Client()
    client.force_login(person)
    return client.cookies["sessionid"].value
