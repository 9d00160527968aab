"""This module finds what needs the charge nurse's attention.

That includes call-offs, open shifts, requests to decide, and people who may have missed a text.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum, auto
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Value

from claims.records.arrivals import Arrivals, Unread, unread_by_person
from claims.records.coverage import Coverage
from claims.records.crews import Gap
from claims.roster.models import Shift, ShiftQuerySet
from claims.rules.filling import URGENT_WITHIN
from claims.staff.formats.local_time import Span
from claims.staff.models import Membership, Unit
from claims.swaps.models import (
    CallOff,
    Claim,
    ForgottenText,
    LateArrival,
    Posting,
    PostingQuerySet,
    UnreadText,
)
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
    UNTAKEN = auto()  # a posted shift that starts soon
    LOCKED_OUT = auto()
    FORGOTTEN = auto()
    LATE = auto()  # shown beside a name, with no card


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
        counts = {concern: len(found) for concern, found in self._found.items()} | {
            Concern.FORGOTTEN: len({*self._found[Concern.FORGOTTEN].values()}),
            Concern.UNREAD: len(self.unread()),
            Concern.LATE: 0,
        }
        cards = sum(counts.values())
        return gaps + cards + len(self.undelivered())

    def find(self, *concerns: Concern) -> dict[Concern, dict[int, int]]:
        """Find these concerns in one narrow query, and map each row's id to its unit's id."""
        first, *rest = (
            rows.values_list(Value(concern.value), row_id, unit_id)
            for concern in concerns
            for rows, row_id, unit_id in [self._rows_for(concern)]
        )
        found: dict[Concern, dict[int, int]] = {concern: {} for concern in concerns}
        for name, row_id, unit_id in first.union(*rest, all=True):
            found[name][row_id] = unit_id
        return found

    def arrivals(self) -> Arrivals:
        if self._found[Concern.CALL_OFF] or self._found[Concern.LATE]:
            return Arrivals.on_units(self._unit_ids, self.now)
        return Arrivals([], [], self.now)

    def unread(self) -> list[Unread]:
        ids = list(self._found[Concern.UNREAD])
        return unread_by_person(ids, self.now) if ids else []

    def approvals(self) -> list[Claim]:
        if not (ids := list(self._found[Concern.REQUEST])):
            return []
        return list(Claim.objects.pending().filter(pk__in=ids).with_details().order_by("lapses_at"))

    def uncovered(self) -> list[Shift]:
        """Return open shifts, and shifts that their holders posted and nobody has taken."""
        untaken = self._found[Concern.UNTAKEN]
        if not (ids := [*self._found[Concern.VACANCY], *untaken]):
            return []
        earliest_last = self._untaken().order_by("-starts_at") if untaken else ()
        hours = {posting.shift_id: Span.of(posting) for posting in earliest_last}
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
        if not (ids := list(self._found[Concern.LOCKED_OUT])):
            return []
        members = list(
            Membership.objects.filter(pk__in=ids).select_related("person").order_by("pk")
        )
        guests = [member.person_id for member in members if member.left_at]
        shifts = defaultdict(list)
        ahead = self._shifts_ahead().filter(holder__in=guests, unit__in=self._unit_ids)
        for shift in ahead.order_by("starts_at"):
            shifts[shift.unit_id, shift.holder_id].append(shift)
        found = (LockedOut(member, shifts[member.unit_id, member.person_id]) for member in members)
        return [entry for entry in found if entry.guest_shifts or not entry.member.left_at]

    def forgotten(self) -> list[ForgottenText]:
        """Return the texts whose changes were lost in a failover. One card shows them all."""
        if not (ids := list(self._found[Concern.FORGOTTEN])):
            return []
        texts = ForgottenText.objects.filter(pk__in=ids).select_related("person")
        return list(texts.order_by("person__name", "person", "pk"))

    @cached_property
    def _found(self) -> dict[Concern, dict[int, int]]:
        """Find every concern. Most are rare, so the wide query for each runs only if needed."""
        return self.find(*Concern)

    def _rows_for(self, concern: Concern) -> tuple[QuerySet[Any], str, str]:
        """Return the concern's rows, and the names of their id column and unit column."""
        units, now = self._unit_ids, self.now
        match concern:
            case Concern.CALL_OFF:
                return CallOff.objects.waiting_on(units, now), "pk", "works_on"
            case Concern.UNREAD:
                return UnreadText.objects.filter(unit__in=units, is_read=False), "pk", "unit"
            case Concern.LATE:
                return LateArrival.objects.current(now), "pk", "unit"
            case Concern.REQUEST:
                waiting = Claim.objects.pending().filter(posting__unit__in=units, lapses_at__gt=now)
                return waiting, "pk", "posting__unit"
            case Concern.VACANCY:
                coming = Shift.objects.during(now, now + VACANCIES_AHEAD)
                return coming.filter(holder=None, unit__in=units), "pk", "unit"
            case Concern.UNTAKEN:
                return self._untaken(), "shift", "unit"
            case Concern.LOCKED_OUT:
                shifts = self._shifts_ahead().filter(
                    holder=OuterRef("person"), unit=OuterRef("unit")
                )
                counted_on = Membership.objects.filter(
                    Q(left_at=None) | Exists(shifts), unit__in=units
                )
                return counted_on.filter(person__locked_out_at__isnull=False), "pk", "unit"
            case Concern.FORGOTTEN:
                return ForgottenText.objects.filter(unit__in=units, followed_up=False), "pk", "unit"

    def _shifts_ahead(self) -> ShiftQuerySet:
        return Shift.objects.standing().filter(ends_at__gt=self.now)

    def _untaken(self) -> PostingQuerySet:
        """Return the holders' own postings that start soon and are not taken."""
        return Posting.objects.filter(
            unit__in=self._unit_ids,
            giver=F("shift__holder"),
            status__in=[Posting.Status.OPEN, Posting.Status.EXPIRED],
            starts_at__lt=self.now + UNTAKEN_AHEAD,
            ends_at__gt=self.now,
            # The shift may have been canceled or moved since its posting expired.
            shift__cancelled_at=None,
            shift__starts_at__lt=self.now + VACANCIES_AHEAD,
            shift__ends_at__gt=self.now,
        )

    @property
    def _unit_ids(self) -> list[int]:
        return [unit.pk for unit in self.units]


def gaps_in(coverage: Coverage) -> list[Gap]:
    """Return the needs that will go unmet and have no open shift on the board."""
    return coverage.unmet(roles_within=UNTAKEN_AHEAD, qualifications_within=VACANCIES_AHEAD)
