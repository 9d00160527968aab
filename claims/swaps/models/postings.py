"""A posting is some hours of a shift on offer."""

from collections.abc import Sequence
from datetime import datetime

from django.contrib.postgres.constraints import ExclusionConstraint
from django.contrib.postgres.fields import ArrayField, RangeOperators
from django.db import models
from django.db.models import Q

from claims.roster.models import Shift, period
from claims.rules.filling import SICK_CALL_URGENT_WITHIN, URGENT_WITHIN
from claims.staff.formats.local_time import Hours, Span
from claims.staff.models import Person, Unit
from claims.swaps.models.filling import LABEL_LENGTH, Bid, BidQuerySet, RecordLine, amount_field
from claims.swaps.models.incentives import Portion, share_of

NOTE_LENGTH = 200
LIVE = ["open", "pending"]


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

    # These fields apply only to a vacancy. Setting `portions` writes the first three, of which the
    # label and the amount are the share for this posting's own hours. The amount can only go up.
    incentive_portions = models.JSONField(null=True)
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
    # A wave that leaves nobody to ask next stores its time and the circumstances that it saw.
    idle_since = models.DateTimeField(null=True)
    idle_checksum = models.TextField(default="", db_default="")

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
        job = self.shift.role_id, self.kind, *self.shift.requires
        return self.unit_id, *Span.of(self), *job, self.incentive_label, self.incentive_amount

    @property
    def kind(self) -> str:
        return self.shift.kind

    @property
    def portions(self) -> Sequence[Portion]:
        """Return the incentive and each raise of it, with the hours that each was set for.

        A posting from an earlier release has only an amount, which is for its own hours.
        """
        if self.incentive_portions:
            return [Portion.read(stored) for stored in self.incentive_portions]
        own = Portion(*Span.of(self), self.incentive_label, self.incentive_amount)
        return [own] if own.amount else []

    @portions.setter
    def portions(self, portions: Sequence[Portion]) -> None:
        self.incentive_portions = [portion.stored() for portion in portions] or None
        *_, self.incentive_label, self.incentive_amount = share_of(portions, self)

    def incentive_for(self, hours: Hours, now: datetime) -> Portion:
        """Return the incentive for taking these hours now.

        Minutes that passed before anyone came go with the first hours that are left, so a share
        never shrinks between being shown and being won.
        """
        start = self.starts_at if hours.starts_at <= now else hours.starts_at
        share = share_of(self.portions, Span(start, hours.ends_at))
        return Portion(*Span.of(hours), share.label, share.amount)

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
            shift__kind=self.kind,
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
        latest = dict(lines.values_list("person", "what"))
        return {pk: what for pk, what in latest.items() if what != RecordLine.What.UNDONE}

    @property
    def urgent_at(self) -> datetime:
        """Return when the posting starts to be offered to everyone at once, despite daily caps."""
        return self.starts_at - (SICK_CALL_URGENT_WITHIN if self.absent_id else URGENT_WITHIN)

    def is_urgent(self, now: datetime) -> bool:
        return now >= self.urgent_at

    def goes_to_everyone(self, now: datetime) -> bool:
        """Return whether offers skip the waves and the daily caps, since they cannot wait."""
        return self.is_urgent(now) or self.is_bidding(now)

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
