"""These functions read the commands' arguments."""

from argparse import ArgumentTypeError
from contextlib import suppress
from datetime import date

from claims.sheets.cells.contents import LONGEST_CELL
from claims.sheets.cells.dates import YEARS
from claims.staff.formats.names import tidy
from claims.staff.refusals import Code, Refusal


def decoded(typed: str) -> str:
    """Decode an argument as UTF-8. In an ASCII locale, Python leaves other letters undecoded."""
    return typed.encode(errors="surrogateescape").decode(errors="replace")


def pair(typed: str) -> tuple[str, str]:
    typed = decoded(typed)
    subject, _, answer = map(tidy, typed.rpartition("="))
    if not subject or not answer or len(typed) > LONGEST_CELL:
        raise ArgumentTypeError(f"“{typed[:80]}” must look like THIS=THAT")
    return subject, answer


def read_date(typed: str) -> date:
    with suppress(ValueError):
        if (day := date.fromisoformat(typed)).year in YEARS:
            return day
    raise Refusal(Code.BAD_INPUT, f"“{typed[:40]}” is not a date. Write it like 2027-03-08.")
