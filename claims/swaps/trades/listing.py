"""These queries list the trades that a nurse has proposed or been offered."""

from collections.abc import Collection
from datetime import datetime

from claims.staff.viewer import Viewer
from claims.swaps.models import Trade


def trades_of(viewer: Viewer, now: datetime) -> list[Trade]:
    """Return the viewer's proposed trades that can still happen."""
    proposed = Trade.objects.involving(viewer.person).proposed().values_list("pk", flat=True)
    trades = _load_with_details(viewer, list(proposed))
    return [trade for trade in trades if now < min(trade.mine.starts_at, trade.theirs.starts_at)]


def settled_trades(viewer: Viewer, ids: Collection[int]) -> list[tuple[Trade, str]]:
    """Return these trades, each with a label that says how it ended."""
    return [(trade, outcome_of_trade(trade)) for trade in _load_with_details(viewer, ids)]


def outcome_of_trade(trade: Trade) -> str:
    if trade.status != Trade.Status.AGREED:
        return "Not traded"
    claims = trade.posting.claims.filter(in_return__in=[trade.mine_id, trade.theirs_id])
    status = claims.order_by("pk").values_list("status", flat=True).last()
    return {"held": "Traded", "pending": "Waiting for approval"}.get(status or "", "Not traded")


def _load_with_details(viewer: Viewer, ids: Collection[int]) -> list[Trade]:
    if not ids:  # Most nurses have no trades, and this query joins many tables.
        return []
    trades = Trade.objects.involving(viewer.person).filter(
        pk__in=ids, mine__unit__in=list(viewer.memberships)
    )
    return list(trades.with_details().select_related("mine__unit").order_by("pk"))
