"""This page lists who has more than a nurse's access, and grants hospital-wide access."""

from collections import defaultdict

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from claims.hospital.connections import connections_left_by
from claims.hospital.required_sign_on import why_shut_out
from claims.staff.access.hospital_wide import grant, level_of
from claims.staff.access.sign_in_rule import with_raised_access
from claims.staff.models import Access, Membership, Person
from shiftswap.web.access import SignedIn, for_the_house
from shiftswap.web.fields import posted
from shiftswap.web.shift_fields import CHOOSE
from shiftswap.web.submissions import submit

LEVELS = {
    "view": (
        "View only: see every unit's schedule and report, without phone numbers or reasons "
        "for absence"
    ),
    "house": "House supervisor: act as charge nurse on every unit",
    "admin": "Administrator: act as scheduler on every unit, and manage the hospital's settings",
    "none": "None",
}


class GrantForm(forms.Form):
    level = forms.ChoiceField(
        label="Hospital-wide access",
        help_text="To change someone's access to just one unit, use that unit's Staff page.",
        choices=list(LEVELS.items()),
        widget=forms.RadioSelect,
    )

    def __init__(self, request: SignedIn) -> None:
        super().__init__(posted(request))
        everyone = Membership.objects.current().exclude(person=request.viewer.person)
        rows = everyone.order_by("person__name", "-unit").values_list(
            "person", "person__name", "unit__name"
        )
        people = {pk: f"{name}, {unit}" for pk, name, unit in rows}
        self.fields["person"] = forms.TypedChoiceField(
            choices=[("", CHOOSE), *people.items()], coerce=lambda pk: Person.objects.get(pk=pk)
        )
        self.order_fields(["person"])


@for_the_house(Access.SCHEDULER)
def raised_access(request: SignedIn) -> HttpResponse:
    form, admin = GrantForm(request), request.viewer.person
    if form.is_valid() and submit(
        request, lambda: grant(by=admin, **form.cleaned_data), "Saved.", form=form
    ):
        person = Person.objects.get(pk=form.cleaned_data["person"].pk)
        for warning in filter(None, [why_shut_out(person), connections_left_by(person)]):
            messages.warning(request, warning)
        return redirect("raised-access")
    raised = Membership.objects.current().filter(person__in=with_raised_access().values("person"))
    members = raised.select_related("person", "unit")
    by_person = defaultdict(list)
    for member in members.order_by("-person__house_access", "person__name", "unit"):
        by_person[member.person].append(member)
    people = [(person, level_of(person), memberships) for person, memberships in by_person.items()]
    return render(request, "house/access.html", {"form": form, "people": people})
