"""Every state change runs in one transaction and takes its locks in a fixed order.

A change that affects who owns a hospital account takes the `matching` lock first. Units are locked
next, and then people, each in id order. Writing a person's row locks it too. Shifts and postings
need no lock of their own, since they are written only under their unit's lock.
"""

import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import KW_ONLY, dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any, TypedDict, Unpack
from uuid import UUID, uuid4

from django.db import connection, transaction
from django.db.models import Q

from claims.staff.audit import TOPIC_OF, audit
from claims.staff.events import Kind
from claims.staff.formats.local_time import Hours
from claims.staff.models import Access, Event, Membership, Person, Unit
from claims.staff.refusals import Code, NotYours, Refusal
from notifications.database import lock_until_commit
from notifications.trace import current_trace

log = logging.getLogger(__name__)

_all_or_nothing = ContextVar("all_or_nothing", default=False)
_recorded_events: ContextVar[list[Event] | None] = ContextVar("recorded_events", default=None)


@dataclass(frozen=True)
class System:
    """A system actor is not on the staff and may do anything."""

    name: str


OPERATOR = System("The operator")
TIMER = System("ShiftSwap")

Actor = Person | System

_ACCESS_REFUSALS = {
    Access.NURSE: "Only the staff of {unit} can do that.",
    Access.CHARGE: "Only a charge nurse or scheduler of {unit} can do that.",
    Access.SCHEDULER: "Only a scheduler of {unit} can do that.",
}


class EventColumns(TypedDict, total=False):
    """These are the optional columns of an event."""

    person: Person | None
    giver: Person | None
    taker: Person | None
    shift_id: int | None
    other_shift_ids: list[int]
    private: str
    overtime: timedelta


@dataclass(frozen=True)
class Change:
    by: Actor
    unit: Unit
    now: datetime  # on PostgreSQL's clock, read after all the units were locked
    # The next three are shared by the changes on all the units that were locked together.
    id: UUID | None = field(default_factory=uuid4)  # events with the same id are undone together
    locked: set[int] = field(default_factory=set)  # people's ids
    given_up: list[tuple[int, Hours]] = field(default_factory=list)  # so far, with people's ids
    _: KW_ONLY
    members: dict[int, Membership] = field(default_factory=dict)  # read so far, by person id
    undoes: UUID | None = None

    def on_its_own(self) -> "Change":
        """Return this change with a new id, for a part of it that is undone separately."""
        return replace(self, id=uuid4())

    def undoing(self, event: Event | None) -> "Change":
        """Return this change as the undoing of an event's change. It cannot itself be undone."""
        return replace(self, id=None, undoes=event.change if event else None)

    @property
    def is_undo(self) -> bool:
        return self.id is None

    @property
    def actor(self) -> Person | None:
        return self.by if isinstance(self.by, Person) else None

    def is_by(self, person_id: int | None) -> bool:
        return self.actor is not None and self.actor.pk == person_id

    def require(self, access: Access) -> None:
        """Refuse unless the actor has this access, checked now that the unit is locked."""
        if not self.actor:
            return
        here = Q(unit=self.unit, access__gte=access) | Q(person__house_access__gte=access)
        if not Membership.objects.current().filter(here, person=self.actor).exists():
            raise not_yours(self.unit, access)

    def lock_people(self, *person_ids: int | None) -> None:
        """Lock these people. Their hours can span units, so one unit's lock is not enough."""
        if new := self._next_in_lock_order(person_ids):
            lock_people(*new)

    def lock_person(self, person_id: int) -> Person:
        """Lock one person, and return them as they are now."""
        self.lock_people(person_id)
        return Person.objects.get(pk=person_id)

    def lock_members(self, *person_ids: int | None) -> dict[int, Membership]:
        """Lock like `lock_people`, and return those on the unit's staff, by person id."""
        new = self._next_in_lock_order(person_ids)
        members = Membership.objects.filter(unit=self.unit, person__in=filter(None, person_ids))
        locking = members.with_details().select_for_update(no_key=True, of=["person"])
        locked = list(locking.order_by("person_id"))
        found = {member.person_id: member for member in locked}
        for member in locked:
            member.unit = self.unit
        # The query did not lock anyone who has no membership on this unit.
        self.locked.difference_update(new - found.keys())
        current = {person_id: member for person_id, member in found.items() if not member.left_at}
        self.members.update(current)
        return current

    def up_to_date(self, person: Person) -> Person:
        """Return a current copy of the actor, or of a member that this change has read.

        A request loads its actor, and anyone that it gives hours to, before it waits for the lock.
        Anyone else is returned as given, so the caller must have read them inside the change.
        """
        if member := self.members.get(person.pk):
            return member.person
        return Person.objects.get(pk=person.pk) if person is self.actor else person

    def _next_in_lock_order(self, person_ids: Iterable[int | None]) -> set[int]:
        new = set(filter(None, person_ids)) - self.locked
        if new and min(new) < max(self.locked, default=0):
            raise RuntimeError("People must be locked in id order, or two changes can deadlock.")
        self.locked.update(new)
        return new

    def event(
        self,
        kind: Kind,
        hours: Hours | None = None,
        *,
        facts: Mapping[str, Any] | None = None,
        **columns: Unpack[EventColumns],
    ) -> Event:
        """Build an event without saving it."""
        event = Event(
            unit=self.unit,
            at=self.now,
            kind=kind,
            actor=self.actor,
            starts_at=hours.starts_at if hours else None,
            ends_at=hours.ends_at if hours else None,
            facts={**(facts or {}), **({} if self.actor else {"by": self.by.name})},
            trace=current_trace().id,
            change=self.id,
            undoes=self.undoes,
            **columns,
        )
        event.summary = event.sentence
        return event

    def record(
        self,
        kind: Kind,
        hours: Hours | None = None,
        *,
        facts: Mapping[str, Any] | None = None,
        values: Mapping[str, list[str]] | None = None,
        **columns: Unpack[EventColumns],
    ) -> Event:
        """Save an event. `values` has old and new values, which only the audit trail keeps."""
        [event] = self.record_all([self.event(kind, hours, facts=facts, **columns)])
        if topic := TOPIC_OF.get(kind):
            audit(topic, event.summary, by=self.by, unit=self.unit.name, values=values or {})
        return event

    def record_all(self, events: list[Event]) -> list[Event]:
        for event in Event.objects.bulk_create(events, batch_size=1000):
            ids = {"history": event.pk, "unit": self.unit.pk, "shift": event.shift_id}
            log.info(event.kind, extra=ids)
        if (recorded := _recorded_events.get()) is not None:
            recorded += events
        return events


