"""These views list the shifts that a nurse can take, and act on a single posting."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from claims.messages.queries import pinned_for
from claims.records.nurse.activity import Activity
from claims.records.nurse.card import Card, State
from claims.records.nurse.cards import card_for, cards_for, losers_card, member_for, winners_card
from claims.records.nurse.visible_postings import offered_to, posting_on_own_units
from claims.roster.parts import parts_of, remaining_hours
from claims.signup.nurse_page import link_to_signup
from claims.staff.formats.local_time import Span
from claims.staff.refusals import Code, Refusal
from claims.swaps.claims import claim_posting
from claims.swaps.filling.bids import BID_WITHDRAWN, ON_THE_WEB
from claims.swaps.filling.call_log import decline_posting
from claims.swaps.judging import Judge
from claims.swaps.models import Bid, Claim, Posting
from claims.swaps.postings import withdraw_posting
from claims.swaps.texts import describe
from claims.swaps.too_late import LostRace
from claims.swaps.trades.listing import settled_trades
from claims.swaps.undo import undo_claim
from notifications.channels.sms.optouts import stopped_among
from shiftswap.web.access import SignedIn, signed_in
from shiftswap.web.live import live, shown_ids
from shiftswap.web.shift_fields import parse_span, span_value
from shiftswap.web.submissions import submit
from shiftswap.web.tabs import count_open

AWAITING_APPROVAL = "Sent to the charge nurse for approval."


@signed_in
@live
def open_shifts(request: SignedIn) -> TemplateResponse:
    viewer, now = request.viewer, timezone.now()
    activity = Activity(viewer, now)
    cards = cards_for(viewer, now, also=shown_ids(request, "posting"), claims=activity.claims)
    trades, pinned = activity.trades, pinned_for(viewer, now)
    ended = set(shown_ids(request, "trade")) - {trade.pk for trade in trades}
    page = {
        "asked": [trade for trade in trades if trade.asked == viewer.person],
        "proposed": [trade for trade in trades if trade.proposer == viewer.person],
        "settled_trades": settled_trades(viewer, ended),
        "cards": [
            card for card in cards if card.state != State.BLOCKED and not card.viewer_is_giver
        ],
        "own_cards": [card for card in cards if card.viewer_is_giver],
        "blocked": [card for card in cards if card.state == State.BLOCKED],
        "open_count": count_open(viewer, cards, trades),
        "pinned": pinned,
        "signup_link": None if request.htmx or pinned else link_to_signup(viewer, now),
        "stopped": bool(stopped_among([viewer.person.phone])),
    }
    return TemplateResponse(request, "nurse/open.html", page)


@signed_in
@live
def open_count(request: SignedIn) -> TemplateResponse:
    """Return the number on the Open tab, for the pages that do not compute it."""
    viewer, now = request.viewer, timezone.now()
    activity = Activity(viewer, now)
    count = count_open(viewer, cards_for(viewer, now, claims=activity.claims), activity.trades)
    return TemplateResponse(request, "open_count.txt", {"count": count}, content_type="text/plain")


@signed_in
def posting(request: SignedIn, number: int) -> HttpResponse:
    """Redirect from the short address that texts link to.

    It leads to the hours of the posting that the viewer has, or else to those that are still open.
    """
    posting, person = visible_posting(request, number), request.viewer.person
    related = (
        Posting.with_trades.in_families_of(*posting.group())
        .overlapping(posting)
        .order_by("starts_at")
    )
    own, claimable = related.filter(shift__holder=person), related.claimable(timezone.now())
    return redirect("shift", (own.first() or claimable.first() or posting).shift_id)


@signed_in
@require_safe
def parts(request: SignedIn, number: int) -> HttpResponse:
    viewer, now = request.viewer, timezone.now()
    posting = _actionable_posting_or_404(request, number)
    if not card_for(viewer, now, posting).offers_parts:
        return redirect("posting", number)
    member = member_for(viewer, posting)
    judge = Judge([member], [posting], claimed_at=now)
    groups = [
        [
            (
                ahead,
                span_value(part),
                judge.taking(member, posting.shift, ahead),
                posting.incentive_for(ahead, now).amount,
            )
            for part in group
            for ahead in [remaining_hours(part, now)]
        ]
        for group in parts_of(posting.shift, posting, now)
    ]
    named = zip(["The start of the shift", "The end of the shift"], groups, strict=True)
    page = {"posting": posting, "unit": member.unit, "groups": named}
    return render(request, "nurse/parts.html", page)


@signed_in
@require_POST
def claim(request: SignedIn, number: int) -> HttpResponse:
    posting, person = _actionable_posting_or_404(request, number), request.viewer.person
    won: list[Claim] = []
    has_lost_race = False

    def take() -> Claim | Bid:
        nonlocal has_lost_race
        part, means_to_bid = _submitted_part(request), "bid" in request.POST
        try:
            outcome = claim_posting(
                by=person, posting=posting, part=part, means_to_bid=means_to_bid
            )
        except LostRace:
            has_lost_race = True
            raise
        won.extend([outcome] if isinstance(outcome, Claim) else [])
        return outcome

    submit(request, take, outcome_message)
    if not request.htmx:
        return _card_or_redirect(request, won[0].posting) if won else redirect("posting", number)
    if won:
        return _render_card(request, winners_card(request.viewer, won[0], tapped=posting))
    if has_lost_race:
        return _render_card(request, losers_card(request.viewer, posting))
    return _card_or_redirect(request, posting)


def outcome_message(claim: Claim | Bid) -> str:
    if isinstance(claim, Bid):
        return "Bid placed."
    if claim.status == Claim.Status.PENDING:
        return AWAITING_APPROVAL
    if claim.in_return:
        return "Trade complete."
    if claim.posting.shift.piece_of:
        return f"Claimed. {describe(claim.posting.shift.unit, claim)} is yours."
    return "Claimed. The shift is yours."


@signed_in
@require_POST
def undo(request: SignedIn, number: int) -> HttpResponse:
    posting, person = _actionable_posting_or_404(request, number), request.viewer.person
    submit(
        request,
        lambda: undo_claim(
            by=person,
            posting=posting,
            seen=_submitted_part(request),
            bid_only="hand" in request.POST,
        ),
        lambda bid: BID_WITHDRAWN if bid else "Claim undone. You are not working this shift.",
    )
    return _card_or_redirect(request, posting)


@signed_in
@require_POST
def decline(request: SignedIn, number: int) -> HttpResponse:
    posting, person = _actionable_posting_or_404(request, number), request.viewer.person
    submit(
        request,
        lambda: decline_posting(by=person, posting=posting, how=ON_THE_WEB),
        lambda bid: "Got it. We won't ask you again." + (f" {BID_WITHDRAWN}" if bid else ""),
    )
    return _card_or_redirect(request, posting)


@signed_in
@require_POST
def withdraw(request: SignedIn, number: int) -> HttpResponse:
    posting, person = visible_posting(request, number), request.viewer.person
    done = "Post withdrawn."
    submit(
        request,
        lambda: withdraw_posting(by=person, posting=posting, part=_submitted_part(request)),
        done,
    )
    return _card_or_redirect(request, posting)


def visible_posting(request: SignedIn, number: int) -> Posting:
    """Return a posting that is on a unit the viewer can see, or is offered to the viewer."""
    in_sight = Posting.with_trades.filter(pk=number, unit__in=list(request.viewer.accessible_units))
    return in_sight.first() or _actionable_posting_or_404(request, number)


def _actionable_posting_or_404(request: SignedIn, number: int) -> Posting:
    viewer = request.viewer
    own = posting_on_own_units(viewer, number)
    return own or get_object_or_404(offered_to(viewer, timezone.now()), pk=number)


def _submitted_part(request: SignedIn) -> Span | None:
    typed = request.POST.get("part", "")
    if typed and not parse_span(typed):
        raise Refusal(Code.BAD_INPUT, "Those hours could not be read. Choose them again.")
    return parse_span(typed)


def _card_or_redirect(request: SignedIn, posting: Posting) -> HttpResponse:
    if not request.htmx:
        posting.refresh_from_db(fields=["shift"])
        return redirect("shift", posting.shift_id)
    return _render_card(
        request, card_for(request.viewer, timezone.now(), Posting.with_trades.get(pk=posting.pk))
    )


def _render_card(request: SignedIn, card: Card) -> HttpResponse:
    page = {"dated": "dated" in request.POST, "names_unit": len(request.viewer.memberships) > 1}
    return render(request, "nurse/card.html", page | {"card": card, "answering": True})
