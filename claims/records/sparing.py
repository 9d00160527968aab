"""This module works out what a unit would lose without one nurse for some hours."""

from typing import NamedTuple

from claims.records.crews import Duty
from claims.records.staffing import Staffing
from claims.rules.headcount import Stretch, tightest
from claims.staff.formats.local_time import Span, joined


class Loss(NamedTuple):
    role: list[Stretch]  # the count for the nurse's role in those hours, with the nurse
    only_charge: list[Span]  # when nobody else on the unit can be in charge
    qualifications: list[str]  # those that the unit would have too few of

    @property
    def spare(self) -> int:
        """Return how many the unit can spare throughout. It is negative if the unit is short."""
        count = tightest(self.role)
        return count.scheduled - count.needed if count else 0

    @property
    def short(self) -> int:
        return max(-self.spare, 0)


def loss_without(staffing: Staffing, duty: Duty, hours: Span) -> Loss:
    qualifications = [
        name
        for name in staffing.qualifications
        if staffing.is_qualified(duty, name)
        and any(not stretch.spare for stretch in staffing.of_qualification(name).during(hours))
    ]
    role = staffing.of_role(duty.role).during(hours)
    return Loss(role, _hours_as_only_charge(staffing, duty, hours), qualifications)


def _hours_as_only_charge(staffing: Staffing, duty: Duty, hours: Span) -> list[Span]:
    """Someone with charge access stands in while nobody with the Charge qualification is on."""
    with_access = staffing.ids_with_charge_access
    if not (duty.can_be_charge or duty.holder_id in with_access):
        return []
    charge_shifts = (
        shift
        for shift in staffing.shifts
        if shift.can_be_charge or (not duty.can_be_charge and shift.holder_id in with_access)
    )
    count = staffing.of_people(charge_shifts)
    return joined(stretch for stretch in count.during(hours) if stretch.scheduled == 1)
