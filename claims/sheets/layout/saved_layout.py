"""Her pointings, tied to what rows and columns say and not to where they are, for the next file."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import dropwhile
from typing import Any, NamedTuple

from claims.sheets.files.workbook import Sheet
from claims.sheets.layout.days import label_of, without_dates
from claims.sheets.layout.guess import fitted_to
from claims.sheets.layout.guess_columns import Acquaintance
from claims.sheets.layout.headers import label_in_any_language, runs_of
from claims.sheets.layout.labels import ColumnLabels, RowLabels
from claims.sheets.layout.model import (
    OF_A_DAY,
    ColumnKind,
    Holds,
    Layout,
    Pointings,
    RowKind,
    Shape,
    kind_named,
)
from claims.sheets.layout.sheet_end import end_label
from claims.staff.refusals import BadFile

VERSION = 1
DEEPEST_HEADINGS = 200
NOT_A_LAYOUT = "That is not a layout that was saved from the preview page."


class Fit(NamedTuple):
    saved: "SavedLayout"
    pointed: Pointings
    layout: Layout


@dataclass(frozen=True)
class SavedLayout:
    shape: Shape
    holds: Holds
    top: int  # the first row of headings, for a sheet in which they have no words
    outline: list[list[str]]  # the rows of headings, up to the first day
    rows: dict[str, RowKind]  # by label
    columns: dict[str, ColumnKind]
    has_dates: bool = False  # and not only weekdays in a language that we do not know
    ends_at: str = ""  # the first words of the row from which the rest is ignored

    @classmethod
    def of(
        cls,
        sheet: Sheet,
        layout: Layout,
        pointed: Pointings,
        known: Acquaintance,
        earlier: "SavedLayout | None",
    ) -> "SavedLayout":
        """`earlier` is the one that the sheet fitted."""
        sheet = layout.facing(sheet)
        headings = next(runs_of(layout.rows_that_are(RowKind.HEADINGS)), [])
        days = layout.columns_that_are(*OF_A_DAY)
        lead = sheet.width if layout.shape == Shape.LIST or not days else days[0]
        rows = RowLabels(sheet, headings, lead, known)
        columns = ColumnLabels(sheet, headings, lead, known)
        return cls(
            layout.shape,
            layout.holds,
            headings[0] if headings else 0,
            [_outline(sheet.rows[index], lead) for index in headings],
            rows.to_keep(
                _row_by_row(pointed, layout), layout.rows, earlier.rows if earlier else {}
            ),
            columns.to_keep(pointed.columns, layout.columns, earlier.columns if earlier else {}),
            _has_dates(sheet, headings, lead),
        )

    @classmethod
    def read(cls, stored: Any) -> "SavedLayout":
        try:
            if stored["version"] != VERSION:
                raise BadFile("That layout was saved by a later version of ShiftSwap.")
            return cls(
                Shape(stored["shape"]),
                Holds(stored["holds"]),
                max(int(stored["top"]), 0),
                [list(map(str, cells)) for cells in stored["outline"]],
                {label: RowKind(kind) for label, kind in stored["rows"].items()},
                {
                    label: kind_named(ColumnKind, kind) or ColumnKind.IGNORED
                    for label, kind in stored["columns"].items()
                },
                bool(stored.get("has_dates")),
                str(stored.get("ends_at", "")),
            )
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
            raise BadFile(NOT_A_LAYOUT) from None

    @classmethod
    def from_json(cls, text: str | bytes) -> "SavedLayout":
        try:
            return cls.read(json.loads(text))
        except (ValueError, RecursionError):
            raise BadFile(NOT_A_LAYOUT) from None

    def stored(self) -> dict[str, Any]:
        return {"version": VERSION, **asdict(self)}

    def ends_in(self, sheet: Sheet, known: Acquaintance) -> list[int]:
        """Return the rows that begin as the one did from which the rest was ignored."""
        rows = range(self.top + 1, len(sheet.rows)) if self.ends_at else ()
        return [row for row in rows if end_label(sheet, row, known) == self.ends_at]

    def fit(self, sheet: Sheet, known: Acquaintance) -> Fit | None:
        facing, lead = Layout(self.shape).facing(sheet), max(map(len, self.outline), default=0)
        now_at = {at: at for at in range(facing.width)}
        if (headings := self._headings_in(facing, lead)) is None:
            if self.shape != Shape.LIST or not (moved := self._moved_in(sheet)):
                return None
            headings, now_at = moved
            facing = _put_back(sheet, now_at, lead)
        if self.shape != Shape.LIST and not self._heads_days(facing, headings, lead, known):
            return None
        lead = lead if headings else facing.width
        columns = ColumnLabels(facing, headings, lead, known).pointings(self.columns)
        pointed = Pointings(
            self.shape,
            self.holds,
            RowLabels(facing, headings, lead, known).pointings(self.rows)
            | dict.fromkeys(headings, RowKind.HEADINGS),
            {now_at[at]: kind for at, kind in columns.items() if at in now_at},
        )
        layout = fitted_to(pointed, sheet, known)
        if self.shape == Shape.LIST or layout.columns_that_are(ColumnKind.DAY)[:1] == [lead]:
            return Fit(self, pointed, layout)
        return None

    def _heads_days(self, sheet: Sheet, headings: range, lead: int, known: Acquaintance) -> bool:
        """The same corner may begin a sheet whose dates run the other way."""
        if self.has_dates:
            return _has_dates(sheet, headings, lead)
        cells = (cell for index in headings for cell in sheet.rows[index][lead : lead + 9])
        return not any(map(known.is_someone, filter(None, cells)))

    def _moved_in(self, sheet: Sheet) -> tuple[range, dict[int, int]] | None:
        """A list's headings in another order, and where each of its old columns is now."""
        if not any(map(any, self.outline)):
            return None
        before = _by_heading(self.outline)
        unheaded = before.pop(("",) * len(self.outline), [])
        for top in range(min(DEEPEST_HEADINGS, len(sheet.rows) + 1 - len(self.outline))):
            rows = range(top, top + len(self.outline))
            now = _by_heading([_outline(sheet.rows[index], sheet.width) for index in rows])
            if all(len(now[heading]) == len(columns) for heading, columns in before.items()):
                # Nothing would show where a column with no heading has gone.
                kinds = {self.columns.get(f"{at + 1}", ColumnKind.IGNORED) for at in unheaded}
                pairs = (zip(before[one], now[one], strict=True) for one in before)
                now_at = {old: new for each in pairs for old, new in each}
                return (rows, now_at) if kinds <= {ColumnKind.IGNORED} else None
        return None

    def _headings_in(self, sheet: Sheet, lead: int) -> range | None:
        has_words = any(map(any, self.outline))
        for top in range(DEEPEST_HEADINGS) if has_words else [self.top]:
            rows = range(top, top + len(self.outline))
            if [_outline(cells, lead) for cells in sheet.rows[top : rows.stop]] == self.outline:
                is_dated = any(re.search(r"\w", sheet.cell(index, lead)) for index in rows)
                if is_dated or self.shape == Shape.LIST:
                    return rows
        return None


