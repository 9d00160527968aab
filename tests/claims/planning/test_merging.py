"""A revised file meets a floor that has moved on."""

from datetime import time

import pytest

from claims.roster.models import Shift
from claims.staff.models import Event
from claims.staff.refusals import Code
from claims.swaps import assignments
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.assignments import assign_shift
from claims.swaps.people.leavers import deactivate
from claims.swaps.postings import post_shift, post_unlisted_shift
from tests.support.floor import FRI, NIGHT, SAT, THU, WED
from tests.support.refusals import refused

D, N = "7a-7p", "7p-7a"


def grid(maria=",,", denise=",,", linh=",,"):
    rows = {"Maria Lopez": maria, "Denise Carter": denise, "Linh Nguyễn": linh}
    lines = [f"{name},{cells}" for name, cells in rows.items() if cells is not None]
    # With nothing on its first and last dates, a file would remove nothing there.
    return "\n".join(["Name,2027-03-03,2027-03-04,2027-03-05", *lines, "Pat Okafor,PTO,,PTO"])


def on_wednesday(*names):
    return [f"{name}: Wed Mar 3 7a – 7p" for name in names]


FIRST = grid(maria=f"{D},,")


@pytest.fixture
def shift(floor):
    floor.publish(FIRST)
    return Shift.objects.get()


@pytest.fixture
def swapped(floor, shift):
    floor.claim(floor.denise, post_shift(by=floor.maria, shift=shift))
    floor.clear_texts()
    return shift


class TestOnlyTheFloorChanged:
    def test_the_same_file_leaves_a_swap_standing(self, floor, swapped):
        history = Event.objects.count()

        plan = floor.publish(FIRST)

        assert floor.roster() == on_wednesday("Denise Carter")
        assert plan.kept == [
            "The file has Maria Lopez on Wed Mar 3 7a – 7p. "
            "ShiftSwap keeps Denise Carter on Wed Mar 3 7a – 7p."
        ]
        assert (Event.objects.count(), floor.texts(floor.denise)) == (history, [])

    def test_a_split_a_sick_call_and_a_cancellation_stand_too(self, floor):
        content = grid(maria=f"{D},{D},{D}")
        floor.publish(content)
        wednesday, thursday, friday = Shift.objects.order_by("starts_at")
        posting = post_shift(by=floor.maria, shift=wednesday)
        floor.claim(floor.denise, posting, part=floor.span(WED, "15:00-19:00"))
        record_sick_call(by=floor.grace, shift=thursday)
        assignments.cancel_shift(by=floor.grace, shift=friday)

        assert floor.publish(content).changes_nothing

    def test_other_people_other_dates_and_shifts_added_by_hand_are_left_alone(self, floor):
        floor.publish(f"Name,2027-03-05,2027-03-06\nMaria Lopez,,{D}\nLinh Nguyễn,{N},")
        floor.shift(floor.denise, THU), floor.vacancy(WED)
        before = floor.roster()

        plan = floor.publish(grid(linh=None))

        assert floor.roster() == before
        assert (
            "These people are not in the file, and keep their shifts: Linh Nguyễn." in plan.report()
        )


