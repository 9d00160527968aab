"""Three things compared: the last file, the new file, and the floor as it stands.

What only the file changed is applied. What only the floor changed is kept. Where both changed a
shift and now agree, nothing is left to do; where they differ, the scheduler decides.
"""

from collections import Counter, defaultdict

from claims.planning.draft import Entry
from claims.planning.floor import Key
from claims.planning.merge import Merge
from claims.roster.models import Listing, Shift
from claims.staff.clockface import Span, day_name


class FileMerge(Merge):
    def _compare(self) -> None:
        self._still_listed: dict[int | None, Entry] = {}
        self._compare_the_files()
        self._recognise_what_she_typed_in()
        self._recognise_what_has_changed_hands()
        self._drop_what_the_file_dropped()
        self._change_roles()
        self._take_off_those_on_leave()
        self.to_list = [one for one in self.draft.entries if one not in self.unchanged]
        if self.draft.is_export:
            self._leave_the_last_file_standing()

    def _compare_the_files(self) -> None:
        unmatched: dict[Key, list[Entry]] = defaultdict(list)
        for entry in self.draft.entries:
            unmatched[self.floor.key(entry)].append(entry)
        ownerless = []
        for listing in self.floor.listings:
            day = self.clock.date_of(listing.starts_at)
            if same := unmatched.get(self.floor.key(listing)):
                self._still_listed[listing.pk] = same[-1]
                self.unchanged[same.pop()] = listing
            elif listing.person_id in self.draft.listed and day in self.draft.days:
                self.dropped.append(listing)
            elif day in self.draft.days and self._is_nobodys(listing):
                ownerless.append(listing)
        self._adding = dict.fromkeys(one for one in self.draft.entries if one not in self.unchanged)
        # A leaver's row, or the OPEN row, has gone. Whoever now has its hours has its shifts.
        successors = self._pairs([*self.dropped, *ownerless], list(self._adding))
        self.dropped += [listing for listing in ownerless if listing in successors]

    def _is_nobodys(self, listing: Listing) -> bool:
        member = self.people.get(listing.person_id or 0)
        return not member or bool(member.left_at and listing.starts_at > member.left_at)

    def _recognise_what_she_typed_in(self) -> None:
        def is_spare(shift: Shift) -> bool:
            its_entry = self._still_listed.get(shift.listing_id)
            spoken_for = its_entry and not its_entry.person_id and not shift.holder_id
            return shift not in self.relisted and not spoken_for

        for entry in list(self._adding):
            if pieces := self.floor.making_up(entry, self.floor.by_holder, is_spare):
                self._relist(pieces, entry)
                self.recognised += 1
        # She may have typed in the taker and left the giver, or meant them both to work.
        for listing_id in dict.fromkeys(shift.listing_id for shift in self.relisted):
            giver = self._still_listed.get(listing_id)
            if giver is None or self.floor.making_up(giver, self.floor.by_holder):
                continue
            pieces = self.floor.pieces_of[listing_id]
            takers = [self.relisted[one] for one in pieces if one in self.relisted]
            if self._file_wins([giver, *dict.fromkeys(takers)], pieces):
                self._replace([one for one in pieces if one not in self.relisted], [giver])

    def _recognise_what_has_changed_hands(self) -> None:
        """A shift that is new to the file may be one that she has already given away."""

        def is_spare(shift: Shift) -> bool:
            return not self._is_settled(shift) and shift.listing_id not in self._still_listed

        for entry in [one for one in self._adding if one not in self.unchanged]:
            if pieces := self.floor.making_up(entry, self.floor.by_first_holder, is_spare):
                # If a file has had the swap, this one may be an older copy, or may mean to undo it.
                if any(one.listing_id for one in pieces) and self._file_wins([entry], pieces):
                    self._replace(pieces, [])
                else:
                    self._relist(pieces, entry)
                    self.recognised += 1

    def _drop_what_the_file_dropped(self) -> None:
        in_file = {self.floor.key(entry): entry for entry in self.draft.entries}
        surplus = Counter(map(self.floor.key, self.floor.shifts))
        surplus.subtract(map(self.floor.key, self.draft.entries))
        contested = []
        for listing in self.dropped:
            pieces = []
            for shift in self.floor.pieces_of[listing.pk]:
                key = self.floor.key(shift)
                if self._is_settled(shift):
                    continue
                if surplus[key] > 0:
                    surplus[key] -= 1
                    pieces.append(shift)
                else:  # after a ring of swaps, the file has it under another listing
                    self.relisted[shift] = in_file[key]
            if self.floor.is_as_listed(listing, pieces):
                self._replace(pieces, [])
            elif any(shift.holder_id for shift in pieces) or self._brings_her_back(listing):
                contested.append((listing, pieces))
            else:
                self._holes += pieces

        spoken_for = set(self._pairs(list(self._removing), list(self._adding)).values())
        successors = self._pairs(
            [listing for listing, _ in contested],
            [entry for entry in self._adding if entry not in spoken_for],
        )
        for listing, pieces in contested:
            successor = successors.get(listing)
            if self._file_wins([successor] if successor else [], pieces, instead_of=listing):
                self._replace(pieces, [])
            elif successor:
                self._relist(pieces, successor)

    def _brings_her_back(self, listing: Listing) -> bool:
        """The floor took her off this shift, and the file only gives her new hours for it."""
        member, day = (
            self.people.get(listing.person_id or 0),
            self.clock.date_of(listing.starts_at),
        )
        if (
            not member
            or member.left_at
            or any(one.holder_id for one in self.floor.pieces_of[listing.pk])
        ):
            return False
        return any(
            entry.person_id == listing.person_id and self.clock.date_of(entry.starts_at) == day
            for entry in self._adding
        )

    def _change_roles(self) -> None:
        for entry, listing in self.unchanged.items():
            if entry.role != self.floor.role(listing):
                hers = self.floor.making_up(entry, self.floor.by_holder)
                for shift in hers or self.floor.pieces_of[listing.pk]:
                    if entry.role != self.floor.role(shift) and shift not in self._removing:
                        self._adjust(shift, shift.holder_id, entry.role)

    def _take_off_those_on_leave(self) -> None:
        """The file gives her leave on a day for which the floor has given her a shift."""
        draft = self.draft
        new = draft.leave - self.floor.leave.keys()
        in_file = {(one.person_id, self.clock.date_of(one.starts_at)) for one in draft.entries}
        for shift in self.floor.shifts if new else ():
            person_id, day = key = shift.holder_id or 0, self.clock.date_of(shift.starts_at)
            if key not in new or key in in_file or shift in self._removing:
                continue
            if shift.starts_at <= self.now:
                continue
            if self._draft_wins(
                f"The file has {self.people[person_id].person.name} on leave on {day_name(day)}. "
                f"The floor has {self.describe(shift)}, which would become a vacancy.",
                lasting=True,
            ):
                self._adjust(shift, None, self.floor.role(shift))
            else:
                self.refused_leave.add(key)

    def _leave_the_last_file_standing(self) -> None:
        """Our export has the floor's swaps in it. Her own next file lacks them, and keeps them."""
        copied = {
            shift: entry
            for shift, entry in self.relisted.items()
            if shift.holder_id == entry.person_id and Span.of(entry).covers(shift)
        }
        self.relisted = {shift: one for shift, one in self.relisted.items() if shift not in copied}
        unlisted = set(copied.values()) - set(self.relisted.values())
        self.to_list = [entry for entry in self.to_list if entry not in unlisted]
        edited = {one.listing_id for one in [*self._removing, *self.relisted]}
        self.dropped = [listing for listing in self.dropped if listing.pk in edited]
