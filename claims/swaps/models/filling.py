"""Filling a vacancy fairly: bids, the record of who was asked, and incentives."""

from decimal import Decimal

from django.db import models

from claims.staff.models import Person, Unit

LABEL_LENGTH = 30


def amount_field() -> "models.DecimalField[Decimal, Decimal]":
    return models.DecimalField(max_digits=7, decimal_places=2, default=Decimal(), db_default=0)


class HandQuerySet(models.QuerySet["Hand"]):
    def up(self) -> "HandQuerySet":
        """Those whose owners are waiting to hear, or have been offered it."""
        return self.filter(status__in=[Hand.Status.RAISED, Hand.Status.OFFERED])

    def could_win(self) -> "HandQuerySet":
        """Those that have neither won nor been lowered."""
        return self.exclude(status__in=[Hand.Status.WON, Hand.Status.DOWN])

    def in_line(self) -> "HandQuerySet":
        """Those that a decision would go to."""
        return self.filter(status__in=[Hand.Status.RAISED, Hand.Status.LOST])


class Hand(models.Model):
    """A bid for a vacancy, and so for its twins. She has one at most among them."""

    class Status(models.TextChoices):
        RAISED = "raised"
        WON = "won"
        LOST = "lost"  # and next in line, should a winner drop out
        OFFERED = "offered"  # it is held for her
        DOWN = "down"

    posting = models.ForeignKey("Posting", models.PROTECT, related_name="hands")
    person = models.ForeignKey(Person, models.PROTECT, related_name="hands")
    raised_at = models.DateTimeField()
    status = models.TextField(choices=Status, default=Status.RAISED)

    objects = HandQuerySet.as_manager()

    @property
    def topic(self) -> str:
        return f"hand:{self.pk}"


class RecordLine(models.Model):
    """Part of who was asked for a posting. It is written as it happens, and never changed."""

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

    CALLS = (What.NO_ANSWER, What.LEFT_A_MESSAGE, What.DECLINED, What.ACCEPTED)
    ANSWERS = (*CALLS, What.RAISED_A_HAND, What.LOWERED_A_HAND)

    posting = models.ForeignKey("Posting", models.PROTECT, related_name="record")
    at = models.DateTimeField()
    what = models.TextField(choices=What)
    person = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+", db_index=False)
    how = models.TextField(blank=True)
    says = models.TextField(blank=True)
    by = models.TextField(blank=True)  # the name of whoever logged or decided it
    # For an order: everyone's id, name, place (null if she was not eligible) and why.
    standings = models.JSONField(null=True)


class Incentive(models.Model):
    """What someone won with some hours. It counts for as long as she holds any of them."""

    unit = models.ForeignKey(Unit, models.PROTECT, related_name="incentives")
    person = models.ForeignKey(Person, models.PROTECT, related_name="+", db_index=False)
    whole_id = models.BigIntegerField()  # of the shift
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField()
    label = models.CharField(max_length=LABEL_LENGTH)
    amount = amount_field()
