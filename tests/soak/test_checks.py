"""Each of the soak's checks passes a true story, and fails one that is spoiled in one place."""

from datetime import timedelta

import pytest

from benchmarks.soak import report
from benchmarks.soak.checks.findings import Limit
from benchmarks.soak.evidence import Shift
from benchmarks.soak.journal import DONE, REFUSED, OldPhone, Tap
from benchmarks.soak.reading import hours_in
from tests.soak.story import (
    ANN,
    BEA,
    BROWSER,
    DAY,
    HOURS,
    NOW,
    Row,
    a_claim,
    approve_anns_time_off,
    change,
    event,
    let_ann_leave,
    lose_a_claim,
    publish_anns_pick,
    push_the_confirmation,
    revise,
    text,
    undo_the_claim,
)

CHECKS = {check.__name__: check for checks in report.PROMISES.values() for check in checks}
HOUR = timedelta(hours=1)
CONFIRMED = f"Confirmed. You work {DAY} (RN)."


def offer_a_vacancy(evidence):
    change(evidence.postings[0], giver_id=None)
    change(evidence.texts[0], kind="offer", topic="posting:4")


def overtake_the_confirmation(evidence):
    text(evidence, BEA, f"undone. You are not working {DAY}.")
    evidence.arrived.reverse()


def call_off(evidence, status="waiting", ago=timedelta()):
    row = Row(number=5, person_id=BEA.id, shift_id=7, closed_by_id=None)
    evidence.call_offs.append(change(row, status=status, made_at=NOW - ago))


def leave_a_job_overdue(evidence):
    job = Row(name="send_offers", arguments={}, status="queued", execute_after=NOW - HOUR)
    evidence.jobs.append(job)


def add_a_tap(outcome, **facts):
    return lambda it: it.journal.taps.append(Tap("claim", "tap", outcome, "", **facts))


def replace_last(rows, **fields):
    rows[-1] = rows[-1]._replace(**fields)


def pick_the_same_spot(evidence):
    evidence.picks.append(Row(**vars(evidence.picks[0]) | {"person_id": BEA.id}))
    for pick in evidence.picks:
        pick.picked = 2


def move_the_pick(evidence, *, is_counted):
    evidence.revisions[-1].pieces[0][1] = BEA.id
    evidence.picks[0].is_moved = is_counted


def lose_a_push_in_place(evidence):
    change(evidence.texts[-1], status="dropped", fallback_phone=BEA.phone)


def fail_over_without_lag(evidence):
    evidence.journal.failovers[0].is_lossy = False


