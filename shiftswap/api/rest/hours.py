"""This endpoint gives the hours sheet, without the columns that say why someone was absent."""

from django.utils import timezone
from ninja import Field, Query, Router, Schema
from typing_extensions import TypedDict

from claims.records.hours_sheet import REASONS_FOR_ABSENCE, hours_sheet
from claims.records.periods import Period
from claims.staff.refusals import Refusal
from shiftswap.api.bearer import WithToken
from shiftswap.api.rest.shapes import REFUSALS, Day, Faults, bad, unit_of

router = Router()


class Dates(Schema):
    first: Day | None = Field(
        None, alias="from", description="Default: the pay period's first day."
    )
    last: Day | None = Field(None, alias="to", description="Default: the pay period's last day.")


class HoursItem(TypedDict):
    person_id: int
    name: str
    employee_id: str
    role: str
    figures: dict[str, float]


class HoursItems(TypedDict):
    items: list[HoursItem]
    next: None


@router.get("/units/{unit_id}/hours", response={200: HoursItems, REFUSALS: Faults})
def list_hours(request: WithToken, unit_id: int, dates: Query[Dates]) -> HoursItems:
    """List each person's hours by kind, overtime, hours picked up and incentives, on one page."""
    unit = unit_of(request, unit_id)
    try:
        period = Period.asked_for(unit, dates.first, dates.last, timezone.now())
    except Refusal as refusal:
        raise bad("to", str(refusal)) from None
    items = [
        HoursItem(
            person_id=member.person_id,
            name=member.person.name,
            employee_id=employee_id,
            role=member.role.name,
            figures={
                name: float(value)
                for name, value in totals.figures.items()
                if name not in REASONS_FOR_ABSENCE
            },
        )
        for member, employee_id, totals in hours_sheet(unit, period, with_reasons=False)
    ]
    return {"items": items, "next": None}
