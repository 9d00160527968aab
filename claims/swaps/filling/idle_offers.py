"""Offers that had nobody left to go to are tried again here, once circumstances have changed."""

from datetime import datetime, timedelta
from functools import cache, partial

from claims.staff.changes import TIMER, changing
from claims.staff.models import Unit
from claims.swaps.filling.circumstances import checksum_of, horizon
from claims.swaps.filling.offers import keep_wave_gap, wave_timer
from claims.swaps.models import Posting
from claims.swaps.models.postings import PostingQuerySet
from claims.swaps.trades.timers import send_withheld_trade_offers
from notifications.database import database_now
from notifications.queue.timers import bring_forward, chore, job


@chore("wake_idle_offers", every=timedelta(minutes=1))
def wake_idle_offers() -> None:
    now = database_now()
    for unit in Unit.objects.filter(pk__in=_idle(now).values("unit")):
        _wake_waves(unit, now)
    send_withheld_trade_offers(now)


@job("look_again")
def look_again(*, unit_id: int) -> None:
    """Do the chore's work for one unit. Earlier releases queued this job."""
    _wake_waves(Unit.objects.get(pk=unit_id), database_now())


def _idle(now: datetime) -> PostingQuerySet:
    return Posting.objects.claimable(now).filter(idle_since__isnull=False)


def _wake_waves(unit: Unit, now: datetime) -> None:
    """Bring forward each idle wave that saw other circumstances. Take no lock if there is none."""
    checksum = cache(partial(checksum_of, unit))
    idle = _idle(now).filter(unit=unit).values_list("pk", "idle_since", "idle_checksum")
    outdated = [pk for pk, since, saw in idle if since and saw != checksum(horizon(since))]
    if not outdated:
        return
    with changing(unit.pk, by=TIMER) as change:
        postings = _idle(change.now).filter(pk__in=outdated)
        for posting in postings:
            at = keep_wave_gap(posting, change.now, last_wave=posting.idle_since or change.now)
            bring_forward(wave_timer(posting, max(at, change.now)))
        postings.update(idle_since=None)
