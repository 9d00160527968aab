"""Races between real connections, with real commits."""

from datetime import timedelta
from functools import partial

import pytest
from django.db import connection

from claims.roster.models import Shift
from claims.staff.changes import OPERATOR, changing, changing_units
from claims.staff.models import Access, Unit
from claims.staff.refusals import Code
from claims.swaps.approvals import approve_claim, deny_claim
from claims.swaps.assignments import assign_shift
from claims.swaps.models import Claim, Posting
from claims.swaps.postings import post_shift, withdraw_posting
from claims.swaps.trades.actions import accept_trade, propose_trade
from tests.support import promises
from tests.support.floor import FRI, MON, SAT, SUN, THU, TUE, WED
from tests.support.refusals import assert_names
from tests.support.together import refusal_codes, refusals, together

pytestmark = pytest.mark.usefixtures("committed_floor")


def test_twenty_at_once_leave_one_holder_and_one_confirmation(floor):
    nurses = [floor.hire(f"Nurse {number}") for number in range(20)]
    posting = floor.post(floor.maria)

    results = together(*(partial(floor.claim, nurse, posting) for nurse in nurses))

    assert refusal_codes(results) == [Code.TAKEN] * 19
    assert [nurse for nurse in nurses if floor.texts(nurse)] == [floor.holder(posting)]


@pytest.mark.parametrize("part", ["", "07:00-11:00"])
def test_a_loser_is_answered_while_the_unit_is_locked(floor, part):
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting)
    tap = partial(floor.claim, floor.linh, posting, part=part and floor.span(WED, part))

    def give_up_on_any_lock():
        connection.cursor().execute("SET lock_timeout = 100")
        try:
            return tap()
        finally:
            connection.cursor().execute("RESET lock_timeout")

    with changing(floor.unit.pk, by=OPERATOR):
        assert refusal_codes(together(give_up_on_any_lock)) == [Code.TAKEN]


def test_a_double_tap_is_one_claim_and_one_text(floor):
    posting = floor.post(floor.maria)

    results = together(*[partial(floor.claim, floor.denise, posting)] * 5)

    assert refusal_codes(results) == [Code.ALREADY_DONE] * 4
    assert "Confirmed" in floor.text(floor.denise)


@pytest.mark.parametrize("same_unit", [True, False])
def test_of_two_clashing_claims_one_succeeds_and_the_other_stays_open(floor, same_unit):
    floor.also_works_on(floor.other_unit, floor.denise)
    giver, unit = (floor.linh, floor.unit) if same_unit else (floor.outsider, floor.other_unit)
    for day in (TUE, THU, SAT):
        postings = [floor.post(floor.maria, day), floor.post(giver, day, "11:00-23:00", unit=unit)]

        results = together(*(partial(floor.claim, floor.denise, posting) for posting in postings))

        assert refusal_codes(results) == [Code.OVERLAP]
        assert sorted(map(floor.status, postings)) == ["claimed", "open"]


def test_posting_from_several_tabs_leaves_one_live_posting(floor):
    shift = floor.shift(floor.maria)

    results = together(*[partial(post_shift, by=floor.maria, shift=shift)] * 5)

    assert refusal_codes(results) == [Code.ALREADY_DONE] * 4
    assert Posting.with_trades.count() == 1


def test_a_claim_and_a_withdrawal_do_not_both_happen(floor):
    for day in (TUE, THU, SAT):
        posting = floor.post(floor.maria, day)

        results = together(
            partial(floor.claim, floor.denise, posting),
            partial(withdraw_posting, by=floor.maria, posting=posting),
        )

        assert len(refusals(results)) == 1
        outcome = floor.status(posting), floor.holder(posting)
        assert outcome in [("claimed", floor.denise), ("withdrawn", floor.maria)]


def test_a_claim_is_not_overwritten_by_an_assignment_from_a_page_that_did_not_show_it(floor):
    for day in (TUE, THU, SAT):
        posting = floor.vacancy(day)
        shift, seen = posting.shift, posting.shift.state

        claim, assignment = together(
            partial(floor.claim, floor.denise, posting),
            partial(assign_shift, by=floor.grace, shift=shift, to=floor.linh, seen=seen),
        )

        assert len(refusals([claim, assignment])) == 1
        assert floor.holder(posting) == (floor.denise if isinstance(claim, Claim) else floor.linh)


def test_two_claims_that_break_a_limit_only_together_do_not_both_pass_unreviewed(floor):
    floor.also_works_on(floor.other_unit, floor.denise)
    for day in (MON, TUE, THU, FRI):
        floor.shift(floor.denise, day)
    postings = [
        floor.post(floor.maria, SAT),
        floor.post(floor.outsider, SUN, unit=floor.other_unit),
    ]

    claims = together(*(partial(floor.claim, floor.denise, posting) for posting in postings))

    assert sorted(claim.status for claim in claims) == ["held", "pending"]


