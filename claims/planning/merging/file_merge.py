"""Three things compared: the last file, the new file, and the floor as it stands.

What only the file changed is applied. What only the floor changed is kept. Where both changed a
shift and now agree, nothing is left to do; where they differ, the scheduler decides.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from claims.planning.draft import Entry
from claims.planning.merging.floor import Key
from claims.planning.merging.merge import Merge
from claims.planning.merging.missing import KEEP, LEFT, REMOVE, ask_about_missing
from claims.planning.merging.successors import Successors
from claims.roster.models import Listing, Shift
from claims.staff.formats.local_time import Span, day_name
from claims.staff.formats.names import name_key
from claims.staff.models import Membership


class FileMerge(Merge):
    def _compare(self) -> None:
        self._still_listed: dict[int | None, Entry] = {}
        self._handed_over: dict[Listing, Entry] = {}
        self._compare_the_files()
        self._recognise_what_she_typed_in()
        self._recognise_what_has_changed_hands()
        self._drop_what_the_file_dropped()
        self._change_roles()
        self._take_off_those_on_leave()
        self.to_list = [one for one in self.draft.entries if one not in self.unchanged]
        self._note_what_stays()

    def _compare_the_files(self) -> None:
        unmatched: dict[Key, list[Entry]] = defaultdict(list)
        for entry in self.draft.entries:
            unmatched[self.floor.key(entry)].append(entry)
        unlisted: list[Listing] = []
        for listing in self.floor.listings:
            if same := unmatched.get(self.floor.key(listing)):
                self._still_listed[listing.pk] = same[-1]
                self.unchanged[same.pop()] = listing
            elif self.draft.removes_on(self.clock.date_of(listing.starts_at)):
                is_listed = listing.person_id in self.draft.listed
                (self.dropped if is_listed else unlisted).append(listing)
        self._adding = dict.fromkeys(one for one in self.draft.entries if one not in self.unchanged)
        if unlisted:
            self._hand_over(unlisted)

    def _hand_over(self, unlisted: list[Listing]) -> None:
        """A leaver's row, or the OPEN row, has gone. Whoever now has its hours has its shifts."""
        by_person = defaultdict(list)
        for listing in unlisted:
            by_person[listing.person_id].append(listing)
        successors = self._successors_among_the_new(self.dropped)
        for person_id, listings in by_person.items():
            member = self.people[person_id] if person_id else None
            until = member.left_at or self.now if member else None
            upcoming = [listing for listing in listings if not until or listing.starts_at > until]
            fate = self._fate_of(member, upcoming, successors)
            if fate != KEEP:
                worked = [listing for listing in listings if until and listing.starts_at <= until]
                taken, copies = successors.hand_over(
                    upcoming, worked, were_one_persons=bool(member)
                )
                self.dropped += upcoming if fate == REMOVE else taken
                self._handed_over |= taken
                for listing, entry in copies.items():
                    self._relist(self.floor.pieces_of[listing.pk], entry)
                    self._keep(entry, self.floor.pieces_of[listing.pk])

    def _successors_among_the_new(self, spoken_for: Sequence[Listing | Shift]) -> Successors:
        floor = self.floor
        new = [entry for entry in self._adding if not floor.making_up(entry, floor.by_holder)]
        regulars = {
            shift.holder_id for shift in floor.shifts if floor.start <= shift.starts_at < floor.end
        }
        successors = Successors(new, regulars, floor.role)
        successors.take(self._pairs(spoken_for, new).values())
        return successors

    def _fate_of(
        self, member: Membership | None, upcoming: list[Listing], successors: Successors
    ) -> str:
        """Ask only if they look replaced, since a unit may keep its people in several files."""
        if member is None or member.left_at:
            return LEFT
        if not self.draft.is_a_file:
            return KEEP
        is_a_revision = bool(self.unchanged or self.dropped)
        taken = successors.typed_over(upcoming, in_any_role=is_a_revision)
        if is_a_revision and not taken:
            taken = successors.of(upcoming)
        if 2 * len(taken) > len(upcoming):
            return self._ask_about_missing(member, len(upcoming), taken.values())
        return KEEP

    def _ask_about_missing(self, member: Membership, shifts: int, taken: Iterable[Entry]) -> str:
        takers = Counter(self.as_listed(entry).holder or "an open shift" for entry in taken)
        names = [name_key(other.person.name) for other in self.people.values()]
        has_namesake = names.count(name_key(member.person.name)) > 1
        commonest = [str(name) for name, _ in takers.most_common()]
        fate = ask_about_missing(
            member, shifts, commonest, self.interview, has_namesake=has_namesake
        )
        self._awaits_an_answer |= fate is None
        self.leavers += [member.person_id] * (fate == LEFT)
        return fate or KEEP

    def _moved(self) -> dict[Entry, Shift]:
        handed_over = {
            entry: piece
            for listing, entry in self._handed_over.items()
            for piece in self.floor.pieces_of[listing.pk][:1]
            if piece in self._removing and entry in self._adding
        }
        kept = set(handed_over.values())
        olds = [shift for shift in [*self._removing, *self._holes] if shift not in kept]
        pairs = self._pairs(olds, [entry for entry in self._adding if entry not in handed_over])
        return handed_over | {pairs[shift]: shift for shift in olds if shift in pairs}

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
        surplus.subtract(
            self.floor.key(entry) for entry in self.draft.entries if not self._was_filled(entry)
        )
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
            held = [shift for shift in pieces if shift.holder_id]
            # A leaver's shift may have been left open already, and is still handed over.
            is_handed_over = listing in self._handed_over
            if self.floor.is_as_listed(listing, held if is_handed_over else pieces):
                self._replace(pieces, [])
            elif held or is_handed_over or self._brings_her_back(listing):
                contested.append((listing, pieces))
            else:
                self._holes += pieces

        spoken_for = set(self._pairs(list(self._removing), list(self._adding)).values())
        successors = self._pairs(
            [listing for listing, _ in contested],
            [entry for entry in self._adding if entry not in spoken_for],
        )
        for listing, pieces in contested:
            successor = self._handed_over.get(listing) or successors.get(listing)
            successor = successor if successor in self._adding else None
            if self._file_wins([successor] if successor else [], pieces, instead_of=listing):
                self._replace(pieces, [])
            elif successor:
                self._relist(pieces, successor)
                if listing in self._handed_over:
                    self._hand_over_what_is_left(listing, pieces, successor)

    def _was_filled(self, entry: Entry) -> bool:
        """An OPEN row that the floor has filled or canceled stands for no other open shift."""
        if entry.person_id or not (listing := self.unchanged.get(entry)):
            return False
        pieces = self.floor.pieces_of[listing.pk]
        is_typed_in = any(piece in self.relisted for piece in pieces)
        return not is_typed_in and list(map(self.floor.key, pieces)) != [self.floor.key(entry)]

    def _hand_over_what_is_left(
        self, listing: Listing, pieces: Sequence[Shift], successor: Entry
    ) -> None:
        """Give a leaver's replacement the hours of a shift that nobody else has taken."""
        member = self.people.get(successor.person_id or 0)
        for piece in pieces if member and not member.has_left else ():
            hours = replace(successor, starts_at=piece.starts_at, ends_at=piece.ends_at)
            is_left = piece.holder_id in {listing.person_id, None}
            if (
                is_left
                and Span.of(successor).covers(piece)
                and not any(self.floor.clashing_with(hours))
            ):
                self._adjust(piece, successor.person_id, successor.role)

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
        new = draft.leave - self.floor.leave.keys() - self.refused_leave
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

    def _note_what_stays(self) -> None:
        floor = self.floor
        for entry, listing in self.unchanged.items():
            pieces = floor.pieces_of[listing.pk]
            if not floor.is_as_listed(listing, pieces) and not floor.making_up(
                entry, floor.by_holder
            ):
                self._keep(entry, pieces)
        for shift in floor.pieces_of[None]:
            day = self.clock.date_of(shift.starts_at)
            is_changed = self._is_settled(shift) or shift in self._adjusted
            if shift.holder_id in self.draft.listed and day in self.draft.days and not is_changed:
                self._keep_unlisted(shift)

    def _keep(self, entry: Entry, pieces: Sequence[Shift]) -> None:
        now = " and ".join(map(self.describe, pieces)) or "cancelled"
        self.kept.append(f"The file has {self.describe(entry)}. It stays {now}.")

    def _keep_unlisted(self, shift: Shift) -> None:
        self.kept_unlisted.append(shift)
        self.kept.append(f"{self.describe(shift)} was added in ShiftSwap, so it stays.")
