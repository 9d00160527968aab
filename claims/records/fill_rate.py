"""This module works out how many of a unit's open hours were filled, and how quickly."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple

from claims.records.crews import is_leftover
from claims.records.periods import Period
from claims.rules.kinds import FLOOR
from claims.staff.formats.local_time import Span
from claims.staff.models import Unit
from claims.swaps.models import LIVE, STANDING, Posting

Status = Posting.Status


class Outcome(NamedTuple):
    workday: date
    share: float  # of the hours that someone took
    wait: timedelta | None = None  # from posting them, if they were all taken


def outcomes_in(unit: Unit, period: Period, now: datetime) -> list[Outcome]:
    """Return what became of each posted floor shift, and of open shifts that were never posted.

    Hours that are still open count as unfilled once they have begun, and not at all before that.
    """
    window, families = period.around(unit.clock), defaultdict(list)
    postings = unit.postings.overlapping(window).filter(shift__kind=FLOOR).select_related("shift")
    for posting in postings.prefetch_related("claims").order_by("pk"):
        families[posting.first_number].append(posting)
    outcomes, shares = [], defaultdict(list)
    for family in families.values():
        first = family[0]
        if (share := _share_covered(family, now)) is not None:
            covered_at = max(posting.covered_at or first.posted_at for posting in family)
            wait = covered_at - first.posted_at if share == 1 else None
            outcomes.append(Outcome(first.shift.workday, share, wait))
            shares[first.shift.whole_id].append(share)
    begun = unit.shifts.during(*window).on_the_floor().filter(holder=None, starts_at__lte=now)
    for shift in begun:
        counted = shares[shift.whole_id]
        is_counted = counted and (min(counted) < 1 or shift.ends_at <= now)
        if not is_counted and not is_leftover(shift, now):
            outcomes.append(Outcome(shift.workday, 0))
            counted.append(0)
    return [outcome for outcome in outcomes if period.includes(outcome.workday)]


def _share_covered(family: Sequence[Posting], now: datetime) -> float | None:
    """Return the covered share of a posting's hours, across all the numbers that it has had.

    Return None if the hours were all withdrawn, or while there is still time to fill all of them.
    """
    hours: dict[str, timedelta] = defaultdict(timedelta)
    later: list[Span] = []
    missed = timedelta()
    for posting in reversed(family):
        if posting.status != Status.JOINED:
            settled, status = _hours_settled_by(posting), posting.status_at(now)
            for span in settled.without(*later):
                if status == Status.EXPIRED or (status in LIVE and span.starts_at <= now):
                    missed += span.length
                else:
                    hours[status] += span.length
            later.append(settled)
    covered = hours[Status.CLAIMED] + hours[Status.FILLED]
    is_undecided = not missed and (not covered or any(hours[status] for status in LIVE))
    return None if is_undecided else covered / (covered + missed)


def _hours_settled_by(posting: Posting) -> Span:
    """Return the hours of the posting's standing claim, or else the posting's own hours.

    Hours that a claim leaves may go back on offer under an earlier number, so they do not count
    here.
    """
    return Span.of(
        next((claim for claim in posting.claims.all() if claim.status in STANDING), posting)
    )
