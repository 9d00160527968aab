"""Several kinds of action make these checks before they change a shift."""

from collections.abc import Collection, Sequence

from claims.roster.models import Shift
from claims.rules.kinds import FLOOR
from claims.staff.changes import Change
from claims.staff.formats.local_time import Hours
from claims.staff.refusals import Code, Refusal
from claims.swaps.models import Claim, Posting

SAME_HOURS = "Those two shifts have the same hours, so a trade would change nothing."
CHANGED_MEANWHILE = "This shift just changed, so nothing was saved. Check it and try again."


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


def require_own(change: Change, shift: Shift) -> None:
    if not change.is_by(shift.holder_id):
        raise Refusal(Code.CHANGED, "This is not your shift.")


def require_all_as_seen(shifts: Sequence[Shift], seen: Collection[str]) -> None:
    if not shifts or {shift.state for shift in shifts} != set(seen):
        raise Refusal(
            Code.CHANGED,
            "Those shifts just changed, so nothing was saved. Check them and try again.",
        )


def require_not_over_or_canceled(change: Change, shift: Shift) -> None:
    if shift.cancelled_at:
        raise Refusal(Code.CANCELLED, "This shift was canceled.")
    if change.now >= shift.ends_at:
        raise Refusal(Code.TOO_LATE, "This shift is over.")


def require_coverable(shift: Shift) -> None:
    if not shift.is_coverable:
        says = f"This shift is {shift.kind}, so it cannot be posted or traded."
        raise Refusal(Code.NOT_OFFERED, f"{says} A charge nurse can change or cancel it.")


def require_on_the_floor(shift: Shift, action: str) -> None:
    if shift.kind != FLOOR:
        says = f"Only someone on a floor shift can be {action}, and this shift is {shift.kind}."
        raise Refusal(Code.BAD_INPUT, says)


def is_tied_up(shift: Shift, hours: Hours) -> bool:
    """Return whether any of these hours are on offer or have a pending claim."""
    on_offer = Posting.with_trades.filter(shift=shift, status=Posting.Status.OPEN).overlapping(
        hours
    )
    asked_for = Claim.objects.pending().filter(posting__shift=shift).overlapping(hours)
    return on_offer.exists() or asked_for.exists()
