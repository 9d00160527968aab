"""The rest of the demo's small hospital: two more units, a pool, and a supervisor."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal

from django.db.models.functions import Now

from claims.floating.float_list import floaters
from claims.floating.floats import float_nurse
from claims.hospital.tokens import make_token
from claims.planning.copy_unit import copy_unit
from claims.planning.importing import publish_file
from claims.planning.staff_import import import_staff
from claims.roster.models import Shift
from claims.roster.unit_rules import add_need, remove_need, set_filling, set_pool
from claims.rules.needs import Need
from claims.sheets.files.workbook import read_text
from claims.staff.access.hospital_wide import grant
from claims.staff.changes import OPERATOR, TIMER, changing
from claims.staff.formats.local_time import Span
from claims.staff.models import Person, Unit
from claims.staff.people import staff_of
from claims.staff.units import add_unit
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.filling.audience import colleagues
from claims.swaps.filling.call_log import log_call
from claims.swaps.filling.colleague import in_order
from claims.swaps.filling.vacancies import set_incentive
from claims.swaps.models import Posting, RecordLine
from claims.swaps.postings import post_vacancy
from claims.swaps.texts import when
from claims.texting.failovers import correct_texts
from notifications.channels.base import Outgoing
from notifications.database import database_now
from shiftswap.demo import clock, floor
from shiftswap.demo.floor import DAY, NIGHT, Team
from shiftswap.demo.models import Bubble
from shiftswap.demo.phones import send_from

SUPERVISOR, ICU_CHARGE, ICU_NURSE = "Sam Osei", "Helen Ward", "Ivy Castillo"
VIEWER = "Vera Stone"
HOUR = timedelta(hours=1)
ICU = [
    Team("RN", "charge", DAY, 1, f"{ICU_CHARGE}, Raj Menon, Bea Lund"),
    Team(
        "RN", "nurse", DAY, 2,
        f"{ICU_NURSE}, Owen Pratt, Nia Coles, Tess Young, Leo Marsh, Uma Rao",
    ),
    Team(
        "RN", "nurse", NIGHT, 2,
        "Ada Finch, Kofi Mensah, Rita Soto, Ian Shore, June Park, Eva Roth",
    ),
]  # fmt: skip
FIVE_EAST = [
    Team("RN", "charge", DAY, 1, "Carla Diaz, Neil Frost, Opal King"),
    Team(
        "RN", "nurse", DAY, 3,
        "Ana Silva, Max Weber, Joy Akin, Pia Lang, Ted Moss, Kim Dale, Liv Berg",
    ),
    Team(
        "RN", "nurse", NIGHT, 3,
        "Gus Hale, Mia Cruz, Rex Tan, Sue Orr, Van Pham, Wes Ito, Yara Said",
    ),
]  # fmt: skip
ALSO_ON_ICU = ["Ana Silva", "Gus Hale", "Joy Akin", "Mia Cruz"]
OFF_THE_ROSTER = [
    (SUPERVISOR, "Supervisor", "staff"),
    ("Faye Lowe", "RN", "pool"),
    (VIEWER, "Staffing office", "staff"),
]


def open_the_other_units(now: datetime) -> None:
    east = _open("5 East", FIVE_EAST, "303", now, also=OFF_THE_ROSTER)
    icu = _open("ICU", ICU, "415", now, also=[])
    cleared = Person.objects.filter(name__in=ALSO_ON_ICU)
    rows = ["name,phone,role", *(f"{one.name},{one.phone},RN" for one in cleared)]
    import_staff(by=OPERATOR, unit=icu, sheets=read_text("\n".join(rows)))
    Person.objects.update(welcomed=True, last_login=database_now())
    grant(by=OPERATOR, person=Person.objects.get(name=SUPERVISOR), level="admin")
    # The staffing office made this while it had an administrator's access.
    viewer = Person.objects.get(name=VIEWER)
    grant(by=OPERATOR, person=viewer, level="admin")
    make_token(by=viewer, name="Payroll")
    grant(by=OPERATOR, person=viewer, level="view")

    turned_on = {"order": "seniority", "bid_minutes": 24 * 60, "incentives": True}
    set_filling(by=OPERATOR, unit=icu, settings=turned_on | {"widen_minutes": 60})
    set_pool(by=OPERATOR, unit=icu, invites_pool=True, sisters=[east])
    set_filling(by=OPERATOR, unit=east, settings={"low_census": True})


def play(now: datetime) -> None:
    """ICU has bids open and an open shift. 5 East has one to spare, and has lost a claim."""
    icu, people = Unit.objects.get(name="ICU"), {one.name: one for one in Person.objects.all()}
    charge, supervisor = people[ICU_CHARGE], people[SUPERVISOR]
    day = icu.clock.date_of(now) + timedelta(days=6)
    twin, _ = (_vacancy(icu, charge, day) for _ in range(2))
    set_incentive(by=charge, posting=twin, label="Critical shift", amount=Decimal(100))
    twin.refresh_from_db()
    able = [one.person for one in in_order(colleagues(twin, icu, now))]
    others = [one for one in able if one.name not in {ICU_NURSE, ICU_CHARGE}]
    for person, word in zip(others[::-1], ["TAKE", "NO", "TAKE"], strict=False):
        send_from(str(person.phone), f"{word} {twin.number}")

    nurses = icu.shifts.filter(starts_at__gt=now).exclude(holder__in=[charge, people[ICU_NURSE]])
    tomorrow = nurses.filter(starts_at__gt=now + 13 * HOUR).earliest("starts_at", "pk")
    record_sick_call(by=charge, shift=tomorrow)
    east = [Unit.objects.get(name="5 East")]
    best = floaters(icu, tomorrow.role, Span.of(tomorrow), east, database_now())[0]
    float_nurse(by=supervisor, shift=best.shift, to=icu)
    hole = record_sick_call(
        by=charge, shift=nurses.exclude(holder=None).earliest("starts_at", "pk")
    )
    for first in in_order(colleagues(hole, icu, database_now()))[:1]:
        log_call(by=charge, posting=hole, person=first.person, outcome=RecordLine.What.NO_ANSWER)
    _lose_a_claim(east[0], day)
    clock.run_until(now)


def _lose_a_claim(unit: Unit, day: date) -> None:
    """As if a failover had lost a claim that was already confirmed."""
    hours = Span(*unit.clock.period(day, time(7), time(19, 30)))
    free = (
        staff_of(unit)
        .filter(memberships__role__name="RN")
        .exclude(shifts__in=Shift.objects.during(*hours))
    )
    nurse = free.earliest("pk")
    body = f"{unit.name}: Confirmed. You work {when(unit, hours)} (RN)."
    Bubble.objects.create(phone=str(nurse.phone), body=body, at=Now())
    with changing(unit.pk, by=TIMER) as change:
        correct_texts(change, nurse, [Outgoing("demo", str(nurse.phone), body, change.now)])


def _open(
    name: str, teams: list[Team], area: str, now: datetime, also: list[tuple[str, str, str]]
) -> Unit:
    west = Unit.objects.earliest("pk")
    unit = add_unit(by=OPERATOR, name=name, timezone=west.timezone)
    copy_unit(by=OPERATOR, unit=unit, like=west)
    for need in floor.NEEDS:
        remove_need(by=OPERATOR, unit=unit, need=need)
    add_need(by=OPERATOR, unit=unit, need=Need(3, time(7), time(19), role="RN"))
    add_need(by=OPERATOR, unit=unit, need=Need(2, time(19), time(7), role="RN"))
    staff = [(one, team.role, team.access, "staff") for team in teams for one in team.names]
    staff += [(one, role, "nurse", employment) for one, role, employment in also]
    rows = [
        f"{one},{area}-555-{100 + turn:04},{role},{access},{employment},{_hired(turn)}"
        for turn, (one, role, access, employment) in enumerate(staff)
    ]
    headings = "name,phone,role,access,employment,hire_date"
    import_staff(by=OPERATOR, unit=unit, sheets=read_text("\n".join([headings, *rows])))
    roster = read_text(floor.roster_file(unit.clock.date_of(now), teams))
    publish_file(by=OPERATOR, unit=unit, sheets=roster)
    return Unit.objects.get(pk=unit.pk)


def _hired(turn: int) -> date:
    return date(2004 + 7 * turn % 20, 1 + turn % 12, 1 + turn)


def _vacancy(unit: Unit, by: Person, day: date) -> Posting:
    role = unit.roles.get(name="RN")
    return post_vacancy(by=by, unit=unit, role=role, day=day, start=time(7), end=time(19, 30))
