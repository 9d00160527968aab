"""Freeing a shift from everything that was arranged on its old terms."""

from django.db.models import Q

from claims.actions.closing import close_posting, close_trades, stand_down, withdraw_if_pointless
from claims.actions.opening import reopen
from claims.models import Claim, Posting
from claims.texts import News, approvals
from claims.timers.reminders import reminder_topic
from notifications.outbox import withdraw_routine_texts
from notifications.queue.timers import disarm
from shiftswap.roster.models import Shift
from shiftswap.staff.changes import Change

SHIFT_CHANGED = "is off, because the shift changed"


def release(change: Change, shift: Shift, *, covered: bool = False) -> list[News]:
    """Call this before a shift moves, splits, is retimed or is cancelled.

    Its postings, pending claims and trades close, so that an old number claims nothing. Returns
    what to tell those whose claims fell through; the caller has its own news for the holder.
    """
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
    disarm(reminder_topic(shift))
    withdraw_routine_texts(shift.topic)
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
