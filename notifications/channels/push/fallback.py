"""This module handles a push that reached none of a person's devices."""

from datetime import datetime

from notifications.models import Message
from notifications.outbox import next_step
from notifications.queue.timers import arm
from notifications.terms import SMS

# A push service that is down gets only this many tries when a text could go instead.
TRIES_BEFORE_TEXTING = 4
_LOST = [Message.Status.FAILED, Message.Status.DROPPED, Message.Status.UNKNOWN]


def fall_back(lost: Message, now: datetime) -> None:
    """Send the text that a lost push replaced. With no such text, show the loss on the board."""
    # There is one push for each device. Their keys differ only in the address at the end.
    pushes = Message.objects.filter(key__startswith=lost.key.removesuffix(lost.recipient))
    # The first push represents them all. Under its lock, the last to fail sees the other failures.
    first = pushes.select_for_update(no_key=True).earliest("pk")
    if pushes.exclude(status__in=_LOST).exists() or not first.still_useful(now):
        return
    if first.fallback_phone:
        _convert_to_sms(first, now)
    elif first.status == Message.Status.DROPPED:
        pushes.filter(pk=first.pk).update(status=Message.Status.FAILED)


def _convert_to_sms(push: Message, now: datetime) -> None:
    """Reuse the push's row for its fallback text, so that references such as offers follow it."""
    push.channel, push.recipient = SMS, push.fallback_phone
    push.set_body(push.fallback_body)
    push.fallback_phone = push.fallback_body = ""
    push.status, push.due_at, push.in_line = Message.Status.QUEUED, now, push.is_paced
    push.reason = "The notification did not get through, so it is being texted"
    push.save()
    push.attempts.update(check_at=None)
    arm(next_step(push))
