"""The trades that one nurse has proposed or been asked about."""

from collections.abc import Collection
from datetime import datetime

from django.db.models import Q

from claims.staff.viewer import Viewer
from claims.swaps.models import Trade, TradeQuerySet


def trades_of(viewer: Viewer, now: datetime) -> list[Trade]:
    """Those that can still happen."""
    proposed = _hers(viewer.person.pk).proposed().values_list("pk", flat=True)
    trades = _in_full(viewer, list(proposed))
    return [trade for trade in trades if now < min(trade.mine.starts_at, trade.theirs.starts_at)]


def settled_trades(viewer: Viewer, ids: Collection[int]) -> list[tuple[Trade, str]]:
    """Each with a word for how it ended."""
    return [(trade, outcome_of_trade(trade)) for trade in _in_full(viewer, ids)]


def outcome_of_trade(trade: Trade) -> str:
    if trade.status != Trade.Status.AGREED:
        return "Off"
    claims = trade.posting.claims.filter(in_return__in=[trade.mine_id, trade.theirs_id])
    status = claims.order_by("pk").values_list("status", flat=True).last()
    return {"held": "Traded", "pending": "Waiting for approval"}.get(status or "", "Off")


def _hers(me: int) -> TradeQuerySet:
    return Trade.objects.filter(Q(proposer=me) | Q(asked=me))


def _in_full(viewer: Viewer, ids: Collection[int]) -> list[Trade]:
    if not ids:  # she seldom has any, and this query is a wide one
        return []
    hers = _hers(viewer.person.pk).filter(pk__in=ids, mine__unit__in=list(viewer.memberships))
    return list(hers.with_details().select_related("mine__unit").order_by("pk"))
