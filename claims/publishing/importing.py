"""Adding a file's shifts to the roster. What is there already is left alone."""

from dataclasses import dataclass, field

from django.db import transaction

from claims.rules.verdict import first_clash
from claims.schedules import schedules, slot_of
from shiftswap.roster.directory import Directory
from shiftswap.roster.models import Shift
from shiftswap.roster.reading.shift_list import ListedShift, read_shift_list
from shiftswap.roster.reading.table import Problems
from shiftswap.staff.changes import Actor, Change, changing
from shiftswap.staff.models import Access, Membership, Role, Unit
from shiftswap.staff.people import Details, enrol
from shiftswap.staff.refusals import Refusal
from shiftswap.staff.units import role_named


@dataclass
class RosterImport:
    added: int = 0
    unchanged: int = 0
    people_added: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        shifts = self.added + self.unchanged
        people = f" New people: {', '.join(self.people_added)}." if self.people_added else ""
        return (
            f"{shifts} {'shift' if shifts == 1 else 'shifts'}: {self.added} added, "
            f"{self.unchanged} already there.{people}"
        )


def import_roster(
    *, by: Actor, unit: Unit, text: str, add_people: bool = False, dry_run: bool = False
) -> RosterImport:
    problems = Problems()
    listed = read_shift_list(text, unit.clock, problems)
    with changing(unit.pk, by=by, needs=Access.SCHEDULER) as change:
        result = _Merge(change, listed, add_people).run(problems) if listed else RosterImport()
        problems.refuse_if_any()
        if result.added:
            change.record("roster_imported", f"{by.name} loaded a roster. {result}")
        transaction.set_rollback(dry_run)
    return result


class _Merge:
    def __init__(self, change: Change, listed: list[ListedShift], add_people: bool) -> None:
        self.change, self.listed, self.add_people = change, listed, add_people
        self.result = RosterImport()
        self.directory = Directory(change.unit)
        self.roles: dict[str, Role] = {}
        people = change.lock_people(*(member.person_id for member in self.directory.members))
        start, end = min(row.starts_at for row in listed), max(row.ends_at for row in listed)
        self.schedules = schedules(people, start, end)
        # Cancelled ones too, or the same file would bring them back.
        existing = change.unit.shifts.filter(starts_at__range=(start, end))
        self.known = {
            (person_id, shift.starts_at, shift.ends_at)
            for shift in existing
            for person_id in (shift.listed_for_id, shift.holder_id)
        }

    def run(self, problems: Problems) -> RosterImport:
        new = []
        for row in self.listed:
            with problems.in_row(row.row):
                member = self._member(row)
                if (member.person_id, row.starts_at, row.ends_at) in self.known:
                    self.result.unchanged += 1
                else:
                    new.append(self._shift(row, member))
        self.result.added = len(Shift.objects.bulk_create(new, batch_size=1000))
        return self.result

    def _member(self, row: ListedShift) -> Membership:
        if member := self.directory.find(name=row.name, employee_id=row.employee_id):
            return member
        if not self.add_people:
            raise Refusal(
                f"{row.name} is not on the staff list. Add them first, or let the import add "
                "people (--add-people)."
            )
        if not row.role:
            raise Refusal(f"{row.name} is new, so the row needs a role.")
        details = Details(name=row.name, phone=None, role=row.role, employee_id=row.employee_id)
        member = enrol(self.change, details)
        self.directory.add(member)
        self.result.people_added.append(row.name)
        return member

    def _shift(self, row: ListedShift, member: Membership) -> Shift:
        unit, person = self.change.unit, member.person
        if row.role and row.role not in self.roles:
            self.roles[row.role] = role_named(unit, row.role)
        role = self.roles[row.role] if row.role else member.role
        shift = Shift(
            unit=unit, role=role, holder=person, listed_for=person, source=Shift.Source.FILE
        )
        shift.set_hours(row.starts_at, row.ends_at)
        shift.mark_official()
        if clash := first_clash(slot_of(shift), self.schedules[person.pk]):
            hours = unit.clock.dated_span(clash.starts_at, clash.ends_at)
            raise Refusal(f"It overlaps {person.name}'s {hours} shift.")
        self.schedules[person.pk].append(slot_of(shift))
        return shift
