"""A unit was set up in the wrong time zone, and its shifts were meant by the clock on the wall."""

from datetime import datetime
from typing import Any

from django.db import DataError, IntegrityError, transaction
from django.db.models import Q, QuerySet
from psycopg.types.range import Range

from claims.roster.models import Pencilled
from claims.staff.changes import Actor, Change, changing
from claims.staff.clockface import Clockface, Hours, Span
from claims.staff.models import Access, Unit
from claims.staff.refusals import Code, Refusal
from claims.staff.units import change_unit
from claims.swaps.lifecycle import repost
from claims.swaps.models import Away, Claim, Posting
from claims.swaps.moves import BATCH, Move, move_hours
from claims.swaps.timers.reminders import reminder_for
from notifications.queue.timers import arm

HOURS = ["starts_at", "ends_at"]
OFFICIAL = ["official_starts_at", "official_ends_at"]


def correct_time_zone(*, by: Actor, unit: Unit, zone: str) -> None:
    """Nobody is told, since every shift reads as it did. Postings get new numbers."""
    with changing(unit.pk, by=by, access=Access.SCHEDULER) as change:
        if change.unit.timezone == zone:
            return
        _require_nothing_under_way(change)
        old = change.unit.clock
        new = Unit(timezone=zone).clock

        def meant(hours: Hours) -> Span:
            return Span(*(_as_meant(moment, old, new) for moment in Span.of(hours)))

        _rezone_records(change, old, new)
        standing = change.unit.shifts.standing().select_related("holder", "role")
        shifts = {one.pk: one for one in standing}
        moves = [
            Move(one, one.holder, None, new_hours=meant(one), corrects=True)
            for one in shifts.values()
        ]
        live = list(change.unit.postings.filter(status=Posting.Status.OPEN).order_by("pk"))
        try:
            with transaction.atomic():
                move_hours(change, *moves)
                _rezone_drafts(change, old, new)
                _rezone_hours_sent_home(change, old, new)
        except (DataError, IntegrityError):
            raise Refusal(
                Code.OVERLAP,
                "At those times, someone's shift would overlap another of hers, or fall in the "
                "hour that the clocks skip. Nothing was changed.",
            ) from None
        for posting in live:
            repost(change, posting, shifts[posting.shift_id], meant(posting))
        picked_up = [one for one in shifts.values() if one.holder_id != one.listed_for_id]
        arm(*(timer for shift in picked_up for timer in reminder_for(change, shift)))
        change_unit(by=by, unit=unit, settings={"timezone": zone})


def _require_nothing_under_way(change: Change) -> None:
    unit = change.unit
    if Claim.objects.pending().filter(posting__unit=unit).exists():
        raise Refusal(Code.TIED_UP, "Approve or deny the swaps that are waiting first.")
    # A float is the same hours on two units, and only one unit's would move.
    floats = Away.objects.in_force(change.now).exclude(to_unit=None)
    if floats.filter(Q(unit=unit) | Q(to_unit=unit)).exists():
        raise Refusal(Code.TIED_UP, f"Reverse the floats to and from {unit.name} first.")


def _rezone_records(change: Change, old: Clockface, new: Clockface) -> None:
    """The hours in the last file, the official schedule and incentives go by the clock too."""
    _rezone(change.unit.listings.all(), HOURS, old, new)
    _rezone(change.unit.incentives.all(), HOURS, old, new)
    _rezone(change.unit.shifts.exclude(official_starts_at=None), OFFICIAL, old, new)


def _rezone_hours_sent_home(change: Change, old: Clockface, new: Clockface) -> None:
    """Their shifts are cancelled meanwhile, and come back if she is called back."""
    sent_home = change.unit.away.filter(to_unit=None)
    _rezone(sent_home, [*HOURS, "back_at"], old, new)
    cancelled = change.unit.shifts.exclude(cancelled_at=None)
    _rezone(cancelled.filter(pk__in=sent_home.values("shift")), [*HOURS, "busy_until"], old, new)


def _rezone(rows: QuerySet[Any], fields: list[str], old: Clockface, new: Clockface) -> None:
    for row in rows:
        for name in fields:
            if moment := getattr(row, name):
                setattr(row, name, _as_meant(moment, old, new))
    rows.model.objects.bulk_update(rows, fields, BATCH)


def _rezone_drafts(change: Change, old: Clockface, new: Clockface) -> None:
    """The rows are locked, since an edit in the grid does not wait for the unit's lock."""
    drafts = list(change.unit.pencilled.select_for_update().order_by("pk"))
    for one in drafts:
        one.starts_at, one.ends_at = (_as_meant(moment, old, new) for moment in Span.of(one))
        if one.was:
            one.was = Range(_as_meant(one.was.lower, old, new), _as_meant(one.was.upper, old, new))
    Pencilled.objects.bulk_update(drafts, ["starts_at", "ends_at", "was"], BATCH)


def _as_meant(moment: datetime, old: Clockface, new: Clockface) -> datetime:
    local = old.local(moment)
    return new.instant(local.date(), local.time())
