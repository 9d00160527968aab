"""Revised rosters, staff lists and settings that once left the floor wrong."""

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from claims.roster.models import Shift
from claims.staff.models import Person
from claims.staff.refusals import Code
from claims.swaps.models import Posting
from claims.swaps.people.leavers import deactivate
from claims.swaps.postings import post_shift
from claims.swaps.time_zones import correct_time_zone
from tests.support.floor import THU, WED, words
from tests.support.refusals import refused
from tests.support.workbooks import opened

TOP = "Name,2027-03-03,2027-03-04,2027-03-05\n"
D, N = "7a-7p", "7p-7a"


def test_emptying_one_row_under_nights_removes_only_that_rows_shifts(floor):
    roster = f"{TOP}DAYS\nMaria Lopez,X,X\nNIGHTS\nDenise Carter,{{}}\nLinh Nguyễn,,X,X"
    floor.publish(roster.format("X"), code={"X": D, "X under NIGHTS": N})

    assert floor.publish(roster.format(",,")).counts == {"removed": 1}


def test_a_nurse_is_told_if_a_change_of_role_closes_their_posting(floor):
    roster = "name,date,start,end,role\nMaria Lopez,2027-03-03,7a,7p,{}"
    floor.publish(roster.format("RN"))
    post_shift(by=floor.maria, shift=Shift.objects.get()), floor.clear_texts()

    floor.publish(roster.format("CNA"))

    assert "Your post was withdrawn." in floor.text(floor.maria)


class TestVacancies:
    def test_a_replacement_on_a_leavers_row_fills_his_shifts(self, floor):
        floor.publish(f"{TOP}Maria Lopez,{N},{N}")
        deactivate(by=floor.pat, member=floor.member(floor.maria))

        plan = floor.publish(f"{TOP}Denise Carter,{N},{N}")

        assert plan.counts == {"changed": 2}
        assert {shift.holder for shift in Shift.objects.standing()} == {floor.denise}
        assert not Posting.with_trades.live().exists()

    @pytest.mark.parametrize("open_row", ["", "\nOPEN RN,,"])
    def test_an_open_rows_shifts_are_filled_by_giving_them_to_nurses(self, floor, open_row):
        floor.publish(f"{TOP}OPEN RN,{D},{D}", **{"offer-open": "yes"})

        floor.publish(f"{TOP}Maria Lopez,{D},\nDenise Carter,,{D}{open_row}")

        assert floor.roster() == [
            "Maria Lopez: Wed Mar 3 7a – 7p",
            "Denise Carter: Thu Mar 4 7a – 7p",
        ]
        assert not Posting.with_trades.live().exists()

    def test_one_that_a_nurse_has_claimed_meanwhile_is_a_conflict(self, floor):
        floor.publish(f"{TOP}OPEN RN,{D}", **{"offer-open": "yes"})
        floor.claim(floor.linh, Posting.with_trades.get())

        with refused(Code.UNSETTLED, naming=["Linh Nguyễn", "--conflicts"]):
            floor.publish(f"{TOP}Maria Lopez,{D}")

    def test_the_role_is_the_sections_and_one_flag_offers_them(self, floor, tmp_path, capsys):
        (path := tmp_path / "March.csv").write_text(
            f"{TOP}CNAs\nNIGHTS\nOPEN,{N}\nRN DAYS\nOpen,{D}"
        )
        call_command("import_roster", path, "--unit", "4 West")
        assert "Not posted: 2 open shifts. See --offer-open." in capsys.readouterr().out

        for _ in range(2):
            call_command("import_roster", path, "--unit", "4 West", "--offer-open")

        offered = Posting.with_trades.order_by("starts_at").values_list(
            "shift__role__name", flat=True
        )
        assert list(offered) == ["RN", "CNA"]

    def test_with_no_role_anywhere_the_scheduler_is_asked_once(self, floor):
        with refused(Code.UNSETTLED, naming="--open-role"):
            floor.publish(f"{TOP}OPEN,{D}")

        floor.publish(f"{TOP}OPEN,{D}", role="cna")
        floor.publish(f"{TOP}OPEN,{D},{D}")

        assert [shift.role.name for shift in Shift.objects.all()] == ["CNA", "CNA"]


