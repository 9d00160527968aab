"""These models record what nurses have told their unit about coming to work."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import models
from django.db.models import Exists, OuterRef, Q, Subquery

from claims.roster.models import Shift, ShiftQuerySet
from claims.staff.formats.local_time import Hours
from claims.staff.models import Person, Unit

ANSWER_WITHIN = timedelta(minutes=10)
RECENT_WORKDAYS = timedelta(days=2)  # An earlier workday is over in every time zone.
# ShiftSwap is not told when a nurse arrives, so it shows them as late for a little longer.
SHOWN_AFTER_ARRIVAL = timedelta(minutes=30)


def _pieces_ahead(now: datetime, call_off: "CallOff | None" = None) -> ShiftQuerySet:
    """Return the unfinished shifts of a call-off, or of each call-off in an outer query.

    They are found by their hours, so a call-off follows its workday through splits and floats.
    """
    person, workday, shift, starts_at, busy_until = (
        getattr(call_off, column) if call_off else OuterRef(column)
        for column in ("person_id", "workday", "shift_id", "starts_at", "busy_until")
    )
    is_same_work = Q(starts_at__lt=busy_until, busy_until__gt=starts_at) | Q(pk=shift)
    own = Shift.objects.standing().filter(holder=person, workday=workday, ends_at__gt=now)
    return own.filter(is_same_work).order_by("starts_at")


class CallOffQuerySet(models.QuerySet["CallOff"]):
    def recent(self, now: datetime) -> "CallOffQuerySet":
        """Return the call-offs whose workdays may not be over."""
        return self.filter(workday__gte=now.date() - RECENT_WORKDAYS)

    def unanswered(self, now: datetime) -> "CallOffQuerySet":
        return self.recent(now).filter(status=CallOff.Status.WAITING)

    def waiting(self, now: datetime) -> "CallOffQuerySet":
        """Return the unanswered call-offs whose nurses still have some of those hours."""
        return self.unanswered(now).filter(Exists(_pieces_ahead(now)))

    def shift_ids(self, now: datetime) -> set[int]:
        """Return the ids of the shifts that these call-offs are waiting on."""
        return {piece.pk for request in self.unanswered(now) for piece in request.pieces(now)}

    def waiting_on(self, unit_ids: list[int], now: datetime) -> "CallOffQuerySet":
        """Return those with hours on these units. `works_on` is the first such unit."""
        units = _pieces_ahead(now).filter(unit__in=unit_ids).values("unit")
        found = self.unanswered(now).annotate(works_on=Subquery(units[:1]))
        return found.filter(Q(works_on__isnull=False))


class CallOff(models.Model):
    """A call-off is a nurse's request to be taken off a workday. It moves no hours."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        ACCEPTED = "accepted"  # a sick call was recorded
        WITHDRAWN = "withdrawn"

    number = models.BigIntegerField(primary_key=True)  # as in APPROVE 519
    person = models.ForeignKey(Person, models.PROTECT, related_name="call_offs")
    # This is the first piece that was still ahead. The hours cover all such pieces.
    shift = models.ForeignKey(Shift, models.PROTECT, related_name="+")
    unit = models.ForeignKey(Unit, models.PROTECT, related_name="call_offs", db_index=False)
    workday = models.DateField()
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField()
    busy_until = models.DateTimeField()
    was_under_way = models.BooleanField()  # when the nurse called off

    status = models.TextField(choices=Status, default=Status.WAITING)
    asked_at = models.DateTimeField()  # earlier than `made_at`, if a text was delayed
    made_at = models.DateTimeField()
    told_to_phone = models.BooleanField(default=False)
    is_escalated = models.BooleanField(default=False)
    closed_by = models.ForeignKey(
        Person, models.PROTECT, null=True, related_name="+", db_index=False
    )

    objects = CallOffQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(name="call_off_waiting", fields=["workday"], condition=Q(status="waiting"))
        ]

    @property
    def topic(self) -> str:
        return f"call-off:{self.number}"

    @property
    def kind(self) -> str:
        return self.shift.kind

    @property
    def answer_by(self) -> datetime:
        return self.made_at + ANSWER_WITHIN

    def must_phone(self, now: datetime) -> bool:
        """Return whether the nurse should phone the unit. This does not rely on the timer."""
        return self.told_to_phone or now >= self.answer_by

    def follow(self, pieces: Sequence[Shift]) -> None:
        """Take on the unit and the hours that the nurse has now, without saving."""
        self.unit, self.starts_at = pieces[0].unit, pieces[0].starts_at
        self.ends_at, self.busy_until = pieces[-1].ends_at, pieces[-1].busy_until

    def pieces(self, now: datetime) -> list[Shift]:
        return list(_pieces_ahead(now, self).select_related("unit", "role", "holder"))

    def later_texts(self) -> "models.QuerySet[UnreadText]":
        """Return the nurse's texts that may take this call-off back, even if someone read them."""
        texts = UnreadText.objects.filter(person=self.person_id, is_call_off=False)
        return texts.filter(sent_at__gt=self.asked_at).order_by("pk")


class LateArrivalQuerySet(models.QuerySet["LateArrival"]):
    def current(self, now: datetime) -> "LateArrivalQuerySet":
        return self.filter(is_replaced=False, arrives_at__gt=now - SHOWN_AFTER_ARRIVAL)


class LateArrival(models.Model):
    """A nurse has said when they will arrive. It changes no hours."""

    person = models.ForeignKey(Person, models.PROTECT, related_name="late_arrivals")
    unit = models.ForeignKey(Unit, models.PROTECT, related_name="late_arrivals", db_index=False)
    due_at = models.DateTimeField()  # the start of the shift
    arrives_at = models.DateTimeField(db_index=True)  # the same, if they will be on time after all
    minutes = models.PositiveSmallIntegerField()  # as the nurse gave them
    is_replaced = models.BooleanField(default=False)

    objects = LateArrivalQuerySet.as_manager()

    @property
    def topic(self) -> str:
        return f"late:{self.pk}"

    def delays(self, hours: Hours) -> bool:
        """Return whether the nurse would miss the start of these hours, on whichever unit."""
        return bool(self.minutes) and self.due_at <= hours.starts_at < self.arrives_at


class UnreadText(models.Model):
    """ShiftSwap did not understand this text from someone who was due at work."""

    person = models.ForeignKey(Person, models.PROTECT, related_name="+", db_index=False)
    unit = models.ForeignKey(Unit, models.PROTECT, related_name="unread_texts")
    body = models.TextField(blank=True)
    sent_at = models.DateTimeField()
    is_call_off = models.BooleanField()  # a plain one, which could not be recorded
    is_read = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(name="text_unread", fields=["unit"], condition=Q(is_read=False))]
