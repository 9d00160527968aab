"""Each of the soak's checks passes a true story, and fails one that is spoilt in one place."""

import json
from datetime import timedelta

import pytest

from benchmarks.soak import logs, report
from benchmarks.soak.checks.findings import Limit
from benchmarks.soak.evidence import Shift
from benchmarks.soak.journal import DATABASE, DONE, REFUSED, Journal, Outage, Tap
from benchmarks.soak.sites import Sites, Unanswered
from tests.soak.story import ANN, BEA, DAY, HOURS, NOW, Row, a_claim, revision, text
from tests.support.installation import free_port

CHECKS = {check.__name__: check for checks in report.PROMISES.values() for check in checks}
HOUR = timedelta(hours=1)


def change(row, **fields):
    vars(row).update(fields)


def offer_a_vacancy(evidence):
    change(evidence.postings[0], giver_id=None)
    change(evidence.texts[0], kind="offer", topic="posting:4")


def overtake_the_confirmation(evidence):
    text(evidence, BEA, f"undone. You are not working {DAY}.")
    evidence.arrived.reverse()


def call_off(evidence, status="waiting", ago=timedelta()):
    row = Row(number=5, person_id=BEA.id, shift_id=7, closed_by_id=None)
    change(row, status=status, made_at=NOW - ago)
    evidence.call_offs.append(row)


SPOILT = [
    ("call_offs_are_answered", call_off),
    ("call_offs_are_answered", lambda it: call_off(it, ago=HOUR)),
    ("call_offs_are_answered", lambda it: call_off(it, "accepted")),
    (
        "only_accepted_call_offs_are_said_to_be",
        lambda it: text(it, BEA, "Ann accepted your call-off"),
    ),
    ("each_reader_has_one_text", lambda it: it.readers.append(Row(message_id=1, person_id=BEA.id))),
    ("no_text_comes_after_newer_news", overtake_the_confirmation),
    ("one_winner", lambda it: it.claims.append(it.claims[0])),
    ("only_winners_are_confirmed", lambda it: text(it, ANN, f"Confirmed. You work {DAY} (RN).")),
    ("only_winners_are_confirmed", lambda it: text(it, BEA, f"Confirmed. You work {DAY} (RN).")),
    ("nobody_is_in_two_places", lambda it: it.schedule.append(Shift(8, 2, BEA.id, HOURS))),
    ("what_is_on_offer_is_still_its_holders", lambda it: change(it.postings[0], status="open")),
    ("no_hours_vanish", lambda it: it.revisions.append(revision(None))),
    ("answers_were_true", lambda it: it.events.clear()),
    ("answers_were_true", lambda it: it.journal.taps.append(Tap("claim", "tap", REFUSED, ""))),
    ("changes_have_their_history", lambda it: it.revisions.append(revision(ANN))),
    ("history_has_its_texts", lambda it: it.texts.pop()),
    ("history_has_its_texts", lambda it: it.events.clear()),
    ("every_wait_has_its_timer", lambda it: change(it.postings[0], status="open")),
    ("every_wait_has_its_timer", lambda it: change(it.claims[0], status="pending")),
    ("twice_is_once", lambda it: change(it.texts[0], trace="again")),
    ("every_reply_is_taken_in", lambda it: it.replies_sent.append("SM1")),
    ("no_text_is_doubled", lambda it: it.arrived.append(it.arrived[0])),
    ("no_text_vanishes", lambda it: it.arrived.pop()),
    ("no_text_vanishes", lambda it: it.texts.pop()),
    *(
        ("no_text_vanishes", lambda it, status=status: text(it, ANN, "news", status=status))
        for status in ["queued", "sending", "unknown", "failed", "dropped"]
    ),
    (
        "every_timer_has_fired",
        lambda it: it.jobs.append(
            Row(name="send_offers", arguments={}, status="queued", execute_after=NOW - HOUR)
        ),
    ),
    ("every_timer_has_fired", lambda it: it.hands.append(Row(id=1, posting_id=4, status="raised"))),
    ("reading_changes_nothing", lambda it: it.journal.reads.update(tap="/")),
    ("nothing_private_is_shown", lambda it: text(it, ANN, "Phone (202) 555-0102.")),
    ("nothing_private_is_shown", lambda it: text(it, ANN, "Bea is off: Migraine")),
    ("everything_shown_agrees", lambda it: it.copies["the API"].clear()),
    ("everything_shown_agrees", lambda it: change(it.shifts[0], holder_id=ANN.id)),
    ("everything_shown_agrees", lambda it: it.my_shifts[ANN.id].add(7)),
    ("everything_shown_agrees", lambda it: it.calendars[BEA.id].clear()),
    ("everything_shown_agrees", lambda it: it.listed_postings.add(4)),
    ("texts_leave_her_believing_the_schedule", lambda it: it.arrived.pop()),
    (
        "taps_act_on_what_was_shown",
        lambda it: it.journal.taps.append(Tap("claim", "tap", DONE, "", saw=(None, *HOURS))),
    ),
    ("worked_hours_stay", lambda it: change(it.revisions[1], at=HOURS.starts_at + HOUR)),
    ("vacancies_have_their_record", offer_a_vacancy),
    ("vacancies_have_their_record", lambda it: change(it.claims[0], by_bid=True)),
]


def breaches(name, evidence):
    return [one for one in CHECKS[name](evidence) if isinstance(one, str)]


@pytest.mark.parametrize(("name", "spoil"), SPOILT, ids=[name for name, _ in SPOILT])
def test_a_check_can_fail(name, spoil):
    evidence = a_claim()
    assert not breaches(name, evidence)

    spoil(evidence)

    assert breaches(name, evidence)


def test_every_check_is_shown_to_fail():
    assert {name for name, _ in SPOILT} == CHECKS.keys()


def test_a_second_copy_is_a_stated_limit_if_the_first_left_no_sign():
    evidence = a_claim()
    evidence.arrived.insert(0, evidence.arrived[0]._replace(left_a_sign=False))

    assert [type(one) for one in CHECKS["no_text_is_doubled"](evidence)] == [Limit]


def test_a_kind_of_action_that_never_worked_fails_the_soak():
    evidence = a_claim()
    evidence.journal.note("claim", DONE, seconds=1)
    evidence.journal.note("undo", REFUSED, seconds=1)

    gaps = report.of_the_actions(evidence, seconds=1)

    assert [any(f": {kind}." in one for one in gaps) for kind in ["claim", "undo"]] == [False, True]


def test_a_request_that_fails_is_a_fault_unless_its_site_is_out():
    journal, port = Journal(), free_port()
    sites = Sites([port], journal)
    with journal.outage(port):
        sites.ask_once("GET", "/")
    assert not journal.faults

    with pytest.raises(Unanswered):
        sites.ask("GET", "/")
    assert len(journal.faults) == 1


def test_a_logged_error_is_a_fault_unless_the_database_was_out():
    journal = Journal()
    line = json.dumps({"at": NOW.isoformat(), "level": "error", "event": "job failed"})
    assert list(logs.faults_in(line, journal))

    journal.outages.append(Outage(DATABASE, began=NOW.timestamp() - 1))
    assert not list(logs.faults_in(line, journal))
