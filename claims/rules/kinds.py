"""A shift's kind decides what it counts toward. docs/rules.md has the table."""

from datetime import date
from enum import StrEnum


class ShiftKind(StrEnum):
    """Only floor shifts count toward staffing. All but on call count for overtime and rest.

    The values are stored.
    """

    FLOOR = "floor"
    ORIENTATION = "orientation"
    CLASS = "class"  # also meetings and office time
    ON_CALL = "on call"


FLOOR, ORIENTATION, CLASS, ON_CALL = ShiftKind
# Somebody else can take these. The other kinds are never posted, and never become open shifts.
COVERABLE = (FLOOR, ON_CALL)
# These count toward a nurse's commitments.
WITH_PATIENTS = (FLOOR, ORIENTATION)


def kind_choices() -> list[tuple[str, str]]:
    return [(kind.value, kind.capitalize()) for kind in ShiftKind]


def kind_for(kind: str, day: date, orienting_until: date | None) -> str:
    """Return the kind that a shift has when it is scheduled for someone who may be orienting."""
    return ORIENTATION if kind == FLOOR and orienting_until and day <= orienting_until else kind


def note_on_kind(kind: str) -> str:
    """Return the words to put after some hours, such as " (on call)". A floor shift has none."""
    return "" if kind == FLOOR else f" ({kind})"


def kind_note(hours: object) -> str:
    """Return the note for a shift, a posting or a claim. A bare span of time has no kind."""
    return note_on_kind(getattr(hours, "kind", FLOOR))


def job_name(role: str, kind: str) -> str:
    """Name what a shift is for, such as RN, RN class or RN on-call."""
    return role if kind == FLOOR else f"{role} {kind.replace(' ', '-')}"
