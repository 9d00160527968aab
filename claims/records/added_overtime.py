"""The overtime on the schedule as it stands, beyond what was rostered."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise

from django.db.models import QuerySet

from claims.roster.models import Shift
from claims.rules.overtime import NOTHING, Timesheet
from claims.rules.policy import Policy
from claims.staff.clockface import Span, joined
from claims.staff.events import Kind
from claims.staff.models import Membership, Unit
from claims.swaps.models import Away
from claims.swaps.schedules import REACH

Schedules = dict[int | None, list[Span]]  # by person id


def added_overtime(unit: Unit, weeks: Sequence[datetime]) -> list[timedelta]:
    """One total for each week, given its start. The last includes all the weeks ahead."""
    since = weeks[0] - REACH
    worked, rostered = _worked_and_rostered(unit, since)
    lent: Schedules = defaultdict(list)
    for away, span in _floats(unit.away.all(), since):
        lent[away.person_id].append(span)
    changed = {pk for pk, hers in worked.items() if pk and joined(hers) != joined(rostered[pk])}
    changed |= {pk for pk in lent if pk}
    others = Shift.objects.standing().filter(holder__in=changed, starts_at__gte=since)
    for shift in others.exclude(unit=unit):
        # A float changes nobody's hours, so they go on counting where they came from.
        worked[shift.holder_id].append(Span.of(shift))
        rostered[shift.holder_id] += Span.of(shift).without(*lent[shift.holder_id])

    totals = [NOTHING for _ in weeks]
    for member in unit.memberships.filter(person__in=changed).select_related("unit"):
        now, then = (_by_week(member, one[member.person_id], weeks) for one in (worked, rostered))
        for index in range(len(weeks)):
            totals[index] += max(now[index] - then[index], NOTHING)
    return totals


def _worked_and_rostered(unit: Unit, since: datetime) -> tuple[Schedules, Schedules]:
    """A shift that was typed in to be posted counts as rostered. One that was added does not."""
    worked: Schedules = defaultdict(list)
    rostered: Schedules = defaultdict(list)
    for listing in unit.listings.filter(starts_at__gte=since):
        rostered[listing.person_id].append(Span.of(listing))
    added = set(unit.events.filter(kind=Kind.SHIFT_ADDED).values_list("shift_id", flat=True))
    standing = [(one, Span.of(one)) for one in unit.shifts.standing().filter(starts_at__gte=since)]
    for shift, span in standing:
        worked[shift.holder_id].append(span)
    lent = [(away.shift, span) for away, span in _floats(unit.away.all(), since)]
    for shift, span in standing + lent:
        if not shift.listing_id and shift.whole_id not in added:
            rostered[shift.listed_for_id].append(span)
    for away, span in _floats(unit.floats_in.all(), since):
        rostered[away.person_id].append(span)
    return worked, rostered


def _floats(away: QuerySet[Away], since: datetime) -> list[tuple[Away, Span]]:
    floats = away.filter(starts_at__gte=since).exclude(to_unit=None).select_related("shift")
    return [(one, one.hours_off) for one in floats if one.hours_off.length]


def _by_week(member: Membership, hers: list[Span], weeks: Sequence[datetime]) -> list[timedelta]:
    policy, clock = Policy.of(member.unit.rules), member.unit.clock
    so_far = [[one for one in hers if one.starts_at < start] for start in weeks]
    running = [
        Timesheet(hours, policy, clock).overtime(on_8_80=member.on_8_80)
        for hours in [*so_far, hers]
    ]
    return [later - earlier for earlier, later in pairwise(running)]
