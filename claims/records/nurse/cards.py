"""Working out the cards that one nurse sees."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from datetime import datetime

from claims.records.nurse.card import HERS, OPEN_TO_HER, Card, Place, Posted, State
from claims.records.nurse.posting_status import Standing, Stretch, Whereabouts
from claims.records.nurse.visible_postings import (
    HerClaims,
    her_claims,
    listed_for,
    listed_of,
    with_its_twins,
)
from claims.roster.models import Shift
from claims.roster.parts import can_be_split, still_ahead
from claims.rules.filling import Filling
from claims.rules.policy import Finding, Level
from claims.rules.verdict import Verdict
from claims.staff.formats.local_time import Hours, Span, joined
from claims.staff.formats.money import show_incentive
from claims.staff.models import Membership
from claims.staff.viewer import Viewer
from claims.swaps.claims import NAMED_ONLY
from claims.swaps.filling.bids import why_not_yet
from claims.swaps.guests import Guestbook
from claims.swaps.judging import Judge
from claims.swaps.models import LIVE, Claim, Posting, RecordLine
from claims.swaps.texts import describe


def cards_for(
    viewer: Viewer, now: datetime, *, also: Collection[int] = (), claims: HerClaims | None = None
) -> list[Card]:
    """What is open to her, what she can still take back, and `also` these, in any state."""
    claims = claims or her_claims(viewer, now)
    found = _cards(viewer, now, listed_for(viewer, now, claims, also), claims, also)
    asked_for = {*also, *claims.live}
    return [one for one in found if one.state != State.WON or one.posting.number in asked_for]


def cards_on(viewer: Viewer, now: datetime, shift: Shift) -> list[Card]:
    """What she could claim of one shift, or take back."""
    claims = her_claims(viewer, now)
    return _cards(viewer, now, listed_of(viewer, now, claims, shift), claims)


def card_for(viewer: Viewer, now: datetime, posting: Posting) -> Card:
    """The posting must be one of `offered_to(viewer)`."""
    claims = her_claims(viewer, now)
    found = _cards(viewer, now, with_its_twins(viewer, now, claims, posting), claims, [posting.pk])
    return next(one for one in found if one.posting.number == posting.pk)


def winners_card(viewer: Viewer, claim: Claim, *, tapped: Posting) -> Card:
    """The card for a claim that she has just made. On her own unit it costs no query."""
    posting = claim.posting
    can_undo = not claim.undo_until or claim.undo_until > claim.made_at
    card = _claimants_card(posting, member_for(viewer, posting), claim, can_undo=can_undo)
    is_a_twin = posting != tapped and posting.likeness == tapped.likeness
    return replace(card, posting=card.posting._replace(number=tapped.pk)) if is_a_twin else card


def member_for(viewer: Viewer, posting: Posting) -> Membership:
    if member := viewer.memberships.get(posting.unit_id):
        return member
    unit = viewer.inviting.get(posting.unit_id) or posting.unit
    return Guestbook(unit).as_guest(next(iter(viewer.memberships.values())))


def _cards(
    viewer: Viewer,
    now: datetime,
    postings: list[Posting],
    claims: HerClaims,
    on_screen: Collection[int] = (),
) -> list[Card]:
    me, one_of_each_unit = viewer.person.pk, {one.unit_id: one for one in postings}
    members = {pk: member_for(viewer, one) for pk, one in one_of_each_unit.items()}
    to_judge = {
        one: still_ahead(one, now)
        for one in postings
        if one.status_at(now) == Posting.Status.OPEN and one.giver_id != me
    }
    if to_judge:
        periods = list(to_judge.values())
        judge = Judge(list(members.values()), periods, claimed_at=now, asked_often=True)
    whereabouts = Whereabouts([one.shift for one in postings if one not in to_judge], now)
    answers = _HerAnswers(viewer, members, to_judge, now)

    def card(posting: Posting) -> Card:
        member = members[posting.unit_id]
        if claim := claims.live.get(posting.pk):
            return _claimants_card(posting, member, claim, can_undo=True)
        if not (hours := to_judge.get(posting)):
            return _settled(posting, member, _where_it_is(posting, whereabouts), now)
        verdict = judge.taking(member, posting.shift, hours)
        if barred := why_not_yet(posting, me, now) if posting.is_offered_to(me) else NAMED_ONLY:
            verdict = Verdict((Finding("audience", Level.NOT_ALLOWED, barred),))
        elif posting.wants_trade and verdict.for_trade.allowed:
            return _card(posting, member, State.FOR_TRADE, hours)
        was_denied = (posting.shift_id, hours) in claims.denied
        is_takeable = verdict.allowed and not (was_denied and verdict.needs_review)
        return replace(
            _card(
                posting, member, answers.state(posting, is_takeable), hours, _held(posting, member)
            ),
            verdict=verdict,
            was_denied=was_denied,
            offers_parts=_offers_parts(posting, verdict, now),
            bids_close_at=posting.phase_ends_at if posting.is_bidding(now) else None,
            may_decline=not posting.giver_id and posting.unit_id in answers.units,
        )

    cards = {posting: card(posting) for posting in postings}
    shown = {one: its for one, its in cards.items() if one.pk in on_screen or not _is_noise(its)}
    return fold_twins(shown, on_screen)


class _HerAnswers:
    """The vacancies that she has bid for or declined. A unit without either costs no query."""

    def __init__(
        self,
        viewer: Viewer,
        members: dict[int, Membership],
        postings: Collection[Posting],
        now: datetime,
    ) -> None:
        self.units = {pk for pk, one in members.items() if Filling.of(one.unit.filling).keeps_order}
        self.hands: set[object] = set()
        self.said: dict[object, str] = {}
        if not all(posting.is_first_come for posting in postings):
            raised = viewer.person.hands.filter(status="raised").select_related("posting__shift")
            self.hands = {one.posting.likeness for one in raised}
        if any(one.unit_id in self.units for one in postings):
            lines = RecordLine.objects.filter(
                person=viewer.person,
                what__in=RecordLine.ANSWERS,
                posting__unit__in=self.units,
                posting__ends_at__gt=now,
            )
            in_order = lines.select_related("posting__shift").order_by("pk")
            self.said = {one.posting.likeness: one.what for one in in_order}

    def state(self, posting: Posting, is_takeable: bool) -> State:
        if self.hands and not posting.is_first_come and posting.likeness in self.hands:
            return State.HAND_UP
        if not is_takeable:
            return State.BLOCKED
        has_said_no = self.said and self.said.get(posting.likeness) == RecordLine.What.DECLINED
        return State.DECLINED if has_said_no else State.TAKEABLE


def _held(posting: Posting, member: Membership) -> list[str]:
    if posting.held_for_id != member.person_id or not posting.phase_ends_at:
        return []
    return [f"Held for you until {member.unit.clock.moment(posting.phase_ends_at)}."]


def _is_noise(card: Card) -> bool:
    """Whether it is another unit's vacancy for a role that is not hers."""
    barred = card.verdict.findings if card.verdict and card.state == State.BLOCKED else ()
    return card.is_elsewhere and any(one.rule == "role" for one in barred)


