import re
import threading
from copy import copy
from datetime import time
from unittest.mock import Mock

import pytest

from claims.staff.access.links import issue_link
from claims.staff.people import change_phone
from claims.swaps.assignments import assign_shift, cancel_shift
from claims.swaps.claims import claim_posting
from claims.swaps.people.leavers import deactivate
from claims.swaps.undo import undo_claim
from notifications import delivery
from notifications.channels.push.subscriptions import is_allowed
from notifications.models import Subscription
from notifications.queue.timers import Lane
from notifications.queue.worker import CAPACITY
from tests.conftest import copy_folder
from tests.notifications.test_seeing_it import alive, readiness
from tests.support.floor import FRI, SAT, THU, TUE, WED
from tests.support.installation import WarmInstallation, eventually, phone_number


@pytest.mark.parametrize("tap", ["claim", "undo", "assign"])
def test_a_tap_that_waited_its_turn_is_answered_at_the_nurses_new_addresses(floor, turn_on, tap):
    posting = floor.post(floor.maria)
    if tap == "undo":
        floor.claim(floor.denise, posting)
    as_the_request_loaded_her = copy(floor.denise)
    change_phone(by=floor.grace, member=floor.member(floor.denise), phone="+12025550190")
    floor.denise.refresh_from_db()
    device = turn_on(floor.denise)
    floor.clear_texts()

    if tap == "assign":
        assign_shift(by=floor.grace, shift=posting.shift, to=as_the_request_loaded_her)
    else:
        action = claim_posting if tap == "claim" else undo_claim
        action(by=as_the_request_loaded_her, posting=posting)

    assert "Wed Mar 3" in floor.text(floor.denise)
    assert "Wed Mar 3" in device.shown[-1]
    assert floor.twilio.texts_to(as_the_request_loaded_her.phone) == []


def test_news_goes_by_both_and_only_the_winners_says_confirmed(floor, turn_on):
    maria, denise, tablet = turn_on(floor.maria), turn_on(floor.denise), turn_on(floor.denise)
    posting = floor.post(floor.maria)

    floor.claim(floor.denise, posting)

    assert "Confirmed" in floor.text(floor.denise)
    assert maria.shown == ["Denise Carter took your Wed Mar 3 7a-7p shift."]
    [push] = denise.pushes
    assert (
        push["notification"]
        == tablet.pushes[0]["notification"]
        == {
            "title": "4 West",
            "body": "Confirmed. You work Wed Mar 3 7a-7p (RN) for Maria Lopez.",
            "navigate": f"http://testserver/shifts/{posting.shift_id}/",
        }
    )
    assert (push["web_push"], push["headers"]["Urgency"], push["headers"]["TTL"]) == (
        8030,
        "high",
        "86400",
    )
    key = re.search('data-key="(.*?)"', floor.browser(floor.linh).get("/me/").text)[1]
    assert push["headers"]["Authorization"].endswith(f"k={key}")


@pytest.mark.parametrize("in_place", [True, False])
def test_an_offer_goes_one_way_as_the_nurse_chooses(floor, turn_on, in_place):
    denise = turn_on(floor.denise, wants_offers=True, push_in_place=in_place)

    floor.post(floor.maria)

    assert len(floor.texts(floor.denise)) == (not in_place)
    assert denise.shown == ["Open RN shift Wed Mar 3 7a-7p."] * in_place


def test_pushed_offers_respect_quiet_hours_and_the_daily_limit(floor, turn_on):
    choices = {"wants_offers": True, "daily_offer_cap": 2, "quiet_until": time(10)}
    denise = turn_on(floor.denise, phone=None, **choices)
    for day in (THU, FRI, SAT):
        floor.post(floor.maria, day)

    floor.wait(minutes=59)
    assert denise.shown == []
    floor.wait(hours=5)
    assert len(denise.shown) == 2


def test_a_roster_and_a_reminder_reach_a_nurse_with_no_phone_and_nobody_is_warned(floor, turn_on):
    linh = turn_on(floor.linh, phone=None)
    shift = floor.shift(floor.maria, TUE, "19:00-23:00")

    page = floor.browser(floor.grace).tap(f"/shifts/{shift.pk}/assign/", {"to": floor.linh.pk})
    floor.publish("name,date,start,end\nLinh Nguyễn,2027-03-05,07:00,19:00")
    floor.wait(days=1)

    assert "has not been told" not in page
    assert [body.split(" ", 1)[0] for body in linh.shown] == ["Grace", "Your", "Reminder:"]


def test_a_push_service_that_is_down_delays_no_text_and_keeps_no_worker_busy(
    floor, turn_on, monkeypatch
):
    denise = turn_on(floor.denise)
    denise.status = 503
    floor.claim(floor.denise, floor.post(floor.maria), part=floor.span(WED, "07:00-11:00"))
    floor.claim(floor.denise, floor.vacancy(FRI))
    assert ["Confirmed" in text for text in floor.texts(floor.denise)] == [True, True]
    monkeypatch.setattr(delivery, "start_attempt", starts := Mock(wraps=delivery.start_attempt))

    floor.wait(minutes=3)
    alive()
    assert (readiness(), denise.shown) == ((200, "ok"), [])
    assert starts.call_count < 60

    denise.status = 201
    floor.wait(minutes=2)
    assert ["Wed Mar 3" in push for push in denise.shown] == [True, False]


