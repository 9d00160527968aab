"""This module lists changes to enter in the hospital's official schedule, and checks them off."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from datetime import datetime, timedelta
from itertools import zip_longest
from typing import Any

from django.db.models import QuerySet

from claims.records.differences import Difference, Line, differences_on, load_pieces
from claims.records.export import Writable, as_text
from claims.roster.models import Shift
from claims.rules.kinds import FLOOR
from claims.staff.changes import Actor, Change, changing
from claims.staff.events import CHANGES_A_SHIFT, Kind
from claims.staff.formats.local_time import Span
from claims.staff.merged import current_record
from claims.staff.models import Access, Event, Person, Unit
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.checks import CHANGED_MEANWHILE
from claims.swaps.filling.incentives import incentives_on
from claims.swaps.models import Incentive

UNDO_WINDOW = timedelta(minutes=30)
CAUSES = (CHANGES_A_SHIFT - {Kind.REJOINED, Kind.KIND_CHANGED}) | {Kind.SHIFT_ADDED}
CAUSES_SHOWN = 3
OFFICIAL = ["official_holder", "official_starts_at", "official_ends_at"]


def still_to_enter(unit: Unit) -> list[Difference]:
    """Return the differences from the official schedule.

    They are computed from the shifts, so a swap that is undone leaves the list or returns to it.
    """
    return _in_order(differences_on(unit))


def with_recent_checkoffs(unit: Unit, now: datetime) -> list[Difference]:
    """Return what is still to enter, and what was recently checked off.

    A checked card keeps its place for a while, so that no other card slides under the user's thumb.
    """
    cards = still_to_enter(unit)
    shown = {pk for card in cards for pk in card.whole_ids}
    for card in _before_checkoffs(unit.events.filter(at__gt=now - UNDO_WINDOW)):
        if shown.isdisjoint(card.whole_ids):
            cards.append(card)
            shown |= card.whole_ids
    return _in_order(cards)


def with_causes(unit: Unit, cards: list[Difference]) -> list[tuple[Difference, list[Event]]]:
    """Pair each card with the latest changes to its shifts that have not been entered yet."""
    card_of = {piece.pk: index for index, card in enumerate(cards) for piece in card.pieces}
    causes: list[list[Event]] = [[] for _ in cards]
    before_checkoff: dict[int, list[Event]] = {}
    kinds = [*CAUSES, Kind.ENTERED, Kind.UNENTERED]
    events = unit.events.about_shifts(card_of).filter(kind__in=kinds).for_reading()
    for event in events.order_by("pk") if cards else ():
        for index in {card_of[pk] for pk in event.shift_ids if pk in card_of}:
            if event.kind == Kind.UNENTERED:
                causes[index] = before_checkoff.pop(index, []) + causes[index]
            elif event.kind != Kind.ENTERED:
                causes[index].append(event)
            elif event != cards[index].checkoff:
                before_checkoff[index], causes[index] = causes[index], []
    return [(card, found[-CAUSES_SHOWN:]) for card, found in zip(cards, causes, strict=True)]


def mark_entered(*, by: Actor, shift: Shift, seen: str) -> None:
    """Record that the shift's card, as it now stands, was typed into the official schedule."""
    with changing(shift.unit_id, by=by, access=Access.CHARGE) as change:
        cards = (card for card in still_to_enter(change.unit) if shift.whole_id in card.whole_ids)
        if not (card := next(cards, None)):
            raise AlreadyDone("That shift has already been entered.")
        if seen != card.seen:
            raise Refusal(Code.CHANGED, CHANGED_MEANWHILE)
        pieces = [copy(piece) for piece in card.pieces]
        for piece in pieces:
            piece.mark_official()
        Shift.objects.bulk_update(pieces, OFFICIAL)
        wins = [won.pk for won in card.wins_to_enter]
        Incentive.objects.filter(pk__in=wins).update(is_to_enter=False)
        was, became = _official_state(card.pieces), _official_state(pieces)
        facts = {"was": was, "became": became, "wins": wins}
        _record(change, Kind.ENTERED, card, facts)


def record_as_entered(
    change: Change, whole_id: int, described: Mapping[int, tuple[int, Span]]
) -> None:
    """Record that the official schedule has these holders and hours, by piece id.

    This applies no matter what has happened to the shift since.
    """
    pieces = load_pieces([whole_id])
    was = _official_state(pieces)
    for piece in pieces:
        piece.official_holder_id = None
        if piece.pk in described:
            piece.official_holder_id, hours = described[piece.pk]
            piece.official_starts_at, piece.official_ends_at = hours
    if (became := _official_state(pieces)) != was:
        Shift.objects.bulk_update(pieces, OFFICIAL)
        spans = [Span.read(stored[1:]) for stored in [*was.values(), *became.values()]]
        extent = Span(min(span.starts_at for span in spans), max(span.ends_at for span in spans))
        change.record(Kind.ENTERED, extent, shift_id=whole_id, facts={"was": was, "became": became})


