"""Offers that have run out of people go again after any change, with no action to wake them."""

import pytest

from claims.roster.leave import set_leave
from claims.roster.unit_rules import set_pool, set_role_rules
from claims.staff.changes import OPERATOR
from claims.swaps.assignments import cancel_shift
from claims.swaps.people.preferences import choose_offers
from claims.swaps.trades.actions import propose_trade
from claims.time_off.actions import (
    ask_for_days_off,
    decline_days_off,
    set_days_off_requests,
    withdraw_days_off,
)
from notifications.database import database_now
from notifications.queue.timers import Timer, arm
from tests.support.floor import FRI, MON, SAT, THU, WED


def watch(floor, minutes=0):
    """Run the chore as a worker would, and let some minutes pass."""
    floor.work("wake_idle_offers")
    floor.wait(minutes=minutes)


def ask_off(floor, person, day=WED, unit=None):
    unit = unit or floor.unit
    set_days_off_requests(by=OPERATOR, unit=unit, is_on=True, closes=None)
    return ask_for_days_off(by=person, unit=unit, first=day, last=day)


# Each obstacle keeps an offer for Wednesday from the nurse, and returns what removes the obstacle.


def a_request_is_withdrawn(floor, nurse):
    asked = ask_off(floor, nurse)
    return lambda: withdraw_days_off(by=nurse, asked=asked)


def a_request_on_another_unit_is_declined(floor, nurse):
    floor.also_works_on(floor.other_unit, nurse)
    asked = ask_off(floor, nurse, unit=floor.other_unit)
    return lambda: decline_days_off(by=floor.outsider, asked=asked)


def time_off_is_removed(floor, nurse):
    day_off = {"by": floor.grace, "member": floor.member(nurse), "first": WED, "last": WED}
    set_leave(**day_off, on_leave=True)
    return lambda: set_leave(**day_off, on_leave=False)


def a_shift_on_another_unit_is_canceled(floor, nurse):
    floor.also_works_on(floor.other_unit, nurse)
    shift = floor.shift(nurse, unit=floor.other_unit)
    return lambda: cancel_shift(by=floor.outsider, shift=shift)


def availability_is_cleared(floor, nurse):
    floor.wish(nurse, WED, "cannot")
    return lambda: floor.wish(nurse, WED, "none")


def offers_are_turned_on(floor, nurse):
    floor.choose(nurse, wants_offers=False)
    return lambda: choose_offers(by=nurse, choices={"wants_offers": True})


def texts_are_started_again(floor, nurse):
    floor.reply(nurse, "STOP")
    return lambda: floor.reply(nurse, "START")


def a_qualification_is_added(floor, nurse):
    set_role_rules(by=floor.pat, role=floor.member(nurse).role, requires=["BLS"], covered_by=[])
    return lambda: floor.qualify(nurse, "BLS")


def a_rule_is_relaxed(floor, nurse):
    floor.shift(nurse, THU, "01:00-05:00")
    return lambda: floor.rules(least_rest_hours=4)


@pytest.mark.parametrize(
    "obstacle",
    [
        a_request_is_withdrawn,
        a_request_on_another_unit_is_declined,
        time_off_is_removed,
        a_shift_on_another_unit_is_canceled,
        availability_is_cleared,
        offers_are_turned_on,
        texts_are_started_again,
        a_qualification_is_added,
        a_rule_is_relaxed,
    ],
)
def test_an_offer_goes_within_ten_minutes_when(floor, obstacle):
    nurse = floor.choose(floor.denise, wants_offers=True)
    remove = obstacle(floor, nurse)
    offer = f"TAKE {floor.post(floor.maria).number}"
    assert offer not in str(floor.texts(nurse))

    remove()

    watch(floor, minutes=10)
    assert offer in str(floor.texts(nurse))


def test_new_staff_are_offered_an_urgent_shift_at_once(floor):
    floor.vacancy(MON, "12:00-20:00")
    floor.work()
    nurse = floor.hire("Nora New", offers=True)

    watch(floor)

    assert "Urgent: " in floor.text(nurse)


def test_a_change_on_a_sister_unit_counts_once_its_nurses_are_invited(floor, east):
    set_pool(by=OPERATOR, unit=floor.unit, invites_pool=False, sisters=[east])
    floor.choose(floor.outsider, wants_offers=True)
    asked = ask_off(floor, floor.outsider, unit=east)
    posting = floor.vacancy()
    assert floor.texts(floor.outsider) == []

    withdraw_days_off(by=floor.outsider, asked=asked)

    watch(floor, minutes=10)
    assert f"TAKE {posting.number}" in floor.text(floor.outsider)


def test_waves_do_not_wake_each_other_nor_does_an_unrelated_unit_or_a_new_day(floor):
    floor.choose(floor.denise, wants_offers=True)
    floor.wait(hours=8)
    postings = [floor.post(floor.maria, FRI), floor.vacancy(SAT)]
    floor.work()
    floor.shift(floor.outsider, unit=floor.other_unit)
    floor.browser(floor.denise).read("/")
    floor.unit.refresh_from_db()
    version = floor.unit.version

    for _ in range(3):
        watch(floor, minutes=115)

    assert [posting.reloaded().wave for posting in postings] == [2, 2]
    floor.unit.refresh_from_db()
    assert floor.unit.version == version


def test_a_run_of_changes_costs_one_wave_in_ten_minutes(floor):
    posting = floor.post(floor.maria)
    floor.work()

    for day in (THU, FRI, SAT):
        floor.shift(floor.linh, day)
        watch(floor, minutes=3)

    assert posting.reloaded().wave == 2
    for _ in range(2):
        watch(floor, minutes=20)
    assert posting.reloaded().wave == 3


def test_a_job_that_an_earlier_release_queued_still_wakes_the_units_offers(floor):
    posting = floor.post(floor.maria)
    floor.wait(minutes=10)
    floor.choose(floor.denise, wants_offers=True)

    arm(Timer("look_again", {"unit_id": floor.unit.pk}, database_now(), "unit"))

    assert f"TAKE {posting.number}" in floor.text(floor.denise)


def test_a_trade_offer_waits_while_the_day_is_asked_off_and_then_goes_once(floor):
    asked = ask_off(floor, floor.denise)
    own, other = floor.shift(floor.maria, WED), floor.shift(floor.denise, SAT)
    propose_trade(by=floor.maria, mine=own, theirs=other, asked=floor.denise)
    watch(floor)
    assert floor.texts(floor.denise) == []

    withdraw_days_off(by=floor.denise, asked=asked)

    watch(floor), watch(floor)
    assert "Maria Lopez offers you" in floor.text(floor.denise)


def test_a_trade_offer_to_someone_with_no_phone_is_not_tried_over_and_over(floor):
    floor.choose(floor.denise, phone=None)
    own, other = floor.shift(floor.maria, WED), floor.shift(floor.denise, SAT)
    propose_trade(by=floor.maria, mine=own, theirs=other, asked=floor.denise)
    floor.work()
    floor.unit.refresh_from_db()
    version = floor.unit.version

    watch(floor)

    floor.unit.refresh_from_db()
    assert floor.unit.version == version
