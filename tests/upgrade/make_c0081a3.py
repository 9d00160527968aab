"""This script makes c0081a3.dump and c0081a3.json. It runs only on that release's code.

Copy it into `tests/upgrade/` in a checkout of c0081a3, and run
`scripts/test tests/upgrade/make_c0081a3.py`. It writes both files beside itself.

The floor opens at 09:00 on Monday, March 1, 2027, and the dump is taken at 11:10.
"""

import json
from datetime import date, time
from decimal import Decimal
from pathlib import Path
from unittest.mock import patch

import pytest
from django.db import connection
from icalendar import Calendar

from claims.hospital.identity import set_hospital_id
from claims.hospital.models import Token
from claims.hospital.tokens import make_token, revoke_token
from claims.hospital.webhooks import add_webhook, feed_webhooks
from claims.roster.unit_rules import add_need, set_pool
from claims.rules.needs import Need
from claims.rules.wishes import DayWishes, Wish
from claims.staff.changes import OPERATOR
from claims.staff.failed_texts import mark_followed_up, resend_text
from claims.staff.links import invite, issue_link
from claims.staff.models import Event, Person
from claims.staff.recovery import new_recovery_code
from claims.staff.units import change_unit, role_named
from claims.swaps.assignments import cancel_shift
from claims.swaps.call_log import decline_posting, log_call
from claims.swaps.days_off import (
    approve_days_off,
    ask_for_days_off,
    decline_days_off,
    set_days_off_requests,
)
from claims.swaps.floats import end_float, float_nurse
from claims.swaps.her_choices import choose_offers
from claims.swaps.low_census import call_back, end_standby, send_home, volunteer
from claims.swaps.models import RecordLine
from claims.swaps.postings import post_shift, post_vacancy, withdraw_posting
from claims.swaps.second_records import merge_people
from claims.swaps.sick_calls import record_sick_call
from claims.swaps.timers.summary import arm_summaries
from claims.swaps.trades import propose_trade
from claims.swaps.vacancies import set_incentive, widen
from claims.swaps.wishes import set_pattern
from notifications.clock import database_now
from notifications.models import Message, QueuedJob
from notifications.queue.presence import check_in
from notifications.queue.registry import all_jobs, run_job
from shiftswap.runtime.backups import back_up
from tests.support.floor import DAY, FRI, MON, NIGHT, SAT, SUN, THU, TUE, WED, Program, times
from tests.support.receiver import Receiver
from tests.support.scheduler import Scheduler
from tests.support.twilio import ACCEPT, ACCEPT_THEN_CRASH, CRASH, RATE_LIMIT, fail_later, refuse

DUMP = Path(__file__).with_name("c0081a3.dump").absolute()
SECRET_KEY = "made-up key of the c0081a3 dump"
NEXT_MON, NEXT_TUE, NEXT_WED, NEXT_THU = (date(2027, 3, day) for day in range(8, 12))
# Each shift on March 10 is there to be canceled, which sends exactly one essential text.
SCHEDULE = """\
Name,3/1/2027,3/2/2027,3/3/2027,3/4/2027,3/5/2027,3/6/2027,3/7/2027,3/8/2027,3/9/2027,3/10/2027
Huddle lead,yes,,,,,,,,,
M Lopez,,D,,,,,,,D,D
Denise Carter,,,,,,,,,,D
Linh Nguyễn,,D,,,,,,D,,D
Keisha Grant,,,N,,,,,,,D
Grace Kim,D,,,,,,,,U,
Nora Novak,,,,,,,,,,
Omar Farouk,,,,,,,,,,
Dana Reyes,,,,,,,,,D,
Carlos Mendez,D,,D,,,,,,,D
Hana Sato,D,D,,D,,,,D,,D
Felix Brandt,,D,,D,,,,,,D
Wendy Walsh,D,,,D,,,,,,D
Ivan Petrov,N,,,D,,,,,,
Tess Moore,,,,,,,,,,D
Victor Hale,,,,,D,,,,,
Gwen Walsh,,,,,,N,,,,"""
REVISED_SCHEDULE = SCHEDULE.replace("Keisha Grant,,,N,,,", "Keisha Grant,,,N,,N,")
NEW_HIRES = [
    *("Nora Novak", "Omar Farouk", "Dana Reyes", "Carlos Mendez", "Hana Sato", "Felix Brandt"),
    *("Wendy Walsh", "Ivan Petrov", "Tess Moore", "Victor Hale", "Gwen Walsh"),
]


