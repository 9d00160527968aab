"""What a file's own key says that its codes mean. It is only ever a suggestion."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from claims.sheets.meanings import read_meaning
from claims.sheets.times import RANGE, read_range, write_range
from claims.staff.refusals import Refusal

_EXPLAINED = re.compile(r"(?<!\S)([^\s=:]{1,8}) ?(?:=|:(?!\d)| is | means ) ?")
_IN_BRACKETS = re.compile(r"\((\S{1,8})\)")


def meanings_in(cells: Sequence[str]) -> dict[str, str]:
    """From one row, by code in lower case."""
    found: dict[str, str] = {}
    for code, words in _pairs([cell[:400] for cell in cells[:40] if cell]):
        candidates = [words.strip(" .,;\n"), *(one[0] for one in RANGE.finditer(words))]
        if meaning := next(filter(_makes_sense, candidates), ""):
            found.setdefault(code.casefold(), meaning)
    return found


def _pairs(cells: Sequence[str]) -> Iterator[tuple[str, str]]:
    for at, cell in enumerate(cells):
        _, *explained = _EXPLAINED.split(cell)
        yield from zip(explained[::2], explained[1::2], strict=True)
        beside = cells[at + 1 : at + 3]
        start, end = (f"{one:0>2}" for one in [*beside, "?", "?"][:2])
        if (hours := read_range(start, end)) and any(one.hour or one.minute for one in hours):
            beside = [write_range(*hours)]
        for code in _IN_BRACKETS.findall(cell) or [cell] if not RANGE.fullmatch(cell) else ():
            yield from ((code, words) for words in [cell, *beside] if words != code)


def _makes_sense(words: str) -> bool:
    with suppress(Refusal):
        return bool(read_meaning(words))
    return False
