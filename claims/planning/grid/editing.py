"""A scheduler's edits in the grid change only their own draft, so only that draft is locked."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta

from django.db import transaction
from psycopg.types.range import Range

from claims.planning.draft import require_holder_if_needed
from claims.planning.grid.sketch import DAY, WEEK, GridSchedule, GridShift, is_outdated, slot_of
from claims.records.crews import Duty
from claims.roster.models import DraftShift, Shift, shift_hours, state_of
from claims.rules.kinds import FLOOR, ORIENTATION, kind_for
from claims.staff.changes import not_yours
from claims.staff.formats.local_time import Hours, Span
from claims.staff.models import Access, Membership, Person, Role, Unit
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.checks import CHANGED_MEANWHILE
from claims.swaps.judging import member_of
from claims.swaps.new_shifts import require_within_two_years
from notifications.database import database_now

MOST_DRAFT_SHIFTS = 10_000
LONGEST_COPY = timedelta(days=366)
USUAL_HOURS_SHOWN = 4
RARITY_FACTOR = 5  # Hours are rare if the most common hours are over this many times as frequent.
_TWELVE_HOUR_SHIFTS = [(time(7), time(19)), (time(19), time(7))]


def add_draft_shift(
    *, by: Person, unit: Unit, holder: Person | Role, hours: Span, kind: str = FLOOR
) -> None:
    """Add a draft shift. If `holder` is a role instead of a person, it is an open shift."""
    with _editing_draft(by, unit) as now:
        draft_shift = DraftShift(unit=unit, author=by, kind=kind)
        _save_draft_shift(draft_shift, holder, hours, now, instead_of=None)


def change_shift_in_draft(
    *,
    by: Person,
    unit: Unit,
    day: date,
    seen: str,
    holder: Person | Role,
    hours: Span,
    kind: str = "",
) -> None:
    """Change the holder, hours or kind of the shift that the scheduler saw on that day."""
    with _editing_draft(by, unit) as now:
        grid_shift = _grid_shift_as_seen(by, unit, now, day, seen)
        draft_shift = _draft_shift_for(by, unit, grid_shift, now)
        draft_shift.kind = kind or draft_shift.kind
        _save_draft_shift(draft_shift, holder, hours, now, instead_of=grid_shift.duty)
        if _changes_nothing(draft_shift):
            draft_shift.delete()


def _changes_nothing(edit: DraftShift) -> bool:
    """Return whether an edit has no effect, which is never so if the shift has changed since."""
    if not (shift := edit.shift) or is_outdated(edit):
        return False
    is_same_role = bool(edit.holder_id) or edit.role_id == shift.role_id
    return is_same_role and state_of(edit.holder_id, edit, edit.kind) == shift.state


def remove_shift_in_draft(*, by: Person, unit: Unit, day: date, seen: str) -> None:
    """Mark a published shift for removal, or delete a shift that is only in the draft."""
    with _editing_draft(by, unit) as now:
        grid_shift = _grid_shift_as_seen(by, unit, now, day, seen)
        if grid_shift.draft_shift and not grid_shift.draft_shift.shift_id:
            grid_shift.draft_shift.delete()
        else:
            draft_shift = _draft_shift_for(by, unit, grid_shift, now)
            draft_shift.removes = True
            draft_shift.save()


def undo_draft_edit(*, by: Person, unit: Unit, day: date, seen: str) -> None:
    """Undo the scheduler's edit of one shift."""
    with _editing_draft(by, unit) as now:
        if not (draft_shift := _grid_shift_as_seen(by, unit, now, day, seen).draft_shift):
            raise AlreadyDone("Your draft does not change that shift.")
        shift = draft_shift.shift
        draft_shift.delete()
        if shift and shift.holder and not shift.cancelled_at:
            _require_free(by, unit, shift.holder, shift, now, apart_from=shift.pk)


def discard_draft(*, by: Person, unit: Unit) -> None:
    with _editing_draft(by, unit):
        unit.draft_shifts.filter(author=by).delete()


