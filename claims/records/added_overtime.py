"""Added overtime is what people work now beyond the overtime that was scheduled for them."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise

from django.db.models import QuerySet

from claims.records.periods import Period
from claims.roster.models import Shift
from claims.rules.kinds import ON_CALL
from claims.rules.overtime import NOTHING, Timesheet
from claims.rules.policy import Policy
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span, Work, joined
from claims.staff.models import Membership, Unit
from claims.swaps.models import Away
from claims.swaps.schedules import REACH

Schedules = dict[int | None, list[Work]]  # by person id


def added_overtime(unit: Unit, weeks: Sequence[Period]) -> list[timedelta]:
    """Return the overtime added in each of some periods, which must follow one another."""
    since = unit.clock.instant(weeks[0].first) - REACH
    worked, rostered = _worked_and_rostered(unit, since)
    lent: Schedules = defaultdict(list)
    for away, work in _floats(unit.away.all(), since):
        lent[away.person_id].append(work)
    changed = {pk for pk, hours in worked.items() if pk and joined(hours) != joined(rostered[pk])}
    changed |= {pk for pk in lent if pk}
    others = Shift.objects.standing().worked().filter(holder__in=changed, starts_at__gte=since)
    for shift in others.exclude(unit=unit):
        # A float changes nobody's hours, so the hours still count on the home unit.
        worked[shift.holder_id].append(Work.of(shift, shift.workday))
        not_lent = Span.of(shift).without(*lent[shift.holder_id])
        rostered[shift.holder_id] += (Work.of(span, shift.workday) for span in not_lent)

    totals = [NOTHING for _ in weeks]
    for member in unit.memberships.filter(person__in=changed).select_related("unit"):
        now, then = (
            _by_week(member, schedules[member.person_id], weeks) for schedules in (worked, rostered)
        )
        for index in range(len(weeks)):
            totals[index] += max(now[index] - then[index], NOTHING)
    return totals


def _worked_and_rostered(unit: Unit, since: datetime) -> tuple[Schedules, Schedules]:
    """Return each person's hours as they stand now and as they were scheduled.

    A shift that was typed in to be posted counts as scheduled. A shift that was added does not.
    """
    worked: Schedules = defaultdict(list)
    rostered: Schedules = defaultdict(list)
    for listing in unit.listings.filter(starts_at__gte=since).exclude(kind=ON_CALL):
        rostered[listing.person_id].append(Work.of(listing, unit.clock.date_of(listing.starts_at)))
    added = set(unit.events.filter(kind=Kind.SHIFT_ADDED).values_list("shift_id", flat=True))
    standing = [
        (shift, Work.of(shift, shift.workday))
        for shift in unit.shifts.standing().worked().filter(starts_at__gte=since)
    ]
    for shift, work in standing:
        worked[shift.holder_id].append(work)
    lent = [(away.shift, work) for away, work in _floats(unit.away.all(), since)]
    for shift, work in standing + lent:
        if not shift.listing_id and shift.whole_id not in added:
            rostered[shift.listed_for_id].append(work)
    for away, work in _floats(unit.floats_in.all(), since):
        rostered[away.person_id].append(work)
    return worked, rostered


def _floats(away: QuerySet[Away], since: datetime) -> list[tuple[Away, Work]]:
    floats = away.filter(starts_at__gte=since).exclude(to_unit=None).select_related("shift")
    return [
        (absence, Work.of(absence.hours_off, absence.shift.workday))
        for absence in floats
        if absence.hours_off.length
    ]


def _by_week(member: Membership, schedule: list[Work], weeks: Sequence[Period]) -> list[timedelta]:
    policy, clock = Policy.of(member.unit.rules), member.unit.clock
    edges = [*(week.first for week in weeks), weeks[-1].later.first]
    so_far = [[work for work in schedule if work.workday < edge] for edge in edges]
    running = [Timesheet(hours, policy, clock).overtime(on_8_80=member.on_8_80) for hours in so_far]
    return [later - earlier for earlier, later in pairwise(running)]
