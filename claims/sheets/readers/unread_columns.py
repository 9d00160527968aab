"""A column that is not read may say who works days and who nights, in words that we do not know.

What gives it away is its shape: a few values, across which the same mark is used.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from shlex import quote

from claims.sheets.cells.bands import NEARLY_ALL
from claims.sheets.cells.codes import Codes, own_subject
from claims.sheets.files.workbook import Sheet
from claims.sheets.layout.days import label_of
from claims.sheets.layout.headers import runs_of
from claims.sheets.layout.model import OF_A_DAY, ColumnKind, Layout, Pointings, RowKind
from claims.sheets.readers.grid_doubts import ask_to_point, column_in_words
from claims.sheets.readers.lines import Line
from claims.sheets.readers.sections import USUAL_ROLES
from claims.sheets.readers.table import is_figure
from claims.staff.formats.names import role_key

MOST_VALUES = 5
TOO_FEW_TO_REPEAT = 3  # rows
HOURS_APART = 7  # between the starts of two crews
_CHOICES = [
    (ColumnKind.BAND, "Yes: ask me what it means for each"),
    (ColumnKind.IGNORED, "No: it means the same for everyone"),
]


@dataclass(frozen=True)
class UnreadColumn:
    at: int
    name: str  # in words
    values: dict[int, set[str]]  # by the number of each entry, which may have several rows

    @property
    def words(self) -> set[str]:
        return set[str]().union(*self.values.values()) - {""}


def unread_columns(sheet: Sheet, layout: Layout, pointed: Pointings) -> Iterator[UnreadColumn]:
    """The unread columns with a few repeated values. `sheet` is turned if its dates run down."""
    rows = layout.rows_that_are(RowKind.ENTRY, RowKind.CONTINUES)
    for at in layout.columns_that_are(ColumnKind.BAND):
        if at in pointed.columns or not all(is_figure(sheet.cell(one, at)) for one in rows):
            return
    headings = next(runs_of(layout.rows_that_are(RowKind.HEADINGS)), [])
    lead = min(layout.columns_that_are(*OF_A_DAY), default=0)
    for at in sorted(set(range(sheet.width)) - layout.columns.keys()):
        if _has_few_values([sheet.cell(index, at) for index in rows], is_leading=at < lead):
            values: dict[int, set[str]] = defaultdict(set)
            number = 0
            for index in rows:
                cell = sheet.cell(index, at).replace("\n", " ")
                number = index + 1 if layout.rows[index] == RowKind.ENTRY else number
                # Before the days, only those who work nights may be marked.
                if cell or (at < lead and number == index + 1):
                    values[number].add(cell)
            yield UnreadColumn(at, column_in_words(sheet, layout, at, headings), values)


def _has_few_values(cells: Sequence[str], *, is_leading: bool) -> bool:
    values = {cell.casefold() for cell in cells} - {""}
    if not 0 < len(values) <= MOST_VALUES:
        return False
    has_repeats = len(values) < len(cells)
    if all(map(is_figure, values)):  # shifts may be numbered, but other figures are sums
        return is_leading and has_repeats and all(len(one) == 1 for one in values)
    return (has_repeats or len(cells) <= TOO_FEW_TO_REPEAT) and not all(map(label_of, values))


def ask_about(column: UnreadColumn, layout: Layout, lines: Sequence[Line], codes: Codes) -> None:
    roles = {*codes.roles, *map(role_key, USUAL_ROLES)}
    if set(map(role_key, column.words)) <= roles:
        return
    mark, values, share = _shared_mark(column, lines, codes)
    if not mark:
        return
    interview, mark = codes.interview, mark.replace("\n", " ")[:40]
    both = " and ".join(f"“{one[:40]}”" if one else "a blank" for one in values[:2])
    meanings = [
        codes.meaning_of(code, band) for band, marks in codes.bands.marks.items() for code in marks
    ]
    if share < NEARLY_ALL and None in meanings:
        return  # Once they are explained, the codes may turn out to tell days from nights.
    starts = [hours.start.hour for meaning in meanings if meaning for hours in meaning.shifts]
    if share < NEARLY_ALL and max(starts) - min(starts) >= HOURS_APART:
        interview.notes.append(f"Skipped {column.name}, so “{mark}” means the same for {both}.")
        return
    key = layout.key_of_column(column.at)
    flags = (quote(f"{own_subject(mark, (one[:60],))}=07:00-19:00") for one in values if one)
    ask_to_point(
        interview,
        key,
        f"Does {column.name} change what a mark means? “{mark}” is used for both {both}.",
        _CHOICES,
        flag=f"--code {' --code '.join(flags)}, each with its own hours; "
        f"or, if it does not, --answer {key}={ColumnKind.IGNORED}",
    )


def _shared_mark(
    column: UnreadColumn, lines: Sequence[Line], codes: Codes
) -> tuple[str, list[str], float]:
    """The commonest mark used beside several values, those values, and its share of all marks."""
    counts = Counter[str]()
    beside: dict[tuple[tuple[str, ...], str], dict[str, str]] = defaultdict(dict)
    spelled = {}
    for line in lines:
        band, values = codes.band_of(line), sorted(column.values.get(line.number, ()))
        for cell in line.cells.values():
            if (mark := cell.casefold()) in codes.bands.marks[band]:
                counts[mark] += 1
                spelled[mark] = cell
                beside[band, mark].update((one.casefold(), one) for one in values)
    shared = {
        mark: list(its.values())
        for (_, mark), its in beside.items()
        if len(its) > 1 and not codes.is_in_the_key(spelled[mark])
    }
    if not shared:
        return "", [], 0
    mark = max(shared, key=counts.__getitem__)
    return (
        spelled[mark],
        sorted(shared[mark], key=bool, reverse=True),
        counts[mark] / counts.total(),
    )
