"""This merge compares an edited export with the current schedule (the floor).

If a shift has not changed since the export, any difference is the scheduler's edit and is applied.
If the shift has changed since, an unedited row is ignored. The scheduler decides the rest.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import date
from typing import Any

from claims.planning.draft import Entry
from claims.planning.merging.export_matching import MAY_BE_NEWER, ExportMatching
from claims.planning.merging.missing import KEEP, LEFT, REMOVE
from claims.planning.merging.successors import Successors
from claims.roster.models import Shift
from claims.staff.formats.local_time import Span, day_name
from claims.staff.models import Membership


class ExportMerge(ExportMatching):
    def _compare(self) -> None:
        self._successors: dict[Shift, Entry] = {}
        self._given_up: set[Shift] = set()  # shifts whose holder has left or is taken off them
        self._match_rows_to_shifts()
        self._apply_the_edits()
        self._fit_around_the_pieces_that_stay()
        self._keep_the_rest_open()
        self._keep_time_off_that_has_changed()
        self._vacate_shifts_on_new_leave()
        moved = self._moved()
        # The edits count as changes in ShiftSwap, so the unit's next file does not undo them.
        self.to_list = [entry for entry in self._adding if entry not in moved]

    def _apply_the_edits(self) -> None:
        missing = self._shifts_of_missing_people()
        of_the_missing = {shift for shifts in missing.values() for shift in shifts}
        spoken_for = [
            shift
            for shift in self._unmatched
            if shift.holder_id in self.draft.listed or shift.pk in self._ids
            if shift not in of_the_missing
        ]
        removable = list(filter(self._may_have_been_exported, spoken_for))
        lost = self.floor.hours_lost(since=self._stamp.last_event_id)
        # A row for hours that its person has lost since is out of date, and replaces nobody.
        outdated = {entry for entry in self._adding if _overlaps(entry, lost[entry.person_id])}
        as_exported = [shift for shift in removable if self._is_as_exported(shift)]
        successors = self._successors_among_the_new(as_exported)
        successors.take(outdated)
        for person_id, shifts in missing.items():
            removable += self._hand_over_shifts(self.people[person_id], shifts, successors)
        settled = {*spoken_for, *removable}
        fillable = [
            shift
            for shift in self._unmatched
            if not shift.holder_id and self._existed(shift) and shift not in settled
        ]
        self._pair_with_rows([*removable, *fillable])
        for shift in dict.fromkeys([*removable, *self._successors]):
            entry = self._successors.get(shift)
            if shift in self._given_up and entry not in outdated:
                self._replace([shift], [])
            else:
                self._edit_or_ask(shift, entry)
        paired = set(self._successors.values())
        typed_over = [span for pk in lost if pk and self._is_missing(pk) for span in lost[pk]]
        for entry in [entry for entry in self._adding if entry not in paired]:
            if self._stamp.is_exact or entry.shift_id:
                self._add_or_ask(
                    entry, is_outdated=entry in outdated or _overlaps(entry, typed_over)
                )

    def _shifts_of_missing_people(self) -> dict[int, list[Shift]]:
        missing = defaultdict(list)
        for shift in filter(self._existed, self._unmatched):
            if member := self._missing_holder_of(shift):
                missing[member.person_id].append(shift)
        return {
            person_id: shifts
            for person_id, shifts in missing.items()
            if self.people[person_id].has_left or self._may_be_leaving(shifts)
        }

    def _may_be_leaving(self, shifts: list[Shift]) -> bool:
        """Return whether a missing person's shifts suggest that they are leaving the unit.

        A new name in someone's only row is an ordinary edit, and so is a new name in a past row.
        """
        is_one_edit = len(shifts) == 1 and shifts[0].pk in self._ids
        return not is_one_edit and any(
            shift.holder_id and shift.starts_at > self.now for shift in shifts
        )

    def _may_have_been_exported(self, shift: Shift) -> bool:
        """Return whether the file can remove this shift, and note a shift that is too new.

        A newer shift that came from a file counts, since it may be from an earlier upload of the
        same export.
        """
        if self._stamp.is_exact and not self._existed(shift) and not shift.listing_id:
            self._keep_unlisted(shift)
            return False
        return shift.pk in self._ids or self.draft.removes_on(self.clock.date_of(shift.starts_at))

    def _hand_over_shifts(
        self, member: Membership, shifts: list[Shift], successors: Successors
    ) -> list[Shift]:
        """Pair a missing person's shifts with a replacement's rows. Return any that are to go."""
        upcoming = [shift for shift in shifts if shift.starts_at > self.now]
        worked = [shift for shift in shifts if shift.starts_at <= self.now]
        assigned = [shift for shift in upcoming if shift.holder_id]
        decision = LEFT
        if not member.left_at:
            decision = self._ask_about_missing(
                member, len(assigned), successors.of(assigned).values()
            )
        if decision == KEEP:
            return []
        taken, copies = successors.hand_over(upcoming, worked)
        self._successors |= taken
        self._given_up |= set(upcoming)
        for shift, entry in copies.items():
            self._keep(entry, [shift])
            del self._adding[entry]
        rows = {shift.whole_id: Span.of(entry) for shift, entry in taken.items()}
        paired = set(self._successors.values())
        unpaired_ids = {entry.shift_id for entry in self._adding if entry not in paired}
        return [
            shift
            for shift in shifts
            if (shift.pk in unpaired_ids and shift not in copies)
            or (shift in assigned and decision == REMOVE)
            or (shift in upcoming and shift.whole_id in rows and rows[shift.whole_id].covers(shift))
        ]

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
        if self._is_as_exported(shift) or self._draft_wins(
            self.describe(entry) if entry else "does not have this shift",
            self.describe(shift),
            MAY_BE_NEWER,
            row=entry.row if entry else 0,
        ):
            self._replace([shift], [])
        elif entry:
            del self._adding[entry]

    def _add_or_ask(self, entry: Entry, *, is_outdated: bool) -> None:
        """Add a row, but ask first if it may be a shift that has since been canceled or moved."""
        gone = [
            shift
            for shift in self._canceled
            if (
                shift.pk == entry.shift_id if entry.shift_id else shift.holder_id == entry.person_id
            )
        ]
        if gone:
            what = f"{self.describe(gone[0])} was canceled or floated to another unit"
        elif is_outdated:
            what = "a shift at those hours may have been moved or given away"
        else:
            return
        if not self._draft_wins(f"adds {self.describe(entry)}", what, row=entry.row):
            del self._adding[entry]

    def _fit_around_the_pieces_that_stay(self) -> None:
        """Trim a row from before a split, so that it omits the pieces that went elsewhere."""
        staying = defaultdict(list)
        for piece in [*self.floor.shifts, *self._canceled]:  # A floated piece counts as canceled.
            if piece.piece_of and piece not in self._removing:
                staying[piece.piece_of].append(piece)
        for entry, shift in self._moved().items():
            kept = [
                piece
                for piece in staying[shift.whole_id]
                if piece in self._unmatched or shift in self._given_up
            ]
            spans = Span.of(entry).without(*kept)
            if spans and spans != [Span.of(entry)]:
                rest = [replace(entry, starts_at=start, ends_at=end) for start, end in spans]
                del self._adding[entry]
                self._replace([], rest)
                self._successors[shift] = rest[0]

    def _keep_the_rest_open(self) -> None:
        """Keep the rest of an open shift open when a row fills only part of it.

        That happens when pieces have rejoined since the export.
        """
        moved = self._moved()
        added = [entry for entry in self._adding if entry not in moved]
        for entry, shift in moved.items():
            hours, is_open = Span.of(shift), not shift.holder_id or shift in self._given_up
            if is_open and shift.piece_of and self._has_changed(shift) and hours.covers(entry):
                rest = hours.without(entry, *filter(hours.covers, added))
                role, kind = self.floor.role(shift), shift.kind
                self._replace([], [Entry(None, *span, role, kind=kind) for span in rest])

    def _keep_time_off_that_has_changed(self) -> None:
        floor, since = self.floor, self._stamp.last_event_id
        added = self.draft.leave - floor.leave.keys()
        if added and self._stamp.is_exact:
            self.refused_leave |= added & floor.leave_taken_back(since=since)
        self.kept += [
            f"The file has {self._describe_leave(key)}, but it was removed after the download."
            for key in sorted(self.refused_leave)
        ]
        differing = sorted((added - self.refused_leave) | self.leave_removed.keys())
        if differing and floor.was_published(since=since):
            more = f", and {len(differing) - 1} more" if differing[1:] else ""
            if not self._draft_wins(
                f"changes {self._describe_leave(differing[0])}{more}",
                "a schedule that was published after you downloaded this file",
            ):
                self.refused_leave |= added
                self.leave_removed = {}

    def _describe_leave(self, key: tuple[int, date]) -> str:
        return f"time off for {self.people[key[0]].person.name} on {day_name(key[1])}"

    def _moved(self) -> dict[Entry, Shift]:
        return {entry: shift for shift, entry in self._successors.items() if entry in self._adding}


def _overlaps(entry: Entry, spans: list[Span]) -> bool:
    return any(map(Span.of(entry).within, spans))


def _by_id(shifts: list[Shift], entries: list[Entry]) -> dict[Shift, Entry]:
    rows = {entry.shift_id: entry for entry in reversed(entries)}
    return {shift: rows[shift.pk] for shift in shifts if shift.pk in rows}
