"""Her pointings, tied to what rows and columns say and not to where they are, for the next file."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from claims.sheets.days import without_dates
from claims.sheets.guess import fitted_to
from claims.sheets.guess_columns import Acquaintance
from claims.sheets.headers import label_in_any_language, runs_of
from claims.sheets.layout import (
    OF_A_DAY,
    ColumnKind,
    Holds,
    Layout,
    Pointings,
    RowKind,
    Shape,
    kind_named,
)
from claims.sheets.meanings import times_in
from claims.sheets.table import is_figure
from claims.sheets.workbook import Sheet
from claims.staff.refusals import BadFile

VERSION = 1
NO_NAME = "(no name)"
DEEPEST_HEADINGS = 200
NOT_A_LAYOUT = "That is not a layout that was saved from the preview page."


@dataclass(frozen=True)
class SavedLayout:
    shape: Shape
    holds: Holds
    top: int  # the first row of headings, for a sheet in which they have no words
    outline: list[list[str]]  # the rows of headings, up to the first day
    rows: dict[str, RowKind]  # by label
    columns: dict[str, ColumnKind]

    @classmethod
    def of(
        cls, sheet: Sheet, layout: Layout, pointed: Pointings, known: Acquaintance
    ) -> "SavedLayout":
        sheet = layout.facing(sheet)
        headings = next(runs_of(layout.rows_that_are(RowKind.HEADINGS)), [])
        days = layout.columns_that_are(*OF_A_DAY)
        lead = sheet.width if layout.shape == Shape.LIST or not days else days[0]
        top = headings[0] if headings else 0
        columns = _column_labels(sheet, headings, lead)
        kinds = defaultdict(set)
        for index, kind in layout.rows.items():
            kinds[_row_label(sheet.rows[index], lead)].add(kind)
        # Another row with no name may be someone's, so one is ignored only for the same words.
        unnamed = {
            _in_full(sheet.rows[index])
            for index, kind in pointed.rows.items()
            if kind == RowKind.IGNORED and _row_label(sheet.rows[index], lead) == NO_NAME
        }
        rows: dict[str, RowKind] = {
            label: kind
            for index, kind in pointed.rows.items()
            if kind != RowKind.HEADINGS
            # Not if it would catch other rows too, or drop a nurse from next month's roster.
            if kinds[label := _row_label(sheet.rows[index], lead)] == {kind}
            if kind == RowKind.ENTRY or not known.is_someone(label)
            if label != NO_NAME or kind == RowKind.CONTINUES
        }
        return cls(
            layout.shape,
            layout.holds,
            top,
            [_outline(sheet.rows[index], lead) for index in headings],
            rows | {label: RowKind.IGNORED for label in unnamed if not times_in(label)},
            {
                columns[at]: kind
                for at, kind in pointed.columns.items()
                if kind not in OF_A_DAY and at in columns
            },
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

    def pointings_for(self, sheet: Sheet, known: Acquaintance) -> Pointings | None:
        """None if the sheet does not fit."""
        facing, lead = Layout(self.shape).facing(sheet), max(map(len, self.outline), default=0)
        if (headings := self._headings_in(facing, lead)) is None:
            return None
        lead = lead if headings else facing.width
        labels = {
            index: full if (full := _in_full(cells)) in self.rows else _row_label(cells, lead)
            for index, cells in enumerate(facing.rows)
        }
        rows = {
            index: self.rows[label]
            for index, label in labels.items()
            if label in self.rows and index > max(headings, default=-1)
            if self.rows[label] != RowKind.CONTINUES or any(facing.rows[index - 1])
        }
        columns = _column_labels(facing, headings, lead).items()
        pointed = Pointings(
            self.shape,
            self.holds,
            rows | dict.fromkeys(headings, RowKind.HEADINGS),
            {at: self.columns[label] for at, label in columns if label in self.columns},
        )
        days = fitted_to(pointed, sheet, known).columns_that_are(ColumnKind.DAY)
        return pointed if self.shape == Shape.LIST or days[:1] == [lead] else None

    def _headings_in(self, sheet: Sheet, lead: int) -> range | None:
        has_words = any(map(any, self.outline))
        for top in range(DEEPEST_HEADINGS) if has_words else [self.top]:
            rows = range(top, top + len(self.outline))
            if [_outline(cells, lead) for cells in sheet.rows[top : rows.stop]] == self.outline:
                is_dated = any(re.search(r"\w", sheet.cell(index, lead)) for index in rows)
                if is_dated or self.shape == Shape.LIST:
                    return rows
        return None


def _outline(cells: list[str], lead: int) -> list[str]:
    return [without_dates(cell)[:60] for cell in [*cells, *[""] * lead][:lead]]


def _in_full(cells: list[str]) -> str:
    return " ".join([NO_NAME, *sorted(set(cells) - {""})]).casefold()[:200]


def _row_label(cells: list[str], lead: int) -> str:
    words = " ".join(cell[:60] for cell in cells[:lead] if not is_figure(cell)).casefold()
    if words or not any(cells):
        return words
    return "(figures)" if all(map(is_figure, cells)) else NO_NAME


def _column_labels(sheet: Sheet, headings: range | list[int], lead: int) -> Mapping[int, str]:
    """Those after the days move with the month's length, so they go by words or from the end."""
    labels, below = {}, range(max(headings, default=-1) + 1, len(sheet.rows))
    for at in range(sheet.width):
        heading = " ".join(filter(None, (sheet.cell(index, at) for index in headings)))
        if at < lead:
            labels[at] = f"{at + 1}"
        elif heading and not label_in_any_language(heading):
            labels[at] = heading.casefold()[:60]
        elif not heading or all(is_figure(sheet.cell(one, at)) for one in below):
            # Not a day with shifts in it, such as the 31st that last month lacked.
            labels[at] = f"{heading[:60]} at {at - sheet.width}"
    return labels
