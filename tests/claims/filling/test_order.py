import re
from dataclasses import replace
from datetime import date

import pytest

from claims.planning.staff_import import import_staff
from claims.sheets.files.workbook import read_text
from claims.staff.people import Details, edit_member
from claims.staff.refusals import Code
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.assignments import assign_shift, cancel_shift
from claims.swaps.filling.audience import colleagues
from notifications.database import database_now
from tests.claims.swaps.test_offers import hire, offered
from tests.support.floor import FRI, SAT, SUN, THU, TUE, WED
from tests.support.refusals import refused
from tests.support.twilio import refuse


def call_list(floor, posting):
    floor.unit.refresh_from_db()
    everyone = colleagues(posting, floor.unit, database_now())
    return [colleague.person for colleague in everyone if colleague.verdict.allowed]


def call(floor, posting, person, outcome):
    fields = {"person": person.pk, "outcome": outcome}
    return floor.browser(floor.grace).tap(f"/postings/{posting.number}/calls/", fields)


def test_seniority_decides_waves_and_the_call_list_and_no_hire_date_is_the_newest(floor):
    floor.fill(order="seniority")
    undated, *nurses = hire(floor, 8)
    for year, nurse in enumerate(reversed(nurses), 2000):
        floor.employ(nurse, f"{year}-01-01")

    posting = floor.post(floor.maria)

    assert offered(floor, [undated, *nurses]) == nurses[2:]
    assert call_list(floor, posting)[:7] == nurses[::-1]
    page = floor.browser(floor.grace).read(f"/p/{posting.number}/")
    assert "Nurse 0 Their week: 0 h → 12 h. No hire date, so counted as newest." in page


def test_rotation_sends_a_winner_to_the_back_unless_they_undo(floor, by_seniority):
    maria, denise, linh = by_seniority
    floor.fill(order="rotation")
    floor.claim(maria, floor.vacancy(FRI))
    floor.wait(minutes=1)
    assign_shift(by=floor.grace, shift=floor.vacancy(SAT).shift, to=denise)
    floor.claim(linh, undone := floor.vacancy(SUN))
    floor.undo(linh, undone)

    assert call_list(floor, floor.vacancy(TUE)) == [linh, floor.grace, maria, denise]


@pytest.mark.parametrize(
    ("off", "first"),
    [
        ({}, ["Grace", "Linh", "Denise", "Maria"]),
        ({"wishes_first": False}, ["Linh", "Grace", "Denise", "Maria"]),
        ({"straight_time_first": False}, ["Grace", "Maria", "Linh", "Denise"]),
        ({"staff_first": False}, ["Grace", "Denise", "Linh", "Maria"]),
    ],
)
def test_wishes_straight_time_and_staff_come_first_unless_turned_off(
    floor, by_seniority, off, first
):
    for day in (TUE, FRI, SAT):
        floor.shift(floor.maria, day)
    floor.employ(floor.denise, "2010-05-01", "per diem")
    floor.wish(floor.grace, WED, "extra")
    floor.fill(**off)

    assert [person.name.split()[0] for person in call_list(floor, floor.vacancy())] == first


@pytest.mark.parametrize("how", ["NO {}", "no, {} sorry", "No thanks {}", "on the card"])
def test_one_who_declines_is_not_asked_again_and_can_still_claim(floor, record, how):
    floor.fill(call_log=True)
    floor.choose(floor.denise, wants_offers=True)
    posting, denise = floor.vacancy(), floor.browser(floor.denise)
    assert f"NO {posting.number} to decline" in floor.text(floor.denise)

    if "{}" in how:
        floor.reply(floor.denise, how.format(posting.number))
        assert "We won't ask you again" in floor.text(floor.denise)
    else:
        denise.tap(path := f"/postings/{posting.number}/decline/", denise.form("/", path))
    floor.claim(floor.linh, posting), floor.undo(floor.linh, posting)

    floor.wait(days=1)
    assert floor.texts(floor.denise) == []
    assert "You declined" in denise.read("/")
    assert [row["name"] for row in record(posting, "declined")] == ["Denise Carter"]
    assert floor.claim(floor.denise, posting).status == "held"


@pytest.mark.parametrize("says", ["No", "I want No {}", "No {}?", "No, take {}", "no wait {}"])
def test_a_no_that_is_not_plain_does_nothing(floor, record, says):
    posting = floor.vacancy()

    floor.reply(floor.denise, says.format(posting.number))

    assert re.search("have not changed|nothing changed", floor.text(floor.denise))
    assert record(posting, "declined", "won") == []


