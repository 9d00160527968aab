"""Requests for days off: what each would leave the unit with, and how each now stands."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import NamedTuple

from claims.records.coverage import Coverage, duties_of
from claims.records.crews import Crew
from claims.roster.models import DaysOff, Leave, Shift
from claims.rules.needs import Need
from claims.staff.formats.local_time import dates_from
from claims.staff.models import Unit
from claims.staff.viewer import Viewer
from claims.swaps.models import Claim
from claims.time_off.actions import shifts_to_settle
from notifications.database import database_now

DAY = timedelta(days=1)
KEPT_IN_VIEW = timedelta(days=7)  # after its last day


class Hole(NamedTuple):
    """One of her shifts, and who would be left on it."""

    shift: Shift
    of_her_role: Crew
    lacks: list[str]  # qualifications that would go with her


class TightestDay(NamedTuple):
    """The day with the fewest of her role to spare. It serves for dates not yet rostered."""

    day: date
    role: str
    staff: int
    free: int  # not on leave, were she off too
    needed: int  # shifts; 0 if the unit has set no need
    asked_earlier: int


@dataclass(frozen=True)
class Weighed:
    asked: DaysOff
    holes: list[Hole]
    tightest: TightestDay
    works_elsewhere: bool
    stays_hers: list[Shift]  # here: the night before, or one that has begun
    claims: list[Claim]  # hers for those days, here, that wait for approval


class Queue:
    """A unit's waiting requests, in the order made. Each is weighed as if it alone were granted."""

    def __init__(self, unit: Unit, now: datetime) -> None:
        self.unit, self.now, self.today = unit, now, unit.clock.date_of(now)
        self.waiting = list(unit.days_off.waiting(self.today).select_related("person"))
        self.needs = [Need.of(stored) for stored in unit.needs]
        self.role_of = dict(unit.memberships.current().values_list("person", "role__name"))

    def weigh(self, some: Sequence[DaysOff]) -> list[Weighed]:
        if not some:
            return []
        on_leave = defaultdict(set)
        days = self.today, max(one.last for one in some)
        leave = Leave.objects.filter(person__in=self.role_of, day__range=days)
        for person_id, day in leave.values_list("person", "day"):
            on_leave[day].add(person_id)
        weighed = []
        for asked in some:
            holes = self._holes(list(shifts_to_settle(asked, self.now).select_related("role")))
            others = asked.her_shifts(self.now).exclude(pk__in=[one.shift.pk for one in holes])
            stays = [one for one in others if one.unit_id == self.unit.pk]
            claims = asked.person.claims.pending().filter(posting__unit=self.unit)
            waiting = list(claims.overlapping(asked.hours))
            tightest = self._tightest(asked, on_leave)
            weighed.append(
                Weighed(asked, holes, tightest, len(others) > len(stays), stays, waiting)
            )
        return weighed

    def _holes(self, shifts: list[Shift]) -> list[Hole]:
        if not shifts:
            return []
        unit, clock, ids = self.unit, self.unit.clock, {shift.pk for shift in shifts}
        first = clock.date_of(shifts[0].starts_at) - DAY
        days = (clock.date_of(shifts[-1].starts_at) - first).days + 2
        start, end = clock.instant(first), clock.instant(first + (days + 1) * DAY)
        duties = duties_of(unit, self.now, start, end)
        vacated = [one._replace(holder_id=None) if one.pk in ids else one for one in duties]
        before, after = (
            {
                duty.pk: crew
                for crew in Coverage(unit, self.now, first, days, planned=planned).crews.values()
                for duty in crew.shifts
            }
            for planned in (duties, vacated)
        )
        return [
            Hole(
                shift,
                dict(after[shift.pk].by_role)[shift.role.name],
                [one for one in after[shift.pk].lacks if one not in before[shift.pk].lacks],
            )
            for shift in shifts
        ]

    def _tightest(self, asked: DaysOff, on_leave: dict[date, set[int]]) -> TightestDay:
        role = self.role_of[asked.person_id]
        peers = {person_id for person_id, its in self.role_of.items() if its == role}
        earlier = [one for one in self.waiting if one.pk < asked.pk and one.person_id in peers]

        def on(day: date) -> TightestDay:
            free = len(peers - on_leave[day] - {asked.person_id})
            needed = sum(
                one.count for one in self.needs if one.role == role and one.applies_on(day)
            )
            ahead = sum(one.first <= day <= one.last for one in earlier)
            return TightestDay(day, role, len(peers), free, needed, ahead)

        days = map(on, dates_from(max(asked.first, self.today), asked.last))
        return min(days, key=lambda one: one.free - one.needed - one.asked_earlier)


def count_waiting(unit: Unit) -> int:
    if not unit.takes_days_off:
        return 0
    return unit.days_off.waiting(unit.clock.date_of(database_now())).count()


def with_outcomes(requests: Sequence[DaysOff], today: date) -> list[tuple[DaysOff, str]]:
    """An approval is only as good as the leave that still stands."""
    approved = [one for one in requests if one.leave_from]
    leave = Leave.objects.filter(
        person__in={one.person_id for one in approved},
        day__gte=min((one.first for one in approved), default=today),
    )
    stands = set(leave.values_list("unit", "person", "day"))

    def outcome(asked: DaysOff) -> str:
        if asked.status == DaysOff.Status.WAITING:
            return "Waiting" if asked.last >= today else "Never answered"
        if not asked.leave_from:
            return "Declined" if asked.status == DaysOff.Status.DECLINED else "Withdrawn"
        days = dates_from(asked.leave_from, asked.last)
        kept = [(asked.unit_id, asked.person_id, day) in stands for day in days]
        return (
            "Approved" if all(kept) else "Partly removed" if any(kept) else "Approved, then removed"
        )

    return [(one, outcome(one)) for one in requests]


def her_requests(viewer: Viewer, today: date) -> list[tuple[DaysOff, str]]:
    hers = viewer.person.days_off.filter(unit__in=viewer.units_taking_time_off)
    shown = hers.filter(last__gte=today - KEPT_IN_VIEW).exclude(status=DaysOff.Status.WITHDRAWN)
    return with_outcomes(list(shown.select_related("unit").order_by("first", "pk")), today)