def copy_forward(
    *, by: Person, unit: Unit, first: date, weeks: int, until: date, only: Person | None = None
) -> tuple[int, int]:
    """Repeat some weeks, as the scheduler's draft shows them, through `until`.

    Return how many shifts were copied, and how many were skipped because the person was already
    working or had time off.
    """
    period = weeks * WEEK
    if until < first + period:
        raise Refusal(Code.BAD_INPUT, "The last day must come after the weeks that you copy.")
    if until - first > period + LONGEST_COPY:
        raise Refusal(Code.LIMIT, "Copy at most a year at a time.")
    with _editing_draft(by, unit) as now:
        schedule, clock = GridSchedule(unit, by, now, first, (until - first).days + 1), unit.clock
        require_within_two_years(clock.instant(until), now)
        staff = unit.memberships.current().filter(**{"person": only} if only else {})
        copies, skipped = [], 0
        for person_id, orienting_until in staff.values_list("person", "orienting_until"):
            duties = schedule.standing.get(person_id, [])
            taken = {duty.day(clock) for duty in duties}
            slots = [slot_of(unit, duty) for duty in duties]
            for (holder_id, day), on_other_units in schedule.elsewhere.items():
                if holder_id == person_id:
                    taken.add(day)
                    slots += on_other_units
            for duty, day in _repeats(duties, schedule, period):
                start, end = map(clock.local, duty.hours)
                starts_on = start.date() + (day - duty.day(clock))
                hours = Span(*clock.period(starts_on, start.time(), end.time()))
                is_taken = day in taken or any(map(slot_of(unit, hours).clashes_with, slots))
                if hours.starts_at <= now or hours.length <= timedelta():
                    continue
                if is_taken or (person_id, day) in schedule.leave:
                    skipped += 1
                else:
                    # An orientee's pattern carries on as floor shifts after orientation.
                    is_pattern = orienting_until and duty.kind == ORIENTATION
                    kind = kind_for(FLOOR if is_pattern else duty.kind, day, orienting_until)
                    fields = {"holder_id": person_id, "role_id": duty.role_id, **hours._asdict()}
                    copies.append(DraftShift(unit=unit, author=by, kind=kind, **fields))
        _require_room_in_draft(by, unit, len(copies))
        DraftShift.objects.bulk_create(copies, 1000)
        return len(copies), skipped


