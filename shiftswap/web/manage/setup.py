"""These pages create the first unit from the setup link, and later units from Manage."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from claims.planning.copy_unit import copy_unit
from claims.roster.unit_rules import set_rules
from claims.staff.access.setup import opens_setup, set_up
from claims.staff.formats.names import PERSON_NAME_LENGTH, ROLE_NAME_LENGTH, UNIT_NAME_LENGTH
from claims.staff.formats.phones import read_phone
from claims.staff.models import Access, Unit
from claims.staff.people import Details
from claims.staff.refusals import Refusal
from claims.staff.units import add_unit, time_zones
from shiftswap.web.access import SignedIn, for_unit, public
from shiftswap.web.fields import posted, warn_if_phone_looks_invalid
from shiftswap.web.manage.filling import source_unit_field
from shiftswap.web.signin.double_taps import forgiving_double_taps
from shiftswap.web.signin.recovery import show_new_code
from shiftswap.web.signin.sessions import start_session
from shiftswap.web.submissions import submit


def zone_choices() -> list[tuple[str, str]]:
    return [(zone, zone.replace("_", " ")) for zone in time_zones()]


class NewUnitForm(forms.Form):
    name = forms.CharField(
        label="Unit name",
        max_length=UNIT_NAME_LENGTH,
        help_text="Every text starts with it, so keep it short: 4 West.",
    )
    timezone = forms.ChoiceField(
        label="Time zone", choices=zone_choices, initial="America/New_York"
    )
    phone_region = forms.CharField(
        label="Country of phone numbers",
        initial="US",
        max_length=2,
        help_text="Two letters, such as US, CA or GB.",
    )

    def clean_phone_region(self) -> str:
        return str(self.cleaned_data["phone_region"]).upper()


class FirstSettingsForm(NewUnitForm):
    review_overtime = forms.BooleanField(
        label="A swap that adds overtime needs the charge nurse's approval",
        required=False,
        help_text="Otherwise it goes through with a notice. You can change this under Rules.",
    )


class SetupForm(FirstSettingsForm):
    your_name = forms.CharField(max_length=PERSON_NAME_LENGTH)
    your_phone = forms.CharField(
        label="Your mobile number",
        max_length=40,
        widget=forms.TelInput,
        help_text="You sign in with a code that is texted to it.",
    )
    your_role = forms.CharField(max_length=ROLE_NAME_LENGTH, initial="RN")

    def clean_your_phone(self) -> str:
        try:
            return read_phone(
                self.cleaned_data["your_phone"], self.cleaned_data.get("phone_region", "US")
            )
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None


@public
@forgiving_double_taps
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not opens_setup(token):
        return render(request, "signin/link_spent.html", status=410)
    form = SetupForm(posted(request))
    if form.is_valid() and submit(
        request, lambda: _set_up_and_sign_in(request, form.cleaned_data), form=form
    ):
        warn_if_phone_looks_invalid(request, form.cleaned_data["your_phone"])
        return redirect("manage")
    return render(request, "manage/setup.html", {"form": form})


def _set_up_and_sign_in(request: HttpRequest, typed: dict[str, Any]) -> None:
    scheduler = Details(
        name=typed["your_name"],
        phone=typed["your_phone"],
        role=typed["your_role"],
        access=Access.SCHEDULER,
    )
    unit = set_up(
        unit_name=typed["name"],
        timezone=typed["timezone"],
        phone_region=typed["phone_region"],
        review_overtime=typed["review_overtime"],
        scheduler=scheduler,
    )
    person = unit.memberships.get().person
    start_session(request, person, shared_computer=False, how="the set-up link")
    show_new_code(request, person)


@for_unit(Access.SCHEDULER)
def new_unit(request: SignedIn, unit: Unit) -> HttpResponse:
    initial = {"timezone": unit.timezone, "phone_region": unit.phone_region}
    form = FirstSettingsForm(posted(request), initial=initial)
    form.fields["like"] = source_unit_field(
        request.viewer.units(Access.SCHEDULER),
        label="Copy the rules, needs and roster codes of",
        required=False,
        empty_label="No other unit",
    )
    scheduler = request.viewer.person

    def create() -> None:
        typed = dict(form.cleaned_data)
        like = typed.pop("like")
        created = add_unit(by=scheduler, **typed)
        if like:
            copy_unit(by=scheduler, unit=created, like=like)
        if like and typed["review_overtime"]:
            set_rules(by=scheduler, unit=created, settings={"overtime": "review"})

    if form.is_valid() and submit(request, create, "The unit is ready.", form=form):
        return redirect("manage", scheduler.memberships.latest("unit_id").unit_id)
    page = {"form": form, "unit": unit, "title": "Add another unit", "button": "Create unit"}
    return render(request, "manage/form.html", page)
