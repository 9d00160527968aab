"""What happens to news that none of a person's devices took."""

from datetime import datetime

from notifications.channels.sms.gsm import segments_in, to_gsm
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
    # The first stands for them all. Under its lock, the last one to fail sees the others.
    first = pushes.select_for_update(no_key=True).earliest("pk")
    if pushes.exclude(status__in=_LOST).exists() or not first.still_useful(now):
        return
    if first.fallback_phone:
        _turn_into_its_text(first, now)
    elif first.status == Message.Status.DROPPED:
        pushes.filter(pk=first.pk).update(status=Message.Status.FAILED)


def _turn_into_its_text(push: Message, now: datetime) -> None:
    """The row is kept, so that whatever refers to it, such as an offer, follows the text."""
    push.channel, push.recipient = SMS, push.fallback_phone
    push.body = to_gsm(push.fallback_body)
    push.segments = segments_in(push.body)
    push.fallback_phone = push.fallback_body = ""
    push.status, push.due_at, push.in_line = Message.Status.QUEUED, now, push.is_paced
    push.reason = "The notification did not get through, so it is being texted"
    push.save()
    push.attempts.update(check_at=None)
    arm(next_step(push))
