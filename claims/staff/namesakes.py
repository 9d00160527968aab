"""These helpers find people with the same name, so that a unit does not add someone twice."""

from collections import defaultdict
from dataclasses import dataclass

from claims.staff.formats.names import name_key
from claims.staff.models import Membership, Person, Unit


def on_staff_as(unit: Unit, name: str) -> list[Person]:
    members = unit.memberships.current().select_related("person")
    return [member.person for member in members if name_key(member.person.name) == name_key(name)]


@dataclass(frozen=True)
class Namesake:
    """This is all that a unit may see about a person on another unit."""

    person_id: int
    name: str
    units: list[str]

    def __str__(self) -> str:
        return f"{self.name} of {' and '.join(self.units)}"


class Namesakes:
    def __init__(self, unit: Unit) -> None:
        self._by_name: dict[str, dict[int, Namesake]] = defaultdict(dict)
        others = Membership.objects.current().exclude(person__memberships__unit=unit)
        for pk, name, unit_name in others.order_by("pk").values_list(
            "person", "person__name", "unit__name"
        ):
            found = self._by_name[name_key(name)].setdefault(pk, Namesake(pk, name, []))
            found.units.append(unit_name)

    def of(self, name: str) -> list[Namesake]:
        return list(self._by_name[name_key(name)].values())
