"""Days on which someone is not to work."""

from datetime import date, timedelta

from claims.roster.models import Leave
from claims.staff.changes import Actor, changing
from claims.staff.events import Kind
from claims.staff.models import Access, Membership
from claims.staff.refusals import Code, Refusal

LONGEST_LEAVE = 366


def set_leave(*, by: Actor, member: Membership, first: date, last: date, on_leave: bool) -> None:
    with changing(member.unit_id, by=by, access=Access.CHARGE) as change:
        count = (last - first).days + 1
        if not 1 <= count <= LONGEST_LEAVE:
            raise Refusal(
                Code.BAD_INPUT,
                "The last day must be on or after the first, and within a year of it.",
            )
        hers = {"unit": change.unit, "person": member.person}
        if on_leave:
            days = [Leave(day=first + timedelta(days=offset), **hers) for offset in range(count)]
            Leave.objects.bulk_create(days, ignore_conflicts=True)
        else:
            Leave.objects.filter(day__range=(first, last), **hers).delete()
        kind = Kind.LEAVE if on_leave else Kind.LEAVE_REMOVED
        facts = {"first": str(first), "last": str(last)}
        change.record(kind, person=member.person, facts=facts)
