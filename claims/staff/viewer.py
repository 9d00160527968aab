"""A person with her units, which are all that she may see."""

from dataclasses import dataclass
from datetime import date, datetime

from claims.staff.models import Access, Membership, Person, Unit


@dataclass(frozen=True)
class Viewer:
    person: Person
    memberships: dict[int, Membership]  # by unit id

    @classmethod
    def of(cls, person: Person) -> "Viewer":
        hers = person.loaded_memberships or (
            person.memberships.current().select_related("unit", "role").order_by("unit_id")
        )
        return cls(person, {membership.unit_id: membership for membership in hers})

    def units(self, access: Access = Access.NURSE) -> list[Unit]:
        return [one.unit for one in self.memberships.values() if one.access >= access]

    def today(self, now: datetime) -> date:
        """On her first unit's clock."""
        return self.units()[0].clock.date_of(now)

    def has(self, access: Access, unit_id: int) -> bool:
        return unit_id in self.memberships and self.memberships[unit_id].access >= access
