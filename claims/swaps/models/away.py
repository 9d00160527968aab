"""These models record floats and low census."""

from datetime import datetime

from django.db import models
from django.db.models import Q

from claims.roster.models import Shift
from claims.staff.formats.local_time import Hours, Span
from claims.staff.models import Event, Person, Unit


class AwayQuerySet(models.QuerySet["Away"]):
    def in_force(self, now: datetime) -> "AwayQuerySet":
        return self.filter(back_at=None, ends_at__gt=now)

    def overlapping(self, hours: Hours) -> "AwayQuerySet":
        return self.filter(starts_at__lt=hours.ends_at, ends_at__gt=hours.starts_at)

    def with_work_status(self, now: datetime) -> "AwayQuerySet":
        """Annotate each row with whether the person works in the hours that remain.

        `is_working` is true for a shift on any unit, and `is_there` for a shift on `to_unit`. A
        nurse who floats can call in sick there, and a nurse who was sent home can be given another
        shift.
        """
        shifts = (
            Shift.objects.standing()
            .worked()
            .filter(
                holder=models.OuterRef("person"),
                starts_at__lt=models.OuterRef("ends_at"),
                ends_at__gt=models.OuterRef("starts_at"),
            )
        )
        remaining = shifts.filter(ends_at__gt=now)
        annotated: AwayQuerySet = self.annotate(
            is_working=models.Exists(remaining),
            is_there=models.Exists(remaining.filter(unit=models.OuterRef("to_unit"))),
        )
        return annotated

    def idle(self, now: datetime) -> "AwayQuerySet":
        """Return the rows of people who were sent home and have no other work in those hours."""
        idle = Q(to_unit=None, is_working=False, person__is_active=True)
        return self.with_work_status(now).filter(idle)


class Away(models.Model):
    """A nurse's hours came off a unit's schedule, because of a float or low census."""

    unit = models.ForeignKey(Unit, models.PROTECT, related_name="away", db_index=False)
    person = models.ForeignKey(Person, models.PROTECT, related_name="away")
    shift = models.ForeignKey(Shift, models.PROTECT, related_name="+")  # or another piece of it
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField()
    back_at = models.DateTimeField(null=True)  # when the nurse has the hours back
    event = models.ForeignKey(Event, models.PROTECT, null=True, related_name="+")  # of leaving

    to_unit = models.ForeignKey(Unit, models.PROTECT, null=True, related_name="floats_in")
    to_shift = models.ForeignKey(Shift, models.PROTECT, null=True, related_name="+")

    objects = AwayQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(name="away_by_unit", fields=["unit", "ends_at"]),
            models.Index(name="away_in_force", fields=["ends_at"], condition=Q(back_at=None)),
        ]

    def could_fill(self, open_hours: Hours, unit: Unit) -> bool:
        """Say whether these hours are in the time away, and are not only the next crew's."""
        return Span.of(self).overlaps_beyond(unit.handover, open_hours)

    @property
    def hours_off(self) -> Span:
        """Return the hours away, which end early if the nurse came back."""
        return Span(self.starts_at, self.back_at or self.ends_at)


class Volunteer(models.Model):
    """A nurse is willing to go home from a shift if the unit is overstaffed."""

    person = models.ForeignKey(Person, models.PROTECT, related_name="+", db_index=False)
    whole_id = models.BigIntegerField(db_index=True)  # of the shift