def test_a_failed_push_is_flagged_only_if_no_text_went_with_it(floor, turn_on, push_service):
    for person, choices in [(floor.denise, {}), (floor.linh, {"phone": None})]:
        turn_on(person, **choices).status = 307
        cancel_shift(by=floor.grace, shift=floor.shift(person))
    floor.work()

    board = floor.browser(floor.grace).read("/board/")

    assert re.findall(r"(\w+) failed (\w+)", board) == [("Notification", "Linh")]
    assert "/elsewhere" not in push_service.paths


@pytest.mark.parametrize("ending", ["off", "sign out", "new phone", "leaves", "another signs in"])
def test_whatever_ends_access_on_a_device_ends_its_push(floor, turn_on, ending):
    denise, member = turn_on(floor.denise), floor.member(floor.denise)
    link = issue_link(by=floor.pat, member=floor.member(floor.linh))
    {
        "off": lambda: denise.browser.post("/me/push/off/"),
        "sign out": lambda: denise.browser.post("/signout/"),
        "new phone": lambda: change_phone(by=floor.grace, member=member, phone="+12125550199"),
        "leaves": lambda: deactivate(by=floor.grace, member=member),
        "another signs in": lambda: denise.browser.post(link),
    }[ending]()

    assert not Subscription.objects.exists()


def test_only_the_listed_services_may_be_called(settings):
    settings.PUSH_HOSTS = ["fcm.googleapis.com", "*.push.apple.com"]
    allowed = ["https://fcm.googleapis.com/fcm/send/a", "https://web.push.apple.com/a"]
    others = [
        *("http://fcm.googleapis.com/a", "https://fcm.googleapis.com:8443/a", "https://[", ""),
        *("https://fcm.googleapis.com.example.org/", "https://fcm.googleapis.com@example.org/"),
        *("https://example.org\\@web.push.apple.com/", "http://127.0.0.1:8000/"),
    ]

    assert [url for url in allowed + others if is_allowed(url)] == allowed


@pytest.mark.parametrize(
    ("wrong", "says"),
    [
        ({"endpoint": "https://example.org/"}, "not one that ShiftSwap may use"),
        ({"p256dh": "B" + "A" * 86}, "keys could not be read"),
        ({"auth": "é"}, "keys could not be read"),
    ],
)
def test_a_bad_subscription_is_refused_with_its_cause(floor, push_service, wrong, says):
    subscription = push_service.new_device().subscription | wrong

    assert says in floor.browser(floor.denise).tap("/me/push/", subscription)
    assert not Subscription.objects.exists()


def test_with_no_twilio_a_nurse_is_offered_a_shift_and_confirmed_by_push(
    migrated_folder, push_service
):
    with WarmInstallation(SHIFTSWAP_PUSH_HOSTS="127.0.0.1") as installation:
        copy_folder(migrated_folder, installation.folder)
        installation.serve("--processes", 1)
        installation.open_floor(nurses=2, shifts=1)
        installation.query("UPDATE staff_person SET wants_offers = true, quiet_until = quiet_from")
        phones, device = installation.everyone_signed_in(), push_service.new_device()
        phones["Nurse 1"].post("/me/push/", device.subscription)

        number = installation.post(phones["Nurse 0"], *installation.shift_ids())
        [offer] = eventually(lambda: device.pushes)
        tapped = phones["Nurse 1"].get(
            offer["notification"]["navigate"].removeprefix(installation.url)
        )
        assert f"/postings/{number}/claim/" in tapped.text
        phones["Nurse 1"].post(f"/postings/{number}/claim/")

        eventually(lambda: device.shown[-1].startswith("Confirmed. You work"))
        assert device.path not in installation.log
        eventually(lambda: "Text to ...0102: 4 West: Confirmed" in installation.output)
        assert "Twilio is not set up" in installation.output
        assert "FAIL  Twilio: Twilio is not set up" in installation.run("doctor", succeeds=False)


def test_a_push_service_that_hangs_delays_no_text(installation, twilio, push_service):
    installation.environment["SHIFTSWAP_PUSH_HOSTS"] = "127.0.0.1"
    installation.serve("--processes", 1)
    installation.open_floor(nurses=2, shifts=3)
    phones, may_answer = installation.everyone_signed_in(), threading.Event()
    for phone in [*phones.values()] * 4:
        device = push_service.new_device()
        device.meanwhile = lambda: may_answer.wait(60)
        phone.post("/me/push/", device.subscription)

    for shift_id in installation.shift_ids():
        phones["Nurse 1"].post(f"/postings/{installation.post(phones['Nurse 0'], shift_id)}/claim/")

    eventually(lambda: len(twilio.texts_to(phone_number(1))) == 3)
    eventually(lambda: len(push_service.paths) >= CAPACITY[Lane.PUSH].threads)
    # No push has timed out yet, so the texts waited neither for a thread nor for a connection.
    pushes = "SELECT DISTINCT status FROM notifications_message WHERE channel = 'push' ORDER BY 1"
    assert installation.query(pushes) == [("queued",), ("sending",)]
    may_answer.set()
