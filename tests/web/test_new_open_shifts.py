import pytest

from claims.swaps.models import Posting
from tests.support.floor import WED, words


def post(floor, **typed):
    role = floor.member(floor.maria).role_id
    usual = {"role": role, "day": WED, "start": "07:00", "end": "19:00", "note": "Two post-ops"}
    return floor.browser(floor.grace).post(floor.url("vacancies/new/"), usual | typed, follow=True)


def test_several_go_out_as_one_offer_with_their_incentive_and_one_undo_removes_them(floor):
    floor.fill(incentives=True)
    floor.choose(floor.denise, wants_offers=True)

    assert "Posted 3 open shifts." in words(post(floor, count=3, label="Bonus", amount="75"))

    assert "7a-7p (3 open). Bonus $75." in floor.text(floor.denise)
    floor.undo_change()
    assert floor.roster() == []
    assert not Posting.objects.live()


@pytest.mark.parametrize(
    ("typed", "says"),
    [
        ({"count": "0"}, "from 1 to 10"),
        ({"count": "11"}, "from 1 to 10"),
        ({"count": "two"}, "from 1 to 10"),
        ({"label": "Bonus"}, "Enter the amount"),
        ({"label": "Bonus", "amount": "0"}, "above zero"),
        ({"label": "Bonus", "amount": "1e9"}, "at most $10,000"),
    ],
)
def test_bad_input_gets_a_plain_error_and_keeps_what_was_typed(floor, typed, says):
    floor.fill(incentives=True)

    page = post(floor, **typed)

    assert says in words(page)
    assert all(f'value="{value}"' in page.text for value in ["Two post-ops", *typed.values()])
    assert floor.roster() == []


def test_a_unit_without_incentives_is_not_asked_for_one_and_refuses_one(floor):
    assert "Incentive" not in floor.browser(floor.grace).read(floor.url("vacancies/new/"))
    assert "has not turned on incentives" in words(post(floor, label="Bonus", amount="50"))
    assert floor.roster() == []


def test_an_incentive_needs_no_label(floor):
    floor.fill(incentives=True)

    post(floor, amount="50")

    assert "Incentive $50" in floor.browser(floor.denise).read("/")
