"""Checks that several families of actions make before they change a shift."""

from claims.roster.models import Shift
from claims.rules.verdict import Verdict
from claims.staff.changes import Change
from claims.staff.names import read_reason
from claims.staff.refusals import Code, Refusal

CHANGED_MEANWHILE = (
    "This shift changed while you were looking, so nothing was done. Check it again."
)


def as_seen(change: Change, shift: Shift, seen: str) -> Shift:
    """The shift as it is under the lock, which must be as it was on her page."""
    current = change.unit.shifts.select_related("holder", "role").filter(pk=shift.pk).first()
    if current is None:
        raise Refusal(Code.NOT_FOUND, f"That shift is not on {change.unit.name}.")
    require_ahead(change, current)
    require_unchanged(current, seen)
    return current


def require_unchanged(shift: Shift, seen: str) -> None:
    if seen and seen != shift.state:
        raise Refusal(Code.CHANGED, CHANGED_MEANWHILE)


def require_ahead(change: Change, shift: Shift) -> None:
    if shift.cancelled_at:
        raise Refusal(Code.CANCELLED, "This shift has been cancelled.")
    if change.now >= shift.ends_at:
        raise Refusal(Code.TOO_LATE, "This shift is over.")


def override_note(change: Change, verdict: Verdict, reason: str, parties: list[int | None]) -> str:
    """A charge nurse may record anything but an overlap, with a reason. This is for the history."""
    flags, reason = " ".join(verdict.flagged_for), read_reason(reason)
    if verdict.overlaps:
        raise Refusal(Code.OVERLAP, f"Nobody can be in two places. {verdict.reasons}")
    if flags and any(change.is_by(party) for party in parties):
        raise Refusal(
            Code.OWN_CHANGE,
            f"{flags} You are part of this change, so another charge nurse must make it.",
        )
    if flags and not reason:
        raise Refusal(Code.NEEDS_REASON, f"{flags} To go ahead anyway, give a reason.")
    return f"Overrode: {flags} Reason: {reason}" if flags else reason
