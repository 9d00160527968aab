"""These models record the hours on offer, who was told about them, and who won them."""

from datetime import datetime, timedelta

from django.contrib.postgres.constraints import ExclusionConstraint
from django.contrib.postgres.fields import ArrayField, RangeOperators
from django.db import connection, models
from django.db.models import F, Q

from claims.roster.models import Shift, period
from claims.rules.filling import SICK_CALL_URGENT_WITHIN, URGENT_WITHIN
from claims.staff.formats.local_time import Hours
from claims.staff.models import Person, Unit
from claims.swaps.models.filling import LABEL_LENGTH, Bid, BidQuerySet, RecordLine, amount_field

NOTE_LENGTH = 200
LIVE = ["open", "pending"]
STANDING = ["pending", "held"]  # the statuses of a claim that still stands


class PostingQuerySet(models.QuerySet["Posting"]):
    def claimable(self, now: datetime) -> "PostingQuerySet":
        """Return open postings whose deadline is still ahead, without relying on the timer."""
        return self.filter(status=Posting.Status.OPEN, closes_at__gt=now)

    def live(self) -> "PostingQuerySet":
        return self.filter(status__in=LIVE)

    def overlapping(self, hours: Hours) -> "PostingQuerySet":
        return self.filter(starts_at__lt=hours.ends_at, ends_at__gt=hours.starts_at)

    def in_families_of(self, *postings: "Posting") -> "PostingQuerySet":
        """Return these postings and all others that descend from the same original postings."""
        numbers = {posting.first_number for posting in postings}
        return self.filter(Q(pk__in=numbers) | Q(rest_of__in=numbers))

    def with_details(self) -> "PostingQuerySet":
        return self.select_related("shift__role", "shift__holder", "giver")


class PostedManager(models.Manager["Posting"]):
    """This manager hides postings that only carry a direct trade, since those are private."""

    def get_queryset(self) -> models.QuerySet["Posting"]:
        return super().get_queryset().exclude(offered_to=[])


PostingManager = PostedManager.from_queryset(PostingQuerySet)


