"""This timer tells the two nurses that a trade has been offered or called off."""

from collections.abc import Iterator
from datetime import datetime

from claims.roster.wishes import wishlists_for_offers
from claims.rules.wishes import Wish, date_wished_for
from claims.staff.changes import Change
from claims.staff.models import Unit
from claims.staff.texting import message_addresses, people_at
from claims.swaps.models import Trade
from claims.swaps.texts import News, tell
from claims.swaps.timers import locked_posting
from claims.swaps.trades import texts
from notifications.questions import has_been_queued, recipients_possibly_reached
from notifications.queue.timers import Timer, arm, job


def trade_news_timer(trade: Trade, at: datetime) -> Timer:
    # The time in the topic distinguishes this timer from a run that is in progress.
    topic = f"trade:{trade.pk}/{at}"
    return tell_of_trade.timer(at, topic, number=trade.posting_id, trade_id=trade.pk)


def send_withheld_trade_offers(now: datetime) -> None:
    """Send each trade offer that was never texted, if it can be now."""
    for trade in Trade.objects.proposed().with_details().select_related("mine__unit"):
        is_withheld = not has_been_queued(trade.topic, trade.topic, kind=texts.TRADE_OFFER)
        is_reachable = is_withheld and trade.asked.is_active and message_addresses(trade.asked)
        if is_reachable and not is_ruled_out(trade, trade.mine.unit):
            arm(trade_news_timer(trade, now))


@job("tell_of_trade")
def tell_of_trade(*, number: int, trade_id: int) -> None:
    with locked_posting(number) as (change, posting):
        trade = posting.trades.with_details().get(pk=trade_id)
        tell(
            change,
            *_news_of(change, trade),
            occasion=trade.topic,
            cause=f"{trade.proposer.name} proposed a trade to {trade.asked.name}.",
            set_off_by=trade.proposer_id,
        )


def _news_of(change: Change, trade: Trade) -> Iterator[News]:
    unit, offered = change.unit, trade.mine
    is_still_proposers = offered.holder_id == trade.proposer_id and not offered.cancelled_at
    if trade.status == Trade.Status.PROPOSED and not is_ruled_out(trade, unit):
        yield texts.trade_proposed(unit, trade)
    if trade.status in {Trade.Status.DECLINED, Trade.Status.CLOSED} and is_still_proposers:
        yield texts.trade_off(unit, trade)
    if trade.status in {Trade.Status.WITHDRAWN, Trade.Status.CLOSED}:
        was_offered = recipients_possibly_reached([trade.topic], kind=texts.TRADE_OFFER)
        if (
            trade.asked in people_at(was_offered).values()
            and trade.theirs.holder_id == trade.asked_id
        ):
            yield texts.trade_offer_off(unit, trade)


def is_ruled_out(trade: Trade, unit: Unit) -> bool:
    """Return whether the asked nurse is unavailable for the offered shift, or asked it off.

    Such a trade is not texted, but it still shows on the nurse's Open page.
    """
    clock, offered = unit.clock, trade.mine
    day = date_wished_for(offered, clock, offered.workday)
    wishlist = wishlists_for_offers([trade.asked_id], day, day)[trade.asked_id]
    return wishlist.about(offered, clock, offered.workday) == Wish.CANNOT
