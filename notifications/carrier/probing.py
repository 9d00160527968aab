"""Finding out that a run of failures is over, and giving its texts another chance."""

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

# A carrier that filters a text says that it is sent, and moments later that it is not.
SENT_STANDS_AFTER = timedelta(seconds=45)


# Apart from the sweep, which must not wait for a carrier that hangs.
@chore("ask_silent_carriers", every=timedelta(seconds=5))
def ask_silent_carriers() -> None:
    """With nothing to send, an answer to a question is all the proof there can be."""
    now = database_now()
    for hold in Hold.objects.filter(refused_late=False):
        is_alarming = hold.in_force or hold.is_outage
        if not is_alarming or _waiting(hold).exists() or not holds.take_probe(hold.channel, now):
            continue
        same = Hold.objects.filter(pk=hold.pk, since=hold.since, refused_late=False)
        try:
            get_sender(hold.channel).check_account()
        except SenderUnavailable:
            same.update(was_silent=True)
        else:
            # A carrier that answered questions all along may still be taking no texts.
            if hold.was_silent or not _has_lost_any(hold, now):
                same.delete()


def probe(hold: Hold, now: datetime) -> None:
    if hold.refused_late and _one_has_stayed_sent(hold, now):
        Hold.objects.filter(pk=hold.pk, since=hold.since).delete()
    elif hold.in_force:
        _take_back_those_given_up(hold, now)
        if now >= hold.probe_at:
            _wake_one(hold, now)


def _waiting(hold: Hold) -> QuerySet[Message]:
    waiting = Message.objects.filter(channel=hold.channel, status__in=["queued", "sending"])
    # A text that is due later than any retry would be is waiting for its reader to wake.
    return waiting.exclude(due_at__gt=Now() + LONGEST_WAIT)


@transaction.atomic
def _wake_one(hold: Hold, now: datetime) -> None:
    """Held texts have no timers. One that has not failed yet makes the fairest test."""
    routine_last = Case(When(importance=Importance.ROUTINE, then=1), default=0)
    due = _waiting(hold).filter(status="queued").order_by("tries", routine_last, "pk")
    first = due.select_for_update(no_key=True, skip_locked=True).first()
    if first:  # It cannot pass the texts ahead of it, so the first of those makes the test.
        ahead = first.texts_ahead().filter(status="queued")
        first = ahead.select_for_update(no_key=True, skip_locked=True).first() or first
    if first:
        if first.in_line:
            release([first], now)
        else:
            first.due_at = min(first.due_at, now)
            first.save(update_fields=["due_at"])
            arm(next_step(first))


@transaction.atomic
def _take_back_those_given_up(hold: Hold, now: datetime) -> None:
    """The first of a run were taken for bad numbers."""
    failed = Message.objects.filter(
        pk__in=hold.message_ids, status=Message.Status.FAILED, handled=False, tries=1
    )
    for message in failed.select_for_update(no_key=True, skip_locked=True):
        can_go_again = message.is_missed(now) and not message.is_overtaken()
        if can_go_again and not stopped_among([message.recipient]):
            try_again(message, at=now, reason=message.reason)


def _one_has_stayed_sent(hold: Hold, now: datetime) -> bool:
    return Attempt.objects.filter(
        status=Progress.SENT,
        check_at__isnull=False,
        message__channel=hold.channel,
        started_at__gt=hold.since,
        updated_at__lte=now - SENT_STANDS_AFTER,
    ).exists()


def _has_lost_any(hold: Hold, now: datetime) -> bool:
    in_doubt = Message.objects.filter(
        pk__in=hold.message_ids, status=Message.Status.UNKNOWN, handled=False
    )
    return any(one.deserves_second_try and one.still_useful(now) for one in in_doubt)