def test_a_no_does_not_give_back_a_claimed_shift(floor):
    floor.claim(floor.denise, posting := floor.vacancy())
    floor.clear_texts()

    floor.reply(floor.denise, f"NO {posting.number}")

    assert "it is still yours. To give it back, use UNDO" in floor.text(floor.denise)
    assert floor.holder(posting) == floor.denise


@pytest.mark.parametrize("take_away", [record_sick_call, cancel_shift])
def test_a_no_does_not_call_a_shift_yours_once_it_has_been_taken_away(floor, take_away):
    floor.claim(floor.denise, posting := floor.vacancy())
    take_away(by=floor.grace, shift=floor.denise.shifts.get())
    floor.clear_texts()

    floor.reply(floor.denise, f"NO {posting.number}")

    assert re.search("We won't ask you again|no longer open", floor.text(floor.denise))


@pytest.mark.parametrize("take_away", [record_sick_call, cancel_shift])
def test_nor_does_it_tell_a_poster_that_the_shift_is_theirs(floor, take_away):
    posting = floor.post(floor.maria)
    take_away(by=floor.grace, shift=floor.maria.shifts.get())
    floor.clear_texts()

    floor.reply(floor.maria, f"NO {posting.number}")

    assert floor.text(floor.maria).endswith("That was your own post, so nothing was changed.")


def test_calls_are_logged_in_order_and_accepted_assigns_the_shift(floor, by_seniority, record):
    maria, denise, linh = by_seniority
    posting = floor.vacancy()
    floor.work()

    assert "Maria Lopez: no answer." in call(floor, posting, maria, "no answer")
    call(floor, posting, denise, "declined")
    assert "accepted, and now works this shift" in call(floor, posting, linh, "accepted")

    assert floor.holder(posting) == linh
    rows = record(posting, "no answer", "declined", "accepted", "assigned", "passed over")
    assert [(row["what"], row["place"], row["how"], row["by"]) for row in rows] == [
        ("no answer", "1", "by phone", "Grace Kim"),
        ("declined", "2", "by phone", "Grace Kim"),
        ("accepted", "3", "by phone", "Grace Kim"),
        ("assigned", "3", "", "Grace Kim"),
    ]


def test_going_out_of_order_asks_for_a_reason_and_says_who_was_passed(floor, by_seniority, record):
    maria, _, linh = by_seniority
    floor.wish(maria, WED, "cannot")
    posting = floor.vacancy()

    page = call(floor, posting, linh, "accepted")

    assert "is not assigned yet. Out of order: this skips Denise Carter." in page
    assert floor.holder(posting) is None
    assign_shift(by=floor.grace, shift=posting.shift, to=linh, reason="Speaks Vietnamese.")
    assert {row["name"]: row["detail"] for row in record(posting, "passed over")} == {
        "Maria Lopez": "Marked unavailable, or asked for the day off.",
        "Denise Carter": "Out of order. Reason: Speaks Vietnamese.",
    }


def test_the_record_keeps_the_order_as_it_stood_and_owns_up_to_a_failed_text(
    floor, by_seniority, record, twilio
):
    maria, denise, linh = by_seniority
    for nurse in (denise, linh):
        floor.choose(nurse, wants_offers=True)
    twilio.will(refuse(21614))
    posting = floor.vacancy()
    floor.work()
    before = record(posting)

    floor.employ(linh, "1990-01-01"), floor.shift(maria, WED)

    assert record(posting) == before
    assert [(row["what"], row["name"], row["place"]) for row in before[2:]] == [
        ("eligible", "Maria Lopez", "1"),
        ("eligible", "Denise Carter", "2"),
        ("eligible", "Linh Nguyễn", "3"),
        ("eligible", "Grace Kim", "4"),
        ("not eligible", "Keisha Grant", ""),
        ("not eligible", "Pat Okafor", ""),
        ("passed over", "Maria Lopez", "1"),
        ("not reached", "Denise Carter", "2"),
        ("asked", "Linh Nguyễn", "3"),
    ]
    page = floor.browser(floor.grace).read(f"/postings/{posting.number}/record/")
    assert "Maria Lopez (#1 in order): skipped. Turned off offers." in page


def test_words_in_the_record_stay_words_in_a_spreadsheet(floor, record):
    floor.hire("=Eve()", offers=True)
    posting = floor.vacancy()
    floor.work()

    assert [row["name"] for row in record(posting, "asked")] == ["'=Eve()"]


