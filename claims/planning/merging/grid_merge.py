"""This merge applies edits from the grid to a schedule that may have changed in the meantime."""

from collections import defaultdict

from claims.planning.draft import Amendment, Entry
from claims.planning.merging.merge import FILE, FLOOR, Merge
from claims.roster.models import Shift
from claims.staff.formats.local_time import Span


class GridMerge(Merge):
    source = "The draft"
    choices = ((FLOOR, "Keep what is in ShiftSwap"), (FILE, "Use the draft"))

    def _compare(self) -> None:
        self._adding = dict.fromkeys(self.draft.entries)
        self._replaced: dict[Entry, list[Shift]] = {}  # The first shift keeps its id.
        self._staying: list[Shift] = []  # shifts whose moves are left out
        by_row = {entry.row: entry for entry in self.draft.entries}
        amends = self.draft.amends or []
        stored = Shift.objects.filter(unit=self.unit).in_bulk(
            [amendment.shift_id for amendment in amends]
        )
        pieces = defaultdict(list)
        for shift in self.floor.shifts:
            pieces[shift.whole_id].append(shift)
        for amendment in amends:
            whole_id = stored[amendment.shift_id].whole_id
            self._amend(amendment, pieces[whole_id], by_row.get(amendment.seen.row))
        moved = set(self._moved().values())
        self._removed = {
            (self.floor.key(shift), shift.kind): shift
            for shift in self._removing
            if shift not in moved
        }
        for entry in list(self._adding):
            self._add(entry)

    def _amend(self, amendment: Amendment, pieces: list[Shift], after: Entry | None) -> None:
        floor, seen = self.floor, amendment.seen
        # A part may have been given away since, or the edited piece may have rejoined another.
        current = [
            piece
            for piece in pieces
            if piece.pk == amendment.shift_id or Span.of(seen).within(piece)
            if piece not in self._removing
        ]
        current_keys = [floor.key(piece) for piece in current]
        is_same_kind = not after or all(piece.kind == after.kind for piece in current)
        if is_same_kind and current_keys == ([floor.key(after)] if after else []):
            self._drop(after)  # Someone has made the same change.
            return
        if any(piece.starts_at <= self.now for piece in current):
            self.interview.notes.append(
                f"{self.describe(seen)} has started, so it was not changed."
            )
            self._drop(after)
            return
        if current_keys != [floor.key(seen)] and not self._edit_wins(seen, after, current):
            self._drop(after)
            return
        self._replace(current, [])
        if after and current:
            self._replaced[after] = sorted(
                current, key=lambda piece: piece.pk != amendment.shift_id
            )

    def _edit_wins(self, seen: Entry, after: Entry | None, current: list[Shift]) -> bool:
        if not after:
            drafted = f"removes {self.describe(seen)}"
        elif (self.floor.key(after), after.kind) == (self.floor.key(seen), seen.kind):
            drafted = f"keeps {self.describe(seen)}"
        else:
            drafted = f"changes {self.describe(seen)} to {self.describe(after)}"
        described = " and ".join(map(self.describe, current))
        return self._draft_wins(
            drafted, described or "this shift was canceled or floated to another unit"
        )

    def _add(self, entry: Entry) -> None:
        def is_spare(shift: Shift) -> bool:
            """Return whether a shift could be the same as the entry.

            A shift that the person took over from someone else is a different shift.
            """
            is_same_job = self.floor.job(shift) == self.floor.job(entry)
            is_alike = is_same_job and not self.floor.has_changed(shift)
            return is_alike and shift not in self._removing and entry not in self._replaced

        key = self.floor.key(entry), entry.kind
        if entry not in self._replaced and (same := self._removed.pop(key, None)):
            del self._removing[same]  # The scheduler removed the shift and then added it back.
            self._drop(entry)
        elif entry.person_id and self.floor.shifts_matching(entry, self.floor.by_holder, is_spare):
            self._drop(entry)  # Another scheduler has added the same shift.
            self.already_applied += 1
        elif entry.starts_at <= self.now:
            self.interview.notes.append(
                f"{self.describe(entry)} was skipped, because its start time has passed. Add it "
                "from the board."
            )
            self._leave_out(entry)

    def _drop(self, entry: Entry | None) -> None:
        if entry:
            del self._adding[entry]

    def _settle_clash(self, entry: Entry, clashes: list[Shift]) -> None:
        """Ask about an overlap. If the published shift wins, drop the whole edit.

        Any shift that the edit would have moved then stays where it is.
        """
        drafted = self.describe(entry)
        hours = " and ".join(self.clock.dated_span(*Span.of(shift)) for shift in clashes)
        is_same = list(map(self.floor.key, clashes)) == [self.floor.key(entry)]
        if begun := [shift for shift in clashes if shift.starts_at <= self.now]:
            self.interview.notes.append(
                f"{drafted} was skipped, because it overlaps {self.describe(begun[0])}, which has "
                "started."
            )
        elif self._draft_wins(
            drafted,
            f"they already work {hours}",
            choices=[
                (FLOOR, "Undo the move" if entry in self._replaced else "Remove the new shift"),
                (
                    FILE,
                    "Make the new shift an open shift"
                    if is_same
                    else "Use the draft, and make the other shift open",
                ),
            ],
        ):
            self._as_vacancies |= {entry} if is_same else set()
            for shift in [] if is_same else clashes:
                self._adjust(shift, None, self.floor.role(shift))
            return
        self._leave_out(entry)

    def _leave_out(self, entry: Entry) -> None:
        self._drop(entry)
        self._staying += self._replaced.pop(entry, [])

    def _make_room(self) -> None:
        super()._make_room()
        # Only now is it known which of the draft's other edits stand.
        for shift in self._staying:
            if not self._blocks_new_shift(shift):
                self._removing.pop(shift, None)

    def _blocks_new_shift(self, shift: Shift) -> bool:
        """Return whether the draft gives this shift's holder other hours that overlap it."""
        return any(
            shift in self.floor.clashing_with(entry)
            for entry in self._adding.keys() - self._as_vacancies
        )

    def _moved(self) -> dict[Entry, Shift]:
        """Return the moves, which the scheduler made explicitly in the grid."""
        return {
            entry: shifts[0] for entry, shifts in self._replaced.items() if entry in self._adding
        }
