"""This module reads what a file's own key, or legend, says that its codes mean.

Only a complete statement counts as an answer.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from claims.sheets.cells.formatting import EMPTY
from claims.sheets.cells.kinds import kind_mentioned
from claims.sheets.cells.meanings import NOT_WORK, PLAIN_WORDS, WEEKDAY_PHRASE, read_meaning
from claims.sheets.cells.times import (
    DASH,
    RANGE,
    TIME,
    parse_time,
    read_range,
    shortest_range,
    write_range,
)
from claims.staff.refusals import Refusal

_EXPLAINED_CODE = re.compile(
    r"(?<![^\s(,;])((?:empty|blank) cells?|[^\s=:(,;]{1,10}) ?(?:=|:(?!\d)| is | means ) ?", re.I
)
_CODE_BEFORE_HOURS = re.compile(r"(?<!\S)([A-Z][A-Z\d]{0,3}) (?:[-–] |(?=\(?\d))")
_CODE_AFTER_HOURS = re.compile(
    rf"(?:^|(?<=[;,:] )|(?<=[A-Z] ))({TIME}{DASH}{TIME}) ?= ?(\w{{1,4}})\b"
)
_ABOUT_ONE_DATE = re.compile(r"\d+[/-]\d+[/-]\d+ ")
_SHIFTED = re.compile(r"\b(earlier|later|lower.?case)\b", re.I)
_BEGINS_OR_ENDS = re.compile(r"\b(start|begin|end|finish)(s|es)?\b", re.I)
_PRINTED = re.compile(r"\b(printed|updated|revised|posted|as of)\b", re.I)
_IN_PARENTHESES = re.compile(r"\(([^\s()]{1,8})\)")
_NAMES_A_KEY = re.compile(r"(shift )?(key|legend|codes)\W*", re.I)
_NAMES_EMPTY = re.compile(r"\(?(empty|blank)( cells?)?\)?")
_START_AND_END = re.compile(r"\b(starts?|from|begins?)\b.*\b(ends?|to|finish|until)\b", re.I)
_LENGTH = re.compile(r"\b\d\d?(\.\d+)?[ -]?(h|hrs?|hours?)\b", re.I)
_HEDGED = re.compile(r"\d|\b(or|if|not|but|only|except|unless|holidays?|was|varies|tbd)\b", re.I)
_SPECIAL_DAYS = re.compile(r"\b(weekend|weekday|holiday|saturday|sunday)s?\b", re.I)
# With any other word beside the hours, such as “training”, a person should read the key too.
_ORDINARY_WORD = re.compile(
    r"(day|night|evening|morning|afternoon|twilight|mid|shift|hour|code|note|time)s?|noc|eve|"
    r"long|short|early|late|usual|regular|work|working|key|legend|and|on|at|from|the|a|is"
)
_TIME_OFF_SYNONYMS = dict.fromkeys(["rest day", "off day", "off duty", "not working"], "off")
_TIME_OFF_SYNONYMS |= dict.fromkeys(["paid time off", "sick day", "vacation day"], "leave")
SHORTEST_GUESSED_SHIFT = 4  # hours


class Statement(NamedTuple):
    code: str  # in lowercase
    words: str


class KeyEntry(NamedTuple):
    """This is everything that the key says about one code."""

    quote: str
    meaning: str = ""  # in the form of an answer, if the key states it in full
    is_plain: bool = False  # so plain that the scheduler does not have to be asked
    suggestion: str = ""  # an answer to offer, if the key also names a kind of shift


class Key:
    def __init__(self, rows: Sequence[Sequence[str]]) -> None:
        rows = [[cell[:400] for cell in filter(None, cells)][:40] for cells in rows]
        if _has_columns_of_hours(rows):
            rows = list(map(_with_hours_joined, rows))
        self._statements: dict[str, list[str]] = defaultdict(list)
        self._remarks: list[str] = []  # Remarks explain no code, but may affect any of them.
        heading = ""  # such as “On call”, which applies until an empty row
        for cells in rows:
            statements = list(statements_in(cells))
            for code, words in statements:
                self._statements[code].append(f"{heading} {words}".strip())
            if all(
                _names_days(code) or not _gives_hours_or_time_off(words)
                for code, words in statements
            ):
                row = " ".join(cells)
                self._remarks += [] if _ABOUT_ONE_DATE.match(row) else [row]
                if len(cells) < 2 and not statements:
                    heading = row if _names_days(row) or NOT_WORK.search(row) else ""

    def of(self, code: str) -> KeyEntry | None:
        statements = list(dict.fromkeys(self._statements.get(code.casefold(), ())))
        # “D = Day” adds nothing to a line that gives the hours.
        informative = [
            words for words in statements if _gives_hours_or_time_off(words) or not _is_plain(words)
        ]
        mention = re.compile(rf"(?<![\w/]){re.escape(code)}(?![\w/])", re.I if len(code) > 1 else 0)
        has_hours = any(map(RANGE.search, informative))
        exceptions = [
            remark
            for remark in self._remarks
            if (mention.search(remark) and _has_a_time(remark))
            or (has_hours and _changes_hours(remark))
        ]
        if not (quote := "; ".join([*statements, *exceptions])[:300]):
            return None
        meanings = list(dict.fromkeys(map(_meaning_in, informative)))
        ranges, kind = [found[0] for found in RANGE.finditer(quote)], kind_mentioned(quote)
        is_simple = len(ranges) == 1 and not _names_days(quote)
        suggestion = f"{ranges[0]} {kind}" if kind and is_simple else ""
        if exceptions or not all(meanings) or not _covers_each_day_once("; ".join(meanings)):
            return KeyEntry(quote, suggestion=suggestion)
        return KeyEntry(quote, "; ".join(meanings), all(map(_is_plain, informative)), suggestion)


def names_a_key(cell: str) -> bool:
    return bool(_NAMES_A_KEY.fullmatch(cell))


def statements_in(cells: Sequence[str]) -> Iterator[Statement]:
    """Find what one row's filled cells say, such as “D = 7a-7p”, or “Day (D)” beside “7a-7p”."""
    loose = [cell for cell in cells if not any(_statements_in_cell(cell))]
    conditions = [cell for cell in loose if _names_days(cell) or NOT_WORK.search(cell)]
    # Nothing says which of the row's codes such hours are for.
    conditions = [f"or {cell}" if RANGE.search(cell) else cell for cell in conditions]
    found = [
        Statement(code, " ".join([words, *conditions]))
        for cell in cells
        for code, words in _statements_in_cell(cell)
    ]
    for code, words in [*found, *_statements_in_table_row(cells)]:
        code = code.casefold()
        yield Statement(EMPTY if _NAMES_EMPTY.fullmatch(code) else code, words.strip(" .,;"))


