"""These queries show a scheduler who owes shifts, who has been moved, and who worked a holiday."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

from claims.planning.grid.sketch import DAY
from claims.roster.models import Pick, Shift, SignUp
from claims.roster.picks import not_kept, picks_by_person
from claims.rules.commitments import Commitments, Progress
from claims.rules.holidays import date_of_holiday, dated_holidays
from claims.signup.participants import participants_in
from claims.signup.schedules import NurseSchedule, schedules_of
from claims.staff.models import Membership, Unit
from claims.swaps.schedules import REACH

MOVES_COUNT_FOR = timedelta(days=365)


class Standing(NamedTuple):
    member: Membership
    progress: Progress
    times_moved: int | None  # None outside a sign-up
    moved_picks: list[Pick]  # in this period


@dataclass
class Tallies:
    """This is how some members stand on some dates, which may be a sign-up's."""

    unit: Unit
    members: list[Membership]
    commitments: Commitments
    signup: SignUp | None
    worked_last_time: dict[date, set[int]] = field(default_factory=dict)
    reach: timedelta = REACH

    @classmethod
    def of(cls, signup: SignUp) -> "Tallies":
        return cls(signup.unit, list(participants_in(signup)), signup.commitments, signup)

    @classmethod
    def on_dates(cls, unit: Unit, members: list[Membership], first: date, last: date) -> "Tallies":
        """Count in the period that has most of these dates, if any, or else on the dates."""
        signups = unit.signups.touching(first, last) if unit.has_signups_on_or_after(first) else ()
        signup = max(
            signups,
            key=lambda period: min(period.last, last) - max(period.first, first),
            default=None,
        )
        commitments = signup.commitments if signup else Commitments(first, last)
        holidays = worked_last_time(unit, first, last)
        return cls(unit, members, commitments, signup, holidays, reach=DAY)  # It runs no rules.

    @cached_property
    def schedules(self) -> dict[int, NurseSchedule]:
        return schedules_of(self.unit, self.members, self.commitments, reach=self.reach)

    @cached_property
    def standings(self) -> dict[int, Standing]:
        signup = self.signup
        moved = _moved_picks(signup, self.schedules) if signup else {}
        earlier = _earlier_moves(signup) if signup else None
        return {
            pk: Standing(
                schedule.member,
                schedule.progress,
                None if earlier is None else earlier[pk] + len(moved.get(pk, ())),
                moved.get(pk, []),
            )
            for pk, schedule in self.schedules.items()
        }

    @property
    def owing(self) -> list[Standing]:
        return [standing for standing in self.standings.values() if standing.progress.owes]

    @cached_property
    def picked(self) -> set[int]:
        """Return the ids of the draft shifts that are just as they were picked."""
        return set(self.unit.draft_shifts.picked().values_list("pk", flat=True))

    @cached_property
    def reasons(self) -> dict[int | None, str]:
        """Return the reason for each proposal, by the id of its step."""
        return dict(self.unit.draft_steps.exclude(reason="").values_list("pk", "reason"))


def _moved_picks(signup: SignUp, schedules: Mapping[int, NurseSchedule]) -> dict[int, list[Pick]]:
    """Return the picks that were moved when it was published, or else that the draft moves."""
    picked = {pk: picks for pk, picks in picks_by_person(signup).items() if pk in schedules}
    if signup.published_at:
        return {pk: [pick for pick in picks if pick.is_moved] for pk, picks in picked.items()}
    return {pk: not_kept(picks, schedules[pk].shifts_here) for pk, picks in picked.items()}


def _earlier_moves(signup: SignUp) -> Counter[int]:
    """Count each person's picks that the unit moved in the year before this period."""
    earlier = Pick.objects.filter(
        is_moved=True,
        spots__signup__unit=signup.unit_id,
        spots__day__gte=signup.first - MOVES_COUNT_FOR,
        spots__day__lt=signup.first,
    )
    return Counter(earlier.values_list("person", flat=True))


def worked_last_time(unit: Unit, first: date, last: date) -> dict[date, set[int]]:
    """For each holiday on these dates, return the ids of the staff who worked it a year before."""
    found: dict[date, set[int]] = {}
    for day, name in dated_holidays(unit.holidays, first, last):
        before = date_of_holiday(name, unit.holidays[name], day.year - 1)
        hours = unit.clock.instant(before), unit.clock.instant(before + timedelta(days=2))
        shifts = Shift.objects.during(*hours).on_the_floor().filter(workday=before)
        own_staff = shifts.filter(holder__memberships__unit=unit)
        found.setdefault(day, set()).update(own_staff.values_list("holder", flat=True))
    return found
