"""A posting as one nurse sees it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto
from typing import NamedTuple

from django.db.models import Q

from claims.roster.parts import can_be_split
from claims.rules.policy import Finding, Level
from claims.rules.verdict import Verdict
from claims.staff.clockface import Clockface, Span
from claims.staff.models import Membership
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


class Posted(NamedTuple):
    """As much of a posting as a card shows."""

    number: int
    shift_id: int
    starts_at: datetime
    ends_at: datetime
    status: str
    role: str
    giver: str
    note: str
    is_part: bool
    is_by_name: bool
    wants_trade: bool

    @classmethod
    def of(cls, posting: Posting) -> "Posted":
        return cls(
            number=posting.number,
            shift_id=posting.shift_id,
            starts_at=posting.starts_at,
            ends_at=posting.ends_at,
            status=posting.status,
            role=posting.shift.role.name,
            giver=str(posting.giver or ""),
            note=posting.note,
            is_part=posting.is_part,
            is_by_name=bool(posting.offered_to),
            wants_trade=posting.wants_trade,
        )


class Place(NamedTuple):
    name: str
    clock: Clockface


@dataclass(frozen=True, kw_only=True)
class Card:
    """Plain values only, so two cards that are equal look the same."""

    posting: Posted
    unit: Place
    state: State
    hours: Span
    verdict: Verdict | None
    can_undo: bool
    undo_until: datetime | None
    offers_parts: bool
    gave_it: bool
    was_denied: bool  # she asked for it before

    @property
    def day(self) -> str:
        return self.unit.clock.day(self.posting.starts_at)

    @property
    def fingerprint(self) -> str:
        """Changes when a page should replace the card."""
        verdict = self.verdict
        judged = f"{verdict.effect} {verdict.level} {len(verdict.findings)}" if verdict else ""
        return f"{self.state} {self.posting.status} {self.can_undo} {judged}"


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
    member = viewer.memberships[claim.posting.unit_id]
    if claim.status == Claim.Status.PENDING:
        return _card(claim.posting, member, State.WAITING, claim=claim)
    can_undo = claim.undo_until and claim.undo_until > claim.made_at
    return _card(claim.posting, member, State.WON, claim=claim if can_undo else None)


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
            return _card(posting, member, state, claim=claims.live.get(posting.pk))
        verdict = judge.taking(member, posting.shift, posting)
        if not posting.is_offered_to(member.person_id):
            verdict = Verdict((Finding("audience", Level.NOT_ALLOWED, NAMED_ONLY),))
        elif posting.wants_trade and verdict.for_trade.allowed:
            return _card(posting, member, State.FOR_TRADE)
        state = State.TAKEABLE if verdict.allowed else State.BLOCKED
        return _card(posting, member, state, verdict, was_denied=posting.pk in claims.denied)

    return [card(posting) for posting in postings]


def _card(
    posting: Posting,
    member: Membership,
    state: State,
    verdict: Verdict | None = None,
    *,
    claim: Claim | None = None,  # hers, while she can take it back
    was_denied: bool = False,
) -> Card:
    # Once it is hers, it shows what she holds, which may be a part or may have been retimed.
    hours = claim or (posting.shift if state == State.WON else posting)
    return Card(
        posting=Posted.of(posting),
        unit=Place(member.unit.name, member.unit.clock),
        state=state,
        hours=Span.of(hours),
        verdict=verdict,
        can_undo=bool(claim),
        undo_until=claim.undo_until if claim else None,
        offers_parts=bool(verdict and _offers_parts(posting, verdict)),
        gave_it=posting.giver_id == member.person_id,
        was_denied=was_denied,
    )


def _offers_parts(posting: Posting, verdict: Verdict) -> bool:
    """Part of a shift may fit where the whole does not, but never mends who she is."""
    barred_by = {one.rule for one in verdict.findings if one.level == Level.NOT_ALLOWED}
    is_unfit = barred_by & {"role", "audience"}
    return not posting.wants_trade and not is_unfit and can_be_split(posting.shift, posting)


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
