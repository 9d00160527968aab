"""These views post a shift, edit its note, and correct or remove a nurse's own entry."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from claims.staff.changes import not_yours
from claims.staff.models import Access
from claims.staff.people import staff_of
from claims.swaps.commitments import warning_on_posting
from claims.swaps.models import Posting
from claims.swaps.postings import (
    correct_own_entry,
    edit_note,
    post_shift,
    post_unlisted_shift,
    remove_own_entry,
)
from claims.swaps.texts import describe
from shiftswap.web.access import SignedIn, signed_in
from shiftswap.web.fields import Toggles, hidden_field, posted
from shiftswap.web.nurse.shift import visible_shift
from shiftswap.web.shift_fields import (
    HoursForm,
    PartField,
    PostingForm,
    initial_hours,
    note_field,
    refresh_seen_state,
)
from shiftswap.web.submissions import submit

NO_LONGER_POSTED = (
    "The hours that you posted are not in the corrected shift, so they are no longer posted."
)
POSTED = "Done. Your coworkers can see it now."


@signed_in
@require_POST
def post(request: SignedIn, shift_id: int) -> HttpResponse:
    shift, person = visible_shift(request, shift_id), request.viewer.person
    note, wants_trade = request.POST.get("note", ""), "wants_trade" in request.POST
    seen = request.POST.get("seen", "")
    submit(
        request,
        lambda: post_shift(by=person, shift=shift, note=note, wants_trade=wants_trade, seen=seen),
        POSTED,
        warning=warning_on_posting,
    )
    return redirect("shift", shift.pk)


@signed_in
def post_with_options(request: SignedIn, shift_id: int) -> HttpResponse:
    shift, person = visible_shift(request, shift_id), request.viewer.person
    roles = [shift.role.name, *shift.role.covered_by]
    peers = shift.unit.memberships.filter(role__name__in=roles).exclude(person=shift.holder)
    form = forms.Form(posted(request), initial={"seen": shift.state})
    form.fields["seen"] = hidden_field()
    form.fields["part"] = PartField(shift, label="Which hours")
    form.fields["note"] = note_field()
    form.fields["only_to"] = forms.ModelMultipleChoiceField(
        staff_of(shift.unit).filter(pk__in=peers.values("person")),
        label="Only the people you check will see it",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    if form.is_valid() and submit(
        request,
        lambda: post_shift(by=person, shift=shift, **form.cleaned_data),
        lambda posting: (
            "Done. Only the people you chose can see it." if posting.offered_to else POSTED
        ),
        form=form,
        warning=warning_on_posting,
    ):
        return redirect("shift", shift.pk)
    refresh_seen_state(form, shift)
    page = {"form": form, "shift": shift, "unit": shift.unit}
    return render(request, "nurse/post_options.html", page)


@signed_in
def note(request: SignedIn, number: int) -> HttpResponse:
    viewer = request.viewer
    postings = Posting.objects.with_details().filter(unit__in=list(viewer.accessible_units))
    posting = get_object_or_404(postings, pk=number)
    if posting.giver != viewer.person and not viewer.has(Access.CHARGE, posting.unit_id):
        raise not_yours(posting.unit, Access.CHARGE)
    request.unit = posting.unit
    form = forms.Form(posted(request), initial={"note": posting.note})
    form.fields["note"] = note_field()
    if form.is_valid() and submit(
        request,
        lambda: edit_note(by=viewer.person, posting=posting, **form.cleaned_data),
        "Note saved." if form.cleaned_data["note"] else "Note removed.",
        form=form,
    ):
        return redirect("shift", posting.shift_id)
    page = {
        "form": form,
        "shift": posting.shift,
        "title": "Edit note" if posting.note else "Add a note",
        "lead": describe(posting.unit, posting),
        "button": "Save note",
    }
    return render(request, "board/shift_form.html", page)


@signed_in
def post_unlisted(request: SignedIn) -> HttpResponse:
    person, units = request.viewer.person, {unit.pk: unit for unit in request.viewer.own_units}
    form = PostingForm(posted(request))
    form.offer_usual_shifts(request.viewer.own_units[0])
    if len(units) > 1:
        choices = [(unit.pk, unit.name) for unit in units.values()]
        form.fields["unit"] = forms.TypedChoiceField(choices=choices, coerce=int, widget=Toggles)
    if form.is_valid():
        typed = dict(form.cleaned_data)
        unit = units[typed.pop("unit", min(units))]
        if submit(
            request,
            lambda: post_unlisted_shift(by=person, unit=unit, holder=person, **typed),
            POSTED,
            form=form,
            warning=warning_on_posting,
        ):
            return redirect("mine")
    page = {"form": form, "title": "Post a shift that is not listed", "button": "Post shift"}
    return render(request, "nurse/form.html", page)


@signed_in
@require_POST
def remove(request: SignedIn, shift_id: int) -> HttpResponse:
    shift, person = visible_shift(request, shift_id), request.viewer.person
    seen = request.POST.get("seen", "")
    submit(request, lambda: remove_own_entry(by=person, shift=shift, seen=seen), "Shift removed.")
    return redirect("mine")


@signed_in
def correct(request: SignedIn, shift_id: int) -> HttpResponse:
    shift, person = visible_shift(request, shift_id), request.viewer.person
    form = HoursForm(posted(request), initial=initial_hours(shift))
    form.fields["seen"] = hidden_field()
    if form.is_valid() and submit(
        request,
        lambda: correct_own_entry(by=person, shift=shift, **form.cleaned_data),
        "Corrected.",
        form=form,
        warning=lambda unposted: NO_LONGER_POSTED * unposted,
    ):
        return redirect("shift", shift.pk)
    refresh_seen_state(form, shift)
    page = {"form": form, "title": "Correct this shift", "lead": describe(shift.unit, shift)}
    return render(request, "nurse/form.html", page | {"button": "Save"})
