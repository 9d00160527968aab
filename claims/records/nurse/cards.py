"""This module builds the posting cards that one nurse sees."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from datetime import datetime

from django.core.cache import caches

from claims.records.nurse.card import CLAIMED_BY_VIEWER, OPEN_TO_VIEWER, Card, Place, Posted, State
from claims.records.nurse.posting_status import ShiftStatuses, Standing, Stretch
from claims.records.nurse.visible_postings import (
    ViewerClaims,
    listed_for,
    listed_for_shift,
    viewer_claims,
    with_twins,
)
from claims.roster.models import Shift
from claims.roster.parts import can_be_split, remaining_hours
from claims.rules.filling import Filling
from claims.rules.policy import Finding, Level
from claims.rules.verdict import Verdict
from claims.staff.formats.local_time import Hours, Span, joined
from claims.staff.formats.money import show_incentive
from claims.staff.models import Membership
from claims.staff.viewer import Viewer
from claims.swaps.claims import NAMED_ONLY
from claims.swaps.filling.bids import why_not_claimable_yet
from claims.swaps.guests import GuestMemberships
from claims.swaps.judging import Judge
from claims.swaps.models import LIVE, Claim, Posting, RecordLine
from claims.swaps.texts import describe


def cards_for(
    viewer: Viewer, now: datetime, *, also: Collection[int] = (), claims: ViewerClaims | None = None
) -> list[Card]:
    """Return cards for the postings open to the viewer and the claims they can still take back.

    The postings numbered in `also` are included in any state.
    """
    claims = claims or viewer_claims(viewer, now)
    found = _cards(viewer, now, listed_for(viewer, now, claims, also), claims, also)
    asked_for = {*also, *claims.live}
    return [card for card in found if card.state != State.WON or card.posting.number in asked_for]


def cards_on(viewer: Viewer, now: datetime, shift: Shift) -> list[Card]:
    """Return cards for the parts of one shift that the viewer could claim or take back."""
    claims = viewer_claims(viewer, now)
    return _cards(viewer, now, listed_for_shift(viewer, now, claims, shift), claims)


def card_for(viewer: Viewer, now: datetime, posting: Posting) -> Card:
    """Return the card for a posting, which must be in `offered_to(viewer)`."""
    claims = viewer_claims(viewer, now)
    found = _cards(viewer, now, with_twins(viewer, now, claims, posting), claims, [posting.pk])
    return next(card for card in found if card.posting.number == posting.pk)


def winners_card(viewer: Viewer, claim: Claim, *, tapped: Posting) -> Card:
    """Return the card for the viewer's new claim. On their own unit, this runs no query."""
    posting = claim.posting
    can_undo = not claim.undo_until or claim.undo_until > claim.made_at
    card = _claimants_card(posting, member_for(viewer, posting), claim, can_undo=can_undo)
    is_a_twin = posting != tapped and posting.group_key == tapped.group_key
    return replace(card, posting=card.posting._replace(number=tapped.pk)) if is_a_twin else card


def losers_card(viewer: Viewer, posting: Posting) -> Card:
    """Return the card for a race that the viewer lost outright. Every loser gets the same one."""
    member = member_for(viewer, posting)
    key = f"lost:{posting.pk}:{member.unit.version}:{member.is_guest}"
    card: Card | None = caches["local"].get(key)
    if not card:
        card = _card(posting.reloaded(), member, State.TAKEN, posting)
        caches["local"].set(key, card)
    return card


def member_for(viewer: Viewer, posting: Posting) -> Membership:
    if member := viewer.memberships.get(posting.unit_id):
        return member
    unit = viewer.inviting_units.get(posting.unit_id) or posting.unit
    return GuestMemberships(unit).as_guest(next(iter(viewer.memberships.values())))


