"""The hours sheet and the report, for one pay period that was worked out by hand."""

from datetime import date
from io import StringIO

import pytest
from django.core.cache import caches
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from claims.crews.charge import make_charge
from claims.crews.needs import adjust_need
from claims.floating.call_ins import call_in
from claims.floating.floats import float_nurse
from claims.floating.low_census import send_home
from claims.records.placement import Part
from claims.roster.unit_rules import add_need
from claims.rules.needs import Need
from claims.staff.refusals import Code
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.filling.vacancies import set_incentive
from claims.swaps.people.orientation import set_orientation
from claims.swaps.trades.actions import accept_trade, propose_trade
from tests.support.floor import DAY, FRI, MON, NIGHT, SAT, SUN, THU, TUE, WED, times
from tests.support.refusals import refused

HEADINGS = (
    "name,employee_id,role,floor,orientation,class,on_call,overtime,picked_up,sick,low_census,"
    "time_off_days,incentives"
)
BY_HAND = [
    HEADINGS,
    # Denise gave one day away and was sick on the other. The class is too short for a break.
    "Denise Carter,,RN,0.00,0.00,4.00,0.00,0.00,0.00,11.50,0.00,1,0.00",
    "Grace Kim,,RN,0.00,0.00,0.00,0.00,0.00,0.00,0.00,0.00,0,0.00",
    "Keisha Grant,,CNA,0.00,11.50,0.00,0.00,0.00,0.00,0.00,0.00,0,0.00",
    # Linh was on call from 7 to 9, and then worked the 10 hours that were left, for $120.
    "Linh Nguyễn,,RN,9.50,0.00,0.00,2.00,0.00,9.50,0.00,0.00,0,120.00",
    # Maria's first week is 3 × 11.5 and a night of 11 less the break, which is 45. In the second,
    # 8 hours less the break were worked, and the last 4 were lost to low census and on call.
    "Maria Lopez,,RN,52.50,0.00,0.00,4.00,5.00,11.50,0.00,4.00,0,0.00",
    "Pat Okafor,,Manager,0.00,0.00,0.00,0.00,0.00,0.00,0.00,0.00,0,0.00",
]


def march(day):
    return date(2027, 3, day)


def exported(*flags, unit="4 West"):
    call_command("export_hours", "--unit", unit, *flags, stdout=(out := StringIO()))
    return out.getvalue().splitlines()


def figures(name, *columns, unit="4 West"):
    rows = exported("--from", str(MON), "--to", str(SUN), unit=unit)
    [row] = [row.split(",") for row in rows if row.startswith(name)]
    return [float(row[HEADINGS.split(",").index(column)]) for column in columns]


@pytest.fixture
def worked(floor):
    """The pay period is March 7 to 20. The clocks go forward in the night of the 13th."""
    floor.rules(unpaid_break_minutes=30, workweek_starts="2027-03-07T00:00", overtime="notice")
    floor.fill(low_census=True, incentives=True)
    for day, hours in [(6, NIGHT), (8, DAY), (9, DAY), (13, NIGHT), (21, DAY)]:
        floor.shift(floor.maria, march(day), hours)
    floor.claim(floor.maria, floor.post(floor.denise, march(11)))
    floor.shift(floor.keisha, march(10), role="CNA", kind="orientation")
    floor.shift(floor.denise, march(17), "08:00-12:00", kind="class")
    floor.unit.leave.create(person=floor.denise, day=march(19))

    floor.set_clock(floor.at(march(15), "05:00"))
    posting = record_sick_call(by=floor.grace, shift=floor.shift(floor.denise, march(15)))
    set_incentive(by=floor.pat, posting=posting, label="Bonus", amount=120)
    floor.set_clock(floor.at(march(15), "09:00"))
    call_in(by=floor.grace, shift=floor.shift(floor.linh, march(15), kind="on call"))
    floor.set_clock(floor.at(march(16), "15:00"))
    send_home(by=floor.grace, shift=floor.shift(floor.maria, march(16)), on_call=True)


def test_a_pay_period_matches_the_hand_calculation_wherever_it_is_read(floor, worked):
    grace = floor.browser(floor.grace)

    assert exported("--from", "2027-03-07", "--to", "2027-03-20") == BY_HAND
    assert exported() == BY_HAND
    assert grace.get(floor.url("hours.csv")).content.decode("utf-8-sig").splitlines() == BY_HAND
    page = grace.read(floor.url("hours/"))
    assert "Mar 7 – Mar 20, 2027 This pay period" in page
    assert "Total 62 5 21 11.5 11.5 4 6 4 1 120" in page

    report = grace.read(floor.url("report/?from=2027-03-07&to=2027-03-20"))
    assert "Open shifts filled 100%" in report
    assert "Shifts worked short 1" in report
    assert "Call-offs by person Denise Carter 1 call-off, 11.5 h" in report
    assert "Overtime by person Maria Lopez 5 h" in report
    rows = grace.get(floor.url("report.csv?from=2027-03-07&to=2027-03-20")).text.splitlines()
    assert rows[-3:] == [
        "short_by,RN days,2027-03-15,2027-03-15,1",
        "call_offs,Denise Carter,2027-03-07,2027-03-20,1",
        "overtime_hours,Maria Lopez,2027-03-07,2027-03-20,5",
    ]


