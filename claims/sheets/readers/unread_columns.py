"""This module asks about unread columns that may say who works days and who works nights.

Such a column may use unknown words, so it is recognized by its shape: it has only a few values, and
the same mark is used beside more than one of them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from shlex import quote

from claims.sheets.cells.bands import NEARLY_ALL
from claims.sheets.cells.codes import Codes, subject_in_band
from claims.sheets.files.workbook import Sheet
from claims.sheets.layout.days import label_of
from claims.sheets.layout.headers import runs_of
from claims.sheets.layout.model import DAY_COLUMNS, ColumnKind, Layout, Pointings, RowKind
from claims.sheets.readers.grid_doubts import ask_to_point, column_in_words
from claims.sheets.readers.lines import Line
from claims.sheets.readers.sections import USUAL_ROLES
from claims.sheets.readers.table import is_figure
from claims.staff.formats.names import role_key

MOST_VALUES = 5
TOO_FEW_TO_REPEAT = 3  # rows
HOURS_APART = 7  # between the starts of two crews
_CHOICES = [
    (ColumnKind.BAND, "Yes, ask me what it means for each"),
    (ColumnKind.IGNORED, "No, it means the same for everyone"),
]


@dataclass(frozen=True)
class UnreadColumn:
    at: int
    name: str  # how the column is described to the scheduler
    values: dict[int, set[str]]  # by the number of each entry, which may have several rows

    @property
    def words(self) -> set[str]:
        return set[str]().union(*self.values.values()) - {""}


def unread_columns(sheet: Sheet, layout: Layout, pointed: Pointings) -> Iterator[UnreadColumn]:
    """Yield the unread columns that have a few repeated values.

    `sheet` must already be turned if its dates run down.
    """
    rows = layout.rows_that_are(RowKind.ENTRY, RowKind.CONTINUES)
    for column in layout.columns_that_are(ColumnKind.BAND):
        if column in pointed.columns or not all(is_figure(sheet.cell(row, column)) for row in rows):
            return
    headings = next(runs_of(layout.rows_that_are(RowKind.HEADINGS)), [])
    lead = min(layout.columns_that_are(*DAY_COLUMNS), default=0)
    for column in sorted(set(range(sheet.width)) - layout.columns.keys()):
        if _has_few_values([sheet.cell(index, column) for index in rows], is_leading=column < lead):
            values: dict[int, set[str]] = defaultdict(set)
            number = 0
            for index in rows:
                cell = sheet.cell(index, column).replace("\n", " ")
                number = index + 1 if layout.rows[index] == RowKind.ENTRY else number
                # Before the days, only those who work nights may be marked.
                if cell or (column < lead and number == index + 1):
                    values[number].add(cell)
            yield UnreadColumn(column, column_in_words(sheet, layout, column, headings), values)


def _has_few_values(cells: Sequence[str], *, is_leading: bool) -> bool:
    values = {cell.casefold() for cell in cells} - {""}
    if not 0 < len(values) <= MOST_VALUES:
        return False
    has_repeats = len(values) < len(cells)
    if all(map(is_figure, values)):  # Shifts may be numbered, but other figures are sums.
        return is_leading and has_repeats and all(len(value) == 1 for value in values)
    return (has_repeats or len(cells) <= TOO_FEW_TO_REPEAT) and not all(map(label_of, values))


def ask_about_column(
    column: UnreadColumn, layout: Layout, lines: Sequence[Line], codes: Codes
) -> None:
    """Ask whether the column changes what a mark means, if several of its values share a mark."""
    roles = {*codes.roles, *map(role_key, USUAL_ROLES)}
    if set(map(role_key, column.words)) <= roles:
        return
    mark, values, share = _shared_mark(column, lines, codes)
    if not mark:
        return
    interview, mark = codes.interview, mark.replace("\n", " ")[:40]
    both = " and ".join(f"“{value[:40]}”" if value else "a blank" for value in values[:2])
    meanings = [
        codes.meaning_of(code, band) for band, marks in codes.bands.marks.items() for code in marks
    ]
    if share < NEARLY_ALL and None in meanings:
        return  # Once the codes are explained, they may turn out to tell days from nights.
    starts = [hours.start.hour for meaning in meanings if meaning for hours in meaning.shifts]
    if share < NEARLY_ALL and max(starts) - min(starts) >= HOURS_APART:
        interview.notes.append(f"Skipped {column.name}, so “{mark}” means the same for {both}.")
        return
    key = layout.key_of_column(column.at)
    flags = (
        quote(f"{subject_in_band(mark, (value[:60],))}=07:00-19:00") for value in values if value
    )
    ask_to_point(
        interview,
        key,
        f"Does {column.name} change what a code means? “{mark}” is used for both {both}.",
        _CHOICES,
        flag=f"--code {' --code '.join(flags)}, each with its own hours; "
        f"or, if it does not, --answer {key}={ColumnKind.IGNORED}",
    )


def _shared_mark(
    column: UnreadColumn, lines: Sequence[Line], codes: Codes
) -> tuple[str, list[str], float]:
    """Return the most common mark that is used beside several of the column's values.

    Also return those values, and the mark's share of all marks.
    """
    counts = Counter[str]()
    beside: dict[tuple[tuple[str, ...], str], dict[str, str]] = defaultdict(dict)
    spelled = {}
    for line in lines:
        band, values = codes.band_of(line), sorted(column.values.get(line.number, ()))
        for cell in line.cells.values():
            if (mark := cell.casefold()) in codes.bands.marks[band]:
                counts[mark] += 1
                spelled[mark] = cell
                beside[band, mark].update((value.casefold(), value) for value in values)
    shared = {
        mark: list(spellings.values())
        for (_, mark), spellings in beside.items()
        if len(spellings) > 1 and not codes.is_in_the_key(spelled[mark])
    }
    if not shared:
        return "", [], 0
    mark = max(shared, key=counts.__getitem__)
    return (
        spelled[mark],
        sorted(shared[mark], key=bool, reverse=True),
        counts[mark] / counts.total(),
    )
