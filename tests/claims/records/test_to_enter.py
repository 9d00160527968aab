"""To enter compares each person's hours with the official ones, whichever shifts have them."""

import csv
from decimal import Decimal

import pytest

from claims.floating.low_census import send_home
from claims.records.to_enter import mark_entered, still_to_enter, undo_checkoff
from claims.staff.refusals import Code
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.assignments import assign_shift, cancel_shift
from claims.swaps.filling.vacancies import set_incentive
from claims.swaps.new_shifts import add_shift
from claims.swaps.postings import post_unlisted_shift
from tests.support.floor import DAY, MON, THU, WED, forms_on, times
from tests.support.refusals import refused


def add(floor, person, day=WED, hours=DAY):
    start, end = times(hours)
    when = {"day": day, "start": start, "end": end}
    return add_shift(by=floor.grace, unit=floor.unit, holder=person, reason="Needed.", **when)


def cancel_and_add(floor, *hours):
    cancel_shift(by=floor.grace, shift=(canceled := floor.shift(floor.maria)))
    return [canceled, *(add(floor, floor.maria, WED, part) for part in hours)]


def rows(floor):
    text = floor.browser(floor.grace).get(floor.url("to-enter.csv")).text
    return [
        tuple(
            row[name] and f"{row[name].split()[0]} {row[start][11:13]}-{row[end][11:13]}"
            for name, start, end in [("was_name", "was_start", "was_end"), ("name", "start", "end")]
        )
        for row in csv.DictReader(text.splitlines())
    ]


def check_off_only_card(floor):
    [card] = still_to_enter(floor.unit)
    mark_entered(by=floor.grace, shift=card.shift, seen=card.seen)
    return card


def call_in_for_denise(floor, *, hours_later=0, incentive=0):
    """Maria is sent home at 9a, and then fills the shift that Denise leaves."""
    floor.fill(low_census=True, incentives=True)
    send_home(by=floor.grace, shift=floor.shift(floor.maria, MON), on_call=True)
    floor.wait(hours=hours_later)
    posting = record_sick_call(by=floor.grace, shift=floor.shift(floor.denise, MON))
    if incentive:
        set_incentive(by=floor.grace, posting=posting, label="Bonus", amount=Decimal(incentive))
    assign_shift(by=floor.grace, shift=posting.shift, to=floor.maria, reason="On call.")
    return posting.shift


@pytest.mark.parametrize("hours", [[DAY], ["07:00-15:00", "15:00-19:00"]])
def test_a_shift_that_is_canceled_and_added_back_nets_to_nothing(floor, hours):
    canceled, *_ = cancel_and_add(floor, *hours)

    assert rows(floor) == []
    assert "Everything is entered" in floor.browser(floor.grace).read(floor.url("to-enter/"))
    with refused(Code.ALREADY_DONE):
        mark_entered(by=floor.grace, shift=canceled, seen="")


def test_a_canceled_shift_that_the_nurse_types_in_again_is_not_to_be_removed(floor):
    cancel_and_add(floor)
    start, end = times(DAY)

    post_unlisted_shift(
        by=floor.maria, unit=floor.unit, holder=floor.maria, day=WED, start=start, end=end
    )

    assert rows(floor) == []


def test_a_shift_added_back_an_hour_longer_is_one_change_that_can_be_checked_off_and_undone(floor):
    cancel_and_add(floor, "07:00-20:00")
    grace, path = floor.browser(floor.grace), floor.url("to-enter/")
    assert rows(floor) == [("Maria 07-19", "Maria 07-20")]

    for leaves in [[], [("Maria 07-19", "Maria 07-20")]]:
        forms = forms_on(grace.get(path).text)
        [action] = [action for action in forms if action.startswith(path)]
        card = grace.tap(action, forms[action], headers={"HX-Request": "true"})
        assert "RemoveMaria Lopez Wed Mar 3 7a – 7p AddMaria Lopez Wed Mar 3 7a – 8p" in card
        assert rows(floor) == leaves


def test_a_nurse_called_back_into_the_same_hours_is_not_listed_before_or_after_a_checkoff(floor):
    filled = call_in_for_denise(floor)
    assert rows(floor) == [("Denise 07-19", "Denise 07-09")]

    card = check_off_only_card(floor)

    assert card.shift == filled
    assert rows(floor) == []
    undo_checkoff(by=floor.grace, shift=card.shift)
    assert rows(floor) == [("Denise 07-19", "Denise 07-09")]


def test_a_nurse_called_back_later_is_listed_with_the_gap(floor):
    call_in_for_denise(floor, hours_later=2)

    assert rows(floor) == [
        ("Maria 07-19", "Maria 07-09"),
        ("", "Denise 07-11"),
        ("Denise 07-19", "Maria 11-19"),
        ("", "Maria 09-11"),  # on call
    ]


def test_hours_that_came_back_with_an_incentive_are_still_listed(floor):
    call_in_for_denise(floor, incentive=200)

    page = floor.browser(floor.grace).read(floor.url("to-enter/"))

    assert "AddMaria Lopez Mon Mar 1 9a – 7p Bonus $200" in page
    check_off_only_card(floor)
    assert rows(floor) == []


def test_checking_off_another_card_leaves_a_netted_pair_alone(floor):
    _, added = cancel_and_add(floor, DAY)
    add(floor, floor.maria, THU)

    check_off_only_card(floor)

    assert rows(floor) == []
    cancel_shift(by=floor.grace, shift=added)
    assert rows(floor) == [("Maria 07-19", "")]


def test_a_shift_that_only_shares_a_handover_is_listed_on_its_own(floor):
    floor.shift(floor.maria, WED, "07:00-19:30")
    cancel_shift(by=floor.grace, shift=floor.shift(floor.maria, WED, "19:00-23:00"))

    assert rows(floor) == [("Maria 19-23", "")]


@pytest.mark.parametrize(("first", "between"), [(0, [("", "Maria 07-19")]), (1, [])])
def test_the_list_follows_a_program_that_enters_each_half_of_a_round_trip(floor, first, between):
    shifts, program = cancel_and_add(floor, DAY), floor.program(can_write=True)

    for shift, leaves in [(shifts[first], between), (shifts[1 - first], [])]:
        change = floor.unit.revisions.filter(whole_id=shift.pk).latest("pk")
        program.send(f"/api/v1/units/{floor.unit.pk}/changes/{change.pk}/entered")
        assert rows(floor) == leaves


def test_a_checked_card_gives_way_when_its_hours_change_again(floor):
    cancel_and_add(floor)
    check_off_only_card(floor)
    added = add(floor, floor.maria)
    check_off_only_card(floor)

    cancel_shift(by=floor.grace, shift=added)

    assert rows(floor) == [("Maria 07-19", "")]
    with refused(Code.CHANGED):
        undo_checkoff(by=floor.grace, shift=added)


def test_each_card_says_why_it_changed_since_it_was_last_entered(floor):
    posting = record_sick_call(by=floor.grace, shift=floor.shift(floor.maria), reason="Flu.")
    grace = floor.browser(floor.grace)
    assert "off Wed Mar 3 7a – 7p. Sick call. Flu." in grace.read(floor.url("to-enter/"))
    [card] = still_to_enter(floor.unit)
    mark_entered(by=floor.grace, shift=posting.shift, seen=card.seen)

    floor.claim(floor.denise, posting)

    page = grace.read(floor.url("to-enter/"))
    assert "Denise Carter took" in page
    assert "Sick call" not in page
