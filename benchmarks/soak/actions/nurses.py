"""Nurses post, claim and trade shifts, on the web and by text. Each action returns its outcome."""

from datetime import timedelta
from functools import partial

from benchmarks.soak.actions import floor
from benchmarks.soak.actions.floor import FIRST_COME, OF_A_NURSE, POSTINGS, VACANCIES, free_for
from benchmarks.soak.turn import Turn, at_once, best_of, state_of

RACERS, MOST_PIECES, MOST_PROPOSED = 3, 40, 5
WON = "Claimed|Sent to the charge nurse"
OFFERABLE = floor.SHIFTS + floor.NOT_BEGUN + floor.HELD_BY_STAFF + floor.UNPOSTED
OFFERABLE += f" AND holder_id NOT IN ({floor.PAUSED})"

UNDOABLE = """
SELECT * FROM (
  SELECT claim.id, posting_id, taker_id, claim.status, undo_until, moved_on, in_return_id, unit_id
  FROM claims_claim claim JOIN claims_posting ON number = posting_id ORDER BY id DESC LIMIT 40
) latest WHERE unit_id = %(unit)s AND in_return_id IS NULL
  AND (status = 'pending' OR status = 'held' AND undo_until > now() AND NOT moved_on)
"""
BIDDING = POSTINGS + " AND phase_ends_at > now() AND held_for_id IS NULL"
RESERVED = POSTINGS + " AND phase_ends_at > now() AND held_for_id IS NOT NULL"
PROPOSED = """
SELECT trade.id, asked_id FROM claims_trade trade JOIN roster_shift shift ON shift.id = mine_id
WHERE status = 'proposed' AND unit_id = %(unit)s
"""
HAS_NO_WORK_THEN = """ AND NOT EXISTS (
  SELECT FROM roster_shift WHERE holder_id = %(me)s AND cancelled_at IS NULL
    AND starts_at < shift.ends_at + interval '8 hours'
    AND ends_at > shift.starts_at - interval '8 hours'
)"""


def post(turn: Turn) -> str:
    floor.require_fewer(turn, POSTINGS + OF_A_NURSE, than=floor.MOST_POSTED)
    shift = turn.choose(OFFERABLE)
    return turn.tap_on(shift, turn.person(shift.holder_id), "post", done="Done")


def withdraw(turn: Turn) -> str:
    posting = turn.choose(POSTINGS + OF_A_NURSE)
    giver, path = turn.person(posting.giver_id), f"/postings/{posting.id}/withdraw/"
    return turn.tap(giver, path, done="Post withdrawn")


def claim(turn: Turn) -> str:
    posting = turn.choose(POSTINGS + FIRST_COME)
    return _claim(turn, posting, *free_for(turn, posting))


def claim_part(turn: Turn) -> str:
    floor.require_fewer(turn, floor.SHIFTS + " AND piece_of IS NOT NULL", than=MOST_PIECES)
    posting = turn.choose(POSTINGS + OF_A_NURSE + " AND piece_of IS NULL")
    start, end = posting.starts_at, posting.starts_at + timedelta(hours=4)
    part = f"{start.timestamp():.0f}-{end.timestamp():.0f}"
    return _claim(turn, posting, *free_for(turn, posting), part=part)


def race(turn: Turn) -> str:
    """Several nurses claim at once, on both sites, and one of them may do it by text."""
    posting = turn.choose(POSTINGS + OF_A_NURSE)
    first, *others = free_for(turn, posting, RACERS)
    taps = [partial(_claim, turn, posting, nurse) for nurse in others]
    if turn.chance(0.3):
        taps.append(partial(turn.text, first, f"TAKE {posting.id}"))
    else:
        taps.append(partial(_claim, turn, posting, first))
    return best_of(at_once(*taps))


def _claim(turn, posting, taker, **fields):
    saw = posting.giver_id, posting.starts_at, posting.ends_at
    path = f"/postings/{posting.id}/claim/"
    return turn.tap(taker, path, fields, done=WON, in_place=turn.chance(0.5), saw=saw)


def undo(turn: Turn) -> str:
    claim = turn.choose(UNDOABLE)
    path = f"/postings/{claim.posting_id}/undo/"
    return turn.tap(turn.person(claim.taker_id), path, done="Claim undone")


def bid(turn: Turn) -> str:
    turn.unit = turn.staff.bidding_unit
    posting = turn.choose(BIDDING)
    [bidder], path = free_for(turn, posting), f"/postings/{posting.id}/claim/"
    return turn.tap(bidder, path, {"bid": 1}, done="Bid placed\\.", makes_history=False)


def decline(turn: Turn) -> str:
    posting = turn.choose(VACANCIES)
    [nurse], path = free_for(turn, posting), f"/postings/{posting.id}/decline/"
    return turn.tap(nurse, path, done="Got it", makes_history=False)


def propose_trade(turn: Turn) -> str:
    floor.require_fewer(turn, PROPOSED, than=MOST_PROPOSED)
    mine = turn.choose(OFFERABLE)
    others = [nurse.id for nurse in free_for(turn, mine, most=5)]
    theirs = turn.choose(
        OFFERABLE + " AND holder_id = ANY(%(others)s)" + HAS_NO_WORK_THEN,
        others=others,
        me=mine.holder_id,
    )
    fields = {"mine": mine.id, "theirs": theirs.id, "asked": theirs.holder_id}
    fields |= {"mine_seen": state_of(mine), "theirs_seen": state_of(theirs)}
    return turn.tap(turn.person(mine.holder_id), "/trades/", fields, done="Trade offer sent")


def accept_trade(turn: Turn) -> str:
    trade = turn.choose(PROPOSED)
    path = f"/trades/{trade.id}/accept/"
    return turn.tap(
        turn.person(trade.asked_id), path, done="Trade complete|Sent to the charge nurse"
    )


def decline_trade(turn: Turn) -> str:
    trade = turn.choose(PROPOSED)
    path = f"/trades/{trade.id}/decline/"
    return turn.tap(turn.person(trade.asked_id), path, done="Trade offer declined")


def text_take(turn: Turn) -> str:
    """The reply claims a shift, bids on it, or takes one that is reserved for the sender."""
    posting = turn.choose(RESERVED if turn.chance(0.2) else POSTINGS)
    [taker] = [turn.person(posting.held_for_id)] if posting.held_for_id else free_for(turn, posting)
    return turn.text(taker, f"TAKE {posting.id}", done="You bid on")


def text_undo(turn: Turn) -> str:
    claim = turn.choose(UNDOABLE)
    return turn.text(turn.person(claim.taker_id), f"undo {claim.posting_id}")


def text_no(turn: Turn) -> str:
    posting = turn.choose(VACANCIES)
    return turn.text(*free_for(turn, posting), f"NO {posting.id}", done="Got it")


def text_shifts(turn: Turn) -> str:
    return turn.text(turn.nurse(), "SHIFTS", done="You work|You have no shifts")
