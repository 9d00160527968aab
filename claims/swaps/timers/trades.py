"""A trade is between colleagues and can wait, so news of one waits until she is awake."""

from datetime import datetime

from claims.swaps.models import Trade
from claims.swaps.schedules import next_awake
from claims.swaps.texts import swaps, tell
from claims.swaps.timers.waking import woken_for
from notifications.queue.timers import Timer, arm, job


def trade_news(trade: Trade, at: datetime) -> Timer:
    topic = f"trade:{trade.pk}/{at}"  # the time sets it apart from a run that is under way
    return tell_of_trade.timer(at, topic, number=trade.posting_id, trade_id=trade.pk)


@job("tell_of_trade")
def tell_of_trade(*, number: int, trade_id: int) -> None:
    with woken_for(number) as (change, posting):
        trade = posting.trades.with_details().get(pk=trade_id)
        mine = trade.mine
        if trade.status == Trade.Status.PROPOSED:
            news = swaps.trade_proposed(change.unit, trade)
        elif trade.status in {Trade.Status.DECLINED, Trade.Status.CLOSED}:
            news = swaps.trade_off(change.unit, trade)
        else:
            return
        if not news.to or mine.holder_id != trade.proposer_id or mine.cancelled_at:
            return
        awake_at = next_awake(news.to, change.unit, change.now)
        if awake_at >= (news.useful_until or mine.starts_at):
            return
        if awake_at > change.now:
            arm(trade_news(trade, awake_at))
            return
        cause = f"{trade.proposer.name} proposed a trade to {trade.asked.name}."
        tell(change, news, occasion=f"trade:{trade.pk}", cause=cause, set_off_by=trade.proposer_id)
