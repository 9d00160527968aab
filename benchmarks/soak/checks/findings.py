"""A check yields a sentence for each breach, and these for what is only to be counted."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")


class Limit(NamedTuple):
    """This is something that docs/promises.md allows."""

    what: str


class Tally(NamedTuple):
    """A tally says how much a check looked at, so that it is plain when a check saw nothing."""

    what: str
    count: int = 1


Findings = Iterator[str | Limit | Tally]


def grouped(rows: Iterable[Item], field: str) -> dict[object, list[Item]]:
    groups = defaultdict(list)
    for row in rows:
        groups[getattr(row, field)].append(row)
    return groups
