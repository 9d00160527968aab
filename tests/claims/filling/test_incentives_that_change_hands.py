"""An incentive that has ended stays ended, and one that has not is never dropped."""

from datetime import time

import pytest

from claims.floating.floats import float_nurse
from claims.records.to_enter import mark_entered, still_to_enter, undo_checkoff
from claims.roster.models import Shift
from claims.staff.units import role_named
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.assignments import retime_shift
from claims.swaps.postings import post_shift, withdraw_posting
from tests.claims.filling.test_incentive_shares import (
    LAST,
    assign,
    change,
    on_offer,
    paid,
    the_rest,
    with_bonus,
    won_by_maria,
)
from tests.support.floor import THU, WED


def reloaded(shift):
    return Shift.objects.get(pk=shift.pk)


class TestOneThatHasEnded:
    def test_does_not_come_back_after_an_undone_assignment(self, floor):
        shift = won_by_maria(floor)
        assign(floor, floor.denise)
        floor.undo_change()
        assert paid(floor) == {"Maria": 200}

        floor.claim(floor.denise, post_shift(by=floor.maria, shift=reloaded(shift)))

        assert paid(floor) == {}

    def test_does_not_come_back_when_its_winner_claims_the_hours_again(self, floor):
        shift = won_by_maria(floor)
        assign(floor, floor.denise)
        sick_call = record_sick_call(by=floor.grace, shift=reloaded(shift))
        withdraw_posting(by=floor.grace, posting=sick_call)

        floor.claim(floor.maria, post_shift(by=floor.grace, shift=reloaded(shift)))

        assert paid(floor) == {}

    def test_is_not_paid_twice_when_the_shift_is_lengthened_again(self, floor):
        won_by_maria(floor)
        assign(floor, floor.denise, LAST)
        shift = floor.maria.shifts.standing().get()

        retime_shift(by=floor.grace, shift=shift, day=WED, start=time(7), end=time(19))

        assert paid(floor) == {"Maria": 133.33, "Denise": 66.67}


def test_a_colleagues_undo_gives_the_winner_their_share_back(floor):
    posting = post_shift(by=floor.maria, shift=won_by_maria(floor), part=floor.span(WED, LAST))
    floor.claim(floor.denise, posting)

    floor.undo(floor.denise, posting)

    assert paid(floor) == {"Maria": 200}


def test_a_floated_winners_sick_call_is_undone_with_all_of_the_incentive(floor):
    shift, sam = won_by_maria(floor), floor.supervisor()
    role_named(floor.other_unit, "RN")
    float_nurse(by=sam, shift=shift, to=floor.other_unit, part=floor.span(WED, LAST))
    page = change(floor, floor.unit.shifts.standing().get(), "sick")
    assert "Maria Lopez no longer gets Bonus $200." in page
    assert "only for the hours that you work" not in page
    assert paid(floor) == {}

    floor.undo_change(by=sam)

    assert paid(floor) == {"Maria": 200}


def test_an_assignment_gets_it_while_someone_elses_claim_waits(floor):
    floor.rules(review_all=True)
    floor.claim(floor.maria, with_bonus(floor))

    assign(floor, floor.denise)

    assert paid(floor) == {"Denise": 200}


def test_it_follows_the_new_times_in_a_published_schedule(floor):
    schedule = "Name,2027-03-03,2027-03-04\nMaria Lopez,{},\nDenise Carter,,7a-7p"
    floor.publish(schedule.format(""))
    won_by_maria(floor)
    floor.publish(schedule.format("7a-7p"))

    floor.publish(schedule.format("9a-9p"))

    assert "Maria Lopez: Wed Mar 3 9a – 9p" in floor.roster()
    assert paid(floor) == {"Maria": 200}


@pytest.mark.parametrize("day", [WED, THU])
def test_undoing_new_times_keeps_one_that_was_added_since(floor, day):
    retime_shift(by=floor.grace, shift=floor.vacancy().shift, day=day, start=time(9), end=time(21))
    retimed = floor.last_change()
    with_bonus(floor, posting=the_rest())

    floor.undo_change(retimed)

    assert on_offer() == [200]


def test_undoing_a_late_assignment_offers_all_that_was_not_worked(floor):
    with_bonus(floor, WED, 240)
    floor.wait_until(floor.at(WED, "13:00"))
    assign(floor, floor.maria)
    assigned = floor.last_change()
    floor.wait(minutes=15)

    floor.undo_change(assigned)

    assert (paid(floor), on_offer()) == ({"Maria": 10}, [230])


def test_one_that_is_won_on_the_winners_own_official_shift_is_listed_until_entered(floor):
    shift = floor.shift(floor.maria)
    with_bonus(floor, posting=record_sick_call(by=floor.grace, shift=shift))
    assign(floor, floor.maria, reason="Better now.")

    [card] = still_to_enter(floor.unit)
    assert [won.amount for _, won in card.added] == [200]
    mark_entered(by=floor.grace, shift=shift, seen=card.seen)
    assert still_to_enter(floor.unit) == []
    undo_checkoff(by=floor.grace, shift=shift)
    assert [card.seen for card in still_to_enter(floor.unit)] == [card.seen]


def test_the_text_about_an_undo_gives_the_amount_that_is_back(floor):
    shift = won_by_maria(floor)
    retime_shift(by=floor.grace, shift=shift, day=WED, start=time(7), end=time(13))
    floor.undo_change()
    assert floor.texts(floor.maria)[-1].endswith("You now work Wed Mar 3 7a-7p. Bonus $200.")

    record_sick_call(by=floor.grace, shift=reloaded(shift))
    floor.undo_change()
    assert floor.texts(floor.maria)[-1].endswith("after all. Bonus $200.")


def test_two_shares_of_one_shift_are_shown_to_their_winner_as_one_amount(floor):
    with_bonus(floor)
    assign(floor, floor.maria, "07:00-13:00")
    assign(floor, floor.maria, "13:00-19:00")

    assert "Bonus $200" in floor.browser(floor.maria).read("/mine/")
