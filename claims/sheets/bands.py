"""One mark for "working" may stand for days in one part of a grid and nights in another."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from claims.sheets.codes import Codes, Hours, times_in
from claims.sheets.lines import Line

# The hours at which a shift that goes by each word may start.
_STARTS = {
    "day": range(4, 13),
    "eve": range(11, 20),
    "night": [*range(17, 24), 0],
    "noc": [*range(17, 24), 0],
}
_BAND_WORD = re.compile(r"\b(day|eve|night|noc)(?:s|nings?)?\b", re.I)


def tell_bands_apart(lines: Sequence[Line], codes: Codes) -> None:
    """Where a band's usual code contradicts it, that code is renamed there, and so asked about."""
    by_band = defaultdict(list)
    for line in lines:
        by_band[line.band].append(line)
    for band, its_lines in by_band.items() if len(by_band) > 1 else ():
        cells = Counter(cell for line in its_lines for cell in line.cells.values())
        worked = (cell for cell, _ in cells.most_common() if codes.hours_of(cell))
        usual = next(worked, "")
        is_shared = codes.uses[usual.casefold()] > cells[usual]
        if (
            usual
            and is_shared
            and not times_in(usual)
            and _contradicts(band, codes.hours_of(usual)[0])
        ):
            renamed = codes.as_its_own(f"{usual} under {band}")
            for line in its_lines:
                line.cells.update(
                    {day: renamed for day, cell in line.cells.items() if cell == usual}
                )


def _contradicts(band: str, hours: Hours) -> bool:
    if stated := times_in(band):
        return stated[0].start != hours.start
    words = _BAND_WORD.findall(band)
    return bool(words) and not any(hours.start.hour in _STARTS[word.lower()] for word in words)
