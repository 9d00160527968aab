"""Steps that tidy up after a posting or a trade that has stopped being open."""

from django.db.models import Q

from claims.roster.models import shift_topic
from claims.staff.changes import Change
from claims.swaps.models import Posting, Trade
from claims.swaps.texts.swaps import TRADE_OFFER
from claims.swaps.timers.trades import trade_news
from notifications.models import Message
from notifications.outbox import call_off, supersede
from notifications.queue.timers import arm


def stand_down(posting: Posting) -> None:
    """Cancel the timers and waiting texts that belong to the state which the posting has left."""
    call_off(timers=posting.topic, routine_texts=shift_topic(posting.shift_id))


def close_posting(posting: Posting, status: Posting.Status) -> None:
    Posting.objects.filter(pk=posting.pk).update(status=status)
    stand_down(posting)


def close_trades(change: Change, which: Q, status: Trade.Status = Trade.Status.CLOSED) -> None:
    for trade in Trade.objects.proposed().filter(which).with_details():
        is_hers = change.is_by(trade.proposer_id)
        Trade.objects.filter(pk=trade.pk).update(
            status=Trade.Status.WITHDRAWN if is_hers else status
        )
        offer = Message.objects.filter(topic=trade.mine.topic, kind=TRADE_OFFER)
        supersede(offer.filter(key__startswith=f"trade:{trade.pk}/"))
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