def test_view_only_access_and_tokens_get_no_reason_for_an_absence(floor, worked):
    vera = floor.browser(floor.supervisor(level="view"))

    rows = vera.get(floor.url("hours.csv")).text.splitlines()
    assert rows[1] == "Denise Carter,,RN,0.00,0.00,4.00,0.00,0.00,0.00,,,,0.00"
    assert "Total 62 5 21 11.5 4 6 120" in vera.read(floor.url("hours/"))
    for path in ("report/", "report.csv"):
        shown = vera.get(floor.url(path)).text.casefold()
        assert "maria lopez" in shown
        assert not any(word in shown for word in ("denise", "call-off", "call_off", "census"))
    denise = floor.program().read(f"/api/v1/units/{floor.unit.pk}/hours")["items"][0]
    assert denise["figures"] == dict.fromkeys(
        ["floor", "orientation", "on_call", "overtime", "picked_up", "incentives"], 0
    ) | {"class": 4}


def test_a_trade_or_a_float_is_no_pickup_and_overtime_falls_where_it_is_worked(floor):
    for day in (MON, TUE, WED):
        floor.shift(floor.maria, day)
    mine, theirs = floor.shift(floor.maria, THU), floor.shift(floor.denise, SAT)
    trade = propose_trade(by=floor.maria, mine=mine, theirs=theirs, asked=floor.denise)
    accept_trade(by=floor.denise, trade=trade)
    part = floor.span(SAT, "13:00-19:00")
    saturday = floor.maria.shifts.get(workday=SAT)
    float_nurse(by=floor.supervisor(), shift=saturday, to=floor.other_unit, part=part, reason="-")

    assert figures("Maria", "floor", "overtime", "picked_up") == [42, 2, 0]
    assert figures("Maria", "floor", "overtime", "picked_up", unit="5 East") == [6, 6, 0]
    assert figures("Denise", "floor", "picked_up") == [12, 0]


def test_only_the_missed_hours_of_a_sick_call_that_stands_are_sick_hours(floor):
    record_sick_call(by=floor.grace, shift=floor.shift(floor.maria, MON))
    record_sick_call(by=floor.grace, shift=floor.shift(floor.maria, FRI))
    floor.undo_change()

    assert figures("Maria", "floor", "sick", "time_off_days") == [14, 10, 0]


def test_no_hour_is_both_low_census_and_sick(floor):
    floor.fill(low_census=True)
    send_home(by=floor.grace, shift=floor.shift(floor.maria), on_call=True)
    floor.claim(floor.maria, posting := floor.vacancy(WED, "11:00-15:00"))

    record_sick_call(by=floor.grace, shift=floor.maria.shifts.get(pk=posting.shift_id))

    assert figures("Maria", "sick", "low_census", "on_call") == [4, 8, 8]


def test_the_fill_rate_is_below_100_while_a_shift_that_has_begun_is_open(floor):
    grace = floor.browser(floor.grace)
    floor.claim(floor.denise, floor.post(floor.maria, WED))
    floor.vacancy(MON, NIGHT)
    assert "Open shifts filled 100%" in grace.read(floor.url("report/"))

    floor.wait_until(floor.at(MON, "19:01"))

    assert "Open shifts filled 50%" in grace.read(floor.url("report/"))


@pytest.mark.parametrize(
    ("first", "last", "code", "says"),
    [
        ("2027-03-09", "2027-03-08", Code.BAD_INPUT, "is before the first"),
        ("2026-03-01", "2027-03-02", Code.LIMIT, "a year or less"),
    ],
)
def test_dates_that_are_reversed_or_span_over_a_year_are_refused(floor, first, last, code, says):
    with refused(code, saying=says, by_command=True):
        exported("--from", first, "--to", last)
    grace, dates = floor.browser(floor.grace), {"from": first, "to": last}
    for path in ("hours/", "hours.csv", "report/", "report.csv"):
        page = grace.get(floor.url(path), dates).text
        assert says in page
        assert f'value="{first}"' in page
    assert says in floor.program().get(f"/api/v1/units/{floor.unit.pk}/hours", dates).text


def test_the_board_and_the_sheet_take_as_many_queries_for_60_people_as_for_12(floor):
    def add_six(group):
        nurses = [floor.hire(f"Nurse {group}{letter}") for letter in "abcdef"]
        shifts = [floor.shift(nurse, MON) for nurse in nurses[:4]]
        floor.shift(nurses[4], MON, kind="on call"), floor.shift(nurses[5], MON, kind="class")
        member = floor.member(nurses[0])
        set_orientation(by=floor.pat, member=member, until=FRI, preceptor=nurses[1])
        make_charge(by=floor.grace, shift=shifts[1])
        record_sick_call(by=floor.grace, shift=shifts[2])
        send_home(by=floor.grace, shift=shifts[3])
        floor.post(nurses[4], FRI, kind="on call")

    def count_queries():
        counts = []
        for path in ("board/", "hours/", "hours.csv", "report/"):
            caches["local"].clear()
            with CaptureQueriesContext(connection) as queries:
                assert grace.get(floor.url(path)).status_code == 200
            counts.append(len(queries))
        return counts

    grace, role = floor.browser(floor.grace), floor.unit.roles.get(name="RN")
    add_need(by=floor.pat, unit=floor.unit, need=Need(30, *times(DAY), role="RN"))
    floor.fill(low_census=True)
    add_six("A")
    adjust_need(by=floor.grace, unit=floor.unit, role=role, day=MON, part=Part.DAY, needed=31)
    with_twelve = count_queries()

    for group in "BCDEFGHI":
        add_six(group)

    assert floor.unit.memberships.count() == 60
    assert count_queries() == with_twelve
