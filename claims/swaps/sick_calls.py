"""Taking someone off a shift, which makes it the unit's vacancy and no longer her problem."""

from datetime import datetime, timedelta

from claims.roster.models import Leave, Shift
from claims.roster.parts import carve, shortest_part
from claims.staff.changes import Actor, Change, changing
from claims.staff.clockface import Span
from claims.staff.models import Access
from claims.staff.names import read_reason
from claims.staff.refusals import AlreadyDone
from claims.swaps.checks import as_seen
from claims.swaps.lifecycle import Terms
from claims.swaps.models import Posting
from claims.swaps.moves import release
from claims.swaps.postings import put_on_offer
from claims.swaps.texts import announce, assignments, describe
from claims.swaps.winning import keep_the_rest

QUARTER_HOUR = timedelta(minutes=15)


def record_sick_call(
    *, by: Actor, shift: Shift, seen: str = "", reason: str = "", never_came: bool = False
) -> Posting:
    """If she goes home partway through, the hours that she has worked stay hers."""
    with changing(shift.unit_id, by=by, needs=Access.CHARGE) as change:
        shift = as_seen(change, shift, seen)
        absent = shift.holder
        if absent is None:
            raise AlreadyDone("This shift is already a vacancy.")
        day = change.unit.clock.date_of(shift.starts_at)
        Leave.objects.get_or_create(unit=change.unit, person=absent, day=day)
        if not never_came and (left_at := leaving_time(shift, change.now)):
            keep_the_rest(change, carve(shift, Span(left_at, shift.ends_at)), None)
        private = f"Sick call. {read_reason(reason)}".strip()
        return vacate(change, shift, private=private, urgent=True)


def leaving_time(shift: Shift, now: datetime) -> datetime | None:
    """Where to cut the shift, if enough of it has gone by to keep."""
    least, length = shortest_part(shift), shift.ends_at - shift.starts_at
    worked = min((now - shift.starts_at) // QUARTER_HOUR * QUARTER_HOUR, length - least)
    return shift.starts_at + worked if worked >= least else None


def vacate(
    change: Change, shift: Shift, *, private: str = "", urgent: bool = False, tell_her: bool = True
) -> Posting:
    holder, news = shift.holder, release(change, shift)
    shift.holder = None
    shift.save(update_fields=["holder"])
    summary = f"{change.by.name} took {holder} off {describe(change.unit, shift)}."
    event = change.record("vacated", summary, person=holder, shift_id=shift.pk, private=private)
    if tell_her:
        news.append(assignments.taken_off(change, shift, holder, kept=[]))
    announce(change, event, *news)
    return put_on_offer(change, shift, Terms(absent_id=holder.pk if holder and urgent else None))
