import uuid
from datetime import datetime
from functools import cached_property
from urllib.parse import urlsplit

from django.contrib.postgres.fields import ArrayField, DateTimeRangeField
from django.db import models
from django.db.models import Q
from django.utils import timezone

from notifications.queue.models import QueuedJob, Worker
from notifications.terms import PUSH, SMS, WEBHOOK, Importance, Progress

__all__ = [
    "Attempt",
    "Duplicate",
    "Endpoint",
    "Failover",
    "Hold",
    "Message",
    "OptOut",
    "Pace",
    "QueuedJob",
    "Reply",
    "Restore",
    "Subscription",
    "Worker",
]


class Message(models.Model):
    """A text in the outbox. docs/texts.md draws its states."""

    class Status(models.TextChoices):
        QUEUED = "queued", "Waiting"
        SENDING = "sending", "Sending"
        UNKNOWN = "unknown", "May not have arrived"
        SENT = "sent", "Sent"
        DELIVERED = "delivered", "Delivered"
        FAILED = "failed", "Failed"
        DROPPED = "dropped", "Dropped"

    key = models.TextField(unique=True)
    channel = models.TextField(default=SMS, db_default=SMS)
    recipient = models.TextField()  # an address on that channel
    body = models.TextField()
    kind = models.TextField()
    importance = models.TextField(choices=Importance)
    secret = models.BooleanField(default=False)  # the body signs someone in
    scope = models.TextField()  # whose business it is, in the caller's own terms
    set_off_by = models.TextField(blank=True, db_default="")  # whose daily limit it counts against
    topic = models.TextField(blank=True)  # what to check as it leaves, such as "posting:482"
    hours = DateTimeRangeField(null=True)  # all the hours that it mentions, if they are known
    # The body's last words, such as how long there is to undo, are cut if it goes after that.
    aside_length = models.PositiveSmallIntegerField(default=0, db_default=0)
    aside_until = models.DateTimeField(null=True)
    urgent = models.BooleanField(default=False, db_default=False)  # it leads the routine texts
    # Essential, but one of so many that it waits in line, ahead of the ordinary routine texts.
    bulk = models.BooleanField(default=False, db_default=False)
    # The text that a push stands in for, which is sent after all if the push is lost.
    fallback_phone = models.TextField(default="", db_default="")
    fallback_body = models.TextField(default="", db_default="")
    segments = models.PositiveSmallIntegerField(default=1, db_default=1)

    status = models.TextField(choices=Status, default=Status.QUEUED)
    reason = models.TextField(blank=True)  # why it waits, failed or was dropped
    superseded = models.BooleanField(default=False)  # it is out of date, or another replaced it
    handled = models.BooleanField(default=False)  # a person followed up on its failure
    tries = models.PositiveIntegerField(default=0)
    in_line = models.BooleanField(default=False, db_default=False)  # paced, and not yet released
    in_outage = models.BooleanField(default=False, db_default=False)  # it failed among others

    created_at = models.DateTimeField()
    due_at = models.DateTimeField()
    expires_at = models.DateTimeField()

    cause = models.TextField()
    started_by = models.TextField()
    trace = models.TextField(blank=True)

    class Meta:
        indexes = [
            models.Index(
                name="message_unfinished",
                fields=["created_at"],
                condition=Q(status__in=["queued", "sending", "unknown"]),
            ),
            models.Index(
                name="message_queue",
                fields=["recipient", "id"],
                condition=Q(status__in=["queued", "sending"]),
            ),
            models.Index(
                name="message_in_line",
                fields=["channel", "-urgent", "-bulk", "id"],
                condition=Q(status="queued", in_line=True),
            ),
            models.Index(
                name="message_flagged",
                fields=["scope", "expires_at"],
                condition=Q(status__in=["failed", "unknown"], superseded=False, handled=False),
            ),
            models.Index(
                name="message_readable_secret",
                fields=["expires_at"],
                condition=Q(secret=True) & ~Q(body=""),
            ),
            models.Index(name="message_topic", fields=["topic", "recipient"]),
            models.Index(name="message_phone", fields=["recipient", "created_at"]),
            models.Index(name="message_scope", fields=["scope", "-id"]),
            models.Index(
                name="message_set_off",
                fields=["set_off_by", "created_at"],
                condition=~Q(set_off_by=""),
            ),
        ]

    @property
    def essential(self) -> bool:
        return self.importance == Importance.ESSENTIAL

    @property
    def routine(self) -> bool:
        return self.importance == Importance.ROUTINE

    @property
    def keeps_order(self) -> bool:
        """News and answers leave in the order in which they were written. Sign-in codes do not."""
        return not self.routine and not self.secret

    @property
    def is_paced(self) -> bool:
        return self.routine or self.bulk

    @property
    def deserves_second_try(self) -> bool:
        """Say whether it goes once more after no clear answer, though it may arrive twice."""
        return self.essential or self.in_outage

    @property
    def is_push(self) -> bool:
        return self.channel == PUSH

    @property
    def has_failed(self) -> bool:
        return self.status == self.Status.FAILED

    @property
    def is_flagged(self) -> bool:
        return self.status in TROUBLED and not self.superseded and not self.handled

    def still_useful(self, now: datetime) -> bool:
        return bool(self.body) and not self.superseded and now < self.expires_at

    def is_missed(self, now: datetime) -> bool:
        """Say whether it may not have arrived, and is still worth reading."""
        return self.status in TROUBLED and not self.secret and self.still_useful(now)

    def texts_ahead(self) -> "models.QuerySet[Message]":
        """Return the texts that must leave before this one, oldest first.

        News also waits for a routine text that has left the line, because that one may have been
        checked just before the news made it untrue.
        """
        # A push that stands in for a text must fail quickly, so that the text can go instead.
        if self.secret or self.fallback_phone:
            return Message.objects.none()
        earlier = Message.objects.filter(
            recipient=self.recipient, pk__lt=self.pk, status__in=["queued", "sending"]
        )
        blocks = KEEPS_ORDER if self.routine else KEEPS_ORDER | Q(in_line=False, secret=False)
        return earlier.filter(blocks).order_by("pk")

    def is_overtaken(self) -> bool:
        """Say whether a later text has been tried, after which this one may not go again."""
        return self.keeps_order and self._later_news().filter(tries__gt=0).exists()

    @cached_property
    def has_later_news(self) -> bool:
        """Say whether later news exists, tried or not. A resent copy would go after it."""
        return self.keeps_order and self._later_news().exists()

    def _later_news(self) -> "models.QuerySet[Message]":
        return news_and_answers().filter(recipient=self.recipient, pk__gt=self.pk)


