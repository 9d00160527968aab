"""This module gives the demo an orientee, classes, on-call shifts and a relief charge nurse."""

from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import partial

from django.db.models import Q

from claims.crews.charge import make_charge
from claims.crews.needs import adjust_need
from claims.planning.importing import publish_file
from claims.planning.staff_import import import_staff
from claims.records.charge import charge_choices
from claims.records.coverage import Coverage
from claims.records.placement import Part
from claims.rules.kinds import CLASS, ON_CALL
from claims.sheets.files.workbook import read_text
from claims.staff.changes import OPERATOR
from claims.staff.employment import UsualShift
from claims.staff.models import Access, Person, Unit
from claims.staff.qualifications import set_qualification
from claims.staff.refusals import Refusal
from claims.swaps.new_shifts import add_shift
from shiftswap.demo.floor import SCHEDULER, VISITOR_PERSONAS

ORIENTEE, RELIEF_CHARGE = "Jordan Reed", "Aisha Rahman"
DAY = timedelta(days=1)


def add_orientee(unit: Unit, now: datetime) -> None:
    """Add a new nurse, who works the same shifts as a preceptor who is on now."""
    on_now = unit.shifts.filter(starts_at__lte=now, ends_at__gt=now, role__name="RN")
    nurses = on_now.filter(holder__memberships__access=Access.NURSE)
    preceptor = Person.objects.exclude(name__in=VISITOR_PERSONAS).filter(shifts__in=nurses).last()
    until, local = unit.clock.date_of(now) + 17 * DAY, unit.clock.local
    staff = [
        "name,phone,role,fte,preceptor,orienting until",
        f"{ORIENTEE},202-555-0180,RN,0.9,{preceptor},{until}",
    ]
    import_staff(by=OPERATOR, unit=unit, sheets=read_text("\n".join(staff)))
    shifts = unit.shifts.filter(holder=preceptor, workday__lte=until)
    rows = [
        f"{ORIENTEE},{shift.workday},{local(shift.starts_at):%H:%M},{local(shift.ends_at):%H:%M}"
        for shift in shifts
    ]
    schedule = read_text("\n".join(["name,date,start,end", *rows]))
    publish_file(by=Person.objects.get(name=SCHEDULER), unit=unit, sheets=schedule)


def play(unit: Unit, now: datetime) -> None:
    scheduler, today = Person.objects.get(name=SCHEDULER), unit.clock.date_of(now)
    sick_call = unit.postings.exclude(absent=None).claimable(now).earliest("starts_at")
    start, end = unit.clock.local(sick_call.starts_at), unit.clock.local(sick_call.ends_at)
    _add_for_someone_free(unit, ON_CALL, start.date(), start.time(), end.time())
    _add_for_someone_free(unit, ON_CALL, today + 4 * DAY, time(19), time(7, 30))
    for ahead in 2, 5:
        _add_for_someone_free(unit, CLASS, today + ahead * DAY, time(8), time(12))

    # The story has posted a shift for a sitter on this day.
    role, day = unit.roles.get(name="CNA"), unit.clock.date_of(now + 3 * DAY)
    adjust_need(by=scheduler, unit=unit, role=role, day=day, part=Part.DAY, needed=4)

    # Some crews now have two people who could be in charge. Only the later ones are left to ask.
    relief = unit.memberships.get(person__name=RELIEF_CHARGE)
    set_qualification(by=scheduler, member=relief, name="Charge", last_day=None)
    coverage = Coverage(unit, now, today - DAY, days=4)
    for key in coverage.crews:
        for duty in (charge_choices(coverage.placed.shifts[key], now, coverage.handover) or [])[:1]:
            make_charge(by=scheduler, shift=unit.shifts.get(pk=duty.pk))


def _add_for_someone_free(unit: Unit, kind: str, day: date, start: time, end: time) -> None:
    scheduler = Person.objects.get(name=SCHEDULER)
    add = partial(add_shift, by=scheduler, unit=unit, day=day, start=start, end=end, kind=kind)
    usual_shift = UsualShift.DAYS if start < time(12) else UsualShift.NIGHTS
    nurses = unit.memberships.filter(role__name="RN", access=Access.NURSE, usual_shift=usual_shift)
    busy = unit.shifts.filter(Q(workday__range=(day - DAY, day)) | Q(kind__in=[CLASS, ON_CALL]))
    free = nurses.exclude(person__shifts__in=busy).exclude(person__leave__day=day)
    for member in free.exclude(person__name__in=VISITOR_PERSONAS).order_by("pk"):
        with suppress(Refusal):
            add(holder=member.person)
            return
