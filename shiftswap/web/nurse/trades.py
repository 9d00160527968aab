"""Finding a trade, proposing it, and answering one."""

from django import forms
from django.db.models import Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from claims.rules.policy import Level
from claims.staff.models import Person
from claims.swaps.judging import Judge, member_of
from claims.swaps.models import Posting, Trade
from claims.swaps.trades.actions import accept_trade, decline_trade, propose_trade
from claims.swaps.trades.listing import outcome_of_trade
from claims.swaps.trades.matchmaking import Trades, why_approval
from shiftswap.web.access import SignedIn, signed_in
from shiftswap.web.live import live
from shiftswap.web.nurse.open_shifts import outcome_of
from shiftswap.web.nurse.shift import visible_shift
from shiftswap.web.shift_fields import date_in
from shiftswap.web.submissions import submit

FIRST_SHOWN, MOST_SHOWN, MOST_DAYS = 5, 25, 31


class ProposalForm(forms.Form):
    mine = forms.IntegerField()
    theirs = forms.IntegerField()
    asked = forms.ModelChoiceField(Person.objects.all())
    mine_seen = forms.CharField(required=False)
    theirs_seen = forms.CharField(required=False)


@signed_in
@require_safe
def find(request: SignedIn, shift_id: int) -> HttpResponse:
    """For her own shift, colleagues' shifts; for a colleague's, her own."""
    shift, now = visible_shift(request, shift_id), timezone.now()
    me = request.viewer.memberships.get(shift.unit_id)
    if not me or not shift.holder or shift.cancelled_at or shift.starts_at <= now:
        return redirect("shift", shift.pk)
    is_hers = shift.holder == me.person
    trades = (Trades.for_her_shift if is_hers else Trades.for_a_colleagues)(me, shift, now)
    colleagues = {str(one.her.person_id): one.her.person for one in trades.pairings}
    colleague = colleagues.get(request.GET.get("with", ""))
    days = sorted({*filter(None, map(date_in, request.GET.getlist("day")[:MOST_DAYS]))})
    among = [
        one
        for one in trades.pairings
        if colleague in (None, one.her.person) and (not days or trades.day_of(one) in days)
    ]
    count = MOST_SHOWN if "more" in request.GET else FIRST_SHOWN
    matches = trades.best(count + 1, among)
    page = {
        "shift": shift,
        "unit": shift.unit,
        "is_hers": is_hers,
        "is_posted": Posting.with_trades.live().filter(shift=shift).exists(),
        "matches": matches[:count],
        "has_more": len(matches) > count == FIRST_SHOWN,
        "days": sorted({*map(trades.day_of, trades.pairings), *days}),
        "chosen_days": days,
        "colleagues": sorted(colleagues.values(), key=str),
        "colleague": colleague,
        "is_narrowed": bool(days or colleague),
    }
    return render(request, "nurse/find_trade.html", page)


@signed_in
@require_POST
def propose(request: SignedIn) -> HttpResponse:
    form = ProposalForm(request.POST)
    if not form.is_valid():
        raise Http404
    mine, theirs = (visible_shift(request, form.cleaned_data[name]) for name in ("mine", "theirs"))
    me, asked = request.viewer.person, form.cleaned_data["asked"]
    seen = form.cleaned_data["mine_seen"], form.cleaned_data["theirs_seen"]
    submit(
        request,
        lambda: propose_trade(by=me, mine=mine, theirs=theirs, asked=asked, seen=seen),
        lambda trade: f"Offered to {trade.asked.name}. Nothing moves until it is accepted.",
    )
    return redirect("shift", mine.pk)


@signed_in
@live
def trade(request: SignedIn, trade_id: int) -> TemplateResponse:
    trade, now = _her_trade(request, trade_id), timezone.now()
    me = request.viewer.memberships[trade.mine.unit_id]
    is_asked = trade.asked == me.person
    gives, gets = (trade.theirs, trade.mine) if is_asked else (trade.mine, trade.theirs)
    other = trade.proposer if is_asked else trade.asked
    page = {"trade": trade, "unit": me.unit, "gives": gives, "gets": gets, "other": other}
    if trade.status != Trade.Status.PROPOSED or min(gives.starts_at, gets.starts_at) <= now:
        return TemplateResponse(
            request, "nurse/trade.html", page | {"outcome": outcome_of_trade(trade)}
        )
    her = member_of(me.unit, other.pk)
    judge = Judge([me, her], [gives, gets], claimed_at=now)
    for_me, for_her = judge.each_side(me, gives, her, gets)
    whole = max(for_me.level, for_her.level)
    verdicts = {
        "verdict": for_me,
        "her_reasons": [
            one
            for one in why_approval(for_me, for_her, other.name)
            if one not in for_me.flagged_for
        ],
        "needs_review": whole == Level.REVIEW,
        "can_accept": is_asked and whole < Level.NOT_ALLOWED,
        "is_asked": is_asked,
    }
    return TemplateResponse(request, "nurse/trade.html", page | verdicts)


@signed_in
@require_POST
def accept(request: SignedIn, trade_id: int) -> HttpResponse:
    trade = _her_trade(request, trade_id)
    submit(request, lambda: accept_trade(by=request.viewer.person, trade=trade), outcome_of)
    return redirect("shift", trade.mine_id)


@signed_in
@require_POST
def decline(request: SignedIn, trade_id: int) -> HttpResponse:
    trade, done = _her_trade(request, trade_id), "That trade is off. Nothing has moved."
    submit(request, lambda: decline_trade(by=request.viewer.person, trade=trade), done)
    return redirect("open")


def _her_trade(request: SignedIn, trade_id: int) -> Trade:
    me, units = request.viewer.person, list(request.viewer.memberships)
    hers = Trade.objects.with_details().filter(Q(proposer=me) | Q(asked=me), mine__unit__in=units)
    return get_object_or_404(hers, pk=trade_id)