class WorkerKilled(BaseException):
    pass


def test_make_the_dump(committed_floor, push_service, settings, monkeypatch):
    monkeypatch.setattr("socket.gethostname", lambda: "example")
    floor, settings.SECRET_KEY = committed_floor, SECRET_KEY
    facts = {"secret_key": SECRET_KEY, "numbers": {}, "away": {}, "texts": {}}

    set_up_the_units(floor)
    subscribe_to_push(floor, push_service, facts)
    with Receiver() as receiver:
        connect_the_hospital(floor, receiver, facts)
        post_open_shifts(floor, facts)
        float_and_send_home(floor, facts)
        plan_ahead(floor, facts)
        floor.wait_until(floor.at(MON, "11:00"))
        reopen_bidding(floor, facts)
        swap_shifts(floor, facts)
        floor.work("feed_webhooks", "arm_summaries")
        floor.twilio.hear_from_the_carriers()
    floor.wait_until(floor.at(MON, "11:10"))
    sign_people_in(floor, facts)
    start_following_the_change_feed(floor, facts)
    finish_some_texts(floor, facts)
    interrupt_some_texts(floor, facts)
    leave_work_waiting(floor, facts)

    assert set(QueuedJob.objects.values_list("headers__job", flat=True)) == set(all_jobs())
    assert set(Message.objects.values_list("status", flat=True)) == set(Message.Status.values)
    facts |= describe_the_floor(floor) | describe_the_outbox(floor)
    DUMP.with_suffix(".json").write_text(format_facts(facts))
    with connection.cursor() as cursor:
        cursor.execute("DROP SCHEMA clock CASCADE")
        back_up(DUMP)
        cursor.execute("CREATE SCHEMA clock; CREATE TABLE clock.moment (at timestamptz)")


def set_up_the_units(floor):
    for name in NEW_HIRES:
        setattr(floor, name.split()[0].lower(), floor.hire(name))
    floor.sam = floor.supervisor("Sam Ortiz", level="admin")
    floor.faye = floor.employ(floor.hire("Faye Dunn", unit=floor.other_unit), employment="pool")
    for nurse, year in [(floor.maria, 2001), (floor.denise, 2010), (floor.linh, 2020)]:
        floor.employ(nurse, f"{year}-05-01")
    for nurse in [floor.nora, floor.omar, floor.faye]:
        choose_offers(by=nurse, choices={"wants_offers": True, "daily_offer_cap": 20})
    # Dana sleeps by day, so routine news waits until 15:00.
    choose_offers(by=floor.dana, choices={"quiet_from": time(10), "quiet_until": time(15)})

    change_unit(by=floor.pat, unit=floor.unit, settings={"desk_phone": "+12025550198"})
    set_pool(by=floor.sam, unit=floor.unit, invites_pool=True, sisters=[floor.other_unit])
    floor.fill(order="seniority", incentives=True, low_census=True, widen_minutes=240)
    add_need(by=floor.pat, unit=floor.unit, need=Need(2, *times(DAY), role="RN"))
    floor.qualify(floor.grace, "Charge")
    floor.publish(
        SCHEDULE,
        code={"D": DAY, "N": NIGHT, "U": "leave"},
        name={"M Lopez": "Maria Lopez"},
        dates="month-first",
        row={"2": "ignored"},
    )
    floor.work()
    merge_people(by=floor.pat, kept=floor.wendy, absorbed=floor.gwen)
    floor.reply(floor.tess, "STOP")


def subscribe_to_push(floor, push_service, facts):
    """Nora gets offers by push in place of texts. Omar has push too, but gets offers by text."""
    facts["devices"] = {}
    for nurse in [floor.nora, floor.omar]:
        device = push_service.new_device()
        floor.browser(nurse).post("/me/push/", device.subscription)
        facts["devices"][nurse.name] = {
            "path": device.path,
            "private_key": f"{device.key.private_numbers().private_value:x}",
            "auth_secret": device.auth.hex(),
        }
    choose_offers(by=floor.nora, choices={"push_in_place": True})
    for nurse in [floor.nora, floor.omar]:
        nurse.refresh_from_db()


