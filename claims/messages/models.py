from datetime import datetime

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from claims.staff.models import Person, Unit

MESSAGE_LENGTH = 300


class StaffMessage(models.Model):
    unit_ids = ArrayField(models.BigIntegerField())
    sender = models.ForeignKey(  # null for the operator
        Person, models.PROTECT, null=True, related_name="+", db_index=False
    )
    body = models.CharField(max_length=MESSAGE_LENGTH)
    to = models.TextField()  # as the page names them, such as "Next crew"
    is_urgent = models.BooleanField()
    sent_at = models.DateTimeField()
    expires_at = models.DateTimeField(db_index=True)
    reminded_at = models.DateTimeField(null=True)
    withdrawn_at = models.DateTimeField(null=True)

    @property
    def topic(self) -> str:
        return f"message:{self.pk}"

    @staticmethod
    def id_of(topic: str) -> int:
        return int(topic.removeprefix("message:"))

    def is_live(self, now: datetime) -> bool:
        return not self.withdrawn_at and now < self.expires_at


class ReaderQuerySet(models.QuerySet["Reader"]):
    def on_the_unit(self) -> "ReaderQuerySet":
        """Return the readers who are still on the staff of the unit, or are its guests."""
        belongs = Q(person__memberships__left_at=None) | Q(person__memberships__is_guest=True)
        return self.filter(belongs, person__memberships__unit=models.F("unit"))

    def pinned(self, now: datetime) -> "ReaderQuerySet":
        """Return the readers who have yet to acknowledge a message that is still up."""
        return self.on_the_unit().filter(
            person__is_active=True,
            acknowledged_at=None,
            message__withdrawn_at=None,
            message__expires_at__gt=now,
        )


class Reader(models.Model):
    """A reader is someone whom a message was sent to.

    Merging two records can leave one person with two of these, which are acknowledged together.
    """

    message = models.ForeignKey(StaffMessage, models.CASCADE, related_name="readers")
    person = models.ForeignKey(Person, models.PROTECT, related_name="+")
    unit = models.ForeignKey(Unit, models.PROTECT, related_name="+", db_index=False)
    acknowledged_at = models.DateTimeField(null=True)

    objects = ReaderQuerySet.as_manager()
