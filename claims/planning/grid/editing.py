"""A scheduler's edits in the grid. They change only her draft, so they lock only that."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta

from django.db import transaction
from psycopg.types.range import Range

from claims.planning.grid.sketch import DAY, WEEK, Sketch, Stroke, is_outdated, slot_of
from claims.records.crews import Duty
from claims.roster.models import Pencilled, Shift, shift_hours
from claims.staff.changes import not_yours
from claims.staff.formats.local_time import Hours, Span
from claims.staff.models import Access, Membership, Person, Role, Unit
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.checks import CHANGED_MEANWHILE
from claims.swaps.judging import member_of
from claims.swaps.new_shifts import require_near
from notifications.database import database_now

MOST_PENCILLED = 10_000
LONGEST_COPY = timedelta(days=366)
USUAL_SHOWN = 4
RARE = 5  # times fewer than the commonest hours
_TWELVES = [(time(7), time(19)), (time(19), time(7))]


def pencil_in(*, by: Person, unit: Unit, holder: Person | Role, hours: Span) -> None:
    """A role in place of a person makes it a vacancy."""
    with _drafting(by, unit) as now:
        pencil = Pencilled(unit=unit, author=by)
        _draw(pencil, holder, hours, now, instead_of=None)


def redraw(
    *, by: Person, unit: Unit, day: date, seen: str, holder: Person | Role, hours: Span
) -> None:
    """Moves or retimes the shift that she saw on that day."""
    with _drafting(by, unit) as now:
        stroke = _as_seen(by, unit, now, day, seen)
        pencil = _pencil_for(by, unit, stroke, now)
        _draw(pencil, holder, hours, now, instead_of=stroke.duty)
        if _is_back_as_it_was(pencil):
            pencil.delete()


def _is_back_as_it_was(pencil: Pencilled) -> bool:
    """Whether her edit now changes nothing, which is never so if the floor has changed since."""
    if not (shift := pencil.shift) or is_outdated(pencil):
        return False
    is_same_role = bool(pencil.holder_id) or pencil.role_id == shift.role_id
    return is_same_role and (pencil.holder_id, Span.of(pencil)) == (shift.holder_id, Span.of(shift))


def strike_out(*, by: Person, unit: Unit, day: date, seen: str) -> None:
    with _drafting(by, unit) as now:
        stroke = _as_seen(by, unit, now, day, seen)
        if stroke.pencil and not stroke.pencil.shift_id:
            stroke.pencil.delete()
        else:
            pencil = _pencil_for(by, unit, stroke, now)
            pencil.removes = True
            pencil.save()


def rub_out(*, by: Person, unit: Unit, day: date, seen: str) -> None:
    """Takes back her edit of one shift."""
    with _drafting(by, unit) as now:
        if not (pencil := _as_seen(by, unit, now, day, seen).pencil):
            raise AlreadyDone("Your draft does not change that shift.")
        shift = pencil.shift
        pencil.delete()
        if shift and shift.holder and not shift.cancelled_at:
            _require_free(by, unit, shift.holder, shift, now, apart_from=shift.pk)


def discard_draft(*, by: Person, unit: Unit) -> None:
    with _drafting(by, unit):
        unit.pencilled.filter(author=by).delete()


def copy_forward(
    *, by: Person, unit: Unit, first: date, weeks: int, until: date, only: Person | None = None
) -> tuple[int, int]:
    """Repeats some weeks as she sees them. Returns how many it copied, and how many had no room."""
    period = weeks * WEEK
    if until < first + period:
        raise Refusal(Code.BAD_INPUT, "The last day must come after the weeks that you copy.")
    if until - first > period + LONGEST_COPY:
        raise Refusal(Code.LIMIT, "Copy at most a year at a time.")
    with _drafting(by, unit) as now:
        sketch, clock = Sketch(unit, by, now, first, (until - first).days + 1), unit.clock
        require_near(clock.instant(until), now)
        staff = unit.memberships.current().filter(**{"person": only} if only else {})
        copies, passed_over = [], 0
        for person_id in staff.values_list("person", flat=True):
            hers = sketch.standing.get(person_id, [])
            taken = {clock.date_of(one.starts_at) for one in hers}
            slots = [slot_of(unit, one) for one in hers]
            for (holder_id, day), on_other_units in sketch.elsewhere.items():
                if holder_id == person_id:
                    taken.add(day)
                    slots += on_other_units
            for duty, day in _repeats(hers, sketch, period):
                times = (clock.local(one).time() for one in duty.hours)
                hours = Span(*clock.period(day, *times))
                is_taken = day in taken or any(map(slot_of(unit, hours).clashes_with, slots))
                if hours.starts_at <= now or hours.length <= timedelta():
                    continue
                if is_taken or (person_id, day) in sketch.leave:
                    passed_over += 1
                else:
                    fields = {"holder_id": person_id, "role_id": duty.role_id, **hours._asdict()}
                    copies.append(Pencilled(unit=unit, author=by, **fields))
        _require_room(by, unit, len(copies))
        Pencilled.objects.bulk_create(copies, 1000)
        return len(copies), passed_over


def _repeats(hers: list[Duty], sketch: Sketch, period: timedelta) -> Iterator[tuple[Duty, date]]:
    first, last = sketch.dates[0], sketch.dates[-1]
    for duty in hers:
        if first <= (day := sketch.clock.date_of(duty.starts_at)) < first + period:
            yield from ((duty, day + n * period) for n in range(1, (last - day) // period + 1))


def usual_hours(unit: Unit, author: Person, now: datetime) -> list[tuple[time, time]]:
    """The unit's commonest shift times, so that adding one takes a single tap."""
    near = unit.shifts.standing().filter(piece_of=None, starts_at__gt=now - 60 * DAY)
    spans = [
        *near.order_by("starts_at").values_list("starts_at", "ends_at")[:500],
        *unit.pencilled.filter(author=author).values_list("starts_at", "ends_at")[:500],
    ]
    local = unit.clock.local
    counts = Counter((local(start).time(), local(end).time()) for start, end in spans)
    common = [hours for hours, _ in counts.most_common(USUAL_SHOWN)]
    # The first has the focus, so a shift that was cut short once must not take its place.
    odd = {hours for hours in common if counts[hours] * RARE < counts[common[0]]}
    shown = common if len(common) > 1 else {*common, *_TWELVES}
    return sorted(shown, key=lambda hours: (hours in odd, hours))


