"""Probes find out when a run of failures is over, and its texts are then tried again."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Case, QuerySet, When
from django.db.models.functions import Now

from notifications.backoff import LONGEST_WAIT
from notifications.carrier import holds
from notifications.carrier.pacing import release
from notifications.channels import get_sender
from notifications.channels.base import SenderUnavailable
from notifications.channels.sms.optouts import stopped_among
from notifications.database import database_now
from notifications.models import Attempt, Hold, Message
from notifications.outbox import next_step
from notifications.outcomes import try_again
from notifications.queue.timers import arm, chore
from notifications.terms import Importance, Progress

# A carrier that filters a text reports it as sent, and then moments later as undelivered.
TRUST_SENT_STATUS_AFTER = timedelta(seconds=45)


# This is separate from the sweep, which must not wait for a carrier that hangs.
@chore("ask_silent_carriers", every=timedelta(seconds=5))
def ask_silent_carriers() -> None:
    """Check the carrier's account when no text is waiting to serve as a probe.

    With nothing to send, an answer to that check is the only available proof of recovery.
    """
    now = database_now()
    for hold in Hold.objects.filter(refused_late=False):
        is_alarming = hold.in_force or hold.is_outage
        if not is_alarming or _waiting(hold).exists() or not holds.take_probe(hold.channel, now):
            continue
        same_hold = Hold.objects.filter(pk=hold.pk, since=hold.since, refused_late=False)
        try:
            get_sender(hold.channel).check_account()
        except SenderUnavailable:
            same_hold.update(was_silent=True)
        else:
            # A carrier that answered account checks all along may still be taking no texts.
            if hold.was_silent or not _has_texts_in_doubt(hold, now):
                same_hold.delete()


def probe(hold: Hold, now: datetime) -> None:
    if hold.refused_late and _has_text_stayed_sent(hold, now):
        Hold.objects.filter(pk=hold.pk, since=hold.since).delete()
    elif hold.in_force:
        _requeue_early_failures(hold, now)
        if now >= hold.probe_at:
            _wake_text_as_probe(hold, now)


def _waiting(hold: Hold) -> QuerySet[Message]:
    waiting = Message.objects.filter(channel=hold.channel, status__in=["queued", "sending"])
    # A text that is due later than any retry would be is waiting for its reader to wake.
    return waiting.exclude(due_at__gt=Now() + LONGEST_WAIT)


def _first_free(messages: QuerySet[Message]) -> Message | None:
    return messages.select_for_update(no_key=True, skip_locked=True).first()


@transaction.atomic
def _wake_text_as_probe(hold: Hold, now: datetime) -> None:
    """Wake one text as a probe, since texts on hold have no timers.

    A text that has not failed yet makes the fairest test.
    """
    routine_last = Case(When(importance=Importance.ROUTINE, then=1), default=0)
    due = _waiting(hold).filter(status="queued").order_by("tries", routine_last, "pk")
    first = _first_free(due)
    # A text cannot pass the texts ahead of it, so the front of its queue is the probe.
    while first and (ahead := _first_free(first.texts_ahead().filter(status="queued"))):
        first = ahead
    if first and first.in_line:
        release([first], now)
    elif first:
        first.due_at = min(first.due_at, now)
        first.save(update_fields=["due_at"])
        arm(next_step(first))


@transaction.atomic
def _requeue_early_failures(hold: Hold, now: datetime) -> None:
    """Requeue the first failures of a run, which were mistaken for bad numbers."""
    failed = Message.objects.filter(
        pk__in=hold.message_ids, status=Message.Status.FAILED, handled=False, tries=1
    )
    for message in failed.select_for_update(no_key=True, skip_locked=True):
        can_go_again = message.is_missed(now) and not message.is_overtaken()
        if can_go_again and not stopped_among([message.recipient]):
            try_again(message, at=now, reason=message.reason)


def _has_text_stayed_sent(hold: Hold, now: datetime) -> bool:
    return Attempt.objects.filter(
        status=Progress.SENT,
        check_at__isnull=False,
        message__channel=hold.channel,
        started_at__gt=hold.since,
        updated_at__lte=now - TRUST_SENT_STATUS_AFTER,
    ).exists()


def _has_texts_in_doubt(hold: Hold, now: datetime) -> bool:
    in_doubt = Message.objects.filter(
        pk__in=hold.message_ids, status=Message.Status.UNKNOWN, handled=False
    )
    return any(message.deserves_second_try and message.still_useful(now) for message in in_doubt)
