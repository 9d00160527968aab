"""The feed lists every change to a unit's shifts in order. A client can mark each as entered."""

import re
from collections.abc import Sequence

from typing_extensions import TypedDict

from claims.hospital.listing import ListedShift, Lister, Piece
from claims.hospital.models import Revision
from claims.hospital.tokens import Caller
from claims.records.to_enter import record_as_entered
from claims.staff.changes import changing
from claims.staff.formats.local_time import Span
from claims.staff.models import Access, Person, Unit
from claims.staff.refusals import Code, Refusal
from notifications.questions import last_restore_or_failover


class ListedChange(TypedDict):
    id: int
    unit_id: int
    at: str
    shift_id: int
    now: list[ListedShift]


def changes_after(unit: Unit, cursor: str, *, most: int) -> tuple[list[ListedChange], str]:
    """Return the next changes and the cursor to continue from. An empty cursor means the start."""
    # A restore or a failover can undo changes that a client has read, so a cursor includes the
    # time of the latest restore or failover.
    setback = last_restore_or_failover()
    era, last = f"{setback.timestamp():.0f}" if setback else "0", 0
    if cursor:
        if not (found := re.fullmatch(rf"{unit.pk}-([0-9]{{1,12}})-([0-9]{{1,18}})", cursor)):
            raise Refusal(Code.BAD_INPUT, "That is not a cursor from this unit's feed.")
        if found[1] != era:
            says = (
                "The database was restored or failed over after that cursor. Discard your copy, "
                "and start again with no cursor."
            )
            raise Refusal(Code.TOO_LATE, says)
        last = int(found[2])
    revisions = list(unit.revisions.filter(pk__gt=last).order_by("pk")[:most])
    last = revisions[-1].pk if revisions else last
    return listed_changes(revisions), f"{unit.pk}-{era}-{last}"


def listed_changes(revisions: Sequence[Revision]) -> list[ListedChange]:
    units = Unit.objects.in_bulk({revision.unit_id for revision in revisions})
    listers = {pk: Lister(unit) for pk, unit in units.items()}
    return [
        ListedChange(
            id=revision.pk,
            unit_id=revision.unit_id,
            at=units[revision.unit_id].clock.local(revision.at).isoformat(timespec="seconds"),
            shift_id=revision.whole_id,
            now=listers[revision.unit_id].listed(_pieces(revision)),
        )
        for revision in revisions
    ]


def acknowledge(*, by: Caller, revision: Revision) -> None:
    """Mark a change as entered, unless it or a later change to the shift has been acknowledged."""
    with changing(revision.unit_id, by=by.token.actor, access=Access.CHARGE) as change:
        since = Revision.objects.filter(whole_id=revision.whole_id, pk__gte=revision.pk)
        if since.filter(acknowledged=True).exists():
            return
        since.filter(pk=revision.pk).update(acknowledged=True)
        described = {
            piece.id: (holder_id, Span(piece.starts_at, piece.ends_at))
            for piece in _pieces(revision)
            if (holder_id := Person.current_id(piece.holder_id))
        }
        record_as_entered(change, revision.whole_id, described)
        did = f"marked change {revision.pk}, to shift {revision.whole_id}, as entered."
        by.record(did, unit=change.unit)


def _pieces(revision: Revision) -> list[Piece]:
    """Return a revision's pieces. Those from before shifts had kinds are floor shifts."""
    return [
        Piece(pk, holder_id, role_id, *Span.read([start, end]), *kind)
        for pk, holder_id, role_id, start, end, *kind in revision.pieces
    ]
