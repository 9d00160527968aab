"""Which member of a unit a row of a file means."""

from collections import defaultdict

from shiftswap.staff.models import Membership, Unit
from shiftswap.staff.names import name_key
from shiftswap.staff.refusals import Refusal


class Directory:
    def __init__(self, unit: Unit) -> None:
        self.members: list[Membership] = []
        self._by_name: dict[str, list[Membership]] = defaultdict(list)
        self._by_employee_id: dict[str, Membership] = {}
        for member in unit.memberships.select_related("person", "role"):
            self.add(member)

    def add(self, member: Membership) -> None:
        self.members.append(member)
        self._by_name[name_key(member.person.name)].append(member)
        if member.employee_id:
            self._by_employee_id[member.employee_id] = member

    def find(self, *, name: str, employee_id: str, phone: str | None = None) -> Membership | None:
        namesakes = self._by_name[name_key(name)]
        if member := self._by_employee_id.get(employee_id):
            if member not in namesakes and not (phone and member.person.phone == phone):
                raise Refusal(f"Employee id {employee_id} is {member.person.name}'s, not {name}'s.")
            return member
        if employee_id:  # so she is none of those who have another id
            namesakes = [one for one in namesakes if not one.employee_id]
        if len(namesakes) > 1 and phone:
            namesakes = [one for one in namesakes if one.person.phone == phone] or namesakes
        if len(namesakes) > 1:
            raise Refusal(f"More than one person is named {name}. Add an employee_id column.")
        return namesakes[0] if namesakes else None
