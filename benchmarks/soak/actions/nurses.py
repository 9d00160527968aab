"""What nurses do, on the web and by text. Each action returns its outcome."""

from datetime import timedelta
from functools import partial

from benchmarks.soak.actions import floor
from benchmarks.soak.actions.floor import FIRST_COME, OF_A_NURSE, POSTINGS, free_for
from benchmarks.soak.journal import DONE
from benchmarks.soak.turn import at_once, state_of

RACERS = 3
WON = "Claimed|Sent to the charge nurse"
HERS_TO_OFFER = floor.SHIFTS + floor.NOT_BEGUN + floor.HELD_BY_STAFF + floor.UNPOSTED

UNDOABLE = """
SELECT * FROM (
  SELECT claim.id, posting_id, taker_id, claim.status, undo_until, moved_on, in_return_id, unit_id
  FROM claims_claim claim JOIN claims_posting ON number = posting_id ORDER BY id DESC LIMIT 40
) latest WHERE unit_id = %(unit)s AND in_return_id IS NULL
  AND (status = 'pending' OR status = 'held' AND undo_until > now() AND NOT moved_on)
"""
BIDDING = POSTINGS + " AND phase_ends_at > now() AND held_for_id IS NULL"
HELD_FOR_HER = POSTINGS + " AND phase_ends_at > now() AND held_for_id IS NOT NULL"
VACANCIES = POSTINGS + " AND giver_id IS NULL"
PROPOSED = """
SELECT trade.id, asked_id FROM claims_trade trade JOIN roster_shift shift ON shift.id = mine_id
WHERE status = 'proposed' AND unit_id = %(unit)s
"""
HAS_NO_WORK_THEN = """ AND NOT EXISTS (
  SELECT FROM roster_shift WHERE holder_id = %(me)s AND cancelled_at IS NULL
    AND starts_at < shift.ends_at + interval '8 hours'
    AND ends_at > shift.starts_at - interval '8 hours'
)"""


def post(turn):
    floor.require_room_on_offer(turn)
    shift = turn.one(HERS_TO_OFFER)
    return turn.tap_on(shift, turn.people[shift.holder_id], "post", done="Done")


def withdraw(turn):
    posting = turn.one(POSTINGS + OF_A_NURSE)
    giver, path = turn.people[posting.giver_id], f"/postings/{posting.id}/withdraw/"
    return turn.tap(giver, path, done="Post withdrawn")


def claim(turn):
    posting = turn.one(POSTINGS + FIRST_COME)
    return _claim(turn, posting, *free_for(turn, posting))


def claim_part(turn):
    posting = turn.one(POSTINGS + OF_A_NURSE + " AND piece_of IS NULL")
    start, end = posting.starts_at, posting.starts_at + timedelta(hours=4)
    part = f"{start.timestamp():.0f}-{end.timestamp():.0f}"
    return _claim(turn, posting, *free_for(turn, posting), part=part)


def race(turn):
    """Several tap at once, on both sites, and one of them may text."""
    posting = turn.one(POSTINGS + OF_A_NURSE)
    first, *others = free_for(turn, posting, RACERS)
    taps = [partial(_claim, turn, posting, one) for one in others]
    if turn.chance(0.3):
        taps.append(partial(turn.text, first, f"TAKE {posting.id}"))
    else:
        taps.append(partial(_claim, turn, posting, first))
    outcomes = at_once(*taps)
    return DONE if DONE in outcomes else min(outcomes)


def _claim(turn, posting, taker, **fields):
    saw = posting.giver_id, posting.starts_at, posting.ends_at
    path = f"/postings/{posting.id}/claim/"
    return turn.tap(taker, path, fields, done=WON, in_place=turn.chance(0.5), saw=saw)


def undo(turn):
    claim = turn.one(UNDOABLE)
    path = f"/postings/{claim.posting_id}/undo/"
    return turn.tap(turn.people[claim.taker_id], path, done="Claim undone")


def bid(turn):
    turn.unit = turn.staff.bidding_unit
    posting = turn.one(BIDDING)
    [bidder], path = free_for(turn, posting), f"/postings/{posting.id}/claim/"
    return turn.tap(bidder, path, {"bid": 1}, done="Bid placed\\.", makes_history=False)


def decline(turn):
    posting = turn.one(VACANCIES)
    [nurse], path = free_for(turn, posting), f"/postings/{posting.id}/decline/"
    return turn.tap(nurse, path, done="Got it", makes_history=False)


def propose_trade(turn):
    mine = turn.one(HERS_TO_OFFER)
    others = [one.id for one in free_for(turn, mine, most=5)]
    theirs = turn.one(
        HERS_TO_OFFER + " AND holder_id = ANY(%(others)s)" + HAS_NO_WORK_THEN,
        others=others,
        me=mine.holder_id,
    )
    fields = {"mine": mine.id, "theirs": theirs.id, "asked": theirs.holder_id}
    fields |= {"mine_seen": state_of(mine), "theirs_seen": state_of(theirs)}
    return turn.tap(turn.people[mine.holder_id], "/trades/", fields, done="Trade offer sent")


def accept_trade(turn):
    trade = turn.one(PROPOSED)
    path = f"/trades/{trade.id}/accept/"
    return turn.tap(
        turn.people[trade.asked_id], path, done="Trade complete|Sent to the charge nurse"
    )


def decline_trade(turn):
    trade = turn.one(PROPOSED)
    path = f"/trades/{trade.id}/decline/"
    return turn.tap(turn.people[trade.asked_id], path, done="Trade offer declined")


def text_take(turn):
    """It claims, raises a hand, or takes what is held for her."""
    posting = turn.one(HELD_FOR_HER if turn.chance(0.2) else POSTINGS)
    [taker] = [turn.people[posting.held_for_id]] if posting.held_for_id else free_for(turn, posting)
    return turn.text(taker, f"TAKE {posting.id}", done="You bid on")


def text_undo(turn):
    claim = turn.one(UNDOABLE)
    return turn.text(turn.people[claim.taker_id], f"undo {claim.posting_id}")


def text_no(turn):
    posting = turn.one(VACANCIES)
    return turn.text(*free_for(turn, posting), f"NO {posting.id}", done="Got it")


def text_shifts(turn):
    return turn.text(turn.nurse(), "SHIFTS", done="You work|You have no shifts")
