"""Publishing for people who are new, who have left, or who also work on another unit."""

import pytest

from claims.floating.floats import float_nurse
from claims.planning.grid.copying import copy_forward
from claims.planning.grid.sketch import WEEK
from claims.roster.leave import set_leave
from claims.staff.changes import OPERATOR
from claims.staff.refusals import Code
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.assignments import assign_shift
from claims.swaps.models import Posting
from claims.swaps.people.leavers import deactivate
from claims.swaps.postings import post_shift
from tests.claims.planning.test_previewing import Scheduler as Uploader
from tests.support.floor import MON, SUN, THU, WED, words
from tests.support.refusals import refused
from tests.support.scheduler import Scheduler

TOP = "Name,2027-02-28,2027-03-03,2027-03-04,2027-03-05\n"
D, N = "7a-7p", "7p-7a"
NORA = f"{TOP}Nora New,,{D},{D}"


def roles(floor):
    return [shift.role.name for shift in floor.unit.shifts.standing().order_by("starts_at")]


class TestRoles:
    def test_the_preview_asks_for_a_new_persons_role_each_time(self, floor):
        pat = Uploader(floor, NORA)
        assert "The file gives no role for Nora New." in words(pat.answer(name=["new"]))

        pat.answer(role=["CNA"]), pat.publish_form()()

        assert roles(floor) == ["CNA", "CNA"]
        with refused(Code.UNSETTLED, naming="--role ROLE"):
            floor.publish(f"{TOP}Omar New,,{D}", name="new")

    def test_a_staff_list_gives_shifts_that_had_none_their_role(self, floor, run):
        run(NORA, "--add-people")
        shift = floor.unit.shifts.earliest("starts_at")
        post_shift(by=floor.grace, shift=shift)

        run("name,phone,role\nNora New,212-555-0177,RN", name="import_staff")

        assert roles(floor) == ["RN", "RN"]
        floor.claim(floor.maria, Posting.with_trades.live().get())
        assert floor.holder(shift) == floor.maria

    @pytest.mark.parametrize(("answer", "role"), [("change", "CNA"), ("keep", "RN")])
    def test_one_that_changes_a_real_role_asks(self, floor, run, answer, role):
        floor.shift(floor.maria)
        staff = "name,phone,role\nMaria Lopez,,CNA"
        with refused(Code.UNSETTLED, naming="--shift-roles change", by_command=True):
            run(staff, name="import_staff")

        run(staff, "--shift-roles", answer, name="import_staff")

        assert roles(floor) == [role]

    def test_correcting_a_role_by_hand_offers_to_correct_upcoming_shifts(self, floor):
        floor.publish(f"{TOP}Maria Lopez,{D},{D}")
        floor.claim(floor.maria, floor.post(floor.denise, THU))
        pat, url = floor.browser(floor.pat), floor.url(f"staff/{floor.member(floor.maria).pk}/")
        typed = {"name": "Maria Lopez", "phone": "202-555-0101", "role": "LPN", "access": 1}

        offer = pat.post(url, typed).url
        assert "has 1 upcoming shift as RN" in pat.read(offer)
        pat.tap(f"{url}shift-roles/", pat.form(url, f"{url}shift-roles/"))

        assert roles(floor) == ["RN", "LPN", "RN"]
        assert "corrected the role of Wed Mar 3" in pat.read(floor.url("history/"))


