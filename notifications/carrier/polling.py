"""These chores ask Twilio for the statuses and replies that its webhooks never delivered."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cache

from django.db import transaction
from django.db.models import QuerySet

from notifications.channels import get_sender
from notifications.channels.base import SenderUnavailable
from notifications.channels.sms.inbox import receive
from notifications.database import database_now
from notifications.follow_up import was_resent
from notifications.models import Attempt, Hold, Message, Reply
from notifications.outcomes import record_report, try_again
from notifications.queue.timers import chore
from notifications.terms import Progress
from notifications.trace import current_trace, tracing

log = logging.getLogger(__name__)

BATCH = 100
ESSENTIAL_SECOND_TRY_AFTER = timedelta(minutes=5)
# A repeated offer or answer does less harm than a repeated "your shift changed", and it goes stale
# sooner.
NONESSENTIAL_SECOND_TRY_AFTER = timedelta(minutes=1)
LOOK_AGAIN_IF_SILENT = timedelta(seconds=20)
STOP_ASKING_AFTER = timedelta(hours=12)
REPLY_LOOKBACK = timedelta(hours=24)
CLOCK_SKEW = timedelta(seconds=30)


@chore("settle_unknown_texts", every=timedelta(seconds=5))
def settle_unknown_texts() -> None:
    now = database_now()
    is_down = cache(_is_down)
    silent: set[str] = set()
    for attempt in _due_for_a_check(now, Progress.UNKNOWN):
        channel = attempt.message.channel
        with _continuing_trace_of(attempt):
            # After one timeout, skip the channel, so that each text does not wait for its own.
            if channel not in silent and not _search_carrier_for(attempt):
                silent.add(channel)
            has_waited = now - attempt.updated_at >= _wait_before_second_try(attempt)
            wants_second_try = has_waited and _wants_second_try(attempt.message, now)
            if channel in silent or (wants_second_try and is_down(channel)):
                Attempt.objects.filter(pk=attempt.pk, status=attempt.status).update(
                    check_at=now + LOOK_AGAIN_IF_SILENT
                )
                continue
            if wants_second_try:
                _send_once_more(attempt, now)
            _check_later(attempt, now)


@chore("poll_statuses", every=timedelta(seconds=15))
def poll_statuses() -> None:
    now = database_now()
    with _suppress_sender_unavailable():
        for attempt in _due_for_a_check(now, Progress.ACCEPTED, Progress.SENT):
            with _continuing_trace_of(attempt):
                _check_later(attempt, now)
                if attempt.sid and (
                    report := get_sender(attempt.message.channel).fetch(attempt.sid)
                ):
                    record_report(attempt.pk, report)


@chore("poll_replies", every=timedelta(seconds=20))
def poll_replies() -> None:
    with _suppress_sender_unavailable():
        found = get_sender().replies(since=database_now() - REPLY_LOOKBACK)
        known = Reply.objects.in_bulk([incoming.sid for incoming in found])
        for incoming in sorted(found, key=lambda incoming: incoming.sent_at):
            if incoming.sid in known:
                continue
            with tracing("a reply by text, found by polling"):
                try:
                    receive(incoming)
                except Exception:
                    # The next poll finds this reply again. It must not block later replies.
                    log.exception("reply failed", extra={"sid": incoming.sid})


def _due_for_a_check(now: datetime, *statuses: Progress) -> QuerySet[Attempt]:
    due = Attempt.objects.filter(status__in=statuses, check_at__lte=now)
    return due.select_related("message").order_by("check_at")[:BATCH]


def _check_later(attempt: Attempt, now: datetime) -> None:
    """Schedule the attempt's next check.

    Each wait is as long as all the earlier waits together, and one check falls at the moment when a
    second try becomes due.
    """
    age = now - attempt.updated_at
    check_at = now + age if age < STOP_ASKING_AFTER else None
    if age < (wait := _wait_before_second_try(attempt)):
        check_at = min(now + age, attempt.updated_at + wait)
    Attempt.objects.filter(pk=attempt.pk, status=attempt.status).update(check_at=check_at)


def _wait_before_second_try(attempt: Attempt) -> timedelta:
    return (
        ESSENTIAL_SECOND_TRY_AFTER if attempt.message.essential else NONESSENTIAL_SECOND_TRY_AFTER
    )


def _search_carrier_for(attempt: Attempt) -> bool:
    """Look for the attempt in the carrier's list. Return False if the carrier did not answer.

    A match proves that the text was sent. Finding no match proves nothing, because the list lags.
    """
    message = attempt.message
    if message.superseded and was_resent(message):
        # The resent copy has the same body and no news lies between the two, so a match counts for
        # the copy. With other identical texts, the older text still gets the match, since a second
        # try is safer than a silent loss.
        return True
    with _suppress_sender_unavailable():
        matches = get_sender(message.channel).find(
            recipient=message.recipient, body=message.body, since=attempt.started_at - CLOCK_SKEW
        )
        for match in matches:
            if not Attempt.objects.filter(sid=match.sid).exists():
                record_report(attempt.pk, match)
                break
        return True
    return False


def _is_down(channel: str) -> bool:
    """Return whether the carrier is in an outage, which must not use up a text's second try."""
    if not Hold.objects.filter(channel=channel).exists():
        return False  # A text has gotten through since the last failure.
    with _suppress_sender_unavailable():
        get_sender(channel).check_sending()
        return False
    return True


def _wants_second_try(message: Message, now: datetime) -> bool:
    return (
        message.status == Message.Status.UNKNOWN
        and message.deserves_second_try
        and message.still_useful(now)
        and (message.is_push or not message.handled)
        and not message.is_overtaken()
        and message.attempts.filter(status=Progress.UNKNOWN).count() == 1
    )


@transaction.atomic
def _send_once_more(attempt: Attempt, now: datetime) -> None:
    """Give a text its second try.

    This is the only place where a text can be sent twice, because a silent loss would be worse.
    """
    message = Message.objects.select_for_update(no_key=True).get(pk=attempt.message_id)
    if _wants_second_try(message, now):
        try_again(message, at=now, reason="No sign that it was sent, so it is being sent again")


@contextmanager
def _continuing_trace_of(attempt: Attempt) -> Iterator[None]:
    with tracing(current_trace().started_by, continuing=attempt.message.trace):
        yield


@contextmanager
def _suppress_sender_unavailable() -> Iterator[None]:
    try:
        yield
    except SenderUnavailable as error:
        log.warning("could not ask Twilio", extra={"why": str(error)})
