"""The frame around every state change: one transaction, and one order for its locks.

The unit is locked first, then the people involved in id order. Shifts and postings need no
lock of their own, since only the holder of their unit's lock writes them.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TypedDict, Unpack

from django.db import transaction

from claims.staff.models import Access, Event, Membership, Person, Unit
from claims.staff.refusals import NotYours
from notifications.trace import current_trace

log = logging.getLogger(__name__)

_all_or_nothing = ContextVar("all_or_nothing", default=False)


@dataclass(frozen=True)
class System:
    """An actor who is not on the staff, and may do anything."""

    name: str


OPERATOR = System("The operator")
TIMER = System("ShiftSwap")

Actor = Person | System

_WHO_MAY = {
    Access.NURSE: "Only the staff of {unit} can do that.",
    Access.CHARGE: "Only a charge nurse or scheduler of {unit} can do that.",
    Access.SCHEDULER: "Only a scheduler of {unit} can do that.",
}


class Particulars(TypedDict, total=False):
    person: Person | None
    shift_id: int | None
    private: str
    overtime: timedelta


@dataclass(frozen=True)
class Change:
    by: Actor
    unit: Unit
    now: datetime  # on PostgreSQL's clock, read once the lock was ours

    @property
    def actor(self) -> Person | None:
        return self.by if isinstance(self.by, Person) else None

    def is_by(self, person_id: int | None) -> bool:
        return self.actor is not None and self.actor.pk == person_id

    def require(self, access: Access) -> None:
        if self.actor:
            self.membership(access)

    def membership(self, access: Access = Access.NURSE) -> Membership:
        """The actor's, as it is now that the unit is locked."""
        members = self.unit.memberships.current().select_related("role")
        if hers := members.filter(person=self.actor, access__gte=access).first():
            return hers
        raise not_yours(self.unit, access)

    def lock_people(self, *person_ids: int | None) -> dict[int, Person]:
        """Her hours span her units, so one unit's lock is not enough to judge them."""
        # no_key, or this would deadlock with the foreign keys of other changes' history rows.
        people = Person.objects.select_for_update(no_key=True).filter(
            pk__in=filter(None, person_ids)
        )
        return {person.pk: person for person in people.order_by("pk")}

    def lock_members(self, *person_ids: int | None) -> dict[int, Membership]:
        """As `lock_people`, for those of them who are on the unit's staff. By person id."""
        members = self.unit.memberships.current().filter(person__in=filter(None, person_ids))
        locked = members.select_for_update(no_key=True, of=["person"]).order_by("person_id")
        return {one.person_id: one for one in locked.select_related("person", "role")}

    def event(self, kind: str, summary: str, **details: Unpack[Particulars]) -> Event:
        """Not yet saved."""
        return Event(
            unit=self.unit,
            at=self.now,
            kind=kind,
            summary=summary,
            actor=self.actor,
            trace=current_trace().id,
            **details,
        )

    def record(self, kind: str, summary: str, **details: Unpack[Particulars]) -> Event:
        event = self.event(kind, summary, **details)
        event.save()
        log.info(kind, extra={"history": event.pk, "unit": self.unit.pk, "shift": event.shift_id})
        return event


def not_yours(unit: Unit, access: Access) -> NotYours:
    return NotYours(_WHO_MAY[access].format(unit=unit.name))


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """A transaction that any refusal ends, so the changes within it need no savepoints."""
    token = _all_or_nothing.set(True)
    try:
        with transaction.atomic():
            yield
    finally:
        _all_or_nothing.reset(token)


@contextmanager
def changing(unit_id: int, *, by: Actor, needs: Access | None = None) -> Iterator[Change]:
    with transaction.atomic(savepoint=not _all_or_nothing.get()):
        [unit] = Unit.objects.raw(
            "UPDATE staff_unit SET version = version + 1 WHERE id = %s "
            "RETURNING *, clock_timestamp() AS now",
            [unit_id],
        )
        change = Change(by, unit, vars(unit).pop("now"))
        if needs:
            change.require(needs)
        yield change
