import pytest

from claims.swaps.models import Claim
from claims.swaps.too_late import TAKEN
from tests.support.floor import FRI, NIGHT, THU, TUE, WED


@pytest.fixture
def posting(floor):
    return floor.post(floor.maria)


@pytest.mark.parametrize(
    "typed", ["TAKE {}", "take{}", "  Take #{}. ", "take - {}!!", "Take:\n{}", "“take {}” 👍"]
)
def test_take_claims_in_any_case_spacing_and_punctuation(floor, posting, typed):
    floor.reply(floor.denise, typed.format(posting.number))

    assert floor.holder(posting) == floor.denise
    assert "Confirmed" in floor.text(floor.denise)


@pytest.mark.parametrize("typed", ["can't take {}", "take {} 4", "{}", "take", 'Liked "TAKE {}"'])
def test_anything_less_plain_claims_nothing_and_gets_a_hint(floor, posting, typed):
    floor.reply(floor.denise, typed.format(posting.number))

    assert floor.holder(posting) == floor.maria
    assert "reply TAKE and its number" in floor.text(floor.denise)


def test_the_loser_is_told_that_it_is_taken(floor, posting):
    floor.reply(floor.denise, f"TAKE {posting.number}")
    floor.reply(floor.linh, f"TAKE {posting.number}")

    assert floor.text(floor.linh) == f"4 West: Wed Mar 3 7a-7p: {TAKEN}"


def test_the_same_webhook_twice_is_one_claim_and_one_text(floor, posting, twilio):
    sms = floor.reply(floor.denise, f"TAKE {posting.number}")
    floor.undo(floor.denise, posting)
    floor.clear_texts()

    assert twilio.forward(sms, "http://testserver").status_code == 200
    floor.work("poll_replies")

    assert Claim.objects.count() == 1
    assert floor.texts(floor.denise) == []


def test_a_second_take_says_it_is_theirs_and_does_not_displace_the_confirmation(floor, posting):
    floor.reply(floor.denise, f"TAKE {posting.number}")
    floor.reply(floor.denise, f"TAKE {posting.number}")

    confirmation, answer = floor.texts(floor.denise)
    assert "Confirmed" in confirmation
    assert answer == "4 West: Wed Mar 3 7a-7p: It's yours."


def test_undo_gives_it_back(floor, posting):
    floor.reply(floor.denise, f"TAKE {posting.number}")
    floor.wait(minutes=4)
    floor.reply(floor.denise, f"undo {posting.number}")

    assert floor.holder(posting) == floor.maria
    assert "undone" in floor.texts(floor.denise)[-1]


def test_the_rules_answer_by_text_as_they_do_on_the_web(floor, posting):
    floor.reply(floor.keisha, f"TAKE {posting.number}")

    assert "for the RN role" in floor.text(floor.keisha)


def test_another_units_number_reads_like_one_that_does_not_exist(floor, posting):
    floor.reply(floor.outsider, f"TAKE {posting.number}")

    assert floor.text(floor.outsider).startswith(
        f"5 East: There is no shift number {posting.number}"
    )


def test_shifts_lists_own_shifts_and_those_that_could_be_taken(floor, posting):
    floor.shift(floor.denise, FRI, NIGHT)
    floor.post(floor.keisha, THU, role="CNA")

    floor.reply(floor.denise, "Shifts?")

    assert floor.text(floor.denise) == (
        f"4 West: You work Fri Mar 5 7p-Sat 7a. Open: Wed Mar 3 7a-7p TAKE {posting.number}."
    )


def test_hints_stop_after_three_a_day_but_commands_still_work(floor, posting):
    for _ in range(6):
        floor.reply(floor.denise, "I'm driving, I'll get back to you")
    assert len(floor.texts(floor.denise)) == 3

    floor.reply(floor.denise, f"TAKE {posting.number}")
    assert "Confirmed" in floor.text(floor.denise)


