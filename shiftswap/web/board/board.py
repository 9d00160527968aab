"""The board shows who is coming in, where the unit is short, and what needs attention."""

from datetime import timedelta

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_POST

from claims.floating.float_list import away_from_or_to
from claims.records.attention import Attention, gaps_in
from claims.records.call_list import Request
from claims.records.coverage import DAYS_SHOWN, Coverage
from claims.records.crew_panels import panels_to_change
from claims.records.gaps import Gaps
from claims.records.history import CHANGES_SHOWN, latest_changes
from claims.records.noticeboard import on_offer, texts_off
from claims.records.staffing import working_day
from claims.rules.filling import Filling
from claims.staff.models import Access, Unit
from claims.staff.texting import names_at
from claims.texting.failed_texts import mark_followed_up, resend_text
from claims.texting.failovers import follow_up_forgotten_texts
from notifications.carrier.flow import flow_at
from notifications.channels.sms.optouts import stopped_among
from notifications.follow_up import is_worth_resending
from notifications.questions import texts_of
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.live import live
from shiftswap.web.shift_fields import date_or_404, parse_iso_date
from shiftswap.web.submissions import submit

GAPS_SHOWN = 6


@for_unit(Access.CHARGE)
@live
def board(request: SignedIn, unit: Unit) -> TemplateResponse:
    now = timezone.now()
    today = working_day(unit.clock, now)
    first_day = parse_iso_date(request.GET.get("from", "")) or today
    current = Coverage(unit, now, today)
    shown = current if first_day == today else Coverage(unit, now, first_day)
    attention = Attention([unit], now)
    approvals, uncovered = attention.approvals(), attention.uncovered()
    undelivered, gaps = attention.undelivered(), gaps_in(current)
    locked_out, forgotten = attention.locked_out(), attention.forgotten()
    arrivals, unread = attention.arrivals(), attention.unread()
    changes = latest_changes(unit, now)
    names = names_at({text.recipient for text in undelivered}, unit) if undelivered else {}
    stopped = stopped_among(text.recipient for text in undelivered)
    gaps_now = Gaps(current)
    gaps_ahead = gaps_now if shown is current else Gaps(shown)
    on_now, *up_next = panels_to_change(gaps_now, [current.on_now, *current.up_next], arrivals)
    later_gaps = [gap for gap in shown.gaps if gap not in gaps]
    page = {
        "unit": unit,
        **vars(flow_at(now, scope=unit.scope)),
        "call_offs": arrivals.waiting,
        "unread": unread,
        "approvals": Request.all_of(unit, approvals, arrivals.waiting),
        "now": now,
        "pressing": [shift for shift in uncovered if attention.is_pressing(shift)],
        "uncovered": [shift for shift in uncovered if not attention.is_pressing(shift)],
        "flags": [
            (
                text,
                names[text.recipient],
                is_worth_resending(text, now) and text.recipient not in stopped,
            )
            for text in undelivered
        ],
        "locked_out": locked_out,
        "forgotten": forgotten,
        "last_forgotten": max((text.pk for text in forgotten), default=0),
        "away": away_from_or_to(unit.pk, now),
        "has_low_census": Filling.of(unit.filling).low_census,
        "texts_off": texts_off(unit),
        "gaps_now": gaps_now.cards(gaps),
        "later_gaps": gaps_ahead.cards(later_gaps[:GAPS_SHOWN]),
        "more_gaps": len(later_gaps[GAPS_SHOWN:]),
        "on_now": on_now,
        "up_next": up_next,
        "coverage": shown,
        "grid": [(day, tuple(crew.figures for crew in crews)) for day, crews in shown.grid],
        "postings": on_offer(unit.pk, now),
        "changes": changes[:CHANGES_SHOWN],
        "has_more_changes": len(changes) > CHANGES_SHOWN,
        "today": today,
        "earlier": first_day - timedelta(days=DAYS_SHOWN),
        "later": first_day + timedelta(days=DAYS_SHOWN),
        "can_manage": request.viewer.has(Access.SCHEDULER, unit.pk),
        "board_count": len(
            [
                *arrivals.waiting,
                *unread,
                *approvals,
                *uncovered,
                *undelivered,
                *gaps,
                *locked_out,
                *forgotten[:1],
            ]
        ),
    }
    return TemplateResponse(request, "board/board.html", page)


@for_unit(Access.CHARGE)
@live
def day(request: SignedIn, unit: Unit, iso_date: str) -> TemplateResponse:
    shown, now = date_or_404(iso_date), timezone.now()
    coverage = Coverage(unit, now, shown, days=1)
    gaps = Gaps(coverage)
    attention = Attention([unit], now)
    panels = panels_to_change(gaps, list(coverage.crews.values()), attention.arrivals())
    page = {
        "unit": unit,
        "now": now,
        "gaps": gaps.cards(coverage.gaps_on(shown)),
        "shown": shown,
        "earlier": shown - timedelta(days=1),
        "later": shown + timedelta(days=1),
        "crews": list(zip(coverage.crews, panels, strict=True)),
    }
    return TemplateResponse(request, "board/day.html", page)


@for_unit(Access.CHARGE)
@require_POST
def resend(request: SignedIn, unit: Unit, message_id: int) -> HttpResponse:
    text = get_object_or_404(texts_of(unit.scope), pk=message_id)
    charge_nurse = request.viewer.person
    submit(
        request,
        lambda: resend_text(by=charge_nurse, unit=unit, message_id=text.pk),
        "The text is being sent again.",
    )
    return redirect("board", unit.pk)


@for_unit(Access.CHARGE)
@require_POST
def followed_up(request: SignedIn, unit: Unit, message_id: int) -> HttpResponse:
    text = get_object_or_404(texts_of(unit.scope), pk=message_id)
    charge_nurse = request.viewer.person
    submit(
        request,
        lambda: mark_followed_up(by=charge_nurse, unit=unit, message_id=text.pk),
        "Marked as followed up.",
    )
    return redirect("board", unit.pk)


class ForgottenTextsForm(forms.Form):
    through = forms.IntegerField(min_value=1, max_value=2**62)


@for_unit(Access.CHARGE)
@require_POST
def forgotten_texts_done(request: SignedIn, unit: Unit) -> HttpResponse:
    form, charge_nurse = ForgottenTextsForm(request.POST), request.viewer.person
    if form.is_valid():
        submit(
            request,
            lambda: follow_up_forgotten_texts(by=charge_nurse, unit=unit, **form.cleaned_data),
            "Marked as followed up.",
        )
    return redirect("board", unit.pk)
