"""These texts say that a trade has been offered or called off."""

from django.conf import settings

from claims.staff.models import Unit
from claims.staff.texting import short
from claims.swaps.models import Trade
from claims.swaps.texts import News, when
from notifications.terms import Importance

TRADE_OFFER, TRADE_OFF, TRADE_OFFER_OFF = "trade offer", "trade off", "trade offer off"


def trade_proposed(unit: Unit, trade: Trade) -> News:
    says = (
        f"{short(trade.proposer.name)} offers you {when(unit, trade.mine)} for your "
        f"{when(unit, trade.theirs)}. Nothing changes unless you accept"
    )
    until = min(trade.mine.starts_at, trade.theirs.starts_at)
    return News(
        trade.asked,
        trade.mine,
        TRADE_OFFER,
        says,
        Importance.ROUTINE,
        until,
        topic=trade.topic,
        by_text=f" at {settings.PUBLIC_URL}",
    )


def trade_off(unit: Unit, trade: Trade) -> News:
    name, hours = short(trade.asked.name), when(unit, trade.mine)
    says = f"Your trade with {name} did not go through. {hours} is still yours."
    return News(
        trade.proposer, trade.mine, TRADE_OFF, says, Importance.ROUTINE, trade.mine.starts_at
    )


def trade_offer_off(unit: Unit, trade: Trade) -> News:
    name, hours = short(trade.proposer.name), when(unit, trade.theirs)
    says = f"{name}'s trade offer for your {hours} has ended. You don't need to answer."
    until = trade.theirs.starts_at
    return News(
        trade.asked,
        trade.theirs,
        TRADE_OFFER_OFF,
        says,
        Importance.ROUTINE,
        until,
        topic=trade.topic,
    )