class TestAReplacement:
    FIRST = f"{TOP}Maria Lopez,{N},{N},{N},{N}\nGrace Kim,,{D},,{D}"
    REVISED = f"{TOP}Denise Carter,{N},{N},{N},\nGrace Kim,,{D},,{D}"

    @pytest.mark.parametrize("is_deactivated_first", [True, False])
    def test_other_hours_do_not_hide_it(self, floor, is_deactivated_first):
        floor.publish(self.FIRST)
        if is_deactivated_first:
            deactivate(by=floor.pat, member=floor.member(floor.maria))

        revised = self.FIRST.replace("Maria Lopez", "Denise Carter").replace(N, "7p-7:30a")
        floor.publish(revised, missing="left")

        assert [line.split()[0] for line in floor.roster() if "7p –" in line] == [
            "Maria",
            *["Denise"] * 3,
        ]

    def test_nor_does_another_role(self, floor):
        floor.publish(self.FIRST)

        with refused(Code.UNSETTLED, naming="--missing 'Maria Lopez=left'"):
            floor.publish(self.FIRST.replace("Maria Lopez", "Keisha Grant"))

    @pytest.mark.parametrize("is_deactivated_first", [True, False])
    def test_either_order_gives_the_same_schedule(self, floor, is_deactivated_first):
        floor.publish(self.FIRST), floor.browser(floor.maria)
        if is_deactivated_first:
            deactivate(by=floor.pat, member=floor.member(floor.maria))
        pat = Uploader(floor, self.REVISED)
        if not is_deactivated_first:
            assert "Has Maria Lopez left the unit?" in pat.browser.read(pat.url)
            pat.answer(missing=["left"])

        pat.publish_form()()

        nights = [line.split()[0] for line in floor.roster() if "7p –" in line]
        assert nights == ["Maria", "Denise", "Denise", "Vacant:"]
        assert floor.member(floor.maria).left_at
        assert (Posting.with_trades.live().count(), floor.texts(floor.maria)) == (1, [])
        assert floor.publish(self.REVISED).changes_nothing

    @pytest.mark.parametrize("fate", ["deactivated first", "left", "remove"])
    def test_it_fills_what_swaps_and_floats_have_left(self, floor, fate):
        first = f"{TOP}Maria Lopez,,{D},{D},{D}\nOPEN RN,,,,{D}"
        floor.publish(first)
        wednesday, thursday, _ = floor.maria.shifts.order_by("starts_at")
        assign_shift(
            by=floor.pat, shift=wednesday, to=floor.linh, part=floor.span(WED, "15:00-19:00")
        )
        float_nurse(
            by=OPERATOR, shift=thursday, to=floor.other_unit, part=floor.span(THU, "15:00-19:00")
        )
        assign_shift(by=floor.pat, shift=floor.unit.shifts.get(holder=None), to=floor.grace)
        if fate == "deactivated first":
            deactivate(by=floor.pat, member=floor.member(floor.maria))

        floor.publish(first.replace("Maria Lopez", "Denise Carter"), missing=fate, conflict="floor")

        assert floor.roster() == [
            "Denise Carter: Wed Mar 3 7a – 3p",
            "Linh Nguyễn: Wed Mar 3 3p – 7p",
            "Denise Carter: Thu Mar 4 7a – 3p",
            "Denise Carter: Fri Mar 5 7a – 7p",
            "Grace Kim: Fri Mar 5 7a – 7p",
        ]

    def test_it_fills_a_shift_that_the_leaver_called_in_sick_for(self, floor):
        floor.publish(f"{TOP}Maria Lopez,,{D}")
        record_sick_call(by=floor.pat, shift=floor.maria.shifts.get())

        floor.publish(f"{TOP}Denise Carter,,{D}", missing="left")

        assert floor.roster() == ["Denise Carter: Wed Mar 3 7a – 7p"]

    def test_it_does_not_double_a_shift_that_the_leaver_gave_away(self, floor):
        floor.publish(f"{TOP}Maria Lopez,,{D}")
        assign_shift(by=floor.pat, shift=floor.maria.shifts.get(), to=floor.linh)

        floor.publish(f"{TOP}Denise Carter,,{D}", missing="left", conflict="floor")

        assert floor.roster() == ["Linh Nguyễn: Wed Mar 3 7a – 7p"]

    @pytest.mark.parametrize(("fate", "kept"), [("remove", 1), ("keep", 4)])
    def test_someone_who_has_not_left_may_keep_those_shifts_or_not(self, floor, run, fate, kept):
        run(self.FIRST)
        with refused(Code.UNSETTLED, naming="--missing 'Maria Lopez=left'", by_command=True):
            run(self.REVISED)

        run(self.REVISED, "--missing", f"Maria Lopez={fate}")

        assert floor.maria.shifts.standing().count() == kept
        assert floor.member(floor.maria).left_at is None

    def test_nobody_is_asked_about_for_being_in_another_file(self, floor):
        floor.publish(self.FIRST)

        assert floor.publish(f"{TOP}Denise Carter,,{N}\nLinh Nguyễn,,,{N}").counts == {"added": 2}


