"""A text is decided as it is sent, and an offer is made again when it can be taken again."""

from datetime import time
from unittest.mock import Mock

import pytest

from claims.swaps.assignments import cancel_shift, retime_shift
from claims.swaps.postings import withdraw_posting
from claims.swaps.trades.actions import decline_trade, propose_trade
from claims.texting import last_look
from notifications.models import Message
from tests.support.floor import FRI, MON, SAT, TUE, WED
from tests.support.twilio import refuse

CHOICES = {"daily_offer_cap": 3, "quiet_from": "22:00", "quiet_until": "07:00"}


@pytest.fixture
def outage(floor, twilio):
    """An offer to Denise is stuck in the outbox, late in the evening."""
    floor.wait_until(floor.at(MON, "21:58"))
    floor.choose(floor.denise, wants_offers=True)
    twilio.stop()
    floor.post(floor.maria)
    floor.wait(seconds=20)
    twilio.start()


@pytest.mark.parametrize("since", ["muted", "took an overlapping shift"])
def test_an_offer_that_could_no_longer_be_claimed_is_dropped(floor, outage, since):
    if since == "muted":
        floor.choose(floor.denise, wants_offers=False)
    else:
        floor.shift(floor.denise, WED, "11:00-23:00")

    floor.wait(hours=12)

    assert floor.texts(floor.denise) == []


def test_an_offer_waits_for_a_nurse_who_has_gone_to_sleep(floor, outage):
    floor.set_clock(floor.at(MON, "22:05"))

    floor.wait_until(floor.at(TUE, "06:59"))
    assert floor.texts(floor.denise) == []
    floor.wait(minutes=1)
    assert "Reply TAKE" in floor.text(floor.denise)


def test_new_quiet_hours_hold_an_offer_but_not_news_of_a_shift(floor):
    choices = CHOICES | {"wants_offers": "on", "quiet_from": "08:00", "quiet_until": "14:00"}
    assert "Saved." in floor.browser(floor.denise).tap("/me/", choices)
    floor.post(floor.maria, FRI)
    floor.claim(floor.linh, floor.post(floor.denise))

    floor.wait_until(floor.at(MON, "13:59"))
    assert "took your Wed Mar 3" in floor.text(floor.denise)
    floor.wait(minutes=1)
    assert "Open RN shift Fri Mar 5" in floor.text(floor.denise)


@pytest.mark.parametrize(
    ("choice", "says"),
    [({"wants_offers": False}, "Turned off offers."), ({"quiet_until": time(12)}, "Quiet hours.")],
)
def test_resend_respects_the_nurses_choices_as_they_are_now(floor, twilio, choice, says):
    floor.choose(floor.denise, wants_offers=True)
    twilio.will(refuse(30003))
    floor.post(floor.maria)
    floor.work()
    floor.choose(floor.denise, **choice)

    page = floor.browser(floor.grace).tap(floor.url(f"texts/{Message.objects.get().pk}/resend/"))

    assert f"The text was not resent to Denise Carter. {says}" in page
    assert floor.texts(floor.denise) == []


def test_a_late_confirmation_gives_no_time_to_undo_that_has_passed(floor):
    floor.claim(floor.denise, floor.post(floor.maria))

    floor.set_clock(floor.at(MON, "09:10"))

    assert floor.text(floor.denise).endswith("You work Wed Mar 3 7a-7p (RN) for Maria Lopez.")
    assert floor.text(floor.maria).endswith("took your Wed Mar 3 7a-7p shift.")


def test_those_who_had_the_offer_hear_that_it_is_open_again(floor):
    floor.choose(floor.linh, wants_offers=True)
    posting = floor.post(floor.maria)
    floor.clear_texts()

    floor.claim(floor.denise, posting)
    floor.undo(floor.denise, posting)

    again = f"4 West: RN shift Wed Mar 3 7a-7p is open again. Reply TAKE {posting.number}"
    assert floor.text(floor.linh).startswith(again)


def test_so_they_do_of_a_part_that_comes_back_under_a_new_number(floor):
    other = floor.hire("Tess Young")
    for nurse in (floor.linh, floor.denise):
        floor.choose(nurse, wants_offers=True)
    posting = floor.post(floor.maria)
    floor.clear_texts()
    floor.claim(floor.denise, posting, part=floor.span(WED, "07:00-11:00"))
    assert "Open RN shift Wed Mar 3 11a-7p." in floor.text(floor.linh)
    floor.claim(other, floor.unit.postings.get(status="open"))
    floor.clear_texts()

    floor.undo(floor.denise, posting)

    assert "undone" in floor.text(floor.denise)  # and the shift is not offered to Denise again
    assert "RN shift Wed Mar 3 7a-11a is open again." in floor.text(floor.linh)


