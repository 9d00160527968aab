"""The floor that release c0081a3 left at 11:10 on a Monday keeps working under this release.

make_c0081a3.py shows how each row came to be. These tests check state and values, so that
rewording a page or a text does not break them.
"""

from collections import Counter, defaultdict
from datetime import date, time, timedelta
from decimal import Decimal
from unittest.mock import ANY

import pytest
from django.db import connection
from django.db.models import Max
from standardwebhooks import Webhook as WebhookVerifier

from claims.floating.low_census import call_back
from claims.hospital.audit_search import search_audit
from claims.hospital.connections import connections_made_by
from claims.hospital.models import Account, Token, Webhook
from claims.roster.models import DaysOff, Shift
from claims.roster.wishes import wishlist_of
from claims.staff.models import Event, Person
from claims.swaps.filling.incentives import standing_incentives
from claims.swaps.models import Away, Incentive, Offer, Trade, Volunteer
from claims.time_off.actions import approve_days_off
from claims.undoing.actions import undo_change
from notifications.models import Message, QueuedJob, Subscription
from shiftswap.runtime.schema import bring_up_to_date
from tests.support import promises
from tests.support.floor import FRI, MON, NIGHT, SAT, SUN, TUE, WED
from tests.support.hospital import who_is_in
from tests.support.receiver import Receiver
from tests.support.scheduler import Scheduler
from tests.upgrade.conftest import calendar_entries, check_job_signatures
from tests.upgrade.floor_of_c0081a3 import (
    FACTS,
    NUMBERS,
    OUTBOX,
    RELEASE,
    TEXT_IDS,
    api_client,
    away,
    bids_on,
    browser_with_session,
    changes_path,
    claim_on,
    connect_stand_ins,
    days_off,
    ids_of,
    new_messages,
    old_texts_sent,
    posting,
    read_csv,
    run_outbox_chores,
    text_status,
    use_link,
    use_recovery_code,
    waiting_webhook_delivery,
    works,
)

ARRIVED = {"sent", "delivered"}
UNFINISHED = {"queued", "sending", "unknown"}
NEXT_MON, NEXT_TUE, NEXT_WED = (date(2027, 3, day) for day in range(8, 11))
RELEASED_JOBS = {
    "after_a_vacancy": "number",
    "decide_bids": "number",
    "escalate_request": "number claim_id",  # A migration removes "only".
    "expire_posting": "number opening",
    "expire_trade": "number trade_id",
    "lapse_request": "number claim_id",
    "look_again": "unit_id",
    "release_texts": "channel",
    "remind_taker": "shift_id person_id starts_at",
    "send_offers": "number wave",
    "send_text": "message_id",
    "sound_all_clear": "number",
    "summary_due": "unit_id day at",
    "tell_of_days_off": "days_off_id",
    "tell_of_trade": "number trade_id",
    "warn_untaken": "number opening hours only",
    **dict.fromkeys(["arm_summaries", "ask_silent_carriers", "feed_webhooks"], ""),
    **dict.fromkeys(["ping_heartbeat", "poll_replies", "poll_statuses"], ""),
    **dict.fromkeys(["prune_queue", "prune_sessions", "prune_texts", "prune_uploads"], ""),
    **dict.fromkeys(["rejoin_leftovers", "restate_lost_texts"], ""),
    **dict.fromkeys(["settle_unknown_texts", "sweep"], ""),
}


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server


# It repeats each of Pat's changes, and also gives the shift that Pat retimed to Omar.
A_SECOND_SCHEDULERS_DRAFT = """
INSERT INTO roster_pencilled
    (unit_id, author_id, holder_id, role_id, starts_at, ends_at, removes, shift_id, was_for_id, was)
SELECT unit_id, (SELECT id FROM staff_person WHERE name LIKE 'Grace%'),
       coalesce(omar, holder_id), role_id, starts_at, ends_at, removes, shift_id, was_for_id, was
FROM roster_pencilled,
     (SELECT id AS omar FROM staff_person WHERE name LIKE 'Omar%' UNION SELECT NULL) AS holders
WHERE omar IS NULL OR shift_id IS NOT NULL AND NOT removes
"""


def check_drafts_are_joined(floor):
    rows = floor.unit.draft_shifts.order_by("pk")
    assert [(row.holder, bool(row.shift), row.removes) for row in rows] == [
        (floor.ivan, False, False),
        (floor.maria, True, False),
        (floor.keisha, True, True),
        (floor.omar, False, False),
    ]
    rows.filter(holder=floor.omar).delete()  # The later checks expect Pat's draft alone.