class TestOnTwoUnits:
    @pytest.fixture(autouse=True)
    def off_on_wednesday(self, floor):
        member = floor.also_works_on(floor.other_unit, floor.maria)
        set_leave(by=floor.outsider, member=member, first=WED, last=WED, on_leave=True)

    def test_the_other_units_pages_grid_and_review_see_time_off(self, floor):
        pat = Scheduler(floor, floor.pat)
        assert "off, other unit" in pat.browser.read("/schedule/")
        assert "another unit recorded time off" in pat.browser.read(pat.cell(floor.maria, WED))

        pat.add(floor.maria, WED)

        assert "Maria Lopez: Wed Mar 3 is marked as time off." in pat.browser.read(pat.review)
        pat.publish()
        page = pat.browser.read(floor.url(f"staff/{floor.member(floor.maria).pk}/"))
        assert "another unit recorded time off: Wed Mar 3" in page
        assert "Has time off, but is still scheduled" in page
        assert "other unit" not in floor.browser(floor.denise).read("/schedule/")

    def test_a_review_left_open_is_shown_again_if_time_off_is_recorded(self, floor):
        pat = Scheduler(floor, floor.pat)
        pat.add(floor.maria, THU)
        publish = pat.ready_to_publish()
        member = floor.other_unit.memberships.get(person=floor.maria)
        set_leave(by=floor.outsider, member=member, first=THU, last=THU, on_leave=True)

        assert "Maria Lopez: Thu Mar 4 is marked as time off." in publish()
        assert floor.roster() == []

    def test_copying_weeks_goes_around_its_time_off_and_its_shifts(self, floor):
        floor.publish(f"Name,2027-02-24,2027-02-25,2027-02-26\nMaria Lopez,{D},{D},{D}")
        floor.shift(floor.maria, THU, "11:00-23:00", unit=floor.other_unit)

        copied = copy_forward(by=floor.pat, unit=floor.unit, first=MON - WEEK, weeks=1, until=SUN)

        assert copied == (1, 2)


class TestWhoWasNotTold:
    CONTENT = f"{TOP}Maria Lopez,,{D}\nDenise Carter,,{D}\nLinh Nguyễn,,{D}"
    SAYS = (
        "These people will not be texted, because they have not been invited or signed in: "
        "Linh Nguyễn, Maria Lopez."
    )

    @pytest.fixture(autouse=True)
    def only_denise_has_signed_in(self, floor):
        floor.browser(floor.denise)

    def test_the_preview_and_the_result_name_them(self, floor):
        pat = Uploader(floor, self.CONTENT)

        assert self.SAYS in pat.browser.read(pat.url)
        assert self.SAYS in pat.publish_form()()

    def test_so_does_the_grid(self, floor):
        pat = Scheduler(floor, floor.pat)
        pat.add(floor.maria, WED), pat.add(floor.linh, WED), pat.add(floor.denise, WED)

        assert self.SAYS in pat.publish()

    def test_so_does_the_command_with_anyone_who_has_no_phone(self, floor, run, capsys):
        floor.choose(floor.denise, phone=None)

        run(self.CONTENT)

        said = capsys.readouterr().out
        assert self.SAYS in said
        assert "Denise Carter has no phone on file, and has not been told." in said
