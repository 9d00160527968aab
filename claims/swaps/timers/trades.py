"""A trade is between colleagues and can wait, so news of one waits until she is awake."""

from collections.abc import Iterator
from datetime import datetime

from claims.roster.wishes import wishlist_of
from claims.rules.wishes import Wish, date_wished_for
from claims.staff.changes import Change
from claims.staff.models import Person
from claims.staff.reach import people_at
from claims.swaps.models import Trade
from claims.swaps.schedules import next_awake
from claims.swaps.texts import News, swaps, tell
from claims.swaps.timers.waking import woken_for
from notifications.questions import has_been_queued, tried_to_tell
from notifications.queue.timers import Timer, arm, job


def trade_news_timer(trade: Trade, at: datetime) -> Timer:
    topic = f"trade:{trade.pk}/{at}"  # the time sets it apart from a run that is under way
    return tell_of_trade.timer(at, topic, number=trade.posting_id, trade_id=trade.pk)


def tell_of_trades_held_back(asked: Person, now: datetime) -> None:
    """Texts her about trades that were held back because she had ruled their days out."""
    for trade in Trade.objects.proposed().filter(asked=asked):
        if not has_been_queued(trade.topic, trade.topic, kind=swaps.TRADE_OFFER):
            arm(trade_news_timer(trade, now))


@job("tell_of_trade")
def tell_of_trade(*, number: int, trade_id: int) -> None:
    with woken_for(number) as (change, posting):
        trade = posting.trades.with_details().get(pk=trade_id)
        for news in _news_of(change, trade):
            awake_at = next_awake(news.to, change.unit, change.now) if news.to else change.now
            if awake_at >= (news.useful_until or news.shift.starts_at):
                continue
            if awake_at > change.now:
                arm(trade_news_timer(trade, awake_at))
                continue
            cause = f"{trade.proposer.name} proposed a trade to {trade.asked.name}."
            tell(change, news, occasion=trade.topic, cause=cause, set_off_by=trade.proposer_id)


def _news_of(change: Change, trade: Trade) -> Iterator[News]:
    unit, mine = change.unit, trade.mine
    is_still_hers = mine.holder_id == trade.proposer_id and not mine.cancelled_at
    if trade.status == Trade.Status.PROPOSED and not _cannot_work_it(change, trade):
        yield swaps.trade_proposed(unit, trade)
    if trade.status in {Trade.Status.DECLINED, Trade.Status.CLOSED} and is_still_hers:
        yield swaps.trade_off(unit, trade)
    if trade.status in {Trade.Status.WITHDRAWN, Trade.Status.CLOSED}:
        was_offered = tried_to_tell([trade.topic, mine.topic], kind=swaps.TRADE_OFFER)
        if (
            trade.asked in people_at(was_offered).values()
            and trade.theirs.holder_id == trade.asked_id
        ):
            yield swaps.offer_of_trade_off(unit, trade)


def _cannot_work_it(change: Change, trade: Trade) -> bool:
    """A trade for a day that she has ruled out is not texted. It still shows on her Open page."""
    clock = change.unit.clock
    day = date_wished_for(trade.mine, clock)
    return wishlist_of(trade.asked, day, day).about(trade.mine, clock) == Wish.CANNOT
