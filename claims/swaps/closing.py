"""Steps that tidy up after a posting or a trade that has stopped being open."""

from django.db.models import Q

from claims.roster.models import shift_topic
from claims.staff.changes import Change
from claims.swaps.models import Posting, Trade
from claims.swaps.texts.swaps import TRADE_OFFER
from claims.swaps.timers.trades import trade_news
from notifications.outbox import drop_routine_texts, drop_texts_keyed
from notifications.queue.timers import arm, disarm


def stand_down(posting: Posting) -> None:
    """Cancel the timers and waiting texts that belong to the state which the posting has left."""
    disarm(posting.topic)
    drop_routine_texts(shift_topic(posting.shift_id))


def close_posting(posting: Posting, status: Posting.Status) -> None:
    Posting.objects.filter(pk=posting.pk).update(status=status)
    stand_down(posting)


def close_trades(change: Change, which: Q, status: Trade.Status = Trade.Status.CLOSED) -> None:
    for trade in Trade.objects.proposed().filter(which).with_details():
        is_hers = change.is_by(trade.proposer_id)
        Trade.objects.filter(pk=trade.pk).update(
            status=Trade.Status.WITHDRAWN if is_hers else status
        )
        drop_texts_keyed(f"trade:{trade.pk}/", topic=trade.mine.topic, kind=TRADE_OFFER)
        if not is_hers:
            arm(trade_news(trade, change.now))
        withdraw_if_pointless(trade.posting)


def withdraw_if_pointless(posting: Posting) -> None:
    """A posting made only to carry trades to colleagues has no life without them."""
    only_for_trades = Posting.objects.filter(
        pk=posting.pk, status=Posting.Status.OPEN, offered_to=[]
    )
    if only_for_trades.exists() and not posting.trades.proposed().exists():
        close_posting(posting, Posting.Status.WITHDRAWN)
