"""This module has the API's query and response schemas, and the helpers that its routes share."""

from datetime import date
from typing import Annotated, Any

from django.shortcuts import get_object_or_404
from ninja import Field, Schema
from pydantic import AfterValidator
from typing_extensions import TypedDict

from claims.hospital.change_feed import ListedChange
from claims.hospital.listing import ListedShift
from claims.rules.kinds import ShiftKind
from claims.staff.models import Unit
from claims.staff.refusals import Code, NotYours
from shiftswap.api.bearer import WithToken

MAX_PAGE_SIZE = 1000
YEARS = range(2000, 2100)
ENDS_BEFORE_START = "`to` is before `from`."
NOT_A_CURSOR = "That is not a `next` value from this list."


def require_supported_year(when: Any) -> Any:
    if when.year not in YEARS:
        raise ValueError(f"the year must be from {YEARS[0]} to {YEARS[-1]}")
    return when


Day = Annotated[date, AfterValidator(require_supported_year)]


class Fault(TypedDict):
    field: str | None
    code: str
    message: str


class Faults(TypedDict):
    errors: list[Fault]


class ApiError(Exception):
    def __init__(self, status: int, *faults: Fault) -> None:
        self.status, self.faults = status, list(faults)


def bad(field: str, message: str) -> ApiError:
    return ApiError(422, Fault(field=field, code=Code.BAD_INPUT, message=message))


REFUSALS = frozenset({400, 401, 403, 404, 409, 410, 413, 422, 429, 503})


class Paging(Schema):
    after: str = Field("", max_length=60, description="The `next` of the previous page.")
    limit: int = Field(MAX_PAGE_SIZE, ge=1, le=MAX_PAGE_SIZE)


class Period(Paging):
    first: Day | None = Field(
        None, alias="from", description="The first day on which shifts start."
    )
    last: Day | None = Field(None, alias="to", description="The last day on which shifts start.")


class UnitItem(TypedDict):
    id: int
    name: str
    timezone: str


class StaffItem(TypedDict):
    person_id: int
    name: str
    role: str
    employee_id: str
    employment: str
    has_left: bool
    fte: float | None
    usual_shift: str


class PostingItem(TypedDict):
    number: int
    shift_id: int
    role: str
    start: str
    end: str
    closes_at: str
    giver_id: int | None
    kind: ShiftKind


class Units(TypedDict):
    items: list[UnitItem]
    next: str | None


class Staff(TypedDict):
    items: list[StaffItem]
    next: str | None


class Shifts(TypedDict):
    items: list[ListedShift]
    next: str | None


class Postings(TypedDict):
    items: list[PostingItem]
    next: str | None


class Changes(TypedDict):
    items: list[ListedChange]
    next: str


def unit_of(request: WithToken, unit_id: int, *, to_write: bool = False) -> Unit:
    unit = get_object_or_404(request.token.units, pk=unit_id)
    if to_write and not request.token.can_write:
        raise NotYours("This needs a token that can write.")
    return unit
