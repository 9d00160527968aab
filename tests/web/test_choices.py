"""Forms offer a few natural choices, and each choice does what it says."""

import re

import pytest

from claims.staff.access.setup import setup_link
from claims.staff.models import Unit
from claims.swaps.models import Posting
from tests.support.floor import FRI, NIGHT, THU, WED, Browser, words


def test_the_units_usual_shifts_are_buttons(floor):
    floor.shift(floor.maria, WED), floor.shift(floor.denise, WED, NIGHT)
    grace, path = floor.browser(floor.grace), floor.url("vacancies/new/")
    page = grace.get(path)
    assert "Day 7a–7p Night 7p–7a Other hours" in words(page)
    _, night, _ = re.findall(r'name="usual" value="([^"]*)"', page.text)
    role = floor.member(floor.maria).role_id

    grace.tap(path, {"day": FRI, "usual": night, "role": role, "count": 1})

    posting = Posting.objects.get()
    assert (posting.starts_at, posting.ends_at) == floor.span(FRI, NIGHT)


def test_floating_offers_four_hour_blocks_and_folds_the_rest(floor):
    floor.shift(floor.outsider, THU, unit=floor.other_unit)
    shift = floor.shift(floor.maria)

    page = floor.browser(floor.supervisor()).read(
        f"/shifts/{shift.pk}/float/?to={floor.other_unit.pk}"
    )

    shown, _, folded = page.partition("The whole shift")[2].partition("Other hours")
    assert re.findall(r"Wed (\w+ – \w+)", shown) == ["7a – 11a", "7a – 3p", "3p – 7p", "11a – 7p"]
    assert "Wed 5p – 7p" in folded


@pytest.mark.parametrize(
    ("answers", "rules"),
    [
        ({}, {}),
        (
            {"unpaid_break_minutes": 30, "weekday": 1, "week_time": "07:00"},
            {"unpaid_break_minutes": 30, "workweek_starts": "2026-01-05T07:00"},
        ),
    ],
)
def test_setup_asks_about_the_break_and_the_workweek(db, answers, rules):
    unit = {"name": "4 West", "timezone": "UTC", "phone_region": "US"}
    you = {"your_name": "Pat", "your_phone": "202-555-0100", "your_role": "RN"}

    Browser().tap(setup_link(), unit | you | answers)

    assert Unit.objects.get().rules == rules


@pytest.mark.parametrize(("answer", "is_woken"), [("yes", True), ("no", False)])
def test_the_welcome_card_asks_one_question_once(floor, answer, is_woken):
    denise = floor.browser(floor.choose(floor.denise, welcomed=False, wake_for_urgent=not is_woken))
    assert "Text me overnight for last-minute shifts?" in denise.read("/")

    page = denise.tap("/me/welcomed/", {"overnight": answer})

    floor.denise.refresh_from_db()
    assert floor.denise.wake_for_urgent == is_woken
    assert "Text me overnight" not in page


def test_part_of_a_shift_is_offered_only_if_some_part_is_free(floor):
    floor.post(floor.maria, WED)
    floor.shift(floor.denise, WED), floor.shift(floor.linh, WED, "07:00-15:00")

    assert "Claim part" not in floor.browser(floor.denise).read("/")
    assert "Claim part" in floor.browser(floor.linh).read("/")


def test_a_sick_call_says_which_other_shift_that_day_it_leaves(floor):
    shift = floor.shift(floor.maria, WED)
    floor.shift(floor.maria, WED, "19:00-21:00"), floor.shift(floor.maria, THU)

    page = floor.browser(floor.grace).read(f"/shifts/{shift.pk}/")

    assert re.findall("Maria Lopez stays on (.*?),", page) == ["Wed Mar 3 7p – 9p"]


def test_an_open_shift_shows_whom_to_call_before_the_charge_nurses_own_claim(floor):
    posting = floor.vacancy()

    page = floor.browser(floor.grace).read(f"/shifts/{posting.shift_id}/")

    assert page.index("Who to call") < page.index("Take this shift yourself") < page.index("Claim")
