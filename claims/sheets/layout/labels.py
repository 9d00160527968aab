"""A label describes a row or a column in a way that will also be true in next month's file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import Generic

from claims.sheets.cells.meanings import times_in
from claims.sheets.files.workbook import Sheet
from claims.sheets.layout.days import are_consecutive_days, with_dates_blanked, without_dates
from claims.sheets.layout.guess_columns import KnownNamesAndCodes
from claims.sheets.layout.headers import label_in_any_language, labels_over
from claims.sheets.layout.model import DAY_COLUMNS, ColumnKind, Kind, RowKind
from claims.sheets.readers.table import has_formula_error, is_a_count, is_figure


class Labels(Generic[Kind]):
    """This base class labels either the rows or the columns of one sheet.

    A place is the index of a row or a column.
    """

    places: Iterable[int]
    ignored: Kind

    def of(self, place: int, kind: Kind) -> list[str]:
        """Return the labels under which a pointing of this kind may be saved, broadest first."""
        raise NotImplementedError

    def is_filled(self, place: int) -> bool:
        return True

    def allows(self, place: int, kind: Kind) -> bool:
        """Return whether the place may be of this kind.

        Subclasses put checks here that are too slow to run on every place.
        """
        return True

    def to_keep(
        self, pointed: Mapping[int, Kind], kinds: Mapping[int, Kind], earlier: Mapping[str, Kind]
    ) -> dict[str, Kind]:
        """Return the pointings to save, by label.

        Each is saved under its broadest label that would not also match a place of another kind.
        """
        kept: dict[str, Kind] = {}
        for kind in sorted({*pointed.values(), *earlier.values()}):
            kinds_by_label: dict[str, set[Kind]] = defaultdict(set)
            for place in self.places:
                for label in self.of(place, kind):
                    kinds_by_label[label].add(
                        kinds.get(place, self.ignored)
                        if place in pointed or self.is_filled(place)
                        else kind
                    )
            # What this file happens to lack may be back in the next.
            kept |= {
                label: kind
                for label in earlier
                if earlier[label] == kind and label not in kinds_by_label
            }
            for place in [place for place in pointed if pointed[place] == kind]:
                safe = [label for label in self.of(place, kind) if kinds_by_label[label] == {kind}]
                if safe and self.allows(place, kind):
                    kept[safe[0]] = kind
        return kept

    def pointings(self, kept: Mapping[str, Kind]) -> dict[int, Kind]:
        """Return the kind of each place that a saved label matches.

        Where several labels match, the longest wins, since it is the most specific.
        """
        kinds, pointed = set(kept.values()), {}
        for place in self.places if kept else ():
            fitting = [
                label
                for kind in kinds
                for label in self.of(place, kind)
                if kept.get(label) == kind and self.allows(place, kind)
            ]
            if fitting:
                pointed[place] = kept[max(sorted(fitting), key=len)]
        return pointed


NO_NAME = "(no name)"


class RowLabels(Labels[RowKind]):
    ignored = RowKind.IGNORED

    def __init__(
        self, sheet: Sheet, headings: Sequence[int], lead: int, known: KnownNamesAndCodes
    ) -> None:
        """Label the sheet's rows. `lead` is the number of columns before the days."""
        self.rows, self.headings, self.lead, self.known = sheet.rows, headings, lead, known
        self.places = range(len(sheet.rows))

    def of(self, place: int, kind: RowKind) -> list[str]:
        cells = self.rows[place]
        if place in self.headings or not any(cells):
            return []
        labels = (
            self._labels_for_date_row(cells)
            if kind == RowKind.HEADINGS
            else self._labels_from_words(cells, kind)
        )
        is_above = self.headings and place < self.headings[0]
        return [f"(above) {label}" for label in labels] if is_above else labels

    def allows(self, place: int, kind: RowKind) -> bool:
        """Reject any pointing from another file that could drop a nurse from this file."""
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

    def _labels_from_words(self, cells: list[str], kind: RowKind) -> list[str]:
        words = " ".join(cell[:60] for cell in cells[: self.lead] if not is_figure(cell)).casefold()
        if words:
            return [with_dates_blanked(words), words]
        if all(map(is_a_count, cells)):
            return ["(figures)"]
        if kind in {RowKind.ENTRY, RowKind.CONTINUES}:
            return [NO_NAME]
        # Another row with no name may be someone's, so label this row by its full contents.
        contents = " ".join(sorted(set(cells) - {""})).casefold()
        is_a_banner = kind == RowKind.SECTION and re.search(r"[^\W\d]{3}", contents)
        in_full = f"{NO_NAME} {contents}"[:200]
        return (
            [with_dates_blanked(in_full), in_full] if is_a_banner or not times_in(contents) else []
        )

    def _labels_for_date_row(self, cells: list[str]) -> list[str]:
        """Return the labels for a later row of dates, such as the second week's."""
        days = list(filter(None, cells[self.lead :]))
        if not days:
            return []
        if corner := without_dates(" ".join(cells[: self.lead]))[:60]:
            return [f"(dates) {corner}"]
        if are_consecutive_days(list(filter(None, map(label_in_any_language, days)))):
            return ["(dates)"]
        weekdays = " ".join(sorted(set(map(without_dates, days))))[:200]
        return [f"(dates) {NO_NAME} {weekdays}"] if weekdays else []


