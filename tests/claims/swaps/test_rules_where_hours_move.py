"""However someone comes to get hours, the same rules are run."""

from datetime import time

import pytest

from claims.floating.floats import float_nurse
from claims.floating.low_census import call_back, send_home
from claims.roster.leave import set_leave
from claims.staff.access.lockouts import lock_out_for_now
from claims.staff.changes import OPERATOR, changing
from claims.staff.events import Kind
from claims.staff.refusals import Code
from claims.staff.units import add_unit
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.assignments import assign_shift
from claims.swaps.moves import Move, move_hours
from claims.swaps.postings import (
    correct_own_entry,
    post_shift,
    post_unlisted_shift,
    withdraw_posting,
)
from claims.time_off.actions import approve_days_off, ask_for_days_off, set_days_off_requests
from tests.support.floor import DAY, NIGHT, SAT, SUN, THU, TUE, WED, times
from tests.support.refusals import refused


def day_off(floor, person, day):
    set_leave(by=floor.grace, member=floor.member(person), first=day, last=day, on_leave=True)


def test_an_action_that_says_nothing_about_flags_is_refused_when_there_is_one(floor):
    floor.shift(floor.maria, TUE, NIGHT)
    vacancy = floor.shift(None, WED)

    with refused(Code.RULE, naming="24 h"), changing(floor.unit.pk, by=OPERATOR) as change:
        move_hours(change, Move(vacancy, floor.maria, Kind.ASSIGNED))


def test_new_hours_for_someone_who_is_locked_out_need_a_reason(floor):
    shift, vacancy = floor.shift(floor.maria, TUE), floor.shift(None, THU)
    lock_out_for_now(by=OPERATOR, person=floor.maria)

    with refused(Code.NEEDS_REASON, naming="locked Maria Lopez out"):
        float_nurse(by=OPERATOR, shift=shift, to=floor.other_unit)
    with refused(Code.NEEDS_REASON, naming="locked Maria Lopez out"):
        assign_shift(by=floor.grace, shift=vacancy, to=floor.maria)

    assign_shift(by=floor.grace, shift=vacancy, to=floor.maria, reason="The directory is wrong")
    assert len(floor.roster()) == 2


class TestCallingBack:
    @pytest.fixture
    def away(self, floor):
        floor.fill(low_census=True)
        return send_home(by=floor.grace, shift=floor.shift(floor.maria, TUE, NIGHT), on_call=True)

    def test_into_24_hours_straight_asks_for_a_reason_on_a_form(self, floor, away):
        floor.claim(floor.maria, floor.vacancy(WED))
        grace, path = floor.browser(floor.grace), floor.url(f"away/{away.pk}/call-back/")

        assert "24 h straight, Tue Mar 2 7p – Wed 7p." in grace.tap(path)
        assert floor.roster()[0] == "Maria Lopez: Tue Mar 2 7p – Wed 7a (on call)"

        grace.tap(path, {"reason": "Blizzard"})
        assert floor.roster()[0] == "Maria Lopez: Tue Mar 2 7p – Wed 7a"
        assert floor.last_change().private.endswith("Reason: Blizzard")

    @pytest.mark.parametrize("names_it", [True, False])
    def test_for_a_sick_call_fills_it_so_that_nobody_else_is_confirmed(self, floor, away, names_it):
        shift = floor.shift(floor.denise, TUE, "19:00-07:30")
        floor.wait_until(floor.at(WED, "02:00"))
        posting = record_sick_call(by=floor.grace, shift=shift)

        call_back(by=floor.grace, away=away, fills=shift if names_it else None)

        assert floor.roster() == [
            "Denise Carter: Tue Mar 2 7p – Wed 2a",
            "Maria Lopez: Tue Mar 2 7p – Wed 2a (on call)",
            "Maria Lopez: Wed Mar 3 2a – 7:30a",
        ]
        assert floor.texts(floor.maria)[-1].endswith("You work Wed Mar 3 2a-7:30a.")
        with refused(Code.TAKEN):
            floor.claim(floor.linh, posting)

    def test_around_a_short_open_shift_gives_the_rest_of_the_night_too(self, floor, away):
        posting = floor.vacancy(TUE, "23:00-03:00")

        hours = call_back(by=floor.grace, away=away)

        assert (hours, floor.status(posting)) == ([floor.span(TUE, NIGHT)], "filled")
        assert [line.partition(":")[0] for line in floor.roster()] == ["Maria Lopez"] * 3

    def test_leaves_alone_the_next_crews_open_shift_that_shares_only_a_handover(self, floor):
        floor.fill(low_census=True)
        night = floor.shift(floor.maria, TUE, "19:00-07:30")
        away = send_home(by=floor.grace, shift=night, on_call=True)
        morning = floor.vacancy(WED, "07:00-19:30")
        assert "back in" not in floor.browser(floor.grace).read(f"/shifts/{morning.shift_id}/")

        assert call_back(by=floor.grace, away=away) == [floor.span(TUE, "19:00-07:30")]
        assert floor.status(morning) == "open"

    def test_for_an_open_shift_that_has_gone_is_refused(self, floor, away):
        posting = floor.vacancy(TUE, NIGHT)
        floor.claim(floor.linh, posting)

        with refused(Code.TAKEN):
            call_back(by=floor.grace, away=away, fills=posting.shift)

    def test_later_in_the_same_night_is_not_short_of_rest(self, floor):
        floor.fill(low_census=True)
        shift = floor.shift(floor.maria, TUE, NIGHT)
        floor.wait_until(floor.at(TUE, "23:00"))
        away = send_home(by=floor.grace, shift=shift, on_call=True)
        floor.wait_until(floor.at(WED, "02:00"))

        assert call_back(by=floor.grace, away=away) == [floor.span(WED, "02:00-07:00")]


