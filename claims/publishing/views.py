"""The scheduler's home page, and her files going in and out."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.http import content_disposition_header

from claims.publishing.importing import import_roster
from shiftswap.roster.export import write_roster
from shiftswap.roster.reading.table import read_file
from shiftswap.roster.staff_import import import_staff
from shiftswap.staff.access import SignedIn, for_unit
from shiftswap.staff.forms import posted
from shiftswap.staff.models import Access, Unit
from shiftswap.staff.submissions import submit


class FileForm(forms.Form):
    file = forms.FileField(label="CSV file", required=False)
    pasted = forms.CharField(
        label="Or type or paste the rows, headings first",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 5, "spellcheck": "false"}),
    )

    def clean(self) -> dict[str, Any]:
        if bool(self.cleaned_data.get("file")) == bool(self.cleaned_data.get("pasted", "").strip()):
            raise forms.ValidationError("Choose a file or paste rows: one of the two.")
        return self.cleaned_data

    def text(self) -> str:
        file = self.cleaned_data["file"]
        return read_file(file) if file else str(self.cleaned_data["pasted"])


class RosterForm(FileForm):
    add_people = forms.BooleanField(
        label="Add people who are not on the staff list", required=False
    )


@for_unit(Access.SCHEDULER)
def manage(request: SignedIn, unit: Unit) -> HttpResponse:
    members = unit.memberships.current()
    coming = unit.shifts.standing().filter(ends_at__gt=timezone.now())
    page = {
        "unit": unit,
        "units": request.viewer.units(Access.SCHEDULER),
        "people": members.count(),
        "signed_in": members.filter(person__last_login__isnull=False).count(),
        "shifts": coming.count(),
        "last_shift": coming.order_by("starts_at").last(),
    }
    return render(request, "manage/home.html", page)


@for_unit(Access.SCHEDULER)
def upload_staff(request: SignedIn, unit: Unit) -> HttpResponse:
    form = FileForm(posted(request), request.FILES or None)
    me = request.viewer.person
    if _loaded(request, form, lambda: import_staff(by=me, unit=unit, text=form.text())):
        return redirect("manage", unit.pk)
    return render(request, "manage/upload_staff.html", {"unit": unit, "form": form})


@for_unit(Access.SCHEDULER)
def upload_roster(request: SignedIn, unit: Unit) -> HttpResponse:
    form = RosterForm(posted(request), request.FILES or None)

    def load() -> object:
        add_people = form.cleaned_data["add_people"]
        return import_roster(
            by=request.viewer.person, unit=unit, text=form.text(), add_people=add_people
        )

    if _loaded(request, form, load):
        return redirect("manage", unit.pk)
    return render(request, "manage/upload_roster.html", {"unit": unit, "form": form})


@for_unit(Access.CHARGE)
def download_roster(request: SignedIn, unit: Unit) -> HttpResponse:
    response = HttpResponse(content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = str(content_disposition_header(True, "roster.csv"))
    write_roster(unit, response)
    return response


def _loaded(request: SignedIn, form: FileForm, load: Callable[[], object]) -> bool:
    return form.is_valid() and submit(
        request, lambda: messages.success(request, str(load())), form=form
    )
