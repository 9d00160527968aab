"""Three things compared: the last file, the new file, and the floor as it stands.

What only the file changed is applied. What only the floor changed is kept. Where both changed a
shift and now agree, nothing is left to do; where they differ, the scheduler decides.
Nothing here writes to the database.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from claims.planning.draft import Draft, Entry
from claims.planning.floor import Floor, Key
from claims.roster.models import Listing, Shift
from claims.sheets.interview import About, Interview, Question, fingerprint, one_of
from claims.staff.clockface import Span
from claims.staff.models import Membership, Unit
from claims.staff.refusals import Code, Refusal
from claims.staff.sentences import Listed

FILE, FLOOR = "file", "floor"


@dataclass(frozen=True)
class Edit:
    before: Shift | None  # None if it is added
    after: Entry | None  # None if it is removed
    listed_as: Entry | None = None  # None leaves it with the listing that it has


class Merge:
    def __init__(
        self,
        unit: Unit,
        draft: Draft,
        people: dict[int, Membership],
        interview: Interview,
        now: datetime,
    ) -> None:
        self.unit, self.draft, self.people = unit, draft, people
        self.interview, self.now = interview, now
        self.floor = Floor(unit, draft)
        self.clock = unit.clock

        self.unchanged: dict[Entry, Listing] = {}  # since the last file
        self.dropped: list[Listing] = []
        self.relisted: dict[Shift, Entry] = {}  # stay as they are, and now stand for this entry
        self.recognised = 0

        self._still_listed: dict[int | None, Entry] = {}
        self._adding: dict[Entry, None] = {}
        self._removing: dict[Shift, None] = {}
        self._holes: list[Shift] = []  # vacancies, which the file may fill but does not remove
        self._as_vacancies: set[Entry] = set()
        self._adjusted: dict[Shift, Entry] = {}

        self._compare_the_files()
        self._recognise_what_she_typed_in()
        self._recognise_what_has_changed_hands()
        self._drop_what_the_file_dropped()
        self._change_roles()
        self._make_room()
        self.edits = self._edits()

    def describe(self, one: Entry | Listing | Shift) -> str:
        return self.as_listed(one).say(self.clock)

    def as_listed(self, one: Entry | Listing | Shift) -> Listed:
        person_id, *_ = self.floor.key(one)
        name = self.people[person_id].person.name if person_id else ""
        return Listed(name, Span.of(one), self.floor.role(one))

    def _compare_the_files(self) -> None:
        unmatched: dict[Key, list[Entry]] = defaultdict(list)
        for entry in self.draft.entries:
            unmatched[self.floor.key(entry)].append(entry)
        for listing in self.floor.listings:
            day = self.clock.date_of(listing.starts_at)
            if same := unmatched.get(self.floor.key(listing)):
                self._still_listed[listing.pk] = same[-1]
                self.unchanged[same.pop()] = listing
            elif listing.person_id in self.draft.listed and day in self.draft.days:
                self.dropped.append(listing)
        self._adding = dict.fromkeys(one for one in self.draft.entries if one not in self.unchanged)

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

    def _make_room(self) -> None:
        """Nobody is given a shift that she cannot hold."""
        for entry in list(self._adding):
            member = self.people[entry.person_id] if entry.person_id else None
            if member and member.left_at and entry.starts_at > self.now:
                self._as_vacancies.add(entry)
                self.interview.notes.append(f"{self.describe(entry)} is a vacancy: they have left.")
                continue
            clashes = [one for one in self.floor.clashing_with(entry) if one not in self._removing]
            if elsewhere := [one for one in clashes if one.unit_id != self.unit.pk]:
                with self.interview.in_row(entry.row):
                    hours = self.clock.dated_span(elsewhere[0].starts_at, elsewhere[0].ends_at)
                    raise Refusal(
                        Code.OVERLAP, f"{self.describe(entry)} overlaps {hours} on another unit."
                    )
            elif clashes:
                self._settle_clash(entry, clashes)

    def _settle_clash(self, entry: Entry, clashes: list[Shift]) -> None:
        # A shift entered for her by hand is most likely this same one, at other hours.
        same_shift = [
            shift
            for shift in clashes
            if not shift.listing_id and shift.listed_for_id == entry.person_id
            if shift not in self.relisted
        ]
        if self._file_wins([entry], clashes, overlapping=same_shift != clashes):
            self._replace(same_shift, [])
            for shift in set(clashes) - set(same_shift):
                self._adjust(shift, None, self.floor.role(shift))
        elif same_shift:
            self._relist(same_shift, entry)
        else:
            self._as_vacancies.add(entry)

    def _file_wins(
        self,
        entries: Sequence[Entry],
        shifts: Sequence[Shift],
        *,
        instead_of: Listing | None = None,
        overlapping: bool = False,
    ) -> bool:
        says = [f"has {' and '.join(map(self.describe, entries))}"] if entries else []
        says += [f"no longer has {self.describe(instead_of)}"] if instead_of else []
        stands = " and ".join(map(self.describe, shifts)) or "cancelled it"
        prompt = f"The file {', and '.join(says)}. The floor has {stands}."
        if overlapping:
            prompt += " These overlap, so the one that you do not choose becomes a vacancy."
        question = Question(
            About.CONFLICT,
            fingerprint(prompt),
            prompt,
            f"--conflicts {FLOOR} or --conflicts {FILE}",
            choices=[(FLOOR, "Keep the floor's"), (FILE, "Use the file's")],
        )
        return self.interview.ask(question, one_of(FLOOR, FILE)) == FILE

    def _is_settled(self, shift: Shift) -> bool:
        return shift in self.relisted or shift in self._removing

    def _relist(self, shifts: Sequence[Shift], entry: Entry) -> None:
        self.relisted |= dict.fromkeys(shifts, entry)
        del self._adding[entry]

    def _replace(self, shifts: Sequence[Shift], entries: Sequence[Entry]) -> None:
        self._removing |= dict.fromkeys(shifts)
        self._adding |= dict.fromkeys(entries)

    def _adjust(self, shift: Shift, person_id: int | None, role: str) -> None:
        self._adjusted[shift] = Entry(person_id, shift.starts_at, shift.ends_at, role)

    def _edits(self) -> list[Edit]:
        """Where a removal and an addition are one shift moved, it keeps its id and its history."""
        pairs = self._pairs([*self._removing, *self._holes], list(self._adding))
        was = {entry: shift for shift, entry in pairs.items() if isinstance(shift, Shift)}
        edits = [Edit(shift, None) for shift in self._removing if shift not in pairs]
        edits += [Edit(shift, after) for shift, after in self._adjusted.items()]
        for entry in self._adding:
            after = replace(entry, person_id=None) if entry in self._as_vacancies else entry
            edits.append(Edit(was.get(entry), after, listed_as=entry))
        return edits

    def _pairs(
        self, olds: Sequence[Shift | Listing], entries: Sequence[Entry]
    ) -> dict[Shift | Listing, Entry]:
        def same_person_and_day(one: Entry | Listing | Shift) -> Hashable:
            person_id, start, _, role = self.floor.key(one)
            return person_id, self.clock.date_of(start), role

        def same_hours(one: Entry | Listing | Shift) -> Hashable:
            return one.starts_at, one.ends_at, self.floor.role(one)

        pairs: dict[Shift | Listing, Entry] = {}
        likenesses: list[Callable[[Entry | Listing | Shift], Hashable]]
        likenesses = [same_person_and_day, same_hours]
        for likeness in likenesses if olds else []:
            taken, alike = set(pairs.values()), defaultdict(list)
            for entry in reversed([one for one in entries if one not in taken]):
                if entry.person_id or likeness is same_hours:
                    alike[likeness(entry)].append(entry)
            for old in olds:
                if old not in pairs and alike[likeness(old)]:
                    pairs[old] = alike[likeness(old)].pop()
        return pairs