def test_every_released_job_keeps_its_name_and_arguments():
    check_job_signatures(RELEASED_JOBS)


def test_after_migrating_everything_is_there_and_keeps_working(
    blank_database, twilio, push_service, receiver
):
    RELEASE.load()
    # That release paid an incentive in full to a winner who had only some of its hours left.
    with connection.cursor() as cursor:
        cursor.execute("UPDATE claims_incentive SET ends_at = ends_at + interval '4 hours'")
        cursor.execute(A_SECOND_SCHEDULERS_DRAFT)

    bring_up_to_date()

    with RELEASE.open_floor(twilio) as floor:
        assert [share.amount for share in standing_incentives(floor.at(MON, "00:00"))] == [50]
        check_drafts_are_joined(floor)
        devices = connect_stand_ins(floor, push_service, receiver)
        check_records(floor)
        check_people(floor)
        check_open_shifts(floor)
        for calendar in FACTS["calendars"].values():
            assert calendar_entries(floor, calendar["address"]) == calendar["entries"]
        check_outbox_is_unchanged()
        check_sign_ins(floor)
        check_tokens_and_cursor(floor)

        check_webhook_is_delivered(floor, receiver)
        check_waiting_texts_go(floor)
        check_pushes_arrive(devices)
        check_claim_can_be_undone(floor)
        check_request_and_trade_can_be_accepted(floor)
        check_floats_and_standby_can_be_reversed(floor)
        check_held_shift_can_be_taken(floor)
        check_only_the_widened_shift_reaches_the_pool(floor)
        check_shared_session_expires(floor)
        check_bids_are_awarded(floor)
        check_planning_continues(floor)
        check_timers_fire(floor)
        check_each_text_went_once(floor)
        check_opt_out_is_respected(floor)
        check_new_offers_follow_stored_choices(floor, devices)
        promises.nobody_is_in_two_places()
        promises.whatever_is_on_offer_is_still_its_holders()
        promises.every_wait_has_its_timer()


def test_a_restore_has_everything_and_holds_back_its_texts(
    blank_database, twilio, push_service, receiver
):
    RELEASE.restore(after=timedelta(seconds=1))

    with RELEASE.open_floor(twilio) as floor:
        connect_stand_ins(floor, push_service, receiver)
        floor.set_clock(RELEASE.dumped_at + timedelta(seconds=1))
        check_records(floor)
        check_people(floor)
        check_open_shifts(floor)
        for name, calendar in FACTS["calendars"].items():
            address = f"/feed/{Person.objects.get(name=name).feed_token}/shifts.ics"
            assert calendar_entries(floor, address) == calendar["entries"]
        check_restore_ended_all_access(floor)

        run_outbox_chores(floor)
        check_floats_and_standby_can_be_reversed(floor)
        check_hold_passes_to_the_next_bidder(floor)
        check_bids_are_awarded(floor)
        check_planning_continues(floor)
        check_timers_fire(floor)
        assert claim_on("pending").status == "lapsed"
        check_old_texts_were_held_back(floor)
        assert push_service.paths == receiver.requests == []


# What the dump holds


def check_records(floor):
    administrator = floor.browser(floor.sam)
    for path, export in FACTS["exports"].items():
        columns = export.splitlines()[0].split(",")
        rows = administrator.get(path).text.splitlines()
        worked = "\n".join(row for row in rows if not row.endswith(",on call"))
        assert read_csv(worked, columns) == read_csv(export, columns)

    events = Event.objects.for_reading().select_related("unit").order_by("pk")
    events = events[: len(FACTS["history"])]
    stored = [[event.pk, event.kind, event.actor_id, event.summary] for event in events]
    assert stored == FACTS["history"]
    assert all(event.sentence for event in events)
    assert "Fever." in administrator.read(floor.url("history/"))
    for path in [floor.url("board/"), floor.url("status/"), "/house/", "/house/connections/"]:
        assert administrator.get(path).status_code == 200