class TestOnlyTheFileChanged:
    def test_a_shift_that_moves_or_is_retimed_keeps_its_identity_and_says_so(self, floor, shift):
        floor.publish(grid(denise=f"{D},,"))
        floor.publish(grid(denise=f"{N},,"))

        assert floor.roster() == ["Denise Carter: Wed Mar 3 7p – Thu 7a"]
        assert Shift.objects.get() == shift
        page = floor.browser(floor.maria).read(f"/shifts/{shift.pk}/")
        assert "Maria Lopez on Wed Mar 3 7a – 7p becomes Denise Carter on" in page

    def test_its_posting_closes_and_each_person_gets_one_text_in_all(self, floor):
        floor.publish(grid(maria=f"{D},{D},", linh=f",,{N}"))
        posting = post_shift(by=floor.maria, shift=floor.maria.shifts.earliest("starts_at"))

        floor.publish(grid(maria=f",,{D}", denise=f"{D},,", linh=f",,{N}"))

        assert floor.text(floor.maria) == (
            "4 West: Your schedule changed. You now work Fri Mar 5 7a-7p. You are not working "
            "Wed Mar 3 7a-7p; Thu Mar 4 7a-7p. Your post was withdrawn. See http://testserver/mine/"
        )
        assert "You now work Wed Mar 3 7a-7p." in floor.text(floor.denise)
        assert floor.texts(floor.linh) == []
        with refused(Code.WITHDRAWN):
            floor.claim(floor.linh, posting)

    def test_a_pending_claim_on_it_ends_and_the_taker_is_told(self, floor, shift):
        floor.rules(review_all=True)
        floor.claim(floor.linh, post_shift(by=floor.maria, shift=shift))
        floor.clear_texts()

        floor.publish(grid())

        assert "You are not working that shift." in floor.text(floor.linh)
        assert "You are not working Wed" in floor.text(floor.maria)

    def test_nobody_is_texted_about_the_past(self, floor, shift):
        floor.wait_until(floor.at(SAT, "09:00"))

        floor.publish(grid(denise=f"{D},,"))

        assert floor.texts(floor.maria) == floor.texts(floor.denise) == []

    def test_a_first_roster_is_texted_only_to_those_who_have_joined(self, floor):
        floor.browser(floor.denise)

        floor.publish(grid(maria=f"{D},,", denise=f"{D},{D},"))

        assert (len(floor.texts(floor.maria)), len(floor.texts(floor.denise))) == (0, 1)

    def test_leave_follows_the_file_unless_it_was_entered_by_hand(self, floor):
        floor.publish(grid(maria="PTO,PTO,"))
        floor.unit.leave.create(person=floor.maria, day=FRI)

        floor.publish(grid(maria=",PTO,"))

        assert sorted(floor.maria.leave.values_list("day", flat=True)) == [THU, FRI]

    def test_a_change_of_role_is_applied(self, floor, shift):
        floor.publish(grid(maria=f"{D} CNA,,"))

        assert Shift.objects.get().role.name == "CNA"

    def test_removing_much_of_the_roster_needs_a_yes(self, floor):
        floor.publish(grid(*[f"{D},{D},{D}"] * 3))
        with refused(Code.UNSETTLED, naming=["8", "9", "--yes"]):
            floor.publish(FIRST)

        floor.publish(FIRST, removals="yes")

        assert floor.roster() == on_wednesday("Maria Lopez")

    def test_a_leavers_future_shift_becomes_a_vacancy(self, floor):
        deactivate(by=floor.pat, member=floor.member(floor.maria))

        floor.publish(FIRST)

        assert floor.roster() == on_wednesday("Vacant")
        assert floor.publish(FIRST).changes_nothing

    def test_an_overlap_with_another_unit_is_refused(self, floor):
        floor.also_works_on(floor.other_unit, floor.maria)
        floor.shift(floor.maria, WED, "11:00-23:00", unit=floor.other_unit)

        with refused(Code.UNSETTLED, naming=["row 2", "Wed Mar 3 11a – 11p"]):
            floor.publish(FIRST)


class TestBothChangedAndAgree:
    @pytest.mark.parametrize("maria", [",,", None])
    def test_a_swap_that_was_typed_in_is_recognized(self, floor, swapped, maria):
        assert floor.publish(grid(maria=maria, denise=f"{D},,")).changes_nothing

        floor.publish(grid())  # and from then on it is the file's
        assert floor.roster() == []

    def test_so_is_a_split(self, floor, shift):
        posting = post_shift(by=floor.maria, shift=shift)
        floor.claim(floor.denise, posting, part=floor.span(WED, "15:00-19:00"))

        assert floor.publish(grid(maria="7a-3p,,", denise="3p-7p,,")).changes_nothing

    @pytest.mark.parametrize("taken", [False, True])
    def test_so_is_a_shift_that_a_nurse_entered_herself(self, floor, taken):
        hours = {"day": WED, "start": time(7), "end": time(19)}
        posting = post_unlisted_shift(by=floor.maria, unit=floor.unit, holder=floor.maria, **hours)
        if taken:
            floor.claim(floor.denise, posting)

        assert floor.publish(FIRST).edits == []
        assert floor.status(posting) == ("claimed" if taken else "open")

    def test_a_sick_call_that_was_typed_in_is_still_open_until_the_file_fills_it(self, floor):
        floor.publish(grid(maria=f"{D},{D},"))
        for shift in Shift.objects.all():
            record_sick_call(by=floor.grace, shift=shift)

        floor.publish(grid(maria="SICK,SICK,", linh=f"{D},,"))

        assert floor.roster() == [*on_wednesday("Linh Nguyễn"), "Vacant: Thu Mar 4 7a – 7p"]


