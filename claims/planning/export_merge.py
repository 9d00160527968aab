"""An export that has been edited, against the floor that it was a copy of.

Where a shift is as it was when exported, any difference is the scheduler's edit, and lands. Where
the floor has changed it since, an unedited row gives way. The scheduler decides the rest.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from claims.planning.draft import Entry
from claims.planning.file_merge import FileMerge
from claims.planning.missing import KEEP, LEFT, REMOVE
from claims.roster.models import Shift
from claims.sheets.exports import ExportStamp
from claims.sheets.interview import About, Question, one_of
from claims.staff.clockface import Span


class ExportMerge(FileMerge):
    def _compare(self) -> None:
        self._stamp = self.draft.export or ExportStamp()
        self._ids = {entry.shift_id for entry in self.draft.entries}
        self._listings = {listing.pk: listing for listing in self.floor.listings}
        self._adding = dict.fromkeys(self.draft.entries)
        self._unmatched = dict.fromkeys(filter(self._is_covered, self.floor.shifts))
        self._canceled = list(filter(self._was_canceled_since, self.floor.canceled))
        self._successors: dict[Shift, Entry] = {}
        # Open shifts look alike, so a row must not claim one that a sick call has made since.
        self._match_what_is_the_same(
            lambda shift: bool(shift.holder_id) or self._is_as_exported(shift)
        )
        self._keep_what_the_floor_has_changed()
        self._match_what_is_the_same(lambda shift: True)
        self._include_shifts_moved_from_other_dates()
        self._apply_the_edits()
        self._take_off_those_on_leave()
        moved = self._moved()
        # The edits count as the floor's, so the unit's own next file does not undo them.
        self.to_list = [entry for entry in self._adding if entry not in moved]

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

    def _match_what_is_the_same(self, may_match: Callable[[Shift], bool]) -> None:
        def is_free(shift: Shift) -> bool:
            return shift in self._unmatched and may_match(shift)

        floor = self.floor
        for entry in list(self._adding):
            if pieces := floor.making_up(entry, floor.by_holder, is_free):
                self._match(entry, pieces)
                for piece in pieces:
                    if entry.role != floor.role(piece) and self._is_a_new_role(entry, piece):
                        self._adjust(piece, piece.holder_id, entry.role)

    def _is_a_new_role(self, entry: Entry, piece: Shift) -> bool:
        """The row may instead have a role that has been corrected since."""
        if not self._has_changed(piece):
            return True
        return not self._stamp.is_exact and self._draft_wins(
            f"The file has {self.describe(entry)} as {entry.role}. "
            f"The floor has it as {self.floor.role(piece)}, which may be newer than the export."
        )

    def _keep_what_the_floor_has_changed(self) -> None:
        """A row that shows a shift as it first was, or one since canceled, has not been edited.

        If the change was a scheduler's, though, the row may be meant to undo it, so that is asked.
        """
        floor = self.floor
        listings = {floor.key(listing): listing.pk for listing in floor.listings}
        canceled = {floor.key(shift): shift for shift in self._canceled}

        def is_the_floors_doing(shift: Shift) -> bool:
            return self._has_changed(shift) and not floor.was_republished(shift)

        for entry in list(self._adding):
            key = floor.key(entry)
            pieces = floor.making_up(entry, floor.by_first_holder, self._unmatched.__contains__)
            pieces = pieces or (floor.pieces_of[listings[key]] if key in listings else [])
            if pieces and all(
                piece in self._unmatched and is_the_floors_doing(piece) for piece in pieces
            ):
                self._match(entry, pieces)
                self._keep(entry, pieces)
            elif key in canceled and is_the_floors_doing(canceled[key]):
                self._canceled.remove(canceled.pop(key))
                self._match(entry, [])
                self._keep(entry, [])

    def _include_shifts_moved_from_other_dates(self) -> None:
        """Last month's rows may also have been given new dates, to start the next month from."""
        ids = {entry.shift_id for entry in self._adding}
        outside = [
            shift for shift in self.floor.shifts if shift.pk in ids and not self._is_covered(shift)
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

    def _apply_the_edits(self) -> None:
        spoken_for, others = list[Shift](), list[Shift]()
        for shift in self._unmatched:
            is_named = shift.holder_id in self.draft.listed or shift.pk in self._ids
            (spoken_for if is_named and not self._leaver_of(shift) else others).append(shift)
        removable = list(filter(self._may_have_been_exported, spoken_for))
        removable += self._hand_over_shifts(list(filter(self._existed, others)), removable)
        fillable = [shift for shift in others if not shift.holder_id and self._existed(shift)]
        self._pair_with_rows([*removable, *fillable])
        for shift in dict.fromkeys([*removable, *self._successors]):
            self._edit_or_ask(shift, self._successors.get(shift))
        lost = self.floor.hours_lost(since=self._stamp.last_event_id)
        paired = set(self._successors.values())
        for entry in [entry for entry in self._adding if entry not in paired]:
            if self._stamp.is_exact or entry.shift_id:
                self._add_or_ask(entry, lost[entry.person_id])

    def _leaver_of(self, shift: Shift) -> int | None:
        """Return the id of whoever has left this shift open by leaving since the export."""
        member = self.people.get(shift.listed_for_id or 0)
        is_vacated = not shift.holder_id and self._has_changed(shift)
        return member.person_id if member and member.has_left and is_vacated else None

    def _may_have_been_exported(self, shift: Shift) -> bool:
        """A newer shift that came from a file may be from an earlier upload of this one."""
        if self._stamp.is_exact and not self._existed(shift) and not shift.listing_id:
            self._keep_unlisted(shift)
            return False
        return shift.pk in self._ids or self.draft.removes_on(self.clock.date_of(shift.starts_at))

    def _hand_over_shifts(self, shifts: list[Shift], spoken_for: list[Shift]) -> list[Shift]:
        """Pair the shifts of people whose rows have gone. Return any that are to be removed."""
        by_person, removable = defaultdict(list), []
        for shift in shifts:
            by_person[shift.holder_id or self._leaver_of(shift)].append(shift)
        successors = self._successors_among_the_new(spoken_for)
        for member in (self.people[person_id] for person_id in by_person if person_id):
            theirs = by_person[member.person_id]
            upcoming = [
                shift
                for shift in theirs
                if shift.starts_at > self.now and (member.left_at or not self._has_changed(shift))
            ]
            fate = LEFT if member.left_at else KEEP
            if upcoming and not member.left_at:
                fate = self._ask_about_missing(
                    member, len(upcoming), successors.of(upcoming).values()
                )
            if fate != KEEP:
                worked = [shift for shift in theirs if shift.starts_at <= self.now]
                taken, copies = successors.hand_over(upcoming, worked)
                removable += upcoming if fate == REMOVE else []
                self._successors |= taken
                for shift, entry in copies.items():
                    self._keep(entry, [shift])
                    del self._adding[entry]
        return removable

    def _pair_with_rows(self, shifts: list[Shift]) -> None:
        """Pair each shift with the row that has its id, or else with the likeliest row."""

        def pair(find: Callable[[list[Shift], list[Entry]], Mapping[Any, Entry]]) -> None:
            taken = set(self._successors.values())
            rest = [shift for shift in shifts if shift not in self._successors]
            self._successors |= find(rest, [entry for entry in self._adding if entry not in taken])

        pair(_by_id)
        pair(self._pairs)
        pair(self._by_first_holder)

    def _by_first_holder(self, shifts: list[Shift], entries: list[Entry]) -> dict[Shift, Entry]:
        day_of = self.clock.date_of
        rows = {(entry.person_id, day_of(entry.starts_at)): entry for entry in entries}
        return {
            shift: entry
            for shift in filter(self._has_changed, shifts)
            if (entry := rows.pop((shift.listed_for_id, day_of(shift.starts_at)), None))
        }

    def _edit_or_ask(self, shift: Shift, entry: Entry | None) -> None:
        says = f"has {self.describe(entry)}" if entry else "does not have this shift"
        if (
            self._is_as_exported(shift)
            or self._leaver_of(shift)
            or self._draft_wins(
                f"The floor has {self.describe(shift)}, which may be newer than the export. "
                f"The file {says}."
            )
        ):
            self._replace([shift], [])
        elif entry:
            del self._adding[entry]

    def _add_or_ask(self, entry: Entry, lost: list[Span]) -> None:
        """The row may be, or be an edit of, a shift that has since been canceled or moved."""
        gone = [
            shift
            for shift in self._canceled
            if (
                shift.pk == entry.shift_id if entry.shift_id else shift.holder_id == entry.person_id
            )
        ]
        if gone:
            what = f"{self.describe(gone[0])} has been canceled or floated to another unit"
        elif any(map(Span.of(entry).within, lost)):
            what = "a shift at those hours may have been moved or given away"
        else:
            return
        if not self._draft_wins(f"The file adds {self.describe(entry)}. Since the export, {what}."):
            del self._adding[entry]

    def _moved(self) -> dict[Entry, Shift]:
        return {entry: shift for shift, entry in self._successors.items() if entry in self._adding}


def _by_id(shifts: list[Shift], entries: list[Entry]) -> dict[Shift, Entry]:
    rows = {entry.shift_id: entry for entry in reversed(entries)}
    return {shift: rows[shift.pk] for shift in shifts if shift.pk in rows}
