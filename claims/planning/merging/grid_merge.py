"""Her edits in the grid, against a floor that may have moved on since she made them."""

from collections import defaultdict

from claims.planning.draft import Amendment, Entry
from claims.planning.merging.merge import FILE, FLOOR, Merge
from claims.roster.models import Shift
from claims.staff.formats.local_time import Span


class GridMerge(Merge):
    choices = ((FLOOR, "Keep the floor's"), (FILE, "Use mine"))

    def _compare(self) -> None:
        self._adding = dict.fromkeys(self.draft.entries)
        self._was: dict[Entry, list[Shift]] = {}  # the one that keeps its id comes first
        self._staying: list[Shift] = []  # whose moves are left out
        by_row = {entry.row: entry for entry in self.draft.entries}
        amends = self.draft.amends or []
        stored = Shift.objects.filter(unit=self.unit).in_bulk([one.shift_id for one in amends])
        pieces = defaultdict(list)
        for shift in self.floor.shifts:
            pieces[shift.whole_id].append(shift)
        for amendment in amends:
            whole_id = stored[amendment.shift_id].whole_id
            self._amend(amendment, pieces[whole_id], by_row.get(amendment.seen.row))
        moved = set(self._moved().values())
        self._struck = {self.floor.key(one): one for one in self._removing if one not in moved}
        for entry in list(self._adding):
            self._add(entry)

    def _amend(self, amendment: Amendment, pieces: list[Shift], after: Entry | None) -> None:
        floor, seen = self.floor, amendment.seen
        # A part may have been given away since, or her piece may have rejoined another.
        now = [
            one
            for one in pieces
            if one.pk == amendment.shift_id or Span.of(seen).within(one)
            if one not in self._removing
        ]
        stands = [floor.key(one) for one in now]
        if stands == ([floor.key(after)] if after else []):
            self._drop(after)  # someone has made the same change
            return
        if any(one.starts_at <= self.now for one in now):
            self.interview.notes.append(f"{self.describe(seen)} has begun, so it stays as it is.")
            self._drop(after)
            return
        if stands != [floor.key(seen)] and not self._mine_wins(seen, after, now):
            self._drop(after)
            return
        self._replace(now, [])
        if after and now:
            self._was[after] = sorted(now, key=lambda one: one.pk != amendment.shift_id)

    def _mine_wins(self, seen: Entry, after: Entry | None, now: list[Shift]) -> bool:
        did = f"changed {self.describe(seen)} to {self.describe(after)}" if after else ""
        if after and self.floor.key(after) == self.floor.key(seen):
            did = f"kept {self.describe(seen)}"
        stands = " and ".join(map(self.describe, now))
        since = f"become {stands}" if now else "been canceled or floated to another unit"
        return self._draft_wins(
            f"You {did or f'removed {self.describe(seen)}'}. Since then, it has {since}."
        )

    def _add(self, entry: Entry) -> None:
        def is_spare(shift: Shift) -> bool:
            """A shift that came to them from someone else is that person's slot, not this one."""
            is_alike = self.floor.role(shift) == entry.role and not self.floor.has_changed(shift)
            return is_alike and shift not in self._removing and entry not in self._was

        if entry not in self._was and (same := self._struck.pop(self.floor.key(entry), None)):
            del self._removing[same]  # she removed it, and then added it back
            self._drop(entry)
        elif entry.person_id and self.floor.making_up(entry, self.floor.by_holder, is_spare):
            self._drop(entry)  # another scheduler has added it too
            self.recognised += 1
        elif entry.starts_at <= self.now:
            self.interview.notes.append(
                f"{self.describe(entry)} is left out: it would have begun. Add it from the board."
            )
            self._leave_out(entry)

    def _drop(self, entry: Entry | None) -> None:
        if entry:
            del self._adding[entry]

    def _settle_clash(self, entry: Entry, clashes: list[Shift]) -> None:
        """If the floor's stands, the edit is dropped whole, and any shift that it moved stays."""
        mine = self.describe(entry)
        stands = " and ".join(self.clock.dated_span(*Span.of(shift)) for shift in clashes)
        is_same = list(map(self.floor.key, clashes)) == [self.floor.key(entry)]
        if begun := [one for one in clashes if one.starts_at <= self.now]:
            self.interview.notes.append(
                f"{mine} is left out: it overlaps {self.describe(begun[0])}, which has begun."
            )
        elif self._draft_wins(
            f"Your draft has {mine}. Since then, they have been given "
            f"{'another shift at those hours' if is_same else f'{stands}, which overlaps it'}.",
            choices=[
                (FLOOR, "Undo my move" if entry in self._was else "Drop my shift"),
                (
                    FILE,
                    "Make mine an open shift" if is_same else "Use mine, and make the other open",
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
        self._staying += self._was.pop(entry, [])

    def _make_room(self) -> None:
        super()._make_room()
        # Only now is it known which of her other edits stand.
        for shift in self._staying:
            if not self._is_needed_gone(shift):
                self._removing.pop(shift, None)

    def _is_needed_gone(self, shift: Shift) -> bool:
        """Whether her draft gives this shift's holder other hours that overlap it."""
        return any(
            shift in self.floor.clashing_with(entry)
            for entry in self._adding.keys() - self._as_vacancies
        )

    def _moved(self) -> dict[Entry, Shift]:
        """She said herself which shift became which."""
        return {entry: was[0] for entry, was in self._was.items() if entry in self._adding}
