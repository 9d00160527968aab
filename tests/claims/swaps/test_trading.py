from datetime import time, timedelta

import pytest

from claims.rules.policy import Level
from claims.staff.refusals import Code
from claims.swaps.approvals import approve_claim, deny_claim
from claims.swaps.assignments import assign_shift, retime_shift
from claims.swaps.checks import CHANGED_MEANWHILE
from claims.swaps.claims import NAMED_ONLY
from claims.swaps.models import Posting, Trade
from claims.swaps.postings import post_shift
from claims.swaps.trades.actions import accept_trade, decline_trade, propose_trade
from claims.swaps.trades.matchmaking import Trades
from notifications.database import database_now
from tests.support.floor import FRI, MON, NIGHT, SAT, SUN, THU, TUE, WED
from tests.support.promises import check_promises
from tests.support.refusals import refused

BEFORE = ["Maria Lopez: Wed Mar 3 7a – 7p", "Denise Carter: Fri Mar 5 7a – 7p"]
AFTER = ["Denise Carter: Wed Mar 3 7a – 7p", "Maria Lopez: Fri Mar 5 7a – 7p"]


def propose(mine, theirs):
    return propose_trade(by=mine.holder, mine=mine, theirs=theirs, asked=theirs.holder)


@pytest.fixture
def trade(floor):
    return propose(floor.shift(floor.maria, WED), floor.shift(floor.denise, FRI))


def test_nothing_moves_on_one_sides_word(floor, trade):
    assert floor.roster() == BEFORE
    assert "Maria Lopez offers you Wed Mar 3 7a-7p for your Fri Mar 5" in floor.text(floor.denise)
    assert "Maria" not in floor.browser(floor.linh).read("/")
    for person in [floor.maria, floor.linh, floor.grace]:
        with refused(Code.NOT_YOURS):
            accept_trade(by=person, trade=trade)


def test_when_both_agree_both_halves_move_and_each_is_confirmed(floor, trade):
    floor.clear_texts()

    accept_trade(by=floor.denise, trade=trade)

    assert floor.roster() == AFTER
    assert sorted(floor.texts(floor.maria)) == [
        "4 West: Confirmed. You work Fri Mar 5 7a-7p (RN) for Denise Carter.",
        "4 West: Trade complete. Denise Carter works your Wed Mar 3 7a-7p shift.",
    ]
    assert "Confirmed. You work Wed Mar 3" in min(floor.texts(floor.denise))


def test_if_one_half_no_longer_fits_neither_moves(floor, trade):
    floor.shift(floor.maria, FRI, "11:00-23:00")

    with refused(Code.OVERLAP, naming="Maria Lopez"):
        accept_trade(by=floor.denise, trade=trade)

    assert floor.roster()[:2] == BEFORE


def test_a_trade_has_no_undo(floor, trade):
    accept_trade(by=floor.denise, trade=trade)

    with refused(Code.NOT_OFFERED, naming="trade"):
        floor.undo(floor.denise, trade.posting)


def test_declining_tells_the_proposer_and_leaves_nothing_posted(floor, trade):
    decline_trade(by=floor.denise, trade=trade)

    assert "Your trade with Denise Carter did not go through" in floor.text(floor.maria)
    assert not Posting.with_trades.live().exists()


def test_an_offer_taken_back_before_it_left_is_never_sent(floor, trade):
    decline_trade(by=floor.maria, trade=trade)

    assert floor.texts(floor.denise) == []
    with refused(Code.WITHDRAWN):
        accept_trade(by=floor.denise, trade=trade)


@pytest.mark.parametrize("side", ["mine", "theirs"])
def test_it_closes_when_either_shift_goes_another_way(floor, trade, side):
    assign_shift(by=floor.grace, shift=getattr(trade, side), to=floor.linh)

    with refused(Code.WITHDRAWN):
        accept_trade(by=floor.denise, trade=trade)
    assert not Posting.with_trades.live().exists()


@pytest.mark.parametrize(("decide", "roster"), [(approve_claim, AFTER), (deny_claim, BEFORE)])
def test_a_flagged_trade_waits_whole_and_is_decided_whole(floor, trade, decide, roster):
    floor.rules(review_all=True)
    claim = accept_trade(by=floor.denise, trade=trade)
    assert floor.roster() == BEFORE
    with refused(Code.TIED_UP, naming="trade"):
        post_shift(by=floor.denise, shift=trade.theirs)

    decide(by=floor.grace, claim=claim)

    assert floor.roster() == roster
    assert not Posting.with_trades.live().exists()
    assert not [text for text in floor.texts(floor.denise) if "the shift changed" in text]
    check_promises()


