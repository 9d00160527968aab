"""This module turns a schedule file's sheets into a draft."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, time, timedelta

from django.db.models import Max

from claims.planning.draft import MOST_SHIFTS, Draft, Entry
from claims.planning.names import People
from claims.roster.directory import Directory
from claims.roster.models import shift_hours
from claims.rules.kinds import FLOOR
from claims.sheets.cells.codes import Codes
from claims.sheets.cells.contents import MIDNIGHT
from claims.sheets.cells.formatting import EMPTY
from claims.sheets.cells.meanings import Hours
from claims.sheets.files.exports import ExportStamp
from claims.sheets.files.workbook import Sheet
from claims.sheets.interview import About, Interview, Question, one_of
from claims.sheets.readers.lines import Line
from claims.sheets.readers.sections import USUAL_ROLES, role_in
from claims.sheets.readers.unread_columns import ask_about_column
from claims.sheets.reading import Reading
from claims.staff.models import Unit
from claims.staff.refusals import BadFile

DAY, MINUTE = timedelta(days=1), timedelta(minutes=1)
LAST_MINUTE = time(23, 59)


class RosterFile:
    """This class reads one schedule file.

    The layout is worked out right away, so that the scheduler can be shown a sheet that cannot be
    read yet.
    """

    def __init__(self, sheets: Sequence[Sheet], unit: Unit, interview: Interview) -> None:
        self.unit, self.interview = unit, interview
        self.people = People(Directory(unit), interview)
        self.reading = Reading(sheets, self.people, interview)
        self.lines: list[Line] = []
        self.codes: Codes | None = None

    def draft(self) -> Draft:
        """Return the file's draft.

        Bad rows and unanswered questions are left in the interview, and they stop the planner.
        """
        unit, interview, people = self.unit, self.interview, self.people
        roles = [role.name for role in unit.roles.all()]
        found = self.reading.lines(unit.clock, [*roles, *USUAL_ROLES])
        matched = sorted(people.of(found.lines), key=lambda pair: pair[0].number)
        if any(EMPTY in line.cells.values() for line in found.lines):
            matched = _without_false_empties(matched)
        self.lines = [line for line, _ in matched]
        self.codes = Codes(found, self.lines, roles, self.reading.surroundings, interview)
        if self.codes.uses.total() > 2 * MOST_SHIFTS:
            raise BadFile(f"The file has more than {MOST_SHIFTS:,} shifts.")
        for column in self.reading.unread:
            ask_about_column(column, self.reading.layout, self.lines, self.codes)
        draft = Draft(days=found.days, listed=set(), entries=[], newcomers=people.newcomers)
        exported = unit.shifts.filter(pk__in=set(map(_shift_id, self.lines)) - {0})
        kinds = dict(exported.values_list("pk", "kind"))
        reader = _Reader(unit, self.codes, people.roles, roles, kinds, draft)
        for line, person_id in matched:
            with interview.in_row(line.number):
                reader.read(line, person_id)
        if not draft.listed:
            interview.require_settled()
            raise BadFile(
                "\n".join(["The file has headings, but no shifts.", *interview.notes[:9]])
            )
        entries, export = _joined_at_1159(draft.entries, unit), self._export_stamp()
        return replace(
            draft,
            entries=entries,
            covers_leave=found.is_grid or bool(draft.leave),
            is_a_file=True,
            export=export,
            idle_days=set() if export and export.is_exact else self._idle_days(entries, draft),
        )

    def _export_stamp(self) -> ExportStamp | None:
        stamp = self.reading.stamp
        if not self.reading.is_our_export:
            return None
        if stamp and stamp.unit_id == self.unit.pk:
            return stamp
        ids = {_shift_id(line) for line in self.lines}
        newest = self.unit.shifts.filter(pk__in=ids).aggregate(id=Max("pk", default=0))
        return ExportStamp(last_shift_id=newest["id"])

    def _idle_days(self, entries: list[Entry], draft: Draft) -> set[date]:
        """Return the dates at either end of the file with no shift or time off for anyone."""
        busy = {self.unit.clock.date_of(entry.starts_at) for entry in entries}
        busy |= {day for _, day in draft.leave}
        first, last = min(busy, default=date.max), max(busy, default=date.min)
        return {day for day in draft.days if not first <= day <= last}


def _shift_id(line: Line) -> int:
    return int(line.shift_id) if re.fullmatch("[0-9]{1,18}", line.shift_id) else 0


def _without_false_empties(matched: list[tuple[Line, int | None]]) -> list[tuple[Line, int | None]]:
    """Drop empty cells from rows of open shifts, and on days that a person's other row fills."""
    filled = {
        (pk, day) for line, pk in matched for day, cell in line.cells.items() if cell != EMPTY
    }

    def cells_of(line: Line, person_id: int | None) -> dict[date, str]:
        return {
            day: cell
            for day, cell in line.cells.items()
            if cell != EMPTY or (person_id and (person_id, day) not in filled)
        }

    return [(replace(line, cells=cells_of(line, pk)), pk) for line, pk in matched]