def connect_the_hospital(floor, receiver, facts):
    facts["tokens"] = {
        "administrator": make_token(by=floor.sam, name="Payroll", units=[floor.unit]),
        "operator": make_token(by=OPERATOR, name="Directory", can_write=True),
        "revoked": make_token(by=floor.sam, name="Old payroll"),
    }
    revoke_token(by=floor.sam, token=Token.objects.get(name="Old payroll"))
    facts["webhook_secret"] = add_webhook(by=floor.sam, url=receiver.url, units=[floor.unit])

    directory, facts["accounts"] = api_client(facts, "operator"), {}
    for person, user_name, is_active in [
        (floor.hana, "hsato", True),
        (floor.victor, "vhale", False),
    ]:
        set_hospital_id(by=floor.sam, person=person, hospital_id=user_name)
        user = {
            "schemas": ["urn:ietf:params:scim:schemas:core:2.0:User"],
            "userName": user_name,
            "active": is_active,
        }
        response = directory.send("/scim/v2/Users", user, content_type="application/scim+json")
        facts["accounts"][person.name] = response.json()["id"]


def post_open_shifts(floor, facts):
    """The first two are first come, first served. Bids on the other three close at 11:00."""
    widened = open_shift(floor, THU, NIGHT, note="Telemetry experience preferred.")
    widens_later = open_shift(floor, FRI, NIGHT, note="Two fresh post-ops.")
    floor.work()
    widen(by=floor.grace, posting=widened)
    set_incentive(by=floor.grace, posting=widened, label="Night bonus", amount=Decimal(75))
    log_call(by=floor.grace, posting=widened, person=floor.ivan, outcome=RecordLine.What.NO_ANSWER)
    decline_posting(by=floor.omar, posting=widened, how="on the web")

    floor.fill(bid_minutes=120)
    decided, held, no_bids = (open_shift(floor, day) for day in [FRI, SAT, NEXT_THU])
    set_incentive(by=floor.grace, posting=decided, label="Bonus", amount=Decimal(50))
    for nurse in [floor.dana, floor.maria]:
        floor.claim(nurse, decided)
    for nurse in [floor.linh, floor.denise, floor.maria]:
        floor.claim(nurse, held)
    floor.held = held
    facts["numbers"] |= {
        "widened": widened.number,
        "widens_later": widens_later.number,
        "decided": decided.number,
        "held": held.number,
        "no_bids": no_bids.number,
    }


def reopen_bidding(floor, facts):
    """A winner drops out, and two identical shifts take bids until 13:00."""
    floor.undo(floor.maria, floor.held)
    first, second = open_shift(floor, SUN), open_shift(floor, SUN)
    set_incentive(by=floor.grace, posting=first, label="Weekend", amount=Decimal("112.50"))
    for nurse in [floor.felix, floor.linh, floor.ivan, floor.maria]:
        floor.claim(nurse, first)
    floor.undo(floor.ivan, first)
    facts["numbers"] |= {"bidding": first.number, "bidding_twin": second.number}


def float_and_send_home(floor, facts):
    def float_east(nurse, day, part=None):
        shift = shift_of(floor, nurse, day)
        return float_nurse(by=floor.sam, shift=shift, to=floor.other_unit, part=part)

    def low_census(nurse, day, *, standby):
        return send_home(by=floor.grace, shift=shift_of(floor, nurse, day), standby=standby)

    east_role, (start, end) = role_named(floor.other_unit, "RN"), times(DAY)
    post_vacancy(by=floor.sam, unit=floor.other_unit, role=east_role, day=TUE, start=start, end=end)
    away = {
        "whole_float": float_east(floor.felix, TUE),
        "part_float": float_east(floor.wendy, MON, floor.span(MON, "11:00-15:00")),
        "ended_float": float_east(floor.felix, THU),
        "standby_now": low_census(floor.carlos, MON, standby=True),
        "standby_later": low_census(floor.carlos, WED, standby=True),
        "called_back": low_census(floor.hana, MON, standby=True),
        "sent_home": low_census(floor.hana, TUE, standby=False),
        "standby_ended": low_census(floor.hana, THU, standby=True),
    }
    volunteer(by=floor.wendy, shift=shift_of(floor, floor.wendy, THU), would_go=True)
    floor.wait_until(floor.at(MON, "10:30"))
    end_float(by=floor.sam, away=away["ended_float"])
    call_back(by=floor.grace, away=away["called_back"])
    end_standby(by=floor.grace, away=away["standby_ended"])
    facts["away"] = {label: row.pk for label, row in away.items()}


