"""When a carrier refuses the whole account, its channel waits, but for a probe now and then."""

import logging
from datetime import datetime, timedelta

from django.db import transaction

from notifications.models import Attempt, Hold
from notifications.terms import Progress

log = logging.getLogger(__name__)

SHORTEST_PROBE_GAP = timedelta(seconds=10)
LONGEST_PROBE_GAP = timedelta(minutes=2)


def begin(channel: str, *, reason: str, refused_late: bool, now: datetime) -> None:
    hold = Hold(
        channel=channel,
        reason=reason,
        refused_late=refused_late,
        since=now,
        probe_at=now + SHORTEST_PROBE_GAP,
    )
    Hold.objects.bulk_create(
        [hold],
        update_conflicts=True,
        unique_fields=["channel"],
        update_fields=["reason", "refused_late"],
    )
    log.warning("texts are on hold", extra={"why": reason})


@transaction.atomic(savepoint=False)
def take_probe(channel: str, now: datetime) -> bool:
    hold = Hold.objects.select_for_update().filter(channel=channel).first()
    if hold is None:
        return True
    if now < hold.probe_at:
        return False
    hold.probe_at = now + min(max((now - hold.since) / 4, SHORTEST_PROBE_GAP), LONGEST_PROBE_GAP)
    hold.save(update_fields=["probe_at"])
    return True


def end_if_proven_by(attempt: Attempt, channel: str) -> None:
    disproven = Hold.objects.filter(channel=channel, since__lt=attempt.started_at)
    if attempt.status == Progress.ACCEPTED:
        disproven = disproven.filter(refused_late=False)
    if disproven.delete()[0]:
        log.info("texts are off hold")
