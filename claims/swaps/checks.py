"""Several kinds of action make these checks before they change a shift."""

from collections.abc import Callable, Collection, Sequence
from contextvars import ContextVar

from claims.roster.models import Shift
from claims.rules.verdict import Verdict
from claims.staff.changes import Change, all_or_nothing
from claims.staff.formats.local_time import Hours
from claims.staff.formats.names import read_reason
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.models import Claim, Posting

SAME_HOURS = "Those two shifts have the same hours, so a trade would change nothing."
CHANGED_MEANWHILE = (
    "This shift changed while you were looking, so nothing was done. Check it again."
)

_is_dry_run = ContextVar("only_asking", default=False)


class _DryRunPassed(Exception):
    pass


def as_seen(change: Change, shift: Shift, seen: str, *, even_if_over: bool = False) -> Shift:
    """Read the shift again under the lock, and refuse if it differs from what the page showed."""
    current = change.unit.shifts.select_related("holder", "role").filter(pk=shift.pk).first()
    if current is None:
        raise Refusal(Code.NOT_FOUND, f"That shift is not on {change.unit.name}.")
    if current.joined_into_id:
        raise Refusal(Code.CHANGED, CHANGED_MEANWHILE)
    if current.cancelled_at or not even_if_over:
        require_not_over_or_canceled(change, current)
    require_unchanged(current, seen)
    return current


def require_unchanged(shift: Shift, seen: str) -> None:
    if seen and seen != shift.state:
        raise Refusal(Code.CHANGED, CHANGED_MEANWHILE)


def require_all_as_seen(shifts: Sequence[Shift], seen: Collection[str]) -> None:
    if not shifts or {shift.state for shift in shifts} != set(seen):
        raise Refusal(Code.CHANGED, "Those shifts have changed, so nothing was done. Look again.")


def require_not_over_or_canceled(change: Change, shift: Shift) -> None:
    if shift.cancelled_at:
        raise Refusal(Code.CANCELLED, "This shift has been cancelled.")
    if change.now >= shift.ends_at:
        raise Refusal(Code.TOO_LATE, "This shift is over.")


def override_note(change: Change, verdict: Verdict, reason: str, parties: list[int | None]) -> str:
    """Return the history note for an override, or refuse the change.

    A charge nurse may override anything but an overlap.
    """
    flags, reason = " ".join(verdict.flagged_for), read_reason(reason)
    if verdict.overlaps:
        raise Refusal(Code.OVERLAP, f"Nobody can be in two places. {verdict.reasons}")
    if flags and any(change.is_by(party) for party in parties):
        raise Refusal(
            Code.OWN_CHANGE,
            f"{flags} You are part of this change, so another charge nurse must make it.",
        )
    if flags and (not reason or _is_dry_run.get()):
        raise Refusal(Code.NEEDS_REASON, f"{flags} To go ahead anyway, give a reason.")
    if _is_dry_run.get():
        raise _DryRunPassed
    return f"Overrode: {flags} Reason: {reason}" if flags else reason


def dry_run_refusal(action: Callable[[], object]) -> str:
    """Return the refusal that a charge nurse's action would get, if any.

    The action runs as far as `override_note`, and is then rolled back.
    """
    token = _is_dry_run.set(True)
    try:
        with all_or_nothing():
            action()
            raise _DryRunPassed
    except (_DryRunPassed, AlreadyDone):
        return ""
    except Refusal as refusal:
        return str(refusal)
    finally:
        _is_dry_run.reset(token)


def is_tied_up(shift: Shift, hours: Hours) -> bool:
    """Return whether any of these hours are on offer or have a pending claim."""
    on_offer = Posting.with_trades.filter(shift=shift, status=Posting.Status.OPEN).overlapping(
        hours
    )
    asked_for = Claim.objects.pending().filter(posting__shift=shift).overlapping(hours)
    return on_offer.exists() or asked_for.exists()
