"""Open: what can I take?"""

import re
from datetime import UTC, datetime

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from claims.records.cards import Card, State, card_for, cards_for, winners_card
from claims.records.trade_offers import settled_trades, trades_of
from claims.roster.parts import parts_of, still_ahead
from claims.staff.clockface import Span
from claims.staff.refusals import Code, Refusal
from claims.swaps.claims import claim_posting
from claims.swaps.judging import Judge
from claims.swaps.models import Claim, Posting
from claims.swaps.postings import withdraw_posting
from claims.swaps.texts import describe
from claims.swaps.undo import undo_claim
from notifications.channels.sms.optouts import stopped_among
from shiftswap.web.access import SignedIn, signed_in
from shiftswap.web.live import live, shown_ids
from shiftswap.web.shift_fields import span_value
from shiftswap.web.submissions import submit
from shiftswap.web.tabs import count_open

NOT_YET = "Sent to the charge nurse. It is not yours yet."


@signed_in
@live
def open_shifts(request: SignedIn) -> TemplateResponse:
    viewer, now = request.viewer, timezone.now()
    cards = cards_for(viewer, now, also=shown_ids(request, "posting"))
    trades = trades_of(viewer, now)
    ended = set(shown_ids(request, "trade")) - {trade.pk for trade in trades}
    page = {
        "asked": [trade for trade in trades if trade.asked == viewer.person],
        "proposed": [trade for trade in trades if trade.proposer == viewer.person],
        "settled_trades": settled_trades(viewer, ended),
        "cards": [card for card in cards if card.state != State.BLOCKED and not card.gave_it],
        "her_own": [card for card in cards if card.gave_it],
        "blocked": [card for card in cards if card.state == State.BLOCKED],
        "open_count": count_open(viewer, cards, trades),
        "stopped": bool(stopped_among([viewer.person.phone])),
    }
    return TemplateResponse(request, "nurse/open.html", page)


@signed_in
def posting(request: SignedIn, number: int) -> HttpResponse:
    """The short address that texts link to. It leads to her own hours, or to what is left."""
    posting, me = visible_posting(request, number), request.viewer.person
    family = Posting.objects.with_its_rest(posting).overlapping(posting).order_by("starts_at")
    hers, left = family.filter(shift__holder=me), family.claimable(timezone.now())
    return redirect("shift", (hers.first() or left.first() or posting).shift_id)


@signed_in
@require_safe
def parts(request: SignedIn, number: int) -> HttpResponse:
    viewer, now = request.viewer, timezone.now()
    posting = visible_posting(request, number)
    if not card_for(viewer, now, number).offers_parts:
        return redirect("posting", number)
    member = viewer.memberships[posting.unit_id]
    judge = Judge([member], [posting], claimed_at=now)
    groups = [
        [
            (ahead, span_value(part), judge.taking(member, posting.shift, ahead))
            for part in group
            for ahead in [still_ahead(part, now)]
        ]
        for group in parts_of(posting.shift, posting, now)
    ]
    named = zip(["The first hours", "The last hours"], groups, strict=True)
    page = {"posting": posting, "unit": member.unit, "groups": named}
    return render(request, "nurse/parts.html", page)


@signed_in
@require_POST
def claim(request: SignedIn, number: int) -> HttpResponse:
    posting = visible_posting(request, number)
    won: list[Claim] = []

    def take() -> Claim:
        won.append(claim_posting(by=request.viewer.person, posting=posting, part=_part(request)))
        return won[0]

    submit(request, take, outcome_of)
    if won and request.htmx:
        return _show(request, winners_card(request.viewer, won[0]))
    if not won and not request.htmx:
        return redirect("posting", number)
    return _answer(request, won[0].posting if won else posting)


def outcome_of(claim: Claim) -> str:
    if claim.status == Claim.Status.PENDING:
        return NOT_YET
    if claim.in_return:
        return "Traded. Both shifts have moved."
    if claim.posting.shift.piece_of:
        return f"Claimed. {describe(claim.posting.shift.unit, claim)} is yours."
    return "Claimed. The shift is yours."


@signed_in
@require_POST
def undo(request: SignedIn, number: int) -> HttpResponse:
    posting, me = visible_posting(request, number), request.viewer.person
    done = "Undone. You are not working this shift."
    submit(request, lambda: undo_claim(by=me, posting=posting, seen=_part(request)), done)
    return _answer(request, posting)


@signed_in
@require_POST
def withdraw(request: SignedIn, number: int) -> HttpResponse:
    posting, me = visible_posting(request, number), request.viewer.person
    done = "Withdrawn. It is no longer on offer."
    submit(request, lambda: withdraw_posting(by=me, posting=posting, part=_part(request)), done)
    return _answer(request, posting)


def visible_posting(request: SignedIn, number: int) -> Posting:
    return get_object_or_404(Posting, pk=number, unit__in=list(request.viewer.memberships))


def _part(request: SignedIn) -> Span | None:
    if not (typed := request.POST.get("part")):
        return None
    if found := re.fullmatch(r"([0-9]{10})-([0-9]{10})", typed):
        return Span(*(datetime.fromtimestamp(int(one), UTC) for one in found.groups()))
    raise Refusal(Code.BAD_INPUT, "Those hours could not be read. Choose them again.")


def _answer(request: SignedIn, posting: Posting) -> HttpResponse:
    if not request.htmx:
        posting.refresh_from_db(fields=["shift"])
        return redirect("shift", posting.shift_id)
    return _show(request, card_for(request.viewer, timezone.now(), posting.number))


def _show(request: SignedIn, card: Card) -> HttpResponse:
    page = {"dated": "dated" in request.POST, "names_unit": len(request.viewer.memberships) > 1}
    return render(request, "nurse/card.html", page | {"card": card, "answering": True})
