import uuid
from datetime import datetime
from functools import cached_property
from urllib.parse import urlsplit

from django.contrib.postgres.fields import ArrayField, DateTimeRangeField
from django.db import models
from django.db.models import Q
from django.utils import timezone

from notifications.channels.sms.gsm import segments_in, to_gsm
from notifications.queue.models import QueuedJob, Worker
from notifications.terms import PUSH, SMS, STAFF_MESSAGE, WEBHOOK, Importance, Progress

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
    """A message is a text in the outbox. docs/texts.md has a diagram of its states."""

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
    scope = models.TextField()  # whom the text concerns, such as a unit, as the caller names them
    set_off_by = models.TextField(blank=True, db_default="")  # whose daily limit is charged
    topic = models.TextField(blank=True)  # what to check before sending, such as "posting:482"
    hours = DateTimeRangeField(null=True)  # all the hours that the text mentions, if known
    # An aside is the end of the body, such as how long there is to undo. It is cut off if the text
    # is sent after `aside_until`.
    aside_length = models.PositiveSmallIntegerField(default=0, db_default=0)
    aside_until = models.DateTimeField(null=True)
    urgent = models.BooleanField(default=False, db_default=False)  # goes first in the line
    # A bulk text is essential, but so many go at once that they wait in line, ahead of ordinary
    # routine texts.
    bulk = models.BooleanField(default=False, db_default=False)
    # If a push replaced a text and the push is lost, this text is sent after all.
    fallback_phone = models.TextField(default="", db_default="")
    fallback_body = models.TextField(default="", db_default="")
    segments = models.PositiveSmallIntegerField(default=1, db_default=1)

    status = models.TextField(choices=Status, default=Status.QUEUED)
    reason = models.TextField(blank=True)  # why the text is waiting, failed or was dropped
    superseded = models.BooleanField(default=False)  # out of date, or replaced by another text
    handled = models.BooleanField(default=False)  # a person followed up on the failure
    tries = models.PositiveIntegerField(default=0)
    in_line = models.BooleanField(default=False, db_default=False)  # paced, and not yet released
    in_outage = models.BooleanField(default=False, db_default=False)  # failed along with others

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
        """Return whether the text must go in order. News and answers do; sign-in codes do not."""
        return not self.routine and not self.secret

    @property
    def is_paced(self) -> bool:
        return self.routine or self.bulk

    @property
    def deserves_second_try(self) -> bool:
        """Return whether to resend after no clear answer, though the text may arrive twice."""
        return self.essential or self.in_outage or self.kind == STAFF_MESSAGE

    @property
    def is_push(self) -> bool:
        return self.channel == PUSH

    @property
    def has_failed(self) -> bool:
        return self.status == self.Status.FAILED

    @property
    def is_flagged(self) -> bool:
        return self.status in TROUBLED and not self.superseded and not self.handled

    def set_body(self, body: str) -> None:
        """Set the body in its channel's alphabet, and count its segments."""
        self.body = to_gsm(body) if self.channel == SMS else body
        self.segments = segments_in(self.body)

    def still_useful(self, now: datetime) -> bool:
        return bool(self.body) and not self.superseded and now < self.expires_at

    def is_missed(self, now: datetime) -> bool:
        """Return whether the text may not have arrived and is still worth reading."""
        return self.status in TROUBLED and not self.secret and self.still_useful(now)

    def texts_ahead(self) -> "models.QuerySet[Message]":
        """Return the texts that must be sent before this text, oldest first.

        A routine text waits for all news. News waits for earlier news, and for a routine text that
        is being sent, which the news may have made untrue since it was checked.
        """
        # A push that stands in for a text must fail quickly, so that the text can go instead.
        if self.secret or self.fallback_phone:
            return Message.objects.none()
        queue = Message.objects.filter(recipient=self.recipient, status__in=["queued", "sending"])
        if self.routine:
            return queue.filter(KEEPS_ORDER).order_by("pk")
        is_in_flight = Q(status="sending", secret=False)
        return queue.filter(KEEPS_ORDER | is_in_flight, pk__lt=self.pk).order_by("pk")

    def is_overtaken(self) -> bool:
        """Return whether a later text has been tried, which rules out retrying this text."""
        return self.keeps_order and self._later_news().filter(tries__gt=0).exists()

    @cached_property
    def has_later_news(self) -> bool:
        """Return whether later news exists, tried or not. A resent copy would follow that news."""
        return self.keeps_order and self._later_news().exists()

    def _later_news(self) -> "models.QuerySet[Message]":
        return order_keeping_texts().filter(recipient=self.recipient, pk__gt=self.pk)


TROUBLED = [Message.Status.FAILED, Message.Status.UNKNOWN]
KEEPS_ORDER = ~Q(importance=Importance.ROUTINE) & Q(secret=False)


