"""Events keep naming a record that was merged away, and first-release events name no taker."""

import pytest

from claims.floating.floats import float_nurse
from claims.records.history import search_history
from claims.records.to_enter import mark_entered, still_to_enter, undo_checkoff
from claims.records.vacancy_record import record_of
from claims.roster.models import Leave
from claims.staff.changes import OPERATOR
from claims.staff.events import Kind
from claims.staff.refusals import Code, Refusal
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.approvals import approve_claim
from claims.swaps.assignments import assign_shift
from claims.swaps.people.leavers import last_departure, offboard
from claims.swaps.people.merging import merge_people
from tests.support.floor import SAT, WED


def merge_into_new_record(floor, person):
    kept = floor.hire("Kim Kept")
    merge_people(by=OPERATOR, kept=kept, absorbed=person)
    return kept


class TestUndoWhenTheGiverHasAFatigueFlag:
    @pytest.fixture
    def posting(self, floor):
        """Maria's own schedule has too little rest after this shift."""
        floor.shift(floor.maria, WED, "21:00-23:00")
        return floor.post(floor.maria, WED)

    def give_maria_more(self, floor):
        early = floor.shift(None, WED, "05:00-07:00")
        assign_shift(by=floor.grace, shift=early, to=floor.maria, reason="Agreed")

    def is_undone(self, floor, taker, posting):
        try:
            floor.undo(taker, posting)
        except Refusal as refusal:
            code = refusal.code
        else:
            return floor.status(posting) == "open"
        assert (code, floor.holder(posting)) == (Code.RULE, taker)
        return False

    @pytest.mark.parametrize("gain", ["before", "since"])
    @pytest.mark.parametrize("then", ["taker merged", "giver merged"])
    def test_only_a_flag_that_is_new_since_the_claim_bars_it(self, floor, posting, gain, then):
        if gain == "before":
            self.give_maria_more(floor)
        floor.claim(floor.denise, posting)
        if gain == "since":
            self.give_maria_more(floor)
        taker = floor.denise
        if then == "taker merged":
            taker = merge_into_new_record(floor, floor.denise)
        if then == "giver merged":
            merge_into_new_record(floor, floor.maria)

        assert self.is_undone(floor, taker, posting) == (gain == "before")

    def test_hours_gained_while_the_claim_waited_for_approval_do_not_bar_it(self, floor, posting):
        floor.rules(review_all=True)
        claim = floor.claim(floor.denise, posting)
        floor.rules(review_all=False)
        floor.claim(floor.denise, floor.post(floor.linh, SAT))
        self.give_maria_more(floor)
        approve_claim(by=floor.grace, claim=claim)

        assert self.is_undone(floor, floor.denise, posting)


def test_a_reversed_sick_call_gives_the_shift_to_the_record_that_was_kept(floor):
    shift = floor.shift(floor.maria)
    record_sick_call(by=floor.grace, shift=shift)
    kept = merge_into_new_record(floor, floor.maria)

    floor.undo_change()

    assert floor.holder(shift) == kept
    assert not Leave.objects.exists()
    assert not shift.postings.exclude(absent=None).exists()


def test_shifts_that_a_merged_record_left_vacant_can_be_given_back(floor):
    shift = floor.shift(floor.maria)
    offboard(by=OPERATOR, person=floor.maria)
    kept = merge_into_new_record(floor, floor.maria)

    floor.undo_change(last_departure(floor.member(kept)))

    assert floor.holder(shift) == kept


def test_a_shift_once_worked_on_another_unit_can_still_be_opened(floor):
    float_nurse(by=floor.supervisor(), shift=floor.shift(floor.maria), to=floor.other_unit)
    shift = floor.other_unit.shifts.get()
    assign_shift(by=OPERATOR, shift=shift, to=floor.outsider, reason="Needed.")
    kept = merge_into_new_record(floor, floor.maria)

    assert floor.browser(kept).get(f"/shifts/{shift.pk}/").status_code == 200


def test_history_is_found_by_the_name_of_the_record_that_was_kept(floor):
    floor.post(floor.maria)
    merge_into_new_record(floor, floor.maria)

    for name in ["Maria Lopez", "Kim Kept"]:
        assert search_history(floor.unit, name).filter(kind=Kind.POSTED).exists()


@pytest.mark.parametrize("is_open_shift", [True, False])
def test_the_record_of_a_posting_keeps_its_events_and_places(floor, is_open_shift):
    floor.fill(order="seniority")
    floor.choose(floor.denise, wants_offers=True)
    posting = floor.vacancy() if is_open_shift else floor.post(floor.maria)
    floor.work()
    floor.claim(floor.denise, posting)
    before = [(entry.row.what, entry.row.place) for entry in record_of(posting)]

    merge_into_new_record(floor, floor.maria)
    merge_into_new_record(floor, floor.denise)

    posting.refresh_from_db()
    assert [(entry.row.what, entry.row.place) for entry in record_of(posting)] == before


def test_marking_a_shift_as_entered_can_still_be_undone(floor):
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting)
    [difference] = still_to_enter(floor.unit)
    mark_entered(by=floor.grace, shift=posting.shift, seen=difference.seen)
    merge_into_new_record(floor, floor.denise)

    undo_checkoff(by=floor.grace, shift=posting.shift)

    assert len(still_to_enter(floor.unit)) == 1