class ColumnLabels(Labels[ColumnKind]):
    ignored = ColumnKind.IGNORED

    def __init__(
        self, sheet: Sheet, headings: Sequence[int], lead: int, known: KnownNamesAndCodes
    ) -> None:
        """Label the sheet's columns. `lead` is the number of columns before the days."""
        self.sheet, self.headings, self.lead, self.known = sheet, headings, lead, known
        self.places = range(sheet.width)
        self._cells = cache(self._cells_below)
        self._day_of = self._find_days()
        days = sorted(set(self._day_of.values()))
        self._last_day = max(days, default=lead)
        self._stride = min((right - left for left, right in pairwise(days)), default=1)

    def of(self, place: int, kind: ColumnKind) -> list[str]:
        if place < self.lead:
            return [f"{place + 1}"]
        heading, day = self._heading(place), self._day_of.get(place)
        if kind == ColumnKind.DAY:
            return ["(a day)", *["(the first day)"] * (place == self.lead)] if day == place else []
        if heading and not label_in_any_language(heading):
            return [without_dates(heading)[:60] or "(a month)", heading.casefold()[:60]]
        labels = [] if day in {None, place} else self._labels_after_a_day(place, kind)
        if heading and self._are_sums(place):
            # This label must not match a day with shifts, such as a 31st that last month lacked.
            words = without_dates(heading)[:60]
            labels += [f"{words} (figures)"] if words and self.is_filled(place) else []
        elif heading or place < self._last_day:
            return labels
        return [*labels, f"{heading[:60]} at {place - self.sheet.width}"]

    def is_filled(self, place: int) -> bool:
        return bool(self._cells(place))

    def allows(self, place: int, kind: ColumnKind) -> bool:
        """Reject reading an empty column between two weeks as names, though it follows a day."""
        is_a_gap = self.lead < place < self._last_day and not self._heading(place)
        return not is_a_gap or kind in {*DAY_COLUMNS, self.ignored} or self.is_filled(place)

    def _labels_after_a_day(self, place: int, kind: ColumnKind) -> list[str]:
        day = self._day_of[place]
        if day == self._last_day and place - day >= self._stride and self._are_sums(place):
            return []
        own_words, day_words = (
            without_dates(self._heading(column)).split() for column in (place, day)
        )
        words = " ".join(word for word in own_words if word not in day_words)[:60]
        broad = f"{words} ({place - day} after a day)".lstrip()
        labels = [broad, f"{broad} {' '.join(day_words)[:60]}".rstrip()]
        if kind != ColumnKind.IGNORED:
            return labels
        # Ignoring some notes must not hide the shifts that stand in their place next month.
        even_with_shifts = [f"{label}, even with shifts" for label in labels]
        has_shifts = any(times_in(cell) or self.known.is_code(cell) for cell in self._cells(place))
        return even_with_shifts if has_shifts else [*labels, *even_with_shifts]

    def _find_days(self) -> dict[int, int]:
        """Map each column to the first column of the day that it belongs to or follows."""
        columns = range(self.lead, self.sheet.width)
        dates = labels_over(self.sheet, self.headings, columns) if self.headings else {}
        day_of, day, last = {}, None, None
        for column in columns:
            if label := dates.get(column):
                label_date = (label.month, label.day) if label.day else label.text
                day, last = day if label_date == last else column, label_date
            if day is not None:
                day_of[column] = day
        return day_of

    def _heading(self, column: int) -> str:
        return " ".join(filter(None, (self.sheet.cell(index, column) for index in self.headings)))

    def _cells_below(self, column: int) -> set[str]:
        below = range(max(self.headings, default=-1) + 1, len(self.sheet.rows))
        return {self.sheet.cell(index, column) for index in below} - {""}

    def _are_sums(self, column: int) -> bool:
        return all(is_figure(cell) and not self.known.is_code(cell) for cell in self._cells(column))
