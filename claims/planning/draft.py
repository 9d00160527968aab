"""What the planner is given: who is to work when. A file, a grid or a program can make one."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from itertools import pairwise

from claims.roster.models import LONGEST_SHIFT, busy_until
from claims.sheets.files.exports import ExportStamp
from claims.sheets.interview import Interview, lower_first
from claims.staff.formats.names import ROLE_NAME_LENGTH, read_name, role_key
from claims.staff.models import Unit
from claims.staff.people import Details
from claims.staff.refusals import Code, Refusal

MOST_SHIFTS = 50_000


@dataclass(frozen=True, eq=False)
class Entry:
    """One shift."""

    person_id: int | None  # None for a vacancy; negative for someone who has no record yet
    starts_at: datetime
    ends_at: datetime
    role: str
    row: int = 0  # its place in its source, by which a refusal names it if it is above 0
    shift_id: int = 0  # of the shift that it was exported from, if its file says


@dataclass(frozen=True)
class Amendment:
    """A shift of the floor's that is to become the entry of the same row, or else to go."""

    shift_id: int
    seen: Entry  # as it was when she changed it


@dataclass(frozen=True, kw_only=True)
class Draft:
    """It speaks for these people on these days: a shift of theirs that it lacks is removed."""

    days: set[date]
    listed: set[int | None]
    entries: list[Entry]
    leave: set[tuple[int, date]] = field(default_factory=set)
    speaks_of_leave: bool = False
    idle_days: set[date] = field(default_factory=set)  # It removes nothing on these.
    is_a_file: bool = False  # so someone whom it lacks may have been typed over
    export: ExportStamp | None = None  # if it began as a copy of the floor
    # If given, it speaks only of these shifts and of its entries, and leaves the rest alone.
    amends: list[Amendment] | None = None
    newcomers: dict[int, Details] = field(default_factory=dict)  # to the unit, by those ids

    def removes_on(self, day: date) -> bool:
        return day in self.days and day not in self.idle_days


def checked(draft: Draft, unit: Unit, names: dict[int, str], interview: Interview) -> Draft:
    """With repeats dropped, and one spelling of each role. `names` is whom it may speak of."""
    if len(draft.entries) > MOST_SHIFTS:
        raise Refusal(Code.LIMIT, f"The roster has more than {MOST_SHIFTS:,} shifts.")
    spoken_of = draft.listed | {person_id for person_id, _ in draft.leave}
    if spoken_of - names.keys() - {None}:
        raise Refusal(Code.NOT_ON_STAFF, f"It names someone who is not on {unit.name}'s staff.")
    roles, entries = {role_key(role.name): role.name for role in unit.roles.all()}, []
    for entry in draft.entries:
        with interview.in_row(entry.row):
            _require_sound(entry, draft, unit)
            role = read_name(entry.role, what="role", longest=ROLE_NAME_LENGTH)
            role = roles.setdefault(role_key(role), role)
            entries.append(entry if role == entry.role else replace(entry, role=role))
    entries = list(_without_repeats(entries, unit, names, interview))
    interview.require_settled()
    if not draft.listed or not draft.days:
        raise Refusal(Code.BAD_INPUT, "The roster covers no people or no days.")
    return replace(draft, entries=entries)


def _require_sound(entry: Entry, draft: Draft, unit: Unit) -> None:
    if not entry.starts_at < entry.ends_at <= entry.starts_at + LONGEST_SHIFT:
        raise Refusal(Code.BAD_INPUT, "A shift must end after it starts, and within a day.")
    if entry.person_id not in draft.listed or unit.clock.date_of(entry.starts_at) not in draft.days:
        raise Refusal(Code.BAD_INPUT, "This shift is outside the roster's people and days.")


def _without_repeats(
    entries: list[Entry], unit: Unit, names: dict[int, str], interview: Interview
) -> Iterator[Entry]:
    """The same shift twice is one. Two that overlap are a mistake."""
    by_person: dict[int, dict[object, Entry]] = defaultdict(dict)
    for entry in entries:
        if entry.person_id is None:
            yield entry
        else:
            same = entry.starts_at, entry.ends_at, entry.role
            by_person[entry.person_id].setdefault(same, entry)
    for person_id, distinct in by_person.items():
        hers = sorted(distinct.values(), key=lambda entry: (entry.starts_at, entry.row))
        yield from hers
        for one, other in pairwise(hers):
            if other.starts_at < busy_until(unit, one.starts_at, one.ends_at):
                first, second = (
                    unit.clock.dated_span(x.starts_at, x.ends_at) for x in (one, other)
                )
                place = lower_first(interview.place(one.row))
                with interview.in_row(other.row):
                    clash = f"{names[person_id]}'s {second} overlaps {first}, in {place}."
                    raise Refusal(Code.OVERLAP, clash)
