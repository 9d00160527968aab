"""Bringing the staff list into line with a file. Nobody is removed, and no text is sent."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from claims.roster.directory import Directory
from claims.sheets.interview import About, Interview
from claims.sheets.staff_list import ListedPerson, read_staff_list
from claims.sheets.workbook import Sheet
from claims.staff.changes import Actor, changing
from claims.staff.models import Access, Membership, Unit
from claims.staff.names import name_key
from claims.staff.namesakes import Namesakes
from claims.staff.people import Details, amend, enrol
from claims.staff.phones import doubt_about
from claims.staff.refusals import BadFile

MOST_NOTES = 10


@dataclass(frozen=True)
class StaffImport:
    notes: Sequence[str]
    added: int = 0
    changed: int = 0
    unchanged: int = 0

    def __str__(self) -> str:
        people = self.added + self.changed + self.unchanged
        counts = (
            f"{people} {'person' if people == 1 else 'people'}: {self.added} added, "
            f"{self.changed} changed, {self.unchanged} already there."
        )
        return "\n".join([counts, *self.notes[:MOST_NOTES]])


def import_staff(*, by: Actor, unit: Unit, sheets: Sequence[Sheet], sheet: str = "") -> StaffImport:
    interview = Interview({About.SHEET: sheet} if sheet else {})
    listed = read_staff_list(sheets, unit.phone_region, interview)
    with changing(unit.pk, by=by, access=Access.SCHEDULER) as change:
        change.lock_people(*unit.memberships.values_list("person_id", flat=True))
        directory, namesakes = Directory(change.unit), Namesakes(change.unit)
        first_rows: dict[Membership, ListedPerson] = {}
        outcomes: Counter[str] = Counter()
        for row in listed:
            with interview.in_row(row.row):
                member = directory.find(name=row.name, employee_id=row.employee_id, phone=row.phone)
                if member is None:
                    member = enrol(change, _details(row, None))
                    directory.add(member)
                    outcomes["added"] += 1
                    interview.notes += _may_be_second_records(member, namesakes)
                elif directory.was_merged_away(member, name=row.name, phone=row.phone):
                    outcomes["unchanged"] += 1
                    interview.notes.append(
                        f"Row {row.row} changed nothing: it is for a record that was merged "
                        f"into {member.person.name}'s."
                    )
                    continue
                elif member in first_rows:
                    _require_same(row, first_rows[member])
                else:
                    changed = amend(change, member, _details(row, member))
                    outcomes["changed" if changed else "unchanged"] += 1
                first_rows.setdefault(member, row)
                if doubt := doubt_about(row.phone):
                    interview.notes.append(f"Row {row.row}: {doubt}")
        interview.require_settled()
    return StaffImport(interview.notes, **outcomes)


def _may_be_second_records(member: Membership, namesakes: Namesakes) -> list[str]:
    return [
        f"If {member.person.name} is {namesake}, merge the two records under Staff."
        for namesake in namesakes.of(member.person.name)
        if namesake.person_id != member.person_id
    ]


def _details(row: ListedPerson, member: Membership | None) -> Details:
    known = Details.of(member) if member else Details(name="", phone=None, role="")
    return Details(
        name=known.name if name_key(known.name) == name_key(row.name) else row.name,
        phone=row.phone or known.phone,
        role=row.role or known.role,
        access=Access[row.access] if row.access else known.access,
        employee_id=row.employee_id or known.employee_id,
    )


def _require_same(row: ListedPerson, first: ListedPerson) -> None:
    if replace(row, row=first.row) != first:
        raise BadFile(
            f"{row.name} is also in row {first.row}, with other details. "
            "If they are two people, give each an employee_id."
        )
