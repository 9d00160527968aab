"""An export that has been edited, against the floor that it was a copy of.

Where a shift is as it was when exported, any difference is the scheduler's edit, and lands. Where
the floor has changed it since, an unedited row gives way. The scheduler decides the rest.
"""

from collections import defaultdict
from collections.abc import Sequence

from claims.planning.draft import Entry
from claims.planning.file_merge import FileMerge
from claims.planning.missing import KEEP, REMOVE
from claims.roster.models import Shift
from claims.sheets.exports import ExportStamp
from claims.staff.clockface import Span


class ExportMerge(FileMerge):
    def _compare(self) -> None:
        self._stamp = self.draft.export or ExportStamp()
        self._ids = {entry.shift_id for entry in self.draft.entries}
        self._listings = {listing.pk: listing for listing in self.floor.listings}
        self._adding = dict.fromkeys(self.draft.entries)
        self._unmatched = {
            shift: None
            for shift in self.floor.shifts
            if self.clock.date_of(shift.starts_at) in self.draft.days
        }
        self._match_what_is_the_same()
        self._keep_what_the_floor_has_changed()
        self._apply_the_edits()
        self._take_off_those_on_leave()
        moved = self._moved()
        # The edits count as the floor's, so the unit's own next file does not undo them.
        self.to_list = [entry for entry in self._adding if entry not in moved]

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

    def _match_what_is_the_same(self) -> None:
        floor = self.floor
        for entry in list(self._adding):
            if pieces := floor.making_up(entry, floor.by_holder, self._unmatched.__contains__):
                self._match(entry, pieces)
                for piece in pieces:
                    is_outdated = self._stamp.unit_id and self._has_changed(piece)
                    if entry.role != floor.role(piece) and not is_outdated:
                        self._adjust(piece, piece.holder_id, entry.role)

    def _keep_what_the_floor_has_changed(self) -> None:
        """A row that shows a shift as it first was, or one since canceled, has not been edited."""
        floor = self.floor
        listings = {floor.key(listing): listing.pk for listing in floor.listings}
        canceled = {floor.key(shift): shift for shift in floor.canceled if not shift.joined_into_id}
        for entry in list(self._adding):
            key = floor.key(entry)
            pieces = floor.making_up(entry, floor.by_first_holder, self._unmatched.__contains__)
            pieces = pieces or (floor.pieces_of[listings[key]] if key in listings else [])
            if pieces and all(
                piece in self._unmatched and self._has_changed(piece) for piece in pieces
            ):
                self._match(entry, pieces)
                self._keep(entry, pieces)
            elif (
                (gone := canceled.get(key))
                and entry.shift_id in {0, gone.pk}
                and self._has_changed(gone)
            ):
                self._match(entry, [])
                self._keep(entry, [])

    def _apply_the_edits(self) -> None:
        listed = self.draft.listed
        spoken_for, others = list[Shift](), list[Shift]()
        for shift in self._unmatched:
            is_named = shift.holder_id in listed or shift.pk in self._ids
            (spoken_for if is_named else others).append(shift)
        removable, fillable = self._shifts_of_the_missing(others, spoken_for)
        removable += filter(self._may_have_been_exported, spoken_for)
        self._successors = self._successors_of([*removable, *fillable])
        for shift in [*removable, *(shift for shift in fillable if shift in self._successors)]:
            self._edit_or_ask(shift, self._successors.get(shift))
        changed = [shift for shift in self._unmatched if self._has_changed(shift)]
        paired = set(self._successors.values())
        for entry in [entry for entry in self._adding if entry not in paired]:
            if self._stamp.unit_id or entry.shift_id:
                self._add_or_ask(entry, changed)

    def _may_have_been_exported(self, shift: Shift) -> bool:
        """A newer shift that came from a file may be from an earlier upload of this one."""
        if self._stamp.unit_id and not self._existed(shift) and not shift.listing_id:
            self._keep_unlisted(shift)
            return False
        return shift.pk in self._ids or self.draft.removes_on(self.clock.date_of(shift.starts_at))

    def _shifts_of_the_missing(
        self, shifts: list[Shift], spoken_for: list[Shift]
    ) -> tuple[list[Shift], list[Shift]]:
        """Return those to remove, and those that change only if a row takes them over."""
        by_holder = defaultdict(list)
        for shift in filter(self._existed, shifts):
            by_holder[shift.holder_id].append(shift)
        removable, fillable = list[Shift](), by_holder.pop(None, [])
        for person_id, theirs in by_holder.items():
            upcoming = [
                shift
                for shift in theirs
                if shift.starts_at > self.now and not self._has_changed(shift)
            ]
            if not upcoming or not person_id:
                continue
            successors = self._successors_of([*spoken_for, *upcoming])
            taken = [successors[shift] for shift in upcoming if shift in successors]
            fate = self._ask_about_missing(self.people[person_id], len(upcoming), taken)
            if fate != KEEP:
                (removable if fate == REMOVE else fillable).extend(upcoming)
                worked = [shift for shift in theirs if shift.starts_at <= self.now]
                for entry in self._typed_over(worked, taken).values():
                    del self._adding[entry]
        return removable, fillable

    def _successors_of(self, shifts: list[Shift]) -> dict[Shift, Entry]:
        """Pair each shift with the row that has its id, or else with the likeliest row."""
        by_id = {entry.shift_id: entry for entry in reversed(self._adding)}
        found = {shift: by_id[shift.pk] for shift in shifts if shift.pk in by_id}
        taken = set(found.values())
        rest = [shift for shift in shifts if shift not in found]
        pairs = self._pairs(rest, [entry for entry in self._adding if entry not in taken])
        return found | {shift: pairs[shift] for shift in rest if shift in pairs}

    def _edit_or_ask(self, shift: Shift, entry: Entry | None) -> None:
        first_holder = self.people.get(shift.listed_for_id or 0)
        fills_a_leavers = entry and not shift.holder_id and first_holder and first_holder.has_left
        says = f"has {self.describe(entry)}" if entry else "does not have this shift"
        if (
            self._is_as_exported(shift)
            or fills_a_leavers
            or self._draft_wins(
                f"The floor has {self.describe(shift)}, which may be newer than the export. "
                f"The file {says}."
            )
        ):
            self._replace([shift], [])
        elif entry:
            del self._adding[entry]

    def _add_or_ask(self, entry: Entry, changed: list[Shift]) -> None:
        """The row may be a piece of a shift that has since been joined or cut differently."""
        changed = [
            shift
            for shift in changed
            if shift not in self._removing
            if self.floor.role(shift) == entry.role and Span.of(entry).within(shift)
        ]
        if changed and not self._file_wins([entry], changed):
            del self._adding[entry]

    def _moved(self) -> dict[Entry, Shift]:
        return {entry: shift for shift, entry in self._successors.items() if entry in self._adding}
