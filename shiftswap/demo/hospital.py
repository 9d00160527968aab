"""This module adds the rest of the demo hospital: two more units, a pool and a supervisor."""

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
from claims.staff.changes import OPERATOR, TIMER, changing, collect_events
from claims.staff.formats.local_time import Span
from claims.staff.models import Person, Unit
from claims.staff.people import staff_of
from claims.staff.units import add_unit, change_unit
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.assignments import assign_shift
from claims.swaps.filling.audience import colleagues
from claims.swaps.filling.call_log import log_call
from claims.swaps.filling.colleague import in_order
from claims.swaps.models import Posting, RecordLine
from claims.swaps.postings import post_vacancy
from claims.swaps.texts import when
from claims.texting.failovers import correct_texts
from claims.undoing.actions import undo_change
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
UNSCHEDULED_STAFF = [
    (SUPERVISOR, "Supervisor", "staff"),
    ("Faye Lowe", "RN", "pool"),
    (VIEWER, "Staffing office", "staff"),
]


def open_the_other_units(now: datetime) -> None:
    east = _create_unit("5 East", FIVE_EAST, "303", now, extra_staff=UNSCHEDULED_STAFF)
    icu = _create_unit("ICU", ICU, "415", now, extra_staff=[])
    cross_trained = Person.objects.filter(name__in=ALSO_ON_ICU)
    rows = ["name,phone,role", *(f"{person.name},{person.phone},RN" for person in cross_trained)]
    import_staff(by=OPERATOR, unit=icu, sheets=read_text("\n".join(rows)))
    Person.objects.update(welcomed=True, last_login=database_now())
    grant(by=OPERATOR, person=Person.objects.get(name=SUPERVISOR), level="admin")
    # The staffing office created this token while it still had administrator access.
    viewer = Person.objects.get(name=VIEWER)
    grant(by=OPERATOR, person=viewer, level="admin")
    make_token(by=viewer, name="Payroll")
    grant(by=OPERATOR, person=viewer, level="view")

    turned_on = {"order": "seniority", "bid_minutes": 24 * 60, "incentives": True}
    set_filling(by=OPERATOR, unit=icu, settings=turned_on | {"widen_minutes": 60})
    set_pool(by=OPERATOR, unit=icu, invites_pool=True, sisters=[east])
    set_filling(by=OPERATOR, unit=east, settings={"low_census": True})


def play(now: datetime) -> None:
    """Give ICU open bidding and an open shift. Give 5 East a spare nurse and a lost claim."""
    icu = Unit.objects.get(name="ICU")
    people = {person.name: person for person in Person.objects.all()}
    charge, supervisor = people[ICU_CHARGE], people[SUPERVISOR]
    day = icu.clock.date_of(now) + timedelta(days=6)
    posting = _post_day_shifts(icu, charge, day, count=2)
    eligible = [colleague.person for colleague in in_order(colleagues(posting, icu, now))]
    others = [person for person in eligible if person.name not in {ICU_NURSE, ICU_CHARGE}]
    for person, word in zip(others[::-1], ["TAKE", "NO", "TAKE"], strict=False):
        send_from(str(person.phone), f"{word} {posting.number}")

    nurse_shifts = icu.shifts.filter(starts_at__gt=now).exclude(
        holder__in=[charge, people[ICU_NURSE]]
    )
    tomorrow = nurse_shifts.filter(starts_at__gt=now + 13 * HOUR).earliest("starts_at", "pk")
    record_sick_call(by=charge, shift=tomorrow)
    east = [Unit.objects.get(name="5 East")]
    best = floaters(icu, tomorrow.role, Span.of(tomorrow), east, database_now())[0]
    float_nurse(by=supervisor, shift=best.shift, to=icu)
    next_shift = nurse_shifts.exclude(holder=None).earliest("starts_at", "pk")
    record_sick_call(by=charge, shift=next_shift)
    open_shift = next_shift.postings.latest("pk")
    for first in in_order(colleagues(open_shift, icu, database_now()))[:1]:
        log_call(
            by=charge, posting=open_shift, person=first.person, outcome=RecordLine.What.NO_ANSWER
        )
    _fill_part_of_an_incentive(icu, charge, day + timedelta(days=2))
    _simulate_lost_claim(east[0], day)
    clock.run_until(now)


def _fill_part_of_an_incentive(unit: Unit, charge: Person, day: date) -> None:
    """Give the first hours of an open shift to the wrong nurse, undo that, and correct it."""
    posting = _post_day_shifts(unit, charge, day, count=1)
    eligible = in_order(colleagues(posting, unit, database_now()))
    first, second, *_ = (colleague.person for colleague in eligible if colleague.person != charge)
    hours = Span(posting.starts_at, posting.starts_at + 5 * HOUR)

    def assign(person: Person) -> None:
        shift = Shift.objects.get(pk=posting.shift_id)
        assign_shift(by=charge, shift=shift, to=person, part=hours, reason="Offered at huddle.")

    with collect_events() as mistake:
        assign(second)
    undo_change(by=charge, event=mistake[0])
    assign(first)


def _simulate_lost_claim(unit: Unit, day: date) -> None:
    """Simulate a failover that lost a claim after it was confirmed."""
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


def _create_unit(
    name: str,
    teams: list[Team],
    area_code: str,
    now: datetime,
    extra_staff: list[tuple[str, str, str]],
) -> Unit:
    west = Unit.objects.earliest("pk")
    unit = add_unit(by=OPERATOR, name=name, timezone=west.timezone)
    copy_unit(by=OPERATOR, unit=unit, like=west)
    change_unit(by=OPERATOR, unit=unit, settings={"desk_phone": f"+1{area_code}5550198"})
    for need in floor.NEEDS:
        remove_need(by=OPERATOR, unit=unit, need=need)
    add_need(by=OPERATOR, unit=unit, need=Need(3, time(7), time(19), role="RN"))
    add_need(by=OPERATOR, unit=unit, need=Need(2, time(19), time(7), role="RN"))
    staff = [(who, team.role, team.access, "staff") for team in teams for who in team.names]
    staff += [(who, role, "nurse", employment) for who, role, employment in extra_staff]
    rows = [
        f"{who},{area_code}-555-{100 + index:04},{role},{access},{employment},{_hire_date(index)}"
        for index, (who, role, access, employment) in enumerate(staff)
    ]
    headings = "name,phone,role,access,employment,hire_date"
    import_staff(by=OPERATOR, unit=unit, sheets=read_text("\n".join([headings, *rows])))
    roster = read_text(floor.roster_file(unit.clock.date_of(now), teams))
    publish_file(by=OPERATOR, unit=unit, sheets=roster)
    return Unit.objects.get(pk=unit.pk)


def _hire_date(index: int) -> date:
    return date(2004 + 7 * index % 20, 1 + index % 12, 1 + index)


def _post_day_shifts(unit: Unit, by: Person, day: date, *, count: int) -> Posting:
    return post_vacancy(
        by=by,
        unit=unit,
        role=unit.roles.get(name="RN"),
        day=day,
        start=time(7),
        end=time(19, 30),
        count=count,
        label="Critical shift",
        amount=Decimal(100),
    )