def plan_ahead(floor, facts):
    def ask(nurse, first, last, note=""):
        return ask_for_days_off(by=nurse, unit=floor.unit, first=first, last=last, note=note)

    set_days_off_requests(by=floor.pat, unit=floor.unit, is_on=True, closes=date(2027, 3, 31))
    requests = {
        "waiting": ask(floor.hana, NEXT_MON, NEXT_TUE, "Family wedding."),
        "approved": ask(floor.carlos, SAT, SUN),
        "declined": ask(floor.dana, NEXT_WED, NEXT_THU),
    }
    approve_days_off(by=floor.pat, asked=requests["approved"])
    decline_days_off(by=floor.pat, asked=requests["declined"], reason="Too many are off.")
    facts["time_off"] = {status: request.pk for status, request in requests.items()}

    floor.wish(floor.omar, NEXT_MON, "extra", "days")
    floor.wish(floor.omar, NEXT_TUE, "cannot")
    set_pattern(by=floor.omar, pattern={WED.weekday(): DayWishes(Wish.EXTRA, Wish.CANNOT)})

    grid = Scheduler(floor, floor.pat)
    grid.add(floor.ivan, NEXT_TUE)
    grid.move(floor.maria, NEXT_TUE, hours="11:00-23:00")
    grid.do("remove", floor.keisha, WED)
    assert floor.unit.pencilled.count() == 3


def swap_shifts(floor, facts):
    split = post_shift(by=floor.maria, shift=shift_of(floor, floor.maria, TUE), note="School play.")
    floor.claim(floor.denise, split, part=floor.span(TUE, "15:00-19:00"))
    mine, theirs = shift_of(floor, floor.linh, NEXT_MON), shift_of(floor, floor.dana, NEXT_TUE)
    trade = propose_trade(by=floor.linh, mine=mine, theirs=theirs, asked=floor.dana)
    floor.rules(review_all=True)
    pending = post_shift(by=floor.linh, shift=shift_of(floor, floor.linh, TUE))
    request = floor.claim(floor.omar, pending)
    floor.rules(review_all=False)
    facts["trade"] = trade.pk
    facts["numbers"] |= {
        "split": split.number,
        "rest": split.rest.get().number,
        "pending": pending.number,
        "request": request.request_number,
    }


def sign_people_in(floor, facts):
    def sign_in(person, **form):
        browser = floor.browser()
        browser.post(issue_link(by=floor.pat, member=floor.member(person)), form)
        return browser.cookies["sessionid"].value

    facts["session"] = sign_in(floor.denise)
    facts["shared_session"] = sign_in(floor.linh, shared="on")
    facts["link"] = issue_link(by=floor.pat, member=floor.member(floor.maria))
    facts["recovery_code"] = new_recovery_code(by=floor.pat)


def start_following_the_change_feed(floor, facts):
    changes = api_client(facts, "administrator").read(f"/api/v1/units/{floor.unit.pk}/changes")
    facts["cursor"] = changes["next"]


def finish_some_texts(floor, facts):
    def send(label, nurse, *answers):
        facts["texts"][label] = queue_one_text(floor, nurse)
        floor.twilio.will(*answers)
        floor.work()
        return facts["texts"][label]

    floor.work()
    send("opted_out", floor.tess)
    send("failed", floor.keisha, fail_later(30003))
    handled = send("handled", floor.carlos, refuse(21614))
    mark_followed_up(by=floor.grace, unit=floor.unit, message_id=handled)
    resent = send("resent", floor.felix, fail_later(30003))
    floor.twilio.hear_from_the_carriers()
    resend_text(by=floor.grace, unit=floor.unit, message_id=resent)
    facts["texts"]["sent"] = Message.objects.latest("pk").pk
    floor.work()


def interrupt_some_texts(floor, facts):
    """From here on no worker runs, except for the single jobs that this script picks."""
    for label, nurse, answer in [
        ("retrying", floor.maria, RATE_LIMIT),
        ("unknown_and_lost", floor.denise, CRASH),
        ("unknown_but_accepted", floor.linh, ACCEPT_THEN_CRASH),
    ]:
        facts["texts"][label] = queue_one_text(floor, nurse)
        floor.twilio.will(answer)
        run_one_job("send_text", message_id=facts["texts"][label])

    for label, nurse, answer in [
        ("sending_and_lost", floor.hana, CRASH),
        ("sending_but_accepted", floor.wendy, ACCEPT),
    ]:
        facts["texts"][label] = queue_one_text(floor, nurse)
        floor.twilio.will(answer)
        with (
            patch("notifications.delivery.record_report", side_effect=WorkerKilled),
            pytest.raises(WorkerKilled),
        ):
            run_one_job("send_text", message_id=facts["texts"][label])