def check_people(floor):
    assert (floor.gwen.merged_into, floor.gwen.is_active) == (floor.wendy, False)
    assert works(floor, floor.wendy, SAT, NIGHT)
    assert (bool(floor.victor.locked_out_at), floor.victor.is_active) == (True, False)
    assert works(floor, floor.victor, FRI)
    [offboarding] = search_audit(floor.unit.clock, q="offboard")
    assert floor.victor.name in offboarding.says
    accounts = {account.person.name: str(account.pk) for account in Account.objects.all()}
    assert accounts == FACTS["accounts"]
    assert Token.objects.count() == 3
    assert Webhook.objects.get().unit_ids == [floor.unit.pk]

    availability = wishlist_of(floor.omar, NEXT_MON, NEXT_WED)
    assert [availability.on(day) for day in [NEXT_MON, NEXT_TUE, NEXT_WED]] == [
        ("extra", "none"),
        ("cannot", "cannot"),
        ("extra", "cannot"),
    ]
    assert dict(DaysOff.objects.values_list("status", "pk")) == FACTS["time_off"]
    assert days_off(floor.carlos) == [SAT, SUN]
    assert Volunteer.objects.get().person == floor.wendy


def check_open_shifts(floor):
    still_open = floor.unit.postings.claimable(RELEASE.dumped_at)
    labels = ["widened", "widens_later", "held", "no_bids", "bidding", "bidding_twin"]
    expected = {NUMBERS[label] for label in [*labels, "rest", "sick_call"]}
    assert set(still_open.values_list("number", flat=True)) == expected
    assert posting("widened").note == "Telemetry experience preferred."
    assert posting("widens_later").note == "Two fresh post-ops."
    assert posting("widened").incentive_amount == 75

    assert floor.holder(posting("decided")) == floor.maria
    assert Incentive.objects.values_list("person", "amount").get() == (floor.maria.pk, 50)
    assert bids_on("decided") == {"Maria": "won", "Dana": "lost"}
    assert bids_on("held") == {"Maria": "won", "Denise": "offered", "Linh": "lost"}
    raised = dict.fromkeys(["Maria", "Linh", "Felix"], "raised")
    assert bids_on("bidding") == raised | {"Ivan": "down"}
    record = floor.browser(floor.grace).get(f"/postings/{NUMBERS['held']}/record.csv").text
    assert all(nurse.name in record for nurse in [floor.maria, floor.denise, floor.linh])

    in_force = set(Away.objects.in_force(RELEASE.dumped_at))
    assert set(Away.objects.all()) - in_force == {away("ended_float"), away("called_back")}
    on_call = Shift.objects.filter(kind="on call").values_list("holder", "starts_at", "ends_at")
    standbys = map(away, ["standby_now", "standby_later"])
    assert set(on_call) == {(row.person_id, row.starts_at, row.ends_at) for row in standbys}


def check_outbox_is_unchanged():
    assert list(Message.objects.order_by("pk").values(*FACTS["outbox"][0])) == FACTS["outbox"]
    assert set(QueuedJob.objects.values_list("headers__job", flat=True)) >= set(RELEASED_JOBS)


# Signing in, and other programs


def check_sign_ins(floor):
    assert who_is_in(browser_with_session(floor, "session")) == floor.denise
    assert who_is_in(browser_with_session(floor, "shared_session")) == floor.linh
    assert [use_link(floor), use_link(floor)] == [floor.maria, None]
    assert [use_recovery_code(floor), use_recovery_code(floor)] == [floor.pat, None]


def check_shared_session_expires(floor):
    floor.wait_until(floor.at(MON, "11:45"))

    assert who_is_in(browser_with_session(floor, "shared_session")) is None
    assert who_is_in(browser_with_session(floor, "session")) == floor.denise


def check_tokens_and_cursor(floor):
    payroll, directory = api_client("administrator"), api_client("operator")
    assert [unit["id"] for unit in payroll.read("/api/v1/units")["items"]] == [floor.unit.pk]
    assert connections_made_by(floor.sam) == ["the token “Payroll”", ANY]
    assert api_client("revoked").get("/api/v1/units").status_code == 401
    for name, is_active in [("Hana Sato", True), ("Victor Hale", False)]:
        assert directory.read(f"/scim/v2/Users/{FACTS['accounts'][name]}")["active"] is is_active

    # The cursor is as far along as the webhook, whose next delivery was waiting.
    *changes, now, later = payroll.read(changes_path(floor), after=FACTS["cursor"])["items"]
    assert ids_of(changes) == ids_of(waiting_webhook_delivery()["data"]["items"]) != []
    assert [change["now"][0]["kind"] for change in (now, later)] == ["on call"] * 2


def check_webhook_is_delivered(floor, receiver):
    floor.work("feed_webhooks")

    [request] = receiver.requests
    assert WebhookVerifier(FACTS["webhook_secret"]).verify(*request) == waiting_webhook_delivery()


