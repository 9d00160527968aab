"""When a carrier is taking no messages, its channel is put on hold, except for periodic probes."""

import logging
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet

from notifications.channels.base import Report, Trouble
from notifications.models import Attempt, Hold, Message
from notifications.terms import SMS, WITHOUT_A_CARRIER, Progress

log = logging.getLogger(__name__)

SHORTEST_PROBE_GAP = timedelta(seconds=10)
LONGEST_PROBE_GAP = timedelta(minutes=1)
FAILED_PHONES_BEFORE_HOLD = 3
MOST_FAILURES_REMEMBERED = 200


def in_force() -> QuerySet[Hold]:
    return Hold.objects.filter(in_force=True)


def is_on_hold(channel: str = SMS) -> bool:
    return in_force().filter(channel=channel).exists()


def note_failure(
    report: Report,
    attempt: Attempt,
    message_attempts: Sequence[Attempt],
    message: Message,
    now: datetime,
) -> bool:
    """Add a failure to its channel's run, unless the failure concerns only one recipient.

    Return True if the failure was added and the channel is now on hold.
    """
    is_outage = report.status == Progress.UNKNOWN or report.trouble == Trouble.PASSING
    may_affect_everyone = is_outage or report.trouble in {Trouble.ACCOUNT, Trouble.UNCLEAR}
    if message.channel in WITHOUT_A_CARRIER or not may_affect_everyone:
        return False
    holds = Hold.objects.select_for_update().filter(channel=message.channel)
    is_repeat = sum(other.detail == report.detail for other in message_attempts) > 1
    if report.trouble == Trouble.UNCLEAR and is_repeat and not holds.filter(in_force=True).exists():
        return False  # Other texts have gotten through since, so this phone is the problem.
    hold = _lock_or_start(message.channel, since=attempt.started_at, now=now)
    hold.reason, hold.is_outage = report.detail, is_outage
    hold.refused_late = bool(report.sid)
    if report.trouble != Trouble.PASSING and message.pk not in hold.message_ids:
        hold.message_ids = [*hold.message_ids, message.pk][-MOST_FAILURES_REMEMBERED:]
    if not hold.in_force and (
        report.trouble == Trouble.ACCOUNT or _has_failed_for_several_phones(hold)
    ):
        hold.in_force, hold.since, hold.probe_at = True, now, now + SHORTEST_PROBE_GAP
        log.warning("texts are on hold", extra={"why": hold.reason})
    hold.save()
    if len(hold.message_ids) > 1:
        _mark_as_in_an_outage(hold)
    return hold.in_force


def _lock_or_start(channel: str, *, since: datetime, now: datetime) -> Hold:
    """Lock the channel's hold, creating the row if necessary.

    This uses an upsert, since a text that gets through may delete the row between two statements.
    """
    first = Hold(channel, since=since, probe_at=now + SHORTEST_PROBE_GAP, refused_late=False)
    Hold.objects.bulk_create(
        [first], update_conflicts=True, unique_fields=["channel"], update_fields=["reason"]
    )
    return Hold.objects.get(channel=channel)


def _has_failed_for_several_phones(hold: Hold) -> bool:
    failed = Message.objects.filter(pk__in=hold.message_ids)
    return failed.values("recipient").distinct().count() >= FAILED_PHONES_BEFORE_HOLD


def _mark_as_in_an_outage(hold: Hold) -> None:
    # A transaction that has locked one of these messages is about to wait for the hold's lock, and
    # will mark the message then.
    unmarked = Message.objects.filter(pk__in=hold.message_ids, in_outage=False)
    locked = unmarked.select_for_update(no_key=True, skip_locked=True)
    Message.objects.filter(pk__in=list(locked.values_list("pk", flat=True))).update(in_outage=True)


@transaction.atomic(savepoint=False)
def take_probe(channel: str, now: datetime) -> bool:
    """Return whether a probe may go now, and if so, schedule the next probe."""
    hold = Hold.objects.select_for_update().filter(channel=channel).first()
    if hold is None:
        return True
    if now < hold.probe_at:
        return False
    hold.probe_at = now + min(max((now - hold.since) / 4, SHORTEST_PROBE_GAP), LONGEST_PROBE_GAP)
    hold.save(update_fields=["probe_at"])
    return True


def end_if_attempt_shows_recovery(attempt: Attempt, channel: str) -> None:
    """End the channel's hold if this attempt proves that messages are getting out again."""
    began_before = Q(since__lt=attempt.started_at) | Q(since=attempt.started_at, in_force=False)
    disproven = Hold.objects.filter(began_before, channel=channel)
    if attempt.status != Progress.DELIVERED:
        disproven = disproven.filter(refused_late=False)
    if disproven.delete()[0]:
        log.info("texts are getting out again")
