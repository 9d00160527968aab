"""What needs the charge nurse: holes, decisions, and people who may not have been told."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from claims.records.coverage import Coverage, working_day
from claims.records.crews import Tally
from claims.roster.models import Shift
from claims.rules.filling import URGENT_WITHIN
from claims.staff.models import Membership, Unit
from claims.swaps.models import Claim, ClaimQuerySet, Posting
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
        kinds = [self.waiting(), self.uncovered(), self.undelivered(), self.locked_out()]
        first, *rest = (kind.order_by().values("pk") for kind in kinds)
        coverages = (
            Coverage(unit, self.now, working_day(unit.clock, self.now), VACANCIES_AHEAD.days + 1)
            for unit in self.units
            if unit.needs
        )
        return first.union(*rest, all=True).count() + sum(len(gaps_in(one)) for one in coverages)

    def approvals(self) -> list[Claim]:
        waiting = self.waiting()
        # Mostly none waits, and the query with their details is costly even to build.
        return list(waiting.with_details().order_by("lapses_at")) if waiting.exists() else []

    def uncovered(self) -> QuerySet[Shift]:
        """Vacancies, and shifts that their holders wanted rid of and nobody has taken."""
        its_postings = Posting.objects.filter(shift=OuterRef("pk"))
        untaken = its_postings.posted().filter(
            giver=OuterRef("holder"),
            status__in=[Posting.Status.OPEN, Posting.Status.EXPIRED],
            starts_at__lt=self.now + UNTAKEN_AHEAD,
            ends_at__gt=self.now,
        )
        first_untaken = untaken.order_by("starts_at")[:1]
        return (
            Shift.objects.during(self.now, self.now + VACANCIES_AHEAD)
            .filter(Q(holder=None) | Exists(untaken), unit__in=self.units)
            .annotate(
                is_posted=Exists(its_postings.live().filter(closes_at__gt=self.now)),
                untaken_from=Subquery(first_untaken.values("starts_at")),
                untaken_until=Subquery(first_untaken.values("ends_at")),
            )
            .select_related("holder", "role")
            .order_by("starts_at", "pk")
        )

    def is_pressing(self, shift: Shift) -> bool:
        """A hole that is about to open, or has, comes before everything else."""
        return shift.holder_id is None and shift.starts_at - self.now <= URGENT_WITHIN

    def undelivered(self) -> "QuerySet[Message]":
        return undelivered([unit.scope for unit in self.units], self.now)

    def locked_out(self) -> QuerySet[Membership]:
        """They stay on the schedule until a scheduler confirms that they have left."""
        staff = Membership.objects.current().filter(unit__in=self.units)
        return staff.exclude(person__locked_out_at=None).select_related("person").order_by("pk")

    def waiting(self) -> ClaimQuerySet:
        return Claim.objects.pending().filter(posting__unit__in=self.units, lapses_at__gt=self.now)


def gaps_in(coverage: Coverage) -> list[Tally]:
    """Needs that will go unmet, and for which no vacancy stands on the board."""
    return coverage.unmet(roles_within=UNTAKEN_AHEAD, qualifications_within=VACANCIES_AHEAD)
