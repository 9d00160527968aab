"""These functions tell how each shift changed, from the change feed's table and from the events."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import pairwise

from benchmarks.soak.checks.findings import grouped
from benchmarks.soak.evidence import Evidence, span_of
from benchmarks.soak.turn import Row
from claims.staff.formats.local_time import Span, joined

# The people who gain or lose hours in these events must be told.
IS_TOLD = {
    *["assigned", "called_back", "called_in", "cancelled", "claimed", "floated_back"],
    *["floated_out", "restored", "retimed", "sent_home", "traded", "undone", "vacated"],
}
MOVES_HOURS = IS_TOLD | {
    *["float_off", "floated_in", "on_call_replaced", "republished", "role_corrected", "shift_added"]
}

Holdings = dict[int | None, list[Span]]  # one shift's hours, by holder


def holdings(revision: Row, merged: dict[int, int]) -> Holdings:
    hours = defaultdict(list)
    for _, holder, _, start, end, *_ in revision.pieces:
        hours[merged.get(holder, holder)].append(span_of(start, end))
    return {holder: joined(spans) for holder, spans in hours.items()}


def changes_to_shifts(evidence: Evidence) -> Iterator[tuple[int, datetime, Holdings, Holdings]]:
    """Yield a shift's id, the time, and its holdings before and after, whenever those changed."""
    merged = evidence.merged()
    for whole, revisions in grouped(evidence.revisions, "whole_id").items():
        states = ((revision.at, holdings(revision, merged)) for revision in revisions)
        for (_, was), (at, became) in pairwise(states):
            if was != became:
                yield whole, at, was, became


def shifts_of_events(evidence: Evidence) -> Callable[[Row], set[int]]:
    """Return a function that gives the ids of the whole shifts that an event is about."""
    wholes = {shift.id: shift.whole_id for shift in evidence.shifts}
    return lambda event: {wholes[pk] for pk in [event.shift_id, *event.other_shift_ids]}


def count_events_by_shift(evidence: Evidence, counts: Callable[[Row], bool]) -> Counter:
    shifts_of = shifts_of_events(evidence)
    return Counter(whole for event in filter(counts, evidence.events) for whole in shifts_of(event))


def who_was_away(evidence: Evidence) -> Callable[[int, datetime], bool]:
    """Return a function that says whether a person was off the staff at some moment."""
    kinds = {"member_left", "member_returned"}
    comings_and_goings = grouped((row for row in evidence.events if row.kind in kinds), "person_id")

    def was_away(person: int, moment: datetime) -> bool:
        earlier = [event.kind for event in comings_and_goings[person] if event.at <= moment]
        return earlier[-1:] == ["member_left"]

    return was_away