def test_a_colleagues_undo_does_not_put_a_shift_back_on_approved_time_off(floor):
    set_days_off_requests(by=floor.pat, unit=floor.unit, is_on=True, closes=None)
    asked = ask_for_days_off(by=floor.maria, unit=floor.unit, first=WED, last=WED)
    floor.claim(floor.denise, posting := floor.post(floor.maria))
    approve_days_off(by=floor.pat, asked=asked)

    with refused(Code.RULE, naming="Maria Lopez") as refusal:
        floor.undo(floor.denise, posting)

    assert "leave" not in str(refusal.value)


@pytest.mark.parametrize(("hours", "is_warned"), [(NIGHT, True), ("12:00-00:00", False)])
def test_a_night_that_runs_into_time_off_carries_a_warning_on_its_card(floor, hours, is_warned):
    day_off(floor, floor.denise, THU)
    posting = floor.post(floor.maria, WED, hours)

    card = floor.browser(floor.denise).read("/")

    assert ("Runs into time off on Thu Mar 4." in card) == is_warned
    assert floor.claim(floor.denise, posting).status == "held"


def test_the_last_hours_of_a_night_are_on_the_day_off_that_the_night_began(floor):
    day_off(floor, floor.denise, WED)
    night = floor.shift(floor.maria, WED, NIGHT)
    posting = post_shift(by=floor.maria, shift=night, part=floor.span(THU, "03:00-07:00"))

    assert floor.claim(floor.denise, posting).flagged_for == ["Wed Mar 3 is marked as time off."]


@pytest.mark.parametrize(
    ("hours", "says"),
    [
        ("05:00-13:00", "Already scheduled for Wed Mar 3 5a – 1p (West Campus)."),
        ("00:00-02:00", "Only 2 h rest after Wed Mar 3 12a – 2a (West Campus)."),
    ],
)
def test_a_shift_in_another_time_zone_is_named_with_its_unit_and_in_its_time(floor, hours, says):
    west = add_unit(by=OPERATOR, name="West Campus", timezone="America/Los_Angeles")
    floor.also_works_on(west, floor.denise)
    floor.shift(floor.denise, WED, hours, unit=west)
    floor.post(floor.maria, WED)

    assert says in floor.browser(floor.denise).read("/")


class TestAFloatChangesNobodysHours:
    def test_so_a_second_part_is_not_short_of_rest(self, floor):
        sam, east = floor.supervisor(), floor.other_unit
        floor.rules(stretch_hours=8)  # So the hours between cannot pass as a break.
        for part in ["07:00-11:00", "15:00-19:00"]:
            shift = floor.unit.shifts.standing().first() or floor.shift(floor.maria)
            float_nurse(
                by=sam, shift=shift, to=east, part=floor.span(WED, part), role=self.rn(east)
            )

        assert floor.roster() == ["Maria Lopez: Wed Mar 3 11a – 3p"]

    def test_so_the_end_of_saturday_night_stays_in_its_workweek(self, floor):
        floor.rules(overtime_after_hours=12)
        night, part = floor.shift(floor.maria, SAT, NIGHT), floor.span(SUN, "03:00-07:00")
        east = floor.other_unit
        float_nurse(by=floor.supervisor(), shift=night, to=east, part=part, role=self.rn(east))
        floor.post(floor.denise, WED)

        assert "12 h → 24 h, adds 12 h overtime" in floor.browser(floor.maria).read("/")

    def rn(self, unit):
        return unit.roles.get_or_create(name="RN")[0]


class TestAShiftThatANurseEntered:
    def enter(self, floor, person, day=WED, hours=DAY):
        start, end = times(hours)
        return post_unlisted_shift(
            by=person, unit=floor.unit, holder=person, day=day, start=start, end=end
        )

    @pytest.mark.parametrize(
        ("day", "hours", "posted"),
        [(WED, "07:00-19:30", "15:00-19:30"), (THU, DAY, "15:00-19:00"), (WED, "07:00-15:00", "")],
    )
    def test_keeps_its_posted_part_when_corrected_or_says_why_not(self, floor, day, hours, posted):
        posting = self.enter(floor, floor.maria)
        withdraw_posting(by=floor.maria, posting=posting, part=floor.span(WED, "07:00-15:00"))
        start, end = hours.split("-")

        page = floor.browser(floor.maria).tap(
            f"/shifts/{posting.shift_id}/correct/", {"day": day, "start": start, "end": end}
        )

        on_offer = list(floor.unit.postings.live().values_list("starts_at", "ends_at"))
        assert on_offer == ([floor.span(day, posted)] if posted else [])
        assert ("no longer posted" in page) == (not posted)

    def test_cannot_be_hours_that_they_have_given_away(self, floor):
        floor.claim(floor.denise, self.enter(floor, floor.maria))
        floor.claim(floor.linh, self.enter(floor, floor.denise))
        mistyped = self.enter(floor, floor.maria, THU).shift

        for person in (floor.maria, floor.denise):
            with refused(Code.IN_USE, naming=["Linh Nguyễn", "Wed Mar 3"]):
                self.enter(floor, person, hours="07:00-19:30")
        with refused(Code.IN_USE):
            correct_own_entry(by=floor.maria, shift=mistyped, day=WED, start=time(7), end=time(19))
        assert self.enter(floor, floor.maria, WED, "18:30-23:00")
