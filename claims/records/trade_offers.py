"""The trades that one nurse has proposed or been asked about."""

from collections.abc import Collection
from datetime import datetime

from django.db.models import Q

from claims.staff.viewer import Viewer
from claims.swaps.models import Trade, TradeQuerySet
from notifications.built_once import built_once


def trades_of(viewer: Viewer, now: datetime) -> list[Trade]:
    """Those that can still happen."""
    return _proposed(viewer.person.pk, set(viewer.memberships), now)


def settled_trades(viewer: Viewer, ids: Collection[int]) -> list[tuple[Trade, str]]:
    """Each with a word for how it ended."""
    found = _hers(viewer.person.pk, set(viewer.memberships)).filter(pk__in=ids) if ids else ()
    return [(trade, outcome_of_trade(trade)) for trade in found]


def outcome_of_trade(trade: Trade) -> str:
    if trade.status != Trade.Status.AGREED:
        return "Off"
    claims = trade.posting.claims.filter(in_return__in=[trade.mine_id, trade.theirs_id])
    status = claims.order_by("pk").values_list("status", flat=True).last()
    return {"held": "Traded", "pending": "Waiting for approval"}.get(status or "", "Off")


@built_once
def _proposed(me: int, units: set[int], now: datetime) -> TradeQuerySet:
    return _hers(me, units).proposed().filter(mine__starts_at__gt=now, theirs__starts_at__gt=now)


def _hers(me: int, units: set[int]) -> TradeQuerySet:
    hers = Trade.objects.filter(Q(proposer=me) | Q(asked=me), mine__unit__in=units)
    return hers.with_details().select_related("mine__unit").order_by("pk")
