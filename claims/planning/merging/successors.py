"""Which of a file's new shifts take the place of those of someone whom it no longer lists."""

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
        """`regulars` already had shifts on these dates, so their names were typed over nobody's."""
        self._regulars, self._role_of = regulars, role_of
        self._taken: set[Entry] = set()
        self._by_day: dict[date, list[Entry]] = defaultdict(list)
        for entry in entries:
            self._by_day[entry.starts_at.date()].append(entry)

    def typed_over(self, olds: Sequence[Old], *, in_any_role: bool = False) -> dict[Old, Entry]:
        """Return the shifts of one new row that has nearly all of these, at much the same hours."""
        return self._of_one_person(olds, self._regulars, in_any_role)

    def of(self, olds: Sequence[Old], *, were_one_persons: bool = True) -> dict[Old, Entry]:
        """Pair each shift with a new row's, or else with anyone's at exactly its hours."""
        found = self.typed_over(olds) if were_one_persons else {}
        used = set(found.values())
        for old in (old for old in olds if old not in found):
            same = (entry for entry in self._near(old) if _has_the_hours_of(entry, old))
            if entry := next((entry for entry in same if entry not in used), None):
                found[old] = entry
                used.add(entry)
        return found

    def hand_over(
        self, upcoming: Sequence[Old], worked: Sequence[Old], *, were_one_persons: bool = True
    ) -> tuple[dict[Old, Entry], dict[Old, Entry]]:
        """Take and return the new shifts that replace the upcoming ones, and that copy the rest.

        A name that is typed over a leaver's also lands on the days that the leaver worked.
        """
        replacements = self.of(upcoming, were_one_persons=were_one_persons)
        self.take(replacements.values())
        copies = self._of_one_person(worked, (), in_any_role=True)
        self.take(copies.values())
        return replacements, copies

    def take(self, entries: Iterable[Entry]) -> None:
        self._taken.update(entries)

    def _of_one_person(
        self, olds: Sequence[Old], but: Collection[int | None], in_any_role: bool
    ) -> dict[Old, Entry]:
        by_person: dict[int, dict[Entry, Old]] = defaultdict(dict)
        for old in olds:
            for entry in self._near(old, in_any_role):
                if entry.person_id and entry.person_id not in but and _has_most_of(entry, old):
                    by_person[entry.person_id][entry] = old
        best = max(by_person.values(), key=len, default={})
        found = {old: entry for entry, old in best.items()}
        return found if len(found) >= SHARE_TYPED_OVER * len(olds) else {}

    def _near(self, old: Listing | Shift, in_any_role: bool = False) -> Iterator[Entry]:
        roles = {self._role_of(old), NO_ROLE_YET}
        for offset in (0, -1, 1):
            for entry in self._by_day.get(old.starts_at.date() + timedelta(days=offset), ()):
                if entry not in self._taken and (in_any_role or entry.role in roles):
                    yield entry


def _has_most_of(entry: Entry, old: Listing | Shift) -> bool:
    shared = Span.of(old).within(entry)
    return shared is not None and shared.length > Span.of(old).length / 2


def _has_the_hours_of(entry: Entry, old: Listing | Shift) -> bool:
    """Since an export, a piece may have been cut from a row's hours, or joined to them."""
    if isinstance(old, Shift) and old.piece_of:
        return Span.of(entry).covers(old) or Span.of(old).covers(entry)
    return Span.of(entry) == Span.of(old)
