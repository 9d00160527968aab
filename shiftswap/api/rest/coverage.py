"""This endpoint gives the same staffing counts that the board shows."""

import re
from datetime import date, timedelta

from django.utils import timezone
from ninja import Field, Query, Router
from typing_extensions import TypedDict

from claims.records.coverage import DAYS_SHOWN
from claims.records.staffing import Staffing
from shiftswap.api.bearer import WithToken
from shiftswap.api.rest.shapes import (
    ENDS_BEFORE_START,
    NOT_A_CURSOR,
    REFUSALS,
    Day,
    Faults,
    Paging,
    bad,
    unit_of,
)

MOST_DAYS = 366

router = Router()


class CoveragePeriod(Paging):
    first: Day | None = Field(
        None, alias="from", description="The first day. The default is today."
    )
    last: Day | None = Field(
        None,
        alias="to",
        description=f"The last day. By default, the period lasts {DAYS_SHOWN} days.",
    )


class CoverageItem(TypedDict):
    role: str
    start: str
    end: str
    needed: int
    scheduled: int


class CoverageItems(TypedDict):
    items: list[CoverageItem]
    next: str | None


@router.get("/units/{unit_id}/coverage", response={200: CoverageItems, REFUSALS: Faults})
def list_coverage(request: WithToken, unit_id: int, period: Query[CoveragePeriod]) -> CoverageItems:
    """List each stretch in which neither of a role's figures changes, in order of start.

    Stretches are cut at the midnights that begin and end the period. Where the unit has set no
    need for a role, the need is the number of its assigned and open shifts.
    """
    unit = unit_of(request, unit_id)
    clock, now = unit.clock, timezone.now()
    first = period.first or min(clock.date_of(now), period.last or date.max)
    days = (period.last - first).days + 1 if period.last else DAYS_SHOWN
    if days < 1:
        raise bad("to", ENDS_BEFORE_START)
    if days > MOST_DAYS:
        raise bad("to", f"That is {days:,} days. Ask for {MOST_DAYS} at most.")
    if not re.fullmatch(r"([0-9]{1,12}\.[0-9]{1,18})?", period.after):
        raise bad("after", NOT_A_CURSOR)

    role_ids = dict(unit.roles.values_list("name", "pk"))
    staffing = Staffing(unit, now, first, days, needs_every_day=True)
    start, end = clock.instant(first), clock.instant(first + timedelta(days=days))
    # A cursor is a start and a role, so a change to an earlier page does not shift a later one.
    by_cursor = {
        (int(stretch.starts_at.timestamp()), role_ids.get(role, 0)): (role, stretch)
        for role in staffing.roles
        for stretch in staffing.of_role(role).between(start, end)
    }
    after = tuple(map(int, period.after.split("."))) if period.after else ()
    cursors = sorted(cursor for cursor in by_cursor if cursor > after)
    shown = cursors[: period.limit]
    items = [
        CoverageItem(
            role=role,
            start=clock.local(stretch.starts_at).isoformat(),
            end=clock.local(stretch.ends_at).isoformat(),
            needed=stretch.needed,
            scheduled=stretch.scheduled,
        )
        for role, stretch in map(by_cursor.__getitem__, shown)
    ]
    return {"items": items, "next": "{}.{}".format(*shown[-1]) if cursors != shown else None}
