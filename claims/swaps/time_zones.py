"""A unit was set up in the wrong time zone, and its shifts were meant by the clock on the wall."""

from datetime import datetime

from django.db import DataError, IntegrityError, transaction
from psycopg.types.range import Range

from claims.roster.models import Listing, Pencilled, Shift
from claims.staff.changes import Actor, Change, changing
from claims.staff.clockface import Clockface, Hours, Span
from claims.staff.models import Access, Unit
from claims.staff.refusals import Code, Refusal
from claims.staff.units import change_unit
from claims.swaps.lifecycle import repost
from claims.swaps.models import Claim, Posting
from claims.swaps.moves import BATCH, Move, move_hours
from claims.swaps.timers.reminders import reminder_for
from notifications.queue.timers import arm

OFFICIAL = ["official_starts_at", "official_ends_at"]


def correct_time_zone(*, by: Actor, unit: Unit, zone: str) -> None:
    """Nobody is told, since every shift reads as it did. Postings get new numbers."""
    with changing(unit.pk, by=by, access=Access.SCHEDULER) as change:
        if change.unit.timezone == zone:
            return
        if Claim.objects.pending().filter(posting__unit=unit).exists():
            raise Refusal(Code.TIED_UP, "Approve or deny the swaps that are waiting first.")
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


def _rezone_records(change: Change, old: Clockface, new: Clockface) -> None:
    """What the last file and the official schedule say was meant by the clock too."""
    listings = list(change.unit.listings.all())
    shifts = list(change.unit.shifts.exclude(official_starts_at=None))
    for row in [*listings, *shifts]:
        for name in OFFICIAL if isinstance(row, Shift) else ["starts_at", "ends_at"]:
            setattr(row, name, _as_meant(getattr(row, name), old, new))
    Listing.objects.bulk_update(listings, ["starts_at", "ends_at"], BATCH)
    Shift.objects.bulk_update(shifts, OFFICIAL, BATCH)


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
