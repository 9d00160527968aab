"""These pages show the staff list, and add and edit the people on it."""

from dataclasses import replace
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from claims.hospital.connections import connections_left_by
from claims.hospital.required_sign_on import why_shut_out
from claims.staff.access.links import why_link_ended
from claims.staff.access.sign_in_rule import must_use_sign_on
from claims.staff.employment import Employment, UsualShift
from claims.staff.formats.names import (
    EMPLOYEE_ID_LENGTH,
    PERSON_NAME_LENGTH,
    ROLE_NAME_LENGTH,
    name_key,
    tidy,
)
from claims.staff.formats.phones import phone_warning, read_phone, show_phone
from claims.staff.models import Access, Membership, Person, Unit
from claims.staff.people import (
    Details,
    add_member,
    change_phone,
    edit_member,
    outranks_everywhere,
    staff_of,
)
from claims.staff.qualifications import licenses_on
from claims.swaps.absences.sick_calls import rostered_on_leave
from claims.swaps.people.leavers import guest_shifts_still_open, last_departure
from claims.swaps.people.roles import NO_ROLE_YET, former_role, shifts_in_former_role
from claims.undoing.actions import UndoPlan
from notifications.channels.sms.optouts import stopped_among
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.fields import DayField, PhoneField, Toggles, posted, warn_if_phone_looks_invalid
from shiftswap.web.namesakes import ask_about_namesakes
from shiftswap.web.signin.recovery import show_new_code
from shiftswap.web.submissions import submit

NEXT_SHIFTS_SHOWN = 3
EMPLOYMENT = [(kind.value, kind.capitalize()) for kind in Employment]


class MemberForm(forms.Form):
    name = forms.CharField(max_length=PERSON_NAME_LENGTH)
    role = forms.CharField(max_length=ROLE_NAME_LENGTH, widget=forms.TextInput({"list": "roles"}))
    access = forms.TypedChoiceField(
        choices=Access.choices,
        coerce=lambda value: Access(int(value)),
        initial=Access.NURSE,
        widget=Toggles,
        help_text=(
            "Charge nurses can use the board. Schedulers can also change staff, schedules "
            "and settings."
        ),
    )
    employee_id = forms.CharField(
        label="Employee ID (optional)",
        max_length=EMPLOYEE_ID_LENGTH,
        required=False,
        help_text="Only needed if two people have the same name.",
    )
    hired_on = DayField(
        label="Hire date (optional)", required=False, help_text="Used for seniority."
    )
    employment = forms.ChoiceField(choices=EMPLOYMENT, required=False)
    fte = forms.DecimalField(
        label="FTE (optional)",
        decimal_places=2,
        max_digits=8,
        required=False,
        help_text="Full time is 1. Three 12-hour shifts a week is 0.9.",
    )
    usual_shift = forms.ChoiceField(
        choices=[("", "Any"), *((shift.value, shift.capitalize()) for shift in UsualShift)],
        initial="",
        required=False,
        widget=Toggles,
    )
    takes_no_shifts = forms.BooleanField(
        label="Does not take shifts",
        required=False,
        help_text="For a manager or an educator. They get no offers, and are not on call lists.",
    )

    def __init__(self, data: Any, unit: Unit, member: Membership | None = None) -> None:
        super().__init__(data)
        self.leaver: Membership | None = None
        self.fields["phone"] = PhoneField.optional(unit.phone_region, label="Cell phone number")
        self.order_fields(["name", "phone"])
        if member:
            phone = show_phone(member.person.phone, unit.phone_region)
            self.initial = vars(Details.of(member)) | {"phone": phone}
            self.initial["takes_no_shifts"] = not member.takes_shifts
            return
        # The person may already be on file as per diem, and must not become staff by default.
        choices = [("", "Staff (or as already on file)"), *EMPLOYMENT[1:]]
        self.fields["employment"] = forms.ChoiceField(choices=choices, required=False)
        if data:
            ask_about_namesakes(self, unit, data.get("name", ""))
            self.leaver = _leaver_named(unit, data.get("name", ""))
            if self.leaver:
                self.fields["is_another"] = forms.BooleanField(
                    label=f"This is another {self.leaver.person.name}",
                    error_messages={
                        "required": "Bring them back with the button above, or check this box."
                    },
                )

    def clean(self) -> dict[str, Any]:
        phone = self.cleaned_data.get("phone")
        if phone and Person.objects.filter(phone=phone).exists():  # the phone identifies them
            self.errors.pop("same_as", None)
        return self.cleaned_data

    def details(self) -> Details:
        typed = {name: value for name, value in self.cleaned_data.items() if name != "is_another"}
        takes_shifts = not typed.pop("takes_no_shifts")
        details = Details(**typed, takes_shifts=takes_shifts)
        return replace(details, phone=details.phone or None)


def _leaver_named(unit: Unit, name: str) -> Membership | None:
    leavers = unit.memberships.without_guests().exclude(left_at=None).select_related("person")
    return next(
        (leaver for leaver in leavers if name_key(leaver.person.name) == name_key(name)), None
    )


