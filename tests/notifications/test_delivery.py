from dataclasses import replace
from itertools import pairwise

import pytest

from notifications.carrier.polling import settle_unknown_texts
from notifications.channels.sms.twilio_codes import read_refusal, read_status
from notifications.delivery import send_text, start_attempt
from notifications.models import Duplicate, Message, QueuedJob
from notifications.outcomes import record_report
from tests.support.floor import THU, WED
from tests.support.twilio import (
    ACCEPT,
    ACCEPT_THEN_CRASH,
    ACCEPT_THEN_DROP,
    CRASH,
    DROP,
    OUR_NUMBER,
    RATE_LIMIT,
    UNAVAILABLE,
    Sms,
    refuse,
)


def keep_watch(floor, minutes):
    for _ in range(minutes * 2):
        floor.wait(seconds=30)
        floor.work("sweep", "settle_unknown_texts")


def test_twilio_is_told_the_sender_the_callback_and_how_long_to_try(floor, twilio, confirmation):
    floor.set_clock(floor.at(WED, "17:00"))
    floor.work()

    fields = twilio.sent[0].fields
    assert (fields["From"], fields["ValidityPeriod"]) == (OUR_NUMBER, "7200")
    attempt = confirmation.attempts.get()
    assert fields["StatusCallback"] == f"http://testserver/sms/status/{attempt.pk}/"


def test_the_validity_period_stays_within_twilios_limit(floor, twilio, confirmation):
    floor.work()

    assert twilio.sent[0].fields["ValidityPeriod"] == "36000"


@pytest.mark.parametrize("trouble", [RATE_LIMIT, UNAVAILABLE, refuse(21611)])
def test_what_was_certainly_not_sent_is_retried_with_growing_waits(
    floor, twilio, confirmation, trouble
):
    twilio.will(*[trouble] * 5)

    floor.wait(minutes=5)

    assert "Confirmed" in floor.text(floor.denise)
    starts = [attempt.started_at for attempt in confirmation.attempts.order_by("number")]
    waits = [later - earlier for earlier, later in pairwise(starts)]
    assert len(waits) == 5
    assert waits == sorted(waits)


@pytest.mark.parametrize("code", [21211, 21614, 21408, 99999])
def test_a_permanent_error_fails_it_at_once(floor, twilio, confirmation, status, code):
    twilio.will(refuse(code))

    keep_watch(floor, minutes=10)

    assert (status(confirmation), twilio.requests) == ("failed", 1)


def test_an_essential_text_that_never_left_ends_as_failed(floor, twilio, confirmation, status):
    twilio.stop()
    floor.wait(minutes=1)
    floor.set_clock(floor.at(THU, "00:00"))
    twilio.start()

    floor.work("sweep")

    assert (status(confirmation), twilio.sent) == ("failed", [])
    assert "Not sent in time" in floor.browser(floor.grace).read("/board/")


def test_a_sending_job_that_runs_again_sends_nothing(floor, confirmation):
    floor.clear_texts()
    floor.wait(hours=5)

    send_text.run(message_id=confirmation.pk)

    assert floor.texts(floor.denise) == []
    assert Duplicate.objects.get().message == confirmation


def test_a_text_whose_job_was_lost_is_found_by_the_sweep(floor, confirmation):
    QueuedJob.objects.all().delete()
    floor.wait(seconds=5)

    floor.work("sweep", "sweep")

    assert "Confirmed" in floor.text(floor.denise)


def test_a_newer_text_waits_for_the_one_in_flight_and_stops_its_retry(floor, confirmation, status):
    in_flight = start_attempt(confirmation.pk)
    floor.undo(floor.denise, floor.denise.claims.get().posting)
    floor.wait(seconds=5)
    assert floor.texts(floor.denise) == []

    record_report(in_flight.pk, read_refusal(http_status=429, code=20429))
    floor.wait(minutes=2)

    assert "undone" in floor.text(floor.denise)
    assert status(confirmation) == "dropped"


