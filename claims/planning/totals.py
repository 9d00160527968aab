"""This module compares a plan's staffing with the unit's needs."""

from claims.planning.plan import Plan
from claims.records.coverage import Coverage
from claims.records.crews import Duty
from claims.roster.models import Shift
from claims.staff.formats.local_time import Span


def coverage_after(plan: Plan, days: int) -> Coverage:
    """Return the coverage that the board would show after publishing, from the plan's first day."""
    floor = plan.merge.floor
    role_ids = {name: pk for pk, name in floor.roles.items()}
    shifts = ((pk, shift) for pk, own_shifts in plan.outcome.items() for shift in own_shifts)
    planned = (
        Duty(
            -number,
            shift.whole_id if isinstance(shift, Shift) else -number,
            *Span.of(shift),
            role_ids.get(floor.role(shift), 0),
            floor.role(shift),
            person_id,
            None,
            is_posted=False,
            workday=shift.workday if isinstance(shift, Shift) else None,
            kind=shift.kind,
        )
        for number, (person_id, shift) in enumerate(shifts, 1)
    )
    return Coverage(plan.unit, plan.now, plan.first_day, days, planned=planned)