def test_a_unit_that_has_turned_nothing_on_sees_none_of_it(floor):
    floor.choose(floor.denise, wants_offers=True)
    posting, grace = floor.vacancy(), floor.browser(floor.grace)
    assert "NO " not in floor.text(floor.denise)

    pages = [grace.get(path, follow=True).text for path in ["/", f"/p/{posting.pk}/", "/board/"]]

    assert not re.search("decline|/calls/|incentive|widen|one-over|/float|/house/", "".join(pages))
    assign_shift(by=floor.grace, shift=posting.shift, to=floor.linh)
    assert floor.holder(posting) == floor.linh


def test_a_staff_list_gives_hire_dates_and_employment_and_notes_what_it_cannot_read(floor):
    rows = """name,phone,role,Hire Date,employment
        Maria Lopez,,RN,3/25/1998,PRN
        Denise Carter,,RN,4/3/05,Float Pool
        Linh Nguyễn,,RN,soon,0.8 FTE"""

    result = import_staff(by=floor.pat, unit=floor.unit, sheets=read_text(rows))

    terms = floor.unit.memberships.order_by("pk").values_list(
        "person__hired_on", "person__employment"
    )
    assert list(terms[:3]) == [
        (date(1998, 3, 25), "per diem"),
        (date(2005, 4, 3), "pool"),
        (None, "staff"),
    ]
    assert "Row 4: “soon” is not a hire date" in str(result)
    assert "“0.8 FTE” is not one of these: staff, per diem, pool, agency" in str(result)


def test_bad_settings_are_refused(floor):
    with refused(Code.BAD_INPUT, naming="10,080"):
        floor.fill(bid_minutes=-5)
    with refused(Code.BAD_INPUT, saying="each group once"):
        floor.fill(send_home_order=["agency"] * 5)
    assert floor.vacancy(THU).is_first_come


class TestAFloatWhoWasTypedIn:
    @pytest.fixture(params=["a new name", "a senior nurse of another unit"])
    def typed_in(self, request, floor, by_seniority):
        known = floor.employ(floor.outsider, "1990-01-01")
        to, same_as = ("Flo Agency", None) if "new" in request.param else (known.name, known.pk)
        shift = floor.vacancy(TUE).shift
        assign_shift(by=floor.grace, shift=shift, to=to, same_as=same_as, reason="Nobody came.")
        return floor.holder(shift)

    def test_is_not_in_the_order_the_record_or_the_way(self, floor, typed_in, record):
        for day in (THU, FRI, SAT):
            floor.shift(floor.maria, day)  # Overtime would put Maria behind the float.
        for nurse in (floor.denise, floor.linh, floor.grace):
            floor.wish(nurse, WED, "cannot")
        posting = floor.vacancy(WED, "07:00-15:00")
        floor.work()
        assert typed_in not in call_list(floor, posting)

        assign_shift(by=floor.grace, shift=posting.shift, to=floor.maria)

        assert typed_in.name not in {row["name"] for row in record(posting)}

    def test_joins_the_order_once_given_a_hire_date_or_a_published_shift(self, floor, typed_in):
        if typed_in.phone:
            floor.shift(typed_in, SAT)
        else:
            member = floor.member(typed_in)
            details = replace(Details.of(member), hired_on=date(1995, 1, 1))
            edit_member(by=floor.pat, member=member, details=details)

        assert typed_in in call_list(floor, floor.vacancy(THU))

    def test_can_win_a_bid_that_nobody_else_wants(self, floor, typed_in):
        floor.fill(bid_minutes=30)
        floor.claim(typed_in, posting := floor.vacancy(FRI))

        floor.wait(minutes=30)

        assert floor.holder(posting) == typed_in


def test_the_record_starts_with_a_summary_that_follows_an_undo(floor):
    floor.choose(floor.denise, wants_offers=True), floor.choose(floor.linh, wants_offers=True)
    posting = floor.vacancy()
    floor.work()
    floor.reply(floor.linh, f"NO {posting.number}")
    floor.claim(floor.denise, posting)
    grace, path = floor.browser(floor.grace), f"/postings/{posting.number}/record/"

    assert (
        "ResultFilled by Denise Carter Texted or called2 people DeclinedLinh Nguyễn"
        in grace.read(path)
    )
    floor.undo(floor.denise, posting)
    assert "ResultStill open" in grace.read(path)
