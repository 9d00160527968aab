"""These models store time off, requests for it, and availability."""

from datetime import date, datetime

from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from claims.roster.models.shifts import Shift, ShiftQuerySet
from claims.staff.formats.local_time import Span, dates_from, name_dates
from claims.staff.formats.names import REASON_LENGTH
from claims.staff.models import Person, Unit


class Leave(models.Model):
    """A row records one day of a person's time off. The reason is not stored here."""

    unit = models.ForeignKey(Unit, models.PROTECT, related_name="leave", db_index=False)
    person = models.ForeignKey(Person, models.PROTECT, related_name="leave", db_index=False)
    day = models.DateField()
    from_file = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint("person", "day", "unit", name="leave_once")]


class Wished(models.Model):
    """A row records a person's availability on one date, or on one day of every week."""

    person = models.ForeignKey(Person, models.PROTECT, related_name="wishes", db_index=False)
    day = models.DateField(null=True)
    weekday = models.PositiveSmallIntegerField(null=True)
    days = models.TextField()  # a `Wish`, as is `nights`
    nights = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint("person", "day", name="wish_once_a_date"),
            models.UniqueConstraint("person", "weekday", name="wish_once_a_weekday"),
            models.CheckConstraint(
                name="wish_for_date_or_weekday", condition=Q(day=None) ^ Q(weekday=None)
            ),
        ]


class DaysOffQuerySet(models.QuerySet["DaysOff"]):
    def waiting(self, today: date) -> "DaysOffQuerySet":
        """Return the unanswered requests, oldest first.

        A request lapses when its last day has passed or the nurse has left the unit.
        """
        return self.filter(
            status=DaysOff.Status.WAITING,
            last__gte=today,
            person__memberships__unit=F("unit"),
            person__memberships__left_at=None,
        ).order_by("pk")

    def touching(self, first: date, last: date) -> "DaysOffQuerySet":
        return self.filter(first__lte=last, last__gte=first)


class DaysOff(models.Model):
    """A nurse requests these dates off. Approving the request creates `Leave` rows."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        APPROVED = "approved"
        DECLINED = "declined"
        WITHDRAWN = "withdrawn"

    unit = models.ForeignKey(Unit, models.PROTECT, related_name="days_off", db_index=False)
    person = models.ForeignKey(Person, models.PROTECT, related_name="days_off")
    first = models.DateField()
    last = models.DateField()
    asked_at = models.DateTimeField()
    status = models.TextField(choices=Status, default=Status.WAITING)
    # The note and the reason for declining are private to the nurse and the unit's schedulers, so
    # neither goes in a text or the history.
    note = models.CharField(max_length=REASON_LENGTH, blank=True)
    declined_for = models.CharField(max_length=REASON_LENGTH, blank=True)
    leave_from = models.DateField(null=True)  # later than `first` if the approval came late
    answers_undone = models.PositiveIntegerField(default=0, db_default=0)

    objects = DaysOffQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(name="days_off_by_unit", fields=["unit", "last"])]
        constraints = [
            models.CheckConstraint(name="days_off_in_order", condition=Q(first__lte=F("last")))
        ]

    def __str__(self) -> str:
        return name_dates(self.first, self.last, timezone.localdate())

    @property
    def dates(self) -> list[date]:
        return dates_from(self.first, self.last)

    @property
    def topic(self) -> str:
        return f"days off:{self.pk}"

    def overlapping_shifts(self, now: datetime) -> ShiftQuerySet:
        """Return the nurse's unfinished shifts, on any unit, that overlap these dates.

        That includes a night shift that starts the evening before.
        """
        shifts = Shift.objects.during(*self.hours).filter(holder=self.person_id, ends_at__gt=now)
        return shifts.order_by("starts_at")

    @property
    def hours(self) -> Span:
        return self.unit.clock.whole_days(self.first, self.last)