def hours_on(unit: Unit, day: date, start: time, end: time) -> Span:
    return shift_hours(unit.clock, day, start, end)


@contextmanager
def _drafting(by: Person, unit: Unit) -> Iterator[datetime]:
    with transaction.atomic():
        lock_her_draft(by, unit)
        yield database_now()


def lock_her_draft(author: Person, unit: Unit) -> None:
    hers = Membership.objects.current().filter(unit=unit, person=author, access=Access.SCHEDULER)
    if not hers.select_for_update(no_key=True).values_list("pk"):
        raise not_yours(unit, Access.SCHEDULER)


def _as_seen(by: Person, unit: Unit, now: datetime, day: date, seen: str) -> Stroke:
    for stroke in Sketch(unit, by, now, day, 1).strokes:
        if stroke.state == seen:
            return stroke
    raise Refusal(Code.CHANGED, CHANGED_MEANWHILE)


def _pencil_for(by: Person, unit: Unit, stroke: Stroke, now: datetime) -> Pencilled:
    duty = stroke.duty
    if stroke.pencil:
        return stroke.pencil
    if duty.starts_at <= now:
        raise Refusal(Code.TOO_LATE, "That shift has begun. Change it from its own page.")
    _require_room(by, unit, 1)
    return Pencilled(
        unit=unit,
        author=by,
        holder_id=duty.holder_id,
        role_id=duty.role_id,
        shift_id=duty.pk,
        was_for_id=duty.holder_id,
        was=Range(*duty.hours),
        **duty.hours._asdict(),
    )


def _draw(
    pencil: Pencilled, holder: Person | Role, hours: Span, now: datetime, instead_of: Duty | None
) -> None:
    unit, by = pencil.unit, pencil.author
    if hours.starts_at <= now:
        raise Refusal(Code.TOO_LATE, "That would have begun already. Add it from the board.")
    require_near(hours.starts_at, now)
    if isinstance(holder, Role):
        pencil.holder, pencil.role = None, holder
    else:
        member = member_of(unit, holder.pk)
        _require_free(by, unit, holder, hours, now, apart_from=instead_of.pk if instead_of else 0)
        # A shift keeps its role for as long as it stays with one person.
        if not instead_of or instead_of.holder_id != holder.pk:
            pencil.role = member.role
        pencil.holder = holder
    if not instead_of:
        _require_room(by, unit, 1)
    pencil.starts_at, pencil.ends_at, pencil.removes = *hours, False
    pencil.save()


def _require_free(
    by: Person, unit: Unit, holder: Person, hours: Hours, now: datetime, apart_from: int
) -> None:
    sketch = Sketch(unit, by, now, unit.clock.date_of(hours.starts_at), 1)
    here: list[Hours] = [one for one in sketch.standing[holder.pk] if one.pk != apart_from]
    elsewhere = Shift.objects.during(hours.starts_at, hours.ends_at).filter(holder=holder)
    for other in [*here, *elsewhere.exclude(unit=unit)]:
        if slot_of(unit, hours).clashes_with(slot_of(unit, other)):
            where = "" if other in here else " on another unit"
            when = unit.clock.dated_span(other.starts_at, other.ends_at)
            raise Refusal(Code.OVERLAP, f"That overlaps {holder.name}'s {when}{where}.")


def _require_room(by: Person, unit: Unit, more: int) -> None:
    if unit.pencilled.filter(author=by).count() + more > MOST_PENCILLED:
        raise Refusal(
            Code.LIMIT, f"A draft holds at most {MOST_PENCILLED:,} changes. Publish some first."
        )
