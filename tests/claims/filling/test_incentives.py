from decimal import Decimal

import pytest

from claims.swaps.assignments import assign_shift
from claims.swaps.filling.vacancies import set_incentive
from claims.swaps.models import Posting
from notifications.queue.presence import check_in
from tests.support.floor import FRI, THU


def offer(floor, posting, amount, label="Bonus"):
    floor.fill(incentives=True)
    set_incentive(by=floor.grace, posting=posting, label=label, amount=Decimal(amount))


def test_the_winner_gets_the_incentive_that_stood_and_it_shows_everywhere(floor, twins):
    floor.choose(floor.denise, wants_offers=True)
    offer(floor, twins[0], 50)
    assert "(2 open). Bonus $50. Reply" in floor.text(floor.denise)
    floor.claim(floor.linh, twins[0])

    offer(floor, twins[1], "112.50")

    assert "Bonus $112.50." in floor.text(floor.denise)
    floor.reply(floor.denise, f"TAKE {twins[0].number}")
    assert "Confirmed. You work Wed Mar 3 7a-7p (RN). Bonus $112.50." in floor.text(floor.denise)
    grace = floor.browser(floor.grace)
    assert "Linh Nguyễn Wed Mar 3 7a – 7p Bonus $50" in grace.read(floor.url("to-enter/"))
    assert ",Bonus,112.50\n" in grace.get(floor.url("to-enter.csv")).text
    assert "Incentives $162.50" in grace.read(floor.url("report/"))
    assert "Bonus $50" in floor.browser(floor.linh).read("/mine/")
    floor.undo(floor.denise, twins[1])
    assert "Incentives $50" in grace.read(floor.url("report/"))


def test_a_claim_that_waits_keeps_the_incentive_that_it_won_with(floor, twins):
    floor.rules(review_all=True)
    offer(floor, twins[0], 50)
    claim = floor.claim(floor.denise, twins[0])
    offer(floor, twins[1], 80)
    floor.clear_texts()

    floor.reply(floor.grace, f"APPROVE {claim.request_number}")

    assert "Bonus $50." in floor.text(floor.denise)


def test_one_who_is_assigned_it_gets_the_incentive_too(floor):
    offer(floor, posting := floor.vacancy(THU), 75)

    assign_shift(by=floor.grace, shift=posting.shift, to=floor.linh)

    assert floor.text(floor.linh).endswith("It is now your shift. Bonus $75.")


@pytest.mark.parametrize(
    ("amount", "says"),
    [
        ("-5", "above zero"),
        ("0", "above zero"),
        ("40", "can only be raised"),
        ("99999", "at most"),
        ("1e9", "at most $10,000"),
        ("1.555", "two decimal places"),
    ],
)
def test_a_bad_amount_gets_a_plain_message(floor, twins, amount, says):
    offer(floor, twins[0], 50)
    path = f"/postings/{twins[0].number}/incentive/"

    assert says in floor.browser(floor.grace).tap(path, {"label": "Bonus", "amount": amount})
    assert {posted.incentive_amount for posted in Posting.with_trades.all()} == {50}


def test_the_winners_page_shows_the_incentive_once(floor):
    floor.fill(incentives=True)
    posting = floor.vacancy()
    set_incentive(by=floor.grace, posting=posting, label="Bonus", amount=Decimal(50))

    floor.claim(floor.maria, posting)

    page = floor.browser(floor.maria).read(f"/shifts/{posting.shift_id}/")
    assert page.partition("History")[0].count("Bonus $50") == 1


def test_the_page_that_follows_a_raised_incentive_says_that_offers_are_coming(floor, by_seniority):
    floor.fill(bid_minutes=120)
    posting = floor.vacancy(FRI)
    floor.choose(floor.linh, wants_offers=True)
    floor.work()
    check_in()

    offer(floor, posting, 50)

    page = floor.browser(floor.grace).read(f"/shifts/{posting.shift_id}/")
    assert "New texts are about to go out." in page
    assert "Linh Nguyễn Their week: 0 h → 12 h. Hired May 1, 2020. Not texted again yet." in page
