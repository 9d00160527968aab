"""This module updates the staff list from a file. Nobody is removed, and no text is sent."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from decimal import Decimal
from shlex import quote

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from claims.planning.names import NEW
from claims.planning.work_details import apply_work_details
from claims.roster.directory import Directory
from claims.sheets.files.workbook import Sheet
from claims.sheets.interview import About, Interview, Question, one_of
from claims.sheets.readers.staff_list import ListedPerson, read_staff_list
from claims.staff.changes import Actor, Change, changing_units
from claims.staff.fingerprints import fingerprint
from claims.staff.formats.names import name_key
from claims.staff.formats.phones import phone_warning, show_phone
from claims.staff.models import Access, Membership, Unit
from claims.staff.namesakes import Namesakes
from claims.staff.people import Details, amend, enroll
from claims.staff.refusals import BadFile, Code, Refusal
from claims.swaps.people.leavers import reinstate
from claims.swaps.people.roles import NO_ROLE_YET, apply_role_to_shifts, shifts_in_former_role

MOST_NOTES = 10
SAME, BACK, STAYS_OUT = "same", "back", "out"
CHANGE, KEEP = "change", "keep"
CHANGED_MEANWHILE = "The staff list changed after this preview, so nothing was saved."


@dataclass
class StaffImport:
    notes: Sequence[str]
    added: list[str] = field(default_factory=list)  # a description of each person
    changed: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    left_out: int = 0  # former staff who are not brought back
    corrected_shifts: int = 0

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.added, self.changed)

    def __str__(self) -> str:
        added, changed, unchanged = map(len, [self.added, self.changed, self.unchanged])
        people = added + changed + unchanged + self.left_out
        counts = (
            f"{people} {'person' if people == 1 else 'people'}: {added} added, "
            f"{changed} changed, {unchanged} already there."
        )
        if self.corrected_shifts:
            counts += f" Upcoming shifts with a corrected role: {self.corrected_shifts}."
        notes = list(self.notes)
        if len(rest := notes[MOST_NOTES:]) > 1:
            notes[MOST_NOTES:] = [f"And {len(rest)} more notes."]
        return "\n".join([counts, *notes])


def import_staff(
    *,
    by: Actor,
    unit: Unit,
    sheets: Sequence[Sheet],
    interview: Interview | None = None,
    seen: str = "",
) -> StaffImport:
    """Load a staff list. `seen` is the fingerprint of the preview that the scheduler saw."""
    interview = interview or Interview()
    listed = _read(sheets, unit, interview)
    with _changing_staff(by, unit, listed) as change:
        result = _Loader(change, interview).load(listed)
        interview.require_settled()
        if seen and seen != result.fingerprint:
            raise Refusal(Code.CHANGED, CHANGED_MEANWHILE)
    return result


def preview_staff(
    *, by: Actor, unit: Unit, sheets: Sequence[Sheet], interview: Interview
) -> StaffImport:
    """Run the import and roll it back, so that the preview cannot differ from the real thing.

    Unanswered questions are left in `interview`.
    """
    listed = _read(sheets, unit, interview)
    with transaction.atomic(), _changing_staff(by, unit, listed) as change:
        result = _Loader(change, interview).load(listed)
        transaction.set_rollback(True)
    return result


@contextmanager
def _changing_staff(by: Actor, unit: Unit, listed: Sequence[ListedPerson]) -> Iterator[Change]:
    """Lock the unit. A certification may be a license, which changes a person's other units too."""
    phones = [row.phone for row in listed]
    people = Q(person__memberships__unit=unit) | Q(person__phone__in=list(filter(None, phones)))
    others = Membership.objects.filter(people).values_list("unit", flat=True)
    has_certifications = any(row.work.certifications for row in listed)
    with changing_units([unit.pk, *(others if has_certifications else ())], by=by) as changes:
        changes[unit.pk].require(Access.SCHEDULER)
        yield changes[unit.pk]