def order_keeping_texts() -> models.QuerySet[Message]:
    """Return the texts that keep their order, except those that were dropped without a try."""
    return Message.objects.filter(KEEPS_ORDER).exclude(status=Message.Status.DROPPED, tries=0)


class Attempt(models.Model):
    """An attempt is one call to Twilio. It is committed first, so that a crash leaves evidence."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    message = models.ForeignKey(Message, models.CASCADE, related_name="attempts", db_index=False)
    number = models.PositiveIntegerField()
    status = models.SmallIntegerField(choices=Progress, default=Progress.STARTED)
    # This is not unique, because a match in Twilio's list may belong to an identical text whose own
    # response has not arrived yet.
    sid = models.TextField(null=True, db_index=True)
    detail = models.TextField(blank=True)
    started_by = models.TextField()
    started_at = models.DateTimeField()
    updated_at = models.DateTimeField()
    check_at = models.DateTimeField(null=True)  # when to check, unless a report comes first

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
    """A hold records a channel's run of failures since its messages last provably got out."""

    channel = models.TextField(primary_key=True)
    reason = models.TextField()
    since = models.DateTimeField()
    probe_at = models.DateTimeField()
    # Twilio accepts an unregistered sender's texts and refuses them later, so in that
    # case acceptance does not show that the trouble is over.
    refused_late = models.BooleanField()
    in_force = models.BooleanField(default=False, db_default=True)  # the channel's messages wait
    message_ids = ArrayField(models.BigIntegerField(), default=list, db_default=[])  # failures
    # The carrier is not refusing messages: it is down, busy, or gives no clear answer.
    is_outage = models.BooleanField(default=False, db_default=False)
    # The carrier also failed to answer an account check, which sends no message.
    was_silent = models.BooleanField(default=False, db_default=False)


class Pace(models.Model):
    """A pace is a channel's sending schedule. Workers lock its row to share one rate."""

    channel = models.TextField(primary_key=True)
    free_at = models.DateTimeField()  # when the carrier will have sent all that it has been given
    counted_through = models.BigIntegerField(default=0)  # the last message counted in `free_at`


class Subscription(models.Model):
    """A subscription is a browser that receives push notifications. Its endpoint is a secret."""

    owner = models.TextField(db_index=True)  # a person, as the caller names them
    endpoint = models.TextField(unique=True)
    p256dh = models.TextField()
    auth = models.TextField()
    server_key = models.TextField(default="", db_default="")  # our public key at the time, if known

    @property
    def address(self) -> str:
        return f"{PUSH}:{self.pk}"


class Endpoint(models.Model):
    """An endpoint is a program that receives webhooks."""

    url = models.TextField()
    secret = models.TextField()
    delivered_at = models.DateTimeField(null=True)
    trouble = models.TextField(blank=True)  # what went wrong with the last try
    stopped_for = models.TextField(blank=True)

    @property
    def address(self) -> str:
        return f"{WEBHOOK}:{self.pk}"

    @property
    def host(self) -> str:
        """Return the only part of the URL that is shown, since the rest may contain a key."""
        return urlsplit(self.url).netloc.rpartition("@")[2]


class OptOut(models.Model):
    """This records a phone's latest STOP or START.

    START is stored too, so that a reply that arrives late cannot override a newer reply.
    """

    phone = models.TextField(primary_key=True)
    stopped = models.BooleanField()
    as_of = models.DateTimeField()


class Reply(models.Model):
    """A reply is an incoming text. Recording it makes a second delivery harmless."""

    sid = models.TextField(primary_key=True)
    phone = models.TextField()
    sent_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(name="reply_by_phone", fields=["phone", "sent_at"])]


class Restore(models.Model):
    """A backup was loaded. The lost database may already have done work that was due earlier."""

    at = models.DateTimeField(primary_key=True)

    @classmethod
    def came_after(cls, moment: datetime | str) -> bool:
        return cls.objects.filter(at__gt=moment).exists()


class Failover(models.Model):
    """A standby was promoted. It may have missed changes that people were already told about."""

    at = models.DateTimeField(primary_key=True)  # when the failover was noticed
    known_until = models.DateTimeField()  # the standby had every change up to here
    compare_at = models.DateTimeField(null=True)  # when to check the carrier's record next
    # These are the [old, new] phone numbers that changed since, in order, until the last check.
    redirects = models.JSONField(default=list, db_default=[])


class Duplicate(models.Model):
    """A duplicate is something that ran again and was stopped from having a second effect."""

    what = models.TextField()
    message = models.ForeignKey(Message, models.CASCADE, null=True, related_name="duplicates")
    started_by = models.TextField()
    trace = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)
