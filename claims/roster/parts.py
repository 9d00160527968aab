"""These functions list the parts of a shift that can be claimed, split shifts and rejoin pieces."""

from collections.abc import Iterable
from copy import copy
from datetime import datetime, timedelta
from math import ceil

from claims.roster.models import LONGEST_SHIFT, Shift
from claims.staff.formats.local_time import Hours, Span
from claims.staff.formats.local_time import hours as in_hours
from claims.staff.refusals import Code, Refusal

HOUR = timedelta(hours=1)
SHORTEST_PART = HOUR


def remaining_hours(hours: Hours, now: datetime) -> Span:
    """Return these hours without the minutes that have passed. The hours must not be over."""
    return Span(max(hours.starts_at, now.replace(second=0, microsecond=0)), hours.ends_at)


def remaining_or_all(hours: Hours, now: datetime) -> Span:
    """Return the hours that remain, or all of them if they are over."""
    return remaining_hours(hours, now) if now < hours.ends_at else Span.of(hours)


def shortest_part(shift: Shift) -> timedelta:
    """Return the minimum length of a part, which must exceed the handover that it inherits."""
    return max(SHORTEST_PART, shift.ends_at - shift.busy_until + timedelta(minutes=1))


def parts_of(
    shift: Shift, whole: Hours, now: datetime | None = None
) -> tuple[list[Span], list[Span]]:
    """Return the first parts and the last parts that someone could ask for.

    Each part is a whole number of hours long, or leaves a whole number of hours. If `now` is given,
    only cuts in the future count.
    """
    start, end, least = whole.starts_at, whole.ends_at, shortest_part(shift)
    lengths = [count * HOUR for count in range(1, (end - start) // HOUR + 1)]
    cuts = {start + length for length in lengths} | {end - length for length in lengths}
    fitting = sorted(cut for cut in cuts if start + least <= cut <= end - least)
    ahead = [cut for cut in fitting if not now or cut > now]
    first_part_ends = [cut for cut in ahead if not now or cut >= now + least or now < start]
    first_parts = [Span(start, cut) for cut in first_part_ends]
    return first_parts, [Span(cut, end) for cut in reversed(ahead)]


def can_be_split(shift: Shift, whole: Hours, now: datetime) -> bool:
    least = shortest_part(shift)
    return max(whole.starts_at + least, now + timedelta.resolution) <= whole.ends_at - least


def require_part(shift: Shift, whole: Hours, part: Hours) -> None:
    at_an_end = part.starts_at == whole.starts_at or part.ends_at == whole.ends_at
    if not (at_an_end and Span.of(whole).covers(part) and part.starts_at < part.ends_at):
        raise Refusal(
            Code.BAD_INPUT, "Choose either the first hours or the last hours of the shift."
        )
    require_long_enough_pieces(shift, whole, part)


def require_long_enough_pieces(shift: Shift, whole: Hours, part: Hours) -> None:
    """Refuse a split that would make any piece shorter than the minimum."""
    rest, least = Span.of(whole).without(part), shortest_part(shift)
    if rest and min(span.length for span in [Span.of(part), *rest]) < least:
        raise Refusal(
            Code.BAD_INPUT, f"Each part of the shift must be at least {in_hours(least, ceil)}."
        )


def split_shift(shift: Shift, part: Span) -> list[Shift]:
    """Shrink the shift to `part`, and return the rest as new shifts. Nothing is saved."""
    whole, spans = shift.slot, Span.of(shift).without(part)
    if not spans:
        return []
    shift.piece_of = shift.whole_id
    rest = [copy(shift) for _ in spans]
    for piece in rest:
        piece.pk, piece._state.adding = None, True
        piece.official_holder = piece.official_starts_at = piece.official_ends_at = None
    for piece, span in zip([shift, *rest], [part, *spans], strict=True):
        piece.starts_at, piece.ends_at = span
        piece.busy_until = whole.part(*span).busy_until
    return rest


def joinable_runs(pieces: Iterable[Shift]) -> list[list[Shift]]:
    """Return each run of two or more adjacent pieces of one shift that have the same holder."""

    def likeness(piece: Shift) -> tuple[int, int, int, str, list[str]]:
        return piece.whole_id, piece.holder_id or 0, piece.role_id, piece.kind, piece.requires

    runs: list[list[Shift]] = []
    for piece in sorted(pieces, key=lambda piece: (likeness(piece), piece.starts_at)):
        run = runs[-1] if runs else [piece]
        continues_run = likeness(run[-1]) == likeness(piece) and run[-1].ends_at == piece.starts_at
        if continues_run and piece.ends_at - run[0].starts_at <= LONGEST_SHIFT:
            run.append(piece)
        else:
            runs.append([piece])
    return [run for run in runs if len(run) > 1]


def join_pieces(run: list[Shift], now: datetime) -> Shift:
    """Extend the piece with the lowest id over the whole run, and return it. Nothing is saved."""
    kept = min(run, key=lambda piece: piece.pk)
    allowance = max(piece.ends_at - piece.busy_until for piece in run)
    kept.starts_at, kept.ends_at = run[0].starts_at, run[-1].ends_at
    kept.busy_until = kept.ends_at - allowance
    for piece in run:
        if piece.holder_id and piece.made_charge_id == piece.holder_id:
            kept.made_charge_id = piece.holder_id
        if piece != kept:
            piece.joined_into, piece.cancelled_at = kept, now
    return kept


def pieces_within(pieces: Iterable[Shift], hours: Span) -> list[tuple[Shift, Span]]:
    """Divide some hours among these pieces, in order.

    Canceled pieces can overlap each other, and then the hours go to the one canceled last.
    """
    found: list[tuple[Shift, Span]] = []
    for piece in sorted(pieces, key=lambda piece: piece.cancelled_at or piece.starts_at)[::-1]:
        free = hours.without(*(span for _, span in found))
        found += [(piece, part) for span in free if (part := span.within(piece))][:1]
    return sorted(found, key=lambda pair: pair[1])
