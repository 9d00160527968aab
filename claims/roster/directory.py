"""The directory finds the member of a unit that a row of a file refers to."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from django.db.models import Exists, F, OuterRef, Q

from claims.staff.formats.names import name_key
from claims.staff.models import Membership, Person, Unit
from claims.staff.refusals import BadFile


class Directory:
    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.members: list[Membership] = []
        self._by_name: dict[str, list[Membership]] = defaultdict(list)
        self._by_id: dict[str, Membership] = {}
        for member in unit.memberships.select_related("person", "role").order_by("pk"):
            self.add(member)
        # A file may still use the name of a record that has been merged into a member's.
        self._by_former_name: dict[str, list[Membership]] = defaultdict(list)
        by_person = {member.person_id: member for member in self.members}
        absorbed = Person.objects.filter(merged_into__in=by_person)
        self._dropped_phones = set(absorbed.values_list("merged_into", "dropped_phone"))
        for person_id, name in set(absorbed.values_list("merged_into", "name")):
            if by_person[person_id] not in (alike := self._by_former_name[name_key(name)]):
                alike.append(by_person[person_id])

    def add(self, member: Membership) -> None:
        self.members.append(member)
        self._by_name[name_key(member.person.name)].append(member)
        for known_as in filter(None, [f"#{member.pk}", _without_zeros(member.employee_id)]):
            self._by_id[known_as] = member

    def with_id(self, employee_id: str) -> Membership | None:
        key = _without_zeros(employee_id)
        return self._by_id.get(key) or (self._guests_by_id.get(key) if key else None)

    @cached_property
    def _guest_ids(self) -> dict[int, str]:
        if not any(member.left_at for member in self.members):
            return {}
        return ids_of_guests(self.unit, (member.employee_id for member in self.members))

    @cached_property
    def _guests_by_id(self) -> dict[str, Membership]:
        guests = (member for member in self.members if member.person_id in self._guest_ids)
        return {_without_zeros(self._guest_ids[guest.person_id]): guest for guest in guests}

    def has(self, name: str, employee_id: str = "") -> bool:
        key = name_key(name)
        return bool(self._by_name[key] or self._by_former_name[key] or self.with_id(employee_id))

    def was_merged_away(self, member: Membership, *, name: str, phone: str | None) -> bool:
        """Return whether the name or phone is from a record that was merged into this member's."""
        is_another_name = name_key(name) != name_key(member.person.name)
        has_merged_name = is_another_name and member in self._by_former_name[name_key(name)]
        has_merged_phone = (member.person_id, phone) in self._dropped_phones
        return has_merged_name or (has_merged_phone and phone != member.person.phone)

    def id_of(self, member: Membership) -> str:
        """Return the member's employee id, or else a stand-in if someone has the same name."""
        has_namesake = len(self._by_name[name_key(member.person.name)]) > 1
        employee_id = member.employee_id or self._guest_ids.get(member.person_id)
        return employee_id or (f"#{member.pk}" if has_namesake else "")

    def find(
        self, *, name: str, employee_id: str = "", phone: str | None = None, shift_id: str = ""
    ) -> Membership | None:
        namesakes = self._by_name[name_key(name)] or self._by_former_name[name_key(name)]
        if member := self.with_id(employee_id):
            if member in namesakes or (phone and member.person.phone == phone):
                return member
            # A guest's id is another unit's, so this unit may still give it to someone else.
            if _without_zeros(employee_id) in self._by_id:
                raise BadFile(
                    f"Employee ID {employee_id} belongs to {member.person.name}, not {name}."
                )
        if employee_id:  # The id is unknown, so rule out anyone who has a different id.
            namesakes = [namesake for namesake in namesakes if not namesake.employee_id]
        namesakes = [namesake for namesake in namesakes if not namesake.is_guest] or namesakes
        if len(namesakes) > 1 and phone:
            namesakes = [
                namesake for namesake in namesakes if namesake.person.phone == phone
            ] or namesakes
        if len(namesakes) > 1 and re.fullmatch("[0-9]{1,18}", shift_id):
            holders = self.unit.shifts.filter(
                Q(absorbed=shift_id) | Q(pk=shift_id, joined_into=None)
            ).values_list("listed_for", "holder")
            for person_id in reversed(holders.first() or ()):
                namesakes = [
                    namesake for namesake in namesakes if namesake.person_id == person_id
                ] or namesakes
        if len(namesakes) > 1:
            raise BadFile(f"More than one person is named {name}. Add an employee_id column.")
        return namesakes[0] if namesakes else None


def ids_of_guests(unit: Unit, own_ids: Iterable[str]) -> dict[int, str]:
    """Return the home unit's employee id for each nurse who has worked here from another unit.

    The result is keyed by person id. Employee ids are unique only within a unit, so an id is left
    out if it could mean someone else here. `own_ids` are the ids that this unit has given out.
    """
    since_leaving = unit.shifts.filter(holder=OuterRef("person"), starts_at__gt=OuterRef("left_at"))
    guests = unit.memberships.filter(
        Q(is_guest=True) | Exists(since_leaving), left_at__isnull=False, employee_id=""
    )
    homes = Membership.objects.filter(person__in=guests.values("person")).exclude(employee_id="")
    # The last row for each person wins. That is their first current unit, or else the last left.
    homes = homes.order_by(F("left_at").asc(nulls_last=True), "-unit")
    found = dict(homes.values_list("person", "employee_id"))
    uses = Counter(map(_without_zeros, [*own_ids, *found.values()]))
    return {
        person_id: employee_id
        for person_id, employee_id in found.items()
        if uses[_without_zeros(employee_id)] == 1
    }


def _without_zeros(employee_id: str) -> str:
    """Normalize an employee id, because a spreadsheet turns 0042 into 42 or 42.0."""
    return employee_id.removesuffix(".0").lstrip("0") or employee_id
