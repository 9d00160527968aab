"""The answer to SHIFTS. It says how many it leaves out."""

from datetime import datetime

from django.conf import settings
from django.db.models import Q

from claims.records.nurse.card import State
from claims.records.nurse.cards import cards_for
from claims.records.nurse.own_shifts import hands_up, on_standby
from claims.staff.models import Unit
from claims.staff.texting import ROOM_IN_TWO_SEGMENTS, short
from claims.staff.viewer import Viewer
from claims.swaps.models import Claim
from claims.swaps.texts import when

MOST_LISTED = 6


def her_shifts(viewer: Viewer, now: datetime) -> str:
    me = viewer.person
    coming = me.shifts.standing().filter(ends_at__gt=now).select_related("unit")
    works = [
        when(shift.unit, shift) + _where(viewer, shift.unit)
        for shift in coming.order_by("starts_at")
    ]
    standby = [when(one.unit, one) + _where(viewer, one.unit) for one in on_standby(viewer, now)]
    hands = [when(one.posting.unit, one.posting) for one in hands_up(viewer, now)]
    hers = Q(taker=me) | Q(posting__giver=me, in_return__isnull=False)
    requests = Claim.objects.pending().filter(hers, lapses_at__gt=now).order_by("starts_at")
    waiting = [
        when(one.posting.unit, one if one.taker_id == me.pk else one.in_return or one)
        for one in requests.select_related("posting__unit", "in_return")
    ]
    offers = [
        f"{card.unit.clock.dated_span(*card.hours, dash='-')}"
        f"{f' on {short(card.unit.name)}' if card.is_elsewhere else ''} TAKE {card.posting.number}"
        for card in cards_for(viewer, now)
        if card.state == State.TAKEABLE
    ]

    def listing(most: int) -> str:
        says = [
            f"you work {_some(works, most)}." if works else "you have no shifts listed.",
            f"On standby: {_some(standby, most)}." if standby else "",
            f"Needs approval, not yours yet: {_some(waiting, most)}." if waiting else "",
            f"Hand up, not yours yet: {_some(hands, most)}." if hands else "",
            f"Open: {_some(offers, most)}." if offers else "Nothing is open to you.",
            f"All: {settings.PUBLIC_URL}"
            if max(map(len, [works, standby, waiting, hands, offers])) > most
            else "",
        ]
        return " ".join(filter(None, says))

    listings = (listing(most) for most in range(MOST_LISTED, 1, -1))
    return next((says for says in listings if len(says) <= ROOM_IN_TWO_SEGMENTS), listing(1))


def _where(viewer: Viewer, unit: Unit) -> str:
    """The text is from her first unit, so a shift on any other is named."""
    return "" if unit == viewer.own_units[0] else f" on {short(unit.name)}"


def _some(items: list[str], most: int) -> str:
    more = len(items) - most
    return "; ".join(items[:most]) + (f" and {more} more" if more > 0 else "")
