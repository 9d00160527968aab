"""This module chooses a sheet from the scheduler's file, finds its layout and reads its lines."""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property

from claims.sheets.cells.codes import Surroundings
from claims.sheets.cells.dates import is_serial, read_date
from claims.sheets.cells.formatting import EMPTY, NOT_READ, Formatting
from claims.sheets.cells.key_rows import key_rows
from claims.sheets.cells.keys import Key
from claims.sheets.cells.meanings import OFF, PLAIN_WORDS
from claims.sheets.files.choice import choose_sheet
from claims.sheets.files.exports import is_our_export, stamp_in
from claims.sheets.files.workbook import Sheet
from claims.sheets.interview import About, Interview, Question, one_of
from claims.sheets.layout.days import names_a_period
from claims.sheets.layout.guess import fitted_to, guesses
from claims.sheets.layout.guess_columns import KnownNamesAndCodes
from claims.sheets.layout.model import (
    END,
    HOLDS,
    NAME_COLUMNS,
    SHAPE,
    ColumnKind,
    Holds,
    Layout,
    Pointings,
    RowKind,
    Shape,
    as_retyped,
    ask_whose_schedule,
)
from claims.sheets.layout.saved_layout import Fit, SavedLayout
from claims.sheets.layout.sheet_end import UNMARKED, end_label, question_about_the_end
from claims.sheets.readers.grid import read_grid
from claims.sheets.readers.lines import Lines
from claims.sheets.readers.shift_list import SHIFT_LIST, read_shift_list
from claims.sheets.readers.table import MOST_TITLE_ROWS
from claims.sheets.readers.unread_columns import unread_columns
from claims.staff.fingerprints import fingerprint
from claims.staff.formats.local_time import LocalClock
from claims.staff.refusals import BadFile

# These answer keys stand for a layout given in a file, the layouts that the unit keeps, and a
# request to use no saved layout.
GIVEN_LAYOUT, KEPT_LAYOUTS, NO_SAVED_LAYOUT = (
    f"{About.LAYOUT}:{name}" for name in ("given", "kept", "afresh")
)
MOST_KEPT = 10