def _read(sheets: Sequence[Sheet], unit: Unit, interview: Interview) -> list[ListedPerson]:
    return read_staff_list(sheets, unit.phone_region, unit.clock.date_of(timezone.now()), interview)


class _Loader:
    def __init__(self, change: Change, interview: Interview) -> None:
        self.change, self.unit, self.interview = change, change.unit, interview
        change.lock_people(*self.unit.memberships.values_list("person_id", flat=True))
        self.directory, self.namesakes = Directory(self.unit), Namesakes(self.unit)
        self.first_rows: dict[Membership, ListedPerson] = {}
        self.result = StaffImport(interview.notes)
        # Each member who was already on the list has their old name, and what the file changed.
        self.differences: dict[Membership, tuple[str, list[str]]] = {}

    def load(self, listed: Sequence[ListedPerson]) -> StaffImport:
        for row in listed:
            with self.interview.in_row(row.row):
                self._load(row)
        # A preceptor may be further down the list, so this waits until everyone has been added.
        for member, row in self.first_rows.items():
            with self.interview.in_row(row.row):
                self._report(
                    member, apply_work_details(self.change, member, row.work, self.directory)
                )
        return self.result

    def _report(self, member: Membership, more_differences: list[str]) -> None:
        if member not in self.differences:  # The member is new.
            return
        name, differences = self.differences[member]
        if differences := differences + more_differences:
            self.result.changed.append(f"{name}: {'; '.join(differences)}")
        elif member.left_at:
            self.result.left_out += 1
        else:
            self.result.unchanged.append(name)

    def _load(self, row: ListedPerson) -> None:
        notes, result = self.interview.notes, self.result
        member = self.directory.find(name=row.name, employee_id=row.employee_id, phone=row.phone)
        if member and self.directory.was_merged_away(member, name=row.name, phone=row.phone):
            result.unchanged.append(row.name)
            notes.append(
                f"Row {row.row} changed nothing: it is for a record that was merged "
                f"into {member.person.name}'s."
            )
            return
        if (identity := self._confirm_identity(row, member) if member else NEW) is None:
            return
        if member is None or identity == NEW:
            member = enroll(self.change, _details(row, None))
            self.directory.add(member)
            result.added.append(f"{row.name}, {member.role.name}, {self._phone(row.phone)}")
            notes += _possible_duplicate_notes(member, self.namesakes)
        elif member in self.first_rows:
            _require_same(row, self.first_rows[member])
        else:
            self._update(row, member)
        self.first_rows.setdefault(member, row)
        if doubt := phone_warning(row.phone):
            notes.append(f"Row {row.row}: {doubt}")

    def _confirm_identity(self, row: ListedPerson, member: Membership) -> str | None:
        """Return SAME if the row is this member, NEW if not, or None while the answer is pending.

        When the phone differs, a matching name is not enough, so the scheduler is asked.
        """
        phone, role = member.person.phone, member.role.name
        is_by_id = self.directory.with_id(row.employee_id) == member
        if is_by_id or not (phone and row.phone) or phone == row.phone:
            return SAME
        question = Question(
            About.NAME,
            f"{name_key(row.name)} {row.phone}" if self.interview.on_a_page else name_key(row.name),
            f"Row {row.row} has {row.name} as {row.role or role}, {self._phone(row.phone)}. The "
            f"staff list has {member.person.name} as {role}, {self._phone(phone)}. Is that the "
            "same person?",
            f"--name {quote(f'{row.name}={SAME}')} (or ={NEW}), or --same-people",
            choices=[
                (SAME, "Yes, move their account and shifts to the new phone"),
                (NEW, "No, add a second person with that name"),
            ],
            hint="Schedules need an employee ID to tell apart two people with the same name.",
        )
        return self.interview.ask(question, one_of(SAME, NEW))

    def _update(self, row: ListedPerson, member: Membership) -> None:
        before = Details.of(member)
        returns = bool(member.left_at) and (member.is_guest or self._ask_to_reinstate(row))
        amend(self.change, member, _details(row, member))
        if returns:
            reinstate(by=self.change.by, member=member)
            member.left_at, member.is_guest = None, False
        after = Details.of(member)
        differences = ["back on the staff"] * returns + [
            f"{what} {old or 'none'} → {new}"
            for what, old, new in [
                ("name", before.name, after.name),
                ("phone", self._phone(before.phone), self._phone(after.phone)),
                ("role", before.role, after.role),
                ("access", before.access.label, after.access.label),
                ("employee ID", before.employee_id, after.employee_id),
                ("hire date", str(before.hired_on or ""), str(after.hired_on or "")),
                ("employment", before.employment, after.employment),
                ("FTE", _show_fte(before.fte), _show_fte(after.fte)),
                ("usual shift", before.usual_shift, after.usual_shift),
                ("takes shifts", _yes_or_no(before.takes_shifts), _yes_or_no(after.takes_shifts)),
            ]
            if old != new
        ]
        if before.role != after.role:
            differences += self._correct_shifts(member, before)
        self.differences[member] = before.name, differences

    def _correct_shifts(self, member: Membership, before: Details) -> list[str]:
        """Ask whether the member's upcoming shifts take their new role, and describe any change.

        Someone who was added by a schedule file has no role or phone, so their shifts change
        without a question.
        """
        if not (shifts := shifts_in_former_role(member, before.role, self.change.now)):
            return []
        count, role = f"{len(shifts)} upcoming shift{'s' * (len(shifts) > 1)}", member.role.name
        question = Question(
            About.ROLE,
            f"shifts of #{member.pk}",
            f"{member.person.name} has {count} as {before.role}. Change {before.role} to {role} "
            "on those too?",
            f"--shift-roles {CHANGE} or --shift-roles {KEEP}",
            choices=[(CHANGE, f"Yes, make them {role}"), (KEEP, f"No, keep them {before.role}")],
            default=CHANGE if before.role == NO_ROLE_YET and not before.phone else "",
        )
        if self.interview.ask(question, one_of(CHANGE, KEEP)) != CHANGE:
            return []
        apply_role_to_shifts(self.change, member, shifts)
        self.result.corrected_shifts += len(shifts)
        return [f"{count} changed to {role}"]

    def _ask_to_reinstate(self, row: ListedPerson) -> bool:
        question = Question(
            About.LEAVER,
            f"{name_key(row.name)} {row.employee_id}".strip(),
            f"Row {row.row}: {row.name} has left {self.unit.name}. Bring them back?",
            "--bring-back or --keep-out",
            choices=[
                (BACK, "Yes, they are back"),
                (STAYS_OUT, "No, leave them off the staff list"),
            ],
        )
        answer = self.interview.ask(question, one_of(BACK, STAYS_OUT))
        if answer == STAYS_OUT:
            self.interview.notes.append(f"{row.name} has left, and was not added back.")
        return answer == BACK

    def _phone(self, phone: str | None) -> str:
        return show_phone(phone, self.unit.phone_region) if phone else ""


def _possible_duplicate_notes(member: Membership, namesakes: Namesakes) -> list[str]:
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
        hired_on=row.hired_on or known.hired_on,
        employment=row.employment or known.employment,
        fte=known.fte if row.work.fte is None else row.work.fte,
        usual_shift=row.work.usual_shift or known.usual_shift,
        takes_shifts=known.takes_shifts if row.work.takes_shifts is None else row.work.takes_shifts,
    )


def _show_fte(fte: Decimal | None) -> str:
    return "" if fte is None else f"{float(fte):g}"


def _yes_or_no(value: bool) -> str:
    return "yes" if value else "no"


def _require_same(row: ListedPerson, first: ListedPerson) -> None:
    if replace(row, row=first.row) != first:
        raise BadFile(
            f"{row.name} is also in row {first.row}, with other details. "
            "If they are two people, give each an employee_id."
        )
