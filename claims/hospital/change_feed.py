"""Every change to a unit's shifts, in order, and acknowledging one as entered."""

import re
from collections.abc import Sequence
from datetime import datetime

from typing_extensions import TypedDict

from claims.hospital.listing import ListedShift, Lister, Piece
from claims.hospital.models import Revision
from claims.records.to_enter import record_as_entered
from claims.staff.changes import Actor, changing
from claims.staff.formats.local_time import Span
from claims.staff.models import Access, Person, Unit
from claims.staff.refusals import Code, Refusal
from notifications.questions import last_setback


class ListedChange(TypedDict):
    id: int
    unit_id: int
    at: str
    shift_id: int
    now: list[ListedShift]


def changes_after(unit: Unit, cursor: str, *, most: int) -> tuple[list[ListedChange], str]:
    """The next changes, and the cursor to go on from. An empty cursor is the beginning."""
    # A restore or a failover can take back changes that were read, so a cursor names the last one.
    setback = last_setback()
    era, last = f"{setback.timestamp():.0f}" if setback else "0", 0
    if cursor:
        if not (found := re.fullmatch(rf"{unit.pk}-([0-9]{{1,12}})-([0-9]{{1,18}})", cursor)):
            raise Refusal(Code.BAD_INPUT, "That is not a cursor from this unit's feed.")
        if found[1] != era:
            says = (
                "The database has been restored or has failed over since. "
                "Forget what you have, and start with no cursor."
            )
            raise Refusal(Code.TOO_LATE, says)
        last = int(found[2])
    revisions = list(unit.revisions.filter(pk__gt=last).order_by("pk")[:most])
    last = revisions[-1].pk if revisions else last
    return listed_changes(revisions), f"{unit.pk}-{era}-{last}"


def listed_changes(revisions: Sequence[Revision]) -> list[ListedChange]:
    units = Unit.objects.in_bulk({one.unit_id for one in revisions})
    listers = {pk: Lister(unit) for pk, unit in units.items()}
    return [
        ListedChange(
            id=one.pk,
            unit_id=one.unit_id,
            at=units[one.unit_id].clock.local(one.at).isoformat(timespec="seconds"),
            shift_id=one.whole_id,
            now=listers[one.unit_id].listed(_pieces(one)),
        )
        for one in revisions
    ]


def acknowledge(*, by: Actor, revision: Revision) -> None:
    """It does nothing if this change, or a later one to its shift, has been acknowledged."""
    with changing(revision.unit_id, by=by, access=Access.CHARGE) as change:
        since = Revision.objects.filter(whole_id=revision.whole_id, pk__gte=revision.pk)
        if since.filter(acknowledged=True).exists():
            return
        since.filter(pk=revision.pk).update(acknowledged=True)
        described = {
            one.id: (holder_id, Span(one.starts_at, one.ends_at))
            for one in _pieces(revision)
            if (holder_id := Person.id_now(one.holder_id))
        }
        record_as_entered(change, revision.whole_id, described)


def _pieces(revision: Revision) -> list[Piece]:
    return [
        Piece(pk, holder_id, role_id, datetime.fromisoformat(start), datetime.fromisoformat(end))
        for pk, holder_id, role_id, start, end in revision.pieces
    ]
