"""These functions are argparse types for the commands' arguments."""

from argparse import ArgumentTypeError

from claims.sheets.cells.contents import LONGEST_CELL
from claims.staff.formats.names import tidy


def words(typed: str) -> str:
    """Decode an argument as UTF-8. In an ASCII locale, Python leaves other letters undecoded."""
    return typed.encode(errors="surrogateescape").decode(errors="replace")


def pair(typed: str) -> tuple[str, str]:
    typed = words(typed)
    subject, _, answer = map(tidy, typed.rpartition("="))
    if not subject or not answer or len(typed) > LONGEST_CELL:
        raise ArgumentTypeError(f"“{typed[:80]}” must look like THIS=THAT")
    return subject, answer
