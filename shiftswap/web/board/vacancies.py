"""These views help fill an open shift.

They log calls, set an incentive, widen the audience, and show the record of all that was done.
"""

from collections.abc import Callable
from functools import wraps
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from claims.records.vacancy_record import record_of, summarize, write_record
from claims.staff.changes import not_yours
from claims.staff.formats.local_time import Span
from claims.staff.models import Access, Person
from claims.swaps.assignments import assign_shift
from claims.swaps.filling.call_log import log_call
from claims.swaps.filling.vacancies import set_incentive, widen
from claims.swaps.models import LABEL_LENGTH, Posting, RecordLine
from claims.swaps.moves.on_flag import dry_run_refusal
from shiftswap.web.access import SignedIn, View, signed_in
from shiftswap.web.downloads import csv_download
from shiftswap.web.fields import posted
from shiftswap.web.shift_fields import span_value
from shiftswap.web.submissions import submit


class CallForm(forms.Form):
    person = forms.ModelChoiceField(Person.objects.all())
    outcome = forms.TypedChoiceField(
        choices=[(outcome, outcome) for outcome in RecordLine.CALLS], coerce=RecordLine.What
    )
    seen = forms.CharField(required=False)


class IncentiveForm(forms.Form):
    label = forms.CharField(
        label="Name", max_length=LABEL_LENGTH, help_text="For example, Critical shift."
    )
    amount = forms.DecimalField(
        decimal_places=2,
        error_messages={"max_decimal_places": "Use at most two decimal places."},
        help_text=(
            "For the whole shift. Part of the shift earns part of the amount. You can raise "
            "it later, but not lower it."
        ),
    )


def for_posting(view: Callable[[SignedIn, Posting], HttpResponse]) -> View:
    @signed_in
    @wraps(view)
    def guarded(request: SignedIn, number: int) -> HttpResponse:
        postings = Posting.objects.with_details().filter(
            unit__in=list(request.viewer.accessible_units)
        )
        posting = get_object_or_404(postings, pk=number)
        if not request.viewer.has(Access.CHARGE, posting.unit_id):
            raise not_yours(posting.unit, Access.CHARGE)
        request.unit = posting.unit
        return view(request, posting)

    vars(guarded)["access_rule"] = Access.CHARGE
    return guarded


@for_posting
@require_POST
def call(request: SignedIn, posting: Posting) -> HttpResponse:
    if not (form := CallForm(request.POST)).is_valid():
        raise Http404
    charge_nurse, typed = request.viewer.person, form.cleaned_data
    person, outcome, seen = typed["person"], typed["outcome"], typed["seen"]

    def log() -> None:
        log_call(by=charge_nurse, posting=posting, person=person, outcome=outcome)

    def assign() -> None:
        assign_shift(
            by=charge_nurse, shift=posting.shift, to=person, part=Span.of(posting), seen=seen
        )

    def accept() -> None:
        log()
        assign()

    if outcome != RecordLine.What.ACCEPTED:
        submit(request, log, f"{person.name}: {outcome}.")
        return redirect(f"{reverse('shift', args=[posting.shift_id])}#call-{person.pk}")
    if not (objection := dry_run_refusal(assign)):
        submit(request, accept, f"{person.name} accepted, and now works this shift.")
    elif submit(request, log):
        messages.warning(request, f"{person.name} accepted, but is not assigned yet. {objection}")
        query = {"to": person.pk, "part": span_value(posting) if posting.is_part else ""}
        return redirect(f"{reverse('assign', args=[posting.shift_id])}?{urlencode(query)}")
    return redirect("shift", posting.shift_id)


@for_posting
def incentive(request: SignedIn, posting: Posting) -> HttpResponse:
    initial = {"label": posting.incentive_label, "amount": posting.incentive_amount or None}
    form, charge_nurse = IncentiveForm(posted(request), initial=initial), request.viewer.person
    if form.is_valid() and submit(
        request,
        lambda: set_incentive(by=charge_nurse, posting=posting, **form.cleaned_data),
        "Incentive saved.",
        form=form,
    ):
        return redirect("shift", posting.shift_id)
    page = {
        "form": form,
        "shift": posting.shift,
        "title": "Raise the incentive" if posting.incentive_amount else "Add an incentive",
        "lead": (
            "Whoever takes this shift gets the incentive. It also applies to identical open shifts."
        ),
        "button": "Save and send offers",
    }
    return render(request, "board/shift_form.html", page)


@for_posting
@require_POST
def widen_now(request: SignedIn, posting: Posting) -> HttpResponse:
    done = "This shift is now offered outside the unit."
    submit(request, lambda: widen(by=request.viewer.person, posting=posting), done)
    return redirect("shift", posting.shift_id)


@for_posting
@require_safe
def record(request: SignedIn, posting: Posting) -> HttpResponse:
    page: dict[str, object] = {"posting": posting, "shift": posting.shift, "unit": posting.unit}
    entries = record_of(posting)
    page |= {"entries": entries, "summary": summarize(posting, entries, timezone.now())}
    return render(request, "board/record.html", page)


@for_posting
@require_safe
def record_csv(request: SignedIn, posting: Posting) -> HttpResponse:
    response = csv_download(f"record-{posting.number}.csv")
    write_record(posting, response)
    return response
