"""These actions change how many people one crew needs. The unit's usual needs stay as they are."""

from collections.abc import Sequence
from datetime import date

from claims.records.coverage import Coverage
from claims.records.placement import CrewKey, Part
from claims.roster.models import Adjustment, Shift
from claims.roster.parts import remaining_hours
from claims.rules.headcount import Headcount, Stretch, tightest
from claims.rules.kinds import FLOOR
from claims.rules.needs import MOST_NEEDED
from claims.staff.changes import Actor, Change, changing
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span
from claims.staff.models import Access, Role, Unit
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.absences.sick_calls import Vacated, take_off_sick
from claims.swaps.checks import as_seen
from claims.swaps.workdays import WorkdayChanges, changing_workdays


def adjust_need(
    *,
    by: Actor,
    unit: Unit,
    role: Role,
    day: date,
    part: Part,
    needed: int,
    seen: int | None = None,
) -> Span:
    """Set how many of a role a crew needs from now on, and return those hours.

    `seen` is the need that the page showed. If the usual need varies during the crew's hours, all
    of it goes up or down by the same number.
    """
    if not 0 <= needed <= MOST_NEEDED:
        raise Refusal(Code.BAD_INPUT, f"A need must be from 0 to {MOST_NEEDED}, not {needed}.")
    with changing(unit.pk, by=by, access=Access.CHARGE) as change:
        coverage = Coverage(change.unit, change.now, day, days=1)
        if not (all_hours := coverage.hours_of((day, part), role.name)):
            raise Refusal(Code.NOT_FOUND, f"That crew has no {role.name} shifts or need.")
        ahead = [
            remaining_hours(hours, change.now) for hours in all_hours if change.now < hours.ends_at
        ]
        stretches = _every_stretch(coverage.staffing.of_role(role.name), ahead)
        if not (count := tightest(stretches)):
            raise Refusal(Code.TOO_LATE, "That shift is over, so its need was not changed.")
        # The board shows the count for this minute, and a day's page shows the tightest one.
        shown = stretches[0] if seen == stretches[0].needed else count
        if (was := shown.needed) == needed:
            raise AlreadyDone(f"The {role.name} need is already {needed}.")
        if seen not in {None, was}:
            says = f"The {role.name} need just changed to {was}, so nothing was saved."
            raise Refusal(Code.CHANGED, says)
        usual = _every_stretch(coverage.staffing.if_not_adjusted(role.name), ahead)
        extra = needed - next(span.needed for span in usual if shown.starts_at < span.ends_at)
        return _adjust(change, role, (day, part), usual, extra, was=was, needed=needed)


def record_sick_call_without_cover(
    *, by: Actor, shift: Shift, seen: str = "", reason: str = "", never_came: bool = False
) -> None:
    """Record a sick call that opens no shift on this unit, and lower the need to match."""
    with changing_workdays(shift.unit_id, shift.holder_id, by=by, access=Access.CHARGE) as changes:
        shift = as_seen(changes[shift.unit_id], shift, seen)
        take_off_without_cover(changes, shift, reason=reason, never_came=never_came)


def take_off_without_cover(
    changes: WorkdayChanges, shift: Shift, *, reason: str, never_came: bool
) -> Vacated:
    change = changes[shift.unit_id]
    keys = Coverage(change.unit, change.now, shift.workday, days=1).placed.keys_by_shift
    vacated = take_off_sick(changes, shift, reason=reason, never_came=never_came, covers=False)
    for piece, _ in vacated:
        if piece.kind == FLOOR and (key := keys.get(piece.pk)):
            staffing = Coverage(change.unit, change.now, shift.workday, days=1).staffing
            stretches = staffing.if_filled(piece.role.name).during(piece)
            if count := tightest(short := [span for span in stretches if span.short]):
                was = count.needed
                _adjust(change, piece.role, key, short, -1, was=was, needed=was - 1)
    return vacated


def _every_stretch(count: Headcount, spans: Sequence[Span]) -> list[Stretch]:
    """Return the stretches of some hours, including any in which nobody is needed or scheduled."""
    found = [stretch for hours in spans for stretch in count.between(*hours)]
    empty = [Stretch(*span, 0, 0) for hours in spans for span in hours.without(*found)]
    return sorted(found + empty)


def _adjust(
    change: Change,
    role: Role,
    key: CrewKey,
    stretches: Sequence[Stretch],
    extra: int,
    *,
    was: int,
    needed: int,
) -> Span:
    """Add `extra` to the need in each stretch. History says that it went from `was` to `needed`."""
    unit, (day, part) = change.unit, key
    adjustments = Adjustment.objects.bulk_create(
        Adjustment(
            unit=unit,
            role=role,
            starts_at=stretch.starts_at,
            ends_at=stretch.ends_at,
            needed=max(stretch.needed + extra, 0),
            day=day,
            part=part,
        )
        for stretch in stretches
    )
    hours = Span(stretches[0].starts_at, stretches[-1].ends_at)
    unit.has_adjustments_until = max(hours.ends_at, unit.has_adjustments_until or hours.ends_at)
    unit.save(update_fields=["has_adjustments_until"])
    before = {"adjustments": [adjustment.pk for adjustment in adjustments]}
    facts = {"role": role.name, "was": was, "needed": needed, "before": before}
    change.record(Kind.NEED_ADJUSTED, hours, facts=facts)
    return hours
