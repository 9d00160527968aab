"""This module writes the answer to SHIFTS, which says how many shifts did not fit."""

from datetime import datetime

from django.conf import settings
from django.db.models import Q

from claims.records.nurse.card import State
from claims.records.nurse.cards import cards_for
from claims.records.nurse.own_shifts import on_standby, standing_bids
from claims.staff.models import Unit
from claims.staff.texting import ROOM_IN_TWO_SEGMENTS, short
from claims.staff.viewer import Viewer
from claims.swaps.models import Claim
from claims.swaps.texts import when

MOST_LISTED = 6


def describe_next_shifts(viewer: Viewer, now: datetime) -> str:
    person = viewer.person
    upcoming = person.shifts.standing().filter(ends_at__gt=now).select_related("unit")
    shifts = [
        when(shift.unit, shift) + _unit_suffix(viewer, shift.unit)
        for shift in upcoming.order_by("starts_at")
    ]
    standby = [
        when(period.unit, period) + _unit_suffix(viewer, period.unit)
        for period in on_standby(viewer, now)
    ]
    bids = [when(bid.posting.unit, bid.posting) for bid in standing_bids(viewer, now)]
    would_work = Q(taker=person) | Q(posting__giver=person, in_return__isnull=False)
    requests = Claim.objects.pending().filter(would_work, lapses_at__gt=now).order_by("starts_at")
    waiting = [
        when(claim.posting.unit, claim if claim.taker_id == person.pk else claim.in_return or claim)
        for claim in requests.select_related("posting__unit", "in_return")
    ]
    offers = [
        f"{card.unit.clock.dated_span(*card.hours, dash='-')}"
        f"{f' on {short(card.unit.name)}' if card.is_elsewhere else ''} TAKE {card.posting.number}"
        for card in cards_for(viewer, now)
        if card.state == State.TAKEABLE
    ]

    def listing(limit: int) -> str:
        sentences = [
            f"you work {_join_up_to(shifts, limit)}." if shifts else "you have no shifts listed.",
            f"On standby: {_join_up_to(standby, limit)}." if standby else "",
            f"Needs approval, not yours yet: {_join_up_to(waiting, limit)}." if waiting else "",
            f"Hand up, not yours yet: {_join_up_to(bids, limit)}." if bids else "",
            f"Open: {_join_up_to(offers, limit)}." if offers else "Nothing is open to you.",
            f"All: {settings.PUBLIC_URL}"
            if max(map(len, [shifts, standby, waiting, bids, offers])) > limit
            else "",
        ]
        return " ".join(filter(None, sentences))

    listings = (listing(limit) for limit in range(MOST_LISTED, 1, -1))
    return next((text for text in listings if len(text) <= ROOM_IN_TWO_SEGMENTS), listing(1))


def _unit_suffix(viewer: Viewer, unit: Unit) -> str:
    """Name the unit unless it is the viewer's first unit, which the text comes from."""
    return "" if unit == viewer.own_units[0] else f" on {short(unit.name)}"


def _join_up_to(items: list[str], limit: int) -> str:
    more = len(items) - limit
    return "; ".join(items[:limit]) + (f" and {more} more" if more > 0 else "")
