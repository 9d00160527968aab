"""A crew has one charge nurse, and a need that can change for the day."""

import pytest

from claims.crews.charge import make_charge
from claims.crews.needs import adjust_need, record_sick_call_without_cover
from claims.records.coverage import Coverage
from claims.records.placement import Part
from claims.roster.unit_rules import add_need
from claims.rules.needs import Need
from claims.staff.models import Access
from claims.staff.refusals import Code
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.assignments import assign_shift
from claims.swaps.postings import post_shift
from notifications.database import database_now
from tests.support.floor import DAY, MON, NIGHT, TUE, WED, times
from tests.support.refusals import refused

QUESTION = "Who is in charge?"


def in_charge(floor, day=WED):
    duties = Coverage(floor.unit, database_now(), day, days=1).duties
    return [duty.holder for duty in duties if duty.in_charge]


def day_page(floor, day=WED):
    return floor.browser(floor.grace).read(floor.url(f"days/{day}/"))


class TestCharge:
    @pytest.fixture
    def shifts(self, floor):
        tom = floor.hire("Tom Brennan", access=Access.CHARGE)
        return [floor.shift(nurse) for nurse in (floor.grace, tom, floor.maria)]

    def test_the_only_person_who_could_be_charge_is_and_nobody_is_asked(self, floor):
        floor.shift(floor.grace), floor.shift(floor.maria)

        assert in_charge(floor) == ["Grace Kim"]
        assert QUESTION not in day_page(floor)

    def test_with_two_the_page_asks_and_one_tap_answers(self, floor, shifts):
        assert in_charge(floor) == []
        assert f"{QUESTION} Make Grace Kim charge Make Tom Brennan charge" in day_page(floor)

        floor.browser(floor.grace).tap(f"/shifts/{shifts[1].pk}/charge/")

        assert in_charge(floor) == ["Tom Brennan"]
        assert QUESTION not in day_page(floor)
        assert "You are charge" in floor.browser(shifts[1].holder).read("/mine/")

    def test_a_new_pick_replaces_the_old_one_in_that_crew_alone_until_undone(self, floor, shifts):
        for shift in (floor.shift(floor.linh, WED, NIGHT), shifts[0], shifts[2]):
            make_charge(by=floor.grace, shift=shift)
        assert in_charge(floor) == ["Maria Lopez", "Linh Nguyễn"]

        floor.undo_change()

        assert in_charge(floor) == ["Grace Kim", "Linh Nguyễn"]

    @pytest.mark.parametrize("how", ["sick call", "claim", "last hours"])
    def test_the_page_asks_again_when_the_shift_changes_hands(self, floor, shifts, how):
        make_charge(by=floor.grace, shift=(shift := shifts[1]))

        if how == "sick call":
            record_sick_call(by=floor.grace, shift=shift)
        elif how == "claim":
            floor.claim(floor.denise, post_shift(by=shift.holder, shift=shift))
        else:
            part = floor.span(WED, "15:00-19:00")
            assign_shift(by=floor.grace, shift=shift, to=floor.denise, part=part)

        assert in_charge(floor) == ["Tom Brennan"] * (how == "last hours")
        assert f"{QUESTION} Make Grace Kim charge" in day_page(floor)

    def test_only_someone_on_the_floor_can_be_charge(self, floor):
        shift = floor.shift(floor.grace, kind="class")

        with refused(Code.BAD_INPUT, naming="class"):
            make_charge(by=floor.grace, shift=shift)


