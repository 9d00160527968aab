"""Her texts, read in order, must leave her believing what the schedule says."""

from benchmarks.soak.checks.beliefs import texts_leave_her_believing_the_schedule
from benchmarks.soak.checks.findings import Limit
from benchmarks.soak.evidence import Shift
from benchmarks.soak.reading import hours_in
from tests.soak.story import ANN, BEA, DAY, HOURS, NOW, a_claim, text


def findings(evidence, kind=str):
    found = texts_leave_her_believing_the_schedule(evidence)
    return [one for one in found if isinstance(one, kind)]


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


def test_she_is_misled_if_she_is_never_told():
    evidence = a_claim()
    evidence.arrived.clear()

    assert [one[:12] for one in findings(evidence)] == ["Ann does not", "Bea works ['"]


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
