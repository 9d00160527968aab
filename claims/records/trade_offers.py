"""The trades that one nurse has proposed or been asked about."""

from collections.abc import Collection
from datetime import datetime

from django.db.models import Q

from claims.staff.viewer import Viewer
from claims.swaps.models import Trade, TradeQuerySet


def trades_of(viewer: Viewer, now: datetime) -> list[Trade]:
    """Those that can still happen."""
    hers = _hers(viewer).proposed()
    if not hers.exists():  # she seldom has any, and the query below is costly even to build
        return []
    return _in_full(viewer, hers.filter(mine__starts_at__gt=now, theirs__starts_at__gt=now))


def settled_trades(viewer: Viewer, ids: Collection[int]) -> list[tuple[Trade, str]]:
    """Each with a word for how it ended."""
    found = _in_full(viewer, _hers(viewer).filter(pk__in=ids)) if ids else []
    return [(trade, outcome_of_trade(trade)) for trade in found]


def outcome_of_trade(trade: Trade) -> str:
    if trade.status != Trade.Status.AGREED:
        return "Off"
    claims = trade.posting.claims.filter(in_return__in=[trade.mine_id, trade.theirs_id])
    status = claims.order_by("pk").values_list("status", flat=True).last()
    return {"held": "Traded", "pending": "Waiting for approval"}.get(status or "", "Off")


def _hers(viewer: Viewer) -> TradeQuerySet:
    return Trade.objects.filter(Q(proposer=viewer.person) | Q(asked=viewer.person))


def _in_full(viewer: Viewer, trades: TradeQuerySet) -> list[Trade]:
    on_her_units = trades.filter(mine__unit__in=list(viewer.memberships))
    return list(on_her_units.with_details().select_related("mine__unit").order_by("pk"))
