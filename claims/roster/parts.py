"""Cutting a shift, so that part of it can change hands."""

from collections.abc import Iterator
from copy import copy
from datetime import datetime, timedelta

from claims.roster.models import Shift
from claims.staff.clockface import Hours, Span
from claims.staff.clockface import hours as in_hours
from claims.staff.refusals import Code, Refusal

SHORTEST_PART = timedelta(hours=1)


def shortest_part(shift: Shift) -> timedelta:
    """A part keeps the whole's handover allowance, so it must be longer than that."""
    return max(SHORTEST_PART, shift.ends_at - shift.busy_until + timedelta(minutes=1))


def parts_of(shift: Shift, whole: Hours) -> tuple[list[Span], list[Span]]:
    """The first hours and the last hours that could be asked for, cut on each hour."""
    start, end, cuts = whole.starts_at, whole.ends_at, list(_cuts(shift, whole))
    return [Span(start, cut) for cut in cuts], [Span(cut, end) for cut in reversed(cuts)]


def can_be_split(shift: Shift, whole: Hours) -> bool:
    return any(_cuts(shift, whole))


def _cuts(shift: Shift, whole: Hours) -> Iterator[datetime]:
    start, end, least = whole.starts_at, whole.ends_at, shortest_part(shift)
    cuts = (start + timedelta(hours=count) for count in range(1, 27))
    return (cut for cut in cuts if start + least <= cut <= end - least)


def require_part(shift: Shift, whole: Hours, part: Hours) -> None:
    if Span.of(part) == Span.of(whole):
        return
    inside = whole.starts_at <= part.starts_at < part.ends_at <= whole.ends_at
    if not inside or (part.starts_at != whole.starts_at and part.ends_at != whole.ends_at):
        raise Refusal(Code.BAD_INPUT, "A part must be the first or the last hours.")
    length, least = part.ends_at - part.starts_at, shortest_part(shift)
    if min(length, whole.ends_at - whole.starts_at - length) < least:
        raise Refusal(
            Code.BAD_INPUT, f"The part, and what is left, must each be at least {in_hours(least)}."
        )


def split_shift(shift: Shift, part: Hours) -> list[Shift]:
    """Shrinks the shift to `part`. Returns the rest, as new shifts. Nothing is saved."""
    whole = shift.slot
    spans = [Span(shift.starts_at, part.starts_at), Span(part.ends_at, shift.ends_at)]
    rest = [(copy(shift), span) for span in spans if span.starts_at < span.ends_at]
    for piece, _ in rest:
        piece.pk, piece._state.adding = None, True
        piece.official_holder = piece.official_starts_at = piece.official_ends_at = None
    for piece, span in [(shift, Span.of(part)), *rest]:
        piece.starts_at, piece.ends_at = span
        piece.busy_until = whole.part(*span).busy_until
    return [piece for piece, _ in rest]
