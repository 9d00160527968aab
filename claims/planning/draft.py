"""A draft tells the planner who works when. It can come from a file, the grid or a program."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from itertools import pairwise

from claims.roster.models import LONGEST_SHIFT, SignUp, busy_until
from claims.rules.kinds import COVERABLE, FLOOR
from claims.sheets.files.exports import ExportStamp
from claims.sheets.interview import Interview, lower_first
from claims.staff.formats.names import ROLE_NAME_LENGTH, read_name, role_key
from claims.staff.models import Unit
from claims.staff.people import Details
from claims.staff.refusals import Code, Refusal

MOST_SHIFTS = 50_000


@dataclass(frozen=True, eq=False)
class Entry:
    """An entry is one shift in a draft."""

    person_id: int | None  # None for an open shift; negative for someone who has no record yet
    starts_at: datetime
    ends_at: datetime
    role: str
    row: int = 0  # the position in the source, which a refusal cites if it is above 0
    shift_id: int = 0  # the shift that this was exported from, if the file says
    kind: str = FLOOR


@dataclass(frozen=True)
class Amendment:
    """An amendment replaces a published shift with the entry that has the same `row`.

    If the draft has no such entry, the shift is removed.
    """

    shift_id: int
    seen: Entry  # the shift as it was when the scheduler edited it


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A draft covers the `listed` people on `days`. Their shifts that it omits are removed."""

    days: set[date]
    listed: set[int | None]
    entries: list[Entry]
    leave: set[tuple[int, date]] = field(default_factory=set)
    covers_leave: bool = False
    rows: dict[tuple[int | None, date], int] = field(default_factory=dict)  # by person id and day
    idle_days: set[date] = field(default_factory=set)  # Nothing is removed on these days.
    is_a_file: bool = False  # If so, a missing person's name may have been typed over.
    export: ExportStamp | None = None  # set if the file began as a ShiftSwap export
    # If this is set, the draft covers only these shifts and its entries, and leaves the rest alone.
    amends: list[Amendment] | None = None
    newcomers: dict[int, Details] = field(default_factory=dict)  # new to the unit, by person id
    signup: SignUp | None = None  # set if the draft is a whole period, which began as picks

    def removes_on(self, day: date) -> bool:
        return day in self.days and day not in self.idle_days


def validated_draft(draft: Draft, unit: Unit, names: dict[int, str], interview: Interview) -> Draft:
    """Validate the draft, and return it without repeats and with one spelling of each role.

    `names` has everyone whom the draft may mention.
    """
    if len(draft.entries) > MOST_SHIFTS:
        raise Refusal(Code.LIMIT, f"The schedule has more than {MOST_SHIFTS:,} shifts.")
    mentioned = draft.listed | {person_id for person_id, _ in draft.leave}
    if mentioned - names.keys() - {None}:
        raise Refusal(
            Code.NOT_ON_STAFF, f"The schedule names someone who is not on {unit.name}'s staff."
        )
    roles, entries = {role_key(role.name): role.name for role in unit.roles.all()}, []
    for entry in draft.entries:
        with interview.in_row(entry.row):
            _require_valid(entry, draft, unit)
            role = read_name(entry.role, what="role", longest=ROLE_NAME_LENGTH)
            role = roles.setdefault(role_key(role), role)
            entries.append(entry if role == entry.role else replace(entry, role=role))
    entries = list(_without_repeats(entries, unit, names, interview))
    interview.require_settled()
    if not draft.listed or not draft.days:
        raise Refusal(Code.BAD_INPUT, "The schedule has no people or no dates.")
    return replace(draft, entries=entries)


def _require_valid(entry: Entry, draft: Draft, unit: Unit) -> None:
    if not entry.starts_at < entry.ends_at <= entry.starts_at + LONGEST_SHIFT:
        raise Refusal(Code.BAD_INPUT, "A shift must end after it starts, and within a day.")
    require_holder_if_needed(entry.kind, has_holder=entry.person_id is not None)
    if entry.person_id not in draft.listed or unit.clock.date_of(entry.starts_at) not in draft.days:
        raise Refusal(
            Code.BAD_INPUT, "This shift is for a person or date that the schedule does not cover."
        )


def require_holder_if_needed(kind: str, *, has_holder: bool) -> None:
    if not has_holder and kind not in COVERABLE:
        raise Refusal(Code.BAD_INPUT, f"A shift that is {kind} cannot be open. Say whose it is.")


def _without_repeats(
    entries: list[Entry], unit: Unit, names: dict[int, str], interview: Interview
) -> Iterator[Entry]:
    """Yield each distinct shift once, and refuse a person's shifts that overlap."""
    by_person: dict[int, dict[object, Entry]] = defaultdict(dict)
    for entry in entries:
        if entry.person_id is None:
            yield entry
        else:
            same = entry.starts_at, entry.ends_at, entry.role, entry.kind
            by_person[entry.person_id].setdefault(same, entry)
    for person_id, distinct in by_person.items():
        own_entries = sorted(distinct.values(), key=lambda entry: (entry.starts_at, entry.row))
        yield from own_entries
        for earlier, later in pairwise(own_entries):
            if later.starts_at < busy_until(unit, earlier.starts_at, earlier.ends_at):
                first, second = (
                    unit.clock.dated_span(entry.starts_at, entry.ends_at)
                    for entry in (earlier, later)
                )
                place = lower_first(interview.place(earlier.row))
                with interview.in_row(later.row):
                    clash = f"{names[person_id]}'s {second} overlaps {first}, in {place}."
                    raise Refusal(Code.OVERLAP, clash)