# For each story that goes on from the claim, these are the ways to spoil it, with their checks.
SPOILERS = {
    None: [
        ("call_offs_are_answered", call_off),
        ("call_offs_are_answered", lambda it: call_off(it, ago=HOUR)),
        ("call_offs_are_answered", lambda it: call_off(it, "accepted")),
        (
            "only_accepted_call_offs_are_said_to_be",
            lambda it: text(it, BEA, "accepted your call-off"),
        ),
        (
            "each_reader_has_one_text",
            lambda it: it.readers.append(Row(message_id=1, person_id=2, sent_at=NOW)),
        ),
        ("no_text_comes_after_newer_news", overtake_the_confirmation),
        ("each_posting_has_one_winner", lambda it: it.claims.append(it.claims[0])),
        ("only_winners_are_confirmed", lambda it: text(it, ANN, CONFIRMED)),
        ("only_winners_are_confirmed", lambda it: text(it, BEA, CONFIRMED)),
        ("nobody_is_in_two_places", lambda it: it.schedule.append(Shift(8, 2, BEA.id, HOURS))),
        ("posted_hours_stay_with_their_nurse", lambda it: change(it.postings[0], status="open")),
        ("no_hours_vanish", lambda it: revise(it, None)),
        ("answers_were_true", lambda it: it.events.clear()),
        ("answers_were_true", add_a_tap(REFUSED)),
        ("changes_have_their_history", lambda it: revise(it, ANN)),
        ("history_has_its_texts", lambda it: it.texts.pop()),
        ("history_has_its_texts", lambda it: it.events.clear()),
        ("history_has_its_texts", lambda it: event(it, "sent_home", giver_id=BEA.id)),
        ("every_wait_has_its_timer", lambda it: change(it.postings[0], status="open")),
        ("every_wait_has_its_timer", lambda it: change(it.claims[0], status="pending")),
        ("twice_is_once", lambda it: change(it.texts[0], trace="again")),
        ("every_reply_is_received", lambda it: it.replies_sent.append("SM1")),
        ("no_text_is_doubled", lambda it: it.arrived.append(it.arrived[0])),
        ("no_text_vanishes", lambda it: it.arrived.pop()),
        ("no_text_vanishes", lambda it: it.texts.pop()),
        *(
            ("no_text_vanishes", lambda it, status=status: text(it, ANN, "news", status=status))
            for status in ["queued", "sending", "unknown", "failed", "dropped"]
        ),
        ("every_timer_has_fired", leave_a_job_overdue),
        (
            "every_timer_has_fired",
            lambda it: it.bids.append(Row(id=1, posting_id=4, status="raised")),
        ),
        ("reading_changes_nothing", lambda it: it.journal.reads.update(tap="/")),
        ("nothing_private_is_shown", lambda it: text(it, ANN, "Phone (202) 555-0102.")),
        ("nothing_private_is_shown", lambda it: text(it, ANN, "Bea is off: Migraine")),
        ("everything_shown_agrees", lambda it: it.copies["the API"].clear()),
        ("everything_shown_agrees", lambda it: change(it.shifts[0], holder_id=ANN.id)),
        ("everything_shown_agrees", lambda it: change(it.shifts[0], kind="on call")),
        ("everything_shown_agrees", lambda it: it.my_shifts[ANN.id].add(7)),
        ("everything_shown_agrees", lambda it: it.calendars[BEA.id].clear()),
        ("everything_shown_agrees", lambda it: it.listed_postings.add(4)),
        ("beliefs_match_the_schedule", lambda it: it.arrived.pop()),
        ("taps_act_on_what_was_shown", add_a_tap(DONE, saw=(None, *HOURS))),
        ("worked_hours_stay", lambda it: change(it.revisions[1], at=HOURS.starts_at + HOUR)),
        ("vacancies_have_their_record", offer_a_vacancy),
        ("vacancies_have_their_record", lambda it: change(it.claims[0], by_bid=True)),
        ("counts_match_the_schedule", lambda it: change(it.shifts[0], kind="on call")),
        ("counts_match_the_schedule", lambda it: change(it.shifts[0], holder_id=None)),
        ("counts_match_the_schedule", lambda it: replace_last(it.counts, scheduled=0)),
        ("leavers_have_no_future_hours", lambda it: event(it, "member_left", person_id=BEA.id)),
        ("leavers_have_no_future_hours", lambda it: it.records.append(Row(id=2, merged_into_id=1))),
        (
            "nothing_goes_to_a_former_address",
            lambda it: replace_last(it.arrived, to="+12025550199"),
        ),
        (
            "nothing_goes_to_a_former_address",
            lambda it: it.journal.old_phones.update({ANN.phone: OldPhone(ANN.id, 0)}),
        ),
    ],
    undo_the_claim: [
        ("undo_puts_the_hours_back", lambda it: it.revisions.pop()),
        ("undo_puts_the_hours_back", lambda it: it.revisions[-1].pieces.clear()),
        (
            "untouched_changes_can_be_undone",
            lambda it: replace_last(it.journal.undo_previews, offers_all=False),
        ),
    ],
    approve_anns_time_off: [
        ("approved_days_are_off", lambda it: it.days_off.clear()),
        ("approved_days_are_off", lambda it: change(it.shifts[0], holder_id=ANN.id)),
        ("approved_days_are_off", lambda it: event(it, "claimed", taker_id=ANN.id)),
        ("answers_are_texted", lambda it: it.texts.pop()),
    ],
    let_ann_leave: [
        ("leavers_have_no_future_hours", lambda it: event(it, "assigned", taker_id=ANN.id)),
        ("nothing_goes_to_a_former_address", lambda it: text(it, ANN, "news", at=NOW + HOUR)),
    ],
    push_the_confirmation: [
        ("news_is_pushed_to_its_reader", lambda it: it.texts.pop()),
        ("news_is_pushed_to_its_reader", lambda it: change(it.browsers[0], owner=ANN.id)),
        ("lost_pushes_are_texted", lose_a_push_in_place),
        ("no_text_is_doubled", lambda it: it.arrived.append(it.arrived[-1])),
        ("only_winners_are_confirmed", lambda it: text(it, BEA, CONFIRMED, recipient=BROWSER)),
        (
            "beliefs_match_the_schedule",
            lambda it: text(it, BEA, f"You are not working {DAY}.", recipient=BROWSER),
        ),
    ],
    publish_anns_pick: [
        ("no_crew_is_overfilled", pick_the_same_spot),
        ("no_crew_is_overfilled", lambda it: change(it.picks[0], picked=0)),
        ("no_crew_is_overfilled", lambda it: it.journal.overfilled.append("A race overfilled it.")),
        ("picks_are_what_nurses_were_told", lambda it: it.picks.clear()),
        ("picks_are_what_nurses_were_told", lambda it: replace_last(it.journal.picks, hour=None)),
        (
            "picks_are_what_nurses_were_told",
            lambda it: replace_last(it.journal.picks, outcome=REFUSED),
        ),
        ("moved_picks_are_counted_and_told", lambda it: change(it.picks[0], is_moved=True)),
        ("moved_picks_are_counted_and_told", lambda it: move_the_pick(it, is_counted=False)),
        ("moved_picks_are_counted_and_told", lambda it: move_the_pick(it, is_counted=True)),
        ("beliefs_match_the_schedule", lambda it: it.schedule.pop()),
    ],
    lose_a_claim: [
        ("each_failover_is_noticed", lambda it: it.failovers.clear()),
        ("no_number_is_reused", lambda it: change(it.postings[0], number=5)),
        ("forgotten_texts_are_corrected", lambda it: it.forgotten.clear()),
        ("forgotten_texts_are_corrected", lambda it: it.texts.pop()),
        ("beliefs_match_the_schedule", lambda it: it.arrived.pop()),
        ("answers_were_true", lambda it: it.events.clear()),
        ("answers_were_true", fail_over_without_lag),
        ("no_text_vanishes", fail_over_without_lag),
        ("only_winners_are_confirmed", fail_over_without_lag),
    ],
}
CASES = [(story, *spoiler) for story, spoilers in SPOILERS.items() for spoiler in spoilers]


