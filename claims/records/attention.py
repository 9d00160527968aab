"""What needs the charge nurse: holes, decisions, and people who may not have been told."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from django.db.models import Case, Exists, Expression, OuterRef, Q, QuerySet, Subquery, Value, When

from claims.records.coverage import Coverage, working_day
from claims.records.crews import Tally
from claims.roster.models import Shift
from claims.rules.filling import URGENT_WITHIN
from claims.staff.models import Membership, Unit
from claims.swaps.models import Claim, ClaimQuerySet, ForgottenText, Posting
from notifications.built_once import built_once
from notifications.questions import undelivered

if TYPE_CHECKING:
    from notifications.models import Message

VACANCIES_AHEAD = timedelta(days=7)
UNTAKEN_AHEAD = timedelta(hours=24)


@dataclass(frozen=True)
class Attention:
    units: Sequence[Unit]
    now: datetime

    def count(self) -> int:
        """Every page asks, so all but the gaps are counted in one query."""
        coverages = (
            Coverage(unit, self.now, working_day(unit.clock, self.now), VACANCIES_AHEAD.days + 1)
            for unit in self.units
            if unit.needs
        )
        return self.counts().total() + sum(len(gaps_in(one)) for one in coverages)

    def counts(self) -> Counter[str]:
        """Of each kind: request, vacant, untaken, text, locked out and forgotten."""
        return Counter(_kinds(self._ids, self.now)) + Counter(text=len(self.undelivered()))

    def approvals(self) -> list[Claim]:
        return _approvals(self._ids, self.now)

    def uncovered(self) -> list[Shift]:
        """Vacancies, and shifts that their holders wanted rid of and nobody has taken."""
        return _uncovered_in_full(self._ids, self.now)

    def is_pressing(self, shift: Shift) -> bool:
        """A hole that is about to open, or has, comes before everything else."""
        return shift.holder_id is None and shift.starts_at - self.now <= URGENT_WITHIN

    def undelivered(self) -> "list[Message]":
        return undelivered(self._scopes, self.now)

    def locked_out(self) -> list[Membership]:
        """They stay on the schedule until a scheduler confirms that they have left."""
        return _locked_out_in_full(self._ids)

    def forgotten(self) -> list[ForgottenText]:
        """Texts whose changes were lost in a failover. One card shows them all."""
        return _forgotten_in_full(self._ids)

    @property
    def _ids(self) -> set[int]:
        return {unit.pk for unit in self.units}

    @property
    def _scopes(self) -> set[str]:
        return {unit.scope for unit in self.units}


def gaps_in(coverage: Coverage) -> list[Tally]:
    """Needs that will go unmet, and for which no vacancy stands on the board."""
    return coverage.unmet(roles_within=UNTAKEN_AHEAD, qualifications_within=VACANCIES_AHEAD)


@built_once
def _kinds(units: set[int], now: datetime) -> "QuerySet[Any, str]":
    hole = Case(When(holder=None, then=Value("vacant")), default=Value("untaken"))
    kinds: list[tuple[QuerySet[Any], Expression]] = [
        (_waiting(units, now), Value("request")),
        (_uncovered(units, now), hole),
        (_locked_out(units), Value("locked out")),
        (Unit.objects.filter(pk__in=_forgotten(units).values("unit")), Value("forgotten")),
    ]
    first, *rest = (rows.order_by().values_list(kind, flat=True) for rows, kind in kinds)
    return first.union(*rest, all=True)


@built_once
def _approvals(units: set[int], now: datetime) -> ClaimQuerySet:
    return _waiting(units, now).with_details().order_by("lapses_at")


@built_once
def _uncovered_in_full(units: set[int], now: datetime) -> QuerySet[Shift]:
    live = Posting.objects.live().filter(shift=OuterRef("pk"), closes_at__gt=now)
    first_untaken = _untaken(now).order_by("starts_at")[:1]
    return (
        _uncovered(units, now)
        .annotate(
            is_posted=Exists(live),
            untaken_from=Subquery(first_untaken.values("starts_at")),
            untaken_until=Subquery(first_untaken.values("ends_at")),
        )
        .select_related("holder", "role")
        .order_by("starts_at", "pk")
    )


@built_once
def _locked_out_in_full(units: set[int]) -> QuerySet[Membership]:
    return _locked_out(units).select_related("person").order_by("pk")


@built_once
def _forgotten_in_full(units: set[int]) -> QuerySet[ForgottenText]:
    return _forgotten(units).select_related("person").order_by("person__name", "person", "pk")


def _forgotten(units: set[int]) -> QuerySet[ForgottenText]:
    return ForgottenText.objects.filter(unit__in=units, followed_up=False)


def _waiting(units: set[int], now: datetime) -> ClaimQuerySet:
    return Claim.objects.pending().filter(posting__unit__in=units, lapses_at__gt=now)


def _uncovered(units: set[int], now: datetime) -> QuerySet[Shift]:
    coming = Shift.objects.during(now, now + VACANCIES_AHEAD)
    return coming.filter(Q(holder=None) | Exists(_untaken(now)), unit__in=units)


def _untaken(now: datetime) -> QuerySet[Posting]:
    """A subquery over shifts: their holders' postings that start soon and are not taken."""
    return Posting.objects.posted().filter(
        shift=OuterRef("pk"),
        giver=OuterRef("holder"),
        status__in=[Posting.Status.OPEN, Posting.Status.EXPIRED],
        starts_at__lt=now + UNTAKEN_AHEAD,
        ends_at__gt=now,
    )


def _locked_out(units: set[int]) -> QuerySet[Membership]:
    return Membership.objects.current().filter(unit__in=units).exclude(person__locked_out_at=None)