class Posting(models.Model):
    """A posting offers some hours of a shift. The shift does not move until someone wins them."""

    class Status(models.TextChoices):
        OPEN = "open"
        PENDING = "pending"  # won, and waiting for approval
        CLAIMED = "claimed"
        FILLED = "filled"  # a charge nurse gave the shift to someone
        JOINED = "joined"  # offered again with adjacent hours, under another number
        WITHDRAWN = "withdrawn"
        EXPIRED = "expired"

    class Phase(models.TextChoices):
        """The phase says how the winner is chosen. Only a vacancy can be other than first come."""

        FIRST_COME = "first come"
        BIDDING = "bidding"
        DECIDING = "deciding"  # a timer is about to award it, or hold it for the next bidder
        HELD = "held"  # reserved for the next bidder, after a winner dropped out

    number = models.BigAutoField(primary_key=True)  # as in TAKE 482; its terms never change
    unit = models.ForeignKey(Unit, models.PROTECT, related_name="postings", db_index=False)
    shift = models.ForeignKey(Shift, models.PROTECT, related_name="postings")  # follows its hours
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
    # These are person ids. Null means everyone, and empty means only people who were sent a trade.
    offered_to = ArrayField(models.BigIntegerField(), null=True)
    wants_trade = models.BooleanField(default=False)
    absent = models.ForeignKey(  # whose sick call made this vacancy
        Person, models.PROTECT, null=True, related_name="+", db_index=False
    )
    # Hours that stay on offer get a new number, and point to the posting that first offered them.
    rest_of = models.ForeignKey("self", models.PROTECT, null=True, related_name="rest")

    # These fields apply only to a vacancy. The incentive amount can only go up.
    incentive_label = models.CharField(max_length=LABEL_LENGTH, default="", db_default="")
    incentive_amount = amount_field()
    widens_at = models.DateTimeField(null=True)  # when the pool and sister units are invited
    phase = models.TextField(choices=Phase, default=Phase.FIRST_COME, db_default=Phase.FIRST_COME)
    phase_ends_at = models.DateTimeField(null=True)
    held_for = models.ForeignKey(
        Person, models.PROTECT, null=True, related_name="+", db_index=False
    )

    status = models.TextField(choices=Status, default=Status.OPEN)
    posted_at = models.DateTimeField()
    reopened_at = models.DateTimeField(null=True)
    covered_at = models.DateTimeField(null=True)
    # Timers carry these counts, so that a timer from an earlier opening or wave does nothing.
    opening = models.PositiveIntegerField(default=1)
    wave = models.PositiveIntegerField(default=1)

    objects = PostingManager()
    with_trades = PostingQuerySet.as_manager()

    class Meta:
        constraints = [
            ExclusionConstraint(
                name="hours_on_offer_once",
                expressions=[
                    ("shift", RangeOperators.EQUAL),
                    (period("starts_at", "ends_at"), RangeOperators.OVERLAPS),
                ],
                condition=Q(status="open"),
            ),
            models.CheckConstraint(
                name="phase_has_its_terms",
                condition=Q(phase="first come", phase_ends_at=None, held_for=None)
                | Q(phase__in=["bidding", "deciding"], phase_ends_at__isnull=False, held_for=None)
                | Q(phase="held", phase_ends_at__isnull=False, held_for__isnull=False),
            ),
        ]
        indexes = [models.Index(name="posting_by_unit", fields=["unit", "ends_at"])]

    @property
    def topic(self) -> str:
        """Return the topic that marks this posting's timers, offers and warnings."""
        return f"posting:{self.number}"

    @property
    def first_number(self) -> int:
        return self.rest_of_id or self.number

    @property
    def is_part(self) -> bool:
        return (self.starts_at, self.ends_at) != (self.shift.starts_at, self.shift.ends_at)

    @property
    def only_carries_trades(self) -> bool:
        """Return whether this posting exists only for direct trades, so nobody else sees it."""
        return self.offered_to == []

    @property
    def own_poster_id(self) -> int | None:
        """Return the giver's id if the giver posted the shift, and otherwise None."""
        return self.giver_id if self.giver_id == self.posted_by_id else None

    @property
    def is_public_vacancy(self) -> bool:
        """Return whether this is a vacancy that is not limited to named people.

        Only such a posting can have twins or take bids.
        """
        return self.giver_id is None and self.offered_to is None

    @property
    def group_key(self) -> tuple[object, ...]:
        """Return a key that is equal for twins. `group` applies the same rule as a query."""
        if not self.is_public_vacancy:
            return (self.number,)
        slot = self.unit_id, self.starts_at, self.ends_at, self.shift.role_id, *self.shift.requires
        return *slot, self.incentive_label, self.incentive_amount

    def reloaded(self) -> "Posting":
        """Read this posting again, with its shift and its giver."""
        return Posting.with_trades.with_details().get(pk=self.pk)

    def family(self) -> PostingQuerySet:
        """Return every number under which these hours have been offered."""
        return Posting.with_trades.in_families_of(self)

    def group(self) -> PostingQuerySet:
        """Return this posting and its twins, open or not. Any of their numbers stands for all."""
        if not self.is_public_vacancy:
            return Posting.with_trades.filter(pk=self.pk)
        return Posting.objects.filter(
            unit=self.unit_id,
            giver=None,
            offered_to=None,
            starts_at=self.starts_at,
            ends_at=self.ends_at,
            shift__role=self.shift.role_id,
            shift__requires=self.shift.requires,
            incentive_label=self.incentive_label,
            incentive_amount=self.incentive_amount,
        )

    def group_bids(self) -> BidQuerySet:
        return Bid.objects.filter(posting__in=self.group())

    def group_record(self) -> "models.QuerySet[RecordLine]":
        return RecordLine.objects.filter(posting__in=self.group())

    def answers(self) -> dict[int | None, str]:
        """Return each person's latest answer about this posting or a twin, by person id."""
        lines = self.group_record().filter(what__in=RecordLine.ANSWERS).order_by("pk")
        return dict(lines.values_list("person", "what"))

    @property
    def urgent_at(self) -> datetime:
        """Return when the posting starts to be offered to everyone at once, despite daily caps."""
        return self.starts_at - (SICK_CALL_URGENT_WITHIN if self.absent_id else URGENT_WITHIN)

    def is_urgent(self, now: datetime) -> bool:
        return now >= self.urgent_at

    def is_widened(self, now: datetime) -> bool:
        return bool(self.widens_at and self.widens_at <= now)

    def status_at(self, now: datetime) -> str:
        overdue = self.status in LIVE and now >= self.closes_at
        return self.Status.EXPIRED if overdue else self.status

    def phase_at(self, now: datetime) -> str:
        """Return the phase at `now`. A phase ends at its deadline, even if the timer is late."""
        is_over = self.phase_ends_at is not None and now >= self.phase_ends_at
        return self.Phase.DECIDING if is_over else self.phase

    def is_bidding(self, now: datetime) -> bool:
        return self.phase_at(now) == self.Phase.BIDDING

    @property
    def is_first_come(self) -> bool:
        return self.phase == self.Phase.FIRST_COME

    def set_phase(
        self, phase: Phase, *, until: datetime | None = None, held_for: Person | None = None
    ) -> None:
        self.phase, self.phase_ends_at, self.held_for = phase, until, held_for
        self.save(update_fields=["phase", "phase_ends_at", "held_for"])

    def is_offered_to(self, person_id: int) -> bool:
        return self.offered_to is None or person_id in self.offered_to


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
    # This is the incentive as it was when the taker won.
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
    def parties(self) -> set[int | None]:
        return {self.taker_id, self.posting.giver_id}


class TradeQuerySet(models.QuerySet["Trade"]):
    def proposed(self) -> "TradeQuerySet":
        return self.filter(status=Trade.Status.PROPOSED)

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


# An offer that has yet to be sent goes only if its posting still has the terms that it states.
ON_CURRENT_TERMS = Q(
    posting__status=Posting.Status.OPEN,
    opening=F("posting__opening"),
    phase=F("posting__phase"),
    incentive_amount__gte=F("posting__incentive_amount"),
)


class Offer(models.Model):
    """An offer records that a posting was texted to someone."""

    posting = models.ForeignKey(Posting, models.PROTECT, related_name="offers")
    person = models.ForeignKey(Person, models.PROTECT, related_name="+", db_index=False)
    message = models.OneToOneField("notifications.Message", models.CASCADE, related_name="+")
    at = models.DateTimeField()
    opening = models.PositiveIntegerField(default=1, db_default=1)  # of its posting
    phase = models.TextField(choices=Posting.Phase, db_default=Posting.Phase.FIRST_COME)
    incentive_amount = amount_field()  # as stated in the text
    urgent = models.BooleanField(default=False, db_default=False)  # exempt from the daily cap

    class Meta:
        indexes = [models.Index(name="offer_by_person", fields=["person", "at"])]

    @property
    def was_sent(self) -> bool:
        """Return whether the text has left the outbox and is not known to have failed."""
        return bool(self.message.tries) and not self.message.has_failed


def next_number() -> int:
    """Return a number for a request, from the postings' sequence so that no number is ambiguous."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT nextval(pg_get_serial_sequence('claims_posting', 'number'))")
        return int(cursor.fetchone()[0])
