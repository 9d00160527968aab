"""A label describes a row or a column in a way that will also be true in next month's file."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Generic

from claims.sheets.layout import Kind


class Labels(Generic[Kind]):
    """Those of one sheet's rows, or of its columns."""

    places: Iterable[int]
    ignored: Kind

    def of(self, place: int, kind: Kind) -> list[str]:
        """Those under which a pointing of this kind may be kept, the broadest first."""
        raise NotImplementedError

    def is_filled(self, place: int) -> bool:
        return True

    def allows(self, place: int, kind: Kind) -> bool:
        """For checks that are too slow to make of every place."""
        return True

    def to_keep(
        self, pointed: Mapping[int, Kind], kinds: Mapping[int, Kind], earlier: Mapping[str, Kind]
    ) -> dict[str, Kind]:
        """Each pointing under its broadest label that would not catch a place of another kind."""
        kept: dict[str, Kind] = {}
        for kind in sorted({*pointed.values(), *earlier.values()}):
            caught: dict[str, set[Kind]] = defaultdict(set)
            for place in self.places:
                for label in self.of(place, kind):
                    caught[label].add(
                        kinds.get(place, self.ignored)
                        if place in pointed or self.is_filled(place)
                        else kind
                    )
            # What this file happens to lack may be back in the next.
            kept |= {one: kind for one in earlier if earlier[one] == kind and one not in caught}
            for place in [one for one in pointed if pointed[one] == kind]:
                safe = [one for one in self.of(place, kind) if caught[one] == {kind}]
                if safe and self.allows(place, kind):
                    kept[safe[0]] = kind
        return kept

    def pointings(self, kept: Mapping[str, Kind]) -> dict[int, Kind]:
        """Where several labels fit one place, the longest says the most about it."""
        kinds, pointed = set(kept.values()), {}
        for place in self.places if kept else ():
            fitting = [
                label
                for kind in kinds
                for label in self.of(place, kind)
                if kept.get(label) == kind and self.allows(place, kind)
            ]
            if fitting:
                pointed[place] = kept[max(sorted(fitting), key=len)]
        return pointed
