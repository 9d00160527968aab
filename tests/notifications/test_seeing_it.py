import json

import pytest
from django.test import Client

from notifications.database import database_now
from notifications.models import Message, QueuedJob
from notifications.queue.parking import PARKED
from notifications.queue.presence import check_in
from notifications.queue.timers import Timer, arm
from shiftswap.runtime.logs import JsonLines
from tests.support.floor import FRI, THU
from tests.support.twilio import DROP, refuse


def alive():
    check_in()
    QueuedJob.objects.filter(dedupe_key__startswith="chore/").delete()


def readiness():
    response = Client().get("/readyz")
    return response.status_code, response.text.strip()


def board(floor):
    return floor.browser(floor.grace).read("/board/")


@pytest.mark.logs_errors
class TestTheAlarm:
    def test_it_says_nothing_while_a_worker_keeps_up(self, floor, confirmation):
        floor.wait(minutes=5)
        alive()

        assert readiness() == (200, "ok")
        assert "Text" not in board(floor)

    def test_it_goes_red_within_a_minute_of_the_last_worker_dying(self, floor):
        alive()
        floor.wait(seconds=55)

        assert readiness() == (
            503,
            "The program that sends texts is not running, so no texts or reminders are going out.",
        )
        assert "Texts are stuck" in board(floor)
        assert Client().get("/healthz").status_code == 200

    def test_it_goes_red_while_twilio_is_down_and_names_whom_to_call(
        self, floor, twilio, confirmation
    ):
        twilio.stop()
        floor.wait(seconds=55)
        alive()

        assert readiness() == (503, "Texts are waiting to go out. Twilio could not be reached.")
        assert "Text not sent yet Denise Carter" in board(floor)

        twilio.start()
        floor.wait(minutes=1)
        alive()
        assert readiness() == (200, "ok")

    def test_it_goes_red_when_twilio_stops_answering(self, floor, twilio, confirmation):
        twilio.will(DROP)
        floor.wait(seconds=55)
        alive()
        assert readiness()[0] == 503

        floor.claim(floor.linh, floor.vacancy(FRI))
        floor.work()
        assert readiness()[0] == 200

    def test_it_goes_red_at_once_when_the_account_is_refused(self, floor, twilio, confirmation):
        twilio.will(refuse(20005, 401))
        floor.work()
        alive()

        assert "suspended or unfunded" in readiness()[1]

    def test_the_heartbeat_is_pinged_only_while_texts_flow(self, floor, twilio, settings):
        settings.HEARTBEAT_URL = f"{twilio.url}/heartbeat"
        floor.work("ping_heartbeat")
        assert twilio.heartbeats == 0

        alive()
        floor.work("ping_heartbeat")
        assert twilio.heartbeats == 1


class TestAFailedText:
    @pytest.fixture
    def resend(self, floor, twilio, confirmation):
        twilio.will(refuse(21614))
        floor.work()
        return f"/units/{floor.unit.pk}/texts/{confirmation.pk}/resend/"

    def test_the_board_says_whom_to_call_and_what_to_say(self, floor, resend):
        page = board(floor)

        assert (
            "Text failed Denise Carter (202) 555-0102 The number is not a working cell phone"
            in page
        )
        assert "(202) 555-0102" in page
        assert "You work Wed Mar 3 7a-7p" in page

    def test_it_is_resent_once_however_often_the_form_comes_back(self, floor, resend):
        grace = floor.browser(floor.grace)
        form, second_tab = grace.form("/board/", resend), grace.form("/board/", resend)

        grace.tap(resend, form)
        assert "Confirmed" in floor.text(floor.denise)
        floor.wait(hours=5)
        for again in [form, second_tab, {}]:
            grace.tap(resend, again)

        assert floor.texts(floor.denise) == []
        assert "Text failed" not in board(floor)

    def test_it_is_not_resent_once_it_is_untrue(self, floor, resend):
        floor.undo(floor.denise, floor.denise.claims.get().posting)
        floor.clear_texts()

        assert "out of date" in floor.browser(floor.grace).tap(resend)
        assert floor.texts(floor.denise) == []

    def test_the_flag_comes_down_after_a_phone_call(self, floor, resend):
        floor.browser(floor.grace).tap(resend.replace("resend", "followed-up"))

        assert "Text failed" not in board(floor)

    def test_a_dead_numbers_offers_make_one_flag(self, floor, twilio):
        floor.choose(floor.denise, wants_offers=True)
        twilio.otherwise = lambda: refuse(21614)
        floor.post(floor.maria, THU)
        floor.post(floor.maria, FRI)
        floor.work()

        assert Message.objects.filter(status="failed").count() == 2
        assert board(floor).count("Text failed") == 1


def test_the_status_page_counts_workers_timers_and_duplicates(floor):
    posting = floor.post(floor.maria, FRI)
    floor.claim(floor.denise, floor.post(floor.linh))
    floor.browser(floor.denise).tap(f"/postings/{posting.number + 1}/claim/")
    floor.set_clock(floor.at(posting.posted_at.date(), "09:02"))
    alive()

    page = floor.browser(floor.grace).read(f"/units/{floor.unit.pk}/status/")

    assert "Workers running1 Timers waiting6 Texts waiting2 Oldest due job120 s" in page
    assert "Duplicates avoided, 7 days1" in page


def test_one_id_runs_from_tap_to_delivery_and_the_log_holds_nothing_private(floor, twilio, caplog):
    posting = floor.post(floor.maria)
    floor.work()
    caplog.clear()
    caplog.handler.setFormatter(JsonLines())
    twilio.will(refuse(20429, 429), refuse(21211))

    response = floor.browser(floor.denise).post(f"/postings/{posting.number}/claim/")
    floor.wait(seconds=5)
    twilio.call_back(twilio.sent[-1], "delivered")

    lines = [json.loads(line) for line in caplog.text.splitlines()]
    assert {line["trace"] for line in lines} == {response["X-Request-ID"]}
    assert (lines[0]["event"], lines[-1]["status"]) == ("claimed", "delivered")
    assert lines[0]["started_by"] == f"person {floor.denise.pk} on the web"
    for private in [floor.denise.phone[2:], floor.maria.phone[2:], "Confirmed", "Denise"]:
        assert private not in caplog.text

    story = f"/units/{floor.unit.pk}/texts/{lines[-1]['text']}/"
    page = floor.browser(floor.grace).read(story)
    assert "Started by Denise Carter on the web" in page
    assert "Attempt 1: Not delivered. Twilio asked us to slow down" in page
    assert "Attempt 2: Delivered" in page


def test_a_parked_job_is_shown_and_raises_no_alarm(floor):
    arm(Timer("from_a_newer_version", {}, database_now(), "anything"))
    QueuedJob.objects.update(status=PARKED, attempts=9)
    check_in()

    page = floor.browser(floor.grace).read(floor.url("status/"))

    assert "cannot run these background jobs: 1 from_a_newer_version job. They will wait" in page
    assert "Texts are going out normally." in page
