"""Floats and low census both take hours off a unit's schedule, and may put them back."""

from typing import Any

from claims.roster.models import Shift
from claims.roster.parts import remaining_hours
from claims.staff.changes import Change
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span
from claims.staff.models import Membership
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.guests import member_or_guest
from claims.swaps.judging import Judge
from claims.swaps.models import Away
from claims.swaps.moves import Move, Moved, move_hours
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
            f"{away.person.name} has been {where} for {describe(change.unit, away)}, "
            "so nothing was done.",
        )


def reload_current_away(change: Change, away: Away) -> Away:
    away = change.unit.away.select_related("person", "shift__role", "to_unit").get(pk=away.pk)
    if away.back_at:
        raise AlreadyDone(f"{away.person.name} is back on {change.unit.name} already.")
    if change.now >= away.ends_at:
        raise Refusal(Code.TOO_LATE, "Those hours are over.")
    return away


def bring_back(change: Change, away: Away, why: Kind, **facts: Any) -> Moved:
    """Give a nurse back the hours that are still ahead. The caller must have locked the nurse."""
    shift, hours = away.shift, remaining_hours(away, change.now)
    member = member_or_guest(change.unit, away.person_id)
    verdict = Judge([member], [hours], claimed_at=None).taking(member, shift, hours)
    if verdict.overlaps:
        raise Refusal(Code.OVERLAP, f"{away.person.name} has other work now. {verdict.reasons}")
    away.back_at, away.standby = hours.starts_at, False
    away.save(update_fields=["back_at", "standby"])
    return move_hours(change, Move(shift, away.person, why, part=hours, restores=True, facts=facts))