def test_a_trade_offered_to_all_cannot_be_claimed_but_takes_proposals(floor):
    wanted, friday = floor.shift(floor.maria, WED), floor.shift(floor.denise, FRI)
    posting = post_shift(by=floor.maria, shift=wanted, wants_trade=True)
    assert "Wants one of your shifts in return." in floor.browser(floor.denise).read("/")
    with refused(Code.NOT_OFFERED, naming="trade"):
        floor.claim(floor.denise, posting)

    accept_trade(by=floor.maria, trade=propose(friday, wanted))

    assert (floor.roster(), floor.status(posting)) == (AFTER, "claimed")


def test_find_me_a_trade_lists_only_what_passes_for_both_best_first(floor):
    mine = floor.shift(floor.maria, WED)
    floor.shift(floor.maria, SUN)
    busy, tired = floor.hire("Bea Busy"), floor.hire("Tia Tired")
    floor.shift(floor.keisha, THU, role="CNA")
    floor.shift(busy, WED), floor.shift(busy, THU)
    floor.shift(tired, TUE, "14:00-22:00"), floor.shift(tired, SAT)
    floor.shift(floor.linh, SAT, NIGHT)  # would run into Maria's Sunday
    floor.shift(floor.denise, FRI)
    floor.shift(floor.denise, MON)  # has begun
    floor.shift(floor.grace, WED + timedelta(weeks=3))

    matches = Trades.for_own_shift(floor.member(floor.maria), mine, database_now()).best(9)

    found = [
        (match.theirs.holder, match.theirs.starts_at.day, match.verdict.level) for match in matches
    ]
    assert found == [
        (floor.denise, 5, Level.FINE),
        (tired, 2, Level.FINE),
        (tired, 6, Level.REVIEW),
    ]


def test_a_colleagues_private_reasons_are_not_shown_with_a_trade(floor, trade):
    floor.unit.leave.create(person=floor.maria, day=FRI)

    page = floor.browser(floor.denise).read(f"/trades/{trade.pk}/")

    assert "needs the charge nurse's approval" in page
    assert "leave" not in page


def test_one_shift_buzzes_only_a_few_colleagues_with_trades(floor):
    mine = floor.shift(floor.maria, WED)
    for number in range(5):
        propose(mine, floor.shift(floor.hire(f"Nurse {number}"), FRI))
    sixth = floor.shift(floor.denise, FRI)

    with refused(Code.LIMIT, naming="5 trade offers"):
        propose(mine, sixth)


def test_a_give_away_can_go_to_named_colleagues_only(floor):
    for person in (floor.denise, floor.linh):
        floor.choose(person, wants_offers=True)

    posting = post_shift(by=floor.maria, shift=floor.shift(floor.maria), only_to=[floor.linh])

    assert (len(floor.texts(floor.linh)), floor.texts(floor.denise)) == (1, [])
    assert "Maria" not in floor.browser(floor.denise).read("/")
    with refused(Code.NOT_OFFERED, saying=NAMED_ONLY):
        floor.claim(floor.denise, posting)
    assert floor.claim(floor.linh, posting).status == "held"


def test_a_trade_that_nobody_answers_is_off_once_either_shift_begins(floor):
    mine, theirs = floor.shift(floor.maria, FRI), floor.shift(floor.denise, TUE)
    propose_trade(by=floor.maria, mine=mine, theirs=theirs, asked=floor.denise)

    floor.wait_until(floor.at(THU, "12:00"))

    assert "Your trade with Denise Carter did not go through" in floor.text(floor.maria)
    assert floor.texts(floor.grace) == []
    assert post_shift(by=floor.maria, shift=mine).offered_to is None


def test_a_refusal_keeps_the_colleagues_reasons_private(floor):
    floor.also_works_on(floor.other_unit, floor.maria)
    mine, theirs = floor.shift(floor.maria, WED), floor.shift(floor.denise, FRI)
    trade = propose_trade(by=floor.maria, mine=mine, theirs=theirs, asked=floor.denise)
    floor.shift(floor.maria, FRI, "11:00-23:00", unit=floor.other_unit)

    page = floor.browser(floor.denise).tap(f"/trades/{trade.pk}/accept/")

    assert "It does not fit Maria Lopez's schedule" in page
    assert "11p" not in page
    assert "Posted" not in page


def test_a_trade_is_not_offered_on_times_that_the_proposer_never_saw(floor):
    mine, theirs = floor.shift(floor.maria, WED), floor.shift(floor.denise, FRI)
    browser = floor.browser(floor.maria)
    form = browser.form(f"/shifts/{mine.pk}/trades/", "/trades/")
    retime_shift(by=floor.grace, shift=theirs, day=SAT, start=time(19), end=time(7))

    assert CHANGED_MEANWHILE in browser.tap("/trades/", form)
    assert not Trade.objects.exists()