def not_yours(unit: Unit, access: Access) -> NotYours:
    return NotYours(_ACCESS_REFUSALS[access].format(unit=unit.name))


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """Open a transaction that any refusal rolls back, so changes inside it need no savepoints."""
    token = _all_or_nothing.set(True)
    try:
        with transaction.atomic():
            yield
    finally:
        _all_or_nothing.reset(token)


@contextmanager
def collect_events() -> Iterator[list[Event]]:
    """Yield a list that gathers the events that are recorded inside the block."""
    events: list[Event] = []
    token = _recorded_events.set(events)
    try:
        yield events
    finally:
        _recorded_events.reset(token)


@contextmanager
def matching() -> Iterator[None]:
    """Serialize changes to hospital accounts and their owners. Enter this before any unit lock."""
    with transaction.atomic():
        lock_until_commit("matching")
        yield


@contextmanager
def changing(unit_id: int, *, by: Actor, access: Access | None = None) -> Iterator[Change]:
    with changing_units([unit_id], by=by, access=access) as changes:
        yield changes[unit_id]


@contextmanager
def changing_units(
    unit_ids: Iterable[int], *, by: Actor, access: Access | None = None
) -> Iterator[dict[int, Change]]:
    """Lock the units and yield one change for each, by unit id.

    The changes share one id, one timestamp and one set of locked people.
    """
    with transaction.atomic(savepoint=not _all_or_nothing.get()):
        units = [_lock_unit(unit_id) for unit_id in sorted(set(unit_ids))]
        last = Change(by, units[-1], vars(units[-1])["locked_at"])
        changes = {unit.pk: replace(last, unit=unit, members={}) for unit in units}
        if access:
            for change in changes.values():
                change.require(access)
        yield changes


@contextmanager
def changing_unseen(unit_id: int, *, by: Actor) -> Iterator[Change]:
    """Lock a unit like `changing`, but leave its version alone, so its open pages do not refresh.

    This is for a change that comes in thousands, and that few pages show. Those must watch for it.
    """
    with transaction.atomic(savepoint=not _all_or_nothing.get()):
        unit = _lock_unit(unit_id, step=0)
        yield Change(by, unit, vars(unit)["locked_at"])


@contextmanager
def changing_person(person: Person, *, by: Actor) -> Iterator[tuple[Person, list[Change]]]:
    """Lock the person's current units, or else their former units, and then the person.

    Yield the person as read under that lock, and one change for each unit.
    """
    memberships = person.memberships.current() or person.memberships.all()
    if not memberships:
        raise Refusal(Code.CHANGED, f"{person.name}'s record has just been merged into another.")
    with changing_units([member.unit_id for member in memberships], by=by) as changes:
        yield changes[min(changes)].lock_person(person.pk), list(changes.values())


def _lock_unit(unit_id: int, step: int = 1) -> Unit:
    [unit] = Unit.objects.raw(
        "UPDATE staff_unit SET version = version + %s WHERE id = %s "
        "RETURNING *, clock_timestamp() AS locked_at",
        [step, unit_id],
    )
    return unit


def lock_people(*person_ids: int) -> None:
    """Lock these people. Inside a change, use `Change.lock_people`, which checks lock order."""
    # Without no_key, this would deadlock with the foreign keys of other changes' history rows.
    people = Person.objects.select_for_update(no_key=True).filter(pk__in=person_ids)
    list(people.order_by("pk").values_list("pk"))


@contextmanager
def as_of_one_moment() -> Iterator[None]:
    """Make every query inside see the database as it was at the first query.

    This does nothing inside a change, whose lock already keeps the unit from changing.
    """
    if connection.in_atomic_block:
        yield
        return
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        yield
