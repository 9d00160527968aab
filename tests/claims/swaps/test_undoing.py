import pytest

from claims.staff.refusals import Code
from claims.swaps.assignments import assign_shift, cancel_shift
from claims.swaps.postings import post_shift, withdraw_posting
from tests.support.floor import MON, WED
from tests.support.refusals import refused


@pytest.fixture
def posting(floor):
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting)
    floor.clear_texts()
    return posting


def test_claim_undo_and_claim_again_leaves_each_last_text_true(floor, posting):
    floor.wait(minutes=4)
    floor.undo(floor.denise, posting)

    assert (floor.holder(posting), floor.status(posting)) == (floor.maria, "open")
    assert floor.text(floor.denise) == "4 West: Claim undone. You are not working Wed Mar 3 7a-7p."
    assert floor.text(floor.maria) == (
        "4 West: Denise Carter gave back Wed Mar 3 7a-7p. "
        "It is your shift again until someone takes it."
    )

    floor.claim(floor.denise, posting)

    assert floor.holder(posting) == floor.denise
    assert "Confirmed" in floor.text(floor.denise)
    assert "took your" in floor.text(floor.maria)


def test_a_confirmation_that_has_not_left_yet_is_never_sent_after_the_undo(floor, twilio):
    posting = floor.post(floor.maria)
    twilio.stop()
    floor.claim(floor.denise, posting)
    floor.wait(minutes=2)
    floor.undo(floor.denise, posting)
    twilio.start()
    floor.wait(minutes=2)

    assert "undone" in floor.text(floor.denise)
    assert ["gave back" in text for text in floor.texts(floor.maria)] == [False, True]


def test_the_window_is_ten_minutes(floor, posting):
    floor.wait(minutes=10)

    with refused(Code.TOO_LATE, naming="10 minutes"):
        floor.undo(floor.denise, posting)
    assert floor.holder(posting) == floor.denise


def test_the_window_closes_when_the_shift_begins(floor):
    posting = floor.post(floor.maria, MON, "09:05-17:00")
    floor.claim(floor.denise, posting)
    assert "by 9:05a" in floor.text(floor.denise)
    floor.wait(minutes=5)

    with refused(Code.TOO_LATE, saying="has started"):
        floor.undo(floor.denise, posting)


def test_only_the_taker_can_undo_and_only_once(floor, posting):
    for someone in [floor.maria, floor.linh, floor.grace]:
        with refused(Code.NOT_FOUND):
            floor.undo(someone, posting)
    floor.undo(floor.denise, posting)
    floor.claim(floor.linh, posting)

    with refused(Code.ALREADY_DONE):
        floor.undo(floor.denise, posting)
    assert floor.holder(posting) == floor.linh


def test_it_is_refused_if_the_poster_has_since_taken_a_clashing_shift(floor, posting):
    floor.claim(floor.maria, floor.post(floor.linh, WED, "11:00-23:00"))

    with refused(Code.OVERLAP, naming="Maria Lopez"):
        floor.undo(floor.denise, posting)


@pytest.mark.parametrize("hours", ["19:00-07:00", "19:00-23:00"])
def test_it_is_refused_if_the_poster_was_since_given_hours_that_run_on_from_it(
    floor, posting, hours
):
    assign_shift(by=floor.grace, shift=floor.vacancy(WED, hours).shift, to=floor.maria)

    with refused(Code.RULE, naming="Maria Lopez"):
        floor.undo(floor.denise, posting)


def test_it_waits_for_the_takers_own_new_posting_to_be_withdrawn(floor, posting):
    again = post_shift(by=floor.denise, shift=posting.shift)
    with refused(Code.TIED_UP):
        floor.undo(floor.denise, posting)

    withdraw_posting(by=floor.denise, posting=again)
    floor.undo(floor.denise, posting)

    assert floor.holder(posting) == floor.maria


def test_it_is_refused_once_the_shift_has_moved_even_if_it_came_back(floor, posting):
    floor.claim(floor.linh, post_shift(by=floor.denise, shift=posting.shift))
    floor.claim(floor.denise, post_shift(by=floor.linh, shift=posting.shift))

    with refused(Code.CHANGED, saying="has changed since"):
        floor.undo(floor.denise, posting)


def test_it_is_refused_for_a_canceled_shift(floor, posting):
    cancel_shift(by=floor.grace, shift=posting.shift)

    with refused(Code.CANCELLED):
        floor.undo(floor.denise, posting)


def test_a_reopened_posting_still_expires(floor, posting):
    floor.undo(floor.denise, posting)

    floor.wait_until(posting.starts_at)

    assert floor.status(posting) == "expired"