def leave_work_waiting(floor, facts):
    choose_offers(by=floor.carlos, choices={"wants_offers": True})
    # Nora's claim drops the offers that are still in line, and queues confirmations.
    undoable = post_shift(by=floor.ivan, shift=shift_of(floor, floor.ivan, MON))
    run_one_job("send_offers", number=undoable.number)
    floor.claim(floor.nora, undoable)

    sick_shift = shift_of(floor, floor.ivan, THU)
    sick_call = record_sick_call(by=floor.grace, shift=sick_shift, reason="Fever.")
    run_one_job("send_offers", number=sick_call.number)

    withdrawn = open_shift(floor, NEXT_THU, NIGHT)
    floor.claim(floor.felix, withdrawn)
    withdraw_posting(by=floor.grace, posting=withdrawn)

    floor.publish(REVISED_SCHEDULE)
    invite(by=floor.pat, unit=floor.unit, members=[floor.member(floor.carlos)])
    floor.wish(floor.nora, NEXT_WED, "extra")
    feed_webhooks.run()
    arm_summaries.run()
    check_in()
    facts["schedule_file"] = REVISED_SCHEDULE
    facts["numbers"] |= {
        "undoable": undoable.number,
        "sick_call": sick_call.number,
        "withdrawn": withdrawn.number,
    }


def describe_the_floor(floor):
    administrator, units = floor.browser(floor.sam), [floor.unit, floor.other_unit]
    paths = [
        f"/units/{unit.pk}/{name}" for unit in units for name in ["roster.csv", "to-enter.csv"]
    ]
    return {
        "now": database_now().isoformat(),
        "exports": {path: administrator.get(path).text for path in paths},
        "history": [
            [event.pk, event.kind, event.actor_id, event.summary]
            for event in Event.objects.order_by("pk")
        ],
        "calendars": {
            person.name: describe_calendar(floor, person)
            for person in Person.objects.filter(is_active=True).order_by("pk")
        },
    }


def describe_calendar(floor, person):
    address = f"/feed/{person.feed_token}/shifts.ics"
    entries = [
        [event["uid"], event["sequence"], event.start.isoformat(), event.end.isoformat()]
        for event in Calendar.from_ical(floor.browser().get(address).content).events
    ]
    return {"address": address, "entries": entries}


def describe_the_outbox(floor):
    """`at_twilio` lists the texts that Twilio accepted and has not reported on."""
    fields = ["id", "channel", "recipient", "kind", "importance", "status", "tries", "body"]
    return {
        "outbox": list(Message.objects.order_by("pk").values(*fields, "superseded", "handled")),
        "at_twilio": [
            {"sid": sms.sid, "to": sms.to, "body": sms.body, "url": sms.fields["StatusCallback"]}
            for sms in floor.twilio.sent
            if sms.status == "queued"
        ],
    }


def format_facts(facts):
    """Each item of a long list gets one line, which keeps the file short and easy to search."""

    def compact(value):
        return json.dumps(value, ensure_ascii=False)

    def format_value(value):
        if isinstance(value, list):
            return "[\n  " + ",\n  ".join(map(compact, value)) + "\n ]"
        if isinstance(value, dict):
            lines = [f"{compact(key)}: {compact(item)}" for key, item in value.items()]
            return "{\n  " + ",\n  ".join(lines) + "\n }"
        return compact(value)

    lines = [f" {compact(key)}: {format_value(value)}" for key, value in facts.items()]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def api_client(facts, token):
    return Program(headers={"Authorization": f"Bearer {facts['tokens'][token]}"})


def shift_of(floor, person, day):
    return person.shifts.standing().get(starts_at__range=floor.span(day, "00:00-23:59"))


def open_shift(floor, day, hours=DAY, note=""):
    role, (start, end) = role_named(floor.unit, "RN"), times(hours)
    return post_vacancy(
        by=floor.grace, unit=floor.unit, role=role, day=day, start=start, end=end, note=note
    )


def queue_one_text(floor, nurse):
    cancel_shift(by=floor.grace, shift=shift_of(floor, nurse, NEXT_WED))
    return Message.objects.filter(recipient=nurse.phone).latest("pk").pk


def run_one_job(name, **arguments):
    """If the job is interrupted, its row stays picked, as a killed worker would leave it."""
    job = QueuedJob.objects.get(headers__job=name, headers__arguments__contains=arguments)
    QueuedJob.objects.filter(pk=job.pk).update(status="picked")
    run_job(job.headers)
    job.delete()
