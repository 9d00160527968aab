"""These views find, propose, accept and decline trades."""

from django import forms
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
from shiftswap.web.nurse.open_shifts import outcome_message
from shiftswap.web.nurse.shift import visible_shift
from shiftswap.web.shift_fields import parse_iso_date
from shiftswap.web.submissions import submit

FIRST_SHOWN, MAX_SHOWN, MAX_DAYS = 5, 25, 31


class ProposalForm(forms.Form):
    mine = forms.IntegerField()
    theirs = forms.IntegerField()
    asked = forms.ModelChoiceField(Person.objects.all())
    mine_seen = forms.CharField(required=False)
    theirs_seen = forms.CharField(required=False)


@signed_in
@require_safe
def find(request: SignedIn, shift_id: int) -> HttpResponse:
    """List the possible trades for a shift.

    For the viewer's own shift, these are colleagues' shifts. For a colleague's shift, they are the
    viewer's.
    """
    shift, now = visible_shift(request, shift_id), timezone.now()
    member = request.viewer.memberships.get(shift.unit_id)
    if not member or not shift.holder or shift.cancelled_at or shift.starts_at <= now:
        return redirect("shift", shift.pk)
    is_holder = shift.holder == member.person
    trades = (Trades.for_own_shift if is_holder else Trades.for_colleague_shift)(member, shift, now)
    colleagues = {
        str(pairing.colleague.person_id): pairing.colleague.person for pairing in trades.pairings
    }
    colleague = colleagues.get(request.GET.get("with", ""))
    days = sorted({*filter(None, map(parse_iso_date, request.GET.getlist("day")[:MAX_DAYS]))})
    pairings = [
        pairing
        for pairing in trades.pairings
        if colleague in (None, pairing.colleague.person)
        and (not days or trades.day_of(pairing) in days)
    ]
    count = MAX_SHOWN if "more" in request.GET else FIRST_SHOWN
    matches = trades.best(count + 1, pairings)
    page = {
        "shift": shift,
        "unit": shift.unit,
        "is_holder": is_holder,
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
    own_shift, wanted_shift = (
        visible_shift(request, form.cleaned_data[name]) for name in ("mine", "theirs")
    )
    person, asked = request.viewer.person, form.cleaned_data["asked"]
    seen = form.cleaned_data["mine_seen"], form.cleaned_data["theirs_seen"]
    submit(
        request,
        lambda: propose_trade(
            by=person, mine=own_shift, theirs=wanted_shift, asked=asked, seen=seen
        ),
        lambda trade: f"Trade offer sent to {trade.asked.name}.",
    )
    return redirect("shift", own_shift.pk)


@signed_in
@live
def trade(request: SignedIn, trade_id: int) -> TemplateResponse:
    trade, now = _own_trade_or_404(request, trade_id), timezone.now()
    member = request.viewer.memberships[trade.mine.unit_id]
    is_asked = trade.asked == member.person
    gives, gets = (trade.theirs, trade.mine) if is_asked else (trade.mine, trade.theirs)
    other = trade.proposer if is_asked else trade.asked
    page = {"trade": trade, "unit": member.unit, "gives": gives, "gets": gets, "other": other}
    if trade.status != Trade.Status.PROPOSED or min(gives.starts_at, gets.starts_at) <= now:
        return TemplateResponse(
            request, "nurse/trade.html", page | {"outcome": outcome_of_trade(trade)}
        )
    colleague = member_of(member.unit, other.pk)
    judge = Judge([member, colleague], [gives, gets], claimed_at=now)
    own_verdict, colleague_verdict = judge.judge_each_side(member, gives, colleague, gets)
    overall_level = max(own_verdict.level, colleague_verdict.level)
    verdicts = {
        "verdict": own_verdict,
        "other_reasons": [
            reason
            for reason in why_approval(own_verdict, colleague_verdict, other.name)
            if reason not in own_verdict.flagged_for
        ],
        "needs_review": overall_level == Level.REVIEW,
        "can_accept": is_asked and overall_level < Level.NOT_ALLOWED,
        "is_asked": is_asked,
    }
    return TemplateResponse(request, "nurse/trade.html", page | verdicts)


@signed_in
@require_POST
def accept(request: SignedIn, trade_id: int) -> HttpResponse:
    trade = _own_trade_or_404(request, trade_id)
    submit(request, lambda: accept_trade(by=request.viewer.person, trade=trade), outcome_message)
    return redirect("shift", trade.mine_id)


@signed_in
@require_POST
def decline(request: SignedIn, trade_id: int) -> HttpResponse:
    trade = _own_trade_or_404(request, trade_id)
    ended = "withdrawn" if trade.proposer_id == request.viewer.person.pk else "declined"
    done = f"Trade offer {ended}. You both keep your own shifts."
    submit(request, lambda: decline_trade(by=request.viewer.person, trade=trade), done)
    return redirect("mine" if "from_my_shifts" in request.POST else "open")


def _own_trade_or_404(request: SignedIn, trade_id: int) -> Trade:
    person, units = request.viewer.person, list(request.viewer.memberships)
    own_trades = Trade.objects.involving(person).with_details().filter(mine__unit__in=units)
    return get_object_or_404(own_trades, pk=trade_id)
