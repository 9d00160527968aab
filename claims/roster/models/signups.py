"""These models store self-scheduling: a period's sign-up, its spots, and who picked them."""

from datetime import date, datetime, time

from django.contrib.postgres.constraints import ExclusionConstraint
from django.contrib.postgres.fields import DateRangeField, RangeBoundary, RangeOperators
from django.db import models
from django.db.models import F, Func, Q

from claims.rules.commitments import Commitments, Minimum
from claims.rules.holidays import holidays_between
from claims.rules.needs import Times
from claims.staff.formats.local_time import Span, dates_from, name_dates
from claims.staff.models import Person, Role, Unit


class SignUpQuerySet(models.QuerySet["SignUp"]):
    def touching(self, first: date, last: date) -> "SignUpQuerySet":
        return self.filter(first__lte=last, last__gte=first)

    def unpublished(self, today: date) -> "SignUpQuerySet":
        """Return the periods that are open or being balanced. One that is over is neither."""
        return self.filter(published_at=None, last__gte=today)


class SignUp(models.Model):
    """Staff pick their own shifts for these dates, in groups that take turns."""

    unit = models.ForeignKey(Unit, models.PROTECT, related_name="signups")
    first = models.DateField()
    last = models.DateField()
    opened_at = models.DateTimeField()
    closes_at = models.DateTimeField()
    published_at = models.DateTimeField(null=True)

    groups = models.PositiveSmallIntegerField(default=1)
    first_group = models.PositiveSmallIntegerField(default=0)
    turn = models.DurationField()  # from one group's opening to the next
    minimums = models.JSONField(default=dict)  # shifts that each person owes, by `Minimum`
    # These are the start and end times of the unit's usual shifts when it opened, in ISO format.
    usual_times = models.JSONField(default=list)

    objects = SignUpQuerySet.as_manager()

    class Meta:
        ordering = ["first"]
        constraints = [
            models.CheckConstraint(name="signup_in_order", condition=Q(first__lte=F("last"))),
            ExclusionConstraint(
                name="one_signup_for_each_day",
                expressions=[
                    ("unit", RangeOperators.EQUAL),
                    (
                        Func(
                            "first",
                            "last",
                            RangeBoundary(inclusive_upper=True),
                            function="daterange",
                            output_field=DateRangeField(),
                        ),
                        RangeOperators.OVERLAPS,
                    ),
                ],
            ),
        ]

    def __str__(self) -> str:
        return name_dates(self.first, self.last)

    @property
    def short_name(self) -> str:
        """Format the dates as Mar 14 to Apr 24."""
        return " to ".join(f"{day:%b} {day.day}" for day in sorted({self.first, self.last}))

    @property
    def topic(self) -> str:
        return f"sign-up:{self.pk}"

    @property
    def dates(self) -> list[date]:
        return dates_from(self.first, self.last)

    @property
    def hours(self) -> Span:
        return self.unit.clock.whole_days(self.first, self.last)

    @property
    def commitments(self) -> Commitments:
        minimums = {Minimum(name): count for name, count in self.minimums.items()}
        holidays = holidays_between(self.unit.holidays, self.first, self.last)
        return Commitments(self.first, self.last, minimums, frozenset(holidays))

    @property
    def usual_shifts(self) -> list[Times]:
        return [
            (time.fromisoformat(start), time.fromisoformat(end)) for start, end in self.usual_times
        ]

    @property
    def picks(self) -> models.QuerySet["Pick"]:
        return Pick.objects.filter(spots__signup=self)

    def is_open(self, now: datetime) -> bool:
        return now < self.closes_at

    def turn_of(self, group: int | None) -> int:
        """Return a group's place in the order, from 0. Someone with no group goes with the last."""
        if group is None or group >= self.groups:
            return self.groups - 1
        return (group - self.first_group) % self.groups

    def group_at(self, turn: int) -> int:
        return (self.first_group + turn) % self.groups

    def turn_starts(self, turn: int) -> datetime:
        return self.opened_at + turn * self.turn

    def opens_for(self, group: int | None) -> datetime:
        return self.turn_starts(self.turn_of(group))

    @property
    def extras_at(self) -> datetime:
        """Return when the last group has had its turn, and people may pick beyond their FTE."""
        return self.turn_starts(self.groups)


class Spots(models.Model):
    """A row counts the picks of one role on one crew. Updating it decides who gets the last."""

    signup = models.ForeignKey(SignUp, models.CASCADE, related_name="spots", db_index=False)
    role = models.ForeignKey(Role, models.PROTECT, related_name="+", db_index=False)
    day = models.DateField()
    part = models.PositiveSmallIntegerField()
    picked = models.PositiveSmallIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint("signup", "role", "day", "part", name="spots_once")]


class Pick(models.Model):
    """A pick records what a nurse asked for, whatever then becomes of its draft shift."""

    spots = models.ForeignKey(Spots, models.CASCADE, related_name="picks", db_index=False)
    person = models.ForeignKey(Person, models.PROTECT, related_name="picks")
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField()
    is_moved = models.BooleanField(default=False)  # set when the period is published

    class Meta:
        constraints = [models.UniqueConstraint("spots", "person", name="picked_once")]