def _row_by_row(pointed: Pointings, layout: Layout) -> dict[int, RowKind]:
    """Return the pointed rows, with "people, from here on" said of each person's row instead."""
    rows = dict(pointed.rows)
    for run in runs_of(sorted(layout.rows)):
        for index in dropwhile(lambda index: pointed.rows.get(index) != RowKind.PEOPLE, run):
            if layout.rows[index] == RowKind.ENTRY:
                rows[index] = RowKind.ENTRY
    return rows


def _outline(cells: list[str], lead: int) -> list[str]:
    return [without_dates(cell)[:60] for cell in [*cells, *[""] * lead][:lead]]


def _has_dates(sheet: Sheet, headings: Sequence[int], lead: int) -> bool:
    cells = (cell for index in headings for cell in sheet.rows[index][lead : lead + 2])
    # Mo and Sa pass for English, but next month may begin on Di.
    return any(label_in_any_language(one) or (len(one) > 2 and label_of(one)) for one in cells)


def _by_heading(outline: Sequence[list[str]]) -> dict[tuple[str, ...], list[int]]:
    columns = defaultdict(list)
    for at, heading in enumerate(zip(*outline, strict=False)):
        columns[heading].append(at)
    return columns


def _put_back(sheet: Sheet, now_at: dict[int, int], width: int) -> Sheet:
    """With its columns in the order in which its rows were labelled."""
    rows = [
        [sheet.cell(index, now_at[at]) if at in now_at else "" for at in range(width)]
        for index in range(len(sheet.rows))
    ]
    return replace(sheet, rows=rows)