@pytest.fixture
def declined_overnight(floor):
    """Two colleagues decline trades for one of Maria's shifts while Maria sleeps."""
    shift = floor.shift(floor.maria)
    trades = [
        propose_trade(by=floor.maria, mine=shift, theirs=floor.shift(asked, day), asked=asked)
        for asked, day in [(floor.denise, FRI), (floor.linh, SAT)]
    ]
    floor.wait_until(floor.at(MON, "23:00"))
    floor.clear_texts()
    for trade in trades:
        decline_trade(by=trade.asked, trade=trade)
    assert floor.texts(floor.maria) == []
    return shift


def test_two_trades_of_one_shift_that_end_overnight_are_both_told(floor, declined_overnight):
    floor.wait_until(floor.at(TUE, "07:01"))

    denise, linh = floor.texts(floor.maria)
    assert "Your trade with Denise Carter did not go through" in denise
    assert "Your trade with Linh Nguyen did not go through" in linh


def test_neither_says_that_a_nurse_still_works_a_shift_canceled_since(floor, declined_overnight):
    cancel_shift(by=floor.grace, shift=declined_overnight)

    floor.wait_until(floor.at(TUE, "07:01"))

    assert "Do not come in" in floor.text(floor.maria)


def test_offers_that_are_dropped_as_they_leave_do_not_slow_the_line(floor, settings):
    settings.SMS_PER_SECOND = 0.1
    for index in range(5):
        floor.hire(f"Nurse {index}", offers=True)
    posting = floor.post(floor.maria)
    floor.work()
    withdraw_posting(by=floor.maria, posting=posting)
    floor.post(floor.maria, FRI)

    floor.wait(seconds=11)

    assert ["Fri Mar 5" in sms.body for sms in floor.twilio.sent] == [False, True]


def test_one_check_drops_a_closed_postings_whole_wave(floor, settings, monkeypatch):
    settings.SMS_PER_SECOND = 0.1
    for index in range(5):
        floor.hire(f"Nurse {index}", offers=True)
    posting = floor.post(floor.maria)
    floor.work()
    withdraw_posting(by=floor.maria, posting=posting)
    monkeypatch.setattr(last_look, "objection_to", checks := Mock(wraps=last_look.objection_to))

    floor.wait(minutes=1)

    assert (checks.call_count, Message.objects.filter(status="dropped").count()) == (1, 4)


def test_a_failed_offer_leaves_the_board_once_the_shift_is_taken(floor, twilio):
    floor.choose(floor.denise, wants_offers=True)
    twilio.will(refuse(30003))
    posting, board = floor.post(floor.maria), floor.browser(floor.grace)
    floor.work()
    floor.work("restate_lost_texts")
    assert "Text failed" in board.read("/board/")

    floor.claim(floor.linh, posting)
    floor.work("restate_lost_texts")

    assert "Text failed" not in board.read("/board/")


def test_word_that_a_trade_is_off_survives_its_piece_rejoining_overnight(floor):
    posting = floor.post(floor.denise)
    piece = floor.claim(floor.maria, posting, part=floor.span(WED, "07:00-11:00")).posting.shift
    theirs = floor.shift(floor.linh, FRI)
    trade = propose_trade(by=floor.maria, mine=piece, theirs=theirs, asked=floor.linh)
    floor.claim(floor.maria, floor.unit.postings.get(status="open"))
    floor.wait_until(floor.at(MON, "23:00"))
    floor.clear_texts()

    decline_trade(by=floor.linh, trade=trade)
    floor.work()
    floor.work("rejoin_leftovers")
    floor.wait_until(floor.at(TUE, "07:01"))

    assert floor.maria.shifts.standing().count() == 1
    assert "Your trade with Linh Nguyen did not go through" in floor.text(floor.maria)


@pytest.mark.logs_errors
def test_a_check_that_fails_does_not_block_the_phones_queue(floor, monkeypatch, caplog):
    monkeypatch.setitem(last_look.IS_STILL_TRUE, "confirmation", lambda text: 1 / 0)

    floor.claim(floor.denise, floor.post(floor.maria))

    assert "Confirmed" in floor.text(floor.denise)
    assert "could not be checked" in caplog.text


def test_a_text_that_waits_for_quiet_hours_goes_once_they_are_shortened(floor):
    floor.choose(floor.denise, quiet_from=time(8), quiet_until=time(18))
    mine, theirs = floor.shift(floor.maria), floor.shift(floor.denise, FRI)
    propose_trade(by=floor.maria, mine=mine, theirs=theirs, asked=floor.denise)
    floor.wait(minutes=5)
    assert floor.texts(floor.denise) == []

    floor.browser(floor.denise).tap("/me/", CHOICES)

    assert "offers you" in floor.text(floor.denise)


def test_a_late_confirmation_offers_no_undo_once_the_shift_has_changed(floor):
    shift = floor.claim(floor.denise, floor.post(floor.maria)).posting.shift

    retime_shift(by=floor.grace, shift=shift, day=WED, start=time(7), end=time(15))

    confirmation, _retimed = floor.texts(floor.denise)
    assert confirmation.endswith("(RN) for Maria Lopez.")