def test_a_stranger_gets_silence(floor, posting):
    for body in [f"TAKE {posting.number}", "hello", "SHIFTS"]:
        floor.reply("+13015550199", body)
    floor.work()

    assert floor.twilio.sent == []


class TestAReplyWhoseWebhookNeverCame:
    def test_it_is_found_by_polling_and_acted_on_once(self, floor, posting, twilio):
        twilio.receive(floor.denise.phone, f"TAKE {posting.number}")
        floor.wait(minutes=2)

        floor.work("poll_replies", "poll_replies")

        assert floor.holder(posting) == floor.denise
        assert "Confirmed" in floor.text(floor.denise)

    def test_it_does_not_win_a_posting_that_reopened_since(self, floor, posting, twilio):
        floor.claim(floor.linh, posting)
        twilio.receive(floor.denise.phone, f"TAKE {posting.number}")
        floor.wait(minutes=2)
        floor.undo(floor.linh, posting)

        floor.work("poll_replies")

        assert floor.holder(posting) == floor.maria
        assert "changed after you sent" in floor.text(floor.denise)

    def test_it_does_not_win_a_number_given_out_since(self, floor, posting, twilio):
        twilio.receive(floor.denise.phone, f"TAKE {posting.number + 1}")
        floor.wait(minutes=2)
        later = floor.post(floor.linh, TUE)

        floor.work("poll_replies")

        assert (later.number, floor.holder(later)) == (posting.number + 1, floor.linh)

    def test_it_does_not_undo_a_later_claim(self, floor, posting, twilio):
        floor.claim(floor.denise, posting)
        twilio.receive(floor.denise.phone, f"UNDO {posting.number}")
        floor.wait(minutes=1)
        floor.undo(floor.denise, posting)
        floor.claim(floor.denise, posting)

        floor.work("poll_replies")

        assert floor.holder(posting) == floor.denise

    def test_a_take_and_its_undo_are_applied_in_order(self, floor, posting, twilio):
        twilio.receive(floor.denise.phone, f"TAKE {posting.number}")
        floor.wait(minutes=1)
        twilio.receive(floor.denise.phone, f"UNDO {posting.number}")
        floor.wait(minutes=1)

        floor.work("poll_replies")

        assert floor.holder(posting) == floor.maria
        assert "undone" in floor.text(floor.denise)

    def test_it_yields_to_a_later_text_that_arrived_first(self, floor, posting, twilio):
        twilio.receive(floor.denise.phone, f"TAKE {posting.number}")
        floor.wait(minutes=1)
        floor.reply(floor.denise, f"UNDO {posting.number}")

        floor.work("poll_replies")

        assert floor.holder(posting) == floor.maria

    def test_after_half_an_hour_the_sender_is_told_instead(self, floor, posting, twilio):
        twilio.receive(floor.denise.phone, f"TAKE {posting.number}")
        floor.wait(minutes=31)

        floor.work("poll_replies")

        assert floor.holder(posting) == floor.maria
        assert "reached us late" in floor.text(floor.denise)

    def test_it_is_found_through_a_messaging_service_too(self, floor, twilio, settings):
        settings.TWILIO_FROM_NUMBER, settings.TWILIO_MESSAGING_SERVICE_SID = "", "MG" + "0" * 32
        ours, theirs = floor.post(floor.maria, WED), floor.post(floor.maria, FRI)
        sms = twilio.receive(floor.denise.phone, f"TAKE {ours.number}")
        sms.fields["MessagingServiceSid"] = settings.TWILIO_MESSAGING_SERVICE_SID
        twilio.receive(floor.denise.phone, f"TAKE {theirs.number}")

        floor.work("poll_replies")

        assert [floor.holder(ours), floor.holder(theirs)] == [floor.denise, floor.maria]
        assert twilio.sent[0].fields["MessagingServiceSid"] == "MG" + "0" * 32
