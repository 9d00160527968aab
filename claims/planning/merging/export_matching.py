"""This step finds the unedited rows of an export, even if their shifts have changed since."""

from collections.abc import Callable, Sequence
from functools import partial

from claims.planning.draft import Entry
from claims.planning.merging.file_merge import FileMerge
from claims.roster.models import Shift
from claims.sheets.files.exports import ExportStamp
from claims.sheets.interview import About, Question, one_of
from claims.staff.formats.local_time import Span
from claims.staff.models import Membership

MAY_BE_NEWER = "This may have changed in ShiftSwap after you downloaded the file."


class ExportMatching(FileMerge):
    def _match_rows_to_shifts(self) -> None:
        """Leave the edited rows in `_adding`, and the shifts with no row in `_unmatched`."""
        self._stamp = self.draft.export or ExportStamp()
        self._ids = {entry.shift_id for entry in self.draft.entries}
        self._listings = {listing.pk: listing for listing in self.floor.listings}
        self._adding = dict.fromkeys(self.draft.entries)
        self._unmatched = dict.fromkeys(filter(self._is_covered, self.floor.shifts))
        self._canceled = list(filter(self._was_canceled_since, self.floor.canceled))
        if any(self._ids):  # Only a CSV export has shift ids.
            self._match_identical_shifts(lambda entry, shift: shift.pk == entry.shift_id)
        # Open shifts look alike, so a row must not match one that a later call-off created.
        self._match_identical_shifts(
            lambda _, shift: bool(shift.holder_id) or self._is_as_exported(shift)
        )
        self._keep_changes_made_since()
        self._match_identical_shifts(lambda _, shift: not self._awaits_a_replacement(shift))
        self._include_shifts_moved_from_other_dates()

    def _is_covered(self, shift: Shift) -> bool:
        return self.clock.date_of(shift.starts_at) in self.draft.days

    def _was_canceled_since(self, shift: Shift) -> bool:
        was_exported = self._existed(shift) if self._stamp.is_exact else shift.pk in self._ids
        return was_exported and not shift.joined_into_id and self._has_changed(shift)

    def _existed(self, shift: Shift) -> bool:
        return shift.whole_id <= self._stamp.last_shift_id

    def _has_changed(self, shift: Shift) -> bool:
        return self.floor.has_changed(shift, since=self._stamp.last_event_id)

    def _is_as_exported(self, shift: Shift) -> bool:
        return self._existed(shift) and not self._has_changed(shift)

    def _match(self, entry: Entry, pieces: Sequence[Shift]) -> None:
        del self._adding[entry]
        for piece in pieces:
            del self._unmatched[piece]
            listing = self._listings.get(piece.listing_id or 0)
            if listing and self.floor.key(listing) == self.floor.key(entry):
                self.unchanged[entry] = listing

    def _match_identical_shifts(self, may_match: Callable[[Entry, Shift], bool]) -> None:
        def is_free(entry: Entry, shift: Shift) -> bool:
            return shift in self._unmatched and may_match(entry, shift)

        floor = self.floor
        for entry in list(self._adding):
            if pieces := floor.shifts_matching(entry, floor.by_holder, partial(is_free, entry)):
                self._match(entry, pieces)
                for piece in pieces:
                    role = entry.role if self._is_a_new_role(entry, piece) else floor.role(piece)
                    kind = entry.kind if self._is_a_new_kind(entry, piece) else piece.kind
                    if (role, kind) != (floor.role(piece), piece.kind):
                        self._adjust(piece, piece.holder_id, role, kind)

    def _is_a_new_kind(self, entry: Entry, piece: Shift) -> bool:
        """Return whether the row changes the kind, and is not just older than a call-in."""
        if not self._has_another_kind(entry, piece):
            return False
        return self._is_as_exported(piece) or (
            not self._stamp.is_exact
            and self._draft_wins(
                self.describe(entry), self.describe(piece), MAY_BE_NEWER, row=entry.row
            )
        )

    def _is_a_new_role(self, entry: Entry, piece: Shift) -> bool:
        """Return whether the row changes the role, and is not just older than a correction."""
        if entry.role == self.floor.role(piece):
            return False
        if not self._has_changed(piece):
            return True
        return not self._stamp.is_exact and self._draft_wins(
            f"{self.describe(entry)}, as {entry.role}",
            f"the same shift, as {self.floor.role(piece)}",
            MAY_BE_NEWER,
            row=entry.row,
        )

    def _keep_changes_made_since(self) -> None:
        """Treat a row as unedited if it shows a shift as it was before a change or cancellation.

        If a scheduler made the change, the row may be meant to undo it, so the row is left for a
        question.
        """
        floor = self.floor
        listings = {floor.key(listing): listing.pk for listing in floor.listings}
        canceled = {floor.key(shift): shift for shift in self._canceled}

        def was_changed_on_floor(shift: Shift) -> bool:
            return self._has_changed(shift) and not floor.was_republished(shift)

        def may_be(entry: Entry, shift: Shift) -> bool:
            is_spoken_for = not entry.person_id and self._awaits_a_replacement(shift)
            return shift in self._unmatched and not is_spoken_for

        for entry in list(self._adding):
            key = floor.key(entry)
            pieces = floor.shifts_matching(entry, floor.by_first_holder, partial(may_be, entry))
            pieces = pieces or (floor.pieces_of[listings[key]] if key in listings else [])
            if pieces and all(
                may_be(entry, piece) and was_changed_on_floor(piece) for piece in pieces
            ):
                self._match(entry, pieces)
                self._keep(entry, pieces)
            elif key in canceled and was_changed_on_floor(canceled[key]):
                self._canceled.remove(canceled.pop(key))
                self._match(entry, [])
                self._keep(entry, [])

    def _include_shifts_moved_from_other_dates(self) -> None:
        """Ask whether rows with new dates are moves or copies.

        Last month's rows may have been given new dates as a starting point for next month.
        """
        rows = {entry.shift_id: Span.of(entry) for entry in self._adding}
        outside = [
            shift
            for shift in self.floor.shifts
            if shift.pk in rows and not self._is_covered(shift)
            if not rows[shift.pk].covers(shift)  # as when the end of a night has been split off
        ]
        if not outside:
            return
        more = f", and {len(outside) - 1} more like it" if outside[1:] else ""
        question = Question(
            About.LAYOUT,
            "redated",
            f"The file gives a new date to {self.describe(outside[0])}{more}. Is that a move?",
            choices=[("move", "Yes, move from the old date"), ("copy", "No, keep both dates")],
        )
        if self.interview.ask(question, one_of("move", "copy")) == "move":
            self._unmatched |= dict.fromkeys(outside)

    def _missing_holder_of(self, shift: Shift) -> Membership | None:
        """Return the shift's holder if they have left the unit or have no row in the file.

        For a shift that was left open since the export, use whoever left it open.
        """
        has_last_holder = shift.holder_id or self._has_changed(shift)
        person_id = self.floor.last_holder(shift) if has_last_holder else None
        return self.people[person_id] if person_id and self._is_missing(person_id) else None

    def _is_missing(self, person_id: int) -> bool:
        member = self.people.get(person_id)
        return member is not None and (member.has_left or person_id not in self.draft.listed)

    def _awaits_a_replacement(self, shift: Shift) -> bool:
        """Return whether a missing person has left this shift open since the export."""
        return not shift.holder_id and bool(self._missing_holder_of(shift))
