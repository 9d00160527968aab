"""This module finds the trades that the rules allow for both nurses, and ranks them."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q

from claims.roster.models import Shift, ShiftQuerySet
from claims.roster.wishes import wishlists_for_offers
from claims.rules.commitments import COMMITMENT, is_weekend
from claims.rules.kinds import COVERABLE
from claims.rules.overtime import first_of_workweek
from claims.rules.policy import Level, Policy
from claims.rules.verdict import RULES_FOR_EVERY_CLAIM, Verdict
from claims.rules.wishes import Wish
from claims.staff.models import Membership, Role
from claims.swaps.judging import Judge, combine_trade_verdicts
from claims.swaps.models import Claim, Posting, Trade

SEARCH_WINDOW = timedelta(days=14)
# This limit makes the best few matches a choice of days, and not one day's whole crew.
MOST_FROM_ONE_DAY = 2
# The rules and the page read only these columns of a colleague's shift.
_SHIFT_FIELDS = [
    "unit",
    "role",
    "holder",
    "kind",
    "requires",
    "cancelled_at",
    "starts_at",
    "ends_at",
    "busy_until",
    "workday",
]
_STAFF_FIELDS = [
    "unit",
    "qualifications",
    "on_8_80",
    "orienting_until",
    "person__name",
    "role__name",
    "role__requires",
]
# A colleague's figures and time off are private, so the nurse is told only the kind of problem.
_COLLEAGUE_REASONS = {
    "role": "{} would be covering another role.",
    "rest": "{} would have too little rest.",
    "stretch": "{} would work too many hours straight.",
    "week": "{} would work too many hours in 7 days.",
    "run": "{} would work too many days in a row.",
    "overtime": "{} would go into overtime.",
}
_GENERIC_REASON = "It does not fit {}'s schedule."


class Pairing(NamedTuple):
    """A pairing is two shifts that might be exchanged, with what is known before the rules run."""

    mine: Shift  # the shift of the nurse who is looking for a trade
    theirs: Shift  # the colleague's shift
    colleague: Membership
    own_wish: Wish  # the nurse's availability for the colleague's shift
    is_posted: bool  # whether the colleague's shift is posted for everyone to see
    is_same_week: bool
    moves_a_weekend: bool  # from one nurse to the other, on a unit that counts weekends

    @property
    def sort_key(self) -> tuple[bool, ...]:
        apart = abs(self.theirs.starts_at - self.mine.starts_at)
        other_time_of_day = timedelta(hours=3) < apart % timedelta(days=1) < timedelta(hours=21)
        return (
            self.own_wish == Wish.CANNOT,
            self.moves_a_weekend,
            not self.is_posted,
            self.own_wish != Wish.EXTRA,
            other_time_of_day,
            not self.is_same_week,
        )


@dataclass(frozen=True)
class Match:
    pairing: Pairing
    own_verdict: Verdict
    other_verdict: Verdict  # on the colleague's side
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
            "No added overtime": not self.verdict.added_overtime,
            "Same week": self.pairing.is_same_week,
        }
        return [label for label, applies in merits.items() if applies]

    @property
    def why_approval(self) -> list[str]:
        return why_approval(
            self.own_verdict, self.other_verdict, self.pairing.colleague.person.name
        )

    @property
    def cost(self) -> tuple[bool, Level, timedelta]:
        """Return a sort key; lower is better. Flags that every trade would get do not count."""
        own = self.verdict.without(*RULES_FOR_EVERY_CLAIM)
        is_ruled_out = self.pairing.own_wish == Wish.CANNOT
        return is_ruled_out, own.level, own.added_overtime


class Trades:
    """This finds the trades that one nurse could make, running the rules only as far as needed."""

    def __init__(self, member: Membership, pairs: list[tuple[Shift, Shift]], now: datetime) -> None:
        self.member, self.clock, self.pairings = member, member.unit.clock, list[Pairing]()
        staff = member.unit.memberships.current().with_details().only(*_STAFF_FIELDS)
        members = {coworker.person_id: coworker for coworker in staff}
        possible = [
            (own_shift, other_shift, colleague)
            for own_shift, other_shift in pairs
            if (colleague := members.get(other_shift.holder_id or 0))
            and _can_work_role(member, other_shift.role)
            and _can_work_role(colleague, own_shift.role)
        ]
        if not possible:
            return
        shifts = [shift for pair in pairs for shift in pair]
        involved = list({member, *(colleague for _, _, colleague in possible)})
        self.judge = judge = Judge(involved, shifts, claimed_at=now)
        days = [self.clock.date_of(moment) for moment in (judge.start, judge.end)]
        # A colleague's availability is private, so neither a label nor the order may use it.
        wishlists = wishlists_for_offers([member.person_id], days[0] - timedelta(days=1), days[1])
        self.own_wishes = wishlists[member.person_id]
        policy = Policy.of(member.unit.rules)
        self._week_of = cache(lambda day: first_of_workweek(day, policy))
        self.pairings = [
            self._pairing(own_shift, other_shift, colleague)
            for own_shift, other_shift, colleague in possible
            if not judge.clashes(member, other_shift, gives_up=own_shift)
            and not judge.clashes(colleague, own_shift, gives_up=other_shift)
        ]

    @classmethod
    def for_own_shift(cls, member: Membership, own_shift: Shift, now: datetime) -> "Trades":
        """Find colleagues' shifts that the nurse could get in return for their own shift."""
        asked = Trade.objects.proposed().filter(mine=own_shift).values("theirs")
        roles = {role.pk: role for role in member.unit.roles.all() if _can_work_role(member, role)}
        candidates = (
            _free_to_trade(member, own_shift, now)
            .exclude(holder=member.person)
            .exclude(pk__in=asked)
        )
        # There can be hundreds of shifts, so they share role objects, and a shift's holder is set
        # only when it is judged.
        shifts = list(candidates.filter(role__in=roles).only(*_SHIFT_FIELDS))
        for shift in shifts:
            shift.role = roles[shift.role_id]
        return cls(member, [(own_shift, shift) for shift in shifts], now)

    @classmethod
    def for_colleague_shift(cls, member: Membership, other_shift: Shift, now: datetime) -> "Trades":
        """Find the nurse's own shifts that a colleague could take in return for this shift."""
        own_shifts = _free_to_trade(member, other_shift, now, within=3 * SEARCH_WINDOW).filter(
            holder=member.person
        )
        own_shifts = own_shifts.select_related("role", "holder")
        vars(other_shift)["is_posted"] = (
            other_shift.postings.claimable(now).filter(offered_to=None).exists()
        )
        return cls(member, [(shift, other_shift) for shift in own_shifts], now)

    def day_of(self, pairing: Pairing) -> date:
        """Return the date on which the nurse would work the colleague's shift."""
        return pairing.theirs.workday

    def best(self, count: int, among: list[Pairing] | None = None) -> list[Match]:
        """Return the best `count` matches.

        The search stops once that many cost nothing, since no later pairing can beat them.
        """
        matches: list[Match] = []
        free = 0
        for pairing in self._in_order(self.pairings if among is None else among):
            if match := self._match(pairing):
                matches.append(match)
                if (free := free + (not any(match.cost))) == count:
                    break
        return sorted(matches, key=lambda match: match.cost)[:count]

    def _in_order(self, pairings: list[Pairing]) -> list[Pairing]:
        def nearness(pairing: Pairing) -> tuple[object, ...]:
            return (
                abs(pairing.theirs.starts_at - pairing.mine.starts_at),
                pairing.theirs.pk,
                pairing.mine.pk,
            )

        seen: Counter[tuple[object, ...]] = Counter()
        ranked = []
        for pairing in sorted(pairings, key=nearness):
            alike = pairing.sort_key, pairing.mine.pk, self.day_of(pairing)
            ranked.append(
                (pairing.sort_key, seen[alike] // MOST_FROM_ONE_DAY, nearness(pairing), pairing)
            )
            seen[alike] += 1
        return [pairing for *_, pairing in sorted(ranked)]

    def _match(self, pairing: Pairing) -> Match | None:
        """Return None if the rules bar the trade. If one side fails, the other is not judged."""
        member, colleague = self.member, pairing.colleague
        own_shift, other_shift = pairing.mine, pairing.theirs
        other_shift.holder = colleague.person
        if not (own_verdict := self.judge.taking(member, other_shift, gives_up=own_shift)).allowed:
            return None
        other_verdict = self.judge.taking(colleague, own_shift, gives_up=other_shift)
        if not other_verdict.allowed:
            return None
        return Match(
            pairing,
            own_verdict,
            other_verdict,
            combine_trade_verdicts(member, own_verdict, colleague, other_verdict),
        )

    def _pairing(self, own_shift: Shift, other_shift: Shift, colleague: Membership) -> Pairing:
        counts_weekends = self.member.unit.has_signups_on_or_after(own_shift.workday)
        return Pairing(
            own_shift,
            other_shift,
            colleague,
            own_wish=self.own_wishes.about(other_shift, self.clock, other_shift.workday),
            is_posted=vars(other_shift)["is_posted"],
            is_same_week=self._week_of(own_shift.workday) == self._week_of(other_shift.workday),
            moves_a_weekend=counts_weekends
            and is_weekend(own_shift.workday) != is_weekend(other_shift.workday),
        )


def why_approval(own_verdict: Verdict, other_verdict: Verdict, colleague_name: str) -> list[str]:
    """Return why a trade needs approval, in words that keep the colleague's figures private."""
    reasons = [
        finding.reason
        if finding.rule in {*RULES_FOR_EVERY_CLAIM, COMMITMENT}
        else _COLLEAGUE_REASONS.get(finding.rule, _GENERIC_REASON).format(colleague_name)
        for finding in other_verdict.findings
        if finding.level >= Level.REVIEW
    ]
    return list(dict.fromkeys([*own_verdict.flagged_for, *reasons]))


def _free_to_trade(
    member: Membership, near: Shift, now: datetime, within: timedelta = SEARCH_WINDOW
) -> ShiftQuerySet:
    tied_up = Claim.objects.pending().filter(
        Q(posting__shift=OuterRef("pk")) | Q(in_return=OuterRef("pk"))
    )
    posted = Posting.objects.claimable(now).filter(shift=OuterRef("pk"), offered_to=None)
    return (
        member.unit.shifts.during(near.starts_at - within, near.starts_at + within)
        .filter(~Exists(tied_up), starts_at__gt=now, holder__isnull=False)
        .filter(kind=near.kind, kind__in=COVERABLE)
        .exclude(starts_at=near.starts_at, ends_at=near.ends_at)
        .annotate(is_posted=Exists(posted))
    )


def _can_work_role(member: Membership, role: Role) -> bool:
    """Return whether the member can work this role. This is a cheap filter before the rules run."""
    return member.role_id == role.pk or member.role.name in role.covered_by