class TestTodaysNeed:
    @pytest.fixture(autouse=True)
    def shifts(self, floor):
        add_need(by=floor.pat, unit=floor.unit, need=Need(2, *times(DAY), role="RN"))
        floor.shift(floor.linh, TUE), floor.shift(floor.denise, TUE)
        self.program = floor.program()
        return [floor.shift(nurse, MON) for nurse in (floor.maria, floor.denise)]

    def tap(self, floor, needed):
        grace, path = floor.browser(floor.grace), floor.url("need/")
        return grace.tap(path, grace.form(floor.url("board/"), path) | {"needed": needed})

    def adjust(self, floor, needed, day=MON, **options):
        role = floor.unit.roles.get(name="RN")
        crew = {"unit": floor.unit, "role": role, "day": day, "part": Part.DAY}
        adjust_need(by=floor.grace, needed=needed, **crew, **options)

    def counts(self, floor):
        path, dates = f"/api/v1/units/{floor.unit.pk}/coverage", {"from": MON, "to": TUE}
        items = self.program.read(path, **dates)["items"]
        return [(item["start"][8:13], item["scheduled"], item["needed"]) for item in items]

    def test_plus_changes_one_crew_from_now_on_and_offers_to_post_a_shift(self, floor):
        board = self.tap(floor, 3)

        assert "RN 2 of 3" in board
        assert "usually 2 + Post a shift" in board
        assert self.counts(floor) == [("01T07", 2, 2), ("01T09", 2, 3), ("02T07", 2, 2)]
        grace, post = floor.browser(floor.grace), floor.url("gaps/post/")
        assert "+ Post a shift" not in grace.tap(post, grace.form(floor.url("board/"), post))
        assert "Vacant: Mon Mar 1 9a – 7p" in floor.roster()
        assert "Cancel the open shift" in self.tap(floor, 2)

    def test_minus_offers_to_send_someone_home_even_where_low_census_is_off(self, floor, shifts):
        assert "Send someone home" in self.tap(floor, 1)

        grace = floor.browser(floor.grace)
        page = grace.read(floor.url(f"one-over/?day={MON}&part=day&role=RN"))
        assert "2 scheduled, 1 needed" in page
        board = grace.tap(f"/shifts/{shifts[0].pk}/home/")
        assert "RN 1 of 1" in board
        assert "Send someone home" not in board

    def test_a_change_is_undone(self, floor):
        self.adjust(floor, 0)

        floor.undo_change()

        assert self.counts(floor) == [("01T07", 2, 2), ("02T07", 2, 2)]

    def test_a_tap_on_an_old_page_changes_nothing(self, floor):
        self.adjust(floor, 3, seen=2)

        with refused(Code.ALREADY_DONE, naming="3"):
            self.adjust(floor, 3, seen=2)
        with refused(Code.CHANGED, naming="3"):
            self.adjust(floor, 1, seen=2)

    def test_a_negative_need_or_a_crew_that_is_over_is_refused(self, floor):
        with refused(Code.BAD_INPUT, naming="-1"):
            self.adjust(floor, -1)
        floor.set_clock(floor.at(MON, "19:00"))
        with refused(Code.TOO_LATE):
            self.adjust(floor, 3)

    def test_a_sick_call_with_no_cover_leaves_no_gap_and_is_undone_whole(self, floor, shifts):
        before = floor.roster()
        floor.choose(floor.linh, wants_offers=True)

        page = floor.browser(floor.grace).tap(f"/shifts/{shifts[0].pk}/sick/", {"no_cover": "1"})

        assert "Maria Lopez is out. No open shift was posted." in page
        assert floor.texts(floor.linh) == []
        assert self.counts(floor)[:2] == [("01T07", 2, 2), ("01T09", 1, 1)]
        floor.undo_change(floor.last_change("vacated"))
        assert (floor.roster(), self.counts(floor)[0]) == (before, ("01T07", 2, 2))
        assert len(self.counts(floor)) == 2

    def test_no_cover_leaves_the_need_alone_if_the_crew_had_someone_to_spare(self, floor):
        record_sick_call_without_cover(by=floor.grace, shift=floor.shift(floor.maria, TUE))

        assert self.counts(floor) == [("01T07", 2, 2), ("02T07", 2, 2)]

    def test_plus_after_no_cover_for_part_of_a_shift_restores_the_usual_need(self, floor):
        shift = floor.linh.shifts.get()
        assign_shift(
            by=floor.grace, shift=shift, to=floor.maria, part=floor.span(TUE, "15:00-19:00")
        )
        record_sick_call_without_cover(by=floor.grace, shift=floor.linh.shifts.get())

        self.adjust(floor, 2, TUE, seen=1)

        assert self.counts(floor)[1:] == [("02T07", 1, 2), ("02T15", 2, 2)]