def _cards(
    viewer: Viewer,
    now: datetime,
    postings: list[Posting],
    claims: ViewerClaims,
    on_screen: Collection[int] = (),
) -> list[Card]:
    person_id = viewer.person.pk
    posting_by_unit = {posting.unit_id: posting for posting in postings}
    members = {pk: member_for(viewer, posting) for pk, posting in posting_by_unit.items()}
    to_judge = {
        posting: remaining_hours(posting, now)
        for posting in postings
        if posting.status_at(now) == Posting.Status.OPEN and posting.giver_id != person_id
    }
    if to_judge:
        periods = list(to_judge.values())
        judge = Judge(list(members.values()), periods, claimed_at=now, asked_often=True)
    statuses = ShiftStatuses(
        [posting.shift for posting in postings if posting not in to_judge], now
    )
    answers = _ViewerAnswers(viewer, members, to_judge, now)

    def build_card(posting: Posting) -> Card:
        member = members[posting.unit_id]
        if claim := claims.live.get(posting.pk):
            return _claimants_card(posting, member, claim, can_undo=True)
        if not (hours := to_judge.get(posting)):
            return _unclaimable_card(posting, member, _current_stretches(posting, statuses), now)
        verdict = judge.taking(member, posting.shift, hours)
        is_offered = posting.is_offered_to(person_id)
        if barred := why_not_claimable_yet(posting, person_id, now) if is_offered else NAMED_ONLY:
            verdict = Verdict(
                (Finding("audience", Level.NOT_ALLOWED, barred, rules_out_parts=True),)
            )
        elif posting.wants_trade and verdict.for_trade.allowed:
            return _card(posting, member, State.FOR_TRADE, hours)
        was_denied = (posting.shift_id, hours) in claims.denied
        is_takeable = verdict.allowed and not (was_denied and verdict.needs_review)
        state = answers.state(posting, is_takeable)
        return replace(
            _card(posting, member, state, hours, _held_for_lines(posting, member)),
            verdict=verdict,
            was_denied=was_denied,
            offers_parts=_offers_parts(posting, verdict, now),
            bids_close_at=posting.phase_ends_at if posting.is_bidding(now) else None,
            may_decline=not posting.giver_id and posting.unit_id in answers.units,
        )

    cards = {posting: build_card(posting) for posting in postings}
    shown = {
        posting: card
        for posting, card in cards.items()
        if posting.pk in on_screen or not _is_wrong_role_elsewhere(card)
    }
    return fold_twins(shown, on_screen)


class _ViewerAnswers:
    """This class loads the open shifts that the viewer has bid for or declined.

    A unit that uses neither bids nor declines costs no query.
    """

    def __init__(
        self,
        viewer: Viewer,
        members: dict[int, Membership],
        postings: Collection[Posting],
        now: datetime,
    ) -> None:
        self.units = {
            pk for pk, member in members.items() if Filling.of(member.unit.filling).has_call_order
        }
        self.bids: set[object] = set()
        self.answers: dict[object, str] = {}
        if not all(posting.is_first_come for posting in postings):
            raised = viewer.person.bids.filter(status="raised").select_related("posting__shift")
            self.bids = {bid.posting.group_key for bid in raised}
        if any(posting.unit_id in self.units for posting in postings):
            lines = RecordLine.objects.filter(
                person=viewer.person,
                what__in=RecordLine.ANSWERS,
                posting__unit__in=self.units,
                posting__ends_at__gt=now,
            )
            in_order = lines.select_related("posting__shift").order_by("pk")
            self.answers = {line.posting.group_key: line.what for line in in_order}

    def state(self, posting: Posting, is_takeable: bool) -> State:
        if self.bids and not posting.is_first_come and posting.group_key in self.bids:
            return State.HAS_BID
        if not is_takeable:
            return State.BLOCKED
        has_said_no = (
            self.answers and self.answers.get(posting.group_key) == RecordLine.What.DECLINED
        )
        return State.DECLINED if has_said_no else State.TAKEABLE


def _held_for_lines(posting: Posting, member: Membership) -> list[str]:
    if posting.held_for_id != member.person_id or not posting.phase_ends_at:
        return []
    return [f"Reserved for you until {member.unit.clock.moment(posting.phase_ends_at)}."]


def _is_wrong_role_elsewhere(card: Card) -> bool:
    """Return whether the card is another unit's open shift for a role the viewer cannot fill."""
    barred = card.verdict.findings if card.verdict and card.state == State.BLOCKED else ()
    return card.is_elsewhere and any(finding.rule == "role" for finding in barred)


def _card(
    posting: Posting, member: Membership, state: State, hours: Hours, lines: Iterable[str] = ()
) -> Card:
    return Card(
        posting=Posted.of(posting, for_a_guest=member.is_guest),
        unit=Place(member.unit.name, member.unit.clock),
        state=state,
        hours=Span.of(hours),
        viewer_is_giver=posting.giver_id == member.person_id,
        lines=tuple(lines),
        incentive=_incentive(posting, member) if state in OPEN_TO_VIEWER else "",
        is_elsewhere=member.is_guest,
    )


def _claimants_card(posting: Posting, member: Membership, claim: Claim, *, can_undo: bool) -> Card:
    state = State.WAITING if claim.status == Claim.Status.PENDING else State.WON
    in_return = claim.in_return
    lines = [f"In trade for your {describe(member.unit, in_return)}."] if in_return else []
    card = _card(posting, member, state, claim, lines)
    until = claim.undo_until if can_undo else None
    return replace(
        card,
        can_undo=can_undo,
        undo_until=until,
        undo_needs_date=claim.by_bid,
        incentive=_incentive(claim, member),
    )


