"""A panel is a crew as a page shows it. A charge nurse's panel also has the ways to change it."""

from collections.abc import Iterator, Mapping
from datetime import date
from typing import NamedTuple

from claims.records.arrivals import Arrivals
from claims.records.charge import charge_choices
from claims.records.coverage import Coverage
from claims.records.crews import Crew, Duty
from claims.records.gaps import GapCard, Gaps
from claims.records.placement import CrewKey, Part
from claims.rules.headcount import tightest
from claims.rules.kinds import ORIENTATION
from claims.staff.formats.local_time import Span
from claims.swaps.orientees import Pairing, pairings_on


class NeedControl(NamedTuple):
    """This is the plus and minus for one role, and what to offer once they have been used."""

    day: date
    part: Part
    usual: int | None = None  # the usual need, if today's has been changed
    to_post: GapCard | None = None
    open_to_spare: Duty | None = None  # an open shift that the lower need leaves no room for
    can_spare: bool = False


class RolePanel(NamedTuple):
    role: str
    crew: Crew
    control: NeedControl | None = None


class Other(NamedTuple):
    """This is someone in class, in orientation or on call."""

    duty: Duty
    is_without_preceptor: bool = False


class Panel(NamedTuple):
    crew: Crew
    roles: list[RolePanel]
    others: list[Other]
    charge_choices: list[Duty] | None = None  # None if there is no need to ask who is in charge
    id: str = ""  # the page's anchor for it, which a form returns to
    notes: Mapping[int, str] = {}  # who is calling off, is late or has left, by shift id

    @classmethod
    def to_read(cls, crew: Crew) -> "Panel":
        roles = [RolePanel(role, of_role) for role, of_role in crew.by_role]
        return cls(crew, roles, list(map(Other, crew.others)))


def panels_to_change(gaps: Gaps, crews: list[Crew], arrivals: Arrivals) -> list[Panel]:
    orientation = [duty for crew in crews for duty in crew.others if duty.kind == ORIENTATION]
    pairings: list[Pairing] = []
    if orientation:
        starts, ends = zip(*map(Span.of, orientation), strict=True)
        pairings = pairings_on([gaps.unit], Span(min(starts), max(ends)))
    duties = [duty for crew in crews for duty in [*crew.duties, *crew.others]]
    notes = arrivals.notes_on(duties, gaps.unit) | _notes_on_leavers(gaps.coverage, duties)
    return [_panel(gaps, crew, pairings, notes) for crew in crews]


def _notes_on_leavers(coverage: Coverage, duties: list[Duty]) -> dict[int, str]:
    """Someone who is removed during a shift keeps it, but may not be there to finish it."""
    under_way = [duty for duty in duties if duty.starts_at <= coverage.now < duty.ends_at]
    former = coverage.unit.memberships.exclude(left_at=None).select_related("person")
    holders = former.filter(person__in=[duty.holder_id for duty in under_way if duty.holder_id])
    leavers = {member.person_id for member in holders if member.has_left}
    return {duty.pk: "no longer on staff" for duty in under_way if duty.holder_id in leavers}


def _panel(gaps: Gaps, crew: Crew, pairings: list[Pairing], notes: Mapping[int, str]) -> Panel:
    coverage = gaps.coverage
    keys = {
        role: (crew.key[0], Part(crew.key[1])) if crew.key else coverage.key_on_now(role)
        for role in crew.roles
    }
    roles = [
        RolePanel(role, of_role, (key := keys[role]) and _control(gaps, key, role, of_role))
        for role, of_role in crew.by_role
    ]
    others = [Other(duty, _is_without_preceptor(coverage, duty, pairings)) for duty in crew.others]
    choices = next(_questions_about_charge(coverage, set(filter(None, keys.values()))), None)
    anchor = "crew-{}-{}".format(*crew.key) if crew.key else "crew-now"
    return Panel(crew, roles, others, choices, anchor, notes)


def _questions_about_charge(coverage: Coverage, keys: set[CrewKey]) -> Iterator[list[Duty]]:
    for key in sorted(keys):
        choices = charge_choices(coverage.placed.shifts[key], coverage.now, coverage.handover)
        if choices is not None:
            yield choices


def _control(gaps: Gaps, key: CrewKey, role: str, crew: Crew) -> NeedControl | None:
    coverage, staffing, count = gaps.coverage, gaps.coverage.staffing, crew.count
    if not any(hours.ends_at > coverage.now for hours in coverage.hours_of(key, role)):
        return None
    if not any(adjustment.role.name == role for adjustment in coverage.placed.adjustments[key]):
        return NeedControl(*key)
    hours = Span(max(count.starts_at, coverage.now), count.ends_at)
    usual = tightest(staffing.if_not_adjusted(role).between(*hours))
    gap = gaps.find(role, hours) if count.short else None
    has_too_many = all(stretch.spare for stretch in staffing.if_filled(role).between(*hours))
    open_shifts = (duty for duty in crew.shifts if not duty.holder_id and hours.within(duty))
    return NeedControl(
        *key,
        usual=usual.needed if usual else 0,
        to_post=GapCard(gap, gaps.to_post(gap).total, []) if gap else None,
        open_to_spare=next(open_shifts, None) if has_too_many else None,
        can_spare=bool(count.spare),
    )


def _is_without_preceptor(coverage: Coverage, duty: Duty, pairings: list[Pairing]) -> bool:
    """Return whether an orientee has a preceptor, who is not on for the hours that are left."""
    left = Span(max(duty.starts_at, coverage.now), duty.ends_at)
    preceptors = {pairing.preceptor_id for pairing in pairings if pairing.shift_id == duty.pk}
    if not preceptors or left.length <= coverage.handover:
        return False
    shifts = (shift for shift in coverage.staffing.shifts if shift.holder_id in preceptors)
    return any(alone.length > coverage.handover for alone in left.without(*shifts))
