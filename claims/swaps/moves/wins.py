"""An incentive that was won ends when its hours change hands, and follows them to new times."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any

from claims.roster.models import Shift
from claims.staff.changes import Change
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span
from claims.swaps.filling.incentives import incentives_on
from claims.swaps.models import Incentive, Portion
from claims.swaps.moves.move import Move

STORED_FIELDS = ["unit_id", "whole_id", "is_to_enter"]

StoredWins = dict[Move, list[dict[str, Any]]]


def end_wins(change: Change, moves: Sequence[Move]) -> StoredWins:
    """Take the shares for the hours that are about to move out of their winners' incentives.

    Return those shares as an event stores them. An undo passes them back as `Move.wins`.
    """
    sides = [(move, shift, hours) for move in moves for shift, hours in _sides_of(move)]
    shares = incentives_on(shift for _, shift, _ in sides)
    lost: dict[Incentive, list[Portion]] = defaultdict(list)
    stored: StoredWins = defaultdict(list)
    new: list[Incentive] = []
    for move, shift, hours in sides:
        is_retime = move.to == move.shift.holder
        for share in shares[shift.whole_id]:
            won, portion = share.won, share.given_up_with(hours)
            # A nurse who was floated here keeps their own unit's incentive while they work.
            is_kept = won.whole_id != shift.whole_id and (is_retime or move.why == Kind.FLOAT_OFF)
            if not portion or is_kept or won.person_id != shift.holder_id:
                continue
            lost[won].append(portion)
            fields = {name: getattr(won, name) for name in STORED_FIELDS}
            stored[move].append({"on": shift.whole_id, "share": portion.stored(), **fields})
            if is_retime and move.new_hours and not change.is_undo:
                new += _copies(won, [_at_new_times(portion, hours, move.new_hours)])
    for won, portions in lost.items():
        new += _copies(won, list(map(won.portion.within, Span.of(won).without(*portions))))
    Incentive.objects.filter(pk__in=[won.pk for won in lost]).delete()
    Incentive.objects.bulk_create(new)
    return stored


def restore_wins(moves: Sequence[Move]) -> None:
    Incentive.objects.bulk_create(won for move in moves for won in _restored_by(move))


def _sides_of(move: Move) -> Iterator[tuple[Shift, Span]]:
    """Yield the hours that change hands or times. A move with no event converts a time zone."""
    if move.why and move.shift.pk and (move.to != move.shift.holder or move.new_hours):
        yield move.shift, move.hours
    if move.in_return:
        yield move.in_return, Span.of(move.in_return)


def _restored_by(move: Move) -> Iterator[Incentive]:
    for stored in move.wins:
        portion = Portion.read(stored["share"]).within(move.new_hours or move.hours)
        if portion and move.to and stored["on"] == move.shift.whole_id:
            fields = {name: stored[name] for name in STORED_FIELDS}
            yield Incentive(person=move.to, **fields, **portion._asdict())


def _at_new_times(portion: Portion, was: Span, now_is: Span) -> Portion | None:
    """Move a share with a shift that was moved. A shift that only grew or shrank has not moved."""
    if not (was.covers(now_is) or now_is.covers(was)):
        by = min(now_is.starts_at - was.starts_at, now_is.ends_at - was.ends_at, key=abs)
        portion = portion._replace(starts_at=portion.starts_at + by, ends_at=portion.ends_at + by)
    return portion.within(now_is)


def _copies(won: Incentive, portions: Sequence[Portion | None]) -> Iterator[Incentive]:
    for portion in filter(None, portions):
        new = copy(won)
        new.pk, (new.starts_at, new.ends_at, new.label, new.amount) = None, portion
        yield new