class TestAfterASwap:
    FIRST = f"{TOP}Maria Lopez,{D},{D},\nDenise Carter,,,\nLinh Nguyễn,,,"

    @pytest.fixture
    def posting(self, floor):
        floor.publish(self.FIRST)
        return post_shift(by=floor.maria, shift=Shift.objects.earliest("starts_at"))

    @pytest.mark.parametrize("export", ["roster.csv", "roster.xlsx"])
    def test_publishing_the_export_does_not_make_the_units_own_file_undo_it(
        self, floor, posting, export
    ):
        floor.claim(floor.denise, posting)
        thursday = post_shift(by=floor.maria, shift=Shift.objects.latest("starts_at"))
        floor.claim(floor.linh, thursday, part=floor.span(THU, "15:00-19:00"))
        floor.shift(floor.linh, WED)
        before = floor.roster()
        exported = opened(floor.browser(floor.pat).get(floor.url(export)).content)
        assert floor.publish(exported).changes_nothing

        plan = floor.publish(f"{self.FIRST}{N}")

        assert plan.counts == {"added": 1}
        assert floor.roster()[:-1] == before

    @pytest.mark.parametrize(
        ("side", "holder", "days_off"), [("floor", "Denise Carter", 0), ("file", "Vacant", 1)]
    )
    def test_leave_for_its_taker_is_a_conflict(self, floor, posting, side, holder, days_off):
        floor.claim(floor.denise, posting)
        revised = self.FIRST.replace("Carter,", "Carter,PTO")
        with refused(
            Code.UNSETTLED, naming=["Denise Carter", "Wed Mar 3", "--conflicts"], saying="time off"
        ):
            floor.publish(revised)

        floor.publish(revised, conflict=side)

        assert floor.roster()[0] == f"{holder}: Wed Mar 3 7a – 7p"
        assert floor.unit.leave.count() == days_off
        assert floor.publish(revised).changes_nothing

    def test_typing_in_one_that_awaits_approval_makes_one_clear_text(self, floor, posting):
        floor.rules(review_all=True)
        floor.claim(floor.denise, posting)
        floor.clear_texts()

        floor.publish(f"{TOP}Maria Lopez,,{D}\nDenise Carter,{D}")

        assert floor.text(floor.denise) == (
            "4 West: Your schedule changed. You now work Wed Mar 3 7a-7p. See http://testserver/mine/"
        )


