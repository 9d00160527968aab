"""These views show the hours sheet and the report for any dates, and export them."""

from datetime import date
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from claims.records.hours_sheet import hours_sheet, write_hours
from claims.records.periods import Period
from claims.records.report import Report, last_eight_weeks
from claims.rules.policy import Policy
from claims.staff.models import Access, Unit
from claims.staff.refusals import Refusal
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.downloads import csv_download
from shiftswap.web.shift_fields import NearDayField

HEADINGS = {
    "floor": "Floor",
    "overtime": "Overtime",
    "picked_up": "Picked up",
    "sick": "Sick",
    "orientation": "Orientation",
    "class": "Class",
    "on_call": "On call",
    "low_census": "Low census",
    "time_off_days": "Days off",
    "incentives": "Incentives",
}
ALWAYS_SHOWN = {"floor", "overtime"}


class PeriodForm(forms.Form):
    """Once this form is valid, `period` has the dates that were asked for, or else the default."""

    def __init__(self, request: SignedIn, unit: Unit, default: Period) -> None:
        is_typed = request.GET.get("from") or request.GET.get("to")
        super().__init__(request.GET if is_typed else {"from": default.first, "to": default.last})
        self.unit, self.period = unit, default
        self.fields["from"] = NearDayField(label="First day", required=False)
        self.fields["to"] = NearDayField(label="Last day", required=False)

    def clean(self) -> dict[str, Any]:
        typed = self.cleaned_data
        if not self.errors:
            try:
                self.period = Period.asked_for(
                    self.unit, typed["from"], typed["to"], timezone.now()
                )
            except Refusal as refusal:
                raise forms.ValidationError(str(refusal)) from None
        return typed


@for_unit(Access.CHARGE, or_viewing=True)
@require_safe
def hours(request: SignedIn, unit: Unit, as_csv: bool = False) -> HttpResponse:
    form = PeriodForm(request, unit, Period.pay_period(unit, _today(unit)))
    page, with_reasons = _page(unit, form), request.viewer.has(Access.CHARGE, unit.pk)
    if not form.is_valid():
        return render(request, "board/hours.html", page, status=400 if as_csv else 200)
    if as_csv:
        response = csv_download("hours-{}-to-{}.csv".format(*form.period))
        write_hours(unit, form.period, response, with_reasons=with_reasons)
        return response
    rows = hours_sheet(unit, form.period, with_reasons=with_reasons)
    figures = [row.totals.figures for row in rows]
    totals = {name: sum(own[name] for own in figures) for name in HEADINGS}
    shown = [name for name, total in totals.items() if total or name in ALWAYS_SHOWN]
    page |= {
        "headings": [HEADINGS[name] for name in shown],
        "rows": [
            (row.member, [own[name] for name in shown])
            for row, own in zip(rows, figures, strict=True)
        ],
        "totals": [totals[name] for name in shown],
        "is_missing_reasons": not with_reasons,
        "break_minutes": Policy.of(unit.rules).unpaid_break_minutes,
    }
    return render(request, "board/hours.html", page)


@for_unit(Access.CHARGE, or_viewing=True)
@require_safe
def report(request: SignedIn, unit: Unit, as_csv: bool = False) -> HttpResponse:
    form = PeriodForm(request, unit, last_eight_weeks(_today(unit)))
    page, with_reasons = _page(unit, form), request.viewer.has(Access.CHARGE, unit.pk)
    if not form.is_valid():
        return render(request, "board/report.html", page, status=400 if as_csv else 200)
    found = Report(unit, form.period, timezone.now(), with_reasons)
    if as_csv:
        response = csv_download("report-{}-to-{}.csv".format(*form.period))
        found.write(response)
        return response
    return render(request, "board/report.html", page | {"report": found})


def _page(unit: Unit, form: PeriodForm) -> dict[str, Any]:
    return {
        "unit": unit,
        "form": form,
        "period": form.period if form.is_valid() else None,
        "pay_period": Period.pay_period(unit, _today(unit)),
    }


def _today(unit: Unit) -> date:
    return unit.clock.date_of(timezone.now())
