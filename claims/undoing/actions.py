"""One action undoes any change. Its plan says what is still possible, and who has acted since."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import groupby

from claims.roster.models import Shift
from claims.staff.changes import Actor, Change, changing_units
from claims.staff.events import Kind
from claims.staff.fingerprints import fingerprint
from claims.staff.merged import current_record
from claims.staff.models import Access, Event, Person, Unit
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.moves.on_flag import NeedsReason
from claims.undoing.hours import Notices, describe_reversal, has_effect, move_back
from claims.undoing.reversals import Reversal, hours_of, later_changes, reversals_of
from claims.undoing.steps import Step, steps_for, update_away

ALREADY_UNDONE = "That has already been undone."
NOTHING_LEFT = "There is nothing left to undo."
SCHEDULERS_CHANGES = {Kind.DAYS_OFF_APPROVED, Kind.ROLE_CORRECTED, Kind.REPUBLISHED}
# A change with one of these events did more than an undo would put back.
TOO_LARGE_TO_OFFER = {Kind.ROSTER_IMPORTED, Kind.MEMBER_LEFT, Kind.PEOPLE_MERGED}


@dataclass(frozen=True)
class UndoPlan:
    """This is what undoing an event's change would do now."""

    event: Event
    now: datetime
    corrects: bool = False  # also puts back the hours that have gone by since

    @cached_property
    def events(self) -> list[Event]:
        if self.event.before is None:
            return []
        same_change = Event.objects.filter(change=self.event.change, facts__has_key="before")
        return list(same_change.for_reading().select_related("unit").order_by("pk"))

    @cached_property
    def was_undone(self) -> bool:
        return bool(self.events) and Event.objects.filter(undoes=self.event.change).exists()

    @cached_property
    def reversals(self) -> list[Reversal]:
        return list(filter(has_effect, self._all_reversals))

    @cached_property
    def steps(self) -> list[tuple[Event, Step]]:
        events = [] if self.was_undone else self.events
        return [(event, step) for event in events for step in steps_for(event, self.now)]

    @cached_property
    def says(self) -> list[str]:
        is_on_several_units = len({event.unit_id for event in self.events}) > 1
        moves = [
            sentence
            for side in sorted(self.reversals, key=lambda side: side.became)
            for sentence in describe_reversal(
                side, naming=side.event.unit if is_on_several_units else None
            )
        ]
        counts = Counter([*moves, *(step.says for _, step in self.steps)])
        if counts and self.leaver:
            counts[f"{self.leaver} has left, so the hours are not given back to them."] = 1
        return [says if count == 1 else f"{count} shifts: {says}" for says, count in counts.items()]

    @property
    def is_fully_undone(self) -> bool:
        return self.was_undone and not self.says

    @property
    def leaver(self) -> Person | None:
        """Return who could have hours back, if they were put back on the staff."""
        stuck = (side for side in self._all_reversals if side.hours and side not in self.reversals)
        return next((side.was_for for side in stuck), None)

    @cached_property
    def in_the_way(self) -> list[Event]:
        """Return the later changes that keep some hours from going back, newest first."""
        found = {event for side in self._all_reversals for event in side.in_the_way}
        found.update(self._new_time_zones)
        for event in self.events:
            if event.kind in {Kind.POSTED, Kind.WITHDRAWN} and not self._all_reversals:
                later = later_changes(event, Shift.objects.get(pk=event.shift_id or 0).whole_id)
                [hours] = hours_of(event)
                found.update(other for other in later if any(map(hours.within, hours_of(other))))
        return sorted(found, key=lambda event: -event.pk)

    @property
    def is_complete(self) -> bool:
        return not (self.in_the_way or any(side.is_blocked for side in self._all_reversals))

    @property
    def has_run(self) -> bool:
        return any(side.has_run for side in self._all_reversals)

    @property
    def seen(self) -> str:
        return fingerprint(self.says)

    @property
    def access(self) -> dict[Unit, Access]:
        """Return the access that the undo takes, which is what the change itself took."""
        kinds = {event.kind for event in self.events}
        access = Access.SCHEDULER if kinds & SCHEDULERS_CHANGES else Access.CHARGE
        if kinds & {Kind.FLOATED_OUT, Kind.DAYS_OFF_APPROVED}:
            deciding = {Kind.FLOATED_OUT, Kind.FLOATED_IN, Kind.DAYS_OFF_APPROVED}
            return {event.unit: access for event in self.events if event.kind in deciding}
        return {self.event.unit: access}

    @cached_property
    def _all_reversals(self) -> list[Reversal]:
        events = [] if self._new_time_zones else self.events
        return reversals_of(events, self.now, corrects=self.corrects)

    @cached_property
    def _new_time_zones(self) -> list[Event]:
        """Return corrections of a time zone, after which the stored hours are the wrong ones."""
        units = {event.unit_id for event in self.events}
        later = Event.objects.filter(unit__in=units, kind=Kind.UNIT_CHANGED, pk__gt=self.event.pk)
        return list(later.filter(facts__fields__contains=["timezone"]))