CONFLICTS = {
    "given to a third": (grid(linh=f"{D},,"), ["Linh Nguyễn: Wed Mar 3 7a – 7p"], []),
    "dropped": (grid(), [], []),
    "retimed": (grid(maria=f"{N},,"), ["Maria Lopez: Wed Mar 3 7p – Thu 7a"], []),
    "half typed in": (grid(f"{D},,", f"{D},,"), on_wednesday("Denise Carter", "Maria Lopez"), []),
    "the taker has other hours": (
        grid(f"{D},,", "11a-11p,,"),
        ["Vacant: Wed Mar 3 7a – 7p", "Denise Carter: Wed Mar 3 11a – 11p"],
        ["Vacant: Wed Mar 3 11a – 11p"],
    ),
}


class TestBothChangedAndDiffer:
    @pytest.mark.parametrize("side", ["floor", "file"])
    @pytest.mark.parametrize("case", CONFLICTS)
    def test_the_scheduler_decides_once(self, floor, swapped, case, side):
        content, by_the_file, left_over = CONFLICTS[case]
        with refused(Code.UNSETTLED, naming=["Denise Carter on Wed", "--conflicts floor"]):
            floor.publish(content)

        floor.publish(content, conflict=side)

        by_the_floor = [*on_wednesday("Denise Carter"), *left_over]
        assert floor.roster() == (by_the_file if side == "file" else by_the_floor)
        assert floor.publish(content).changes_nothing

    @pytest.mark.parametrize("side", ["floor", "file"])
    @pytest.mark.parametrize("take_off", [record_sick_call, assignments.cancel_shift])
    def test_new_hours_do_not_put_the_nurse_back_unasked(self, floor, shift, take_off, side):
        take_off(by=floor.grace, shift=shift)
        without_her, revised = floor.roster(), grid(maria="7a-7:30p,,")
        with refused(Code.UNSETTLED, naming="--conflicts"):
            floor.publish(revised)

        floor.publish(revised, conflict=side)

        with_her = ["Maria Lopez: Wed Mar 3 7a – 7:30p"]
        assert floor.roster() == (with_her if side == "file" else without_her)
        assert floor.publish(revised).changes_nothing

    def test_an_older_copy_of_the_file_does_not_undo_a_swap_unasked(self, floor, swapped):
        floor.publish(grid(denise=f"{D},,"))

        with refused(Code.UNSETTLED, naming="--conflicts"):
            floor.publish(FIRST)

    @pytest.mark.parametrize(("side", "hours"), [("floor", "7p – Thu 7a"), ("file", "7p – Thu 8a")])
    def test_a_shift_entered_by_hand_at_other_hours_is_not_doubled(self, floor, side, hours):
        floor.shift(floor.maria, WED, NIGHT)

        floor.publish(grid(maria="7p-8a,,"), conflict=side)

        assert floor.roster() == [f"Maria Lopez: Wed Mar 3 {hours}"]


def test_a_roster_that_moves_only_the_end_of_a_picked_up_shift_keeps_its_reminder(floor):
    roster = "name,date,start,end,role\n{},2027-03-05,7a,{},RN"
    floor.publish(roster.format("Maria Lopez", "7p"))
    assign_shift(by=floor.grace, shift=floor.unit.shifts.get(), to=floor.denise)
    floor.publish(roster.format("Denise Carter", "7p"))

    floor.publish(roster.format("Denise Carter", "5p"))

    floor.wait_until(floor.at(FRI, "06:00"))
    assert any("you picked up Fri Mar 5 7a-5p" in text for text in floor.texts(floor.denise))
