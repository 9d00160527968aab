"""A column before the days goes by its number. The others move with the length of the month."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from claims.sheets.days import without_dates
from claims.sheets.guess_columns import Acquaintance
from claims.sheets.headers import label_in_any_language, labels_over
from claims.sheets.labels import Labels
from claims.sheets.layout import OF_A_DAY, ColumnKind
from claims.sheets.meanings import times_in
from claims.sheets.table import is_figure
from claims.sheets.workbook import Sheet


class ColumnLabels(Labels[ColumnKind]):
    ignored = ColumnKind.IGNORED

    def __init__(
        self, sheet: Sheet, headings: Sequence[int], lead: int, known: Acquaintance
    ) -> None:
        """`lead` is the number of columns before the days."""
        self.sheet, self.headings, self.lead, self.known = sheet, headings, lead, known
        self.places = range(sheet.width)
        self._cells = cache(self._cells_below)
        self._day_of = self._find_days()
        days = sorted(set(self._day_of.values()))
        self._last_day = max(days, default=lead)
        self._stride = min((b - a for a, b in pairwise(days)), default=1)

    def of(self, place: int, kind: ColumnKind) -> list[str]:
        if place < self.lead:
            return [f"{place + 1}"]
        heading, day = self._heading(place), self._day_of.get(place)
        if kind == ColumnKind.DAY:
            return ["(a day)", *["(the first day)"] * (place == self.lead)] if day == place else []
        if heading and not label_in_any_language(heading):
            return [without_dates(heading)[:60] or "(a month)", heading.casefold()[:60]]
        labels = [] if day in {None, place} else self._after_a_day(place, kind)
        if heading and self._are_sums(place):
            # Not a day with shifts in it, such as the 31st that last month lacked.
            words = without_dates(heading)[:60]
            labels += [f"{words} (figures)"] if words and self.is_filled(place) else []
        elif heading or place < self._last_day:
            return labels
        return [*labels, f"{heading[:60]} at {place - self.sheet.width}"]

    def is_filled(self, place: int) -> bool:
        return bool(self._cells(place))

    def allows(self, place: int, kind: ColumnKind) -> bool:
        """An empty column between two weeks holds no names, though it follows a day."""
        is_a_gap = self.lead < place < self._last_day and not self._heading(place)
        return not is_a_gap or kind in {*OF_A_DAY, self.ignored} or self.is_filled(place)

    def _after_a_day(self, place: int, kind: ColumnKind) -> list[str]:
        day = self._day_of[place]
        if day == self._last_day and place - day >= self._stride and self._are_sums(place):
            return []
        own, its_days = (without_dates(self._heading(at)).split() for at in (place, day))
        words = " ".join(word for word in own if word not in its_days)[:60]
        broad = f"{words} ({place - day} after a day)".lstrip()
        labels = [broad, f"{broad} {' '.join(its_days)[:60]}".rstrip()]
        if kind != ColumnKind.IGNORED:
            return labels
        # Ignoring some notes must not hide the shifts that stand in their place next month.
        despite = [f"{one}, even with shifts" for one in labels]
        has_shifts = any(times_in(one) or self.known.is_code(one) for one in self._cells(place))
        return despite if has_shifts else [*labels, *despite]

    def _find_days(self) -> dict[int, int]:
        """For each column, the first of the day that it is in or follows."""
        columns = range(self.lead, self.sheet.width)
        dates = labels_over(self.sheet, self.headings, columns) if self.headings else {}
        day_of, day, last = {}, None, None
        for at in columns:
            if label := dates.get(at):
                its_date = (label.month, label.day) if label.day else label.text
                day, last = day if its_date == last else at, its_date
            if day is not None:
                day_of[at] = day
        return day_of

    def _heading(self, at: int) -> str:
        return " ".join(filter(None, (self.sheet.cell(index, at) for index in self.headings)))

    def _cells_below(self, at: int) -> set[str]:
        below = range(max(self.headings, default=-1) + 1, len(self.sheet.rows))
        return {self.sheet.cell(index, at) for index in below} - {""}

    def _are_sums(self, at: int) -> bool:
        return all(is_figure(one) and not self.known.is_code(one) for one in self._cells(at))
