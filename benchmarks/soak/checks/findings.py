"""A check yields a sentence for each breach, and these for what is only to be counted."""

from collections import defaultdict
from typing import NamedTuple


class Limit(NamedTuple):
    """Something that docs/promises.md allows."""

    what: str


class Tally(NamedTuple):
    """How much a check had to look at, so that one which saw nothing is plain."""

    what: str
    count: int = 1


def grouped(rows, field):
    groups = defaultdict(list)
    for row in rows:
        groups[getattr(row, field)].append(row)
    return groups
