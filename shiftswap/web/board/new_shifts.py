"""These views let a charge nurse add or post shifts that are not on the schedule yet."""

from statistics import mode
from typing import Any

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from claims.records.gaps import ToPost, post_gap
from claims.rules.filling import Filling
from claims.staff.models import Access, Unit
from claims.staff.people import staff_of
from claims.staff.qualifications import qualifications_of
from claims.swaps.commitments import warning_on_posting
from claims.swaps.new_shifts import add_shift
from claims.swaps.postings import MOST_AT_ONCE, post_unlisted_shift, post_vacancy
from claims.swaps.texts import describe
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.board.flags import flags_for
from shiftswap.web.board.vacancies import IncentiveForm
from shiftswap.web.fields import Toggles, posted
from shiftswap.web.shift_fields import (
    CHOOSE,
    HoursForm,
    KindField,
    PostingForm,
    parse_iso_date,
    parse_span,
    qualifications_field,
    reason_field,
)
from shiftswap.web.submissions import submit

BAD_COUNT = f"Enter a whole number from 1 to {MOST_AT_ONCE}."


class OpenShiftForm(PostingForm):
    count = forms.IntegerField(
        label="How many",
        initial=1,
        min_value=1,
        max_value=MOST_AT_ONCE,
        required=False,
        help_text=f"Up to {MOST_AT_ONCE}.",
        error_messages=dict.fromkeys(["invalid", "min_value", "max_value"], BAD_COUNT),
    )

    def __init__(self, data: Any, unit: Unit, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        self.fields["role"] = forms.ModelChoiceField(
            unit.roles.all(), empty_label=None, widget=Toggles
        )
        if qualifications_of(unit):
            self.fields["needs"] = qualifications_field(unit, "Required qualifications")
        # If incentives were turned off after the page loaded, a typed one is refused, not ignored.
        if Filling.of(unit.filling).incentives or self.data.get("amount"):
            self.fields.update(IncentiveForm().fields)
            label, amount = self.fields["label"], self.fields["amount"]
            label.label, amount.label = "Incentive name (optional)", "Incentive amount per shift"
            label.required = amount.required = False
        self.order_fields(["role", "day", "start", "end", "count"])

    def clean_count(self) -> int:
        return self.cleaned_data["count"] or 1

    def clean(self) -> dict[str, Any]:
        typed = super().clean()
        if typed.get("label") and typed.get("amount", 0) is None:
            self.add_error("amount", "Enter the amount, or clear the incentive's name.")
        elif typed.get("amount") is not None and typed.get("label") == "":
            typed["label"] = "Incentive"
        return typed


@for_unit(Access.CHARGE)
def new_vacancy(request: SignedIn, unit: Unit) -> HttpResponse:
    roles = unit.memberships.current().values_list("role", flat=True)
    initial = {
        "day": parse_iso_date(request.GET.get("day", "")),
        "role": mode(roles) if roles else None,
    }
    form = OpenShiftForm(posted(request), unit, initial)
    form.offer_usual_shifts(unit)

    def post() -> str:
        typed = dict(form.cleaned_data)
        post_vacancy(by=request.viewer.person, unit=unit, requires=typed.pop("needs", ()), **typed)
        return _posted_message(typed["count"])

    if form.is_valid() and submit(request, post, lambda says: says, form=form):
        return redirect("board", unit.pk)
    page = {"form": form, "unit": unit, "title": "Post an open shift", "button": "Post open shift"}
    return render(request, "board/form.html", page)


@for_unit(Access.CHARGE)
@require_POST
def gap(request: SignedIn, unit: Unit) -> HttpResponse:
    """Post a gap in one tap, and return to the page that listed it."""
    who, seen = request.POST.get("who", ""), request.POST.get("seen", "")
    if not (hours := parse_span(request.POST.get("part", ""))):
        raise Http404

    def done(shifts: ToPost) -> str:
        posted_hours = " and ".join(describe(unit, span) for span in shifts.only_for or [hours])
        return f"{_posted_message(shifts.total)} {who}, {posted_hours}."

    submit(
        request,
        lambda: post_gap(by=request.viewer.person, unit=unit, who=who, hours=hours, seen=seen),
        done,
    )
    day = parse_iso_date(request.POST.get("day", ""))
    return redirect("day", unit.pk, day) if day else redirect("board", unit.pk)


def _posted_message(count: int) -> str:
    return f"Posted {count} open shift{pluralize(count)}."


@for_unit(Access.CHARGE)
def post_for_someone(request: SignedIn, unit: Unit) -> HttpResponse:
    form = _with_holder(PostingForm(posted(request)), unit)
    charge_nurse = request.viewer.person
    form.offer_usual_shifts(unit)
    if form.is_valid() and submit(
        request,
        lambda: post_unlisted_shift(by=charge_nurse, unit=unit, **form.cleaned_data),
        f"Posted. {form.cleaned_data['holder'].name} still works the shift until someone takes it.",
        form=form,
        warning=warning_on_posting,
    ):
        return redirect("board", unit.pk)
    page = {"form": form, "unit": unit, "title": "Post a shift for someone", "button": "Post shift"}
    return render(request, "board/form.html", page)


@for_unit(Access.CHARGE)
def new_shift(request: SignedIn, unit: Unit) -> HttpResponse:
    initial = {"day": parse_iso_date(request.GET.get("day", ""))}
    form = _with_holder(HoursForm(posted(request), initial=initial), unit)
    form.fields["kind"], form.fields["reason"] = KindField(), reason_field()
    form.offer_usual_shifts(unit)

    def add() -> None:
        add_shift(by=request.viewer.person, unit=unit, **form.cleaned_data)

    if request.htmx:
        return flags_for(request, form, add)
    if form.is_valid() and submit(request, add, "Shift added.", form=form):
        return redirect("day", unit.pk, form.cleaned_data["day"])
    page = {"form": form, "unit": unit, "title": "Add a shift", "button": "Add shift"}
    return render(request, "board/form.html", page)


def _with_holder(form: HoursForm, unit: Unit) -> HoursForm:
    form.fields["holder"] = forms.ModelChoiceField(
        staff_of(unit), label="Whose shift", empty_label=CHOOSE
    )
    form.order_fields(["holder"])
    return form
