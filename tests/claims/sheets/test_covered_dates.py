"""A file covers only the dates that it really has."""

import pytest

from claims.staff.refusals import Code
from tests.claims.sheets.test_layouts import DENISE, MARIA, questions
from tests.support.refusals import refused

D, N = "7a-7p", "7p-7a"
APRIL = f"name,date,shift\nMaria Lopez,2027-04-01,{D}\nMaria Lopez,2027-04-29,{D}"
NUMBERS, WEEKDAYS = "27,28,29,30,31", "Sa,Su,Mo,Tu,We"
LAST = f"Maria Lopez,{D},,,,{D}"


@pytest.mark.parametrize(
    "content",
    [
        f"Name,{NUMBERS}\n{LAST}\n,{NUMBERS}",
        f",{WEEKDAYS}\nName,{NUMBERS}\n{LAST}\n,{NUMBERS}\nTotal,1,0,0,0,1",
        f",{WEEKDAYS}\nName,{NUMBERS}\nDenise Carter,off\n,{NUMBERS}\n{LAST}",
        f"Name,{NUMBERS},1,2,3\n{LAST},12,12,0",
        f"Name,{NUMBERS},Total,,1,,2,\n{LAST},2,,1,1,1,1",
        f",{WEEKDAYS}\nName,{NUMBERS},1,2\n{LAST},24,0",
        f"Name,3/27,3/28,3/29,3/30,3/31,1,2,3\n{LAST},12,12,0",
        f"Week,1,2,3,4,5\nName,3/27/27,3/28/27,3/29/27,3/30/27,3/31/27\n{LAST}",
        f"Day,0,1,2,3,4\n{LAST}",
    ],
)
def test_footers_totals_and_counters_are_not_other_dates(floor, content):
    floor.publish(APRIL)

    plan = floor.publish(content, start="2027-03-27")

    assert (str(plan.first_day), str(plan.last_day)) == ("2027-03-27", "2027-03-31")
    days = [" ".join(line.split()[3:5]) for line in floor.roster()]
    assert days == ["Mar 27", "Mar 31", "Apr 1", "Apr 29"]


def test_where_shifts_are_numbers_too_it_asks_whether_a_column_is_a_total(floor):
    asked = questions(floor, f"March 2027\nName,{NUMBERS},Total,1\nMaria Lopez,1,,,,1,2,2")

    assert "Is the column “1” a day, or something else" in asked["8"].prompt


def test_real_dates_down_the_side_beat_numbers_across_the_top(read):
    rows = ["Date,1,2,3", "2027-03-03,Maria Lopez,,", "2027-03-04,,Denise Carter,", "2027-03-05"]

    assert read("\n".join(rows), code={"1": D, "2": N}) == [MARIA, DENISE]


def test_empty_dates_at_either_end_remove_nothing_and_those_between_do(floor):
    top = f"March 2027\nName,{NUMBERS}\n"
    floor.publish(f"{top}Maria Lopez,{D},{D},{D},{D},PTO")

    plan = floor.publish(f"{top}Maria Lopez,off,{D},,{D},")

    assert plan.changes == [("removed", "Maria Lopez on Mon Mar 29 7a – 7p")]
    assert floor.maria.leave.exists()
    assert "remove nothing, so this keeps 1 shift (Sat Mar 27)" in "".join(plan.report())
    assert floor.publish(f"{top}Maria Lopez,,,,,").changes_nothing


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (f"Name,Before,2027-03-03,2027-03-04\nMaria Lopez,{N},{D},", "the column “Before”"),
        ("Name,2027-03-03,2027-03-04,Extra\nMaria Lopez,1,,1", "the column “Extra”"),
        (f"name,date,shift,\nMaria Lopez,2027-03-03,{D},{N}", "Columns not read: D."),
    ],
)
def test_a_column_of_shifts_is_never_dropped_without_a_note(floor, content, note):
    plan = floor.publish(content, code={"1": D})

    assert floor.roster() == [MARIA]
    assert note in "".join(plan.report())


def test_one_with_a_number_over_it_is_asked_about(read):
    with refused(Code.UNSETTLED, naming=["Day 99", "--answer column:2=day"]):
        read(f"Name,Day 99,2027-03-03,2027-03-04\nMaria Lopez,{N},{D},")