def _statements_in_cell(cell: str) -> Iterator[Statement]:
    return (statement for line in cell.split("\n") for statement in _statements_in_line(line))


def _statements_in_line(line: str) -> Iterator[Statement]:
    """Yield the statements in one line of a cell.

    Words that lead up to a code, such as “Weekends:”, are part of the statement about that code.
    """
    line = _CODE_AFTER_HOURS.sub(r"\2 = \1", line)
    lead, *parts = _EXPLAINED_CODE.split(line)
    if not any(map(_gives_hours_or_time_off, parts[1::2])) or names_a_key("".join(parts[:-1])):
        if (codes := _codes_in_parentheses(line)) and _gives_hours_or_time_off(line):
            for part in re.split("[;,]", line) if len(codes) > 1 else [line]:
                if len(codes := _codes_in_parentheses(part)) == 1 and _gives_hours_or_time_off(
                    part
                ):
                    yield Statement(codes[0], part.replace(f"({codes[0]})", ""))
            return
        if "=" not in line:
            lead, *parts = _CODE_BEFORE_HOURS.split(line)
    for index, (code, words) in enumerate(zip(parts[::2], parts[1::2], strict=True)):
        if not words.strip():
            lead = code if index else f"{lead}{code}"
        else:
            yield Statement(code, words if names_a_key(lead.strip()) else f"{lead} {words}")


def _statements_in_table_row(cells: Sequence[str]) -> Iterator[Statement]:
    """Yield the statements in a row where each code has its own cell, beside its explanation."""
    cells = [cell for cell in cells if not names_a_key(cell) and not any(_statements_in_cell(cell))]
    informative = [index for index, cell in enumerate(cells) if _gives_hours_or_time_off(cell)]
    # Several codes may share the row, each with a group of this many cells.
    size = informative[0] + 1 if informative else 1
    repeats = size > 1 and informative == list(range(size - 1, len(cells), size))
    if len(informative) > 1 and repeats and not any(map(_names_days, cells[::size])):
        yield from _statements_in_table_row(cells[:size])
        yield from _statements_in_table_row(cells[size:])
        return
    for index, cell in enumerate(cells) if informative else ():
        if index not in informative or len(informative) > 1:
            [code, *_] = _codes_in_parentheses(cell) or [cell]
            rest = [
                *cells[:index],
                cell.replace(f"({code})", "") * (code != cell),
                *cells[index + 1 :],
            ]
            yield Statement(code, " ".join(" ".join(rest).split()))


def _codes_in_parentheses(words: str) -> list[str]:
    found = _IN_PARENTHESES.findall(words)
    return [code for code in found if not RANGE.search(code) and not _LENGTH.fullmatch(code)]


