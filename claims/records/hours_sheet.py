"""The hours sheet totals each person's hours on a unit. docs/hours.md defines its columns."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from claims.records.absences import Absence, low_census_hours, sick_hours
from claims.records.export import Writable, as_text
from claims.records.periods import Period
from claims.roster.directory import ids_of_guests
from claims.roster.models import Shift
from claims.rules.kinds import FLOOR, ON_CALL, ShiftKind
from claims.rules.overtime import (
    NOTHING,
    PAY_PERIOD,
    overtime_in,
    paid_parts,
    unpaid_break,
)
from claims.rules.policy import Policy
from claims.staff.changes import as_of_one_moment
from claims.staff.events import Kind
from claims.staff.formats.local_time import Hours, Span, joined
from claims.staff.merged import kept_ids
from claims.staff.models import Membership, Unit
from claims.swaps.filling.incentives import standing_incentives
from claims.swaps.models import Away

DAY, HOUR = timedelta(days=1), timedelta(hours=1)
FIGURES = [
    *("floor", "orientation", "class", "on_call", "overtime", "picked_up"),
    *("sick", "low_census", "time_off_days", "incentives"),
]
REASONS_FOR_ABSENCE = {"sick", "low_census", "time_off_days"}


@dataclass
class Totals:
    by_kind: dict[str, timedelta] = field(default_factory=lambda: dict.fromkeys(ShiftKind, NOTHING))
    overtime: timedelta = NOTHING
    picked_up: timedelta = NOTHING
    sick: timedelta = NOTHING
    low_census: timedelta = NOTHING
    time_off_days: int = 0
    incentives: Decimal = Decimal()
    sick_days: set[date] = field(default_factory=set)

    @property
    def figures(self) -> dict[str, Decimal]:
        """Return the value of each of `FIGURES`, with hours to two decimal places."""
        lengths = [
            *self.by_kind.values(),
            self.overtime,
            self.picked_up,
            self.sick,
            self.low_census,
        ]
        hours = [round(Decimal(length / HOUR), 2) for length in lengths]
        values = [*hours, Decimal(self.time_off_days), round(self.incentives, 2)]
        return dict(zip(FIGURES, values, strict=True))


class HoursRow(NamedTuple):
    member: Membership
    employee_id: str
    totals: Totals


@as_of_one_moment()
def hours_sheet(unit: Unit, period: Period, *, with_reasons: bool = True) -> list[HoursRow]:
    """Return a row for everyone on the staff, and for anyone else who has hours in the period.

    Without `with_reasons`, no absence is counted.
    """
    members = list(unit.memberships.with_details().order_by("person__name", "pk"))
    sheet = _Sheet(unit, period, members)
    sheet.add_shifts()
    sheet.add_incentives()
    if with_reasons:
        sheet.add_absences()
    guest_ids = ids_of_guests(unit, (member.employee_id for member in members))
    return [
        HoursRow(member, member.employee_id or guest_ids.get(member.person_id, ""), totals)
        for member in members
        if (totals := sheet.totals[member.person_id]) != Totals() or not member.left_at
    ]


def write_hours(unit: Unit, period: Period, out: Writable, *, with_reasons: bool = True) -> None:
    """Write the sheet as CSV. The columns that give a reason for an absence may be left empty."""
    rows = hours_sheet(unit, period, with_reasons=with_reasons)
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["name", "employee_id", "role", *FIGURES])
    for member, employee_id, totals in rows:
        figures = (
            value if with_reasons or name not in REASONS_FOR_ABSENCE else ""
            for name, value in totals.figures.items()
        )
        who = member.person.name, employee_id, member.role.name
        writer.writerow([*map(as_text, who), *figures])


class _Sheet:
    """This class adds up everyone's totals, in a number of queries that does not grow."""

    def __init__(self, unit: Unit, period: Period, members: Sequence[Membership]) -> None:
        self.unit, self.period, self.clock = unit, period, unit.clock
        self.members = {member.person_id: member for member in members}
        self.policy, self.window = Policy.of(unit.rules), period.around(unit.clock)
        self.origin = self.policy.workweek_origin.date()
        self.totals: dict[int, Totals] = defaultdict(Totals)
        # Overtime depends on the hours that came earlier in the pay period, on any unit.
        shifts = Shift.objects.during(self.window.starts_at - PAY_PERIOD, self.window.ends_at)
        self.worked: dict[int, list[Shift]] = defaultdict(list)
        self.on_call: dict[int, list[Shift]] = defaultdict(list)
        for shift in shifts.filter(holder__in=list(self.members)):
            by_person = self.on_call if shift.kind == ON_CALL else self.worked
            by_person[shift.holder_id or 0].append(shift)

    def add_shifts(self) -> None:
        pickups = _Pickups(self.unit, self.members, self.window)
        without_breaks = Policy.of({**self.unit.rules, "unpaid_break_minutes": 0})
        for person_id, member in self.members.items():
            totals = self.totals[person_id]
            for shift, day, paid in paid_parts(self.on_call[person_id], without_breaks, self.clock):
                if self._counts(shift, day):
                    totals.by_kind[ON_CALL] += paid
            for shift, day, paid, overtime in self._paid_in_order(member):
                if self._counts(shift, day):
                    totals.by_kind[shift.kind] += paid
                    totals.overtime += overtime
                    totals.picked_up += paid * pickups.share_of(shift)

    def add_incentives(self) -> None:
        for share in standing_incentives(self.window.starts_at, self.unit):
            parts = paid_parts(self.worked[share.person_id], self.policy, self.clock)
            days = (day for shift, day, _ in parts if Span.of(shift).covers(share))
            day = self._date(next(days, (self.clock.date_of(share.starts_at) - self.origin).days))
            if self.period.includes(day):
                self.totals[share.person_id].incentives += share.amount

    def add_absences(self) -> None:
        for absence in self._in_period(sick_hours(self.unit, self.window)):
            totals = self.totals[absence.person_id]
            totals.sick_days.add(absence.workday)
            totals.sick += NOTHING if absence.is_on_call else self._pay_lost_in(absence)
        for absence in self._in_period(low_census_hours(self.unit, self.window.starts_at)):
            self.totals[absence.person_id].low_census += self._pay_lost_in(absence)
        days_off = self.unit.leave.filter(day__range=self.period)
        for person_id, day in days_off.values_list("person", "day"):
            # A sick call marks its day as time off, and is counted in hours instead.
            self.totals[person_id].time_off_days += day not in self.totals[person_id].sick_days

    def _paid_in_order(
        self, member: Membership
    ) -> Iterator[tuple[Shift, int, timedelta, timedelta]]:
        """Yield each shift's paid hours on each workday, and the overtime that those add."""
        net: dict[tuple[Shift, int], timedelta] = defaultdict(timedelta)
        for shift, day, paid in paid_parts(self.worked[member.person_id], self.policy, self.clock):
            net[shift, day] += paid
        by_pay_period: dict[int, dict[int, timedelta]] = defaultdict(lambda: defaultdict(timedelta))
        for (shift, day), paid in net.items():
            so_far = by_pay_period[day // PAY_PERIOD.days]
            before = overtime_in(so_far, self.policy, on_8_80=member.on_8_80)
            so_far[day] += paid
            after = overtime_in(so_far, self.policy, on_8_80=member.on_8_80)
            yield shift, day, paid, after - before

    def _pay_lost_in(self, absence: Absence) -> timedelta:
        """Return the hours that an absence would have added, so that no break is taken twice."""
        worked = [
            shift
            for shift in self.worked[absence.person_id]
            if shift.starts_at <= absence.ends_at and absence.starts_at <= shift.ends_at
        ]
        return self._paid([*worked, absence]) - self._paid(worked)

    def _paid(self, spans: Iterable[Hours]) -> timedelta:
        stretches = joined(spans)
        return sum((span.length - unpaid_break(span, self.policy) for span in stretches), NOTHING)

    def _counts(self, shift: Shift, day: int) -> bool:
        return shift.unit_id == self.unit.pk and self.period.includes(self._date(day))

    def _date(self, day: int) -> date:
        return self.origin + day * DAY

    def _in_period(self, absences: Iterable[Absence]) -> list[Absence]:
        return [absence for absence in absences if self.period.includes(absence.workday)]


class _Pickups:
    """Floor hours are picked up if they were someone else's or open, and came on top of one's own.

    So a trade is not a pickup. Neither is an open shift that was filled by a float, or by a nurse
    who came back from low census.
    """

    def __init__(self, unit: Unit, people: Iterable[int], window: Span) -> None:
        trades = unit.events.not_undone().filter(kind__in=[Kind.TRADED, Kind.TRADE_RECORDED])
        merged = kept_ids()
        self._traded = {
            (merged.get(person_id) or person_id, shift_id)
            for first, others, *parties in trades.values_list(
                "shift_id", "other_shift_ids", "giver", "taker"
            )
            for shift_id in [first, *others]
            for person_id in parties
        }
        self._away: dict[int | None, list[Away]] = defaultdict(list)
        away = Away.objects.overlapping(window).filter(person__in=list(people))
        for absence in away.select_related("shift"):
            self._away[absence.person_id].append(absence)

    def share_of(self, shift: Shift) -> float:
        person_id, hours = shift.holder_id, Span.of(shift)
        is_traded = {(person_id, shift.pk), (person_id, shift.whole_id)} & self._traded
        if shift.kind != FLOOR or shift.listed_for_id == person_id or is_traded:
            return 0
        own = (away for away in self._away[person_id] if away.shift.whole_id != shift.whole_id)
        return sum((span.length for span in hours.without(*own)), NOTHING) / hours.length
