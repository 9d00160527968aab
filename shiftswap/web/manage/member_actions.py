"""The small forms on a person's page."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from claims.staff.models import Access, Unit
from claims.staff.qualifications import remove_qualification, set_overtime_plan, set_qualification
from claims.swaps.absences.sick_calls import vacate_her_leave
from claims.swaps.people import leavers
from claims.swaps.people.roles import correct_shift_roles
from claims.time_off.actions import change_leave
from shiftswap.web.access import SignedIn, View, for_unit
from shiftswap.web.shift_fields import NearDayField
from shiftswap.web.submissions import submit


def _member_form(access: Access, action: Callable[..., object], done: str, **fields: Any) -> View:
    form_class = type("MemberForm", (forms.Form,), fields)

    @for_unit(access)
    @require_POST
    def view(request: SignedIn, unit: Unit, member_id: int) -> HttpResponse:
        member, form = (
            get_object_or_404(unit.memberships.on_the_books(), pk=member_id),
            form_class(request.POST),
        )
        if form.is_valid():
            me = request.viewer.person
            submit(request, lambda: action(by=me, member=member, **form.cleaned_data), done)
        for name, errors in form.errors.items():
            messages.error(request, f"{form[name].label}: {' '.join(errors)}")
        return redirect("member", unit.pk, member.pk)

    return view


qualify = _member_form(
    Access.SCHEDULER,
    set_qualification,
    "Saved.",
    name=forms.CharField(),
    last_day=NearDayField(required=False),
    is_licence=forms.BooleanField(required=False),
)


unqualify = _member_form(Access.SCHEDULER, remove_qualification, "Removed.", name=forms.CharField())


overtime_plan = _member_form(
    Access.SCHEDULER,
    set_overtime_plan,
    "Saved.",
    on_8_80=forms.BooleanField(required=False),
)


leave = _member_form(
    Access.CHARGE,
    change_leave,
    "Saved.",
    first=NearDayField(label="First day"),
    last=NearDayField(label="Last day"),
    on_leave=forms.BooleanField(required=False),
)


deactivate = _member_form(
    Access.CHARGE,
    leavers.deactivate,
    "Their future shifts are now vacancies. They are not texted, so tell them yourself.",
    seen_locked_out=forms.BooleanField(required=False),
)


reinstate = _member_form(Access.CHARGE, leavers.reinstate, "They are back on the staff.")


class _States(forms.Field):
    widget = forms.MultipleHiddenInput


vacate_leave = _member_form(
    Access.CHARGE, vacate_her_leave, "Those shifts are now posted as vacancies.", seen=_States()
)


give_back = _member_form(
    Access.CHARGE, leavers.give_her_shifts_back, "They have those shifts again.", seen=_States()
)


shift_roles = _member_form(
    Access.SCHEDULER,
    correct_shift_roles,
    "Their upcoming shifts have the new role.",
    role=forms.CharField(),
    seen=_States(),
)
