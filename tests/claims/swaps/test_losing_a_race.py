"""A loser's quick answer is the one that a full look at the posting would give."""

import re

import pytest

from claims.staff.refusals import Code
from claims.swaps import too_late
from claims.swaps.assignments import assign_shift, cancel_shift
from claims.swaps.models import Posting
from claims.swaps.postings import post_shift, withdraw_posting
from claims.swaps.too_late import LostRace, refuse_if_race_is_lost
from tests.support.floor import WED, words
from tests.support.refusals import refused

HTMX = {"HX-Request": "true"}


def claimed(floor):
    posting = floor.post(floor.maria, note="Thank you!")
    floor.claim(floor.denise, posting)
    return posting


def waiting_for_approval(floor):
    floor.rules(review_all=True)
    return claimed(floor)


def open_shift_claimed(floor):
    posting = floor.vacancy()
    floor.claim(floor.denise, posting)
    return posting


def both_twins_claimed(floor):
    twin, posting = floor.vacancy(), floor.vacancy()
    floor.claim(floor.denise, posting)
    floor.claim(floor.maria, twin)
    return posting


def partly_claimed(floor):
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting, part=floor.span(WED, "07:00-11:00"))
    return posting


def posted_again(floor):
    posting = claimed(floor)
    post_shift(by=floor.denise, shift=posting.reloaded().shift)
    return posting


def given_back_by_the_charge_nurse(floor):
    posting = claimed(floor)
    assign_shift(by=floor.grace, shift=posting.reloaded().shift, to=floor.maria)
    return posting


def canceled(floor):
    posting = claimed(floor)
    cancel_shift(by=floor.grace, shift=posting.reloaded().shift)
    return posting


def answer_to(floor, nurse, posting):
    response = floor.browser(nurse).post(f"/postings/{posting.number}/claim/", headers=HTMX)
    return re.search('data-item="(.*?)"', response.text)[1], words(response)


def is_answered_quickly(nurse, posting):
    try:
        refuse_if_race_is_lost(nurse, Posting.objects.get(pk=posting.pk))
    except LostRace:
        return True
    return False


@pytest.mark.parametrize(
    ("story", "quickly"),
    [
        (claimed, ["linh"]),
        (waiting_for_approval, ["linh"]),
        (open_shift_claimed, ["linh", "maria"]),
        (both_twins_claimed, ["linh"]),
        (partly_claimed, []),
        (posted_again, []),
        (given_back_by_the_charge_nurse, []),
        (canceled, []),
    ],
)
def test_the_quick_answer_matches_the_full_one(floor, monkeypatch, story, quickly):
    posting = story(floor)
    nurses = {name: getattr(floor, name) for name in ["denise", "linh", "maria"]}

    assert [name for name in nurses if is_answered_quickly(nurses[name], posting)] == quickly
    quick = [answer_to(floor, nurses[name], posting) for name in quickly]
    monkeypatch.setattr(too_late, "fetch_rows", lambda *_: [])
    assert [answer_to(floor, nurses[name], posting) for name in quickly] == quick


def test_a_tap_on_a_withdrawn_post_is_pointed_to_the_new_one(floor):
    posting = floor.post(floor.maria)
    withdraw_posting(by=floor.maria, posting=posting)
    again = post_shift(by=floor.maria, shift=posting.shift)

    with refused(Code.CHANGED, naming=f"number {again.number}"):
        floor.claim(floor.denise, posting)


def test_a_twin_that_is_still_open_goes_to_the_next_nurse(floor):
    twin, posting = floor.vacancy(), floor.vacancy()
    floor.claim(floor.denise, posting)

    assert floor.claim(floor.linh, posting).posting == twin