def breaches(name, evidence):
    return [finding for finding in CHECKS[name](evidence) if isinstance(finding, str)]


@pytest.mark.parametrize(("story", "name", "spoil"), CASES, ids=[name for _, name, _ in CASES])
def test_a_check_can_fail(story, name, spoil):
    evidence = a_claim()
    if story:
        story(evidence)
    assert not breaches(name, evidence)

    spoil(evidence)

    assert breaches(name, evidence)


def test_every_check_is_shown_to_fail():
    assert {name for _, name, _ in CASES} == CHECKS.keys()


def test_a_second_copy_is_a_stated_limit_if_the_first_left_no_sign():
    evidence = a_claim()
    evidence.arrived.insert(0, evidence.arrived[0]._replace(left_a_sign=False))

    assert [type(finding) for finding in CHECKS["no_text_is_doubled"](evidence)] == [Limit]


def test_an_undo_is_not_compared_once_someone_else_has_acted():
    evidence = a_claim()
    event(evidence, "assigned", at=NOW - timedelta(minutes=3), change="another")
    undo_the_claim(evidence)
    evidence.revisions.pop()

    assert not breaches("undo_puts_the_hours_back", evidence)


def test_a_manager_may_assign_a_shift_on_approved_time_off():
    evidence = a_claim()
    approve_anns_time_off(evidence)
    change(evidence.shifts[0], holder_id=ANN.id)
    event(evidence, "assigned", taker_id=ANN.id)

    assert not breaches("approved_days_are_off", evidence)


def test_a_request_for_part_of_a_posting_needs_only_those_hours():
    evidence, part = a_claim(), hours_in("Wed Mar 3 7a-11a", NOW)
    change(evidence.postings[0], status="pending")
    change(evidence.claims[0], status="pending", **part._asdict())
    evidence.schedule = [Shift(7, 1, ANN.id, part)]
    assert not breaches("posted_hours_stay_with_their_nurse", evidence)

    change(evidence.claims[0], **HOURS._asdict())
    assert breaches("posted_hours_stay_with_their_nurse", evidence)
