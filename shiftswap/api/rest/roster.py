"""This module validates a schedule sent to the API, and turns it into a draft for the planner."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from ninja import Field
from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, StrictBool, StrictInt

from claims.planning.draft import Draft, Entry
from claims.planning.plan import OFFER_OPEN
from claims.roster.directory import Directory
from claims.rules.kinds import FLOOR, ShiftKind
from claims.sheets.interview import About, Interview
from claims.staff.formats.local_time import dates_from
from claims.staff.models import Membership, Unit
from claims.staff.refusals import Code, Refusal
from shiftswap.api.rest.shapes import Day, bad, require_supported_year

MOST_SHIFTS, MOST_DAYS = 10_000, 366


def _require_whole_minute(moment: datetime) -> datetime:
    in_utc = moment.astimezone(UTC)
    if in_utc.second or in_utc.microsecond:
        raise ValueError("it must be a whole minute")
    return in_utc


Moment = Annotated[
    AwareDatetime, AfterValidator(require_supported_year), AfterValidator(_require_whole_minute)
]
ShortText = Annotated[str, Field(max_length=200, pattern=r"^[^\x00-\x1f]*$")]
Side = Literal["floor", "file"]


class NewShift(BaseModel):
    """Name the person by `person_id`, `employee_id` or `name`. A shift with none is open."""

    person_id: StrictInt | None = None
    employee_id: ShortText = ""
    name: ShortText = ""
    role: ShortText = Field("", description="The default is the person's own role.")
    start: Moment
    end: Moment
    kind: ShiftKind = FLOOR
    id: StrictInt | None = Field(None, description="Ignored, so a listed shift can be sent back.")

    # A misspelled `person_id` would otherwise make an open shift.
    model_config = ConfigDict(extra="forbid")


class Roster(BaseModel):
    first: Day = Field(alias="from")
    last: Day = Field(alias="to")
    shifts: list[NewShift] = Field(max_length=MOST_SHIFTS)
    everyone: StrictBool = Field(False, description="Also cover people with no shift listed.")
    dry_run: StrictBool = False
    conflicts: Side | dict[ShortText, Side] | None = Field(None, description="For all, or by ID.")
    confirm_removals: StrictBool = False
    offer_open: StrictBool = False
    seen: ShortText = Field("", description="A dry run's fingerprint, which must still match.")

    # A misspelled `dry_run` would otherwise publish.
    model_config = ConfigDict(extra="forbid")

    def interview(self) -> Interview:
        answers: dict[str, str] = {
            About.REMOVALS: "yes" * self.confirm_removals,
            OFFER_OPEN: "yes" * self.offer_open,
        }
        if isinstance(self.conflicts, dict):
            answers |= {f"{About.CONFLICT}:{key}": side for key, side in self.conflicts.items()}
        elif self.conflicts:
            answers[About.CONFLICT] = self.conflicts
        return Interview(answers)

    def draft(self, unit: Unit, interview: Interview) -> Draft:
        if not 0 <= (self.last - self.first).days < MOST_DAYS:
            raise bad("to", f"`to` must be on or after `from`, and within {MOST_DAYS} days of it.")
        directory, entries = Directory(unit), []
        by_id = {member.person_id: member for member in directory.members}
        for row, shift in enumerate(self.shifts, 1):
            with interview.in_row(row):
                member = _holder_of(shift, directory, by_id)
                role = shift.role or (member.role.name if member else "")
                person_id = member.person_id if member else None
                entries.append(Entry(person_id, shift.start, shift.end, role, row, kind=shift.kind))
        listed = {entry.person_id for entry in entries}
        if self.everyone:
            listed |= {*by_id, None}
        return Draft(days=set(dates_from(self.first, self.last)), listed=listed, entries=entries)


def _holder_of(
    shift: NewShift, directory: Directory, by_id: dict[int, Membership]
) -> Membership | None:
    if shift.person_id is not None:
        member = by_id.get(shift.person_id)
    elif shift.name:
        member = directory.find(name=shift.name, employee_id=shift.employee_id)
    elif shift.employee_id:
        member = directory.with_id(shift.employee_id)
    else:
        return None
    if member is None:
        who = shift.name or shift.employee_id if shift.person_id is None else shift.person_id
        raise Refusal(Code.NOT_ON_STAFF, f"“{who}” is not on {directory.unit.name}'s staff.")
    return member
