"""These views let a charge nurse add or post shifts that are not on the schedule yet."""

from statistics import mode

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render

from claims.staff.models import Access, Unit
from claims.staff.people import staff_of
from claims.staff.qualifications import qualifications_of
from claims.swaps.new_shifts import add_shift
from claims.swaps.postings import post_unlisted_shift, post_vacancy
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.board.flags import flags_for
from shiftswap.web.fields import posted
from shiftswap.web.shift_fields import (
    CHOOSE,
    HoursForm,
    PostingForm,
    parse_iso_date,
    qualifications_field,
    reason_field,
)
from shiftswap.web.submissions import submit


@for_unit(Access.CHARGE)
def new_vacancy(request: SignedIn, unit: Unit) -> HttpResponse:
    roles = unit.memberships.current().values_list("role", flat=True)
    initial = {
        "day": parse_iso_date(request.GET.get("day", "")),
        "role": mode(roles) if roles else None,
    }
    form = PostingForm(posted(request), initial=initial)
    form.fields["role"] = forms.ModelChoiceField(unit.roles.all(), empty_label=None)
    if qualifications_of(unit):
        form.fields["needs"] = qualifications_field(unit, "Whoever takes it must hold")
    form.order_fields(["role"])

    def post() -> None:
        typed = dict(form.cleaned_data)
        post_vacancy(by=request.viewer.person, unit=unit, requires=typed.pop("needs", ()), **typed)

    if form.is_valid() and submit(request, post, "Posted.", form=form):
        return redirect("board", unit.pk)
    page = {"form": form, "unit": unit, "title": "Post a vacancy", "button": "Post vacancy"}
    return render(request, "board/form.html", page)


@for_unit(Access.CHARGE)
def post_for_someone(request: SignedIn, unit: Unit) -> HttpResponse:
    form = _with_holder(PostingForm(posted(request)), unit)
    charge_nurse = request.viewer.person
    if form.is_valid() and submit(
        request,
        lambda: post_unlisted_shift(by=charge_nurse, unit=unit, **form.cleaned_data),
        f"Posted. It is still {form.cleaned_data['holder'].name}'s until someone takes it.",
        form=form,
    ):
        return redirect("board", unit.pk)
    page = {"form": form, "unit": unit, "title": "Post for someone", "button": "Post shift"}
    return render(request, "board/form.html", page)


@for_unit(Access.CHARGE)
def new_shift(request: SignedIn, unit: Unit) -> HttpResponse:
    initial = {"day": parse_iso_date(request.GET.get("day", ""))}
    form = _with_holder(HoursForm(posted(request), initial=initial), unit)
    form.fields["reason"] = reason_field()

    def add() -> None:
        add_shift(by=request.viewer.person, unit=unit, **form.cleaned_data)

    if request.htmx:
        return flags_for(request, form, add)
    if form.is_valid() and submit(request, add, "Added.", form=form):
        return redirect("day", unit.pk, form.cleaned_data["day"])
    page = {"form": form, "unit": unit, "title": "Add a shift", "button": "Add shift"}
    return render(request, "board/form.html", page)


def _with_holder(form: HoursForm, unit: Unit) -> HoursForm:
    form.fields["holder"] = forms.ModelChoiceField(
        staff_of(unit), label="Whose shift", empty_label=CHOOSE
    )
    form.order_fields(["holder"])
    return form
