from datetime import date, timedelta
from decimal import Decimal

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from claims.floating.floats import float_nurse
from claims.floating.low_census import call_back, send_home
from claims.hospital.change_feed import changes_after
from claims.records.to_enter import still_to_enter
from claims.roster.models import Shift
from claims.staff.changes import OPERATOR
from claims.staff.formats.local_time import Span
from claims.staff.refusals import Code
from claims.swaps import moves
from claims.swaps.filling.vacancies import set_incentive
from claims.swaps.time_zones import correct_time_zone
from tests.support.floor import DAY, FRI, MON, NIGHT, TUE
from tests.support.refusals import refused


def test_a_nurse_is_called_back_for_the_same_clock_times_once_the_time_zone_is_corrected(floor):
    floor.fill(low_census=True)
    away = send_home(by=floor.grace, shift=floor.shift(floor.maria, TUE), on_call=True)
    correct_time_zone(by=floor.pat, unit=floor.unit, zone="America/Los_Angeles")

    call_back(by=floor.grace, away=away)

    assert "You work Tue Mar 2 7a-7p." in floor.texts(floor.maria)[-1]


def test_the_time_zone_of_neither_unit_is_corrected_under_a_float(floor):
    sam = floor.supervisor()
    float_nurse(by=sam, shift=floor.shift(floor.maria), to=floor.other_unit)

    for unit in [floor.unit, floor.other_unit]:
        with refused(Code.TIED_UP, naming=unit.name):
            correct_time_zone(by=OPERATOR, unit=unit, zone="America/Los_Angeles")


def test_an_incentive_stays_with_its_shift_once_the_time_zone_is_corrected(floor):
    floor.fill(incentives=True)
    vacancy = floor.vacancy(FRI)
    set_incentive(by=floor.grace, posting=vacancy, label="Bonus", amount=Decimal(50))
    floor.claim(floor.denise, vacancy)

    correct_time_zone(by=floor.pat, unit=floor.unit, zone="Asia/Tokyo")

    assert Span.of(floor.unit.incentives.get()) == Span.of(floor.denise.shifts.get())


def add_history(floor, weeks):
    """Each week has a listed shift, an incentive, a canceled shift and two unjoined pieces."""
    for week in weeks:
        day = MON - timedelta(weeks=week)
        shift = floor.shift(floor.maria, day)
        hours = Span.of(shift)._asdict()
        floor.unit.listings.create(person=floor.maria, role=shift.role, **hours)
        floor.unit.incentives.create(person=floor.maria, whole_id=shift.pk, **hours)
        Shift.objects.filter(pk=floor.shift(None, day).pk).update(cancelled_at=shift.starts_at)
        pieces = [floor.shift(floor.linh, day, part).pk for part in ["07:00-11:00", "11:00-19:00"]]
        Shift.objects.filter(pk__in=pieces).update(piece_of=pieces[0])


def correct(floor, zone):
    correct_time_zone(by=floor.pat, unit=floor.unit, zone=zone)
    floor.unit.refresh_from_db()


def unit_lookups():
    """These include the statements by which PostgreSQL itself checks each row's foreign key."""
    with connection.cursor() as cursor:
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE; SET CONSTRAINTS ALL DEFERRED")
        cursor.execute("SET LOCAL enable_nestloop = off")  # so that a join looks only once
        cursor.execute("SET CONSTRAINTS nobody_in_two_places IMMEDIATE")
        cursor.execute(
            "SELECT seq_scan + idx_scan FROM pg_stat_xact_user_tables WHERE relname = 'staff_unit'"
        )
        return cursor.fetchone()[0]


def test_a_longer_history_takes_no_more_statements(committed_floor, monkeypatch):
    floor = committed_floor  # or PostgreSQL would check every row that it had just inserted
    monkeypatch.setattr(moves, "BATCH", 2)
    floor.post(floor.denise, FRI)
    counts = []
    for weeks, zone in [([1], "America/Chicago"), ([2, 3, 4], "America/Denver")]:
        add_history(floor, weeks)
        with transaction.atomic():
            lookups_before = unit_lookups()
            with CaptureQueriesContext(connection) as statements:
                correct(floor, zone)
            counts.append((len(statements), unit_lookups() - lookups_before))

    (few_statements, few_lookups), (statements, lookups) = counts
    assert statements <= few_statements
    assert lookups <= few_lookups


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Europe/London", "Asia/Tokyo"])
def test_past_shifts_keep_their_clock_times_and_reach_the_change_feed(floor, zone):
    clocks_go_back = date(2026, 10, 31)
    floor.shift(floor.maria, clocks_go_back, NIGHT)
    for days_ago, hours in [(3, NIGHT), (2, DAY), (0, DAY)]:  # the first two are back to back
        floor.shift(floor.denise, MON - timedelta(days=days_ago), hours)
    schedule, cursor = floor.roster(), changes_after(floor.unit, "", most=100)[1]

    correct(floor, zone)

    assert floor.roster() == schedule
    assert still_to_enter(floor.unit) == []
    shifts = floor.unit.shifts.all()
    assert {shift.ends_at - shift.busy_until for shift in shifts} == {timedelta(minutes=30)}
    changes, _ = changes_after(floor.unit, cursor, most=100)
    assert sorted(change["shift_id"] for change in changes) == sorted(shift.pk for shift in shifts)


def test_a_past_hour_that_came_twice_keeps_its_length(floor):
    shift = floor.shift(floor.maria, date(2026, 11, 1), "00:00-01:30")
    shift.set_hours(shift.starts_at, shift.ends_at + timedelta(hours=1))  # the second 1:30
    shift.save()

    correct(floor, "America/Chicago")

    assert Span.of(floor.maria.shifts.get()).length == timedelta(hours=2.5)


@pytest.mark.parametrize("fault", ["overlap", "skipped hour"])
def test_a_past_shift_that_cannot_keep_its_clock_times_changes_nothing(floor, fault):
    london_skips_an_hour = date(2026, 3, 29)
    if fault == "overlap":
        floor.shift(floor.maria, london_skips_an_hour, "12:00-16:00")
        floor.shift(floor.maria, london_skips_an_hour, "07:00-11:00", unit=floor.other_unit)
    else:
        floor.shift(floor.maria, london_skips_an_hour, "01:30-02:15")

    with refused(Code.OVERLAP):
        correct(floor, "Europe/London")


def test_a_confirmation_that_is_waiting_still_goes_once_the_time_zone_is_corrected(floor):
    floor.claim(floor.denise, floor.post(floor.maria, FRI, "07:00-11:00"))

    correct_time_zone(by=floor.pat, unit=floor.unit, zone="Europe/London")

    assert "Confirmed. You work Fri Mar 5 7a-11a" in floor.text(floor.denise)
