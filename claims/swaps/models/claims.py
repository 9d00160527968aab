"""These models record who won a posting, and the trades that may become a win."""

from datetime import datetime, timedelta

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from claims.roster.models import Shift
from claims.staff.formats.local_time import Hours
from claims.staff.models import Person
from claims.swaps.models.filling import LABEL_LENGTH, amount_field
from claims.swaps.models.postings import Posting
from notifications.database import fetch_rows

STANDING = ["pending", "held"]  # the statuses of a claim that still stands


def undoable(now: datetime) -> Q:
    """Match the completed claims that their takers can still undo."""
    return Q(status=Claim.Status.COMPLETED, undo_until__gt=now, moved_on=False)


class ClaimQuerySet(models.QuerySet["Claim"]):
    def pending(self) -> "ClaimQuerySet":
        return self.filter(status=Claim.Status.PENDING)

    def involving(self, shift: Shift) -> "ClaimQuerySet":
        """Return the claims on this shift, and the trades that give it in return."""
        return self.filter(Q(posting__shift=shift) | Q(in_return=shift))

    def overlapping(self, hours: Hours) -> "ClaimQuerySet":
        return self.filter(starts_at__lt=hours.ends_at, ends_at__gt=hours.starts_at)

    def with_details(self) -> "ClaimQuerySet":
        return self.select_related(
            "taker",
            "posting__giver",
            "posting__shift__role",
            "posting__shift__holder",
            "in_return__role",
        )


class Claim(models.Model):
    """A claim records who won a posting. Losing a race leaves no row."""

    class Status(models.TextChoices):
        PENDING = "pending"
        COMPLETED = "held", "Held"  # completed: the hours moved to the taker
        UNDONE = "undone"  # or, while it was pending, retracted
        DENIED = "denied"
        LAPSED = "lapsed"  # nobody decided in time
        CLOSED = "closed"  # the shift changed while it was pending

    posting = models.ForeignKey(Posting, models.PROTECT, related_name="claims")
    taker = models.ForeignKey(Person, models.PROTECT, related_name="claims", db_index=False)
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField()
    in_return = models.ForeignKey(Shift, models.PROTECT, null=True, related_name="+")  # a trade
    status = models.TextField(choices=Status)
    asked_at = models.DateTimeField()  # before `made_at` if the reply was found late
    made_at = models.DateTimeField()

    request_number = models.BigIntegerField(null=True, unique=True)  # as in APPROVE 517
    flagged_for = ArrayField(models.TextField(), default=list)  # the reasons, as they were texted
    lapses_at = models.DateTimeField(null=True)
    denied_for = models.TextField(blank=True, db_default="")  # the reason that its taker was given

    undo_until = models.DateTimeField(null=True)
    moved_on = models.BooleanField(default=False)  # its hours have changed since, so no undo
    overtime = models.DurationField(default=timedelta())  # added by the completed claim
    by_bid = models.BooleanField(default=False, db_default=False)
    # This is the share of the incentive for these hours, as it was when the taker won.
    incentive_label = models.CharField(max_length=LABEL_LENGTH, default="", db_default="")
    incentive_amount = amount_field()

    objects = ClaimQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint("posting", condition=Q(status__in=STANDING), name="one_winner")
        ]
        indexes = [
            models.Index(name="claim_by_taker", fields=["taker", "undo_until"]),
            models.Index(name="claim_pending", fields=["taker"], condition=Q(status="pending")),
        ]

    @property
    def kind(self) -> str:
        return self.posting.kind

    @property
    def parties(self) -> set[int | None]:
        return {self.taker_id, self.posting.giver_id}


class TradeQuerySet(models.QuerySet["Trade"]):
    def proposed(self) -> "TradeQuerySet":
        return self.filter(status=Trade.Status.PROPOSED)

    def involving(self, person: Person) -> "TradeQuerySet":
        return self.filter(Q(proposer=person) | Q(asked=person))

    def with_details(self) -> "TradeQuerySet":
        return self.select_related("mine__role", "theirs__role", "proposer", "asked", "posting")


class Trade(models.Model):
    """A trade is a proposal. Once accepted, it becomes a claim with a shift in return."""

    class Status(models.TextChoices):
        PROPOSED = "proposed"
        AGREED = "agreed"
        DECLINED = "declined"
        WITHDRAWN = "withdrawn"
        CLOSED = "closed"  # one of the two shifts is no longer available

    posting = models.ForeignKey(Posting, models.PROTECT, related_name="trades")  # of either shift
    proposer = models.ForeignKey(Person, models.PROTECT, related_name="+")
    mine = models.ForeignKey(Shift, models.PROTECT, related_name="+")  # the proposer's
    asked = models.ForeignKey(Person, models.PROTECT, related_name="+")
    theirs = models.ForeignKey(Shift, models.PROTECT, related_name="+")  # the asked colleague's
    status = models.TextField(choices=Status, default=Status.PROPOSED)

    objects = TradeQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "mine", "theirs", condition=Q(status="proposed"), name="trade_proposed_once"
            )
        ]

    @property
    def topic(self) -> str:
        return f"trade:{self.pk}"


def next_number() -> int:
    """Return a number for a request, from the postings' sequence so that no number is ambiguous."""
    return int(
        fetch_rows("SELECT nextval(pg_get_serial_sequence('claims_posting', 'number'))")[0][0]
    )
