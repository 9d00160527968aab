"""A viewer is a person together with the only units that they may see."""

from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property

from django.db.models import Q

from claims.staff.employment import IN_THE_POOL
from claims.staff.models import Access, Membership, Person, Unit


@dataclass(frozen=True)
class Viewer:
    person: Person
    memberships: dict[int, Membership]  # by unit id

    @classmethod
    def of(cls, person: Person) -> "Viewer":
        memberships = person.loaded_memberships or (
            person.memberships.current().select_related("unit", "role").order_by("unit_id")
        )
        return cls(person, {membership.unit_id: membership for membership in memberships})

    @cached_property
    def accessible_units(self) -> dict[int, Unit]:
        """Return the viewer's own units, then any that hospital-wide access opens, by id."""
        own = {unit_id: member.unit for unit_id, member in self.memberships.items()}
        others = Unit.objects.exclude(pk__in=own) if own and self.person.house_access else ()
        return own | {unit.pk: unit for unit in others}

    @cached_property
    def viewable_units(self) -> dict[int, Unit]:
        """Return the units in `accessible_units`, and any that view-only access shows, by id."""
        others = Unit.objects.exclude(pk__in=self.accessible_units) if self.person.views_all else ()
        return self.accessible_units | {unit.pk: unit for unit in others}

    @property
    def units_taking_time_off(self) -> list[Unit]:
        return [unit for unit in self.own_units if unit.takes_days_off]

    @property
    def has_raised_access(self) -> bool:
        runs_a_board = any(member.access > Access.NURSE for member in self.memberships.values())
        return runs_a_board or self.person.has_hospital_wide_access

    @cached_property
    def inviting_units(self) -> dict[int, Unit]:
        """Return the other units whose widened open shifts reach the viewer, by id.

        The viewer sees nothing else about those units.
        """
        if not self.person.some_unit_widens:
            return {}
        reach = Q(sisters__overlap=list(self.memberships))
        if self.person.employment in IN_THE_POOL:
            reach |= Q(invites_pool=True)
        current_or_former = self.person.memberships.without_guests().values("unit")
        return Unit.objects.filter(reach).exclude(pk__in=current_or_former).in_bulk()

    @property
    def own_units(self) -> list[Unit]:
        return [member.unit for member in self.memberships.values()]

    def units(self, access: Access = Access.NURSE) -> list[Unit]:
        return [unit for unit in self.accessible_units.values() if self.has(access, unit.pk)]

    def today(self, now: datetime) -> date:
        """Return the date in the time zone of the viewer's first unit."""
        return self.own_units[0].clock.date_of(now)

    def has(self, access: Access, unit_id: int) -> bool:
        member = self.memberships.get(unit_id)
        return max(self.person.house_access, member.access if member else 0) >= access