def check_restore_ended_all_access(floor):
    for session in ["session", "shared_session"]:
        assert who_is_in(browser_with_session(floor, session)) is None
    assert use_link(floor) is use_recovery_code(floor) is None
    for token in FACTS["tokens"]:
        assert api_client(token).get("/api/v1/units").status_code == 401
    changes = floor.program().get(changes_path(floor), {"after": FACTS["cursor"]})
    assert changes.status_code == 410
    assert not Subscription.objects.exists()


# Texts and pushes


def check_waiting_texts_go(floor):
    """Seven minutes cover a lost text's second try, and leave time to undo the latest claim."""
    run_outbox_chores(floor)
    assert text_status("retrying") == "queued"
    assert text_status("sending_and_lost") == "sending"
    for minutes in [1, 1, 5]:
        floor.wait(minutes=minutes)
        run_outbox_chores(floor)

    [for_the_sleeper] = Message.objects.filter(pk__in=OUTBOX, status__in=UNFINISHED)
    assert for_the_sleeper.recipient == floor.dana.phone
    floor.twilio.hear_from_the_carriers()
    assert text_status("sent") == text_status("sending_but_accepted") == "delivered"


def check_each_text_went_once(floor):
    already_accepted = {TEXT_IDS["unknown_but_accepted"], TEXT_IDS["sending_but_accepted"]}
    expected = Counter(
        (message["recipient"], message["body"])
        for message in OUTBOX.values()
        if message["channel"] == "sms"
        and message["status"] in UNFINISHED
        and message["id"] not in already_accepted
    )
    assert old_texts_sent(floor) == expected
    check_news_went_in_order()
    for label in ["opted_out", "failed", "handled", "resent"]:
        assert text_status(label) == "failed"

    # Later news has reached Keisha, so her failed text is not resent, and she is told afresh.
    floor.browser(floor.grace).post(floor.url(f"texts/{TEXT_IDS['failed']}/resend/"))
    floor.work("restate_lost_texts")
    assert old_texts_sent(floor) == expected
    assert "not working Wed Mar 10" in new_messages(floor.keisha).get(kind="restatement").body


def check_news_went_in_order():
    news = Message.objects.filter(pk__in=OUTBOX, importance="essential", status__in=ARRIVED)
    times = defaultdict(list)
    for text in news.annotate(last_try=Max("attempts__started_at")).order_by("pk"):
        times[text.recipient].append(text.last_try)
    assert max(map(len, times.values())) > 1
    assert all(tries == sorted(tries) for tries in times.values())


def check_opt_out_is_respected(floor):
    floor.claim(floor.tess, posting("no_bids"))

    assert floor.texts(floor.tess) == []
    assert new_messages(floor.tess).get().status == "failed"


def check_old_texts_were_held_back(floor):
    run_outbox_chores(floor)

    # A shift that is still open is offered afresh, perhaps in the same words.
    offers = {message["body"] for message in OUTBOX.values() if "offer" in message["kind"]}
    assert {body for _, body in old_texts_sent(floor)} <= offers
    for message in Message.objects.filter(pk__in=OUTBOX):
        before = OUTBOX[message.pk]
        held_back = "failed" if before["importance"] == "essential" else "dropped"
        assert message.tries == before["tries"]
        assert message.status == (held_back if before["status"] in UNFINISHED else before["status"])

    text = OUTBOX[TEXT_IDS["unknown_and_lost"]]
    floor.browser(floor.grace).post(floor.url(f"texts/{text['id']}/resend/"))
    floor.work()
    assert old_texts_sent(floor)[text["recipient"], text["body"]] == 1


def check_pushes_arrive(devices):
    arrived = [text for device in devices.values() for text in device.shown]
    for message in OUTBOX.values():
        if message["channel"] == "push":
            _title, text, _link = message["body"].split("\n")
            assert arrived.count(text) == (message["status"] == "queued")


def check_new_offers_follow_stored_choices(floor, devices):
    """Nora chose push in place of texted offers, and Omar did not."""
    floor.clear_texts()
    for device in devices.values():
        device.pushes.clear()

    floor.vacancy(date(2027, 3, 18))

    assert [len(floor.texts(nurse)) for nurse in [floor.nora, floor.omar]] == [0, 1]
    assert [len(devices[nurse.name].pushes) for nurse in [floor.nora, floor.omar]] == [1, 0]


# Work that was under way


def check_claim_can_be_undone(floor):
    floor.reply(floor.nora, f"UNDO {NUMBERS['undoable']}")

    assert floor.holder(posting("undoable")) == floor.ivan


