from itertools import chain

from django import forms
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from claims.hospital.audit_search import as_csv, search_audit
from claims.staff.audit import AuditEntry, Topic
from claims.staff.models import Access
from shiftswap.web.access import SignedIn, for_the_house
from shiftswap.web.downloads import BYTE_ORDER_MARK, CSV, attachment_headers
from shiftswap.web.shift_fields import NearDayField

PAGE_SIZE = 50


class SearchForm(forms.Form):
    q = forms.CharField(label="Name or word", max_length=200, required=False)
    topic = forms.ChoiceField(choices=[("", "Everything"), *Topic.choices], required=False)
    first = NearDayField(label="From", required=False)
    last = NearDayField(label="To", required=False)

    def clean(self) -> None:
        first, last = map(self.cleaned_data.get, ["first", "last"])
        if first and last and last < first:
            self.add_error("last", "The end date is before the start date.")

    def found(self, request: SignedIn) -> QuerySet[AuditEntry]:
        if not self.is_valid():
            return AuditEntry.objects.none()
        return search_audit(request.viewer.own_units[0].clock, **self.cleaned_data)


@for_the_house(Access.SCHEDULER)
@require_safe
def audit_trail(request: SignedIn) -> HttpResponse:
    form = SearchForm(request.GET)
    found = Paginator(form.found(request).order_by("-pk"), PAGE_SIZE)
    page = {
        "form": form,
        "page": found.get_page(request.GET.get("page")),
        "home_unit": request.viewer.own_units[0],
    }
    return render(request, "house/audit.html", page)


@for_the_house(Access.SCHEDULER)
@require_safe
def audit_csv(request: SignedIn) -> HttpResponseBase:
    form = SearchForm(request.GET)
    if not form.is_valid():  # An empty file would suggest that nothing had happened.
        return redirect(reverse("audit", query=request.GET))
    lines = as_csv(form.found(request), request.viewer.own_units[0].clock)
    return StreamingHttpResponse(
        chain([BYTE_ORDER_MARK], lines), content_type=CSV, headers=attachment_headers("audit.csv")
    )
