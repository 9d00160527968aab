"""A thank-you gets no reply, unless the sender may think that it did something."""

import pytest

HOW_TO_CLAIM = "To claim a shift, reply TAKE and its number"


@pytest.fixture
def confirmation(floor):
    floor.claim(floor.denise, floor.post(floor.maria))
    return floor.text(floor.denise)


@pytest.fixture
def offer(floor):
    floor.choose(floor.denise, wants_offers=True)
    floor.vacancy()
    return floor.text(floor.denise)


def answers_to(floor, body):
    floor.reply(floor.denise, body)
    return floor.texts(floor.denise)


def test_thanks_and_tapbacks_after_a_confirmation_get_no_reply(floor, confirmation):
    for body in [
        *("Thanks!", "thank you so much", "Ok thx - Denise", "Got it", "👍", "👍🏽", "❤️", "Yes!"),
        *(f"Liked “{confirmation}”", f'Loved "{confirmation[:60]}…"', f"👍 to “{confirmation}”"),
    ]:
        assert answers_to(floor, body) == [], body


@pytest.mark.parametrize("body", ["ok?", "👎", "Thanks, but who is charge", "Disliked “{}”"])
def test_doubt_after_a_confirmation_is_answered(floor, confirmation, body):
    assert len(answers_to(floor, body.format(confirmation))) == 1


def test_thanks_does_not_hide_a_call_off(floor, confirmation):
    [answer] = answers_to(floor, "Thanks but I'm sick")

    assert "Your call-off is NOT recorded." in answer


def test_agreeing_to_an_offer_is_told_how_to_claim_each_time(floor, offer):
    for body in ["👍", "ok", f"Liked “{offer}”"]:
        assert HOW_TO_CLAIM in "".join(answers_to(floor, body)), body
    assert answers_to(floor, "Thanks") == []


def test_a_tapback_is_judged_by_the_text_that_it_quotes(floor, offer):
    floor.claim(floor.denise, floor.post(floor.maria, hours="19:00-23:00"))
    confirmation = floor.texts(floor.denise)[-1]

    assert answers_to(floor, f"Liked “{confirmation}”") == []
    assert HOW_TO_CLAIM in "".join(answers_to(floor, f"Liked “{offer}”"))