class Reading:
    def __init__(
        self, sheets: Sequence[Sheet], known: KnownNamesAndCodes, interview: Interview
    ) -> None:
        self.stamp = stamp_in(sheets)
        sheets = [sheet for sheet in sheets if not stamp_in([sheet])]
        self.sheets, self.known, self.interview = sheets, known, interview
        given = interview.given
        self._unit_layouts = list(
            map(SavedLayout.read, json.loads(interview.remembered.get(KEPT_LAYOUTS, "[]")))
        )
        self._candidate_layouts = (
            [SavedLayout.from_json(given[GIVEN_LAYOUT])]
            if GIVEN_LAYOUT in given
            else self._unit_layouts
        )
        self._fitting = self._schedule_sheets() if len(sheets) > 1 else list(sheets)
        self.as_saved = choose_sheet(sheets, self._fitting, interview)
        self.sheet = as_retyped(self.as_saved, given)
        self.recalled: SavedLayout | None = None
        self.end: int | None = None  # the first row that is ignored, with all below it
        self.layout, self.pointed = self._choose_layout()
        interview.is_turned = self.layout.shape == Shape.DOWN
        oriented = self.layout.oriented(self.sheet.above(self.end))
        self.formatting = Formatting(oriented, interview, is_turned=interview.is_turned)
        self.unread = list(unread_columns(oriented, self.layout, self.pointed))
        self._bands_are_confirmed = ColumnKind.BAND in self.pointed.columns.values()
        self._use_band_column_named_in_answers()

    @property
    def is_our_export(self) -> bool:
        return self._is_our_export(self.sheet)

    def _is_our_export(self, sheet: Sheet) -> bool:
        return is_our_export(sheet, is_stamped=bool(self.stamp))

    @property
    def other_sheets(self) -> list[Sheet]:
        return [sheet for sheet in self.sheets if sheet is not self.as_saved and not sheet.is_empty]

    def lines(self, clock: LocalClock, roles: Collection[str]) -> Lines:
        layout, interview = self.layout, self.interview
        if self.other_sheets and not interview.on_a_page:
            others = ", ".join(f"“{sheet.name}”" for sheet in self.other_sheets[:10])
            interview.notes.append(f"Read the sheet “{self.sheet.name}”, and not {others}.")
        if self.sheet.name and not self.sheet.formatting_is_read and not interview.on_a_page:
            interview.notes.append(NOT_READ)
        self._check_the_end()
        if self.end is not None:
            interview.notes.append(f"Skipped everything from row {self.end + 1} down.")
        if layout.shape == Shape.LIST:
            found = read_shift_list(self.formatting, layout, clock)
        elif layout.rows_that_are(RowKind.HEADINGS):
            if layout.holds == Holds.SHIFTS and not layout.columns_that_are(*NAME_COLUMNS):
                ask_whose_schedule(interview)
            found = read_grid(
                self.formatting, layout, roles, reads_empty_cells=self._reads_empty_cells
            )
        else:
            raise self._no_roster_error()
        if GIVEN_LAYOUT not in interview.given:
            self._remember_layout()
        return replace(found, bands_are_confirmed=self._bands_are_confirmed)

    @cached_property
    def saved(self) -> SavedLayout:
        sheet, recalled = self.sheet.above(self.end), self.recalled
        saved = SavedLayout.of(sheet, self.layout, self.pointed, self.known, recalled)
        if self.end is not None:
            return replace(saved, ends_at=end_label(self.sheet, self.end, self.known) or UNMARKED)
        if recalled and recalled.ends_at != UNMARKED and not recalled.ends_in(sheet, self.known):
            return replace(saved, ends_at=recalled.ends_at)  # This file may just have no notes.
        return saved

    @cached_property
    def surroundings(self) -> Surroundings:
        key, outline = self._key, fingerprint(self.layout.shape, self.saved.outline)
        siblings = [
            sheet for sheet in self._fitting if sheet is not self.as_saved and not sheet.hidden
        ]
        if not siblings or names_a_period(self.sheet.name):
            return Surroundings(key, outline)
        sibling_cells = {
            cell.casefold() for sheet in siblings for cells in sheet.rows for cell in cells
        }
        return Surroundings(key, outline, self.sheet.name, sibling_cells)

    @cached_property
    def _key(self) -> Key:
        note_sheets = [
            sheet for sheet in self.other_sheets if sheet not in self._fitting and not sheet.hidden
        ]
        rows = key_rows(self.sheet, self.layout, note_sheets)
        return Key([cells for cells in rows if not any(map(self._is_on_staff, cells[:3]))])

    def _is_on_staff(self, cell: str) -> bool:
        """Return whether the cell names a staff member.

        A row about one person, such as a request, does not say what a code means for everyone.
        """
        return " " in cell and self.known.is_someone(cell)

    @property
    def _reads_empty_cells(self) -> bool:
        """Return whether the scheduler or the key has said that an empty cell means something."""
        stated, answer = self._key.of(EMPTY), self.interview.answer_to(About.CODE, EMPTY)
        meanings = [answer or "off", stated.meaning if stated else "off"]
        return not self.is_our_export and any(PLAIN_WORDS.get(words) != OFF for words in meanings)

    def _schedule_sheets(self) -> list[Sheet]:
        """Return the sheets that look like schedules, preferring those with a usual layout.

        A key or a staff list can pass for a schedule with an unusual layout.
        """

        def fits(sheet: Sheet, only_usual: bool) -> bool:
            is_guessed = next(guesses(sheet, {}, self.known, only_usual=only_usual), None)
            return bool(is_guessed or self._saved_layout_fit(sheet))

        filled = [sheet for sheet in self.sheets if not sheet.is_empty]
        usual = [sheet for sheet in filled if fits(sheet, True)]
        return usual or [sheet for sheet in filled if fits(sheet, False)]

    def _saved_layout_fit(self, sheet: Sheet) -> Fit | None:
        given = self.interview.given
        if NO_SAVED_LAYOUT in given or (self._is_our_export(sheet) and GIVEN_LAYOUT not in given):
            return None
        for saved in self._candidate_layouts:
            if given.get(SHAPE, saved.shape) == saved.shape and (
                fit := saved.fit(sheet.above(self._first_ignored_row(sheet, saved)), self.known)
            ):
                return fit
        return None

    def _first_ignored_row(self, sheet: Sheet, saved: SavedLayout | None) -> int | None:
        if (answer := self.interview.given.get(END)) is None:
            return min(saved.ends_in(sheet, self.known), default=None) if saved else None
        first = int(answer) - 1 if re.fullmatch("[0-9]{1,7}", answer) else 0
        filled = (row for row in range(first, len(sheet.rows)) if any(sheet.rows[row]))
        return next(filled, None) if first > 0 else None

    def _check_the_end(self) -> None:
        sheet, known, saved = self.sheet, self.known, self.recalled
        answer = self.interview.given.get(END)
        if answer not in {None, "none"} and self.end is None:
            raise BadFile(f"There is nothing to ignore from row “{str(answer)[:40]}” down.")
        if answer is None and saved and saved.ends_at:
            matches = saved.ends_in(sheet, known)
            if question := question_about_the_end(
                sheet, self.layout, saved.ends_at, matches, known
            ):
                self.interview.ask(question, str)

    def _choose_layout(self) -> tuple[Layout, Pointings]:
        given, fit = self.interview.given, self._saved_layout_fit(self.sheet)
        self.recalled = fit.saved if fit else None
        self.end = self._first_ignored_row(self.sheet, self.recalled)
        sheet = self.sheet.above(self.end)
        if fit:
            pointed = Pointings.among(given, fit.saved.shape, sheet).over(fit.pointed)
            if pointed == fit.pointed:
                return fit.layout, pointed
            return fitted_to(pointed, sheet, self.known), pointed
        if GIVEN_LAYOUT in given:
            raise BadFile("The file does not fit that layout. Preview it, and save a new one.")
        pointed_across = Pointings.among(given, Shape.ACROSS, sheet)
        return next(guesses(sheet, given, self.known), (Layout(Shape.ACROSS), pointed_across))

    def _use_band_column_named_in_answers(self) -> None:
        """Treat an unread column as the band column if an answer names one of its values.

        By answering for “X under Nacht”, the scheduler has said what the column that contains Nacht
        is for.
        """
        named = (
            unread.at for unread in self.unread if any(map(self.known.has_own_codes, unread.words))
        )
        if (band_column := next(named, None)) is not None:
            pointed = Pointings(self.layout.shape, columns={band_column: ColumnKind.BAND})
            column_skip_reasons = {
                column: reason
                for column, reason in self.layout.column_skip_reasons.items()
                if column != band_column
            }
            columns = pointed.correct(self.layout.columns)
            self.layout = replace(
                self.layout, columns=columns, column_skip_reasons=column_skip_reasons
            )
            self.unread, self._bands_are_confirmed = [], True

    def _remember_layout(self) -> None:
        """Save this layout for the unit's next file.

        A unit keeps layouts only once its scheduler has had to correct one. From then on, the
        scheduler is asked to confirm any new layout.
        """
        interview, pointed = self.interview, self.pointed
        layout_answers = {SHAPE, HOLDS, END} & interview.given.keys()
        has_pointed = layout_answers or pointed.rows or pointed.columns
        if self.is_our_export or not (has_pointed or self._unit_layouts):
            return
        if not has_pointed and NO_SAVED_LAYOUT not in interview.given:
            interview.ask(replace(_CONFIRM_LAYOUT), one_of("yes"))
        shape_and_outline = self.saved.shape, self.saved.outline
        others = [
            saved
            for saved in self._unit_layouts
            if saved != self.recalled and (saved.shape, saved.outline) != shape_and_outline
        ]
        if NO_SAVED_LAYOUT in interview.given:
            others = [saved for saved in others if not saved.fit(self.sheet, self.known)]
        kept = [saved.stored() for saved in [self.saved, *others][:MOST_KEPT]]
        interview.to_remember[KEPT_LAYOUTS] = json.dumps(kept)

    def _no_roster_error(self) -> BadFile:
        top = (cell for cells in self.sheet.rows[:MOST_TITLE_ROWS] for cell in cells)
        if len(serials := list(filter(is_serial, top))) > 1:
            read_date(serials[0])  # This raises a refusal that explains serial dates.
        if self.interview.on_a_page:
            return BadFile(
                "No dates were found. Choose how the sheet is laid out, then tap the dates."
            )
        return BadFile(
            "No schedule was found. The file needs a row of days across the top, or a row of "
            "headings with name, date, start and end. Not found: "
            f"{SHIFT_LIST.nearest_miss(self.sheets)}. For any other layout, mark it on the "
            "preview page, and use --layout."
        )


_CONFIRM_LAYOUT = Question(
    About.LAYOUT,
    "checked",
    "This sheet is not laid out like your last one. Has it been read correctly?",
    "--layout FILE, or check it with --dry-run and add --answer layout:checked=yes",
    choices=[("yes", "Yes, I have checked it")],
)
