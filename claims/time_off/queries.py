"""These queries show how each time-off request would affect staffing, and where it now stands."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import NamedTuple

from claims.records.coverage import shifts_needed
from claims.records.sparing import loss_without
from claims.records.staffing import Staffing
from claims.roster.models import DaysOff, Leave, Shift
from claims.roster.picks import unpublished_picks
from claims.rules.headcount import Stretch, tightest
from claims.rules.needs import Need
from claims.staff.formats.local_time import Span, dates_from
from claims.staff.models import Unit
from claims.staff.viewer import Viewer
from claims.swaps.models import Claim
from claims.time_off.actions import pieces_to_settle
from notifications.database import database_now

KEPT_IN_VIEW = timedelta(days=7)  # after a request's last day


class VacatedShift(NamedTuple):
    """This is a shift that the requester would give up, with the staff who would be left on it."""

    shift: Shift
    left: Stretch  # the tightest count for the shift's role, without the requester
    lacks: list[str]  # qualifications that the unit would lack without the requester


class TightestDay(NamedTuple):
    """This is the requested day with the fewest staff to spare in the requester's role.

    It is useful for dates that have no schedule yet.
    """

    day: date
    role: str
    staff: int
    free: int  # staff who are not on leave, not counting the requester
    needed: int  # shifts; 0 if the unit has set no need
    asked_earlier: int

    @property
    def others_off(self) -> int:
        return self.staff - 1 - self.free


@dataclass(frozen=True)
class RequestImpact:
    asked: DaysOff
    vacated_shifts: list[VacatedShift]
    floated: list[Shift]  # pieces of those workdays on other units, which become open there
    tightest: TightestDay
    works_elsewhere: bool
    kept_shifts: list[Shift]  # on this unit: the night before, or a shift that has begun
    claims: list[Claim]  # the requester's pending claims on this unit for those days
    picks: list[date]  # the days of this unit's sign-up picks that approving would give up


class Queue:
    """The queue has a unit's waiting requests, oldest first.

    Each request is evaluated as if it were the only request to be approved.
    """

    def __init__(self, unit: Unit, now: datetime) -> None:
        self.unit, self.now, self.today = unit, now, unit.clock.date_of(now)
        self.waiting = list(unit.days_off.waiting(self.today).select_related("person"))
        self.needs = [Need.of(stored) for stored in unit.needs]
        self.role_of = dict(unit.memberships.current().values_list("person", "role__name"))

    def weigh(self, requests: Sequence[DaysOff]) -> list[RequestImpact]:
        if not requests:
            return []
        on_leave = defaultdict(set)
        days = self.today, max(asked.last for asked in requests)
        leave = Leave.objects.filter(person__in=self.role_of, day__range=days)
        for person_id, day in leave.values_list("person", "day"):
            on_leave[day].add(person_id)
        weighed = []
        for asked in requests:
            pieces = pieces_to_settle(asked, self.now)
            here = [piece for piece in pieces if piece.unit_id == self.unit.pk]
            floated = [piece for piece in pieces if piece not in here]
            others = asked.overlapping_shifts(self.now).exclude(
                pk__in=[piece.pk for piece in pieces]
            )
            stays = [shift for shift in others if shift.unit_id == self.unit.pk]
            claims = asked.person.claims.pending().filter(posting__unit=self.unit)
            waiting = list(claims.overlapping(asked.hours))
            picks = unpublished_picks().filter(
                person=asked.person, spots__signup__unit=self.unit, spots__day__in=asked.dates
            )
            tightest_day = self._tightest(asked, on_leave)
            weighed.append(
                RequestImpact(
                    asked,
                    self._vacated_shifts(here),
                    floated,
                    tightest_day,
                    len(others) > len(stays),
                    stays,
                    waiting,
                    list(picks.order_by("starts_at").values_list("spots__day", flat=True)),
                )
            )
        return weighed

    def _vacated_shifts(self, shifts: list[Shift]) -> list[VacatedShift]:
        if not shifts:
            return []
        first, last = shifts[0].workday, shifts[-1].workday
        days = (last - first).days + 2  # The last shift may run into another day.
        staffing = Staffing(self.unit, self.now, first, days)
        duties = {duty.pk: duty for duty in staffing.shifts}
        vacated = []
        for shift in shifts:
            if shift.pk not in duties:  # It is not a floor shift, so the count stays as it is.
                vacated.append(VacatedShift(shift, Stretch(*Span.of(shift), 0, 0), []))
                continue
            loss = loss_without(staffing, duties[shift.pk], Span.of(shift))
            count = tightest(loss.role) or Stretch(shift.starts_at, shift.ends_at, 1, 1)
            left = count._replace(scheduled=count.scheduled - 1)
            vacated.append(VacatedShift(shift, left, loss.qualifications))
        return vacated

    def _tightest(self, asked: DaysOff, on_leave: dict[date, set[int]]) -> TightestDay:
        role = self.role_of[asked.person_id]
        peers = {
            person_id for person_id, person_role in self.role_of.items() if person_role == role
        }
        earlier = [
            other for other in self.waiting if other.pk < asked.pk and other.person_id in peers
        ]

        def staffing_on(day: date) -> TightestDay:
            free = len(peers - on_leave[day] - {asked.person_id})
            needed = shifts_needed(self.needs, role, day)
            ahead = sum(other.first <= day <= other.last for other in earlier)
            return TightestDay(day, role, len(peers), free, needed, ahead)

        days = map(staffing_on, dates_from(max(asked.first, self.today), asked.last))
        return min(
            days, key=lambda candidate: candidate.free - candidate.needed - candidate.asked_earlier
        )


def count_waiting(unit: Unit) -> int:
    if not unit.takes_days_off:
        return 0
    return unit.days_off.waiting(unit.clock.date_of(database_now())).count()


def with_outcomes(requests: Sequence[DaysOff], today: date) -> list[tuple[DaysOff, str]]:
    """Pair each request with its outcome. An approval counts only for the leave that remains."""
    approved = [asked for asked in requests if asked.leave_from]
    leave = Leave.objects.filter(
        person__in={asked.person_id for asked in approved},
        day__gte=min((asked.first for asked in approved), default=today),
    )
    stands = set(leave.values_list("unit", "person", "day"))

    def outcome(asked: DaysOff) -> str:
        if asked.status == DaysOff.Status.WAITING:
            return "Pending" if asked.last >= today else "Never answered"
        if not asked.leave_from:
            return "Declined" if asked.status == DaysOff.Status.DECLINED else "Withdrawn"
        days = dates_from(asked.leave_from, asked.last)
        kept = [(asked.unit_id, asked.person_id, day) in stands for day in days]
        if all(kept):
            return "Approved"
        return "Partly canceled" if any(kept) else "Approved, then canceled"

    return [(asked, outcome(asked)) for asked in requests]


def own_time_off_requests(viewer: Viewer, today: date) -> list[tuple[DaysOff, str]]:
    requests = viewer.person.days_off.filter(unit__in=viewer.units_taking_time_off)
    shown = requests.filter(last__gte=today - KEPT_IN_VIEW).exclude(status=DaysOff.Status.WITHDRAWN)
    return with_outcomes(list(shown.select_related("unit").order_by("first", "pk")), today)
