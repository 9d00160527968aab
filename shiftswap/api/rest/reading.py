"""These are the REST API's read-only endpoints."""

import re
from datetime import timedelta
from typing import TypeVar

from django.db.models import Model, QuerySet
from django.utils import timezone
from ninja import Query, Router

from claims.hospital.change_feed import changes_after
from claims.hospital.listing import Lister, Piece
from claims.rules.kinds import ShiftKind
from claims.staff.refusals import Code, Refusal
from shiftswap.api.bearer import WithToken
from shiftswap.api.rest import shapes
from shiftswap.api.rest.shapes import (
    ENDS_BEFORE_START,
    NOT_A_CURSOR,
    REFUSALS,
    ApiError,
    Fault,
    Faults,
    Paging,
    Period,
    bad,
    unit_of,
)

Row = TypeVar("Row", bound=Model)

router = Router()


@router.get("/units", response={200: shapes.Units, REFUSALS: Faults})
def list_units(request: WithToken, paging: Query[Paging]) -> shapes.Units:
    """List the units that the token covers."""
    units, next_cursor = _page(request.token.units, paging)
    items = [shapes.UnitItem(id=unit.pk, name=unit.name, timezone=unit.timezone) for unit in units]
    return {"items": items, "next": next_cursor}


@router.get("/units/{unit_id}/staff", response={200: shapes.Staff, REFUSALS: Faults})
def list_staff(request: WithToken, unit_id: int, paging: Query[Paging]) -> shapes.Staff:
    """List the staff, including people who have left, since past shifts name them."""
    members = unit_of(request, unit_id).memberships.without_guests().with_details()
    shown, next_cursor = _page(members, paging)
    items = [
        shapes.StaffItem(
            person_id=member.person_id,
            name=member.person.name,
            role=member.role.name,
            employee_id=member.employee_id,
            employment=member.person.employment,
            has_left=member.has_left,
            fte=None if member.fte is None else float(member.fte),
            usual_shift=member.usual_shift,
        )
        for member in shown
    ]
    return {"items": items, "next": next_cursor}


@router.get("/units/{unit_id}/shifts", response={200: shapes.Shifts, REFUSALS: Faults})
def list_shifts(request: WithToken, unit_id: int, period: Query[Period]) -> shapes.Shifts:
    """List the shifts as they stand now. An open shift has an empty name."""
    unit = unit_of(request, unit_id)
    shifts = unit.shifts.standing()
    if period.first and period.last and period.last < period.first:
        raise bad("to", ENDS_BEFORE_START)
    if period.first:
        shifts = shifts.filter(starts_at__gte=unit.clock.instant(period.first))
    if period.last:
        shifts = shifts.filter(starts_at__lt=unit.clock.instant(period.last + timedelta(days=1)))
    shown, next_cursor = _page(shifts, period)
    pieces = [
        Piece(shift.pk, shift.holder_id, shift.role_id, shift.starts_at, shift.ends_at, shift.kind)
        for shift in shown
    ]
    return {"items": Lister(unit).listed(pieces), "next": next_cursor}


@router.get("/units/{unit_id}/postings", response={200: shapes.Postings, REFUSALS: Faults})
def list_postings(request: WithToken, unit_id: int, paging: Query[Paging]) -> shapes.Postings:
    """List the hours that can be claimed now. An open shift has no giver."""
    unit = unit_of(request, unit_id)
    postings = unit.postings.claimable(timezone.now()).select_related("shift__role")
    shown, next_cursor = _page(postings, paging)
    items = [
        shapes.PostingItem(
            number=posting.number,
            shift_id=posting.shift_id,
            role=posting.shift.role.name,
            start=unit.clock.local(posting.starts_at).isoformat(),
            end=unit.clock.local(posting.ends_at).isoformat(),
            closes_at=unit.clock.local(posting.closes_at).isoformat(timespec="seconds"),
            giver_id=posting.giver_id,
            kind=ShiftKind(posting.kind),
        )
        for posting in shown
    ]
    return {"items": items, "next": next_cursor}


@router.get("/units/{unit_id}/changes", response={200: shapes.Changes, REFUSALS: Faults})
def list_changes(request: WithToken, unit_id: int, paging: Query[Paging]) -> shapes.Changes:
    """List changes, oldest first. A change's `now` replaces what you had for its `shift_id`."""
    unit = unit_of(request, unit_id)
    try:
        items, cursor = changes_after(unit, paging.after, most=paging.limit)
    except Refusal as refusal:
        fault = Fault(field="after", code=refusal.code, message=str(refusal))
        raise ApiError(410 if refusal.code == Code.TOO_LATE else 422, fault) from None
    return {"items": items, "next": cursor}


def _page(rows: QuerySet[Row], paging: Paging) -> tuple[list[Row], str | None]:
    """Return one page of rows, and the cursor for the next page if there is one."""
    if not re.fullmatch("[0-9]{0,18}", paging.after):
        raise bad("after", NOT_A_CURSOR)
    found = list(rows.filter(pk__gt=paging.after or 0).order_by("pk")[: paging.limit + 1])
    shown = found[: paging.limit]
    return shown, str(shown[-1].pk) if len(found) > len(shown) else None
