"""Paced texts wait here, and not in the carrier's queue, where nothing could pass them."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet

from notifications.carrier import holds
from notifications.channels import get_sender
from notifications.database import database_now
from notifications.models import Message, Pace
from notifications.outbox import next_release, next_step, supersede
from notifications.queue.timers import arm, job
from notifications.terms import Importance

MOST_AT_ONCE = 500
# The carrier is given this much work ahead, so that it never stands idle.
LEAD = timedelta(milliseconds=250)
# An urgent text need not wait for the ordinary text that was just released.
URGENT_LEAD = timedelta(seconds=2.5)
_LONG_AGO = datetime.fromtimestamp(0, UTC)


@job("release_texts")
def release_texts(*, channel: str) -> None:
    with transaction.atomic():
        pace = _lock_pace(channel)
        now, per_segment = database_now(), time_for_a_segment(channel)
        if holds.is_on_hold(channel):
            return  # The sweep restarts the line when the hold ends.
        _count_unpaced_texts(pace, per_segment, now)
        due = in_line(channel).filter(due_at__lte=now).order_by("-urgent", "-bulk", "pk")
        room = min(URGENT_LEAD // per_segment + 1, MOST_AT_ONCE) if per_segment else MOST_AT_ONCE
        front, free_at, chosen = list(_locked(due)[: room + 1]), pace.free_at, []
        for message in front[:room]:
            if free_at > now + _lead(message):
                break
            chosen.append(message)
            free_at += message.segments * per_segment
        release(chosen, now)
        pace.free_at = free_at
        pace.save()
        if following := front[len(chosen) :]:
            at = max(pace.free_at - _lead(following[0]), now + timedelta.resolution)
            arm(next_release(channel, at))


def release(messages: Sequence[Message], now: datetime) -> None:
    """Take these texts out of the line. The caller must have locked them."""
    for message in messages:
        message.in_line, message.due_at = False, now
    ids = [message.pk for message in messages]
    Message.objects.filter(pk__in=ids).update(in_line=False, due_at=now)
    arm(*map(next_step, messages))


def expedite(messages: QuerySet[Message], now: datetime) -> None:
    """Move any paced texts among these to the front, because another text waits behind them."""
    slow = messages.filter(Q(in_line=True) | Q(urgent=False), bulk=True, status="queued")
    for message in _locked(slow):
        if message.in_line:
            pace = _lock_pace(message.channel)
            pace.free_at = max(pace.free_at, now) + _time_for(message)
            pace.save(update_fields=["free_at"])
        message.in_line, message.urgent, message.due_at = False, True, max(message.due_at, now)
        message.save(update_fields=["in_line", "urgent", "due_at"])
        arm(next_step(message))


def check_again(addresses: Collection[str], now: datetime) -> None:
    """Make postponed texts to these addresses due now, so that each is checked again."""
    postponed = Message.objects.filter(
        recipient__in=addresses, status=Message.Status.QUEUED, in_line=True, due_at__gt=now
    )
    for message in _locked(postponed):
        message.due_at = now
        message.save(update_fields=["due_at"])
        arm(next_step(message))


def drop_copies_in_line(message: Message) -> None:
    """Drop the same text to other readers, since hundreds would take seconds to check in turn."""
    copies = in_line(message.channel).filter(
        topic=message.topic, kind=message.kind, created_at=message.created_at
    )
    supersede(Message.objects.filter(pk__in=list(_locked(copies).values_list("pk", flat=True))))


def give_back_turn(message: Message) -> None:
    """Give this text's share of the carrier's time to the next in line, as it is not being sent."""
    if duration := _time_for(message):
        Pace.objects.filter(channel=message.channel).update(free_at=F("free_at") - duration)
        arm(next_release(message.channel, database_now() + timedelta.resolution))


def in_line(channel: str) -> QuerySet[Message]:
    return Message.objects.filter(channel=channel, status=Message.Status.QUEUED, in_line=True)


def time_for_a_segment(channel: str) -> timedelta:
    return timedelta(seconds=1 / get_sender(channel).segments_per_second)


def _time_for(message: Message) -> timedelta:
    return message.segments * time_for_a_segment(message.channel)


def _lock_pace(channel: str) -> Pace:
    paces = Pace.objects.select_for_update()
    return paces.get_or_create(channel=channel, defaults={"free_at": _LONG_AGO})[0]


def _locked(messages: QuerySet[Message]) -> QuerySet[Message]:
    # The sweep comes back for any row that is skipped.
    return messages.select_for_update(no_key=True, skip_locked=True)


def _lead(message: Message) -> timedelta:
    return URGENT_LEAD if message.urgent else LEAD


def _count_unpaced_texts(pace: Pace, per_segment: timedelta, now: datetime) -> None:
    """Count texts that skip the line, such as confirmations and codes, against the send rate."""
    latest = Message.objects.filter(pk__gt=pace.counted_through).order_by("-pk")[:MOST_AT_ONCE]
    rows = list(latest.values_list("pk", "channel", "importance", "bulk", "created_at", "segments"))
    for pk, channel, importance, bulk, created_at, segments in reversed(rows):
        if channel == pace.channel and importance != Importance.ROUTINE and not bulk:
            pace.free_at = max(pace.free_at, created_at) + segments * per_segment
        pace.counted_through = pk
    pace.free_at = max(pace.free_at, now)
