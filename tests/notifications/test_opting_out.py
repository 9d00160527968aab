import pytest

from notifications.channels.sms.optouts import stopped_among
from tests.support.floor import FRI
from tests.support.twilio import refuse


def test_after_stop_nothing_is_tried_everyone_can_see_why_and_start_restores_it(floor, twilio):
    floor.choose(floor.denise, wants_offers=True)
    floor.reply(floor.denise, "Stop")
    posting = floor.post(floor.maria)
    floor.work()
    denise = floor.browser(floor.denise)

    assert "The shift is yours" in denise.tap(f"/postings/{posting.number}/claim/")
    floor.wait(hours=1)

    assert floor.texts(floor.denise) == []
    assert "Your texts are off" in denise.read("/")
    board = floor.browser(floor.grace).read("/board/")
    assert "Text failed Denise Carter (202) 555-0102 This phone replied STOP" in board
    assert "Texts are off for Denise Carter" in board

    floor.reply(floor.denise, "start")
    floor.post(floor.maria, FRI)

    assert "Reply TAKE" in floor.text(floor.denise)
    assert "Texts are off" not in denise.read("/")


@pytest.mark.parametrize("word", ["STOP", "stopall", "Cancel", " end ", "QUIT", "revoke", "optout"])
def test_each_of_twilios_stop_words_stops_texts_with_no_answer_from_us(floor, word):
    floor.reply(floor.denise, word)

    assert stopped_among([floor.denise.phone])
    assert floor.texts(floor.denise) == []


def test_a_stop_word_inside_a_sentence_stops_nothing(floor):
    floor.reply(floor.denise, "please cancel my shift")

    assert not stopped_among([floor.denise.phone])


def test_help_is_left_to_twilio(floor):
    floor.reply(floor.denise, "help")

    assert floor.texts(floor.denise) == []


def test_yes_restarts_a_stopped_phone_and_otherwise_gets_the_hint(floor):
    floor.reply(floor.denise, "yes")
    assert "reply TAKE and its number" in floor.text(floor.denise)

    floor.reply(floor.denise, "STOP")
    floor.reply(floor.denise, "yes")

    assert not stopped_among([floor.denise.phone])
    assert floor.texts(floor.denise) == []


def test_a_stop_found_late_does_not_beat_a_newer_start(floor, twilio):
    twilio.receive(floor.denise.phone, "STOP")
    floor.wait(minutes=1)
    floor.reply(floor.denise, "START")

    floor.work("poll_replies")

    assert not stopped_among([floor.denise.phone])


def test_a_stop_that_we_never_saw_is_learned_from_twilios_refusal(floor, twilio, confirmation):
    twilio.will(refuse(21610))

    floor.wait(minutes=10)

    assert stopped_among([floor.denise.phone])
    assert twilio.requests == 1
