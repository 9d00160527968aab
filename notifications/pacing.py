"""Paced texts wait here, and not in the carrier's queue, where nothing could pass them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.db.models import Count, QuerySet, Sum

from notifications.built_once import built_once
from notifications.channels import get_sender
from notifications.clock import database_now
from notifications.last_look import objections_to
from notifications.models import Message, Pace
from notifications.outbox import next_release, next_step
from notifications.outcomes import finish
from notifications.questions import is_on_hold
from notifications.queue.timers import arm, job
from notifications.terms import SMS, Importance

MOST_AT_ONCE = 500
# The carrier is given this much work ahead, so that it never stands idle.
LEAD = timedelta(milliseconds=250)
# An urgent text need not wait for the ordinary one that has just gone.
URGENT_LEAD = timedelta(seconds=2.5)
# One that has only just been decided needs no second look.
FRESH = timedelta(seconds=5)
_LONG_AGO = datetime.fromtimestamp(0, UTC)


@job("release_texts")
def release_texts(*, channel: str) -> None:
    with transaction.atomic():
        pace = _lock_pace(channel)
        now, each = database_now(), _time_for_a_segment(channel)
        if is_on_hold(channel):
            return  # the sweep starts the line again
        _count_those_that_went_at_once(pace, each, now)
        due = in_line(channel).filter(due_at__lte=now).order_by("-urgent", "-bulk", "pk")
        room = min(URGENT_LEAD // each + 1, MOST_AT_ONCE) if each else MOST_AT_ONCE
        front, free_at, chosen = list(_locked(due)[: room + 1]), pace.free_at, []
        for message in front[:room]:
            if free_at > now + _lead(message):
                break
            chosen.append(message)
            free_at += message.segments * each
        pace.free_at += sum(one.segments for one in release(chosen, now)) * each
        pace.save()
        if following := front[len(chosen) :]:
            at = max(pace.free_at - _lead(following[0]), now + timedelta.resolution)
            arm(next_release(channel, at))


def release(messages: Sequence[Message], now: datetime) -> list[Message]:
    """Each is decided afresh. Returns those that go. The caller has them locked."""
    objections = objections_to([one for one in messages if now - one.created_at > FRESH], now)
    going = [one for one in messages if one.pk not in objections]
    for message in messages:
        message.in_line, message.due_at = message.pk in objections, now
        if (objection := objections.get(message.pk)) and objection.until:
            message.due_at, message.reason = objection.until, objection.reason
            message.save(update_fields=["due_at", "reason"])
            arm(next_step(message))
        elif objection:
            finish(message, Message.Status.DROPPED, objection.reason)
    Message.objects.filter(pk__in=[one.pk for one in going]).update(in_line=False, due_at=now)
    arm(*map(next_step, going))
    return going


def take_along(message: Message, now: datetime) -> None:
    """It may not pass its reader's earlier news, so that leaves the line and goes first."""
    if not (earlier := list(_locked(message.earlier_news().filter(in_line=True)))):
        return
    pace = _lock_pace(message.channel)
    takes = sum(one.segments for one in earlier) * _time_for_a_segment(message.channel)
    pace.free_at = max(pace.free_at, now) + takes
    pace.save(update_fields=["free_at"])
    for one in earlier:
        one.in_line, one.urgent, one.due_at = False, True, max(one.due_at, now)
        one.save(update_fields=["in_line", "urgent", "due_at"])
        arm(next_step(one))


def in_line(channel: str) -> QuerySet[Message]:
    return Message.objects.filter(channel=channel, status=Message.Status.QUEUED, in_line=True)


@dataclass(frozen=True)
class Line:
    count: int
    takes: timedelta

    @property
    def is_long(self) -> bool:
        return self.takes >= FRESH


def line_at(now: datetime, channel: str = SMS) -> Line:
    """The texts that wait only for their turn, on every unit."""
    for count, segments in _size_of_line(channel, now):
        return Line(count, segments * _time_for_a_segment(channel))
    return Line(0, timedelta())


@built_once
def _size_of_line(channel: str, now: datetime) -> "QuerySet[Message, tuple[int, int]]":
    due = in_line(channel).filter(due_at__lte=now).values("channel")
    sizes = due.annotate(texts=Count("pk"), length=Sum("segments"))
    return sizes.values_list("texts", "length")


def _lock_pace(channel: str) -> Pace:
    paces = Pace.objects.select_for_update()
    return paces.get_or_create(channel=channel, defaults={"free_at": _LONG_AGO})[0]


def _locked(messages: QuerySet[Message]) -> QuerySet[Message]:
    # A row that a change has locked is about to be dropped. If not, the sweep comes back for it.
    return messages.select_for_update(no_key=True, skip_locked=True)


def _time_for_a_segment(channel: str) -> timedelta:
    return timedelta(seconds=1 / get_sender(channel).segments_per_second)


def _lead(message: Message) -> timedelta:
    return URGENT_LEAD if message.urgent else LEAD


def _count_those_that_went_at_once(pace: Pace, each: timedelta, now: datetime) -> None:
    """Confirmations and codes take the carrier's time too."""
    latest = Message.objects.filter(pk__gt=pace.counted_through).order_by("-pk")[:MOST_AT_ONCE]
    rows = list(latest.values_list("pk", "channel", "importance", "bulk", "created_at", "segments"))
    for pk, channel, importance, bulk, created_at, segments in reversed(rows):
        if channel == pace.channel and importance != Importance.ROUTINE and not bulk:
            pace.free_at = max(pace.free_at, created_at) + segments * each
        pace.counted_through = pk
    pace.free_at = max(pace.free_at, now)
