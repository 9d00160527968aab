"""These pages create the first unit from the setup link, and set up later units."""

from datetime import datetime, time, timedelta
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from claims.planning.copy_unit import copy_unit
from claims.roster.unit_rules import set_rules
from claims.rules.policy import Policy
from claims.staff.access.setup import opens_setup, set_up
from claims.staff.formats.names import PERSON_NAME_LENGTH, ROLE_NAME_LENGTH
from claims.staff.formats.phones import read_phone
from claims.staff.models import Access, Unit
from claims.staff.people import Details
from claims.staff.refusals import Refusal
from claims.staff.units import add_unit
from shiftswap.web.access import SignedIn, for_unit, public
from shiftswap.web.fields import ClockField, Toggles, posted, warn_if_phone_looks_invalid
from shiftswap.web.manage.settings.rule_forms import IF_NOT_SPLIT, SPLIT_NIGHTS
from shiftswap.web.manage.settings.unit_forms import NewUnitForm
from shiftswap.web.signin.double_taps import forgiving_double_taps
from shiftswap.web.signin.recovery import show_new_code
from shiftswap.web.signin.sessions import start_session
from shiftswap.web.submissions import submit

WEEKDAYS = list(enumerate(["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"]))
A_SUNDAY = Policy().workweek_origin.date()


class FirstSettingsForm(NewUnitForm):
    """This form asks about the few rules that change every figure for hours and overtime."""

    unpaid_break_minutes = forms.TypedChoiceField(
        label="Unpaid meal break",
        choices=[(0, "None"), (30, "30 min"), (45, "45 min"), (60, "1 hour")],
        coerce=int,
        initial=0,
        required=False,
        widget=Toggles,
        help_text="With a 30-minute break, 7a to 7:30p counts as 12 hours.",
    )
    weekday = forms.TypedChoiceField(
        label="The workweek starts on",
        choices=WEEKDAYS,
        coerce=int,
        initial=0,
        required=False,
        widget=Toggles,
        help_text="Payroll can tell you. Overtime is counted from this day and time.",
    )
    week_time = ClockField(label="At this time", initial=time(), required=False)
    split_nights = forms.BooleanField(label=SPLIT_NIGHTS, required=False, help_text=IF_NOT_SPLIT)
    review_overtime = forms.BooleanField(
        label="Swaps that add overtime need approval",
        required=False,
        help_text="Otherwise, they go through with a warning.",
    )

    GROUPS = {
        "": ["name", "timezone", "like", "phone_region"],
        "Hours and overtime": [
            *("unpaid_break_minutes", "weekday", "week_time", "split_nights", "review_overtime"),
        ],
    }

    def rules(self) -> dict[str, Any]:
        """Return the rules that differ from the defaults. Only those override copied rules."""
        typed, defaults = self.cleaned_data, Policy().settings()
        first_day = A_SUNDAY + timedelta(days=typed["weekday"] or 0)
        origin = datetime.combine(first_day, typed["week_time"] or time())
        chosen = {
            "unpaid_break_minutes": typed["unpaid_break_minutes"] or 0,
            "workweek_starts": origin.isoformat(timespec="minutes"),
            "split_nights": typed["split_nights"],
            "overtime": "review" if typed["review_overtime"] else defaults["overtime"],
        }
        return {name: value for name, value in chosen.items() if value != defaults[name]}


class SetupForm(FirstSettingsForm):
    your_name = forms.CharField(max_length=PERSON_NAME_LENGTH)
    your_phone = forms.CharField(
        label="Your cell phone number",
        max_length=40,
        widget=forms.TelInput,
        help_text="We text you a code when you sign in.",
    )
    your_role = forms.CharField(max_length=ROLE_NAME_LENGTH, initial="RN")

    GROUPS = FirstSettingsForm.GROUPS | {"About you": ["your_name", "your_phone", "your_role"]}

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
    if form.is_valid() and submit(request, lambda: _set_up_and_sign_in(request, form), form=form):
        warn_if_phone_looks_invalid(request, form.cleaned_data["your_phone"])
        return redirect("manage")
    return render(request, "manage/setup.html", {"form": form})


def _set_up_and_sign_in(request: HttpRequest, form: SetupForm) -> None:
    typed = form.cleaned_data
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
        scheduler=scheduler,
    )
    person = unit.memberships.get().person
    set_rules(by=person, unit=unit, settings=form.rules())
    start_session(request, person, shared_computer=False, how="the setup link")
    show_new_code(request, person)


@for_unit(Access.SCHEDULER)
def new_unit(request: SignedIn, unit: Unit) -> HttpResponse:
    initial = {"timezone": unit.timezone, "phone_region": unit.phone_region}
    form = FirstSettingsForm(posted(request), initial=initial)
    form.fields["like"] = _source_unit_field(
        request.viewer.units(Access.SCHEDULER),
        label="Copy settings from",
        required=False,
        empty_label="No other unit",
    )
    scheduler = request.viewer.person

    def create() -> None:
        typed = form.cleaned_data
        details = {name: typed[name] for name in ("name", "timezone", "phone_region")}
        created = add_unit(by=scheduler, **details)
        if typed["like"]:
            copy_unit(by=scheduler, unit=created, like=typed["like"])
        set_rules(by=scheduler, unit=created, settings=form.rules())

    if form.is_valid() and submit(request, create, "The unit is ready.", form=form):
        return redirect("manage", scheduler.memberships.latest("unit_id").unit_id)
    page = {"form": form, "unit": unit, "title": "Add another unit", "button": "Create unit"}
    return render(request, "manage/form.html", page)


@for_unit(Access.SCHEDULER)
def copy_from_unit(request: SignedIn, unit: Unit) -> HttpResponse:
    form, scheduler = forms.Form(posted(request)), request.viewer.person
    others = [other for other in request.viewer.units(Access.SCHEDULER) if other != unit]
    form.fields["like"] = _source_unit_field(others, label="Copy from", empty_label=None)
    if form.is_valid() and submit(
        request,
        lambda: copy_unit(by=scheduler, unit=unit, **form.cleaned_data),
        "Settings copied.",
        form=form,
    ):
        return redirect("manage", unit.pk)
    page = {
        "form": form,
        "unit": unit,
        "title": "Copy another unit's settings",
        "lead": f"This replaces {unit.name}'s staffing needs, swap rules, settings for filling "
        "shifts, holidays, handoff and clock. It also adds the other unit's roles and schedule "
        "codes. Staff and shifts do not change.",
        "button": "Replace the settings",
    }
    return render(request, "manage/form.html", page)


def _source_unit_field(units: list[Unit], **options: Any) -> forms.Field:
    return forms.ModelChoiceField(
        Unit.objects.filter(pk__in=[unit.pk for unit in units]), **options
    )