def _card(
    posting: Posting, member: Membership, state: State, hours: Hours, lines: Iterable[str] = ()
) -> Card:
    return Card(
        posting=Posted.of(posting, for_a_guest=member.is_guest),
        unit=Place(member.unit.name, member.unit.clock),
        state=state,
        hours=Span.of(hours),
        gave_it=posting.giver_id == member.person_id,
        lines=tuple(lines),
        incentive=_incentive(posting, member) if state in OPEN_TO_HER else "",
        is_elsewhere=member.is_guest,
    )


def _claimants_card(posting: Posting, member: Membership, claim: Claim, *, can_undo: bool) -> Card:
    state = State.WAITING if claim.status == Claim.Status.PENDING else State.WON
    hers = claim.in_return
    lines = [f"In trade for your {describe(member.unit, hers)}."] if hers else []
    card = _card(posting, member, state, claim, lines)
    until = claim.undo_until if can_undo else None
    return replace(
        card,
        can_undo=can_undo,
        undo_until=until,
        undo_is_far=claim.by_bid,
        incentive=_incentive(claim, member),
    )


def _incentive(terms: Posting | Claim, member: Membership) -> str:
    return show_incentive(terms.incentive_label, terms.incentive_amount, member.unit.phone_region)


def _offers_parts(posting: Posting, verdict: Verdict, now: datetime) -> bool:
    """A part may fit her hours where the whole does not, but cannot mend a wrong role."""
    barred_by = {one.rule for one in verdict.findings if one.level == Level.NOT_ALLOWED}
    is_unfit = barred_by & {"role", "audience"}
    goes_whole = posting.wants_trade or not posting.is_first_come or posting.incentive_amount
    return not goes_whole and not is_unfit and can_be_split(posting.shift, posting, now)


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
    """The card for a posting that she cannot claim, worded by where its hours are now."""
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


def fold_twins(cards: Mapping[Posting, Card], on_screen: Collection[int]) -> list[Card]:
    """A group's card keeps the number that her screen has, since any of them acts on them all."""
    groups: dict[object, list[Card]] = defaultdict(list)
    for posting, card in cards.items():
        groups[posting.likeness].append(card)
    return [card for group in groups.values() for card in _of_one_group(group, on_screen)]


def _of_one_group(group: list[Card], on_screen: Collection[int]) -> list[Card]:
    if len(group) == 1:
        return group
    numbers = [card.posting.number for card in group]
    # One that is first come stays apart from one that is being bid for.
    alike: dict[object, list[Card]] = defaultdict(list)
    for card in group:
        if card.state in OPEN_TO_HER:
            alike[card.state, card.bids_close_at].append(card)
    hers = [card for card in group if card.state in HERS]
    shown = hers or [_counted(its) for its in alike.values()]
    if not shown:
        return [card for card in group if card.posting.number in on_screen] or group[:1]
    others = {card.posting.number for card in shown[1:]}
    kept = next((one for one in numbers if one in on_screen and one not in others), None)
    first = shown[0]
    return [
        replace(first, posting=first.posting._replace(number=kept or first.posting.number)),
        *shown[1:],
    ]


def _counted(twins: list[Card]) -> Card:
    notes = " ".join(dict.fromkeys(filter(None, (card.posting.note for card in twins))))
    return replace(twins[0], posting=twins[0].posting._replace(note=notes), count=len(twins))