class TestWhenTheOutcomeIsUnknown:
    @pytest.mark.parametrize("trouble", [ACCEPT_THEN_DROP, ACCEPT_THEN_CRASH])
    def test_a_match_in_twilios_list_settles_it(self, floor, twilio, confirmation, status, trouble):
        twilio.will(trouble)
        floor.work()
        assert status(confirmation) == "unknown"

        keep_watch(floor, minutes=10)

        assert (status(confirmation), len(twilio.sent)) == ("sent", 1)

    def test_a_hang_is_cut_off_and_counts_as_unknown(
        self, floor, twilio, confirmation, status, settings
    ):
        settings.TWILIO_TIMEOUT_SECONDS = 0.2
        twilio.will(replace(ACCEPT, pause=30))

        floor.work()

        assert status(confirmation) == "unknown"

    def test_a_callback_settles_it_though_the_list_lags(self, floor, twilio, confirmation, status):
        twilio.will(replace(ACCEPT_THEN_DROP, listed=False))
        keep_watch(floor, minutes=4)

        twilio.call_back(twilio.sent[0], "delivered")
        keep_watch(floor, minutes=10)

        assert (status(confirmation), len(twilio.sent)) == ("delivered", 1)

    @pytest.mark.parametrize("trouble", [DROP, CRASH])
    def test_an_essential_text_goes_once_more_after_five_minutes(
        self, floor, twilio, confirmation, trouble
    ):
        twilio.will(trouble)
        keep_watch(floor, minutes=4)
        assert floor.texts(floor.denise) == []

        keep_watch(floor, minutes=1)

        assert "Confirmed" in floor.text(floor.denise)

    def test_it_never_goes_a_third_time(self, floor, twilio, confirmation):
        twilio.will(*[replace(ACCEPT_THEN_DROP, listed=False)] * 5)

        keep_watch(floor, minutes=30)

        assert len(twilio.sent) == 2
        assert "may not have arrived Denise Carter" in floor.browser(floor.grace).read("/board/")

    def test_an_offer_is_not_sent_again(self, floor, twilio):
        floor.choose(floor.denise, wants_offers=True)
        twilio.will(DROP)
        floor.post(floor.maria)

        keep_watch(floor, minutes=20)

        assert (Message.objects.get().status, twilio.requests) == ("unknown", 1)

    def test_one_that_later_news_replaced_is_not_sent_again(self, floor, twilio, confirmation):
        twilio.will(DROP)
        floor.work()
        floor.undo(floor.denise, floor.denise.claims.get().posting)

        keep_watch(floor, minutes=10)

        assert "undone" in floor.text(floor.denise)

    def test_an_earlier_text_with_the_same_words_is_no_proof(self, floor, twilio, confirmation):
        posting = floor.denise.claims.get().posting
        floor.work()
        floor.undo(floor.denise, posting)
        floor.clear_texts()
        twilio.will(DROP)
        floor.claim(floor.denise, posting)

        keep_watch(floor, minutes=6)

        assert floor.text(floor.denise) == twilio.sent[0].body

    def test_a_worker_that_died_mid_send_leaves_it_unknown(self, floor, confirmation, status):
        start_attempt(confirmation.pk)

        keep_watch(floor, minutes=2)
        assert status(confirmation) == "unknown"

        keep_watch(floor, minutes=5)
        assert "Confirmed" in floor.text(floor.denise)

    def test_bad_news_of_the_first_try_starts_no_third_beside_the_second(
        self, floor, twilio, confirmation
    ):
        twilio.will(replace(ACCEPT_THEN_DROP, listed=False))
        floor.wait(minutes=5)
        settle_unknown_texts.run()
        second = start_attempt(confirmation.pk)

        twilio.call_back(twilio.sent[0], "queued")
        twilio.call_back(twilio.sent[0], "failed", 30001)
        floor.wait(seconds=30)

        assert (second.number, twilio.requests) == (2, 1)

    def test_a_match_that_belongs_to_a_call_still_in_flight_does_no_harm(
        self, floor, twilio, confirmation, status
    ):
        twilio.will(DROP)
        floor.wait(minutes=5)
        settle_unknown_texts.run()
        second = start_attempt(confirmation.pk)
        twin = Sms(confirmation.recipient, OUR_NUMBER, confirmation.body)
        twilio.messages.append(twin)
        floor.wait(minutes=5)
        floor.work("settle_unknown_texts")

        record_report(second.pk, read_status(sid=twin.sid, status="delivered", code=None))

        assert status(confirmation) == "delivered"
