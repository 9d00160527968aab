from datetime import datetime

from django.db import models
from django.db.models import Q

from notifications.models import Message
from shiftswap.roster.models import Shift
from shiftswap.staff.models import Person, Unit

NOTE_LENGTH = 200


class PostingQuerySet(models.QuerySet["Posting"]):
    def claimable(self, now: datetime) -> "PostingQuerySet":
        """The deadline decides, whether or not the expiry timer has run."""
        return self.filter(status=Posting.Status.OPEN, closes_at__gt=now)

    def with_details(self) -> "PostingQuerySet":
        return self.select_related("shift__role", "shift__holder", "giver")


class Posting(models.Model):
    """A shift on offer. Until someone wins it, the shift stays where it is."""

    class Status(models.TextChoices):
        OPEN = "open"
        CLAIMED = "claimed"
        WITHDRAWN = "withdrawn"
        EXPIRED = "expired"

    number = models.BigAutoField(primary_key=True)  # as in TAKE 482
    unit = models.ForeignKey(Unit, models.PROTECT, related_name="postings", db_index=False)
    shift = models.ForeignKey(Shift, models.PROTECT, related_name="postings")
    giver = models.ForeignKey(  # null for a vacancy
        Person, models.PROTECT, null=True, related_name="+", db_index=False
    )
    posted_by = models.ForeignKey(
        Person, models.PROTECT, null=True, related_name="+", db_index=False
    )
    note = models.CharField(max_length=NOTE_LENGTH, blank=True)
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField()
    closes_at = models.DateTimeField()

    status = models.TextField(choices=Status, default=Status.OPEN)
    posted_at = models.DateTimeField()
    reopened_at = models.DateTimeField(null=True)
    # Timers carry these counts, so that one from an earlier opening or wave does nothing.
    opening = models.PositiveIntegerField(default=1)
    wave = models.PositiveIntegerField(default=1)

    objects = PostingQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint("shift", condition=Q(status="open"), name="one_live_posting")
        ]
        indexes = [models.Index(name="posting_by_unit", fields=["unit", "ends_at"])]

    @property
    def topic(self) -> str:
        return f"posting:{self.number}"

    def status_at(self, now: datetime) -> str:
        overdue = self.status == self.Status.OPEN and now >= self.closes_at
        return self.Status.EXPIRED if overdue else self.status


class Claim(models.Model):
    """A win. Losing a race leaves no row."""

    class Status(models.TextChoices):
        HELD = "held"
        UNDONE = "undone"

    posting = models.ForeignKey(Posting, models.PROTECT, related_name="claims")
    taker = models.ForeignKey(Person, models.PROTECT, related_name="claims", db_index=False)
    status = models.TextField(choices=Status, default=Status.HELD)
    asked_at = models.DateTimeField()  # before made_at if her reply was found late
    made_at = models.DateTimeField()
    undo_until = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint("posting", condition=Q(status="held"), name="one_winner")
        ]
        indexes = [models.Index(name="claim_by_taker", fields=["taker", "undo_until"])]


class Offer(models.Model):
    """A posting was texted to someone."""

    posting = models.ForeignKey(Posting, models.PROTECT, related_name="offers")
    person = models.ForeignKey(Person, models.PROTECT, related_name="+", db_index=False)
    message = models.OneToOneField(Message, models.CASCADE, related_name="+")
    at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(name="offer_by_person", fields=["person", "at"])]
