"""Other programs get shifts in this form, which has the export's fields and no phone or reason."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from typing_extensions import TypedDict  # Before Python 3.12, pydantic rejects typing.TypedDict.

from claims.staff.models import Person, Unit


class ListedShift(TypedDict):
    id: int
    name: str
    role: str
    start: str
    end: str
    person_id: int | None
    employee_id: str


class Piece(NamedTuple):
    id: int
    holder_id: int | None
    role_id: int
    starts_at: datetime
    ends_at: datetime


class Lister:
    def __init__(self, unit: Unit) -> None:
        self.clock = unit.clock
        self.roles = dict(unit.roles.values_list("pk", "name"))
        members = unit.memberships.values_list("person", "person__name", "employee_id")
        self.people: dict[int | None, tuple[int | None, str, str]] = {
            row[0]: row for row in members
        }
        for former, kept in Person.objects.filter(merged_into__in=self.people).values_list(
            "pk", "merged_into"
        ):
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
        )
