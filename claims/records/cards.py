"""A posting as one nurse sees it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime
from enum import StrEnum, auto
from typing import NamedTuple
from zlib import crc32

from django.db.models import Q

from claims.records.whereabouts import Standing, Stretch, Whereabouts
from claims.roster.models import Shift
from claims.roster.parts import can_be_split, still_ahead
from claims.rules.policy import Finding, Level
from claims.rules.verdict import Verdict
from claims.staff.clockface import Clockface, Hours, Span, joined
from claims.staff.models import Membership
from claims.staff.viewer import Viewer
from claims.swaps.claims import NAMED_ONLY
from claims.swaps.judging import Judge
from claims.swaps.models import LIVE, Claim, Posting
from claims.swaps.texts import describe


class State(StrEnum):
    TAKEABLE = auto()
    FOR_TRADE = auto()
    BLOCKED = auto()
    HER_OWN = auto()
    WAITING = auto()  # she won it, and it needs approval
    WON = auto()
    TAKEN = auto()
    PARTLY_TAKEN = auto()
    CHANGED = auto()  # its hours are on offer under another number
    CANCELLED = auto()
    WITHDRAWN = auto()
    EXPIRED = auto()


class Posted(NamedTuple):
    """As much of a posting as a card shows."""

    number: int
    shift_id: int
    starts_at: datetime
    ends_at: datetime
    role: str
    giver: str
    note: str
    is_by_name: bool

    @classmethod
    def of(cls, posting: Posting) -> "Posted":
        return cls(
            number=posting.number,
            shift_id=posting.shift_id,
            starts_at=posting.starts_at,
            ends_at=posting.ends_at,
            role=posting.shift.role.name,
            giver=str(posting.giver or ""),
            note=posting.note,
            is_by_name=bool(posting.offered_to),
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
    gave_it: bool
    lines: tuple[str, ...]  # where its hours are now
    verdict: Verdict | None = None
    can_undo: bool = False
    undo_until: datetime | None = None
    offers_parts: bool = False
    was_denied: bool = False  # she asked for these hours before

    @property
    def date(self) -> date:
        return self.unit.clock.date_of(self.hours.starts_at)

    @property
    def day(self) -> str:
        return self.unit.clock.day(self.hours.starts_at)

    @property
    def fingerprint(self) -> str:
        """Changes when a page should replace the card."""
        verdict = self.verdict
        judged = verdict and (verdict.effect, verdict.level, verdict.reasons)
        shown = self.hours.stored(), self.can_undo, self.offers_parts, self.lines, judged
        return f"{self.state} {crc32(repr(shown).encode())}"


class _HerClaims(NamedTuple):
    live: dict[int, Claim]  # by posting number
    denied: set[tuple[int, Span]]  # a shift's id, and the hours still ahead


def cards_for(viewer: Viewer, now: datetime, *, also: Collection[int] = ()) -> list[Card]:
    """What is open to her, what she can still take back, and `also` these, in any state."""
    me, claims = viewer.person.pk, _her_claims(viewer, now)
    live = Q(closes_at__gt=now, ends_at__gt=now) & (
        Q(status=Posting.Status.OPEN) & (Q(offered_to=None) | Q(offered_to__contains=[me]))
        | Q(status__in=LIVE, giver=me) & ~Q(status=Posting.Status.OPEN, offered_to=[])
    )
    return _cards(viewer, now, live | Q(pk__in=[*also, *claims.live]), claims)


def cards_on(viewer: Viewer, now: datetime, shift: Shift) -> list[Card]:
    """What she could claim of one shift, or take back."""
    claims = _her_claims(viewer, now)
    is_open = Q(status=Posting.Status.OPEN, closes_at__gt=now) & ~Q(offered_to=[])
    which = is_open & ~Q(giver=viewer.person) | Q(pk__in=claims.live)
    return _cards(viewer, now, Q(shift=shift) & which, claims)


def card_for(viewer: Viewer, now: datetime, number: int) -> Card:
    [card] = _cards(viewer, now, Q(pk=number), _her_claims(viewer, now))
    return card


def winners_card(viewer: Viewer, claim: Claim) -> Card:
    """From the claim that she has just made, with no query."""
    member = viewer.memberships[claim.posting.unit_id]
    can_undo = not claim.undo_until or claim.undo_until > claim.made_at
    return _claimants_card(claim.posting, member, claim, can_undo=can_undo)


def _her_claims(viewer: Viewer, now: datetime) -> _HerClaims:
    undoable = Q(status=Claim.Status.HELD, undo_until__gt=now, moved_on=False)
    pending = Q(status=Claim.Status.PENDING, lapses_at__gt=now)
    denied = Q(status=Claim.Status.DENIED, ends_at__gt=now)
    found = viewer.person.claims.filter(undoable | pending | denied).select_related("posting")
    return _HerClaims(
        live={one.posting_id: one for one in found if one.status != Claim.Status.DENIED},
        denied={
            (one.posting.shift_id, still_ahead(one, now))
            for one in found
            if one.status == Claim.Status.DENIED and not one.in_return_id
        },
    )


def _cards(viewer: Viewer, now: datetime, which: Q, claims: _HerClaims) -> list[Card]:
    hers = Posting.objects.filter(which, unit__in=list(viewer.memberships))
    postings = list(hers.select_related("shift__role", "giver").order_by("starts_at", "pk"))
    me = viewer.person.pk
    to_judge = {
        one: still_ahead(one, now)
        for one in postings
        if one.status_at(now) == Posting.Status.OPEN and one.giver_id != me
    }
    if to_judge:
        members = list(viewer.memberships.values())
        judge = Judge(members, list(to_judge.values()), claimed_at=now, asked_often=True)
    whereabouts = Whereabouts([one.shift for one in postings if one not in to_judge], now)

    def card(posting: Posting) -> Card:
        member = viewer.memberships[posting.unit_id]
        if claim := claims.live.get(posting.pk):
            return _claimants_card(posting, member, claim, can_undo=True)
        if not (hours := to_judge.get(posting)):
            return _settled(posting, member, _where_it_is(posting, whereabouts), now)
        verdict = judge.taking(member, posting.shift, hours)
        if not posting.is_offered_to(me):
            verdict = Verdict((Finding("audience", Level.NOT_ALLOWED, NAMED_ONLY),))
        elif posting.wants_trade and verdict.for_trade.allowed:
            return _card(posting, member, State.FOR_TRADE, hours)
        was_denied = (posting.shift_id, hours) in claims.denied
        is_takeable = verdict.allowed and not (was_denied and verdict.needs_review)
        return replace(
            _card(posting, member, State.TAKEABLE if is_takeable else State.BLOCKED, hours),
            verdict=verdict,
            was_denied=was_denied,
            offers_parts=_offers_parts(posting, verdict, now),
        )

    return [card(posting) for posting in postings]


def _card(
    posting: Posting, member: Membership, state: State, hours: Hours, lines: Iterable[str] = ()
) -> Card:
    return Card(
        posting=Posted.of(posting),
        unit=Place(member.unit.name, member.unit.clock),
        state=state,
        hours=Span.of(hours),
        gave_it=posting.giver_id == member.person_id,
        lines=tuple(lines),
    )


def _claimants_card(posting: Posting, member: Membership, claim: Claim, *, can_undo: bool) -> Card:
    state = State.WAITING if claim.status == Claim.Status.PENDING else State.WON
    hers = claim.in_return
    lines = [f"In trade for your {describe(member.unit, hers)}."] if hers else []
    card = _card(posting, member, state, claim, lines)
    return replace(card, can_undo=can_undo, undo_until=claim.undo_until if can_undo else None)


def _offers_parts(posting: Posting, verdict: Verdict, now: datetime) -> bool:
    """Part of a shift may fit where the whole does not, but never mends who she is."""
    barred_by = {one.rule for one in verdict.findings if one.level == Level.NOT_ALLOWED}
    is_unfit = barred_by & {"role", "audience"}
    return not posting.wants_trade and not is_unfit and can_be_split(posting.shift, posting, now)


def _where_it_is(posting: Posting, whereabouts: Whereabouts) -> list[Stretch]:
    """Its own hours, unless its shift was moved clear of them and is still on offer."""
    where = whereabouts.of(posting.shift, posting)
    if any(one.standing != Standing.CANCELLED for one in where):
        return where
    return [
        one
        for one in whereabouts.afoot_with(posting.shift)
        if one.standing == Standing.POSTED
        and one.posting
        and one.posting.first_number == posting.first_number
    ] or where


def _settled(posting: Posting, member: Membership, where: list[Stretch], now: datetime) -> Card:
    """One that she cannot claim. It goes by where its hours are, not by how the posting ended."""
    me, clock = member.person_id, member.unit.clock
    gave_it = posting.giver_id == me
    if not gave_it and (hers := joined(one.hours for one in where if one.holder_id == me)):
        more = [f"{clock.span(*hours)} is yours too." for hours in hers[1:]]
        return _card(posting, member, State.WON, hers[0], more)
    standing = [one for one in where if one.standing != Standing.CANCELLED]
    gone = [one for one in standing if one.holder_id != posting.giver_id or one.request]
    is_live = posting.status_at(now) in LIVE
    if not standing:
        state = State.CANCELLED
    elif gave_it and is_live:
        state = State.HER_OWN
    elif gone:
        state = State.TAKEN if gone == standing else State.PARTLY_TAKEN
    elif any(one.standing == Standing.POSTED for one in where):
        state = State.CHANGED
    else:
        is_expired = any(one.standing == Standing.UNTAKEN for one in where)
        state = State.EXPIRED if is_expired else State.WITHDRAWN
    if gave_it:
        lines = [one.says(me, clock, out_of=posting) for one in where]
    else:
        span = clock.span if Span.of(posting).within(where[0].hours) else clock.dated_span
        lines = [
            f"{span(*Span.of(one.posting))} is open."
            for one in where
            if one.standing == Standing.POSTED and one.posting and one.posting.is_offered_to(me)
        ]
    return _card(posting, member, state, posting, lines)
