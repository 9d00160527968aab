"""These views let a nurse ask for time off, and see or withdraw each request."""

from typing import Any

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_POST

from claims.staff.formats.names import REASON_LENGTH
from claims.staff.models import Unit
from claims.time_off.actions import ask_for_days_off, why_closed, withdraw_days_off
from claims.time_off.queries import own_time_off_requests
from shiftswap.web.access import SignedIn, signed_in
from shiftswap.web.fields import Toggles, posted
from shiftswap.web.live import live_form
from shiftswap.web.shift_fields import NearDayField, parse_iso_date
from shiftswap.web.submissions import submit

ASKED = "Request sent. You keep your shifts until your scheduler approves it."


class AskForm(forms.Form):
    unit = forms.TypedChoiceField(coerce=int, widget=Toggles)
    first = NearDayField(label="First day")
    last = NearDayField(label="Last day", required=False, help_text="Leave this empty for one day.")
    note = forms.CharField(
        label="Note (optional)",
        max_length=REASON_LENGTH,
        required=False,
        help_text="Only your schedulers see it.",
    )

    def __init__(self, data: Any, units: list[Unit], **options: Any) -> None:
        super().__init__(data, **options)
        self.units = {unit.pk: unit for unit in units}
        if len(units) == 1:
            del self.fields["unit"]
        else:
            self.fields["unit"].choices = [(unit.pk, unit.name) for unit in units]  # type: ignore[attr-defined]

    @property
    def request(self) -> dict[str, Any]:
        typed = self.cleaned_data
        unit = self.units[typed.get("unit") or min(self.units)]
        return typed | {"unit": unit, "last": typed["last"] or typed["first"]}


@signed_in
@live_form
def days_off(request: SignedIn) -> HttpResponse:
    viewer, person = request.viewer, request.viewer.person
    today = viewer.today(timezone.now())
    if not (units := viewer.units_taking_time_off):
        raise Http404
    first = parse_iso_date(request.GET.get("first", ""))
    form = AskForm(posted(request), units, initial={"first": first})
    if form.is_valid() and submit(
        request, lambda: ask_for_days_off(by=person, **form.request), ASKED, form=form
    ):
        return redirect("days-off")
    closed = [why for unit in units if (why := why_closed(unit, today))]
    page = {
        "form": form if form.is_bound or len(closed) < len(units) else None,
        "closed": closed,
        "closing": [unit for unit in units if unit.days_off_close and unit.days_off_close >= today],
        "requests": own_time_off_requests(viewer, today),
    }
    return TemplateResponse(request, "nurse/days_off.html", page)


@signed_in
@require_POST
def withdraw(request: SignedIn, days_off_id: int) -> HttpResponse:
    person = request.viewer.person
    asked = get_object_or_404(
        person.days_off, pk=days_off_id, unit__in=request.viewer.units_taking_time_off
    )
    submit(request, lambda: withdraw_days_off(by=person, asked=asked), "Request withdrawn.")
    return redirect("days-off")
