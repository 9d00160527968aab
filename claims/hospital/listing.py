"""Other programs get shifts in this form, which has the export's fields and no phone or reason."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from typing_extensions import TypedDict  # Before Python 3.12, pydantic rejects typing.TypedDict.

from claims.roster.directory import ids_of_guests
from claims.rules.kinds import FLOOR, ShiftKind
from claims.staff.models import Person, Unit


class ListedShift(TypedDict):
    id: int
    name: str
    role: str
    start: str
    end: str
    person_id: int | None
    employee_id: str
    kind: ShiftKind


class Piece(NamedTuple):
    id: int
    holder_id: int | None
    role_id: int
    starts_at: datetime
    ends_at: datetime
    kind: str = FLOOR


class Lister:
    def __init__(self, unit: Unit) -> None:
        self.clock = unit.clock
        self.roles = dict(unit.roles.values_list("pk", "name"))
        members = unit.memberships.values_list("person", "person__name", "employee_id")
        guest_ids = ids_of_guests(unit, (employee_id for _, _, employee_id in members))
        self.people: dict[int | None, tuple[int | None, str, str]] = {
            person_id: (person_id, name, employee_id or guest_ids.get(person_id, ""))
            for person_id, name, employee_id in members
        }
        merged = Person.objects.filter(merged_into__in=self.people)
        for former, kept in merged.values_list("pk", "merged_into"):
            self.people[former] = self.people[kept]
        self.people[None] = None, "", ""

    def listed(self, pieces: Iterable[Piece]) -> list[ListedShift]:
        return [self._listed(piece) for piece in pieces]

    def _listed(self, piece: Piece) -> ListedShift:
        person_id, name, employee_id = self.people[piece.holder_id]
        return ListedShift(
            id=piece.id,
            name=name,
            role=self.roles[piece.role_id],
            start=self.clock.local(piece.starts_at).isoformat(),
            end=self.clock.local(piece.ends_at).isoformat(),
            person_id=person_id,
            employee_id=employee_id,
            kind=ShiftKind(piece.kind),
        )
