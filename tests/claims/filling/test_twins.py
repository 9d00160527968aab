from decimal import Decimal

import pytest

from claims.staff.refusals import AlreadyDone, Refusal
from claims.swaps.assignments import assign_shift, cancel_shift, require_for_shift
from claims.swaps.models import Posting
from claims.swaps.sick_calls import record_sick_call
from claims.swaps.vacancies import set_incentive
from tests.claims.swaps.test_offers import hire, offered
from tests.ledger.reading import articles
from tests.support.floor import THU


@pytest.fixture
def twins(floor):
    return [floor.vacancy() for _ in range(2)]


def cards(floor, person, on_screen=None):
    shown = {"shown": f"posting-{on_screen.number}"} if on_screen else {}
    html = floor.browser(person).get("/", shown, headers={"HX-Request": "true"}).text
    return [(state, int(pk), "2 open" in its) for state, pk, its in articles(html, "posting")]


def offer(floor, posting, amount, label="Bonus"):
    floor.fill(incentives=True)
    set_incentive(by=floor.grace, posting=posting, label=label, amount=Decimal(amount))


def test_twins_are_one_card_and_one_text(floor, twins):
    nurses = hire(floor, 7)

    assert "7a-7p (2 open). Reply TAKE" in floor.text(nurses[0])
    assert offered(floor, nurses) == nurses[1:5]
    floor.wait(days=1)
    assert offered(floor, nurses) == nurses[5:]
    assert cards(floor, floor.denise) == [("takeable", twins[0].number, True)]


def test_another_qualification_makes_another_card(floor, twins):
    floor.qualify(floor.denise, "ACLS")
    require_for_shift(by=floor.grace, shift=twins[1].shift, requires=["ACLS"])

    assert [count for *_, count in cards(floor, floor.denise)] == [False, False]


def test_any_number_acts_on_the_group_and_a_repeat_takes_no_second(floor, twins):
    first, second = twins
    for nurse, posting in [(floor.denise, first), (floor.denise, first), (floor.denise, second)]:
        floor.reply(nurse, f"TAKE {posting.number}")
    assert (floor.holder(first), floor.holder(second)) == (floor.denise, None)

    floor.reply(floor.linh, f"TAKE {first.number}")
    assert floor.holder(second) == floor.linh
    with pytest.raises(AlreadyDone):
        floor.claim(floor.linh, first)
    floor.reply(floor.linh, f"UNDO {first.number}")

    assert (floor.holder(first), floor.holder(second)) == (floor.denise, None)
    assert sum("Confirmed" in text for text in floor.texts(floor.denise)) == 1


def test_a_card_on_her_screen_keeps_its_place_whichever_twin_goes(floor, twins):
    first, _ = twins
    floor.claim(floor.denise, first)
    assert cards(floor, floor.linh, first) == [("takeable", first.number, False)]

    tapped = floor.browser(floor.linh).post(
        f"/postings/{first.number}/claim/", headers={"HX-Request": "true"}
    )

    assert f'class="card won" id="posting-{first.number}"' in tapped.text
    floor.wait(minutes=11)
    assert cards(floor, floor.linh, first) == [("won", first.number, False)]
    assert cards(floor, floor.maria, first) == [("taken", first.number, False)]


def test_the_offers_go_on_when_the_twin_that_sent_them_is_cancelled(floor, twins):
    nurses = hire(floor, 7)
    floor.clear_texts()

    cancel_shift(by=floor.grace, shift=twins[0].shift)

    floor.wait(minutes=20)
    assert offered(floor, nurses[5:]) == nurses[5:]
    assert floor.claim(nurses[0], twins[0]).posting == twins[1]


def test_a_sick_call_is_not_held_up_by_an_ordinary_twin(floor):
    nurses = hire(floor, 7)
    floor.vacancy()
    floor.clear_texts()

    record_sick_call(by=floor.grace, shift=floor.shift(floor.maria))

    assert offered(floor, nurses) == nurses[5:]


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

    assert floor.text(floor.linh).endswith("It is your shift. Bonus $75.")


@pytest.mark.parametrize(
    ("amount", "says"),
    [("-5", "above zero"), ("0", "above zero"), ("40", "can only be raised"), ("99999", "at most")],
)
def test_a_bad_amount_gets_a_plain_message(floor, twins, amount, says):
    offer(floor, twins[0], 50)
    path = f"/postings/{twins[0].number}/incentive/"

    assert says in floor.browser(floor.grace).tap(path, {"label": "Bonus", "amount": amount})
    assert {one.incentive_amount for one in Posting.objects.all()} == {50}


def test_an_incentive_is_for_the_whole_shift(floor):
    offer(floor, posting := floor.vacancy(THU), 75)

    with pytest.raises(Refusal, match="for the whole shift"):
        floor.claim(floor.linh, posting, part=floor.span(THU, "07:00-09:00"))


def test_the_winners_page_shows_her_incentive_once(floor):
    floor.fill(incentives=True)
    posting = floor.vacancy()
    set_incentive(by=floor.grace, posting=posting, label="Bonus", amount=Decimal(50))

    floor.claim(floor.maria, posting)

    page = floor.browser(floor.maria).read(f"/shifts/{posting.shift_id}/")
    assert page.partition("History")[0].count("Bonus $50") == 1
