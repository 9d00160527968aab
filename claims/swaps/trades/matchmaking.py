"""Which trades would pass the rules for both nurses, best first, and why."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q

from claims.roster.models import Shift, ShiftQuerySet
from claims.roster.wishes import wishlists_on
from claims.rules.overtime import first_of_workweek
from claims.rules.policy import Level, Policy
from claims.rules.verdict import FOR_EVERYONE, Verdict
from claims.rules.wishes import Wish
from claims.staff.models import Membership, Role
from claims.swaps.judging import Judge, as_one_trade
from claims.swaps.models import Claim, Posting, Trade

WITHIN = timedelta(days=14)
# So that the best few are a choice of days, and not one day's whole crew.
FROM_ONE_DAY = 2
# The rules and the page read only these columns of a colleague's shift.
_TO_WEIGH = [
    "unit",
    "role",
    "holder",
    "requires",
    "cancelled_at",
    "starts_at",
    "ends_at",
    "busy_until",
]
_OF_A_NURSE = ["unit", "qualifications", "on_8_80", "person__name", "role__name", "role__requires"]
# A colleague's figures and leave are not for her to see, so she is told only the kind of thing.
_OF_A_COLLEAGUE = {
    "role": "{} would be covering another role.",
    "rest": "It leaves {} a short rest.",
    "stretch": "It gives {} a long stretch.",
    "week": "It gives {} a heavy week.",
    "run": "It gives {} many days in a row.",
    "overtime": "It adds overtime for {}.",
}
_UNSAID = "It does not fit {}'s schedule."


class Pairing(NamedTuple):
    """Two shifts that could be exchanged, with what is known before the rules have run."""

    mine: Shift
    theirs: Shift
    her: Membership
    my_wish: Wish  # for the shift that I would get
    is_posted: bool  # the colleague's shift, for everyone to see
    is_same_week: bool

    @property
    def appeal(self) -> tuple[bool, ...]:
        apart = abs(self.theirs.starts_at - self.mine.starts_at)
        other_time_of_day = timedelta(hours=3) < apart % timedelta(days=1) < timedelta(hours=21)
        return (
            self.my_wish == Wish.CANNOT,
            not self.is_posted,
            self.my_wish != Wish.EXTRA,
            other_time_of_day,
            not self.is_same_week,
        )


@dataclass(frozen=True)
class Match:
    pairing: Pairing
    for_me: Verdict
    for_her: Verdict
    verdict: Verdict  # on the whole trade

    @property
    def mine(self) -> Shift:
        return self.pairing.mine

    @property
    def theirs(self) -> Shift:
        return self.pairing.theirs

    @property
    def merits(self) -> list[str]:
        merits = {
            "They posted this shift": self.pairing.is_posted,
            "No approval needed": not self.verdict.needs_review,
            "No overtime": not self.verdict.added_overtime,
            "The same week": self.pairing.is_same_week,
        }
        return [words for words, holds in merits.items() if holds]

    @property
    def why_approval(self) -> list[str]:
        return why_approval(self.for_me, self.for_her, self.pairing.her.person.name)

    @property
    def cost(self) -> tuple[bool, Level, timedelta]:
        """Lower is better. A flag that every trade would get is not held against this one."""
        own = self.verdict.without(*FOR_EVERYONE)
        is_ruled_out = self.pairing.my_wish == Wish.CANNOT
        return is_ruled_out, own.level, own.added_overtime


class Trades:
    """The trades that one nurse could make. The rules run only for as many as are asked for."""

    def __init__(self, me: Membership, pairs: list[tuple[Shift, Shift]], now: datetime) -> None:
        self.me, self.clock, self.pairings = me, me.unit.clock, list[Pairing]()
        staff = me.unit.memberships.current().with_details().only(*_OF_A_NURSE)
        members = {member.person_id: member for member in staff}
        possible = [
            (mine, theirs, her)
            for mine, theirs in pairs
            if (her := members.get(theirs.holder_id or 0))
            and _suits(me, theirs.role)
            and _suits(her, mine.role)
        ]
        if not possible:
            return
        shifts = [shift for pair in pairs for shift in pair]
        involved = list({me, *(her for _, _, her in possible)})
        self.judge = judge = Judge(involved, shifts, claimed_at=now)
        days = [self.clock.date_of(moment) for moment in (judge.start, judge.end)]
        # A colleague's availability is private, so neither a label nor the order may use it.
        wishlists = wishlists_on(me.unit, days[0] - timedelta(days=1), days[1], only=me.person_id)
        self.my_wishes = wishlists[me.person_id]
        policy = Policy.of(me.unit.rules)
        self._week_of = cache(lambda start: first_of_workweek(self.clock.date_of(start), policy))
        self.pairings = [
            self._pairing(mine, theirs, her)
            for mine, theirs, her in possible
            if not judge.clashes(me, theirs, gives_up=mine)
            and not judge.clashes(her, mine, gives_up=theirs)
        ]

    @classmethod
    def for_her_shift(cls, me: Membership, mine: Shift, now: datetime) -> "Trades":
        """Colleagues' shifts that she could have for hers."""
        asked = Trade.objects.proposed().filter(mine=mine).values("theirs")
        roles = {role.pk: role for role in me.unit.roles.all() if _suits(me, role)}
        theirs = _free_to_trade(me, mine, now).exclude(holder=me.person).exclude(pk__in=asked)
        # There are hundreds, so they share their roles, and only a match is given its holder.
        shifts = list(theirs.filter(role__in=roles).only(*_TO_WEIGH))
        for shift in shifts:
            shift.role = roles[shift.role_id]
        return cls(me, [(mine, shift) for shift in shifts], now)

    @classmethod
    def for_a_colleagues(cls, me: Membership, theirs: Shift, now: datetime) -> "Trades":
        """Her own shifts that a colleague could take in return for this one."""
        mine = _free_to_trade(me, theirs, now, within=3 * WITHIN).filter(holder=me.person)
        mine = mine.select_related("role", "holder")
        vars(theirs)["is_posted"] = theirs.postings.claimable(now).filter(offered_to=None).exists()
        return cls(me, [(shift, theirs) for shift in mine], now)

    def day_of(self, pairing: Pairing) -> date:
        """The date on which she would work the colleague's shift."""
        return self.clock.date_of(pairing.theirs.starts_at)

    def best(self, count: int, among: list[Pairing] | None = None) -> list[Match]:
        """It stops once `count` cost nothing, since none that comes later can beat those."""
        matches: list[Match] = []
        free = 0
        for pairing in self._in_order(self.pairings if among is None else among):
            if match := self._match(pairing):
                matches.append(match)
                if (free := free + (not any(match.cost))) == count:
                    break
        return sorted(matches, key=lambda one: one.cost)[:count]

    def _in_order(self, pairings: list[Pairing]) -> list[Pairing]:
        def nearness(one: Pairing) -> tuple[object, ...]:
            return abs(one.theirs.starts_at - one.mine.starts_at), one.theirs.pk, one.mine.pk

        seen: Counter[tuple[object, ...]] = Counter()
        ranked = []
        for one in sorted(pairings, key=nearness):
            alike = one.appeal, one.mine.pk, self.day_of(one)
            ranked.append((one.appeal, seen[alike] // FROM_ONE_DAY, nearness(one), one))
            seen[alike] += 1
        return [one for *_, one in sorted(ranked)]

    def _match(self, pairing: Pairing) -> Match | None:
        """Return nothing if the rules bar it. One nurse's refusal spares judging the other."""
        me, her, mine, theirs = self.me, pairing.her, pairing.mine, pairing.theirs
        theirs.holder = her.person
        if not (for_me := self.judge.taking(me, theirs, gives_up=mine)).allowed:
            return None
        if not (for_her := self.judge.taking(her, mine, gives_up=theirs)).allowed:
            return None
        return Match(pairing, for_me, for_her, as_one_trade(me, for_me, her, for_her))

    def _pairing(self, mine: Shift, theirs: Shift, her: Membership) -> Pairing:
        return Pairing(
            mine,
            theirs,
            her,
            my_wish=self.my_wishes.about(theirs, self.clock),
            is_posted=vars(theirs)["is_posted"],
            is_same_week=self._week_of(mine.starts_at) == self._week_of(theirs.starts_at),
        )


def why_approval(for_me: Verdict, for_her: Verdict, her_name: str) -> list[str]:
    """Why a trade needs approval, in words that keep the colleague's figures private."""
    hers = [
        one.reason if one.rule in FOR_EVERYONE else _OF_A_COLLEAGUE.get(one.rule, _UNSAID)
        for one in for_her.findings
        if one.level >= Level.REVIEW
    ]
    return list(dict.fromkeys([*for_me.flagged_for, *(one.format(her_name) for one in hers)]))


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
    )


def _suits(member: Membership, role: Role) -> bool:
    """A cheap first cut. The rules still have the last word."""
    return member.role_id == role.pk or member.role.name in role.covered_by