def _names_days(words: str) -> bool:
    return bool(WEEKDAY_PHRASE.search(words) or _SPECIAL_DAYS.search(words))


def _changes_hours(remark: str) -> bool:
    """Return whether a remark that names no code may still change some shift's hours."""
    if _PRINTED.search(remark):
        return False
    is_timed = _has_a_time(remark) and (_BEGINS_OR_ENDS.search(remark) or _names_days(remark))
    return bool(
        is_timed or _SHIFTED.search(remark) or (_names_days(remark) and _LENGTH.search(remark))
    )


def _gives_hours_or_time_off(words: str) -> bool:
    return bool(RANGE.search(words) or _time_off_in(words))


def _has_a_time(words: str) -> bool:
    """Return whether the words include a time. A bare number may be a count or a year instead."""
    times = re.findall(rf"(?<![\w:./]){TIME}(?![\w:/])", words, re.I)
    is_a_time = re.compile(r"[:ap]|^\d\d(00|15|30|45)$", re.I).search
    return any(parse_time(time) and is_a_time(time) for time in times)


def _has_columns_of_hours(rows: Sequence[Sequence[str]]) -> bool:
    """Return whether the key gives starts and ends in separate columns.

    Two adjacent numbers are taken for counts, unless they are headed as hours or the key has both a
    day shift and its matching night shift.
    """
    pairs = {read_range(*pair) for cells in rows for pair in pairwise(cells)}
    has_day_and_night = any(
        (end, start) in pairs and end.hour - start.hour == 12 for start, end in filter(None, pairs)
    )
    headings = (" ".join(cells) for cells in rows if len(cells) > 2)
    return has_day_and_night or any(map(_START_AND_END.search, headings))


def _with_hours_joined(cells: Sequence[str]) -> list[str]:
    times = [index for index, cell in enumerate(cells) if parse_time(cell)]
    if len(times) == 2 and (first := times[0]) + 1 in times:
        hours = read_range(cells[first].zfill(2), cells[first + 1].zfill(2))
        if hours and any(time.hour for time in hours):  # Some people write a day off as 0 to 24.
            return [*cells[:first], write_range(*hours), *cells[first + 2 :]]
    return list(cells)


def _time_off_in(words: str) -> str:
    words = " ".join(re.sub(r"^(key|legend|notes?)\b", "", words.casefold()).strip(" .,;").split())
    is_a_word = words in PLAIN_WORDS and words[0].isalpha()
    return words if is_a_word else _TIME_OFF_SYNONYMS.get(words, "")


def _description(words: str) -> str:
    return _LENGTH.sub(" ", WEEKDAY_PHRASE.sub(" ", RANGE.sub(" ", words)))


def _meaning_in(words: str) -> str:
    """Return the statement in the form of an answer, or "" if it says more than an answer can."""
    if time_off := _time_off_in(words):
        return time_off
    if NOT_WORK.search(words) or _HEDGED.search(_description(words)):
        return ""
    hours, days = (
        [found[0] for found in pattern.finditer(words)] for pattern in (RANGE, WEEKDAY_PHRASE)
    )
    if any(map(_is_too_short, RANGE.finditer(words))):
        return ""
    if len(hours) == 1:
        return f"{', '.join(days)} {hours[0]}".strip()
    # The days come after each of the hours, or else before each.
    edges = [edge for found in RANGE.finditer(words) for edge in found.span()]
    cuts: list[int] = (
        [0, *edges[1::2]]
        if WEEKDAY_PHRASE.search(words[: min(edges, default=0)])
        else [*edges[::2], len(words)]
    )
    parts = [words[start:end] for start, end in pairwise(cuts)]
    is_whole = sum(len(WEEKDAY_PHRASE.findall(part)) for part in parts) == len(days)
    return "; ".join(map(_meaning_in, parts)) if is_whole else ""


def _is_too_short(found: re.Match[str]) -> bool:
    """Return whether a range's shortest reading is too short to trust.

    In “7:00-7:30 pm”, a half-hour shift is probably a misreading.
    """
    hours = shortest_range(*found.groups())
    return bool(hours and 0 <= hours[1].hour - hours[0].hour < SHORTEST_GUESSED_SHIFT)


def _covers_each_day_once(answer: str) -> bool:
    with suppress(Refusal):
        return all(len(day.shifts) + day.leave <= 1 for day in read_meaning(answer))
    return False


def _is_plain(words: str) -> bool:
    """Return whether a statement is plain enough to use without asking.

    Hours as bare as 12-15 might be something else, such as how many people are needed.
    """
    others = re.findall(r"[^\W\d_]+", _description(words).casefold())
    are_times = all(_has_a_time(" ".join(pair)) for pair in RANGE.findall(words))
    return bool(_time_off_in(words)) or (are_times and all(map(_ORDINARY_WORD.fullmatch, others)))
