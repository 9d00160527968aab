"""Every page reads the same count, for each role and for the hours in question."""

import re

import pytest
from django.core.management import call_command

from claims.floating.floats import float_nurse
from claims.records.coverage import shifts_needed
from claims.roster.unit_rules import add_need
from claims.rules.needs import Need
from claims.staff.access.lockouts import lock_out_for_now
from claims.staff.changes import OPERATOR
from claims.staff.refusals import Code
from claims.staff.units import add_unit
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.assignments import assign_shift
from shiftswap.web.shift_fields import span_value
from tests.support.floor import DAY, MON, NIGHT, THU, TUE, WED, times
from tests.support.refusals import refused


def need(floor, count, hours=DAY, role="RN"):
    add_need(by=OPERATOR, unit=floor.unit, need=Need(count, *times(hours), role=role))


def read(floor, path):
    return floor.browser(floor.pat).read(floor.url(path))


@pytest.fixture
def sam(floor):
    return floor.supervisor()


@pytest.fixture
def short_from_three(floor):
    need(floor, 3)
    floor.shift(floor.maria, MON), floor.shift(floor.denise, MON)
    floor.shift(floor.linh, MON, "07:00-15:00")


class TestHouse:
    def test_a_gap_later_in_the_shift_shows_with_its_hours(self, floor, sam, short_from_three):
        browser = floor.browser(sam)

        page = browser.read("/house/")

        assert "4 West Now RN 3/3" in page
        assert "1 RN short Mon 3p – 7p (2/3) Float" in page
        assert page.index("4 West Now") < page.index("5 East Now")
        assert span_value(floor.span(MON, "15:00-19:00")) in browser.get("/house/").text

    def test_a_float_for_the_first_hours_leaves_the_rest(self, floor, sam, short_from_three):
        lent = floor.shift(floor.outsider, MON, unit=floor.other_unit)

        float_nurse(by=sam, shift=lent, to=floor.unit, part=floor.span(MON, "15:00-17:00"))

        page = floor.browser(sam).read("/house/").partition("5 East Now")[0]
        assert "1 RN short Mon 5p – 7p (2/3)" in page
        assert "1/1" not in page

    def test_the_worst_gap_in_twelve_hours_comes_first(self, floor, sam, short_from_three):
        need(floor, 2, NIGHT), need(floor, 5, "23:00-03:00")

        page = floor.browser(sam).read("/house/")

        assert page.index("2 RN short Mon 7p – 11p") < page.index("1 RN short Mon 3p – 7p")
        assert "5 RN short" not in page

    def test_a_float_is_asked_for_an_open_shifts_handover_too(self, floor, sam):
        floor.vacancy(MON, "11:00-19:30"), floor.shift(floor.maria, MON, NIGHT)
        floor.shift(floor.outsider, MON, "11:00-23:00", unit=floor.other_unit)
        browser, gap = floor.browser(sam), span_value(floor.span(MON, "11:00-19:00"))
        assert gap in browser.get("/house/").text

        page = browser.read(floor.url(f"floats/?role=RN&part={gap}"))

        assert "Olive Other 5 East has nobody extra. Mon 11a – 7:30p." in page


def test_a_days_page_gives_each_gap_its_own_hours(floor):
    need(floor, 1)
    floor.shift(floor.maria, WED, "07:00-11:00"), floor.shift(floor.denise, WED, "13:00-18:00")

    assert "1 short Wed 11a – 1p 1 short Wed 6p – 7p" in read(floor, f"days/{WED}/")


def test_no_grid_adds_one_role_to_another(floor):
    need(floor, 2), need(floor, 1, role="CNA")
    floor.shift(floor.maria, WED)
    for aide in (
        floor.keisha,
        floor.hire("Al Aide", role="CNA"),
        floor.hire("Bo Aide", role="CNA"),
    ):
        floor.shift(aide, WED, role="CNA")

    assert "Wed Mar 3 RN 1/2 CNA 3/1 1 RN short Thu" in read(floor, "board/")
    assert "RN days: scheduled/needed 1/2 1 short CNA days: scheduled/needed 3/1" in read(
        floor, "wall/"
    )
    grid = floor.browser(floor.maria).read("/schedule/").replace("– ", "")
    assert re.search("RN days1/2short .* CNA days3/1over", grid)


def test_an_open_night_does_not_make_the_day_that_hands_over_to_it_short(floor):
    floor.shift(floor.maria, WED, "07:00-19:30"), floor.vacancy(WED, "19:00-07:30")

    assert "Wed Mar 3 RN 1/1 RN 0/1 1 RN short Thu" in read(floor, "board/")


def test_an_open_shift_is_a_gap_in_hours_that_the_need_does_not_cover(floor):
    need(floor, 1, "07:00-15:00")
    floor.shift(floor.maria, WED, "07:00-15:00"), floor.vacancy(WED, "09:00-17:00")

    assert "1 RN short (0 of 1) Wed Mar 3 3p – 5p" in read(floor, f"days/{WED}/")


def test_a_gap_that_two_crews_share_is_listed_once(floor):
    need(floor, 2), need(floor, 2, "15:00-23:00")
    floor.shift(floor.maria, MON), floor.shift(floor.denise, MON, "07:00-15:00")

    needs_you = read(floor, "board/").partition("On now")[0]

    assert needs_you.count(") Mon Mar 1 3p – 7p") == needs_you.count(") Mon Mar 1 7p – 11p") == 1


