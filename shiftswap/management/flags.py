from argparse import ArgumentTypeError

from claims.sheets.cells.contents import LONGEST_CELL
from claims.staff.formats.names import tidy


def words(typed: str) -> str:
    """Under an ASCII locale, Python hands over any other letter as its undecoded bytes."""
    return typed.encode(errors="surrogateescape").decode(errors="replace")


def pair(typed: str) -> tuple[str, str]:
    typed = words(typed)
    subject, _, answer = map(tidy, typed.rpartition("="))
    if not subject or not answer or len(typed) > LONGEST_CELL:
        raise ArgumentTypeError(f"“{typed[:80]}” must look like THIS=THAT")
    return subject, answer
