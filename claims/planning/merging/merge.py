"""A merge works out the edits that turn the current schedule into what a draft asks for."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from claims.planning.draft import Draft, Entry
from claims.planning.merging.floor import Floor
from claims.roster.models import Listing, Shift
from claims.rules.kinds import COVERABLE, ORIENTATION
from claims.rules.kinds import FLOOR as FLOOR_SHIFT
from claims.sheets.interview import About, Interview, Question, one_of
from claims.staff.fingerprints import fingerprint
from claims.staff.formats.local_time import Span
from claims.staff.models import Membership, Unit
from claims.staff.refusals import Code, Refusal
from claims.staff.sentences import Listed

FILE, FLOOR = "file", "floor"


@dataclass(frozen=True)
class Edit:
    before: Shift | None  # None if the shift is added
    after: Entry | None  # None if the shift is removed
    listed_as: Entry | None = None  # None leaves the shift's listing as it is

    @property
    def kind(self) -> str:
        return "changed" if self.before and self.after else "added" if self.after else "removed"

    @property
    def subject(self) -> Entry | Shift:
        return next(shift for shift in (self.after, self.before) if shift)


class Merge:
    """This base class has the steps that every draft needs, whether from a file or the grid."""

    source = "Your file"
    choices = ((FLOOR, "Keep what is in ShiftSwap"), (FILE, "Use my file"))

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
        self.relisted: dict[Shift, Entry] = {}  # unchanged shifts that now match a new entry
        self.to_list: list[Entry] = []  # saved as listings, to compare with the next file
        self.refused_leave: set[tuple[int, date]] = set()
        self.leave_removed = {
            key: leave
            for key, leave in self.floor.leave.items()
            if draft.covers_leave and leave.from_file and key not in draft.leave
            if leave.person_id in draft.listed and draft.removes_on(leave.day)
        }
        self.already_applied = 0
        self.leavers: list[int] = []  # the people to take off the staff list
        self.kept_unlisted: list[Shift] = []  # not in the file, but added in ShiftSwap
        self.kept: list[str] = []  # sentences about what stays though the file differs

        self._adding: dict[Entry, None] = {}
        self._removing: dict[Shift, None] = {}
        self._fillable_vacancies: list[Shift] = []  # The file may fill these, but not remove them.
        self._as_vacancies: set[Entry] = set()
        self._adjusted: dict[Shift, Entry] = {}
        # Conflicts depend on who has left, so they wait while that question is unanswered.
        self._awaits_an_answer = False

        self._compare()
        self._make_room()
        self.edits = self._edits()

    def describe(self, shift: Entry | Listing | Shift) -> str:
        return self.as_listed(shift).say(self.clock)

    def as_listed(self, shift: Entry | Listing | Shift) -> Listed:
        person_id, *_ = self.floor.key(shift)
        name = self.people[person_id].person.name if person_id else ""
        kind = "" if shift.kind == FLOOR_SHIFT else shift.kind
        return Listed(name, Span.of(shift), self.floor.role(shift), kind)

    def _compare(self) -> None:
        """Decide what is to be added and removed."""
        raise NotImplementedError

    def _make_room(self) -> None:
        """Settle each new shift whose person has left the unit or is already working then."""
        for entry in list(self._adding):
            member = self.people[entry.person_id] if entry.person_id else None
            if member and member.has_left and entry.starts_at > self.now:
                self._as_vacancies.add(entry)
                self.interview.notes.append(
                    f"{self.describe(entry)} becomes an open shift, because they have left "
                    "the unit."
                )
                continue
            clashes = [
                shift for shift in self.floor.clashing_with(entry) if shift not in self._removing
            ]
            if elsewhere := [shift for shift in clashes if shift.unit_id != self.unit.pk]:
                with self.interview.in_row(entry.row):
                    hours = self.clock.dated_span(elsewhere[0].starts_at, elsewhere[0].ends_at)
                    raise Refusal(
                        Code.OVERLAP, f"{self.describe(entry)} overlaps {hours} on another unit."
                    )
            elif clashes:
                self._settle_clash(entry, clashes)

    def _settle_clash(self, entry: Entry, clashes: list[Shift]) -> None:
        # A shift entered by hand for this person is most likely the same shift at other hours.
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
        drafted = [" and ".join(map(self.describe, entries))] if entries else []
        drafted += [f"no longer has {self.describe(instead_of)}"] if instead_of else []
        return self._draft_wins(
            ", and ".join(drafted),
            " and ".join(map(self.describe, shifts)) or "this shift was canceled",
            "These overlap, so the one that you do not choose becomes an open shift." * overlapping,
            row=entries[0].row if entries else self._row_of(instead_of),
        )

    def _row_of(self, listing: Listing | None) -> int:
        """Return the file's row for a listing's person and day, or 0 if it has none."""
        if listing is None:
            return 0
        return self.draft.rows.get((listing.person_id, self.clock.date_of(listing.starts_at)), 0)

    def _draft_wins(
        self,
        drafted: str,
        current: str,
        note: str = "",
        *,
        row: int = 0,
        remember_as: str = "",
        choices: Sequence[tuple[str, str]] = (),
    ) -> bool:
        """Ask the scheduler to settle a conflict, and return whether they chose the draft.

        With `remember_as`, a choice to keep the current schedule is stored under that subject.
        """
        if self._awaits_an_answer:
            return False
        question = Question(
            About.CONFLICT,
            remember_as or fingerprint(drafted, current, note),
            f"{note} Which is right?".strip(),
            f"--conflicts {FLOOR} or --conflicts {FILE}",
            choices=choices or self.choices,
            versions=[(self.source, drafted), ("In ShiftSwap now", current)],
            row=row,
        )
        answer = self.interview.ask(question, one_of(FLOOR, FILE))
        if remember_as and answer == FLOOR:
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

    def _adjust(self, shift: Shift, person_id: int | None, role: str, kind: str = "") -> None:
        self._adjusted[shift] = Entry(person_id, *Span.of(shift), role, kind=kind or shift.kind)

    def _has_another_kind(self, entry: Entry, shift: Shift) -> bool:
        """An orientee keeps a floor shift, which is past or has a charge nurse's reason."""
        member = self.people.get(shift.holder_id or 0)
        if member and member.is_orienting_on(shift.workday) and shift.kind == FLOOR_SHIFT:
            return entry.kind not in {FLOOR_SHIFT, ORIENTATION}
        return entry.kind != shift.kind

    def _edits(self) -> list[Edit]:
        moved = self._moved()
        kept = set(moved.values())
        edits = [Edit(shift, None) for shift in self._removing if shift not in kept]
        edits += [Edit(shift, after) for shift, after in self._adjusted.items()]
        edits += [self._edit(moved.get(entry), entry) for entry in self._adding]
        # A class or an orientation that loses its holder is removed, since nobody can fill it.
        edits = [edit if _can_stand(edit.after) else Edit(edit.before, None) for edit in edits]
        return [edit for edit in edits if edit.before or edit.after]

    def _moved(self) -> dict[Entry, Shift]:
        """Return the additions and removals that are really one shift being moved.

        A moved shift keeps its id and its history.
        """
        raise NotImplementedError

    def _edit(self, before: Shift | None, entry: Entry) -> Edit:
        after = replace(entry, person_id=None) if entry in self._as_vacancies else entry
        return Edit(before, after, listed_as=entry)

    def _pairs(
        self, old_shifts: Sequence[Shift | Listing], entries: Sequence[Entry]
    ) -> dict[Shift | Listing, Entry]:
        """Pair old shifts with entries, first by person and day and then by hours."""

        def same_person_and_day(shift: Entry | Listing | Shift) -> Hashable:
            person_id, start, _, role = self.floor.key(shift)
            return person_id, self.clock.date_of(start), role

        def same_hours(shift: Entry | Listing | Shift) -> Hashable:
            return shift.starts_at, shift.ends_at, self.floor.job(shift)

        pairs: dict[Shift | Listing, Entry] = {}
        match_keys: list[Callable[[Entry | Listing | Shift], Hashable]]
        match_keys = [same_person_and_day, same_hours]
        for match_key in match_keys if old_shifts else []:
            taken, alike = set(pairs.values()), defaultdict(list)
            for entry in reversed([entry for entry in entries if entry not in taken]):
                if entry.person_id or match_key is same_hours:
                    alike[match_key(entry)].append(entry)
            for old in old_shifts:
                if old not in pairs and alike[match_key(old)]:
                    pairs[old] = alike[match_key(old)].pop()
        return pairs


def _can_stand(entry: Entry | None) -> bool:
    return entry is None or entry.person_id is not None or entry.kind in COVERABLE