def undo_checkoff(*, by: Actor, shift: Shift) -> None:
    with changing(shift.unit_id, by=by, access=Access.CHARGE) as change:
        checkoffs = change.unit.events.filter(shift_id=shift.whole_id)
        if not (before := next(_before_checkoffs(checkoffs), None)):
            raise Refusal(Code.CHANGED, CHANGED_MEANWHILE)
        Shift.objects.bulk_update(before.pieces, OFFICIAL)
        wins = [won.pk for won in before.wins_to_enter]
        Incentive.objects.filter(pk__in=wins).update(is_to_enter=True)
        _record(change, Kind.UNENTERED, before, {})


def _record(change: Change, kind: Kind, card: Difference, facts: Mapping[str, Any]) -> None:
    others = sorted(card.whole_ids - {card.shift.pk})
    change.record(kind, card.hours, shift_id=card.shift.pk, other_shift_ids=others, facts=facts)


def _in_order(differences: Iterable[Difference]) -> list[Difference]:
    real = [difference for difference in differences if difference.lines]
    return sorted(real, key=lambda difference: (difference.hours.starts_at, difference.shift.pk))


def _official_state(pieces: list[Shift]) -> dict[str, list[Any]]:
    """Return what the official schedule has for these pieces, in the form that an event stores."""
    return {
        str(piece.pk): [piece.official_holder_id, *Span(start, end).stored()]
        for piece in pieces
        if piece.official_holder_id
        and (start := piece.official_starts_at)
        and (end := piece.official_ends_at)
    }


def _before_checkoffs(events: QuerySet[Event]) -> Iterator[Difference]:
    """Yield the cards that these events checked off, as they were before, latest first.

    A card is left out if its shifts or the official schedule have changed since.
    """
    entered = events.filter(kind=Kind.ENTERED, facts__isnull=False)
    latest = entered.order_by("shift_id", "-pk").distinct("shift_id")
    checkoffs = sorted(latest, key=lambda event: -event.pk)
    pieces = load_pieces([pk for event in checkoffs for pk in event.shift_ids])
    incentives = incentives_on(pieces)
    states = [(event.facts["was"], event.facts["became"]) for event in checkoffs if event.facts]
    named = {stored[0] for pair in states for state in pair for stored in state.values()}
    records = Person.objects.filter(pk__in=named).select_related("merged_into")
    people = {record.pk: current_record(record) for record in records}

    def as_stored(piece: Shift, state: Mapping[str, list[Any]]) -> Shift:
        piece = copy(piece)
        piece.official_holder = None
        if stored := state.get(str(piece.pk)):
            piece.official_holder = people[stored[0]]
            piece.official_starts_at, piece.official_ends_at = Span.read(stored[1:])
        return piece

    for checkoff, (was, became) in zip(checkoffs, states, strict=True):
        own = [piece for piece in pieces if piece.whole_id in checkoff.shift_ids]
        expected = _official_state([as_stored(piece, became) for piece in own])
        if Difference(own).lines or _official_state(own) != expected:
            continue
        won = [incentive for pk in checkoff.shift_ids for incentive in incentives[pk]]
        for share in won:
            share.won.is_to_enter |= share.won.pk in (checkoff.facts or {}).get("wins", ())
        before = Difference([as_stored(piece, was) for piece in own], checkoff, won)
        if before.lines:
            yield before


def write_differences(unit: Unit, out: Writable) -> None:
    def cells(line: Line | None) -> list[str]:
        if line is None:
            return ["", "", ""]
        times = (unit.clock.local(moment).isoformat() for moment in line.hours)
        return [as_text(line.person.name), *times]

    writer = csv.writer(out, lineterminator="\n")
    # A unit that has never had an incentive or another kind of shift keeps its columns.
    differences = still_to_enter(unit)
    has_had_incentive = (
        any(difference.incentives for difference in differences) or unit.incentives.exists()
    )
    extra_columns = ["incentive", "amount"] if has_had_incentive else []
    change_columns = ["was_name", "was_start", "was_end", "name", "start", "end"]
    has_kinds = unit.shifts.exclude(kind=FLOOR).exists()
    writer.writerow(["id", "role", *change_columns, *extra_columns, *["kind"] * has_kinds])
    for difference in differences:
        for removal, addition, shift in _rows(difference):
            won = difference.incentive_on(addition)
            extra = [as_text(won.label), f"{won.amount:.2f}"] if won else [""] * len(extra_columns)
            extra += [shift.kind] * has_kinds
            writer.writerow(
                [shift.pk, as_text(shift.role.name), *cells(removal), *cells(addition), *extra]
            )


def _rows(difference: Difference) -> list[tuple[Line | None, Line | None, Shift]]:
    """Pair removals with additions. A removal shares a row with the piece that kept its id."""
    shift_of = {line: difference.shift_of(line) for line in difference.lines}
    removals = sorted(difference.removals, key=lambda line: shift_of[line].whole_id)
    additions = sorted(difference.additions, key=lambda line: shift_of[line].pk)
    pairs = sorted(zip_longest(removals, additions), key=lambda row: (row[1] or row[0]).hours)
    return [(removal, addition, shift_of[addition or removal]) for removal, addition in pairs]
