"""Most nurses have no swap or call-off under way, and their pages need not look for each one."""

from datetime import datetime
from functools import cached_property

from claims.records.arrivals import Arrivals
from claims.records.nurse.own_shifts import DecidedSwaps, decided_swaps
from claims.records.nurse.visible_postings import ViewerClaims, viewer_claims
from claims.staff.viewer import Viewer
from claims.swaps.models import Trade
from claims.swaps.models.absences import RECENT_WORKDAYS, SHOWN_AFTER_ARRIVAL
from claims.swaps.trades.listing import trades_of
from notifications.database import fetch_rows

# Each of these may be true when a page has nothing to show, but is never false when it has.
_ANY_ACTIVITY = """
SELECT
    EXISTS (
        SELECT FROM claims_claim
        WHERE taker_id = %(person)s AND ends_at > %(recent)s AND status <> 'undone'
    ),
    EXISTS (
        SELECT FROM claims_posting
        WHERE unit_id = ANY(%(units)s) AND ends_at > %(now)s AND giver_id = %(person)s
    ) OR EXISTS (
        SELECT FROM roster_shift shift
        WHERE holder_id = %(person)s AND starts_at > %(recent)s AND (
            EXISTS (SELECT FROM claims_posting WHERE shift_id = shift.id)
            OR shift.id IN (SELECT in_return_id FROM claims_claim WHERE in_return_id IS NOT NULL)
        )
    ),
    EXISTS (
        SELECT FROM claims_trade WHERE status = 'proposed' AND %(person)s IN (proposer_id, asked_id)
    ),
    EXISTS (SELECT FROM claims_calloff WHERE person_id = %(person)s AND workday >= %(recent)s::date)
    OR EXISTS (
        SELECT FROM claims_latearrival WHERE person_id = %(person)s AND arrives_at > %(arrived)s
    )
"""


class Activity:
    """One query finds which kinds of activity a nurse has. Each is then loaded only if needed."""

    def __init__(self, viewer: Viewer, now: datetime) -> None:
        self.viewer, self.now = viewer, now
        subject = {
            "person": viewer.person.pk,
            "units": [*viewer.memberships, *viewer.inviting_units],
            "now": now,
            "recent": now - RECENT_WORKDAYS,
            "arrived": now - SHOWN_AFTER_ARRIVAL,
        }
        [found] = fetch_rows(_ANY_ACTIVITY, subject)
        # `has_postings` covers any posting or claim on the nurse's shifts, whoever made it.
        self._has_claims, self.has_postings, self._has_trades, self._has_absences = found

    @cached_property
    def claims(self) -> ViewerClaims:
        return viewer_claims(self.viewer, self.now) if self._has_claims else ViewerClaims({}, set())

    @cached_property
    def trades(self) -> list[Trade]:
        return trades_of(self.viewer, self.now) if self._has_trades else []

    @cached_property
    def decided(self) -> DecidedSwaps:
        has_swaps = self._has_claims or self.has_postings
        return decided_swaps(self.viewer, self.now) if has_swaps else DecidedSwaps([], [])

    @cached_property
    def arrivals(self) -> Arrivals:
        if not self._has_absences:
            return Arrivals([], [], self.now)
        return Arrivals.of_person(self.viewer.person, self.now)
