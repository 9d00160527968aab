"""These models support filling vacancies fairly: bids, and who was asked."""

from decimal import Decimal

from django.db import models

from claims.staff.models import Person

LABEL_LENGTH = 30


def amount_field() -> "models.DecimalField[Decimal, Decimal]":
    return models.DecimalField(max_digits=7, decimal_places=2, default=Decimal(), db_default=0)


class BidQuerySet(models.QuerySet["Bid"]):
    def active(self) -> "BidQuerySet":
        """Return the bids that await a decision, or whose bidder has been offered the vacancy."""
        return self.filter(status__in=[Bid.Status.RAISED, Bid.Status.OFFERED])

    def could_win(self) -> "BidQuerySet":
        """Return the bids that have neither won nor been withdrawn."""
        return self.exclude(status__in=[Bid.Status.WON, Bid.Status.DOWN])

    def in_line(self) -> "BidQuerySet":
        """Return the bids that the next decision would choose among."""
        return self.filter(status__in=[Bid.Status.RAISED, Bid.Status.LOST])


class Bid(models.Model):
    """A bid is for a vacancy and all its twins. A nurse has at most one bid in such a group."""

    class Status(models.TextChoices):
        RAISED = "raised"
        WON = "won"
        LOST = "lost"  # but still in line, in case a winner drops out
        OFFERED = "offered"  # the vacancy is held for this bidder
        DOWN = "down"

    posting = models.ForeignKey("Posting", models.PROTECT, related_name="bids")
    person = models.ForeignKey(Person, models.PROTECT, related_name="bids")
    raised_at = models.DateTimeField()
    status = models.TextField(choices=Status, default=Status.RAISED)

    objects = BidQuerySet.as_manager()

    class Meta:
        db_table = "claims_hand"

    @property
    def topic(self) -> str:
        return f"hand:{self.pk}"


class RecordLine(models.Model):
    """Each line records a step in filling a posting, as it happens. A line is never changed."""

    class What(models.TextChoices):
        ORDER = "order"
        PASSED_OVER = "passed over"
        NO_ANSWER = "no answer"
        LEFT_A_MESSAGE = "left a message"
        DECLINED = "declined"
        ACCEPTED = "accepted"
        RAISED_A_HAND = "raised a hand"
        LOWERED_A_HAND = "lowered a hand"
        AWARDED = "awarded"
        NOT_CHOSEN = "not chosen"
        HELD_FOR = "held for"
        UNDONE = "undone"  # the shift was given to this person by mistake

    CALLS = (What.NO_ANSWER, What.LEFT_A_MESSAGE, What.DECLINED, What.ACCEPTED)
    ANSWERS = (*CALLS, What.RAISED_A_HAND, What.LOWERED_A_HAND, What.UNDONE)

    posting = models.ForeignKey("Posting", models.PROTECT, related_name="record")
    at = models.DateTimeField()
    what = models.TextField(choices=What)
    person = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+", db_index=False)
    how = models.TextField(blank=True)
    says = models.TextField(blank=True)
    by = models.TextField(blank=True)  # the name of whoever logged or decided this step
    # An ORDER line lists each person's id, name, place (null if not eligible) and the reason.
    standings = models.JSONField(null=True)
