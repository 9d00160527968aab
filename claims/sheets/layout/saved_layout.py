"""This module saves the scheduler's pointings for the next file.

Pointings are tied to what their rows and columns say, rather than to where they are.
"""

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
from claims.sheets.layout.guess_columns import KnownNamesAndCodes
from claims.sheets.layout.headers import label_in_any_language, runs_of
from claims.sheets.layout.labels import ColumnLabels, RowLabels
from claims.sheets.layout.model import (
    DAY_COLUMNS,
    ColumnKind,
    Holds,
    Layout,
    Pointings,
    RowKind,
    Shape,
    member_named,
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
    top: int  # the first row of headings, for a sheet whose headings have no words
    outline: list[list[str]]  # the rows of headings, up to the first day
    rows: dict[str, RowKind]  # by label
    columns: dict[str, ColumnKind]
    has_dates: bool = False  # as opposed to only weekdays in an unknown language
    ends_at: str = ""  # the first words of the row from which the rest is ignored

    @classmethod
    def of(
        cls,
        sheet: Sheet,
        layout: Layout,
        pointed: Pointings,
        known: KnownNamesAndCodes,
        earlier: "SavedLayout | None",
    ) -> "SavedLayout":
        """Build the saved form of a layout. `earlier` is the saved layout that the sheet fit."""
        sheet = layout.oriented(sheet)
        headings = next(runs_of(layout.rows_that_are(RowKind.HEADINGS)), [])
        days = layout.columns_that_are(*DAY_COLUMNS)
        lead = sheet.width if layout.shape == Shape.LIST or not days else days[0]
        rows = RowLabels(sheet, headings, lead, known)
        columns = ColumnLabels(sheet, headings, lead, known)
        return cls(
            layout.shape,
            layout.holds,
            headings[0] if headings else 0,
            [_outline(sheet.rows[index], lead) for index in headings],
            rows.to_keep(
                _pointings_per_row(pointed, layout), layout.rows, earlier.rows if earlier else {}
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
                    label: member_named(ColumnKind, kind) or ColumnKind.IGNORED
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

    def ends_in(self, sheet: Sheet, known: KnownNamesAndCodes) -> list[int]:
        """Return the rows that begin like the row from which the rest was ignored last time."""
        rows = range(self.top + 1, len(sheet.rows)) if self.ends_at else ()
        return [row for row in rows if end_label(sheet, row, known) == self.ends_at]

    def fit(self, sheet: Sheet, known: KnownNamesAndCodes) -> Fit | None:
        """Apply this saved layout to a sheet, or return None if the sheet does not fit."""
        oriented, lead = Layout(self.shape).oriented(sheet), max(map(len, self.outline), default=0)
        new_position = {column: column for column in range(oriented.width)}
        if (headings := self._headings_in(oriented, lead)) is None:
            if self.shape != Shape.LIST or not (moved := self._find_moved_columns(sheet)):
                return None
            headings, new_position = moved
            oriented = _in_saved_order(sheet, new_position, lead)
        if self.shape != Shape.LIST and not self._heads_days(oriented, headings, lead, known):
            return None
        lead = lead if headings else oriented.width
        columns = ColumnLabels(oriented, headings, lead, known).pointings(self.columns)
        pointed = Pointings(
            self.shape,
            self.holds,
            RowLabels(oriented, headings, lead, known).pointings(self.rows)
            | dict.fromkeys(headings, RowKind.HEADINGS),
            {
                new_position[column]: kind
                for column, kind in columns.items()
                if column in new_position
            },
        )
        layout = fitted_to(pointed, sheet, known)
        if self.shape == Shape.LIST or layout.columns_that_are(ColumnKind.DAY)[:1] == [lead]:
            return Fit(self, pointed, layout)
        return None

    def _heads_days(
        self, sheet: Sheet, headings: range, lead: int, known: KnownNamesAndCodes
    ) -> bool:
        """Return whether the headings continue with days.

        A sheet whose dates run the other way may begin with the same corner cells.
        """
        if self.has_dates:
            return _has_dates(sheet, headings, lead)
        cells = (cell for index in headings for cell in sheet.rows[index][lead : lead + 9])
        return not any(map(known.is_someone, filter(None, cells)))

    def _find_moved_columns(self, sheet: Sheet) -> tuple[range, dict[int, int]] | None:
        """Find a list's headings in another order.

        Return the heading rows and the new position of each saved column, or None if there is no
        match.
        """
        if not any(map(any, self.outline)):
            return None
        before = _by_heading(self.outline)
        unheaded = before.pop(("",) * len(self.outline), [])
        for top in range(min(DEEPEST_HEADINGS, len(sheet.rows) + 1 - len(self.outline))):
            rows = range(top, top + len(self.outline))
            now = _by_heading([_outline(sheet.rows[index], sheet.width) for index in rows])
            if all(len(now[heading]) == len(columns) for heading, columns in before.items()):
                # Nothing would show where a column with no heading has gone.
                kinds = {
                    self.columns.get(f"{column + 1}", ColumnKind.IGNORED) for column in unheaded
                }
                pairs = (zip(before[heading], now[heading], strict=True) for heading in before)
                new_position = {old: new for column_pairs in pairs for old, new in column_pairs}
                return (rows, new_position) if kinds <= {ColumnKind.IGNORED} else None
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


def _pointings_per_row(pointed: Pointings, layout: Layout) -> dict[int, RowKind]:
    """Return the pointed rows, with "people, from here on" expanded to each person's row."""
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
    return any(label_in_any_language(cell) or (len(cell) > 2 and label_of(cell)) for cell in cells)


def _by_heading(outline: Sequence[list[str]]) -> dict[tuple[str, ...], list[int]]:
    columns = defaultdict(list)
    for column, heading in enumerate(zip(*outline, strict=False)):
        columns[heading].append(column)
    return columns


def _in_saved_order(sheet: Sheet, new_position: dict[int, int], width: int) -> Sheet:
    """Return the sheet with its columns in the order they had when its rows were labeled."""
    rows = [
        [
            sheet.cell(index, new_position[column]) if column in new_position else ""
            for column in range(width)
        ]
        for index in range(len(sheet.rows))
    ]
    return replace(sheet, rows=rows)
