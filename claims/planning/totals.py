"""A plan's days and nights, held against the unit's needs."""

from claims.planning.plan import Plan
from claims.records.coverage import Coverage
from claims.records.crews import Duty
from claims.roster.models import Shift
from claims.staff.formats.local_time import Span


def coverage_after(plan: Plan, days: int) -> Coverage:
    """As the board would then show it, from the first day."""
    floor = plan.merge.floor
    role_ids = {name: pk for pk, name in floor.roles.items()}
    shifts = ((pk, one) for pk, hers in plan.outcome.items() for one in hers)
    planned = (
        Duty(
            -count,
            one.whole_id if isinstance(one, Shift) else -count,
            *Span.of(one),
            role_ids.get(floor.role(one), 0),
            floor.role(one),
            person_id,
            None,
            is_posted=False,
        )
        for count, (person_id, one) in enumerate(shifts, 1)
    )
    return Coverage(plan.unit, plan.now, plan.first_day, days, planned=planned)