def _incentive(terms: Posting | Claim, member: Membership) -> str:
    return show_incentive(terms.incentive_label, terms.incentive_amount, member.unit.phone_region)


def _offers_parts(posting: Posting, verdict: Verdict, now: datetime) -> bool:
    """Return whether the viewer may take part of the posting.

    A part may fit their hours when the whole does not, but taking a part cannot fix a wrong role.
    """
    is_unfit = any(finding.rules_out_parts for finding in verdict.findings)
    goes_whole = posting.wants_trade or not posting.is_first_come
    return not goes_whole and not is_unfit and can_be_split(posting.shift, posting, now)


def _current_stretches(posting: Posting, statuses: ShiftStatuses) -> list[Stretch]:
    """Return the current status of the posting's hours.

    If the shift was moved entirely outside those hours and is still on offer, return the hours that
    are on offer instead.
    """
    stretches = statuses.of(posting.shift, posting)
    if any(stretch.standing != Standing.CANCELLED for stretch in stretches):
        return stretches
    return [
        stretch
        for stretch in statuses.postings_and_requests_on(posting.shift)
        if stretch.standing == Standing.POSTED
        and stretch.posting
        and stretch.posting.first_number == posting.first_number
    ] or stretches


def _unclaimable_card(
    posting: Posting, member: Membership, stretches: list[Stretch], now: datetime
) -> Card:
    """Return the card for a posting the viewer cannot claim, based on who has its hours now."""
    person_id, clock = member.person_id, member.unit.clock
    is_giver = posting.giver_id == person_id
    if not is_giver and (
        won := joined(stretch.hours for stretch in stretches if stretch.holder_id == person_id)
    ):
        more = [f"You also work {clock.span(*hours)}." for hours in won[1:]]
        return _card(posting, member, State.WON, won[0], more)
    standing = [stretch for stretch in stretches if stretch.standing != Standing.CANCELLED]
    taken = [
        stretch for stretch in standing if stretch.holder_id != posting.giver_id or stretch.request
    ]
    is_live = posting.status_at(now) in LIVE
    if not standing:
        state = State.CANCELLED
    elif is_giver and is_live:
        state = State.OWN
    elif taken:
        state = State.TAKEN if taken == standing else State.PARTLY_TAKEN
    elif any(stretch.standing == Standing.POSTED for stretch in stretches):
        state = State.CHANGED
    else:
        is_expired = any(stretch.standing == Standing.UNTAKEN for stretch in stretches)
        state = State.EXPIRED if is_expired else State.WITHDRAWN
    if is_giver:
        lines = [stretch.says(person_id, clock, out_of=posting) for stretch in stretches]
    else:
        span = clock.span if Span.of(posting).within(stretches[0].hours) else clock.dated_span
        lines = [
            f"{span(*Span.of(stretch.posting))} is open."
            for stretch in stretches
            if stretch.standing == Standing.POSTED
            and stretch.posting
            and stretch.posting.is_offered_to(person_id)
        ]
    return _card(posting, member, state, posting, lines)


def fold_twins(cards: Mapping[Posting, Card], on_screen: Collection[int]) -> list[Card]:
    """Combine the cards of twin open shifts.

    A group's card keeps the number that is already on the viewer's screen, since any of the numbers
    acts on the whole group.
    """
    groups: dict[object, list[Card]] = defaultdict(list)
    for posting, card in cards.items():
        groups[posting.group_key].append(card)
    return [card for group in groups.values() for card in _fold_group(group, on_screen)]


def _fold_group(group: list[Card], on_screen: Collection[int]) -> list[Card]:
    if len(group) == 1:
        return group
    numbers = [card.posting.number for card in group]
    # A first-come shift is shown separately from a twin that is taking bids.
    alike: dict[object, list[Card]] = defaultdict(list)
    for card in group:
        if card.state in OPEN_TO_VIEWER:
            alike[card.state, card.bids_close_at].append(card)
    claimed = [card for card in group if card.state in CLAIMED_BY_VIEWER]
    shown = claimed or [_card_with_count(twins) for twins in alike.values()]
    if not shown:
        return [card for card in group if card.posting.number in on_screen] or group[:1]
    others = {card.posting.number for card in shown[1:]}
    kept = next(
        (number for number in numbers if number in on_screen and number not in others), None
    )
    first = shown[0]
    return [
        replace(first, posting=first.posting._replace(number=kept or first.posting.number)),
        *shown[1:],
    ]


def _card_with_count(twins: list[Card]) -> Card:
    notes = " ".join(dict.fromkeys(filter(None, (card.posting.note for card in twins))))
    return replace(twins[0], posting=twins[0].posting._replace(note=notes), count=len(twins))
