from django.db.models import Q

from claims.swaps.closing import close_trades, stand_down
from claims.swaps.models import Posting, Trade
from claims.swaps.texts import announce, describe, postings
from claims.swaps.timers.waking import woken_for
from notifications.queue.timers import Timer, job


@job("expire_posting")
def expire_posting(*, number: int, opening: int) -> None:
    with woken_for(number) as (change, posting):
        overdue = Posting.objects.filter(
            pk=number, opening=opening, status=Posting.Status.OPEN, closes_at__lte=change.now
        )
        if not overdue.update(status=Posting.Status.EXPIRED):
            return
        stand_down(posting)
        close_trades(change, Q(posting=posting))
        outcome = f"It stays {posting.giver.name}'s." if posting.giver else "It went unfilled."
        summary = f"Nobody took {describe(change.unit, posting)}. {outcome}"
        event = change.record("expired", summary, person=posting.giver, shift_id=posting.shift_id)
        announce(change, event, postings.expired(change.unit, posting))


def trade_expiry(trade: Trade) -> Timer:
    at = min(trade.mine.starts_at, trade.theirs.starts_at)
    return expire_trade.timer(at, trade.posting.topic, number=trade.posting_id, trade_id=trade.pk)


@job("expire_trade")
def expire_trade(*, number: int, trade_id: int) -> None:
    """Nobody answered before the first of its two shifts began."""
    with woken_for(number) as (change, _):
        close_trades(change, Q(pk=trade_id))
