"""Freeing a shift from everything that was arranged on its old terms."""

from datetime import datetime

from django.db import connection
from django.db.models import Q

from claims.roster.models import Shift
from claims.staff.changes import Change
from claims.swaps.closing import close_posting, close_trades, stand_down, withdraw_if_pointless
from claims.swaps.lifecycle import reopen
from claims.swaps.models import Claim, Posting
from claims.swaps.texts import News, approvals
from notifications.outbox import drop_routine_texts
from notifications.queue.timers import disarm

SHIFT_CHANGED = "is off, because the shift changed"

# Whatever `_untie` would find. Most shifts have none, and one query is cheaper than its four.
_ANY_TIES = """
SELECT EXISTS (SELECT FROM claims_posting LEFT JOIN claims_claim claim ON posting_id = number
               WHERE shift_id = %(shift)s
                 AND (claims_posting.status IN ('open', 'pending')
                      OR (undo_until > %(now)s AND NOT moved_on)))
    OR EXISTS (SELECT FROM claims_claim WHERE in_return_id = %(shift)s AND status = 'pending')
    OR EXISTS (SELECT FROM claims_trade
               WHERE %(shift)s IN (mine_id, theirs_id) AND status = 'proposed')
"""


def release(change: Change, shift: Shift, *, covered: bool = False) -> list[News]:
    """Call this before a shift moves, splits, is retimed or is cancelled.

    Its postings, pending claims and trades close, so that an old number claims nothing. Returns
    what to tell those whose claims fell through; the caller has its own news for the holder.
    """
    news = _untie(change, shift, covered) if _has_ties(shift, change.now) else []
    disarm(shift.topic)
    drop_routine_texts(shift.topic)
    return news


def _has_ties(shift: Shift, now: datetime) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(_ANY_TIES, {"shift": shift.pk, "now": now})
        return bool(cursor.fetchone()[0])


def _untie(change: Change, shift: Shift, covered: bool) -> list[News]:
    news = []
    for claim in Claim.objects.pending().filter(Q(posting__shift=shift) | Q(in_return=shift)):
        to_taker, to_giver = end_pending_claim(change, claim, Claim.Status.CLOSED, SHIFT_CHANGED)
        news += [to_taker] if claim.posting.shift == shift else [to_taker, to_giver]
    for posting in shift.postings.live():
        close_posting(posting, Posting.Status.FILLED if covered else Posting.Status.WITHDRAWN)
        if covered:
            Posting.objects.filter(pk=posting.pk).update(covered_at=change.now)
    close_trades(change, Q(mine=shift) | Q(theirs=shift))
    Claim.objects.filter(posting__shift=shift, undo_until__gt=change.now).update(moved_on=True)
    return news


def end_pending_claim(
    change: Change, claim: Claim, status: Claim.Status, why: str
) -> tuple[News, News]:
    """The posting is open again, if there is time. Returns the news for its taker and its giver."""
    posting = claim.posting
    Claim.objects.filter(pk=claim.pk).update(status=status)
    if change.now >= posting.closes_at:
        close_posting(posting, Posting.Status.EXPIRED)
        close_trades(change, Q(posting=posting))
    else:
        stand_down(posting)
        reopen(change, posting)
        withdraw_if_pointless(posting)
    return approvals.fell_through(change.unit, claim, why)
