"""This module supplies the tab bar and its counts.

A page that has already computed a count supplies it, which saves the queries. The Open count runs
the rules on every posting, so only the pages that run them anyway supply it. On other pages,
static/open-count.js shows the last known count, and asks again once it may have changed.
"""

from collections.abc import Callable, Iterable
from hashlib import sha256
from typing import Any

from django.conf import settings
from django.core.cache import caches
from django.http import HttpRequest
from django.utils import timezone
from django.utils.functional import SimpleLazyObject

from claims.records.attention import Attention
from claims.records.nurse.card import Card, State
from claims.staff.models import Access, Unit
from claims.staff.viewer import Viewer
from claims.swaps.models import Trade
from shiftswap.web.live import freshness_for
from shiftswap.web.side_bar import sections_for
from shiftswap.web.signin.sessions import is_shared_computer, push_record_here


def tabs(request: HttpRequest) -> dict[str, Any]:
    viewer: Viewer | None = getattr(request, "viewer", None)
    installation: dict[str, Any] = {
        "demo": settings.DEMO,
        "has_sign_on": bool(settings.OIDC_ISSUER),
    }
    if is_shared_computer(request) and request.user.is_authenticated:
        seconds_left = request.session.get_expiry_age()
        installation["shared_session"] = {"person": request.user, "seconds_left": seconds_left}
    if viewer is None:
        return installation
    now = timezone.now()
    boards, current_unit = viewer.units(Access.CHARGE), getattr(request, "unit", None)
    # The House page has the other units' counts.
    own_boards = [
        member.unit for member in viewer.memberships.values() if member.access >= Access.CHARGE
    ]
    # On a unit's page the tab leads to that unit's board, and appears under the unit's name.
    counted_units = [current_unit] if current_unit and current_unit in boards else own_boards

    def count_on(units: list[Unit]) -> object:
        return _cached_count(
            f"board {[unit.pk for unit in units]}", viewer, Attention(units, now).count
        )

    return installation | {
        "viewer": viewer,
        "on_own_phone": not is_shared_computer(request),
        "push_here": SimpleLazyObject(lambda: push_record_here(request)),
        "boards": boards,
        "sections": sections_for(viewer, current_unit),
        "tabs_freshness": lambda: freshness_for(viewer),
        "board_count": count_on(counted_units) if counted_units else 0,
        "counts_by_board": lambda: [(unit, count_on([unit])) for unit in boards],
    }


def _cached_count(tab: str, viewer: Viewer, count: Callable[[], int]) -> object:
    """Cache a count from page to page, since it can cost more than the page that shows it."""
    # The key names each of the viewer's units, so it is hashed to keep it short.
    key = sha256(f"{tab}:{viewer.person.pk}:{freshness_for(viewer)}".encode()).hexdigest()
    return SimpleLazyObject(lambda: caches["local"].get_or_set(key, count))


def count_open(viewer: Viewer, cards: Iterable[Card], trades: Iterable[Trade]) -> int:
    takeable = sum(card.state in {State.TAKEABLE, State.FOR_TRADE} for card in cards)
    return takeable + sum(trade.asked == viewer.person for trade in trades)
