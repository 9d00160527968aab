"""These notes and warnings tell a scheduler about a file before publishing. None needs a reply."""

from collections.abc import Iterator, Mapping, Sequence

from claims.planning.draft import Entry
from claims.planning.merging.merge import Merge
from claims.roster.models import Shift
from claims.staff.formats.local_time import name_dates
from claims.staff.formats.names import role_key
from claims.swaps.people.roles import NO_ROLE_YET


def notes_on(merge: Merge, outcome: Mapping[int | None, Sequence[Entry | Shift]]) -> Iterator[str]:
    floor, draft = merge.floor, merge.draft
    absent = [
        merge.people[person_id].person.name
        for person_id, shifts in outcome.items()
        if person_id and person_id not in draft.listed and person_id not in merge.leavers
        if any(max(floor.start, merge.now) <= shift.starts_at < floor.end for shift in shifts)
    ]
    if absent:
        yield (
            f"These people are not in the file, and keep their shifts: {', '.join(sorted(absent))}."
        )
    staff_roles = {role_key(member.role.name) for member in merge.people.values()}
    for role in sorted({entry.role for entry in draft.entries}):
        if role_key(role) not in staff_roles:
            yield f"Some shifts are for the {role} role, but nobody on the staff has it."


def warnings_about(merge: Merge) -> Iterator[str]:
    draft = merge.draft
    if count := sum(person.role == NO_ROLE_YET for person in draft.newcomers.values()):
        yield (
            f"{count} new {'person has' if count == 1 else 'people have'} no role yet. Upload "
            "your staff list next, and their upcoming shifts will get the roles in it."
        )
    for person_id in merge.leavers:
        yield (
            f"{merge.people[person_id].person.name} will be removed from the staff list, and will "
            "not be texted. Any of their upcoming shifts that the file does not reassign will be "
            "posted as open."
        )
    gaining = {edit.after.person_id for edit in merge.edits if edit.after}
    if not draft.export and (
        extra := [shift for shift in merge.kept_unlisted if shift.holder_id in gaining]
    ):
        more = f" The same goes for {len(extra) - 1} more." if extra[1:] else ""
        yield (
            f"{merge.describe(extra[0])} is not in the file, but stays, because it was added in "
            f"ShiftSwap.{more} If you meant to move such a shift, remove it under Schedule."
        )
    floor = merge.floor
    has_more = any(not floor.start <= shift.starts_at < floor.end for shift in floor.shifts)
    if draft.export and not draft.export.is_exact and has_more:
        dates = name_dates(min(draft.days), max(draft.days))
        yield f"The file's rows cover {dates}. Deleting a row outside those dates removes nothing."
    edited = {edit.before for edit in merge.edits}
    spared = [
        day
        for shift in merge.floor.shifts
        if (day := merge.clock.date_of(shift.starts_at)) in draft.idle_days and shift not in edited
        if shift.listed_for_id in draft.listed and (shift.listing_id or draft.export)
    ]
    if spared:
        yield (
            "Empty dates at the start or end of a file remove nothing, so this keeps "
            f"{len(spared)} shift{'s' * (len(spared) > 1)} ({name_dates(spared[0], spared[-1])}). "
            "To remove shifts there, use Schedule."
        )
