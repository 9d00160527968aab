"""A sheet as rows of named cells, whatever was put above, between or below them."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from claims.sheets.interview import About, Interview, Question, fingerprint, one_of
from claims.sheets.workbook import Sheet
from claims.staff.refusals import BadFile

MOST_TITLE_ROWS = 30
_SUMMING_UP = re.compile(r"(grand |sub-?)?totals?\b|(head ?)?count\b|legend\b|notes?\b", re.I)

# Each of our columns, with the headings that people give it.
Headings = Mapping[str, str]
WHO: Headings = {
    "name": "name, names, full name, employee, employee name, staff, staff name, staff member, "
    "nurse, nurse name, person, worker, team member",
    "first name": "first name, first, given name, forename",
    "last name": "last name, last, surname, family name",
    "role": "role, job, job title, job role, title, position, classification, designation",
    "employee id": "employee id, employee number, employee no, emp id, staff id, staff number, "
    "badge, badge number, badge id",
}


@dataclass(frozen=True)
class Row:
    number: int  # as a spreadsheet shows it
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "").replace("\n", " ")

    @property
    def name(self) -> str:
        return as_typed(self["name"] or f"{self['first name']} {self['last name']}".strip())


def as_typed(cell: str) -> str:
    """Without the apostrophe that an export puts before what looks like a formula."""
    return cell[1:] if re.match(r"'+[=+@-]", cell) else cell


def sums_up(label: str) -> bool:
    return bool(_SUMMING_UP.match(label))


def is_figure(cell: str) -> bool:
    """A count or a total, or nothing at all. 7-19 is not one."""
    return not cell.strip("0123456789.,:%+-/ ") and "-" not in cell[1:]


def columns_of(cells: Sequence[str], headings: Headings) -> list[str]:
    """Which of our columns each cell names, or an empty string."""
    known = {
        usual.replace(" ", ""): column
        for column, names in headings.items()
        for usual in names.split(", ")
    }
    return [known.get(re.sub(r"\(.*\)|[\W_]", "", cell[:60]).lower(), "") for cell in cells]


@dataclass(frozen=True)
class Layout:
    """One kind of list: its headings, and the sets of them that are enough to read it."""

    headings: Headings
    enough: Sequence[Sequence[str]]

    def header_in(self, sheet: Sheet) -> int | None:
        top = enumerate(sheet.rows[:MOST_TITLE_ROWS])
        return next((index for index, cells in top if not self._missing(cells)), None)

    def nearest_miss(self, sheets: Sequence[Sheet]) -> str:
        rows = [cells for sheet in sheets for cells in sheet.rows[:MOST_TITLE_ROWS]]
        fewest = min(map(self._missing, rows or [[]]), key=len)
        return ", ".join(fewest)

    def rows(self, sheet: Sheet, interview: Interview) -> Iterator[Row]:
        header = self.header_in(sheet) or 0
        columns = columns_of(sheet.rows[header], self.headings)
        if twice := [column for column in self.headings if columns.count(column) > 1]:
            raise BadFile(f"Row {header + 1} has two columns for the {twice[0]}. Keep one.")
        self._note_other_columns(sheet.rows[header], columns, interview)
        for number, cells in enumerate(sheet.rows[header + 1 :], header + 2):
            filled = list(filter(None, cells))
            if not filled or cells == sheet.rows[header]:
                continue
            if len(filled) == 1 or sums_up(filled[0]):
                interview.skip(number, cells, "a heading, note or total")
                continue
            with interview.in_row(number):
                if any(cells[len(columns) :]):
                    raise BadFile("It has more cells than there are headings. Is a comma unquoted?")
                yield Row(number, dict(zip(columns, cells, strict=False)))

    def _note_other_columns(
        self, cells: Sequence[str], columns: Sequence[str], interview: Interview
    ) -> None:
        others = [cell[:40] for cell, ours in zip(cells, columns, strict=True) if cell and not ours]
        unnumbered = columns_of([re.sub(r"\d", "", cell) for cell in others], self.headings)
        if "start" in unnumbered:
            second = others[unnumbered.index("start")]
            raise BadFile(f"The column “{second}” holds more shifts. Give each a row of its own.")
        if named := [f"“{cell}”" for cell in others[:10] if cell != "id"]:
            interview.notes.append(f"Columns not read: {', '.join(named)}.")

    def _missing(self, cells: Sequence[str]) -> list[str]:
        found = set(columns_of(cells, self.headings))
        if {"first name", "last name"} <= found:
            found.add("name")
        return min(([one for one in each if one not in found] for each in self.enough), key=len)


def choose_sheet(
    sheets: Sequence[Sheet], fits: Callable[[Sheet], bool], interview: Interview
) -> Sheet | None:
    """The only one that fits, or else her choice. It is asked afresh if the sheets change."""
    if not any(any(cells) for sheet in sheets for cells in sheet.rows):
        raise BadFile("The file is empty.")
    fitting = [sheet for sheet in sheets if fits(sheet)]
    visible = [sheet for sheet in fitting if not sheet.hidden] or fitting
    if (
        not fitting
        or not fitting[0].name
        or (len(visible) == 1 and not interview.given.get(About.SHEET))
    ):
        return next(iter(visible), None)
    names = [sheet.name for sheet in fitting]
    question = Question(
        About.SHEET,
        fingerprint(names),
        f"Which sheet is it: {' or '.join(f'“{name}”' for name in names)}?",
        "--sheet NAME",
        choices=[(name, name) for name in names],
    )
    return fitting[names.index(interview.insist(question, one_of(*names)))]
