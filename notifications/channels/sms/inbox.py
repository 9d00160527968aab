"""Incoming texts arrive by webhook or by polling, and each is acted on once."""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.utils.module_loading import import_string

from notifications.channels.base import Incoming
from notifications.channels.sms.optouts import set_stopped, stopped_among
from notifications.channels.sms.stop_requests import (
    HELP_WORDS,
    START_WORDS,
    STOP_WORDS,
    Stop,
    asks_to_start,
    stop_requested,
)
from notifications.database import database_now, lock_until_commit
from notifications.duplicates import count_duplicate
from notifications.models import Reply, Restore

log = logging.getLogger(__name__)

# After this long without an answer, the sender has made other plans.
STALE_AFTER = timedelta(minutes=30)


@dataclass(frozen=True)
class Received:
    """This is passed to the SMS_REPLY_HANDLER function, inside the reply's transaction."""

    sid: str
    phone: str
    body: str
    sent_at: datetime
    now: datetime
    stale: bool  # too old to act on, or overtaken by a later text from the same phone
    stop: Stop | None  # what the reply asks to stop, if anything
    is_about_texts: bool  # the reply asks for all texts to stop or to start
    texts_turned: str  # "off" or "on" if the reply changed the opt-out, and otherwise empty
    is_answered_by_twilio: bool  # the reply is a keyword that Twilio answers itself


@transaction.atomic
def receive(incoming: Incoming) -> None:
    # A phone's replies are handled one at a time. This lock comes before any that a handler takes.
    lock_until_commit(incoming.phone)
    _, is_new = Reply.objects.get_or_create(
        sid=incoming.sid, defaults={"phone": incoming.phone, "sent_at": incoming.sent_at}
    )
    if not is_new:
        count_duplicate("a repeated reply")
        return
    log.info("reply received", extra={"sid": incoming.sid})

    was_stopped, word = bool(stopped_among([incoming.phone])), incoming.body.strip().upper()
    # YES from a phone that never stopped is an attempt to take a shift, and needs an answer.
    starts = asks_to_start(incoming.body) or (word == "YES" and was_stopped)
    stop = stop_requested(incoming.body)
    stops = stop == Stop.ALL_TEXTS
    if stops or starts or word == "YES":
        set_stopped(incoming.phone, stops, as_of=incoming.sent_at)
    if Restore.came_after(incoming.sent_at) or word in HELP_WORDS:
        return
    now, is_stopped = database_now(), bool(stopped_among([incoming.phone]))
    received = Received(
        **vars(incoming),
        now=now,
        stale=_is_stale(incoming, now),
        stop=stop,
        is_about_texts=stops or starts,
        texts_turned={(False, True): "off", (True, False): "on"}.get((was_stopped, is_stopped), ""),
        is_answered_by_twilio=word in STOP_WORDS | START_WORDS,
    )
    import_string(settings.SMS_REPLY_HANDLER)(received)


def _is_stale(incoming: Incoming, now: datetime) -> bool:
    # Twilio's times are whole seconds, so only a gap longer than that shows an order.
    later = incoming.sent_at + timedelta(seconds=1)
    overtaken = Reply.objects.filter(phone=incoming.phone, sent_at__gte=later).exists()
    return overtaken or now - incoming.sent_at > STALE_AFTER
