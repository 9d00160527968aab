"""This module keeps track of who works where, and how to act as each of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any
from zoneinfo import ZoneInfo

ZONE = ZoneInfo("America/New_York")
NURSE, CHARGE, SCHEDULER = 1, 2, 3
FIRST_NAMES = "Alex Blair Casey Drew Eden Flynn Gray Harper Indy Jules Kai Lane Morgan Noel Quinn"
LAST_NAMES = (
    "Abbott Banner Castillo Dunn Ellis Frost Gupta Hale Ibarra Jansen Kerr Lund Mora Nakano Oakes "
    "Pike Rhodes Silva Thorne Usher Vance Webb Xiong Yates Zamora"
)


@dataclass(frozen=True)
class Person:
    id: int
    name: str
    phone: str | None
    unit: int
    access: int = NURSE
    session: str = ""  # empty while they are signed out
    calendar: str = ""
    member: int = 0  # the id of their membership
    usual_role: str = ""
    sees_every_unit: bool = False


class Staff:
    """Clients read this while one of them changes it, so a change replaces whole collections."""

    def __init__(self, facts: dict[str, Any]) -> None:
        self.units = {int(pk): name for pk, name in facts["units"].items()}
        self._index({fields["id"]: Person(**fields) for fields in facts["people"]})
        self.supervisor = self.people[facts["supervisor"]]
        self.administrator = self.people[facts["administrator"]]
        self.bidding_unit, self.token = facts["bidding_unit"], facts["token"]
        self.needs = {(role, hour): count for role, hour, count in facts["needs"]}
        self.usual_size = len(self.people) // len(self.units)
        self.spare_phones, self.spare_names = iter(facts["spare_phones"]), _new_names()

    def of(self, unit: int, access: int) -> list[Person]:
        """Return those who are signed in, apart from anyone who can see every unit."""
        return self._by_access[unit, access]

    def update(self, person: Person, **changes: Any) -> Person:
        changed = replace(person, **changes)
        self._index(self.people | {person.id: changed})
        return changed

    def _index(self, people: dict[int, Person]) -> None:
        levels = NURSE, CHARGE, SCHEDULER
        by_access = {(unit, access): [] for unit in self.units for access in levels}
        for person in people.values():
            if person.session and not person.sees_every_unit:
                by_access[person.unit, person.access].append(person)
        self.people, self._by_access = people, by_access


def _new_names() -> Iterator[str]:
    last_names = LAST_NAMES.split()
    for second in last_names:
        for first_name in FIRST_NAMES.split():
            yield from (f"{first_name} {last}-{second}" for last in last_names if last != second)
