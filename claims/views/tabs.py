"""The counts on the tab bar. A page that already has one supplies it, and saves the queries."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone
from django.utils.functional import SimpleLazyObject

from claims.board.needs import needs_of
from claims.cards import State, cards_for
from shiftswap.staff.access import Viewer
from shiftswap.staff.models import Access


def tabs(request: HttpRequest) -> dict[str, Any]:
    viewer: Viewer | None = getattr(request, "viewer", None)
    if viewer is None:
        return {"demo": settings.DEMO}
    now = timezone.now()
    boards = viewer.units(Access.CHARGE)
    return {
        "demo": settings.DEMO,
        "viewer": viewer,
        "boards": boards,
        "schedules_a_unit": bool(viewer.units(Access.SCHEDULER)),
        "open_count": SimpleLazyObject(
            lambda: sum(card.state == State.TAKEABLE for card in cards_for(viewer, now))
        ),
        "board_count": SimpleLazyObject(lambda: len(needs_of(boards, now))),
    }
