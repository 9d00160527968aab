"""People on other units who may be someone whom this unit is about to add a second time."""

from collections import defaultdict
from dataclasses import dataclass

from claims.staff.formats.names import name_key
from claims.staff.models import Membership, Person, Unit


def on_staff_as(unit: Unit, name: str) -> list[Person]:
    members = unit.memberships.current().select_related("person")
    return [one.person for one in members if name_key(one.person.name) == name_key(name)]


@dataclass(frozen=True)
class Namesake:
    """All that one unit is shown of another's person."""

    person_id: int
    name: str
    units: list[str]

    def __str__(self) -> str:
        return f"{self.name} of {' and '.join(self.units)}"


class Namesakes:
    def __init__(self, unit: Unit) -> None:
        self._by_name: dict[str, dict[int, Namesake]] = defaultdict(dict)
        others = Membership.objects.current().exclude(person__memberships__unit=unit)
        for pk, name, its_unit in others.order_by("pk").values_list(
            "person", "person__name", "unit__name"
        ):
            found = self._by_name[name_key(name)].setdefault(pk, Namesake(pk, name, []))
            found.units.append(its_unit)

    def of(self, name: str) -> list[Namesake]:
        return list(self._by_name[name_key(name)].values())
