"""These functions record and read time off."""

from datetime import date

from django.db.models import QuerySet

from claims.roster.models import Leave
from claims.roster.picks import release_for_time_off
from claims.staff.changes import Actor, changing
from claims.staff.events import Kind
from claims.staff.formats.local_time import dates_from
from claims.staff.models import Access, Membership, Person, Unit
from claims.staff.refusals import Code, Refusal

LONGEST_LEAVE = 366

# This maps each date to None if it is not a day off, or else to whether it came from a file.
StoredLeave = dict[str, bool | None]


def set_leave(*, by: Actor, member: Membership, first: date, last: date, on_leave: bool) -> None:
    with changing(member.unit_id, by=by, access=Access.CHARGE) as change:
        require_dates(first, last)
        before = {"leave": stored_leave(change.unit, member.person, first, last)}
        if on_leave:
            add_leave(change.unit, member.person, first, last)
        else:
            change.unit.leave.filter(person=member.person, day__range=(first, last)).delete()
        kind = Kind.LEAVE if on_leave else Kind.LEAVE_REMOVED
        facts = {"first": str(first), "last": str(last), "before": before}
        change.record(kind, person=member.person, facts=facts)


def time_off_of_staff(unit: Unit) -> QuerySet[Leave]:
    """Return the time off of this unit's staff, whichever unit recorded it.

    Someone who is off on one unit is not available to another.
    """
    return Leave.objects.filter(person__memberships__unit=unit)


def require_dates(first: date, last: date) -> None:
    if not 0 <= (last - first).days < LONGEST_LEAVE:
        raise Refusal(
            Code.BAD_INPUT, "The last day must be on or after the first, and within a year of it."
        )


def add_leave(unit: Unit, person: Person, first: date, last: date) -> None:
    """Add time off. Days that came from a file become manual, so no later file removes them."""
    unit.leave.filter(person=person, day__range=(first, last)).update(from_file=False)
    days = [Leave(unit=unit, person=person, day=day) for day in dates_from(first, last)]
    save_leave(days)


def save_leave(days: list[Leave]) -> None:
    """Save days off. Whoever picked one of those days in a sign-up gives up the spot."""
    Leave.objects.bulk_create(days, batch_size=1000, ignore_conflicts=True)
    release_for_time_off((leave.person_id, leave.day) for leave in days)


def stored_leave(unit: Unit, person: Person, first: date, last: date) -> StoredLeave:
    """Return a person's time off on these dates, in the form that an event stores for an undo."""
    rows = unit.leave.filter(person=person, day__range=(first, last))
    from_file = dict(rows.values_list("day", "from_file"))
    return {str(day): from_file.get(day) for day in dates_from(first, last)}


def restore_leave(unit: Unit, person: Person, stored: StoredLeave) -> None:
    unit.leave.filter(person=person, day__in=stored).delete()
    save_leave(
        [
            Leave(unit=unit, person=person, day=date.fromisoformat(day), from_file=from_file)
            for day, from_file in stored.items()
            if from_file is not None
        ]
    )
