"""This module finds what needs the charge nurse's attention.

That includes call-offs, open shifts, requests to decide, and people who may have missed a text.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum, auto
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from django.db.models import Exists, OuterRef

from claims.records.arrivals import Arrivals, CallOffNow, Unread, unread_by_person
from claims.records.coverage import Coverage
from claims.records.crews import Gap
from claims.roster.models import LONGEST_SHIFT, Shift
from claims.rules.filling import URGENT_WITHIN
from claims.staff.formats.local_time import Span
from claims.staff.models import Membership, Unit
from claims.swaps.models import Claim, ForgottenText, LateArrival, Posting
from claims.swaps.models.absences import RECENT_WORKDAYS, SHOWN_AFTER_ARRIVAL
from notifications.database import fetch_rows
from notifications.questions import undelivered

if TYPE_CHECKING:
    from notifications.models import Message

VACANCIES_AHEAD = timedelta(days=7)
UNTAKEN_AHEAD = timedelta(hours=24)


class Concern(StrEnum):
    CALL_OFF = auto()
    UNREAD = auto()
    REQUEST = auto()
    VACANCY = auto()
    UNTAKEN = auto()  # a nurse's posting that starts soon
    LOCKED_OUT = auto()
    FORGOTTEN = auto()
    LATE = auto()  # shown beside a name, with no card


# Every board runs this on each refresh, and most of its parts find nothing. A call-off and a late
# arrival can follow their nurse to another unit, so those parts only say that there may be some.
_CONCERNS = """
SELECT 'call_off', number, unit_id FROM claims_calloff
WHERE status = 'waiting' AND workday >= %(recent)s
UNION ALL
SELECT 'late', id, unit_id FROM claims_latearrival WHERE arrives_at > %(arrived)s
UNION ALL
SELECT 'unread', id, unit_id FROM claims_unreadtext WHERE unit_id = ANY(%(units)s) AND NOT is_read
UNION ALL
SELECT 'forgotten', id, unit_id FROM claims_forgottentext
WHERE unit_id = ANY(%(units)s) AND NOT followed_up
UNION ALL
SELECT 'request', claim.id, unit_id
FROM claims_claim claim JOIN claims_posting ON number = posting_id
WHERE unit_id = ANY(%(units)s) AND claim.status = 'pending' AND lapses_at > %(now)s
UNION ALL
SELECT 'vacancy', id, unit_id FROM roster_shift
WHERE unit_id = ANY(%(units)s) AND holder_id IS NULL AND cancelled_at IS NULL
  AND starts_at >= %(earliest)s AND starts_at < %(week_ahead)s AND ends_at > %(now)s
