"""Claims, postings, trades and incentives depend on hours staying put, so a move ends them."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from django.db.models import Q

from claims.roster.models import Shift
from claims.roster.parts import shortest_part
from claims.staff.changes import Change
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span
from claims.swaps.lifecycle import (
    close_posting,
    close_trades,
    end_pending_claim,
    repost,
    repost_the_rest,
)
from claims.swaps.models import Claim, Posting
from claims.swaps.moves.move import Move
from claims.swaps.moves.wins import StoredWins, end_wins
from claims.swaps.texts import News
from notifications.database import fetch_rows

SHIFT_CHANGED = "was canceled because the shift changed"
FILLS_A_POSTING = {
    *(Kind.ASSIGNED, Kind.TRADE_RECORDED, Kind.FLOATED_IN),
    *(Kind.CALLED_BACK, Kind.CALLED_IN),
}

_DEPENDENTS = """
SELECT ARRAY(
    SELECT claim.id FROM claims_claim claim JOIN claims_posting ON number = posting_id
    WHERE shift_id = ANY(%(shifts)s) AND claim.id <> ALL(%(spared)s)
        AND (claim.status = 'pending'
            OR claim.status = 'held' AND undo_until > %(now)s AND NOT moved_on)
    UNION SELECT id FROM claims_claim
    WHERE in_return_id = ANY(%(shifts)s) AND status = 'pending' AND id <> ALL(%(spared)s)
), ARRAY(
    SELECT number FROM claims_posting WHERE shift_id = ANY(%(shifts)s) AND status = 'open'
), ARRAY(
    SELECT id FROM claims_trade
    WHERE status = 'proposed' AND (mine_id = ANY(%(shifts)s) OR theirs_id = ANY(%(shifts)s))
), EXISTS(
    SELECT FROM claims_incentive won JOIN roster_shift shift ON holder_id = person_id
    WHERE shift.id = ANY(%(shifts)s)
        AND won.starts_at < shift.ends_at AND won.ends_at > shift.starts_at
)
"""


class _Dependents(NamedTuple):
    """These are the ids of whatever depends on some shifts not changing. Most shifts have none."""

    claims: list[int]  # those that are pending or can still be undone
    postings: list[int]
    trades: list[int]
    has_wins: bool  # incentives

    @classmethod
    def on(cls, shift_ids: list[int], now: datetime, spared_claims: list[int]) -> "_Dependents":
        if not shift_ids:
            return cls([], [], [], False)
        [row] = fetch_rows(_DEPENDENTS, {"shifts": shift_ids, "now": now, "spared": spared_claims})
        return cls(*row)


class Ended(NamedTuple):
    postings: list[Posting]
    news: list[News]  # for those whose requests fell through
    wins: StoredWins


def end_dependents(change: Change, moves: Sequence[Move]) -> Ended:
    """End the claims, postings, trades and incentives that depend on the moving hours."""
    shifts = [shift for move in moves for shift in (move.shift, move.in_return) if shift]
    moving_hours = {shift.pk: Span.of(shift) for shift in shifts if shift.pk}
    moving_hours |= {move.shift.pk: move.part for move in moves if move.part and move.shift.pk}
    spared_claims = [move.for_claim.pk for move in moves if move.for_claim and move.for_claim.pk]
    closed, news = [], []
    dependents = _Dependents.on(list(moving_hours), change.now, spared_claims)
    if dependents.claims:
        news = _end_claims(change, dependents.claims, moving_hours)
        # Look again, because ending a request reopens its posting.
        dependents = _Dependents.on(list(moving_hours), change.now, spared_claims)
    if dependents.postings:
        closed = _close_postings(change, dependents.postings, moving_hours, moves)
    if dependents.trades:
        close_trades(change, Q(pk__in=dependents.trades))
    return Ended(closed, news, end_wins(change, moves) if dependents.has_wins else {})


def _end_claims(change: Change, ids: list[int], moving_hours: dict[int, Span]) -> list[News]:
    """Close pending claims on the moving hours, and stop recent claims from being undone."""
    news = []
    for claim in Claim.objects.filter(pk__in=ids).select_related("posting").order_by("pk"):
        hours = moving_hours.get(claim.posting.shift_id)
        is_touched = claim.in_return_id or (hours and hours.within(claim))
        if not is_touched:
            continue
        if claim.status != Claim.Status.PENDING:
            Claim.objects.filter(pk=claim.pk).update(moved_on=True)
            continue
        to_taker, to_giver = end_pending_claim(change, claim, Claim.Status.CLOSED, SHIFT_CHANGED)
        # The caller has its own news for the holder of hours that move.
        news += [to_taker] if hours and hours.covers(claim) else [to_taker, to_giver]
    return news


def _close_postings(
    change: Change, numbers: list[int], moving_hours: dict[int, Span], moves: Sequence[Move]
) -> list[Posting]:
    """Close the postings of the moving hours, and repost their other hours under new numbers."""
    filled = {
        shift
        for move in moves
        if move.why in FILLS_A_POSTING
        for shift in (move.shift, move.in_return)
        if shift and shift.pk
    }
    still_open = Posting.with_trades.filter(pk__in=numbers)
    closed = [posting for posting in still_open if moving_hours[posting.shift_id].within(posting)]
    for posting in closed:
        if posting.shift in filled:
            close_posting(posting, Posting.Status.FILLED, covered_at=change.now)
        else:
            close_posting(posting, Posting.Status.WITHDRAWN)
        if not posting.wants_trade:
            repost_the_rest(change, posting, without=moving_hours[posting.shift_id])
    return closed


def repost_after_correction(change: Change, posting: Posting, shift: Shift, was: Span) -> bool:
    """Post a corrected shift again, and return whether that was possible. `was` is its old hours.

    An end of the posting that was also an end of the shift follows the shift. Any other end keeps
    its time of day.
    """
    clock, hours = change.unit.clock, Span.of(shift)
    days_moved = clock.date_of(hours.starts_at) - clock.date_of(was.starts_at)

    def follow(moment: datetime, old_end: datetime, new_end: datetime) -> datetime:
        if moment == old_end:
            return new_end
        if hours.within(was):
            return moment
        return clock.instant(clock.date_of(moment) + days_moved, clock.local(moment).time())

    part = hours.within(Span(*map(follow, Span.of(posting), was, hours)))
    if not part:
        return False
    is_whole = part == hours
    fits = is_whole or all(
        span.length >= shortest_part(shift) for span in [part, *hours.without(part)]
    )
    return fits and bool(repost(change, posting, shift, part))