def _repeats(
    duties: list[Duty], schedule: GridSchedule, period: timedelta
) -> Iterator[tuple[Duty, date]]:
    """Yield each shift of the first period with each later workday on which it repeats."""
    first, last = schedule.dates[0], schedule.dates[-1]
    for duty in duties:
        if first <= (day := duty.day(schedule.clock)) < first + period:
            yield from (
                (duty, day + repeat * period) for repeat in range(1, (last - day) // period + 1)
            )


def usual_hours(unit: Unit, author: Person, now: datetime) -> list[tuple[time, time]]:
    """Return the unit's most common shift times, so that adding a shift takes a single tap."""
    near = unit.shifts.standing().filter(piece_of=None, kind=FLOOR, starts_at__gt=now - 60 * DAY)
    drafts = unit.draft_shifts.filter(author=author, kind=FLOOR)
    spans = [
        *near.order_by("starts_at").values_list("starts_at", "ends_at")[:500],
        *drafts.values_list("starts_at", "ends_at")[:500],
    ]
    local = unit.clock.local
    counts = Counter((local(start).time(), local(end).time()) for start, end in spans)
    common = [hours for hours, _ in counts.most_common(USUAL_HOURS_SHOWN)]
    # The first choice gets the focus, so a shift that was once cut short must not come first.
    rare = {hours for hours in common if counts[hours] * RARITY_FACTOR < counts[common[0]]}
    shown = common if len(common) > 1 else {*common, *_TWELVE_HOUR_SHIFTS}
    return sorted(shown, key=lambda hours: (hours in rare, hours))


def hours_on(unit: Unit, day: date, start: time, end: time) -> Span:
    return shift_hours(unit.clock, day, start, end)


@contextmanager
def _editing_draft(by: Person, unit: Unit) -> Iterator[datetime]:
    with transaction.atomic():
        lock_draft(by, unit)
        yield database_now()


def lock_draft(author: Person, unit: Unit) -> None:
    """Lock a draft through its author's membership, and refuse anyone who is not a scheduler."""
    membership = Membership.objects.current().filter(
        unit=unit, person=author, access=Access.SCHEDULER
    )
    if not membership.select_for_update(no_key=True).values_list("pk"):
        raise not_yours(unit, Access.SCHEDULER)


def _grid_shift_as_seen(by: Person, unit: Unit, now: datetime, day: date, seen: str) -> GridShift:
    for grid_shift in GridSchedule(unit, by, now, day, 1).shifts:
        if grid_shift.state == seen:
            return grid_shift
    raise Refusal(Code.CHANGED, CHANGED_MEANWHILE)


def _draft_shift_for(by: Person, unit: Unit, grid_shift: GridShift, now: datetime) -> DraftShift:
    duty = grid_shift.duty
    if grid_shift.draft_shift:
        return grid_shift.draft_shift
    if duty.starts_at <= now:
        raise Refusal(Code.TOO_LATE, "That shift has started. Change it from the shift's page.")
    _require_room_in_draft(by, unit, 1)
    return DraftShift(
        unit=unit,
        author=by,
        holder_id=duty.holder_id,
        role_id=duty.role_id,
        kind=duty.kind,
        shift_id=duty.pk,
        was_for_id=duty.holder_id,
        was=Range(*duty.hours),
        **duty.hours._asdict(),
    )


def _save_draft_shift(
    draft_shift: DraftShift,
    holder: Person | Role,
    hours: Span,
    now: datetime,
    instead_of: Duty | None,
) -> None:
    unit, by = draft_shift.unit, draft_shift.author
    if hours.starts_at <= now:
        raise Refusal(Code.TOO_LATE, "That start time has passed. Add the shift from the board.")
    require_within_two_years(hours.starts_at, now)
    require_holder_if_needed(draft_shift.kind, has_holder=isinstance(holder, Person))
    if isinstance(holder, Role):
        draft_shift.holder, draft_shift.role = None, holder
    else:
        member = member_of(unit, holder.pk)
        _require_free(by, unit, holder, hours, now, apart_from=instead_of.pk if instead_of else 0)
        # A shift keeps its role for as long as it stays with one person.
        if not instead_of or instead_of.holder_id != holder.pk:
            draft_shift.role = member.role
        day = unit.clock.date_of(hours.starts_at)
        draft_shift.kind = kind_for(draft_shift.kind, day, member.orienting_until)
        draft_shift.holder = holder
    if not instead_of:
        _require_room_in_draft(by, unit, 1)
    draft_shift.starts_at, draft_shift.ends_at, draft_shift.removes = *hours, False
    draft_shift.save()


def _require_free(
    by: Person, unit: Unit, holder: Person, hours: Hours, now: datetime, apart_from: int
) -> None:
    schedule = GridSchedule(unit, by, now, unit.clock.date_of(hours.starts_at), 1)
    here: list[Hours] = [duty for duty in schedule.standing[holder.pk] if duty.pk != apart_from]
    elsewhere = Shift.objects.during(hours.starts_at, hours.ends_at).filter(holder=holder)
    for other in [*here, *elsewhere.exclude(unit=unit)]:
        if slot_of(unit, hours).clashes_with(slot_of(unit, other)):
            where = "" if other in here else " on another unit"
            when = unit.clock.dated_span(other.starts_at, other.ends_at)
            raise Refusal(Code.OVERLAP, f"That overlaps {holder.name}'s {when}{where}.")


def _require_room_in_draft(by: Person, unit: Unit, more: int) -> None:
    if unit.draft_shifts.filter(author=by).count() + more > MOST_DRAFT_SHIFTS:
        raise Refusal(
            Code.LIMIT,
            f"A draft can have at most {MOST_DRAFT_SHIFTS:,} changes. Publish some first.",
        )