def undo_change(
    *, by: Actor, event: Event, seen: str = "", reason: str = "", corrects: bool = False
) -> list[str]:
    """Put back what an event's change did, and return sentences that say what happened.

    If someone has acted on the hours since, `seen` must be that of the plan that was shown, and
    only what is still possible is undone.
    """
    unit_ids = Event.objects.filter(change=event.change).values_list("unit", flat=True)
    with changing_units({event.unit_id, *(unit_ids if event.change else ())}, by=by) as locked:
        changes = {unit_id: change.undoing(event) for unit_id, change in locked.items()}
        change = changes[event.unit_id]
        plan = UndoPlan(event, change.now, corrects)
        for unit, access in plan.access.items():
            changes[unit.pk].require(access)
        change.lock_people(*_people_in(plan.events))
        _require_possible(plan, seen)

        says = plan.says
        undo = change.record(Kind.CHANGE_UNDONE, shift_id=event.shift_id, facts=_about(plan))
        for step_event, step in plan.steps:
            step.run(changes[step_event.unit_id], undo)
        _move_back(changes, plan.reversals, reason)
        update_away(plan.reversals)
        return says


def undo_to_offer(events: Sequence[Event]) -> Event | None:
    """Return the event to offer an undo for, right after a change that recorded these events."""
    if any(event.kind in TOO_LARGE_TO_OFFER for event in events):
        return None
    for event in (event for event in events if event.kind != Kind.ON_CALL_REPLACED):
        is_own_swap = event.kind in {Kind.CLAIMED, Kind.TRADED} and event.actor_id in {
            event.giver_id,
            event.taker_id,
        }
        if event.before is not None and not is_own_swap:
            return event
    return None


def who_acted(event: Event, *, may_read: bool) -> str:
    """Describe a change that is in the way. Only its own unit's charge nurses may read it."""
    return event.sentence if may_read else f"Someone has changed those hours on {event.unit.name}."


def with_undo_marks(events: Iterable[Event]) -> list[Event]:
    """Set `is_undone` and `has_undo` on each event, for a list that links to the undo."""
    found = list(events)
    ids = {event.change for event in found if event.before is not None}
    undone = set(Event.objects.filter(undoes__in=ids).values_list("undoes", flat=True))
    for event in found:
        is_undoable = event.before is not None
        is_undone = is_undoable and event.change in undone
        vars(event).update(is_undone=is_undone, has_undo=is_undoable and not is_undone)
    return found


def _people_in(events: Iterable[Event]) -> set[int]:
    named = (person for event in events for person in (event.person, event.giver, event.taker))
    return {person.pk for person in map(current_record, named) if person}


def _require_possible(plan: UndoPlan, seen: str) -> None:
    if plan.is_fully_undone:
        raise AlreadyDone(ALREADY_UNDONE)
    latest = plan.in_the_way[:1]
    since = " ".join(who_acted(event, may_read=event.unit in plan.access) for event in latest)
    if seen != plan.seen and (seen or not plan.is_complete):
        says = "Those hours have changed since, so nothing was undone."
        raise Refusal(Code.CHANGED, f"{says} {since}".strip())
    if not plan.says:
        if plan.has_run and not plan.corrects:
            raise Refusal(Code.TOO_LATE, "Those hours have been worked, so nothing was undone.")
        raise Refusal(Code.CHANGED, f"{NOTHING_LEFT} {since}".strip())


def _about(plan: UndoPlan) -> dict[str, str]:
    return {"what": plan.event.sentence, "made_at": plan.event.at.isoformat()}


def _move_back(changes: dict[int, Change], reversals: Sequence[Reversal], reason: str) -> None:
    notices = Notices()
    for event, sides in groupby(reversals, key=lambda side: side.event):
        move_back(changes[event.unit_id], list(sides), NeedsReason(reason), notices)
    notices.send()
