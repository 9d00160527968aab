"""A posting as one nurse sees it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto
from typing import NamedTuple

from django.db.models import Q

from claims.roster.parts import parts_of
from claims.rules.policy import Finding, Level
from claims.rules.verdict import Verdict
from claims.staff.clockface import Hours
from claims.staff.models import Unit
from claims.staff.viewer import Viewer
from claims.swaps.claims import NAMED_ONLY
from claims.swaps.judging import Judge
from claims.swaps.models import LIVE, Claim, Posting, Trade


class State(StrEnum):
    TAKEABLE = auto()
    FOR_TRADE = auto()
    BLOCKED = auto()
    HER_OWN = auto()
    WAITING = auto()  # she won it, and it needs approval
    WON = auto()
    TAKEN = auto()
    WITHDRAWN = auto()
    EXPIRED = auto()


@dataclass(frozen=True)
class Card:
    posting: Posting
    unit: Unit
    state: State
    verdict: Verdict | None = None
    claim: Claim | None = None  # hers, while she can take it back
    gave_it: bool = False
    was_denied: bool = False  # she asked for it before

    @property
    def day(self) -> str:
        return self.unit.clock.day(self.posting.starts_at)

    @property
    def hours(self) -> Hours:
        """Once it is hers, what she holds: she may have taken part, or it may have been retimed."""
        return self.claim or (self.posting.shift if self.state == State.WON else self.posting)

    @property
    def offers_parts(self) -> bool:
        """Part of a shift may fit where the whole does not, but never mends who she is."""
        unfit = self.verdict and {"role", "audience"} & {
            one.rule for one in self.verdict.findings if one.level == Level.NOT_ALLOWED
        }
        is_on_offer = self.state in {State.TAKEABLE, State.BLOCKED} and not self.posting.wants_trade
        return is_on_offer and not unfit and any(parts_of(self.posting.shift, self.posting))

    @property
    def look(self) -> tuple[object, ...]:
        """Everything that its drawing depends on."""
        posting, shift, claim = self.posting, self.posting.shift, self.claim
        return (
            (
                self.state,
                self.verdict,
                self.gave_it,
                self.was_denied,
                self.unit.name,
                self.unit.clock,
            ),
            (
                posting.number,
                posting.posted_at,
                posting.status,
                posting.giver and posting.giver.name,
            ),
            (shift.role.name, shift.starts_at, shift.ends_at, shift.busy_until),
            claim and (claim.starts_at, claim.ends_at, claim.undo_until),
        )

    @property
    def fingerprint(self) -> str:
        """Changes when a page should replace the card."""
        verdict = self.verdict
        judged = f"{verdict.effect} {verdict.level} {len(verdict.findings)}" if verdict else ""
        return f"{self.state} {self.posting.status} {bool(self.claim)} {judged}"


class _HerClaims(NamedTuple):
    """By posting number."""

    live: dict[int, Claim]
    denied: set[int]


def cards_for(viewer: Viewer, now: datetime, *, also: Collection[int] = ()) -> list[Card]:
    """What is open to her, what she can still take back, and `also` these, in any state."""
    me, claims = viewer.person.pk, _her_claims(viewer, now)
    live = Q(closes_at__gt=now, ends_at__gt=now) & (
        Q(status=Posting.Status.OPEN) & (Q(offered_to=None) | Q(offered_to__contains=[me]))
        | Q(status__in=LIVE, giver=me) & ~Q(status=Posting.Status.OPEN, offered_to=[])
    )
    return _cards(viewer, now, live | Q(pk__in=[*also, *claims.live]), claims)


def card_for(viewer: Viewer, now: datetime, number: int) -> Card:
    [card] = _cards(viewer, now, Q(pk=number), _her_claims(viewer, now))
    return card


def winners_card(viewer: Viewer, claim: Claim) -> Card:
    """From the claim that she has just made, with no query."""
    unit = viewer.memberships[claim.posting.unit_id].unit
    if claim.status == Claim.Status.PENDING:
        return Card(claim.posting, unit, State.WAITING, claim=claim)
    can_undo = claim.undo_until and claim.undo_until > claim.made_at
    return Card(claim.posting, unit, State.WON, claim=claim if can_undo else None)


def trades_of(viewer: Viewer, now: datetime) -> list[Trade]:
    """Those that she has proposed or been asked about, and that can still happen."""
    hers = Trade.objects.proposed().filter(Q(proposer=viewer.person) | Q(asked=viewer.person))
    if not hers.exists():  # she seldom has any, and the query below is costly even to build
        return []
    possible = hers.filter(
        mine__unit__in=list(viewer.memberships), mine__starts_at__gt=now, theirs__starts_at__gt=now
    )
    return list(possible.with_details().select_related("mine__unit").order_by("pk"))


def _her_claims(viewer: Viewer, now: datetime) -> _HerClaims:
    undoable = Q(status=Claim.Status.HELD, undo_until__gt=now, moved_on=False)
    pending = Q(status=Claim.Status.PENDING, lapses_at__gt=now)
    denied = Q(status=Claim.Status.DENIED, ends_at__gt=now)
    found = viewer.person.claims.filter(undoable | pending | denied)
    return _HerClaims(
        live={one.posting_id: one for one in found if one.status != Claim.Status.DENIED},
        denied={one.posting_id for one in found if one.status == Claim.Status.DENIED},
    )


def _cards(viewer: Viewer, now: datetime, which: Q, claims: _HerClaims) -> list[Card]:
    hers = Posting.objects.filter(which, unit__in=list(viewer.memberships))
    postings = list(hers.select_related("shift__role", "giver").order_by("starts_at", "pk"))
    settled = {
        one: _settled(one, viewer.person.pk, claims.live.get(one.pk), now) for one in postings
    }
    if to_judge := [one for one in postings if not settled[one]]:
        judge = Judge(list(viewer.memberships.values()), to_judge, claimed_at=now, asked_often=True)

    def card(posting: Posting) -> Card:
        member = viewer.memberships[posting.unit_id]
        if state := settled[posting]:
            gave_it = posting.giver_id == member.person_id
            return Card(
                posting, member.unit, state, claim=claims.live.get(posting.pk), gave_it=gave_it
            )
        verdict = judge.taking(member, posting.shift, posting)
        if not posting.is_offered_to(member.person_id):
            verdict = Verdict((Finding("audience", Level.NOT_ALLOWED, NAMED_ONLY),))
        elif posting.wants_trade and verdict.for_trade.allowed:
            return Card(posting, member.unit, State.FOR_TRADE)
        state = State.TAKEABLE if verdict.allowed else State.BLOCKED
        return Card(posting, member.unit, state, verdict, was_denied=posting.pk in claims.denied)

    return [card(posting) for posting in postings]


def _settled(posting: Posting, me: int, claim: Claim | None, now: datetime) -> State | None:
    """Its state for her, unless that is for the rules to say."""
    match posting.status_at(now):
        case Posting.Status.OPEN | Posting.Status.PENDING if posting.giver_id == me:
            return State.HER_OWN
        case Posting.Status.OPEN:
            return None
        case Posting.Status.PENDING:
            return State.WAITING if claim else State.TAKEN
        case Posting.Status.CLAIMED | Posting.Status.FILLED:
            is_hers = posting.shift.holder_id == me and not posting.shift.cancelled_at
            return State.WON if is_hers else State.TAKEN
        case closed:
            return State(closed)
