"""A float who was typed in by name is on the staff list, but has no turn in the unit's order."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from claims.roster.models import Shift
from claims.staff.events import Kind
from claims.staff.models import Event, Unit

# Giving a float any of these details makes them one of the staff.
STAFF_DETAILS = ["phone", "employee_id", "hired_on", "employment"]


def typed_in_floats(unit: Unit) -> QuerySet[Event, int | None]:
    """Return the ids of people whom an assignment added to the unit, as a subquery.

    A float stops being one on getting staff details or a shift in a published schedule.
    """
    same_change = unit.events.filter(
        kind=Kind.ASSIGNED,
        at=OuterRef("at"),
        actor=OuterRef("actor"),
        trace=OuterRef("trace"),
        taker=OuterRef("person"),
    )
    made_staff = unit.events.filter(
        Q(kind=Kind.MEMBER_CHANGED, facts__fields__has_any_keys=STAFF_DETAILS)
        | Q(kind=Kind.PEOPLE_MERGED),
        at__gte=OuterRef("at"),
        person=OuterRef("person"),
    )
    scheduled = unit.shifts.filter(
        source=Shift.Source.FILE, holder=OuterRef("person"), listed_for=OuterRef("person")
    )
    added = unit.events.filter(Exists(same_change), kind=Kind.MEMBER_ADDED)
    return added.filter(~Exists(made_staff), ~Exists(scheduled)).values_list("person", flat=True)
