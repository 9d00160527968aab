"""This module finds the new shifts in a file that replace those of a person who is missing."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import date, timedelta
from typing import TypeVar

from claims.planning.draft import Entry
from claims.roster.models import Listing, Shift
from claims.staff.formats.local_time import Span
from claims.swaps.people.roles import NO_ROLE_YET

Old = TypeVar("Old", Listing, Shift)
SHARE_TYPED_OVER = 0.8


class Successors:
    def __init__(
        self,
        entries: Iterable[Entry],
        regulars: Collection[int | None],
        role_of: Callable[[Listing | Shift], str],
    ) -> None:
        """Index the new entries by day.

        `regulars` already had shifts on these dates, so their names were not typed over anyone's.
        """
        self._regulars, self._role_of = regulars, role_of
        self._taken: set[Entry] = set()
        self._by_day: dict[date, list[Entry]] = defaultdict(list)
        for entry in entries:
            self._by_day[entry.starts_at.date()].append(entry)

    def typed_over(
        self, old_shifts: Sequence[Old], *, in_any_role: bool = False
    ) -> dict[Old, Entry]:
        """Pair shifts with those of one new person who has nearly all of them, at similar hours."""
        return self._best_match_by_one_person(old_shifts, self._regulars, in_any_role)

    def of(self, old_shifts: Sequence[Old], *, from_one_person: bool = True) -> dict[Old, Entry]:
        """Pair each shift with a new person's entry, or else with anyone's at the same hours."""
        found = self.typed_over(old_shifts) if from_one_person else {}
        used = set(found.values())
        for old in (old for old in old_shifts if old not in found):
            same = (entry for entry in self._entries_near(old) if _has_the_hours_of(entry, old))
            if entry := next((entry for entry in same if entry not in used), None):
                found[old] = entry
                used.add(entry)
        return found

    def hand_over(
        self, upcoming: Sequence[Old], worked: Sequence[Old], *, from_one_person: bool = True
    ) -> tuple[dict[Old, Entry], dict[Old, Entry]]:
        """Take and return the new shifts that replace the upcoming ones, or copy worked ones.

        A name that is typed over a leaver's also lands on the days that the leaver worked.
        """
        replacements = self.of(upcoming, from_one_person=from_one_person)
        self.take(replacements.values())
        copies = self._best_match_by_one_person(worked, (), in_any_role=True)
        self.take(copies.values())
        return replacements, copies

    def take(self, entries: Iterable[Entry]) -> None:
        self._taken.update(entries)

    def _best_match_by_one_person(
        self, old_shifts: Sequence[Old], excluded: Collection[int | None], in_any_role: bool
    ) -> dict[Old, Entry]:
        by_person: dict[int, dict[Entry, Old]] = defaultdict(dict)
        for old in old_shifts:
            for entry in self._entries_near(old, in_any_role):
                if (
                    entry.person_id
                    and entry.person_id not in excluded
                    and _covers_most_of(entry, old)
                ):
                    by_person[entry.person_id][entry] = old
        best = max(by_person.values(), key=len, default={})
        found = {old: entry for entry, old in best.items()}
        return found if len(found) >= SHARE_TYPED_OVER * len(old_shifts) else {}

    def _entries_near(self, old: Listing | Shift, in_any_role: bool = False) -> Iterator[Entry]:
        """An orientee has the same hours as their preceptor, so the kind must match as well."""
        jobs = {(role, old.kind) for role in (self._role_of(old), NO_ROLE_YET)}
        for offset in (0, -1, 1):
            for entry in self._by_day.get(old.starts_at.date() + timedelta(days=offset), ()):
                if entry not in self._taken and (in_any_role or (entry.role, entry.kind) in jobs):
                    yield entry


def _covers_most_of(entry: Entry, old: Listing | Shift) -> bool:
    shared = Span.of(old).within(entry)
    return shared is not None and shared.length > Span.of(old).length / 2


def _has_the_hours_of(entry: Entry, old: Listing | Shift) -> bool:
    """Return whether the hours match, allowing for a piece split or rejoined since an export."""
    if isinstance(old, Shift) and old.piece_of:
        return Span.of(entry).covers(old) or Span.of(old).covers(entry)
    return Span.of(entry) == Span.of(old)
