"""Taking someone off a shift, which makes it the unit's vacancy and no longer her problem."""

from datetime import datetime, timedelta

from claims.roster.models import Leave, Shift
from claims.roster.parts import shortest_part
from claims.staff.changes import Actor, changing
from claims.staff.clockface import Span
from claims.staff.events import Kind
from claims.staff.models import Access
from claims.staff.names import read_reason
from claims.staff.refusals import AlreadyDone
from claims.swaps.checks import as_seen
from claims.swaps.lifecycle import Terms
from claims.swaps.models import Posting
from claims.swaps.moves import Move, move_hours
from claims.swaps.postings import put_on_offer
from claims.swaps.texts import announce, assignments

QUARTER_HOUR = timedelta(minutes=15)


def record_sick_call(
    *, by: Actor, shift: Shift, seen: str = "", reason: str = "", never_came: bool = False
) -> Posting:
    """If she goes home partway through, the hours that she has worked stay hers."""
    with changing(shift.unit_id, by=by, access=Access.CHARGE) as change:
        shift = as_seen(change, shift, seen)
        absent = shift.holder
        if absent is None:
            raise AlreadyDone("This shift is already a vacancy.")
        day = change.unit.clock.date_of(shift.starts_at)
        Leave.objects.get_or_create(unit=change.unit, person=absent, day=day)
        left_at = None if never_came else leaving_time(shift, change.now)
        missed = Span(left_at or shift.starts_at, shift.ends_at)
        private = f"Sick call. {read_reason(reason)}".strip()
        moved = move_hours(change, Move(shift, None, Kind.VACATED, part=missed, private=private))
        announce(change, moved.event, *moved.news, assignments.taken_off(change, shift, absent, []))
        return put_on_offer(change, shift, Terms(absent_id=absent.pk))


def leaving_time(shift: Shift, now: datetime) -> datetime | None:
    """Where to cut the shift, if enough of it has gone by to keep."""
    least, length = shortest_part(shift), shift.ends_at - shift.starts_at
    worked = min((now - shift.starts_at) // QUARTER_HOUR * QUARTER_HOUR, length - least)
    return shift.starts_at + worked if worked >= least else None
