"""This module writes the answer to SHIFTS, which says how many shifts did not fit."""

from datetime import datetime
from typing import NamedTuple

from django.conf import settings
from django.db.models import Q

from claims.records.nurse.card import State
from claims.records.nurse.cards import cards_for
from claims.records.nurse.own_shifts import standing_bids
from claims.rules.kinds import ON_CALL, kind_note, note_on_kind
from claims.staff.formats.local_time import DatedHours, Hours, LocalClock, Span, Work
from claims.staff.models import Unit
from claims.staff.texting import ROOM_IN_TWO_SEGMENTS, short
from claims.staff.viewer import Viewer
from claims.swaps.models import Claim, Posting
from claims.swaps.texts import when

MOST_LISTED = 6


class Item(NamedTuple):
    says: str
    note: str = ""  # a sentence for the end of the text, if the hours start after their workday


def describe_next_shifts(viewer: Viewer, now: datetime) -> str:
    person = viewer.person
    upcoming = person.shifts.standing().filter(ends_at__gt=now).order_by("starts_at")
    upcoming = upcoming.select_related("unit")
    shifts = [
        _item(shift.unit.clock, shift, _unit_suffix(viewer, shift.unit))
        for shift in upcoming
        if shift.kind != ON_CALL
    ]
    on_call = [
        Item(when(shift.unit, Span.of(shift)) + _unit_suffix(viewer, shift.unit))
        for shift in upcoming
        if shift.kind == ON_CALL
    ]
    bids = [_posted_item(bid.posting, bid.posting) for bid in standing_bids(viewer, now)]
    would_work = Q(taker=person) | Q(posting__giver=person, in_return__isnull=False)
    requests = Claim.objects.pending().filter(would_work, lapses_at__gt=now).order_by("starts_at")
    waiting = [
        _item(claim.posting.unit.clock, claim.in_return)
        if claim.in_return and claim.taker_id != person.pk
        else _posted_item(claim.posting, claim)
        for claim in requests.select_related("posting__unit", "posting__shift", "in_return")
    ]
    offers = [
        _item(
            card.unit.clock,
            card.work,
            f"{note_on_kind(card.posting.kind)}"
            f"{f' on {short(card.unit.name)}' if card.is_elsewhere else ''} "
            f"TAKE {card.posting.number}",
        )
        for card in cards_for(viewer, now)
        if card.state == State.TAKEABLE
    ]
    lists = [shifts, on_call, waiting, bids, offers]

    def listing(limit: int, *, with_notes: bool = True) -> str:
        notes = [item.note for items in lists for item in items[:limit]] if with_notes else []
        sentences = [
            f"You work {_join_up_to(shifts, limit)}." if shifts else "",
            "" if shifts or on_call else "You have no shifts listed.",
            f"On call: {_join_up_to(on_call, limit)}." if on_call else "",
            f"Needs approval, not yours yet: {_join_up_to(waiting, limit)}." if waiting else "",
            f"You bid, not yours yet: {_join_up_to(bids, limit)}." if bids else "",
            f"Open: {_join_up_to(offers, limit)}."
            if offers
            else "No open shifts for you right now.",
            *dict.fromkeys(notes),
            f"All: {settings.PUBLIC_URL}" if max(map(len, lists)) > limit else "",
        ]
        return " ".join(filter(None, sentences))

    listings = (listing(limit) for limit in range(MOST_LISTED, 0, -1))
    fitting = (text for text in listings if len(text) <= ROOM_IN_TWO_SEGMENTS)
    return next(fitting, listing(1, with_notes=False))


def _item(clock: LocalClock, work: DatedHours, suffix: str = "") -> Item:
    start, whole = work.starts_at, clock.part_of(work)
    note = whole and f"{clock.weekday(start)} {clock.time(start)} is part of {whole}."
    return Item(clock.dated_span(start, work.ends_at, dash="-") + kind_note(work) + suffix, note)


def _posted_item(posting: Posting, hours: Hours) -> Item:
    return _item(posting.unit.clock, Work.of(hours, posting.shift.workday), kind_note(posting))


def _unit_suffix(viewer: Viewer, unit: Unit) -> str:
    """Name the unit unless it is the viewer's first unit, which the text comes from."""
    return "" if unit == viewer.own_units[0] else f" on {short(unit.name)}"


def _join_up_to(items: list[Item], limit: int) -> str:
    more = len(items) - limit
    listed = "; ".join(item.says for item in items[:limit])
    return f"{listed} and {more} more" if more > 0 else listed
