"""A draft against the floor as it stands. Nothing here writes to the database."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from claims.planning.draft import Draft, Entry
from claims.planning.merging.floor import Floor
from claims.roster.models import Listing, Shift
from claims.sheets.interview import About, Interview, Question, fingerprint, one_of
from claims.staff.formats.local_time import Span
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
    """What any draft needs, whether it came from a file or from the grid."""

    choices = ((FLOOR, "Keep the floor's"), (FILE, "Use the file's"))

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
        self.to_list: list[Entry] = []  # to tell the next file's changes by
        self.refused_leave: set[tuple[int, date]] = set()
        self.leave_removed = {
            key: leave
            for key, leave in self.floor.leave.items()
            if draft.speaks_of_leave and leave.from_file and key not in draft.leave
            if leave.person_id in draft.listed and draft.removes_on(leave.day)
        }
        self.recognised = 0
        self.leavers: list[int] = []  # who are to be taken off the staff list
        self.kept_unlisted: list[Shift] = []  # The file lacks them, but no file added them.
        self.kept: list[str] = []  # sentences about what stays though the file differs

        self._adding: dict[Entry, None] = {}
        self._removing: dict[Shift, None] = {}
        self._holes: list[Shift] = []  # vacancies, which the file may fill but does not remove
        self._as_vacancies: set[Entry] = set()
        self._adjusted: dict[Shift, Entry] = {}
        self._awaits_an_answer = False  # about who has left, which decides what conflicts there are

        self._compare()
        self._make_room()
        self.edits = self._edits()

    def describe(self, one: Entry | Listing | Shift) -> str:
        return self.as_listed(one).say(self.clock)

    def as_listed(self, one: Entry | Listing | Shift) -> Listed:
        person_id, *_ = self.floor.key(one)
        name = self.people[person_id].person.name if person_id else ""
        return Listed(name, Span.of(one), self.floor.role(one))

    def _compare(self) -> None:
        """Decides what is to be added and removed."""
        raise NotImplementedError

    def _make_room(self) -> None:
        """Nobody is given a shift that she cannot hold."""
        for entry in list(self._adding):
            member = self.people[entry.person_id] if entry.person_id else None
            if member and member.has_left and entry.starts_at > self.now:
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
        return self._draft_wins(prompt)

    def _draft_wins(
        self, prompt: str, *, lasting: bool = False, choices: Sequence[tuple[str, str]] = ()
    ) -> bool:
        """Asks her which stands. With `lasting`, a choice of the floor's is kept for next time."""
        if self._awaits_an_answer:
            return False
        question = Question(
            About.CONFLICT,
            fingerprint(prompt),
            prompt,
            f"--conflicts {FLOOR} or --conflicts {FILE}",
            choices=choices or self.choices,
        )
        answer = self.interview.ask(question, one_of(FLOOR, FILE))
        if lasting and answer == FLOOR:
            self.interview.to_remember[question.key] = FLOOR
        return answer == FILE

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
        was = self._moved()
        kept = set(was.values())
        edits = [Edit(shift, None) for shift in self._removing if shift not in kept]
        edits += [Edit(shift, after) for shift, after in self._adjusted.items()]
        return edits + [self._edit(was.get(entry), entry) for entry in self._adding]

    def _moved(self) -> dict[Entry, Shift]:
        """Where a removal and an addition are one shift moved, it keeps its id and its history."""
        raise NotImplementedError

    def _edit(self, before: Shift | None, entry: Entry) -> Edit:
        after = replace(entry, person_id=None) if entry in self._as_vacancies else entry
        return Edit(before, after, listed_as=entry)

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
