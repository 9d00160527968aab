"""Floats and low census both take hours off a unit's schedule, and a call-in puts some on."""

from claims.roster.models import Shift
from claims.roster.parts import shortest_part
from claims.staff.changes import Change
from claims.staff.formats.local_time import Span
from claims.staff.models import Unit
from claims.staff.refusals import Code, Refusal
from claims.swaps.guests import holders_as_members
from claims.swaps.judging import Judge
from claims.swaps.texts import describe


def qualifications_lost_without(unit: Unit, shift: Shift, hours: Span) -> list[str]:
    """Return the qualifications that the unit would be short of without the shift's holder."""
    members = holders_as_members(unit, {shift.holder_id or 0})
    judge = Judge(list(members.values()), [hours], claimed_at=None)
    return list(judge.qualifications_lost_without(shift, *hours))


def open_hours_within(
    unit: Unit, hours: Span, role_id: int, *, only: Shift | None = None
) -> list[tuple[Shift, Span]]:
    """Return the open shifts that someone who is free for `hours` can fill, each with its part."""
    vacancies = unit.shifts.during(*hours).on_the_floor().filter(holder=None)
    if only:
        if not (suitable := list(vacancies.filter(pk=only.pk))):
            raise Refusal(Code.TAKEN, "That shift is no longer open, so nobody was called in.")
    else:
        handover = unit.handover
        same_role = vacancies.filter(role=role_id, requires=[]).order_by("starts_at", "pk")
        suitable = [vacancy for vacancy in same_role if hours.overlaps_beyond(handover, vacancy)]
    filled: list[tuple[Shift, Span]] = []
    for vacancy in suitable:
        for free in hours.without(*(span for _, span in filled)):
            if part := free.within(vacancy):
                # The nurse also takes the open shift's last minutes, which nobody else could.
                leaves_a_scrap = vacancy.ends_at - part.ends_at < shortest_part(vacancy)
                if part.ends_at == hours.ends_at and leaves_a_scrap:
                    part = Span(part.starts_at, vacancy.ends_at)
                filled.append((vacancy, part))
    return filled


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