def check_request_and_trade_can_be_accepted(floor):
    floor.reply(floor.grace, f"APPROVE {NUMBERS['request']}")
    floor.browser(floor.dana).post(f"/trades/{FACTS['trade']}/accept/")

    assert works(floor, floor.omar, TUE)
    assert Trade.objects.get().status == "agreed"
    assert works(floor, floor.dana, NEXT_MON)
    assert works(floor, floor.linh, NEXT_TUE)


def check_floats_and_standby_can_be_reversed(floor):
    floor.wait_until(floor.at(MON, "11:20"))
    assert works(floor, floor.felix, TUE, unit=floor.other_unit)
    assert works(floor, floor.wendy, MON, "11:00-15:00", unit=floor.other_unit)

    for label in ["whole_float", "part_float"]:
        undo_change(by=floor.sam, event=away(label).event)
    for label in ["standby_now", "standby_later"]:
        call_back(by=floor.grace, away=away(label))

    assert works(floor, floor.felix, TUE)
    assert works(floor, None, TUE, unit=floor.other_unit)
    assert works(floor, floor.wendy, MON, "11:00-11:20", unit=floor.other_unit)
    assert works(floor, floor.wendy, MON, "11:20-19:00")
    assert works(floor, floor.carlos, MON, "11:20-19:00")
    assert works(floor, floor.carlos, WED)


def check_held_shift_can_be_taken(floor):
    for nurse in [floor.linh, floor.denise]:
        floor.reply(nurse, f"TAKE {NUMBERS['held']}")

    assert floor.holder(posting("held")) == floor.denise


def check_hold_passes_to_the_next_bidder(floor):
    floor.wait_until(floor.at(MON, "11:30"))

    for nurse in [floor.denise, floor.linh]:
        floor.browser(nurse).post(f"/postings/{NUMBERS['held']}/claim/")

    assert floor.holder(posting("held")) == floor.linh


def check_only_the_widened_shift_reaches_the_pool(floor):
    for guest in [floor.faye, floor.olive]:
        page = floor.browser(guest).get("/").text
        assert f"/postings/{NUMBERS['widened']}/claim/" in page
        assert f"/postings/{NUMBERS['widens_later']}/claim/" not in page

    floor.reply(floor.olive, f"TAKE {NUMBERS['widened']}")

    assert floor.holder(posting("widened")) == floor.olive
    assert claim_on("widened").incentive_amount == 75


def check_bids_are_awarded(floor):
    floor.wait_until(floor.at(MON, "12:59"))
    assert floor.holder(posting("bidding")) is None

    floor.wait_until(floor.at(MON, "13:00"))

    claims = [claim_on("bidding"), claim_on("bidding_twin")]
    assert {claim.taker for claim in claims} == {floor.maria, floor.linh}
    assert {claim.incentive_amount for claim in claims} == {Decimal("112.50")}
    assert bids_on("bidding")["Felix"] == "lost"


def check_planning_continues(floor):
    assert floor.publish(FACTS["schedule_file"]).changes_nothing
    heading, ignored_row, *_ = FACTS["schedule_file"].replace(",3/", ",4/").splitlines()
    floor.publish(f"{heading}\n{ignored_row}\nM Lopez,,N,,,,,,,,")
    assert works(floor, floor.maria, date(2027, 4, 2), NIGHT)

    Scheduler(floor, floor.pat).ready_to_publish()()
    assert works(floor, floor.ivan, NEXT_TUE)
    assert works(floor, floor.maria, NEXT_TUE, "11:00-23:00")
    assert not works(floor, floor.keisha, WED, NIGHT)

    request = DaysOff.objects.get(pk=FACTS["time_off"]["waiting"])
    shift = floor.hana.shifts.standing().get(starts_at=floor.at(NEXT_MON, "07:00"))
    approve_days_off(by=floor.pat, asked=request, seen=[shift.state])
    assert days_off(floor.hana) == [NEXT_MON, NEXT_TUE]
    assert floor.holder(shift) is None


def check_timers_fire(floor):
    assert not new_messages(floor.dana).filter(kind="days off").exists()

    floor.wait_until(floor.at(TUE, "07:00"))

    assert new_messages(floor.dana).filter(kind="days off", status="sent").count() == 1
    assert new_messages(floor.denise).filter(kind="reminder", status="sent").count() == 1
    assert len(floor.texts(floor.unit.desk_phone)) == 1
    assert posting("rest").status == "expired"
    assert bids_on("withdrawn")["Felix"] != "raised"
    first_offer = Offer.objects.filter(posting=posting("widens_later"), person=floor.faye)
    assert floor.unit.clock.local(first_offer.earliest("at").at).time() >= time(13)