def test_two_charge_nurses_who_decide_at_once_give_one_outcome(floor):
    ruth = floor.hire("Ruth Abebe", access=Access.CHARGE)
    floor.rules(review_all=True)
    for day in (TUE, THU, SAT):
        posting = floor.post(floor.maria, day)
        claim = floor.claim(floor.denise, posting)
        floor.clear_texts()

        approval, denial = together(
            partial(approve_claim, by=floor.grace, claim=claim),
            partial(deny_claim, by=ruth, claim=claim),
        )

        assert len(refusals([approval, denial])) == 1
        approved = approval is None
        assert floor.holder(posting) == (floor.denise if approved else floor.maria)
        assert ("Confirmed" in floor.text(floor.denise)) == approved


def test_two_who_race_for_different_parts_both_win(floor):
    posting = floor.post(floor.maria)

    results = together(
        partial(floor.claim, floor.denise, posting, part=floor.span(WED, "07:00-11:00")),
        partial(floor.claim, floor.linh, posting, part=floor.span(WED, "15:00-19:00")),
    )

    assert refusals(results) == []
    assert floor.roster() == [
        "Denise Carter: Wed Mar 3 7a – 11a",
        "Maria Lopez: Wed Mar 3 11a – 3p",
        "Linh Nguyễn: Wed Mar 3 3p – 7p",
    ]


def test_of_two_who_race_for_overlapping_parts_one_wins(floor):
    posting = floor.post(floor.maria)

    results = together(
        partial(floor.claim, floor.denise, posting, part=floor.span(WED, "07:00-15:00")),
        partial(floor.claim, floor.linh, posting, part=floor.span(WED, "11:00-19:00")),
    )

    [refusal] = refusals(results)
    assert refusal.code == Code.TAKEN
    assert_names(str(refusal), str(Posting.with_trades.get(status="open").number))
    assert Shift.objects.filter(holder=floor.maria).count() == 1
    assert Shift.objects.count() == 2


def test_two_who_accept_trades_for_one_shift_at_once_make_one_trade(floor):
    mine = floor.shift(floor.maria, WED)
    trades = [
        propose_trade(by=floor.maria, mine=mine, theirs=floor.shift(asked, day), asked=asked)
        for asked, day in [(floor.denise, FRI), (floor.linh, SAT)]
    ]

    results = together(*(partial(accept_trade, by=trade.asked, trade=trade) for trade in trades))

    assert len(refusals(results)) == 1
    holders = {shift.holder for shift in Shift.objects.all()}
    assert holders == {floor.maria, floor.denise, floor.linh}
    assert floor.holder(mine) != floor.maria


def test_an_approval_by_text_and_a_claim_on_another_unit_neither_deadlock_nor_overlap(floor):
    """Each change needs the same three people, and meets them in another order."""
    for person in (floor.maria, floor.denise, floor.grace):
        floor.also_works_on(floor.other_unit, person)
    floor.rules(review_all=True)
    for week in range(5):
        day, other_day = (first + timedelta(weeks=week) for first in (WED, SAT))
        request = floor.claim(floor.denise, floor.post(floor.maria, day))
        clashing = floor.post(floor.grace, day, "11:00-23:00", unit=floor.other_unit)
        elsewhere = floor.post(floor.denise, other_day, unit=floor.other_unit)
        denise, maria = floor.browser(floor.denise), floor.browser(floor.maria)

        together(
            partial(floor.reply, floor.grace, f"APPROVE {request.request_number}"),
            partial(floor.reply, floor.grace, f"TAKE {clashing.number}"),
            partial(denise.post, f"/postings/{clashing.number}/claim/"),
            partial(maria.post, f"/postings/{elsewhere.number}/claim/"),
        )

        holders = [floor.holder(posting) for posting in (request.posting, clashing, elsewhere)]
        assert holders == [floor.denise, floor.grace, floor.maria]
    promises.check_promises()


def test_changes_that_name_two_units_in_either_order_do_not_deadlock(floor):
    units, people = [floor.unit.pk, floor.other_unit.pk], [floor.maria.pk, floor.linh.pk]
    versions = Unit.objects.values_list("version", flat=True)
    before = list(versions.all())

    def lock_both(order):
        for _ in range(10):
            with changing_units(units[::order], by=OPERATOR) as changes:
                changes[units[::order][0]].lock_people(*people[::order])

    together(partial(lock_both, 1), partial(lock_both, -1))

    assert list(versions.all()) == [version + 20 for version in before]


def test_a_change_cannot_lock_people_out_of_order(floor):
    with changing(floor.unit.pk, by=OPERATOR) as change:
        change.lock_people(floor.linh.pk)
        with pytest.raises(RuntimeError, match="id order"):
            change.lock_people(floor.maria.pk)