class TestStaffLists:
    SECOND_MARIA = "name,phone,role\nMaria Lopez,212-555-0177,CNA"

    def upload(self, floor, content):
        pat = floor.browser(floor.pat)
        return pat, pat.post(floor.url("staff/upload/"), {"pasted": content}).url

    @pytest.mark.parametrize(
        ("answer", "shown", "phones"),
        [
            ("new", "Added (1) Maria Lopez, CNA", ["+12025550101", "+12125550177"]),
            ("same", "Maria Lopez: phone (202) 555-0101 → (212) 555-0177; role", ["+12125550177"]),
        ],
    )
    def test_a_name_with_another_phone_is_asked_about(self, floor, answer, shown, phones):
        pat, url = self.upload(floor, self.SECOND_MARIA)
        assert "Is that the same person?" in pat.read(url)
        assert shown in pat.tap(url, {"name:maria lopez +12125550177": answer})
        assert not Person.objects.filter(phone="+12125550177").exists()

        pat.tap(url, pat.form(url))

        marias = Person.objects.filter(name="Maria Lopez").order_by("pk")
        assert [person.phone for person in marias] == phones

    def test_the_command_refuses_it_until_told(self, floor, tmp_path):
        (path := tmp_path / "staff.csv").write_text(self.SECOND_MARIA)
        command = ["import_staff", path, "--unit", "4 West"]
        with refused(Code.UNSETTLED, naming="--name 'Maria Lopez=same'", by_command=True):
            call_command(*command)

        call_command(*command, "--name", "Maria Lopez=new")

        assert Person.objects.filter(name="Maria Lopez").count() == 2

    def test_the_command_moves_the_account_if_told_that_it_is_the_same_person(
        self, floor, tmp_path
    ):
        (path := tmp_path / "staff.csv").write_text(self.SECOND_MARIA)

        call_command("import_staff", path, "--unit", "4 West", "--name", "maria LOPEZ=same")

        maria = Person.objects.get(name="Maria Lopez")
        assert (maria, maria.phone) == (floor.maria, "+12125550177")
        assert floor.member(maria).role.name == "CNA"

    def test_the_command_brings_back_a_leaver_only_if_told(self, floor, tmp_path, capsys):
        deactivate(by=floor.pat, member=floor.member(floor.maria))
        (path := tmp_path / "staff.csv").write_text("name,phone,role\nMaria Lopez,202-555-0101,RN")
        command = ["import_staff", path, "--unit", "4 West"]
        with refused(Code.UNSETTLED, naming=["--bring-back", "--keep-out"], by_command=True):
            call_command(*command)
        call_command(*command, "--keep-out")
        assert "Maria Lopez has left, and was not added back." in capsys.readouterr().out
        assert floor.member(floor.maria).left_at

        call_command(*command, "--bring-back")

        assert "1 changed" in capsys.readouterr().out
        assert floor.member(floor.maria).left_at is None

    def test_a_list_that_only_adds_people_loads_at_once(self, floor):
        _, url = self.upload(floor, "name,phone,role\nNora New,212-555-0177,RN")

        assert url == floor.url("manage/")
        assert Person.objects.filter(name="Nora New").exists()

    def test_a_leaver_on_it_can_be_brought_back(self, floor):
        deactivate(by=floor.pat, member=floor.member(floor.maria))
        pat, url = self.upload(floor, "name,phone,role\nMaria Lopez,202-555-0101,RN")
        assert "Maria Lopez has left 4 West. Bring them back?" in pat.read(url)
        assert "Already there" not in pat.read(url) + pat.tap(url, {"leaver:maria lopez": "out"})
        assert "back on the staff" in pat.tap(url, {"leaver:maria lopez": "back"})

        pat.tap(url, pat.form(url))

        assert floor.member(floor.maria).left_at is None

    def test_so_is_one_who_is_added_by_hand(self, floor):
        deactivate(by=floor.pat, member=floor.member(floor.maria))
        pat, typed = floor.browser(floor.pat), {"name": "maria lopez", "role": "RN", "access": 1}

        page = pat.post(floor.url("staff/new/"), typed)

        assert "Bring Maria Lopez back" in words(page)
        assert f"staff/{floor.member(floor.maria).pk}/reinstate/" in page.text
        assert "is on the staff list" in pat.tap(floor.url("staff/new/"), typed | {"is_another": 1})


class TestCorrectingTheTimeZone:
    def save(self, floor, **more):
        settings = {"name": "4 West", "timezone": "America/Los_Angeles", "phone_region": "US"}
        settings |= {"handover_minutes": 30, "summary_time": "06:00"}
        said = floor.browser(floor.pat).tap(floor.url("settings/"), settings | more)
        floor.unit.refresh_from_db()
        return said

    @pytest.fixture(autouse=True)
    def roster(self, floor):
        floor.publish(f"{TOP}Maria Lopez,{D}")
        post_shift(by=floor.maria, shift=Shift.objects.get())

    def test_it_asks_first(self, floor):
        assert "so that it becomes Wed Mar 3 4a – 4p" in self.save(floor)
        assert floor.unit.timezone == "America/New_York"

        self.save(floor, keep="moment")

        assert floor.roster() == ["Maria Lopez: Wed Mar 3 4a – 4p"]

    def test_keeping_the_clock_times_keeps_postings_and_the_last_file_too(self, floor):
        assert "Saved." in self.save(floor, keep="clock")

        assert floor.roster() == ["Maria Lopez: Wed Mar 3 7a – 7p"]
        assert "Wed 7a – 7p" in floor.browser(floor.denise).read("/")
        assert "Maria" not in floor.browser(floor.pat).read(floor.url("to-enter/"))
        assert floor.publish(f"{TOP}Maria Lopez,{N}").counts == {"changed": 1}

    def test_more_shifts_take_no_more_queries(self, floor):
        def queries(zone):
            with CaptureQueriesContext(connection) as made:
                correct_time_zone(by=floor.pat, unit=floor.unit, zone=zone)
            return len(made)

        few = queries("America/Chicago")
        floor.shift(floor.denise, WED), floor.shift(floor.denise, THU), floor.shift(floor.linh, THU)

        assert queries("America/Denver") <= few
