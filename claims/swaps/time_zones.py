"""This module corrects a unit's time zone, keeping each shift at the same wall-clock time."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db import DataError, IntegrityError, connection, transaction
from django.db.models import Model, Q, QuerySet
from psycopg.types.range import Range

from claims.roster.models import DraftShift, Pick, Shift, ShiftQuerySet
from claims.staff.changes import Actor, Change, changing
from claims.staff.formats.local_time import Hours, LocalClock, Span
from claims.staff.models import Access, Unit
from claims.staff.refusals import Code, Refusal
from claims.staff.units import change_unit
from claims.swaps.lifecycle import repost
from claims.swaps.models import Away, Claim, Posting
from claims.swaps.moves import Move, checking_overlaps_afterward, move_hours
from claims.swaps.moves.on_flag import AlreadyListed
from claims.swaps.timers.reminders import reminder_for
from notifications.outbox import convert_hours
from notifications.queue.timers import arm

HOURS = ["starts_at", "ends_at"]
OFFICIAL = ["official_starts_at", "official_ends_at"]
# A shift that ended this long ago is over in every zone, so no posting, claim or timer follows it.
OVER_EVERYWHERE = timedelta(days=2)


def correct_time_zone(*, by: Actor, unit: Unit, zone: str) -> None:
    """Move the unit to another time zone.

    Nobody is told, since every shift shows the same local times as before. Postings get new
    numbers.
    """
    with changing(unit.pk, by=by, access=Access.SCHEDULER) as change:
        if change.unit.timezone == zone:
            return
        _require_nothing_under_way(change)
        old = change.unit.clock
        new = Unit(timezone=zone).clock

        standing = change.unit.shifts.standing()
        change.lock_people(*standing.values_list("holder", flat=True).distinct())
        current = standing.filter(ends_at__gt=change.now - OVER_EVERYWHERE)
        shifts = current.select_related("holder", "role").in_bulk()
        on_offer = Posting.with_trades.filter(status=Posting.Status.OPEN, shift__in=current)
        live = list(on_offer.order_by("pk"))
        try:
            with transaction.atomic(), checking_overlaps_afterward():
                _rezone_records(change, old, new)
                _rezone_past_shifts(standing.exclude(pk__in=current), old, new)
                moves = [_correction(shift, old, new) for shift in shifts.values()]
                move_hours(change, *moves, on_flag=AlreadyListed())
                _rezone_drafts(change, old, new)
                _rezone_hours_sent_home(change, old, new)
        except (DataError, IntegrityError):
            raise Refusal(
                Code.OVERLAP,
                "In that time zone, someone's shifts would overlap, or a shift would fall in the "
                "hour that the clocks skip. Nothing was changed.",
            ) from None
        convert_hours(unit.scope, lambda moment: _rezoned_moment(moment, old, new))
        for posting in live:
            repost(change, posting, shifts[posting.shift_id], _rezoned_hours(posting, old, new))
        picked_up = [shift for shift in shifts.values() if shift.holder_id != shift.listed_for_id]
        arm(*(timer for shift in picked_up for timer in reminder_for(change, shift)))
        change_unit(by=by, unit=unit, settings={"timezone": zone})


def _require_nothing_under_way(change: Change) -> None:
    unit = change.unit
    if Claim.objects.pending().filter(posting__unit=unit).exists():
        raise Refusal(Code.TIED_UP, "Approve or deny the pending swaps first.")
    # A float has the same hours on two units, and only this unit's hours would move.
    floats = Away.objects.in_force(change.now).exclude(to_unit=None)
    if floats.filter(Q(unit=unit) | Q(to_unit=unit)).exists():
        raise Refusal(Code.TIED_UP, f"Undo the floats to and from {unit.name} first.")


def _correction(shift: Shift, old: LocalClock, new: LocalClock) -> Move:
    _rezone_fields(shift, OFFICIAL, old, new)
    hours = _rezoned_hours(shift, old, new)
    return Move(shift, shift.holder, None, new_hours=hours, workday=shift.workday, corrects=True)


def _rezone_past_shifts(past: ShiftQuerySet, old: LocalClock, new: LocalClock) -> None:
    """Write each shift once, since a second write makes PostgreSQL recheck its foreign keys."""
    shifts = list(past)
    for shift in shifts:
        _rezone_fields(shift, OFFICIAL, old, new)
        shift.set_hours(*_rezoned_hours(shift, old, new))
    _update_all(Shift, shifts, [*HOURS, "busy_until", *OFFICIAL])


def _rezone_records(change: Change, old: LocalClock, new: LocalClock) -> None:
    """Convert the records that keep a shift's hours, and canceled shifts' official hours."""
    _rezone(change.unit.listings.all(), HOURS, old, new)
    _rezone(change.unit.incentives.all(), HOURS, old, new)
    _rezone(change.unit.adjustments.all(), HOURS, old, new)
    _rezone(change.unit.call_offs.all(), [*HOURS, "busy_until"], old, new)
    _rezone(change.unit.late_arrivals.all(), ["due_at", "arrives_at"], old, new)
    _rezone(Unit.objects.filter(pk=change.unit.pk), ["has_adjustments_until"], old, new)
    canceled = change.unit.shifts.exclude(cancelled_at=None)
    _rezone(canceled.exclude(official_starts_at=None), OFFICIAL, old, new)


def _rezone_hours_sent_home(change: Change, old: LocalClock, new: LocalClock) -> None:
    """Convert low census hours and their canceled shifts, which a callback would restore."""
    sent_home = change.unit.away.filter(to_unit=None)
    _rezone(sent_home, [*HOURS, "back_at"], old, new)
    canceled = change.unit.shifts.exclude(cancelled_at=None)
    pieces = canceled.pieces_of(*(away.shift for away in sent_home.select_related("shift")))
    _rezone(pieces, [*HOURS, "busy_until"], old, new)


def _rezone(rows: QuerySet[Any], fields: list[str], old: LocalClock, new: LocalClock) -> None:
    for row in rows:
        _rezone_fields(row, fields, old, new)
    _update_all(rows.model, list(rows), fields)


def _rezone_drafts(change: Change, old: LocalClock, new: LocalClock) -> None:
    _rezone(Pick.objects.filter(spots__signup__unit=change.unit), HOURS, old, new)
    drafts = list(DraftShift.with_replaced.filter(unit=change.unit))
    for draft in drafts:
        _rezone_fields(draft, HOURS, old, new)
        if was := draft.was:
            draft.was = Range(*_rezoned_hours(Span(was.lower, was.upper), old, new))
    _update_all(DraftShift, drafts, [*HOURS, "was"])


def _update_all(model: type[Model], rows: Sequence[Model], names: list[str]) -> None:
    """Save any number of rows in one statement. `bulk_update` would need a CASE for each row."""
    fields = [field for field in model._meta.fields if field.primary_key or field.name in names]
    columns = ", ".join(field.attname for field in fields)
    arrays = ", ".join(f"%s::{field.cast_db_type(connection)}[]" for field in fields)
    assignments = ", ".join(f"{name} = new.{name}" for name in names)
    key = model._meta.pk.attname
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE {model._meta.db_table} AS old SET {assignments} "
            f"FROM unnest({arrays}) AS new({columns}) WHERE old.{key} = new.{key}",
            [[getattr(row, field.attname) for row in rows] for field in fields],
        )


def _rezone_fields(row: Model, fields: list[str], old: LocalClock, new: LocalClock) -> None:
    for name in fields:
        if moment := getattr(row, name):
            setattr(row, name, _rezoned_moment(moment, old, new))


def _rezoned_hours(hours: Hours, old: LocalClock, new: LocalClock) -> Span:
    return Span(*(_rezoned_moment(moment, old, new) for moment in Span.of(hours)))


def _rezoned_moment(moment: datetime, old: LocalClock, new: LocalClock) -> datetime:
    local = old.local(moment)
    return new.instant(local.date(), local.time())
