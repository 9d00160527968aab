"""These actions edit the draft that a unit's schedulers share. Each edit is one `DraftStep`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from datetime import date, datetime

from psycopg.types.range import Range

from claims.planning.draft import require_holder_if_needed
from claims.planning.grid.sketch import GridSchedule, GridShift, is_outdated, slot_of
from claims.roster.models import DraftShift, DraftStep, Shift, state_of
from claims.rules.kinds import FLOOR, kind_for
from claims.staff.changes import changing
from claims.staff.formats.local_time import Hours, Span
from claims.staff.models import Access, Person, Role, Unit
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.checks import CHANGED_MEANWHILE
from claims.swaps.judging import member_of
from claims.swaps.new_shifts import require_within_two_years
from claims.swaps.texts import describe

MOST_DRAFT_SHIFTS = 10_000


def add_draft_shift(
    *, by: Person, unit: Unit, holder: Person | Role, hours: Span, kind: str = FLOOR
) -> DraftStep:
    """Add a draft shift. If `holder` is a role instead of a person, it is an open shift."""
    with editing(by, unit) as editor:
        return editor.add(holder, hours, kind)


def change_shift_in_draft(
    *,
    by: Person,
    unit: Unit,
    day: date,
    seen: str,
    holder: Person | Role,
    hours: Span,
    kind: str = "",
) -> DraftStep:
    """Change the holder, hours or kind of the shift that the scheduler saw on that day."""
    with editing(by, unit) as editor:
        return editor.change(editor.shift_as_seen(day, seen), holder, hours, kind)


def remove_shift_in_draft(*, by: Person, unit: Unit, day: date, seen: str) -> DraftStep:
    with editing(by, unit) as editor:
        return editor.remove(editor.shift_as_seen(day, seen))


def restore_published_shift(*, by: Person, unit: Unit, day: date, seen: str) -> DraftStep:
    """Drop the draft's edit of one shift, whoever made it."""
    with editing(by, unit) as editor:
        return editor.restore(editor.shift_as_seen(day, seen))


@contextmanager
def editing(by: Person, unit: Unit) -> Iterator["Editor"]:
    with changing(unit.pk, by=by, access=Access.SCHEDULER) as change:
        yield Editor(by, change.unit, change.now)