@for_unit(Access.CHARGE)
def staff_list(request: SignedIn, unit: Unit) -> HttpResponse:
    members = unit.memberships.without_guests().with_details().order_by("person__name")
    page = {
        "unit": unit,
        "members": [member for member in members if not member.left_at],
        "leavers": [member for member in members if member.left_at],
        "stopped": stopped_among(member.person.phone for member in members),
        "can_edit": request.viewer.has(Access.SCHEDULER, unit.pk),
        "today": unit.clock.date_of(timezone.now()),
    }
    return render(request, "manage/staff.html", page)


@for_unit(Access.SCHEDULER)
def new_member(request: SignedIn, unit: Unit) -> HttpResponse:
    form = MemberForm(posted(request), unit)
    editor = request.viewer.person
    added: list[Membership] = []
    if form.is_valid() and submit(
        request,
        lambda: added.append(add_member(by=editor, unit=unit, details=form.details())),
        f"{form.cleaned_data['name']} is on the staff list. No text was sent.",
        form=form,
    ):
        warn_if_phone_looks_invalid(request, form.cleaned_data["phone"])
        if added:
            _warn_of_lost_sign_in(request, added[0].person)
        return redirect("staff", unit.pk)
    page = {"form": form, "unit": unit, "title": "Add a person", "button": "Add"}
    return render(request, "manage/new_member.html", page)


@for_unit(Access.CHARGE)
def member(request: SignedIn, unit: Unit, member_id: int) -> HttpResponse:
    member = member_or_404(unit, member_id)
    form = MemberForm(posted(request), unit, member)
    editor = request.viewer.person
    if form.is_valid() and submit(
        request,
        lambda: edit_member(by=editor, member=member, details=form.details()),
        "Saved.",
        form=form,
    ):
        if member.person == editor:  # a new phone ends their other sessions, but not this one
            request.user = Person.objects.get(pk=editor.pk)
            update_session_auth_hash(request, request.user)
            if editor.recovery_digest and not request.user.recovery_digest:
                show_new_code(request, request.user)
        warn_if_phone_looks_invalid(request, form.cleaned_data["phone"])
        _warn_of_lost_sign_in(request, member.person)
        if shifts_in_former_role(member_or_404(unit, member_id), member.role.name, timezone.now()):
            return redirect(f"{request.path}?{urlencode({'was': member.role.name})}")
        return redirect("staff", unit.pk)
    now, corrected_from = timezone.now(), tidy(request.GET.get("was", ""))
    other_role = corrected_from or former_role(member, now)
    today = unit.clock.date_of(now)
    days_off = member.person.leave.filter(day__gte=today).order_by("day").values_list("day", "unit")
    leave_days = [day for day, unit_id in days_off if unit_id == unit.pk]
    units = member.person.memberships.current()
    upcoming = unit.shifts.standing().filter(holder=member.person, ends_at__gt=now)
    page = {
        "unit": unit,
        "member": member,
        "form": form,
        "can_edit": request.viewer.has(Access.SCHEDULER, unit.pk),
        "can_link": outranks_everywhere(editor, member.person),
        "connections_left": request.viewer.person.is_administrator
        and connections_left_by(member.person),
        "link_ended": why_link_ended(member.person),
        "must_use_sign_on": must_use_sign_on(member.person),
        "stopped": bool(stopped_among([member.person.phone])),
        "doubt": phone_warning(member.person.phone),
        "today": today,
        "is_orienting": member.is_orienting_on(today),
        "preceptors": staff_of(unit).exclude(pk=member.person_id),
        "licenses": licenses_on(member),
        "plans_differ": len(set(units.values_list("on_8_80"))) > 1,
        "rostered_on_leave": rostered_on_leave(member, now),
        "give_back": (departure := last_departure(member)) and UndoPlan(departure, now),
        "open_guest_shifts": guest_shifts_still_open(member, now),
        "next_shifts": upcoming.order_by("starts_at")[:NEXT_SHIFTS_SHOWN],
        "leave_days": leave_days,
        "off_elsewhere": sorted({day for day, _ in days_off}.difference(leave_days)),
        "former_role": other_role,
        "in_former_role": shifts_in_former_role(member, other_role, now) if other_role else [],
        "is_role_corrected": corrected_from or other_role == NO_ROLE_YET,
    }
    return render(request, "manage/member.html", page)


@for_unit(Access.CHARGE)
@require_POST
def new_phone(request: SignedIn, unit: Unit, member_id: int) -> HttpResponse:
    member, typed = member_or_404(unit, member_id), request.POST.get("phone", "")
    submit(
        request,
        lambda: change_phone(
            by=request.viewer.person, member=member, phone=read_phone(typed, unit.phone_region)
        ),
        "Number changed. The old phone is signed out, and its calendar link no longer works.",
    )
    return redirect("member", unit.pk, member.pk)


def _warn_of_lost_sign_in(request: SignedIn, person: Person) -> None:
    if why := why_shut_out(person) or why_link_ended(person):
        messages.warning(request, why)


def member_or_404(unit: Unit, member_id: int) -> Membership:
    return get_object_or_404(unit.memberships.without_guests().with_details(), pk=member_id)