def test_last_nights_gap_still_shows_after_the_working_day_turns(floor):
    need(floor, 1, NIGHT)
    floor.shift(floor.maria, MON)
    floor.set_clock(floor.at(TUE, "05:00"))

    assert "1 RN short (0 of 1) Now until 7a" in read(floor, "board/")


def test_the_last_hours_of_a_night_stay_with_its_crew_on_another_unit(floor, sam):
    need(floor, 1)
    night = floor.shift(floor.outsider, WED, "21:00-09:00", unit=floor.other_unit)

    float_nurse(by=sam, shift=night, to=floor.unit, part=floor.span(THU, "06:00-09:00"))

    assert "Night shift RN 1 of 1 6a–9a Olive Other" in read(floor, f"days/{WED}/")
    assert "Olive" not in read(floor, f"days/{THU}/")
    assert "Olive Other N Thu 6a–9a" in read(floor, "wall/")


@pytest.mark.parametrize(("filled_at", "is_shown"), [("09:02", False), ("09:40", True)])
def test_a_few_open_minutes_are_not_shown_but_a_real_gap_is(floor, filled_at, is_shown):
    posting = record_sick_call(by=floor.grace, shift=floor.shift(floor.maria, MON))
    floor.set_clock(floor.at(MON, filled_at))
    assign_shift(by=floor.grace, shift=posting.shift, to=floor.denise)
    assert any(line.startswith("Vacant") for line in floor.roster())

    assert ("Open shift" in read(floor, f"days/{MON}/").partition("Maria")[2][:40]) == is_shown
    assert ("OPEN SHIFTS" in read(floor, "wall/")) == is_shown
    assert ("RN 9a–" in read(floor, "schedule/")) == is_shown
    floor.set_clock(floor.at(MON, "20:00"))
    assert ("1 short" in read(floor, f"days/{MON}/")) == is_shown
    assert ("1 short" in read(floor, "wall/")) == is_shown


def test_time_off_does_not_add_up_needs_that_the_same_nurses_meet():
    needs = [
        Need(count, *times(hours), role="RN")
        for count, hours in [(3, DAY), (4, "11:00-15:00"), (2, NIGHT)]
    ]

    assert shifts_needed(needs, "RN", WED) == 6


def test_a_locked_out_guest_is_flagged_where_they_still_have_hours(floor, sam):
    lent = floor.shift(floor.outsider, WED, unit=floor.other_unit)
    shift = float_nurse(by=sam, shift=lent, to=floor.unit).to_shift
    lock_out_for_now(by=OPERATOR, person=floor.outsider)
    grace = floor.browser(floor.grace)

    page = grace.read("/board/")

    assert "May have left Olive Other" in page
    assert "still scheduled here Wed Mar 3 7a – 7p" in page
    assert "Board1" in grace.read("/mine/")
    card = grace.get(floor.url("board/")).text.partition('id="locked-out')[2]
    assert f"/shifts/{shift.pk}/" in card.partition("</article>")[0]
    grace.tap(f"/shifts/{shift.pk}/assign/", {"to": floor.maria.pk})
    assert "May have left" not in grace.read("/board/")


class TestSettingNeedsByCommand:
    def configure(self, unit, *needs, **options):
        flags = [f"--need={typed}" for typed in needs]
        call_command("configure_unit", unit.name, *flags, **options)
        unit.refresh_from_db()
        return [str(Need.of(stored)) for stored in unit.needs]

    def test_each_is_set_for_every_day_and_a_repeat_changes_nothing(self, floor):
        add_need(by=OPERATOR, unit=floor.unit, need=Need(9, *times(DAY), "RN", weekdays=(5, 6)))
        floor.qualify(floor.grace, "Charge")
        typed = "r.n. 7a-7p 3", "CNA 19:00 - 07:30 1", "charge 7a-7p 1"

        needs = self.configure(floor.unit, *typed)

        assert needs == [
            "3 RN, 07:00–19:00 daily",
            "1 CNA, 19:00–07:30 daily",
            "1 Charge, 07:00–19:00 daily",
        ]
        assert [stored["qualification"] for stored in floor.unit.needs] == ["", "", "Charge"]
        events = floor.unit.events.count()
        assert self.configure(floor.unit, *typed) == needs
        assert floor.unit.events.count() == events

    def test_a_unit_with_no_staff_yet_can_name_any_role(self, floor):
        unit = add_unit(by=OPERATOR, name="6 North", timezone="UTC")

        assert self.configure(unit, "Unit Clerk 8a-4p 1") == ["1 Unit Clerk, 08:00–16:00 daily"]

    @pytest.mark.parametrize(
        ("typed", "cause"),
        [
            ("RN 3", "a role, its hours and a count"),
            ("RN 7-3 2", "not clear hours"),
            ("RN 7p-7a 0", "1 to 200"),
            ("RM 7a-7p 2", "no role or qualification named “RM”"),
            ("rn 0700-1900 4", "disagree"),
        ],
    )
    def test_one_bad_need_changes_nothing(self, floor, typed, cause):
        with refused(Code.BAD_INPUT, naming=cause, by_command=True):
            self.configure(floor.unit, "RN 7a-7p 3", typed, bid_minutes=45)