class Editor:
    """An editor changes the draft while the unit is locked."""

    def __init__(self, author: Person, unit: Unit, now: datetime) -> None:
        self.author, self.unit, self.now = author, unit, now

    def schedule(self, first: date, days: int = 1) -> GridSchedule:
        return GridSchedule(self.unit, self.unit.draft_shifts.all(), self.now, first, days)

    def shift_as_seen(self, day: date, seen: str) -> GridShift:
        for grid_shift in self.schedule(day).shifts:
            if grid_shift.state == seen:
                return grid_shift
        raise Refusal(Code.CHANGED, CHANGED_MEANWHILE)

    def add(self, holder: Person | Role, hours: Span, kind: str) -> DraftStep:
        new = DraftShift(kind=kind)
        self._place(new, holder, hours, apart_from=0)
        return self.save(f"Added {self._describe(new)}.", added=[new])

    def change(
        self, grid_shift: GridShift, holder: Person | Role, hours: Span, kind: str = ""
    ) -> DraftStep:
        new = self._next_version(grid_shift)
        was, had, new.kind = self._describe(new), new.holder_id, kind or new.kind
        self._place(new, holder, hours, apart_from=grid_shift.duty.pk)
        if _changes_nothing(new) and not grid_shift.draft_shift:
            raise AlreadyDone("That shift has not changed.")
        is_same_person = had and had == new.holder_id
        now_is = describe(self.unit, new) if is_same_person else self._describe(new)
        return self.save(
            f"Changed {was} to {now_is}.",
            added=[] if _changes_nothing(new) else [new],
            replaced=list(filter(None, [grid_shift.draft_shift])),
        )

    def remove(self, grid_shift: GridShift) -> DraftStep:
        """Mark a published shift for removal, or drop a shift that is only in the draft."""
        new = self._next_version(grid_shift)
        new.removes = True
        return self.save(
            f"Removed {self._describe(new)}.",
            added=[new] if new.shift_id else [],
            replaced=list(filter(None, [grid_shift.draft_shift])),
        )

    def restore(self, grid_shift: GridShift) -> DraftStep:
        edit = grid_shift.draft_shift
        if not edit or not edit.shift:
            raise AlreadyDone("The draft does not change that shift.")
        step = self.save(f"Put back {self._describe(edit.shift)}.", replaced=[edit])
        self.require_fits(edit.shift)
        return step

    def save(
        self, says: str, *, added: Sequence[DraftShift] = (), replaced: Sequence[DraftShift] = ()
    ) -> DraftStep:
        """Add some draft shifts and replace others, as one step."""
        step = DraftStep(says=says)
        self.save_all([(step, added, replaced)])
        return step

    def save_all(
        self, steps: Sequence[tuple[DraftStep, Sequence[DraftShift], Sequence[DraftShift]]]
    ) -> None:
        new: list[DraftShift] = []
        old: list[DraftShift] = []
        for step, added, replaced in steps:
            step.unit, step.author = self.unit, self.author
            for row in added:
                row.unit, row.author, row.added_by = self.unit, self.author, step
            for row in replaced:
                row.replaced_by = step
            new += added
            old += replaced
        self._require_no_open_pick(old)
        if self.unit.draft_shifts.count() + len(new) - len(old) > MOST_DRAFT_SHIFTS:
            says = f"A draft can have at most {MOST_DRAFT_SHIFTS:,} changes. Publish some first."
            raise Refusal(Code.LIMIT, says)
        DraftStep.objects.bulk_create(step for step, _, _ in steps)
        DraftShift.objects.bulk_update(old, ["replaced_by"])
        DraftShift.objects.bulk_create(new, 1000)

    def require_fits(self, shift: Shift | DraftShift) -> None:
        """Refuse if a shift that has come back into the grid overlaps another of its holder's."""
        is_gone = shift.cancelled_at if isinstance(shift, Shift) else shift.removes
        if shift.holder and not is_gone:
            duty_id = shift.pk if isinstance(shift, Shift) else -shift.pk
            self._require_free(shift.holder, shift, apart_from=duty_id)

    def _next_version(self, grid_shift: GridShift) -> DraftShift:
        """Return an unsaved draft shift that says what the grid shows."""
        duty = grid_shift.duty
        if grid_shift.draft_shift:
            new = copy(grid_shift.draft_shift)
            new.pk = None
            return new
        if duty.starts_at <= self.now:
            raise Refusal(Code.TOO_LATE, "That shift has started. Change it from the shift's page.")
        return DraftShift(
            holder_id=duty.holder_id,
            role_id=duty.role_id,
            kind=duty.kind,
            shift_id=duty.pk,
            was_for_id=duty.holder_id,
            was=Range(*duty.hours),
            **duty.hours._asdict(),
        )

    def _place(self, row: DraftShift, holder: Person | Role, hours: Span, apart_from: int) -> None:
        if hours.starts_at <= self.now:
            says = "That start time has passed. Add the shift from the board."
            raise Refusal(Code.TOO_LATE, says)
        require_within_two_years(hours.starts_at, self.now)
        require_holder_if_needed(row.kind, has_holder=isinstance(holder, Person))
        if isinstance(holder, Role):
            row.holder, row.role = None, holder
        else:
            member = member_of(self.unit, holder.pk)
            self._require_free(holder, hours, apart_from)
            if row.holder_id != holder.pk:  # A shift keeps its role while it stays with one person.
                row.role = member.role
            day = self.unit.clock.date_of(hours.starts_at)
            row.holder, row.kind = holder, kind_for(row.kind, day, member.orienting_until)
        row.starts_at, row.ends_at, row.removes = *hours, False

    def _require_free(self, holder: Person, hours: Hours, apart_from: int) -> None:
        unit = self.unit
        schedule = self.schedule(unit.clock.date_of(hours.starts_at))
        here = [
            slot_of(unit, duty) for duty in schedule.standing[holder.pk] if duty.pk != apart_from
        ]
        elsewhere = (
            slot
            for (pk, _), slots in schedule.elsewhere.items()
            if pk == holder.pk
            for slot in slots
        )
        for other in filter(slot_of(unit, hours).clashes_with, [*here, *elsewhere]):
            where = "" if other in here else " on another unit"
            when = unit.clock.dated_span(other.starts_at, other.ends_at)
            raise Refusal(Code.OVERLAP, f"That overlaps {holder.name}'s {when}{where}.")

    def _require_no_open_pick(self, rows: Sequence[DraftShift]) -> None:
        """Refuse to edit a pick while the nurse can still see it and give it up."""
        picked = self.unit.draft_shifts.picked().filter(pk__in=[row.pk for row in rows])
        for signup in self.unit.signups.filter(closes_at__gt=self.now):
            if pick := picked.starting_in(signup.hours).first():
                says = f"{pick.holder} picked that shift. You can change it once sign-up closes."
                raise Refusal(Code.TIED_UP, says)

    def _describe(self, shift: Shift | DraftShift) -> str:
        whose = f"{shift.holder}'s" if shift.holder else f"the open {shift.role} shift on"
        return f"{whose} {describe(self.unit, shift)}"


def _changes_nothing(edit: DraftShift) -> bool:
    """Return whether an edit has no effect, which is never so if the shift has changed since."""
    if not (shift := edit.shift) or is_outdated(edit):
        return False
    is_same_role = bool(edit.holder_id) or edit.role_id == shift.role_id
    return is_same_role and state_of(edit.holder_id, edit, edit.kind) == shift.state
