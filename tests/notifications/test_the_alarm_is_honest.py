"""Red within two minutes of texts not getting out, and green again once they can."""

from dataclasses import replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from claims.swaps.assignments import cancel_shift
from notifications.delivery import start_attempt
from notifications.models import Hold, Message
from notifications.queue.presence import check_disk_space
from tests.notifications.test_seeing_it import alive, board, readiness
from tests.support.floor import FRI, WED
from tests.support.twilio import ACCEPT, ACCEPT_THEN_CRASH, CRASH, DROP, fail_later, refuse

pytestmark = pytest.mark.logs_errors
CHORES = ["sweep", "settle_unknown_texts", "ask_silent_carriers"]


def keep_watch(floor, seconds, every=15):
    """Returns whether it is then green."""
    for _ in range(seconds // every):
        floor.wait(seconds=every)
        floor.work(*CHORES)
        floor.twilio.hear_from_the_carriers()
    alive()
    return readiness()[0] == 200


def tell(floor, count):
    nurses = [floor.hire(f"Nurse {floor._hired}") for _ in range(count)]
    for nurse in nurses:
        cancel_shift(by=floor.grace, shift=floor.shift(nurse))
    return nurses


def arrived(twilio):
    return sorted(sms.to for sms in twilio.sent if sms.status == "delivered")


@pytest.mark.parametrize(
    "trouble", [refuse(21660), refuse(21608), refuse(31337), fail_later(30007), fail_later(39999)]
)
def test_a_run_of_refusals_holds_texts_and_loses_none(floor, twilio, trouble):
    twilio.otherwise = lambda: trouble
    nurses = tell(floor, 5)

    assert not keep_watch(floor, 30)
    assert f"(error {trouble.code or trouble.fails_later})" in board(floor)
    assert not keep_watch(floor, 60)

    twilio.otherwise = lambda: ACCEPT
    assert keep_watch(floor, 105)
    assert arrived(twilio) == [nurse.phone for nurse in nurses]


@pytest.mark.parametrize("trouble", [refuse(21610), refuse(21614), fail_later(30003)])
def test_a_run_of_bad_phones_raises_no_alarm(floor, twilio, trouble):
    twilio.otherwise = lambda: trouble
    tell(floor, 4)

    assert keep_watch(floor, 60, every=30)
    assert board(floor).count("Text failed") == 4


def test_refusals_for_one_phone_turn_it_amber_and_for_two_red(floor, twilio):
    twilio.otherwise = lambda: refuse(21608)
    [nurse] = tell(floor, 1)
    cancel_shift(by=floor.grace, shift=floor.shift(nurse, FRI))
    assert keep_watch(floor, 15)
    assert "Texts are stuck" not in board(floor)
    assert "The last text was refused" in board(floor)

    tell(floor, 1)
    assert not keep_watch(floor, 120, every=60)
    assert "Texts may not be going out" in board(floor)

    twilio.otherwise = lambda: ACCEPT
    tell(floor, 1)
    assert keep_watch(floor, 15)
    assert "Texts" not in board(floor)


def test_three_phones_with_a_strange_fault_do_not_hold_the_others_forever(floor, twilio):
    twilio.otherwise = lambda: refuse(31337)
    tell(floor, 3)
    assert not keep_watch(floor, 15)

    twilio.will(ACCEPT)
    [sound] = tell(floor, 1)

    assert keep_watch(floor, 120)
    assert arrived(twilio) == [sound.phone]
    assert board(floor).count("Text failed") == 3


@pytest.mark.parametrize("answers_questions", [False, True])
def test_while_twilio_hangs_it_stays_red_and_the_second_try_is_saved(
    floor, twilio, settings, answers_questions
):
    settings.TWILIO_TIMEOUT_SECONDS = 0.05
    hang = replace(DROP, pause=1)
    twilio.otherwise, twilio.questions_meet = lambda: hang, ACCEPT if answers_questions else hang
    [nurse] = tell(floor, 1)

    assert not [keep_watch(floor, 240, every=120) for _ in range(5)].count(True)

    settings.TWILIO_TIMEOUT_SECONDS = 30
    twilio.otherwise, twilio.questions_meet = lambda: ACCEPT, ACCEPT
    assert keep_watch(floor, 30)
    assert arrived(twilio) == [nurse.phone]


def test_it_is_red_while_the_very_call_still_hangs(floor, confirmation):
    start_attempt(confirmation.pk)

    assert keep_watch(floor, 30)
    assert not keep_watch(floor, 20, every=20)


@pytest.mark.parametrize("questions_meet", [CRASH, ACCEPT])
def test_after_a_minute_of_500s_it_is_green_and_everything_arrives(floor, twilio, questions_meet):
    twilio.otherwise, twilio.questions_meet = lambda: CRASH, questions_meet
    for nurse in (floor.denise, floor.linh):
        floor.choose(nurse, wants_offers=True)
    floor.post(floor.maria)
    floor.reply(floor.keisha, "SHIFTS")
    floor.work()
    assert not keep_watch(floor, 45)
    floor.wait(seconds=14)

    twilio.otherwise, twilio.questions_meet = lambda: ACCEPT, ACCEPT

    assert keep_watch(floor, 60, every=10)
    assert arrived(twilio) == [floor.denise.phone, floor.linh.phone, floor.keisha.phone]


@pytest.mark.parametrize("count", [1, 3])
def test_once_twilio_is_back_the_banner_owns_up_to_the_texts_in_doubt(floor, twilio, count):
    twilio.otherwise, twilio.questions_meet = lambda: CRASH, CRASH
    nurses = tell(floor, count)
    assert not keep_watch(floor, 60)

    twilio.otherwise, twilio.questions_meet = lambda: ACCEPT, ACCEPT
    assert keep_watch(floor, 30)
    says = f"{count} text{'s' * (count > 1)} may not have arrived. Call, or wait about 4 min"
    assert says in board(floor)
    assert says in floor.browser(floor.grace).read(floor.url("status/"))
    elsewhere = floor.browser(floor.outsider).read("/board/")
    assert "may not have arrived" not in elsewhere

    assert keep_watch(floor, 240, every=30)
    assert "may not have arrived" not in board(floor)
    assert arrived(twilio) == [nurse.phone for nurse in nurses]


def test_a_text_that_twilio_took_before_its_500_is_not_doubled_by_a_slow_list(floor, twilio):
    twilio.will(replace(ACCEPT_THEN_CRASH, listed=False))
    tell(floor, 2)
    for _ in range(4):
        floor.wait(minutes=1)
        floor.work(*CHORES)
    alive()
    assert "1 text may not have arrived" in board(floor)

    twilio.sent[0].listed = True

    assert keep_watch(floor, 180, every=60)
    assert ("may not have arrived" in board(floor), len(twilio.sent)) == (False, 2)


def test_a_hold_ends_though_the_only_untried_text_waits_behind_another(floor, twilio):
    floor.choose(floor.maria, phone=None)
    twilio.auth_token = "rotated"
    floor.claim(floor.denise, floor.post(floor.maria), part=floor.span(WED, "07:00-11:00"))
    assert not keep_watch(floor, 15)
    floor.claim(floor.denise, floor.vacancy(FRI))
    floor.wait(seconds=10)

    twilio.auth_token = "test-token"

    assert keep_watch(floor, 45)
    assert ["Wed Mar 3" in text for text in floor.texts(floor.denise)] == [True, False]


def test_one_lost_offer_on_a_quiet_floor_is_no_lasting_alarm(floor, twilio):
    floor.choose(floor.denise, wants_offers=True)
    twilio.will(DROP)
    floor.post(floor.maria)

    assert keep_watch(floor, 60)
    assert (Message.objects.get().status, Hold.objects.count()) == ("unknown", 0)


def test_a_full_disk_is_red_until_there_is_room(floor):
    with connection.cursor() as cursor:
        cursor.execute(
            "CREATE FUNCTION no_room() RETURNS event_trigger LANGUAGE plpgsql "
            "AS $$ BEGIN RAISE disk_full; END $$; "
            "CREATE EVENT TRIGGER no_room ON ddl_command_start EXECUTE FUNCTION no_room()"
        )
        alive()
        check_disk_space()
        assert readiness() == (503, "The database's disk is full, so changes may not be saved.")

        cursor.execute("DROP EVENT TRIGGER no_room")
        check_disk_space()
        assert readiness() == (200, "ok")


def test_the_banner_is_one_query_and_failed_texts_cost_none_each(floor, twilio):
    twilio.otherwise = lambda: refuse(21614)
    grace, counts = floor.browser(floor.grace), []
    for more in (1, 4):
        tell(floor, more)
        floor.work()
        grace.get("/board/")
        with CaptureQueriesContext(connection) as queries:
            cards = grace.get("/board/", follow=True).text.count("Text failed")
        counts.append(len(queries))
        assert sum("notifications_worker" in query["sql"] for query in queries) == 1

    assert cards == 5
    assert counts[1] <= counts[0]
