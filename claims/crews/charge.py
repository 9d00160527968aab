"""This action picks the one charge nurse of a crew."""

from claims.records.coverage import Coverage
from claims.roster.models import Shift
from claims.roster.parts import remaining_hours
from claims.staff.changes import Actor, changing
from claims.staff.events import Kind
from claims.staff.models import Access
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.checks import as_seen, require_on_the_floor


def make_charge(*, by: Actor, shift: Shift, seen: str = "") -> None:
    """Make a shift's holder their crew's charge nurse, in place of anyone who is on with them."""
    with changing(shift.unit_id, by=by, access=Access.CHARGE) as change:
        shift = as_seen(change, shift, seen)
        if not (person := shift.holder):
            raise Refusal(Code.BAD_INPUT, "That shift is open, so there is nobody to make charge.")
        require_on_the_floor(shift, "made charge")
        coverage = Coverage(change.unit, change.now, shift.workday, days=1)
        crew = coverage.placed.crew_of(shift.pk)
        own = [duty for duty in crew if duty.holder_id == person.pk and duty.ends_at > change.now]
        hours = [remaining_hours(duty, change.now) for duty in own]
        replaced = [
            duty
            for duty in crew
            if duty.made_charge_id and duty not in own
            if any(span.overlaps_beyond(coverage.handover, duty) for span in hours)
        ]
        if not replaced and all(duty.made_charge_id == person.pk for duty in own):
            raise AlreadyDone(f"{person.name} is already charge.")
        Shift.objects.filter(pk__in=[duty.pk for duty in replaced]).update(made_charge=None)
        Shift.objects.filter(pk__in=[duty.pk for duty in own]).update(made_charge=person)
        before = {"made_charge": {duty.pk: duty.made_charge_id for duty in [*own, *replaced]}}
        change.record(
            Kind.MADE_CHARGE, shift, person=person, shift_id=shift.pk, facts={"before": before}
        )
