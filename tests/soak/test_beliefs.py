"""A person's texts, read in order, must leave them believing what the schedule says."""

from benchmarks.soak.checks.beliefs import beliefs_match_the_schedule
from benchmarks.soak.checks.findings import Limit
from benchmarks.soak.evidence import Arrival, Shift
from benchmarks.soak.reading import hours_in
from benchmarks.soak.staff import Person
from tests.soak.story import (
    ANN,
    BEA,
    BROWSER,
    DAY,
    HOURS,
    MINUTE,
    NOW,
    PICKED_DAY,
    Row,
    a_claim,
    let_ann_leave,
    lose_a_claim,
    publish_anns_pick,
    push_the_confirmation,
    revise,
    text,
)


def findings(evidence, kind=str):
    found = beliefs_match_the_schedule(evidence)
    return [finding for finding in found if isinstance(finding, kind)]


def test_the_last_text_about_some_hours_stands():
    evidence = a_claim()
    text(evidence, BEA, f"undone. You are not working {DAY}.")
    text(evidence, BEA, f"Grace put you on {DAY} (RN). It is now your shift.")
    assert not findings(evidence)

    evidence.arrived.reverse()
    evidence.arrived.pop()  # the confirmation

    [breach] = findings(evidence)
    assert breach.startswith("Bea works")
    assert "undone" in breach


def test_someone_who_is_never_told_is_misled():
    evidence = a_claim()
    evidence.arrived.clear()

    assert [breach[:12] for breach in findings(evidence)] == ["Ann does not", "Bea works ['"]


def test_a_text_about_a_part_leaves_the_rest_as_it_was():
    evidence = a_claim()
    text(evidence, ANN, "Grace put you on Wed Mar 3 7a-11a (RN). It is now your shift.")

    [breach] = findings(evidence)
    assert str(hours_in("Wed Mar 3 7a-11a", NOW).stored()) in breach


def test_the_right_hours_on_the_wrong_unit_are_a_breach():
    evidence = a_claim()
    evidence.schedule = [Shift(7, 2, BEA.id, HOURS)]
    assert len(findings(evidence)) == 2

    text(evidence, BEA, f"Sam floated you to South for {DAY} (RN). Report there.")
    assert not findings(evidence)


def test_how_things_stand_speaks_for_every_unit():
    evidence = a_claim()
    evidence.schedule = [Shift(7, 2, BEA.id, HOURS)]
    text(evidence, BEA, f"Sam floated you to South for {DAY} (RN). Report there.")
    text(evidence, BEA, f"Here is your current schedule. You are not working {DAY}.")

    [breach] = findings(evidence)
    assert breach.startswith("Bea works")


def test_news_of_the_next_shift_does_not_take_the_handover_from_this_one():
    evidence = a_claim()
    text(evidence, BEA, "undone. You are not working Wed Mar 3 7p-Thu 7:30a.")

    assert not findings(evidence)


def test_a_lost_text_is_a_stated_limit_only_if_the_board_shows_one_about_those_hours():
    evidence = a_claim()
    lost = evidence.arrived.pop()
    other = text(evidence, ANN, "Bea took your Fri Mar 5 7a-7:30p shift.", status="failed")
    evidence.on_boards = {other.id}
    assert len(findings(evidence)) == 1

    evidence.on_boards = {lost.text_id}
    assert (len(findings(evidence)), len(findings(evidence, Limit))) == (0, 1)


def test_a_list_that_says_there_is_more_speaks_only_as_far_as_it_goes():
    def after_being_told(listed):
        evidence = a_claim()
        evidence.schedule.append(Shift(8, 1, BEA.id, hours_in(listed, NOW)))
        period = "From Mon Mar 1 9a to Sun Mar 7 7p"
        text(evidence, BEA, f"{period} you work here only {listed}; and 1 more. See x")
        return findings(evidence)

    assert not after_being_told("Tue Mar 2 7a-7:30p")
    assert after_being_told("Fri Mar 5 7a-7:30p")


def test_a_text_that_cannot_be_read_is_a_breach():
    evidence = a_claim()
    text(evidence, BEA, "all is well.")

    assert findings(evidence) == ["The soak cannot read this text: North: all is well."]


def test_being_on_call_is_not_the_same_as_working():
    evidence = a_claim()
    evidence.schedule = [Shift(7, 1, BEA.id, HOURS, "on call")]
    assert [breach[:14] for breach in findings(evidence)] == ["Bea does not w", "Bea is on call"]

    text(evidence, BEA, f"Low census. Sam took you off {DAY}. You are on call, so keep your phone")
    assert not findings(evidence)


def test_a_moved_pick_must_be_named_and_so_must_the_shift_in_its_place():
    evidence, instead = a_claim(), "Mon Mar 8 7p-Tue 7:30a"
    publish_anns_pick(evidence)
    evidence.schedule[-1] = Shift(8, 1, ANN.id, hours_in(instead, NOW))
    assert len(findings(evidence)) == 2

    evidence.arrived.pop()
    opening = "The Mar 8 schedule is out. You have 1 shift. Pick moved or removed: Mar 8."
    text(evidence, ANN, f"{opening} Added: {instead}.")
    assert not findings(evidence)


def test_a_correction_about_a_day_covers_all_of_that_night():
    evidence = a_claim()
    text(evidence, ANN, "Grace put you on Fri Mar 5 7p-Sat 7:30a (RN). It is now your shift.")
    text(evidence, ANN, "A system failure lost some recent changes. You are not working Fri Mar 5.")

    assert not findings(evidence)


def test_a_forgotten_push_is_a_stated_limit_only_if_a_warning_follows_it():
    evidence = a_claim()
    push_the_confirmation(evidence)
    lose_a_claim(evidence)
    lost = f"North: Ann took your {DAY} shift."
    evidence.arrived.append(Arrival(BROWSER, lost, NOW + MINUTE, text_id=None))
    assert len(findings(evidence)) == 1

    warning = "A system failure may have lost some recent changes."
    text(evidence, BEA, warning, recipient=BROWSER, at=NOW + 2 * MINUTE)
    assert (len(findings(evidence)), len(findings(evidence, Limit))) == (0, 1)


def test_someone_who_leaves_is_told_in_person():
    evidence = a_claim()
    text(evidence, ANN, f"Grace put you on {PICKED_DAY} (RN). It is now your shift.")
    assert findings(evidence)

    let_ann_leave(evidence)
    assert not findings(evidence)


def test_a_duplicate_records_shifts_are_told_in_person_when_it_is_merged():
    evidence, duplicate = a_claim(), Person(3, "Annie", None, unit=1)
    hours = hours_in(PICKED_DAY, NOW)
    evidence.schedule.append(Shift(8, 1, ANN.id, hours))
    for holder in duplicate, ANN:
        revise(evidence, holder, shift=8, hours=hours)
    assert findings(evidence)

    evidence.records.append(Row(id=duplicate.id, merged_into_id=ANN.id))
    assert not findings(evidence)
