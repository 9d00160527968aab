"""Floats and low census."""

from datetime import datetime

from django.contrib.postgres.fields import DateTimeRangeField
from django.db import models
from django.db.models import Q

from claims.roster.models import Shift
from claims.staff.formats.local_time import Hours, Span
from claims.staff.models import Person, Unit


class AwayQuerySet(models.QuerySet["Away"]):
    def in_force(self, now: datetime) -> "AwayQuerySet":
        return self.filter(back_at=None, ends_at__gt=now)

    def overlapping(self, hours: Hours) -> "AwayQuerySet":
        return self.filter(starts_at__lt=hours.ends_at, ends_at__gt=hours.starts_at)

    def with_her_work(self, now: datetime) -> "AwayQuerySet":
        """Adds `is_working`, if she has a shift in the hours left, and `is_there`, if on `to_unit`.

        A float can fall sick there, and someone sent home can be given another shift.
        """
        hers = Shift.objects.standing().filter(
            holder=models.OuterRef("person"),
            starts_at__lt=models.OuterRef("ends_at"),
            ends_at__gt=models.OuterRef("starts_at"),
        )
        ahead = hers.filter(ends_at__gt=now)
        marked: AwayQuerySet = self.annotate(
            is_working=models.Exists(ahead),
            is_there=models.Exists(ahead.filter(unit=models.OuterRef("to_unit"))),
        )
        return marked

    def idle(self, now: datetime) -> "AwayQuerySet":
        """Sent home, and with no other work then."""
        return self.with_her_work(now).filter(Q(to_unit=None, is_working=False))


class Away(models.Model):
    """Hours that were hers on a unit, and came off its roster: for a float, or for low census."""

    unit = models.ForeignKey(Unit, models.PROTECT, related_name="away", db_index=False)
    person = models.ForeignKey(Person, models.PROTECT, related_name="away")
    shift = models.ForeignKey(Shift, models.PROTECT, related_name="+")  # cancelled meanwhile
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField()
    back_at = models.DateTimeField(null=True)  # from when they are hers again
    standby = models.BooleanField(default=False)

    to_unit = models.ForeignKey(Unit, models.PROTECT, null=True, related_name="floats_in")
    to_shift = models.ForeignKey(Shift, models.PROTECT, null=True, related_name="+")
    filled = DateTimeRangeField(null=True)  # those of its hours that were a vacancy there

    objects = AwayQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(name="away_by_unit", fields=["unit", "ends_at"])]

    @property
    def hours_off(self) -> Span:
        """Up to when she came back."""
        return Span(self.starts_at, self.back_at or self.ends_at)


class Volunteer(models.Model):
    """She would go home from this shift, if the unit had too many."""

    person = models.ForeignKey(Person, models.PROTECT, related_name="+", db_index=False)
    whole_id = models.BigIntegerField(db_index=True)  # of the shift
