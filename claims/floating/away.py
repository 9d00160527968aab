"""Floats and low census both take hours off a unit's schedule."""

from claims.roster.models import Shift
from claims.staff.changes import Change
from claims.staff.formats.local_time import Span
from claims.staff.models import Membership
from claims.staff.refusals import Code, Refusal
from claims.swaps.judging import Judge
from claims.swaps.texts import describe


def qualifications_lost_without(member: Membership, shift: Shift, hours: Span) -> list[str]:
    """Return the qualifications that the unit would be short of without this member."""
    return list(
        Judge([member], [hours], claimed_at=None).qualifications_lost_without(shift, *hours)
    )


def require_still_here(change: Change, shift: Shift, hours: Span) -> None:
    """Refuse if the nurse has already been floated or sent home for these hours.

    Two people may act on the same nurse at once, and the second should be told what the first did.
    """
    gone = change.unit.away.in_force(change.now).overlapping(hours)
    if away := gone.filter(shift__in=Shift.objects.pieces_of(shift)).first():
        where = f"floated to {away.to_unit}" if away.to_unit else "sent home"
        raise Refusal(
            Code.CHANGED,
            f"{away.person.name} has been {where} for {describe(change.unit, away)}. Nothing was "
            "changed.",
        )
