import re
from datetime import timedelta
from random import Random

import pytest

from claims.swaps.trades.matchmaking import Trades
from notifications.database import database_now
from tests.claims.filling.test_idle_offers import ask_off
from tests.support.floor import DAY, FRI, NIGHT, SAT, SUN, THU, TUE, WED

WEEK = timedelta(weeks=1)


@pytest.fixture
def mine(floor):
    return floor.shift(floor.maria, WED)


def rows(floor, mine, query=""):
    page = floor.browser(floor.maria).read(f"/shifts/{mine.pk}/trades/{query}")
    return re.findall(r"12 h · (.*?) Offer trade for", page)


def test_it_shows_the_best_five_over_several_days_with_their_reasons(floor, mine):
    for day in (THU, FRI, SAT, WED + WEEK):
        for number in range(4):
            floor.shift(floor.hire(f"Nurse {day.day}-{number}"), day)

    five = rows(floor, mine)

    assert [card.split()[1][0] for card in five] == ["4", "4", "5", "5", "6"]
    assert all("No approval needed. No added overtime. Same week." in card for card in five)
    assert len(rows(floor, mine, "?more=1")) == 16
    next_week = rows(floor, mine, f"?day={WED + WEEK}&day=nonsense")
    assert len(next_week) == 4
    assert not [card for card in next_week if "Same week" in card]


def test_a_shift_that_a_colleague_has_posted_comes_first_and_says_so(floor, mine):
    floor.shift(floor.denise, THU)
    floor.post(floor.linh, SAT)

    posted, plain = rows(floor, mine)

    assert posted.startswith("Linh Nguyễn They posted this shift")
    assert "posted" not in plain


def test_an_unavailable_day_comes_last_and_a_colleagues_availability_changes_nothing(floor, mine):
    floor.shift(floor.denise, THU), floor.shift(floor.linh, FRI), floor.shift(floor.grace, SAT)
    floor.wish(floor.maria, THU, "cannot"), floor.wish(floor.linh, WED, "cannot")

    linhs, graces, denises = rows(floor, mine)

    assert linhs.partition("Linh Nguyễn")[2] == graces.partition("Grace Kim")[2] != ""
    assert "You marked that day unavailable" in denises


def test_a_row_that_needs_approval_says_why_without_a_colleagues_private_facts(floor, mine):
    floor.shift(floor.denise, SAT)
    floor.shift(floor.denise, TUE, "14:00-22:00", unit=floor.other_unit)
    floor.shift(floor.linh, FRI)
    floor.unit.leave.create(person=floor.linh, day=WED)
    floor.unit.leave.create(person=floor.maria, day=FRI)

    linhs, denises = rows(floor, mine)

    assert "Needs approval. Denise Carter would have too little rest." in denises
    assert "Fri Mar 5 is marked as time off. It does not fit Linh Nguyễn's schedule." in linhs
    assert "Wed Mar 3 is marked as time off" not in linhs


def test_where_every_swap_is_approved_each_row_says_that_once(floor, mine):
    floor.rules(review_all=True)
    floor.shift(floor.denise, SAT)

    [row] = rows(floor, mine)

    assert row.count("Every swap on this unit needs approval.") == 1
    assert "No approval needed" not in row


def test_stopping_early_finds_the_same_five_as_judging_them_all(floor, mine):
    dice = Random(3)
    for number in range(14):
        nurse, hours = floor.hire(f"Nurse {number}"), dice.choice([DAY, NIGHT])
        for day in dice.sample([TUE, THU, FRI, SAT, SUN, TUE + WEEK, WED + WEEK], 4):
            floor.shift(nurse, day, hours)
        floor.wish(nurse, WED, dice.choice(["extra", "cannot"]), dice.choice(["days", "nights"]))
    trades = Trades.for_own_shift(floor.member(floor.maria), mine, database_now())

    everything = trades.best(100)

    assert len({match.cost for match in everything}) > 1
    assert trades.best(5) == everything[:5]


@pytest.mark.parametrize("where", ["unit", "other_unit"])
def test_a_day_that_the_nurse_has_asked_off_on_any_unit_comes_last_and_says_so(floor, mine, where):
    floor.also_works_on(floor.other_unit, floor.maria)
    ask_off(floor, floor.maria, THU, unit=getattr(floor, where))
    floor.shift(floor.denise, THU), floor.shift(floor.linh, SAT)

    free, asked_off = rows(floor, mine)

    assert free.startswith("Linh Nguyễn")
    assert "requested it off" in asked_off
