"""The grid groups people by role and usual shift, each group under its own count."""

from collections.abc import Iterable, Sequence
from statistics import mode
from typing import NamedTuple

from claims.planning.grid.sketch import GridSchedule
from claims.records.placement import Part
from claims.rules.headcount import Stretch
from claims.rules.kinds import WITH_PATIENTS
from claims.staff.models import Membership


class Section(NamedTuple):
    label: str
    part: Part
    counts: Sequence[Stretch | None]  # each day's tightest stretch, or empty if it has no count
    members: list[Membership]
    can_be_over: bool = True  # More people with a qualification do no harm.


def sections_of(schedule: GridSchedule, members: Iterable[Membership]) -> list[Section]:
    """Return the qualifications that are short, and then each role's sections."""
    rows = schedule.coverage.count_rows
    by_crew = {
        (row.who, row.part): Section(row.label, row.part, row.counts, [])
        for row in rows
        if row.is_role
    }
    counted_roles, role_ids = {role for role, _ in by_crew}, {}
    for member in members:
        role, part = member.role.name, _usual_part(schedule, member)
        role_ids[role] = member.role_id
        if role not in counted_roles:
            by_crew.setdefault((role, Part.DAY), Section(role, Part.DAY, (), [])).members.append(
                member
            )
            continue
        part = part or min(counted for name, counted in by_crew if name == role)
        section = Section(f"{role} {part.plural}", part, (), [])
        by_crew.setdefault((role, part), section).members.append(member)

    def order(crew: tuple[str, Part]) -> tuple[bool, int, str, Part]:
        return crew[0] not in counted_roles, role_ids.get(crew[0], 0), *crew

    lacking = [
        Section(row.label, row.part, row.counts, [], can_be_over=False)
        for row in rows
        if not row.is_role
    ]
    return [*lacking, *(by_crew[crew] for crew in sorted(by_crew, key=order))]


def _usual_part(schedule: GridSchedule, member: Membership) -> Part | None:
    """Go by what is published, so that a row does not jump to another section during an edit."""
    if stated := Part.named(member.usual_shift):
        return stated
    duties = schedule.published.get(member.person_id) or schedule.standing.get(member.person_id, [])
    starts = [duty.starts_at for duty in duties if duty.kind in WITH_PATIENTS]
    return mode(Part.at(schedule.clock.local(start).hour) for start in starts) if starts else None