@dataclass
class _Reader:
    unit: Unit
    codes: Codes
    own_roles: dict[int, str]
    roles: list[str]
    exported_kinds: dict[int, str]  # by shift id, for an export's row that gives no kind
    draft: Draft
    _vacancy_roles: dict[tuple[str, str], str] = field(default_factory=dict)  # by name and section

    def read(self, line: Line, person_id: int | None) -> None:
        draft = self.draft
        draft.listed.add(person_id)
        worked: list[tuple[date, Hours]] = []
        for day, cell in line.cells.items():
            meaning = self.codes.read(line, day)
            if meaning.leave or (person_id, day) not in draft.rows:
                draft.rows[person_id, day] = line.number
            if meaning.leave and person_id:
                draft.leave.add((person_id, day))
            for hours in meaning.shifts:
                if day not in line.merged or hours.end > hours.start:
                    worked.append((day, hours))
                elif day - DAY in line.merged:
                    raise BadFile(
                        f"“{cell}” is merged over several nights. Give each its own cell."
                    )
        for day, hours in _joined_at_midnight(worked, min(draft.days)):
            own_role = self.own_roles.get(person_id or 0)
            role = hours.role or line.role or own_role or self._role_of_vacancy(line)
            period = shift_hours(self.unit.clock, day, hours.start, hours.end)
            shift_id = _shift_id(line)
            kind = line.kind or hours.kind or self.exported_kinds.get(shift_id, FLOOR)
            draft.entries.append(Entry(person_id, *period, role, line.number, shift_id, kind))

    def _role_of_vacancy(self, line: Line) -> str:
        """Return an open shift's role from the row's name or its heading, or else ask for it."""
        key = line.name, line.section
        if key not in self._vacancy_roles:
            known = [*self.roles, *USUAL_ROLES]
            named = role_in(line.name, known) or role_in(line.section, known)
            self._vacancy_roles[key] = named or self._ask_role(line.section)
        return self._vacancy_roles[key] or self.roles[0]

    def _ask_role(self, section: str) -> str:
        if not self.roles:
            raise BadFile("The role is missing.")
        where = f" under {section[:60]}" if section else ""
        question = Question(
            About.ROLE,
            section.casefold() or "open",
            f"Which role are the open shifts{where} for?",
            "--open-role ROLE",
            choices=[(role, role) for role in self.roles],
        )
        return self.codes.interview.ask(question, one_of(*self.roles)) or ""


def _joined_at_midnight(
    worked: list[tuple[date, Hours]], first_day: date
) -> Iterator[tuple[date, Hours]]:
    """Join a night that is spread over two days' cells. A code always means a whole shift."""
    mornings = {
        day: hours
        for day, hours in worked
        if hours.start == MIDNIGHT != hours.end and not hours.is_coded
    }
    joined = set()
    for day, hours in worked:
        rest = mornings.get(day + DAY) if hours.end == MIDNIGHT and not hours.is_coded else None
        is_a_stub = hours.is_half and day == first_day and hours is mornings.get(day)
        if (day, hours) in joined or is_a_stub:
            continue
        if rest and (rest.role, rest.kind) == (hours.role, hours.kind) and rest.end <= hours.start:
            joined.add((day + DAY, rest))
            yield day, replace(hours, end=rest.end)
        elif hours.is_half:
            raise BadFile(f"The shift on {day} has only a start or only an end.")
        else:
            yield day, hours


def _joined_at_1159(entries: list[Entry], unit: Unit) -> list[Entry]:
    """Rejoin nights that were cut at 11:59 p.m. by a program whose shifts cannot span midnight."""
    evenings = [entry for entry in entries if unit.clock.local(entry.ends_at).time() == LAST_MINUTE]
    mornings = defaultdict(list)
    for entry in entries if evenings else ():
        mornings[entry.person_id, entry.role, entry.kind, entry.starts_at].append(entry)
    whole: dict[Entry, Entry | None] = {}
    for entry in evenings:
        remainders = mornings[entry.person_id, entry.role, entry.kind, entry.ends_at + MINUTE]
        if remainders and remainders[-1].ends_at - entry.starts_at < DAY:
            whole |= {entry: replace(entry, ends_at=remainders[-1].ends_at), remainders.pop(): None}
    return list(filter(None, (whole.get(entry, entry) for entry in entries)))
