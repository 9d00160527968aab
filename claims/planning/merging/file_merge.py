"""This merge compares the last file, the new file and the current schedule (the floor).

A change that is only in the file is applied. A change that is only on the floor is kept. If both
changed a shift and now agree, there is nothing to do. If they differ, the scheduler decides.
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
        self._match_swaps_copied_into_file()
        self._match_shifts_already_given_away()
        self._drop_what_the_file_dropped()
        self._change_roles()
        self._change_kinds()
        self._vacate_shifts_on_new_leave()
        self.to_list = [entry for entry in self.draft.entries if entry not in self.unchanged]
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
        self._adding = dict.fromkeys(
            entry for entry in self.draft.entries if entry not in self.unchanged
        )
        if unlisted:
            self._hand_over(unlisted)

    def _hand_over(self, unlisted: list[Listing]) -> None:
        """Give the shifts of a row that is gone to whoever has the same hours in the new file.

        The row may be that of someone who has left, or the OPEN row.
        """
        by_person = defaultdict(list)
        for listing in unlisted:
            by_person[listing.person_id].append(listing)
        successors = self._successors_among_the_new(self.dropped)
        for person_id, listings in by_person.items():
            member = self.people[person_id] if person_id else None
            until = member.left_at or self.now if member else None
            upcoming = [listing for listing in listings if not until or listing.starts_at > until]
            decision = self._decide_about_missing(member, upcoming, successors)
            if decision != KEEP:
                worked = [listing for listing in listings if until and listing.starts_at <= until]
                taken, copies = successors.hand_over(upcoming, worked, from_one_person=bool(member))
                self.dropped += upcoming if decision == REMOVE else taken
                self._handed_over |= taken
                for listing, entry in copies.items():
                    self._relist(self.floor.pieces_of[listing.pk], entry)
                    self._keep(entry, self.floor.pieces_of[listing.pk])

    def _successors_among_the_new(self, spoken_for: Sequence[Listing | Shift]) -> Successors:
        floor = self.floor
        new = [entry for entry in self._adding if not floor.shifts_matching(entry, floor.by_holder)]
        regulars = {
            shift.holder_id for shift in floor.shifts if floor.start <= shift.starts_at < floor.end
        }
        successors = Successors(new, regulars, floor.role)
        successors.take(self._pairs(spoken_for, new).values())
        return successors

    def _decide_about_missing(
        self, member: Membership | None, upcoming: list[Listing], successors: Successors
    ) -> str:
        """Return LEFT, REMOVE or KEEP for someone who is missing from the file.

        Ask only if they seem to have been replaced, since a unit may keep its people in several
        files.
        """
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
        taker_names = [str(name) for name, _ in takers.most_common()]
        decision = ask_about_missing(
            member, shifts, taker_names, self.interview, has_namesake=has_namesake
        )
        self._awaits_an_answer |= decision is None
        self.leavers += [member.person_id] * (decision == LEFT)
        return decision or KEEP

    def _moved(self) -> dict[Entry, Shift]:
        handed_over = {
            entry: piece
            for listing, entry in self._handed_over.items()
            for piece in self.floor.pieces_of[listing.pk][:1]
            if piece in self._removing and entry in self._adding
        }
        kept = set(handed_over.values())
        olds = [
            shift for shift in [*self._removing, *self._fillable_vacancies] if shift not in kept
        ]
        pairs = self._pairs(olds, [entry for entry in self._adding if entry not in handed_over])
        return handed_over | {pairs[shift]: shift for shift in olds if shift in pairs}

    def _match_swaps_copied_into_file(self) -> None:
        """Match new entries to shifts that their people already have, such as after a swap."""

        def is_spare(shift: Shift) -> bool:
            listed_entry = self._still_listed.get(shift.listing_id)
            spoken_for = listed_entry and not listed_entry.person_id and not shift.holder_id
            return shift not in self.relisted and not spoken_for

        for entry in list(self._adding):
            if pieces := self.floor.shifts_matching(entry, self.floor.by_holder, is_spare):
                self._relist(pieces, entry)
                self.already_applied += 1
        # The scheduler may have added the taker and forgotten to remove the giver, or may want
        # both to work.
        for listing_id in dict.fromkeys(shift.listing_id for shift in self.relisted):
            giver = self._still_listed.get(listing_id)
            if giver is None or self.floor.shifts_matching(giver, self.floor.by_holder):
                continue
            pieces = self.floor.pieces_of[listing_id]
            takers = [self.relisted[piece] for piece in pieces if piece in self.relisted]
            if self._file_wins([giver, *dict.fromkeys(takers)], pieces):
                self._replace([piece for piece in pieces if piece not in self.relisted], [giver])

    def _match_shifts_already_given_away(self) -> None:
        """Match new entries to shifts that their people have already given away."""

        def is_spare(shift: Shift) -> bool:
            return not self._is_settled(shift) and shift.listing_id not in self._still_listed

        for entry in [added for added in self._adding if added not in self.unchanged]:
            if pieces := self.floor.shifts_matching(entry, self.floor.by_first_holder, is_spare):
                # If an earlier file had the swap, this file may be an older copy or may undo it.
                if any(piece.listing_id for piece in pieces) and self._file_wins([entry], pieces):
                    self._replace(pieces, [])
                else:
                    self._relist(pieces, entry)
                    self.already_applied += 1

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
                else:  # After a ring of swaps, the file has this shift under another listing.
                    self.relisted[shift] = in_file[key]
            assigned = [shift for shift in pieces if shift.holder_id]
            # A leaver's shift may have been left open already, and is still handed over.
            is_handed_over = listing in self._handed_over
            if self.floor.is_as_listed(listing, assigned if is_handed_over else pieces):
                self._replace(pieces, [])
            elif assigned or is_handed_over or self._retimes_vacated_shift(listing):
                contested.append((listing, pieces))
            else:
                self._fillable_vacancies += pieces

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
        """Return whether this entry is an OPEN row that has since been filled or canceled.

        Such a row does not stand for any other open shift.
        """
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
                self._adjust(piece, successor.person_id, successor.role, successor.kind)

    def _retimes_vacated_shift(self, listing: Listing) -> bool:
        """Return whether the file only gives new hours to a shift that its person was taken off."""
        member = self.people.get(listing.person_id or 0)
        day = self.clock.date_of(listing.starts_at)
        if (
            not member
            or member.left_at
            or any(piece.holder_id for piece in self.floor.pieces_of[listing.pk])
        ):
            return False
        return any(
            entry.person_id == listing.person_id and self.clock.date_of(entry.starts_at) == day
            for entry in self._adding
        )

    def _change_roles(self) -> None:
        for entry, listing in self.unchanged.items():
            if entry.role != self.floor.role(listing):
                own_shifts = self.floor.shifts_matching(entry, self.floor.by_holder)
                for shift in own_shifts or self.floor.pieces_of[listing.pk]:
                    if entry.role != self.floor.role(shift) and shift not in self._removing:
                        self._adjust(shift, shift.holder_id, entry.role)

    def _change_kinds(self) -> None:
        """Give the file's kind to a person's own shift, unless the last file had that kind too."""
        own = [(entry, shift) for shift, entry in self.relisted.items()]
        for entry, listing in self.unchanged.items():
            if entry.kind != listing.kind:
                pieces = self.floor.shifts_matching(entry, self.floor.by_holder)
                own += ((entry, piece) for piece in pieces or self.floor.pieces_of[listing.pk])
        for entry, shift in own:
            is_own_shift = shift.holder_id == entry.person_id and shift not in self._removing
            if is_own_shift and self._has_another_kind(entry, shift):
                role = self._adjusted[shift].role if shift in self._adjusted else ""
                self._adjust(shift, shift.holder_id, role or self.floor.role(shift), entry.kind)

    def _vacate_shifts_on_new_leave(self) -> None:
        """Ask about each upcoming shift that falls on a day that the file newly marks as off."""
        draft = self.draft
        new = draft.leave - self.floor.leave.keys() - self.refused_leave
        in_file = {
            (entry.person_id, self.clock.date_of(entry.starts_at)) for entry in draft.entries
        }
        for shift in self.floor.shifts if new else ():
            person_id, day = key = shift.holder_id or 0, self.clock.date_of(shift.starts_at)
            if key not in new or key in in_file or shift in self._removing:
                continue
            if shift.starts_at <= self.now:
                continue
            if self._draft_wins(
                f"time off for {self.people[person_id].person.name} on {day_name(day)}",
                self.describe(shift),
                "If you use your file, that shift becomes an open shift.",
                row=draft.rows.get(key, 0),
                remember_as=f"time off {person_id} {shift.starts_at.timestamp():.0f}",
            ):
                self._adjust(shift, None, self.floor.role(shift))
            else:
                self.refused_leave.add(key)

    def _note_what_stays(self) -> None:
        floor = self.floor
        for entry, listing in self.unchanged.items():
            pieces = floor.pieces_of[listing.pk]
            if not floor.is_as_listed(listing, pieces) and not floor.shifts_matching(
                entry, floor.by_holder
            ):
                self._keep(entry, pieces)
        for shift in floor.pieces_of[None]:
            day = self.clock.date_of(shift.starts_at)
            is_changed = self._is_settled(shift) or shift in self._adjusted
            if shift.holder_id in self.draft.listed and day in self.draft.days and not is_changed:
                self._keep_unlisted(shift)

    def _keep(self, entry: Entry, pieces: Sequence[Shift]) -> None:
        current = " and ".join(map(self.describe, pieces)) or "it as canceled"
        self.kept.append(f"The file has {self.describe(entry)}. ShiftSwap keeps {current}.")

    def _keep_unlisted(self, shift: Shift) -> None:
        self.kept_unlisted.append(shift)
        self.kept.append(f"{self.describe(shift)} was added in ShiftSwap, so it stays.")
