"""Which trades would pass the rules for both nurses, best first."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q

from claims.roster.models import Shift, ShiftQuerySet
from claims.rules.verdict import Verdict
from claims.staff.models import Membership
from claims.swaps.judging import Judge
from claims.swaps.models import Claim, Posting, Trade

WITHIN = timedelta(days=14)


@dataclass(frozen=True)
class Match:
    mine: Shift
    theirs: Shift
    verdict: Verdict

    @property
    def is_on_offer(self) -> bool:
        return bool(vars(self.theirs).get("is_posted"))

    @property
    def rank(self) -> tuple[object, ...]:
        """Clean before flagged; then one that is on offer anyway; then like for like, and near."""
        apart = abs(self.theirs.starts_at - self.mine.starts_at)
        other_time_of_day = timedelta(hours=3) < apart % timedelta(days=1) < timedelta(hours=21)
        verdict = self.verdict
        return verdict.level, verdict.added_overtime, not self.is_on_offer, other_time_of_day, apart


def trades_for(me: Membership, mine: Shift, now: datetime) -> list[Match]:
    """Colleagues' shifts that she could have for hers."""
    asked = Trade.objects.proposed().filter(mine=mine).values("theirs")
    theirs = _free_to_trade(me, mine, now).exclude(holder=me.person).exclude(pk__in=asked)
    return _matches(me, [(mine, shift) for shift in theirs], now)


def shifts_to_offer(me: Membership, theirs: Shift, now: datetime) -> list[Match]:
    """Her own shifts that a colleague could take in return for this one."""
    mine = _free_to_trade(me, theirs, now, within=3 * WITHIN).filter(holder=me.person)
    return _matches(me, [(shift, theirs) for shift in mine], now)


def _free_to_trade(
    me: Membership, near: Shift, now: datetime, within: timedelta = WITHIN
) -> ShiftQuerySet:
    tied_up = Claim.objects.pending().filter(
        Q(posting__shift=OuterRef("pk")) | Q(in_return=OuterRef("pk"))
    )
    posted = Posting.objects.claimable(now).filter(shift=OuterRef("pk"), offered_to=None)
    return (
        me.unit.shifts.during(near.starts_at - within, near.starts_at + within)
        .filter(~Exists(tied_up), starts_at__gt=now, holder__isnull=False)
        .exclude(starts_at=near.starts_at, ends_at=near.ends_at)
        .annotate(is_posted=Exists(posted))
        .select_related("role", "holder")
    )


def _matches(me: Membership, pairs: list[tuple[Shift, Shift]], now: datetime) -> list[Match]:
    staff = me.unit.memberships.current().select_related("person", "role")
    members = {member.person_id: member for member in staff}
    possible = [
        (mine, her, theirs)
        for mine, theirs in pairs
        if (her := members.get(theirs.holder_id or 0)) and _suits(me, theirs) and _suits(her, mine)
    ]
    if not possible:
        return []
    involved = list({me, *(her for _, her, _ in possible)})
    judge = Judge(involved, [shift for pair in pairs for shift in pair], claimed_at=now)
    matches: Iterable[Match] = (
        Match(mine, theirs, judge.trading(me, mine, her, theirs))
        for mine, her, theirs in possible
        if not judge.clashes(me, theirs, gives_up=mine)
        and not judge.clashes(her, mine, gives_up=theirs)
    )
    return sorted((one for one in matches if one.verdict.allowed), key=lambda one: one.rank)


def _suits(member: Membership, shift: Shift) -> bool:
    """A cheap first cut. The rules still have the last word."""
    return member.role_id == shift.role_id or member.role.name in shift.role.covered_by
