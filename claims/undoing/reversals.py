"""A reversal works out which hours of one move can still go back to how they stood."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from claims.roster.models import Shift
from claims.roster.parts import pieces_within, remaining_hours
from claims.staff.events import CHANGES_A_SHIFT, Kind
from claims.staff.formats.local_time import Span, joined
from claims.staff.merged import current_record
from claims.staff.models import Event, Person
from claims.swaps.claims import UNDO_WINDOW

# The hours themselves show whether these events are in the way. A nurse's claim that was given back
# is not, and neither is a change of times that only made a shift longer.
SHOWN_BY_THE_HOURS = {Kind.CLAIMED, Kind.UNDONE, Kind.RETIMED}


@dataclass(frozen=True)
class Reversal:
    """A reversal is about one shift, so a trade has two."""

    event: Event
    whole_id: int
    was: Span
    was_for: Person | None
    became: Span
    went_to: Person | None  # or whose the hours were when they were canceled
    hours: Sequence[Span] = ()  # those that can go back, as they stand now
    in_the_way: Sequence[Event] = ()
    has_run: bool = False  # whether some of the hours have gone by since the change
    is_blocked: bool = False  # whether some of the hours have changed since

    @property
    def facts(self) -> dict[str, Any]:
        return self.event.facts or {}

    @property
    def before(self) -> dict[str, Any]:
        return self.event.before or {}

    @property
    def is_correction(self) -> bool:
        """Say whether the move changed a shift's times or role, or was half of a trade.

        Such a move is undone whole, or not at all.
        """
        corrects = self.event.kind in {Kind.RETIMED, Kind.ROLE_CORRECTED, Kind.REPUBLISHED}
        return "in_return" in self.facts or (corrects and not self.facts.get("cancelled"))

    @property
    def removes_hours(self) -> bool:
        return bool(self.before.get("is_new") or self.before.get("was_canceled"))

    def hours_before(self, hours: Span) -> Span | None:
        """Return what these hours go back to, or None if they were not on the schedule."""
        if self.removes_hours:
            return None
        return self.was if self.is_correction else hours.within(self.was)

    def pieces(self, hours: Span) -> list[tuple[Shift, Span]]:
        """Return the pieces that have these hours as the move left them, each with its share."""
        pieces = Shift.objects.cut_from({self.whole_id}).filter(holder=self.went_to)
        pieces = pieces.canceled() if self.facts.get("cancelled") else pieces.standing()
        return pieces_within(pieces.overlapping(hours).select_related("holder", "role"), hours)


def reversals_of(events: Sequence[Event], now: datetime, *, corrects: bool) -> list[Reversal]:
    """Return the reversals of a change's moves, last move first.

    Hours that have gone by since the change stay as they were worked, unless `corrects` is set.
    """
    found = [
        _with_possible_hours(side, now, corrects=corrects)
        for event in reversed(events)
        for side in _sides_of(event)
    ]
    return [_in_step_with(reversal, found) for reversal in found]


def later_changes(event: Event, whole_id: int) -> list[Event]:
    """Return the changes to a shift that came after an event and still stand, newest first."""
    ids = list(Shift.objects.cut_from({whole_id}).values_list("pk", flat=True))
    later = Event.objects.about_shifts(ids).filter(
        pk__gt=event.pk, kind__in=CHANGES_A_SHIFT - {Kind.REJOINED}
    )
    standing = later.not_undone().exclude(change=event.change)
    # Hours that have been put back once are not put back again.
    changes = standing | later.filter(undoes=event.change)
    return list(changes.for_reading().select_related("unit").order_by("-pk"))


def hours_of(event: Event) -> list[Span]:
    facts, start, end = event.facts or {}, event.starts_at, event.ends_at
    others = [Span.read(facts[name]) for name in ("new_hours", "in_return") if name in facts]
    return [Span(start, end), *others] if start and end else others


def _sides_of(event: Event) -> Iterator[Reversal]:
    before, facts = event.before, event.facts or {}
    if before is None or not (event.kind in CHANGES_A_SHIFT or before.get("is_new")):
        return
    giver, taker, was = current_record(event.giver), current_record(event.taker), hours_of(event)[0]
    became = Span.read(facts["new_hours"]) if "new_hours" in facts else was
    went_to = giver if facts.get("cancelled") or event.kind == Kind.POSTED else taker
    yield Reversal(event, _whole_id(event.shift_id), was, giver, became, went_to)
    if "in_return" in facts:
        in_return = Span.read(facts["in_return"])
        yield Reversal(event, _whole_id(before["in_return_id"]), in_return, taker, in_return, giver)


def _whole_id(shift_id: int | None) -> int:
    return Shift.objects.get(pk=shift_id or 0).whole_id


def _with_possible_hours(reversal: Reversal, now: datetime, *, corrects: bool) -> Reversal:
    wanted, has_run = reversal.became, _has_run(reversal, now)
    if has_run and not corrects:
        if reversal.is_correction or now >= wanted.ends_at:
            return replace(reversal, has_run=True)
        wanted = remaining_hours(wanted, now)
    later = [
        event
        for event in later_changes(reversal.event, reversal.whole_id)
        if any(map(wanted.within, hours_of(event)))
    ]
    blocking = [
        event
        for event in later
        if reversal.is_correction or event.undoes or event.kind not in SHOWN_BY_THE_HOURS
    ]
    shares = reversal.pieces(wanted)
    taken = [span for event in blocking for span in hours_of(event)]
    free = [span for _, share in shares for span in share.without(*taken)]
    missing = wanted.without(*free)
    if reversal.is_correction and (missing or len(shares) > 1):
        free, missing = [], [wanted]
    in_the_way = [
        event
        for event in later
        if not event.undoes and any(gap.within(span) for gap in missing for span in hours_of(event))
    ]
    put_back = [span for event in later if event.undoes for span in hours_of(event)]
    added = _lengthened_by(later, reversal, since=None if corrects or not has_run else wanted)
    return replace(
        reversal,
        hours=[run for run in joined([*free, *added]) if any(map(run.within, free))],
        in_the_way=in_the_way,
        has_run=has_run,
        is_blocked=any(gap.without(*put_back) for gap in missing),
    )


def _has_run(reversal: Reversal, now: datetime) -> bool:
    """Say whether any hours that the move changed have gone by since. A slip gets a few minutes."""
    was, became, changed = reversal.was, reversal.became, [reversal.became]
    if reversal.is_correction and reversal.was_for == reversal.went_to:
        changed = [*was.without(became), *became.without(was)]
    return any(map(Span(reversal.event.at + UNDO_WINDOW, now).within, changed))


def _lengthened_by(later: Sequence[Event], reversal: Reversal, since: Span | None) -> list[Span]:
    """Return the hours that were added to these since. They go when the hours themselves do."""
    retimes = [hours_of(event) for event in later if event.kind == Kind.RETIMED]
    added = [
        span
        for old, new in retimes
        for span in new.without(old, reversal.became)
        if not since or span.starts_at >= since.starts_at
    ]
    return [share for span in joined(added) for _, share in reversal.pieces(span)]


def _in_step_with(reversal: Reversal, others: Sequence[Reversal]) -> Reversal:
    """Keep the two halves of a trade together, and hold back any hours that follow others."""
    if any(other.event == reversal.event and not other.hours for other in others):
        return replace(reversal, hours=[])
    if not (leaders := [other for other in others if _follows(reversal, other)]):
        return reversal
    stays = [span for other in leaders for span in other.became.without(*other.hours)]
    hours = [part for span in reversal.hours for part in span.without(*stays)]
    return replace(reversal, hours=[part for part in hours if part.within(reversal.became)])


def _follows(reversal: Reversal, other: Reversal) -> bool:
    """A float's two ends follow each other. On-call hours follow the work that replaced them."""
    kinds = reversal.event.kind, other.event.kind
    if kinds[0] == Kind.ON_CALL_REPLACED != kinds[1]:
        return other.went_to == reversal.was_for
    return set(kinds) == {Kind.FLOATED_IN, Kind.FLOATED_OUT}
