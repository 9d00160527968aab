"""After a failover, the carrier's record shows which texts the database has forgotten."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from django.db.models import F, Q

from notifications.carrier.polling import CLOCK_SKEW, STOP_ASKING_AFTER, poll_replies
from notifications.channels import get_sender
from notifications.channels.base import Outgoing, SenderUnavailable
from notifications.models import Attempt, Failover
from notifications.terms import Progress

log = logging.getLogger(__name__)

# A call that a worker began under the old database can still be under way.
CALLS_END_WITHIN = timedelta(minutes=1)
SHORTEST_WAIT = timedelta(seconds=15)


def new_failovers() -> list[datetime]:
    """Return the time of each failover that has not been checked yet."""
    return list(Failover.objects.filter(compare_at=F("at")).values_list("at", flat=True))


def forgotten_texts(now: datetime) -> Iterator[list[Outgoing]]:
    """Yield the forgotten texts of each failover that is due to be checked.

    Twilio's list can lag by hours, so each failover is checked repeatedly, and a text may be
    yielded more than once.
    """
    for failover in Failover.objects.filter(compare_at__lte=now):
        # A lost reply may make its change again, and corrections must come after that change.
        poll_replies.run()
        try:
            sent = get_sender().sent(since=failover.known_until - CLOCK_SKEW)
        except SenderUnavailable as error:
            log.warning("could not ask Twilio", extra={"why": str(error)})
            failover.compare_at = now + SHORTEST_WAIT
        else:
            failover.refresh_from_db(fields=["redirects"])
            earlier = (text for text in sent if text.sent_at <= failover.at + CALLS_END_WITHIN)
            yield _unknown_among([_redirected(text, failover) for text in earlier])
            age = now - failover.at
            wait = max(age / 4, SHORTEST_WAIT)
            failover.compare_at = now + wait if age < STOP_ASKING_AFTER else None
        failover.save(update_fields=["compare_at"])
    Failover.objects.filter(compare_at=None).exclude(redirects=[]).update(redirects=[])


def _redirected(text: Outgoing, failover: Failover) -> Outgoing:
    """Address a text to the number that its reader has now, as the outbox does with its own."""
    for old, new in failover.redirects:
        if text.phone == old:
            text = replace(text, phone=new or "")
    return text


def _unknown_among(texts: list[Outgoing]) -> list[Outgoing]:
    """Return the texts that match no attempt by Twilio's id or, lacking an id, by phone and body.

    This must stay one query. A response that arrived between two queries would hide its attempt
    from both.
    """
    answered = Q(sid__in=[text.sid for text in texts])
    unanswered = Q(
        sid=None,
        status__in=[Progress.STARTED, Progress.UNKNOWN],
        message__recipient__in={text.phone for text in texts},
    )
    attempts = Attempt.objects.filter(answered | unanswered)
    rows = attempts.values_list("sid", "message__recipient", "message__body")
    known = {sid or (phone, body) for sid, phone, body in rows}
    return [text for text in texts if known.isdisjoint([text.sid, (text.phone, text.body)])]
