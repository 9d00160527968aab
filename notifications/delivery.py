"""This job hands a text to its sender. The attempt commits first, and no lock spans the call."""

import logging
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.db.models.functions import Now
from django.urls import reverse

from notifications.carrier import holds, pacing
from notifications.channels import get_sender
from notifications.channels.sms.optouts import stopped_phones
from notifications.database import lock_until_commit, release_connection
from notifications.duplicates import count_duplicate
from notifications.last_look import Objection, objection_to
from notifications.models import KEEPS_ORDER, Attempt, Message
from notifications.outbox import cut_aside, next_step
from notifications.outcomes import OPTED_OUT, drop, expire, finish, record_report, try_again
from notifications.queue.timers import arm, job
from notifications.terms import OPT_OUT_RECEIPT
from notifications.trace import current_trace

log = logging.getLogger(__name__)

# This is well above the longest that a call can take, so only a dead worker's attempt gets so old.
ABANDONED_AFTER = timedelta(seconds=60)
# A text that waits behind another has no timer. The text ahead wakes it, or else the sweep does.
LONGEST_WAIT_BEHIND = timedelta(seconds=10)
WAITING_BEHIND = "Waiting behind an earlier text to this phone"
WITHHELD_BODY = "(This text signs someone in, so it is not shown.)"


@job("send_text")
def send_text(*, message_id: int) -> None:
    if attempt := start_attempt(message_id):
        _send(attempt)
        _wake_texts_to(attempt.message.recipient, after_routine_text=attempt.message.routine)
        return
    # Unless this text was itself set aside, others may have been waiting for it.
    this = Message.objects.filter(pk=message_id).exclude(status="queued", reason=WAITING_BEHIND)
    for recipient in this.values_list("recipient", flat=True):
        _wake_texts_to(recipient)


def _send(attempt: Attempt) -> None:
    message = attempt.message
    log.info("text sending", extra={"text": message.pk, "attempt": attempt.number})
    release_connection()
    sender = get_sender(message.channel)
    report = sender.send(
        recipient=message.recipient,
        body=WITHHELD_BODY if message.secret and not sender.reaches_phones else message.body,
        useful_for=message.expires_at - attempt.started_at,
        callback=settings.PUBLIC_URL + reverse("sms-status", args=[attempt.pk]),
    )
    record_report(attempt.pk, report)


@transaction.atomic
def start_attempt(message_id: int) -> Attempt | None:
    """Record an attempt to send this text, or handle whatever prevents the attempt."""
    message = (
        Message.objects.select_for_update(no_key=True)
        .annotate(
            now=Now(),
            is_stopped=Exists(stopped_phones().filter(phone=OuterRef("recipient"))),
            is_on_hold=Exists(holds.in_force().filter(channel=OuterRef("channel"))),
        )
        .get(pk=message_id)
    )
    _lock_address(message.recipient)
    now = message.now
    if message.status == Message.Status.DROPPED:
        return None
    if message.status != Message.Status.QUEUED or message.in_line or now < message.due_at:
        count_duplicate("a repeated sending job", message_id=message_id)
    elif not message.still_useful(now):
        expire(message)
    elif message.is_stopped and message.kind != OPT_OUT_RECEIPT:
        finish(message, Message.Status.FAILED, OPTED_OUT)
    elif message.tries and message.is_overtaken():
        finish(message, Message.Status.FAILED, "Not resent, because a newer text has gone out")
    elif ahead := list(message.texts_ahead()):
        if not message.is_on_hold:  # The sweep wakes every waiting text when a hold ends.
            _wait_behind(ahead, message, now)
    elif objection := objection_to(message, now):
        _postpone_or_drop(message, objection)
    elif not message.is_on_hold or holds.take_probe(message.channel, now):
        return _create_attempt(message, now)
    return None


def _wait_behind(ahead: list[Message], message: Message, now: datetime) -> None:
    """Set this text aside until those ahead of it have gone.

    If it kept checking instead, a backlog's checks would crowd out the texts that they wait for.
    """
    pacing.expedite(message.texts_ahead(), now)
    message.due_at = max(now, *(earlier.due_at for earlier in ahead)) + LONGEST_WAIT_BEHIND
    message.reason = WAITING_BEHIND
    message.save(update_fields=["due_at", "reason"])


def _wake_texts_to(recipient: str, *, after_routine_text: bool = False) -> None:
    """Wake any text that was set aside and can now go."""
    queued = Message.objects.filter(recipient=recipient, status=Message.Status.QUEUED)
    # Only news waits for a routine text, so a backlog of offers takes no lock here.
    if not (queued.filter(KEEPS_ORDER) if after_routine_text else queued).exists():
        return
    with transaction.atomic():
        # Any text that saw the last one still going has been set aside by the time we have this.
        _lock_address(recipient)
        waiting = queued.filter(reason=WAITING_BEHIND, in_line=False).annotate(now=Now())
        for message in waiting.select_for_update(no_key=True, skip_locked=True).order_by("pk"):
            if not message.texts_ahead().exists():
                message.due_at, message.reason = message.now, ""
                message.save(update_fields=["due_at", "reason"])
                arm(next_step(message))
            if message.keeps_order:
                break  # All the others wait for this one.


def _lock_address(recipient: str) -> None:
    """Make an address's texts take turns, so that each sees whether another has begun."""
    lock_until_commit(f"sending to {recipient}")


def _postpone_or_drop(message: Message, objection: Objection) -> None:
    if objection.for_everyone:
        pacing.drop_copies_in_line(message)
    if message.is_paced:
        pacing.give_back_turn(message)
    if objection.until and objection.until < message.expires_at:
        try_again(message, at=objection.until, reason=objection.reason)
    else:
        drop(message, objection.reason)


def _create_attempt(message: Message, now: datetime) -> Attempt:
    message.status = Message.Status.SENDING
    message.tries += 1
    if message.aside_until and message.aside_until <= now:
        cut_aside(message)
    message.save(update_fields=["status", "tries"])
    return Attempt.objects.create(
        message=message,
        number=message.tries,
        started_by=current_trace().started_by,
        started_at=now,
        updated_at=now,
        check_at=now + ABANDONED_AFTER,
    )
