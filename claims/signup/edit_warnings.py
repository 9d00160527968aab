"""This module checks a scheduler's edit of the draft against the nurse's whole schedule."""

from claims.roster.models import DraftShift, DraftStep
from claims.rules.commitments import Commitments
from claims.signup.schedules import schedules_of
from claims.swaps.judging import member_of


def warning_about_edit(step: DraftStep) -> str:
    """Return what the rules say of the shift that a scheduler has just put in the draft."""
    unit, row = step.unit, DraftShift.objects.filter(added_by=step, removes=False).first()
    if not row or not row.holder_id:
        return ""
    day, member = unit.clock.date_of(row.starts_at), member_of(unit, row.holder_id)
    schedule = schedules_of(unit, [member], Commitments(day, day))[row.holder_id]
    slots = (slot for slot in schedule.shifts_here if slot.shift_id == -row.pk)
    verdicts = (schedule.verdict(slot, role=row.role.name, instead_of=slot) for slot in slots)
    return " ".join(finding.reason for verdict in verdicts for finding in verdict.findings)
