"""A row goes by what it says before the days."""

import re
from collections.abc import Sequence
from itertools import pairwise

from claims.sheets.days import blanking_dates, run_on, without_dates
from claims.sheets.guess_columns import Acquaintance
from claims.sheets.headers import label_in_any_language
from claims.sheets.labels import Labels
from claims.sheets.layout import RowKind
from claims.sheets.meanings import times_in
from claims.sheets.table import has_formula_error, is_a_count, is_figure
from claims.sheets.workbook import Sheet

NO_NAME = "(no name)"


class RowLabels(Labels[RowKind]):
    ignored = RowKind.IGNORED

    def __init__(
        self, sheet: Sheet, headings: Sequence[int], lead: int, known: Acquaintance
    ) -> None:
        """`lead` is the number of columns before the days."""
        self.rows, self.headings, self.lead, self.known = sheet.rows, headings, lead, known
        self.places = range(len(sheet.rows))

    def of(self, place: int, kind: RowKind) -> list[str]:
        cells = self.rows[place]
        if place in self.headings or not any(cells):
            return []
        labels = self._of_dates(cells) if kind == RowKind.HEADINGS else self._by_words(cells, kind)
        is_above = self.headings and place < self.headings[0]
        return [f"(above) {one}" for one in labels] if is_above else labels

    def allows(self, place: int, kind: RowKind) -> bool:
        """Nothing that she said of another file may drop a nurse from this one."""
        if kind == RowKind.ENTRY:
            return True
        if kind == RowKind.CONTINUES and not any(self.rows[place - 1]):
            return False
        cells = self.rows[place]
        if kind == RowKind.CONTINUES and self._repeats_the_headings(cells):
            return False
        lead = [cell for cell in cells[: self.lead] if not is_figure(cell)]
        names = [*lead, *map(" ".join, pairwise(lead))]
        return not (
            any(map(self.known.is_someone, names))
            or any(map(has_formula_error, lead or cells if kind == RowKind.IGNORED else lead))
        )

    def _repeats_the_headings(self, cells: list[str]) -> bool:
        days = slice(self.lead, self.lead + 3)
        return any(cells[days] == self.rows[index][days] for index in self.headings)

    def _by_words(self, cells: list[str], kind: RowKind) -> list[str]:
        words = " ".join(cell[:60] for cell in cells[: self.lead] if not is_figure(cell)).casefold()
        if words:
            return [blanking_dates(words), words]
        if all(map(is_a_count, cells)):
            return ["(figures)"]
        if kind in {RowKind.ENTRY, RowKind.CONTINUES}:
            return [NO_NAME]
        # Another row with no name may be someone's, so this one goes by all that it says.
        said = " ".join(sorted(set(cells) - {""})).casefold()
        is_a_banner = kind == RowKind.SECTION and re.search(r"[^\W\d]{3}", said)
        in_full = f"{NO_NAME} {said}"[:200]
        return [blanking_dates(in_full), in_full] if is_a_banner or not times_in(said) else []

    def _of_dates(self, cells: list[str]) -> list[str]:
        """Dates that come again further down, such as those of the second week."""
        days = list(filter(None, cells[self.lead :]))
        if not days:
            return []
        if corner := without_dates(" ".join(cells[: self.lead]))[:60]:
            return [f"(dates) {corner}"]
        if run_on(list(filter(None, map(label_in_any_language, days)))):
            return ["(dates)"]
        weekdays = " ".join(sorted(set(map(without_dates, days))))[:200]
        return [f"(dates) {NO_NAME} {weekdays}"] if weekdays else []
