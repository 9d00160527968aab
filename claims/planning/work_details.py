"""This module applies the orientations and certification dates in a staff list."""

from collections.abc import Iterator

from claims.roster.directory import Directory
from claims.sheets.readers.work_details import WorkDetails
from claims.staff.changes import Change
from claims.staff.models import Membership
from claims.staff.qualifications import existing_spelling, set_qualification
from claims.swaps.people.orientation import not_a_preceptor, record_orientation


def apply_work_details(
    change: Change, member: Membership, work: WorkDetails, directory: Directory
) -> list[str]:
    """Update a member who is on the staff, and describe each thing that changed."""
    if member.left_at:
        return []
    return [*_orientation(change, member, work, directory), *_certifications(change, member, work)]


def _orientation(
    change: Change, member: Membership, work: WorkDetails, directory: Directory
) -> Iterator[str]:
    if not (work.orienting_until or work.preceptor):
        return
    until, preceptor = work.orienting_until or member.orienting_until, member.preceptor
    found = directory.find(name=work.preceptor) if work.preceptor else None
    is_over = until is not None and until < change.unit.clock.date_of(change.now)
    if found and not found.left_at:
        preceptor = found.person
    elif is_over:  # A list keeps old orientations, whose preceptors may have left since.
        preceptor = None
    elif work.preceptor:
        raise not_a_preceptor(work.preceptor, change.unit)
    if (until, preceptor) != (member.orienting_until, member.preceptor):
        count = len(record_orientation(change, member, until, preceptor))
        yield f"orienting{f' with {preceptor}' if preceptor else ''} until {until}"
        if count:
            yield f"{count} upcoming shift{'s' * (count > 1)} changed to match, so check the board"


def _certifications(change: Change, member: Membership, work: WorkDetails) -> Iterator[str]:
    for name, last_day in work.certifications.items():
        name = existing_spelling(name, member.qualifications)
        if member.qualifications.get(name) != str(last_day):
            set_qualification(by=change.by, member=member, name=name, last_day=last_day)
            yield f"{name} valid through {last_day}"