TROUBLED = [Message.Status.FAILED, Message.Status.UNKNOWN]
KEEPS_ORDER = ~Q(importance=Importance.ROUTINE) & Q(secret=False)


def news_and_answers() -> models.QuerySet[Message]:
    """Return the texts that keep their order, except those that were dropped without a try."""
    return Message.objects.filter(KEEPS_ORDER).exclude(status=Message.Status.DROPPED, tries=0)


class Attempt(models.Model):
    """One call to Twilio, committed before the call so that a crash leaves evidence."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    message = models.ForeignKey(Message, models.CASCADE, related_name="attempts", db_index=False)
    number = models.PositiveIntegerField()
    status = models.SmallIntegerField(choices=Progress, default=Progress.STARTED)
    # Not unique: a match in Twilio's list may be a twin whose own answer is still on its way.
    sid = models.TextField(null=True, db_index=True)
    detail = models.TextField(blank=True)
    started_by = models.TextField()
    started_at = models.DateTimeField()
    updated_at = models.DateTimeField()
    check_at = models.DateTimeField(null=True)  # when to look into it, if no news comes first

    class Meta:
        constraints = [models.UniqueConstraint("message", "number", name="attempt_once")]
        indexes = [
            models.Index(
                name="attempt_unsettled",
                fields=["status", "check_at"],
                condition=Q(check_at__isnull=False),
            )
        ]


class Hold(models.Model):
    """A channel's run of failures, since the last proof that its messages get out."""

    channel = models.TextField(primary_key=True)
    reason = models.TextField()
    since = models.DateTimeField()
    probe_at = models.DateTimeField()
    # Twilio accepts an unregistered sender's texts and refuses them later, so in that
    # case acceptance does not show that the trouble is over.
    refused_late = models.BooleanField()
    in_force = models.BooleanField(default=False, db_default=True)  # its messages wait
    message_ids = ArrayField(models.BigIntegerField(), default=list, db_default=[])  # that failed
    # The carrier is not refusing messages: it is down, busy, or gives no clear answer.
    is_outage = models.BooleanField(default=False, db_default=False)
    was_silent = models.BooleanField(default=False, db_default=False)  # to a mere question, too


class Pace(models.Model):
    """Its row is the lock by which all workers share one rate."""

    channel = models.TextField(primary_key=True)
    free_at = models.DateTimeField()  # when the carrier will have sent all that it has been given
    counted_through = models.BigIntegerField(default=0)  # the id of the last message in that


class Subscription(models.Model):
    """One browser that takes push. Its endpoint is a secret."""

    owner = models.TextField(db_index=True)  # in the caller's own terms
    endpoint = models.TextField(unique=True)
    p256dh = models.TextField()
    auth = models.TextField()
    server_key = models.TextField(default="", db_default="")  # ours when it was made, if known

    @property
    def address(self) -> str:
        return f"{PUSH}:{self.pk}"


class Endpoint(models.Model):
    """A program that takes webhooks."""

    url = models.TextField()
    secret = models.TextField()
    delivered_at = models.DateTimeField(null=True)
    trouble = models.TextField(blank=True)  # with the last try
    stopped_for = models.TextField(blank=True)

    @property
    def address(self) -> str:
        return f"{WEBHOOK}:{self.pk}"

    @property
    def host(self) -> str:
        """All of its URL that is shown, since the rest may hold a key."""
        return urlsplit(self.url).netloc.rpartition("@")[2]


class OptOut(models.Model):
    """A phone's latest STOP or START. Both are kept, so that a late one cannot beat a newer one."""

    phone = models.TextField(primary_key=True)
    stopped = models.BooleanField()
    as_of = models.DateTimeField()


class Reply(models.Model):
    """A text that came in. Its row is what makes a second delivery of it harmless."""

    sid = models.TextField(primary_key=True)
    phone = models.TextField()
    sent_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(name="reply_by_phone", fields=["phone", "sent_at"])]


class Restore(models.Model):
    """A backup was loaded. What fell due before then, the lost database may have dealt with."""

    at = models.DateTimeField(primary_key=True)

    @classmethod
    def came_after(cls, moment: datetime | str) -> bool:
        return cls.objects.filter(at__gt=moment).exists()


class Failover(models.Model):
    """A standby was promoted. It may have missed changes that people had already been told of."""

    at = models.DateTimeField(primary_key=True)  # when it was noticed
    known_until = models.DateTimeField()  # the standby had every change up to here
    compare_at = models.DateTimeField(null=True)  # when to look through the carrier's texts next


class Duplicate(models.Model):
    """Something that ran again and was stopped from having a second effect."""

    what = models.TextField()
    message = models.ForeignKey(Message, models.CASCADE, null=True, related_name="duplicates")
    started_by = models.TextField()
    trace = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)