UNION ALL (
    -- The shift may have been canceled or moved since its posting expired.
    SELECT DISTINCT ON (shift_id) 'untaken', number, posting.unit_id
    FROM claims_posting posting JOIN roster_shift shift ON shift.id = shift_id
    WHERE posting.unit_id = ANY(%(units)s) AND giver_id = holder_id
      AND status IN ('open', 'expired') AND offered_to IS DISTINCT FROM '{}'
      AND posting.starts_at < %(day_ahead)s AND posting.ends_at > %(now)s
      AND cancelled_at IS NULL AND shift.starts_at < %(week_ahead)s AND shift.ends_at > %(now)s
    ORDER BY shift_id, posting.starts_at
)
UNION ALL
SELECT 'locked_out', member.id, unit_id
FROM staff_membership member JOIN staff_person person ON person.id = person_id
WHERE unit_id = ANY(%(units)s) AND locked_out_at IS NOT NULL AND (left_at IS NULL OR EXISTS (
    SELECT FROM roster_shift WHERE holder_id = person_id AND unit_id = member.unit_id
      AND cancelled_at IS NULL AND starts_at >= %(earliest)s AND ends_at > %(now)s
))
"""


class LockedOut(NamedTuple):
    member: Membership
    guest_shifts: list[Shift]  # the shifts here of someone who is not on this unit's staff


@dataclass(frozen=True)
class Attention:
    units: Sequence[Unit]
    now: datetime

    def count(self) -> int:
        with_needs = [
            unit
            for unit in self.units
            if unit.needs or (unit.has_adjustments_until or self.now) > self.now
        ]
        coverages = Coverage.of_units(with_needs, self.now, VACANCIES_AHEAD.days + 1)
        gaps = sum(len(gaps_in(coverage)) for coverage in coverages)
        counts = {concern: len(found) for concern, found in self.found.items()} | {
            Concern.FORGOTTEN: len({*self.found[Concern.FORGOTTEN].values()}),
            Concern.CALL_OFF: len(self.call_offs()),
            Concern.UNREAD: len(self.unread()),
            Concern.LATE: 0,
        }
        cards = sum(counts.values())
        return gaps + cards + len(self.undelivered())

    @cached_property
    def found(self) -> dict[Concern, dict[int, int]]:
        """Map each concern's row ids to their units' ids, so that only these need to be loaded."""
        now = self.now
        limits = {
            "now": now,
            "earliest": now - LONGEST_SHIFT,
            "day_ahead": now + UNTAKEN_AHEAD,
            "week_ahead": now + VACANCIES_AHEAD,
            "recent": now.date() - RECENT_WORKDAYS,
            "arrived": now - SHOWN_AFTER_ARRIVAL,
        }
        found: dict[Concern, dict[int, int]] = {concern: {} for concern in Concern}
        for name, row_id, unit_id in fetch_rows(_CONCERNS, {"units": self._unit_ids, **limits}):
            found[name][row_id] = unit_id
        return found

    def call_offs(self) -> list[CallOffNow]:
        """Return the call-offs that are waiting for an answer."""
        if not self.found[Concern.CALL_OFF]:
            return []
        return CallOffNow.waiting_on(self._unit_ids, self.now)

    def arrivals(self) -> Arrivals:
        """A late nurse may have been floated here since, so every unit's late arrivals are read."""
        late = list(LateArrival.objects.current(self.now)) if self.found[Concern.LATE] else []
        return Arrivals(self.call_offs(), late, self.now)

    def unread(self) -> list[Unread]:
        ids = list(self.found[Concern.UNREAD])
        return unread_by_person(ids, self.now) if ids else []

    def approvals(self) -> list[Claim]:
        if not (ids := list(self.found[Concern.REQUEST])):
            return []
        return list(Claim.objects.pending().filter(pk__in=ids).with_details().order_by("lapses_at"))

    def uncovered(self) -> list[Shift]:
        """Return open shifts, and shifts that their holders posted and nobody has taken."""
        untaken = Posting.objects.in_bulk(self.found[Concern.UNTAKEN]).values()
        hours = {posting.shift_id: Span.of(posting) for posting in untaken}
        if not (ids := [*self.found[Concern.VACANCY], *hours]):
            return []
        live = Posting.objects.live().filter(shift=OuterRef("pk"), closes_at__gt=self.now)
        found = Shift.objects.filter(pk__in=ids).annotate(is_posted=Exists(live))
        shifts = list(found.select_related("holder", "role").order_by("starts_at", "pk"))
        for shift in shifts:
            vars(shift)["untaken"] = hours.get(shift.pk)
        return shifts

    def is_pressing(self, shift: Shift) -> bool:
        """Return whether this is an open shift that starts soon or has started.

        Such a shift comes before everything else on the board.
        """
        return shift.holder_id is None and shift.starts_at - self.now <= URGENT_WITHIN

    def undelivered(self) -> "list[Message]":
        return undelivered([unit.scope for unit in self.units], self.now)

    def locked_out(self) -> list[LockedOut]:
        """Return locked-out staff, and locked-out guests who still have hours here.

        They stay scheduled until a scheduler on their own unit confirms that they left.
        """
        if not (ids := list(self.found[Concern.LOCKED_OUT])):
            return []
        members = list(
            Membership.objects.filter(pk__in=ids).select_related("person").order_by("pk")
        )
        guests = [member.person_id for member in members if member.left_at]
        shifts = defaultdict(list)
        ahead = Shift.objects.standing().filter(
            holder__in=guests, unit__in=self._unit_ids, ends_at__gt=self.now
        )
        for shift in ahead.order_by("starts_at"):
            shifts[shift.unit_id, shift.holder_id].append(shift)
        found = (LockedOut(member, shifts[member.unit_id, member.person_id]) for member in members)
        return [entry for entry in found if entry.guest_shifts or not entry.member.left_at]

    def forgotten(self) -> list[ForgottenText]:
        """Return the texts whose changes were lost in a failover. One card shows them all."""
        if not (ids := list(self.found[Concern.FORGOTTEN])):
            return []
        texts = ForgottenText.objects.filter(pk__in=ids).select_related("person")
        return list(texts.order_by("person__name", "person", "pk"))

    @property
    def _unit_ids(self) -> list[int]:
        return [unit.pk for unit in self.units]


def gaps_in(coverage: Coverage) -> list[Gap]:
    """Return the needs that will go unmet and have no open shift on the board."""
    return coverage.unmet(roles_within=UNTAKEN_AHEAD, qualifications_within=VACANCIES_AHEAD)
