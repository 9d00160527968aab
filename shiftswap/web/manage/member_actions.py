"""These views handle the small forms on a staff member's page."""

from collections.abc import Callable
from typing import Any, TypeVar

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from claims.roster.models import Shift
from claims.rules.kinds import FLOOR
from claims.staff.models import Access, Person, Unit
from claims.staff.qualifications import remove_qualification, set_overtime_plan, set_qualification
from claims.swaps.absences.sick_calls import vacate_shifts_on_leave
from claims.swaps.people import leavers
from claims.swaps.people.orientation import set_orientation
from claims.swaps.people.roles import correct_shift_roles
from claims.time_off.actions import change_leave
from shiftswap.web.access import SignedIn, View, for_unit
from shiftswap.web.shift_fields import NearDayField
from shiftswap.web.submissions import submit

Result = TypeVar("Result")


def _action_view(
    access: Access,
    action: Callable[..., Result],
    success_message: str | Callable[[Result], str],
    **fields: Any,
) -> View:
    """Return a view that validates `fields` and passes them to `action` for one staff member."""
    form_class = type("MemberForm", (forms.Form,), fields)

    @for_unit(access)
    @require_POST
    def view(request: SignedIn, unit: Unit, member_id: int) -> HttpResponse:
        member = get_object_or_404(unit.memberships.without_guests(), pk=member_id)
        form = form_class(request.POST)
        if form.is_valid():
            editor = request.viewer.person
            submit(
                request,
                lambda: action(by=editor, member=member, **form.cleaned_data),
                success_message,
            )
        for name, errors in form.errors.items():
            messages.error(request, f"{form[name].label}: {' '.join(errors)}")
        return redirect("member", unit.pk, member.pk)

    return view


qualify = _action_view(
    Access.SCHEDULER,
    set_qualification,
    "Saved.",
    name=forms.CharField(),
    last_day=NearDayField(required=False),
    is_licence=forms.BooleanField(required=False),
)


unqualify = _action_view(Access.SCHEDULER, remove_qualification, "Removed.", name=forms.CharField())


overtime_plan = _action_view(
    Access.SCHEDULER,
    set_overtime_plan,
    "Saved.",
    on_8_80=forms.BooleanField(required=False),
)


def _orientation_outcome(changed: list[Shift]) -> str:
    if not changed:
        return "Saved. None of their shifts changed."
    shifts = f"{len(changed)} upcoming shift{pluralize(len(changed))}"
    if changed[0].kind == FLOOR:
        return f"Saved. The staffing count now includes {shifts} of theirs."
    return f"Saved. {shifts} changed to orientation. Check the board for gaps."


orientation = _action_view(
    Access.SCHEDULER,
    set_orientation,
    _orientation_outcome,
    until=NearDayField(label="Last day of orientation", required=False),
    preceptor=forms.ModelChoiceField(Person.objects.all(), required=False),
)


leave = _action_view(
    Access.CHARGE,
    change_leave,
    "Saved.",
    first=NearDayField(label="First day"),
    last=NearDayField(label="Last day"),
    on_leave=forms.BooleanField(required=False),
)


deactivate = _action_view(
    Access.CHARGE,
    leavers.deactivate,
    "Their future shifts are now open. We did not text them, so tell them yourself.",
    seen_locked_out=forms.BooleanField(required=False),
)


reinstate = _action_view(Access.CHARGE, leavers.reinstate, "They are back on the staff.")


class _ShiftStatesField(forms.Field):
    """This field carries the state of each shift as the page showed it."""

    widget = forms.MultipleHiddenInput


vacate_leave = _action_view(
    Access.CHARGE,
    vacate_shifts_on_leave,
    "Those shifts are now open.",
    seen=_ShiftStatesField(),
)


shift_roles = _action_view(
    Access.SCHEDULER,
    correct_shift_roles,
    "Their upcoming shifts have the new role.",
    role=forms.CharField(),
    seen=_ShiftStatesField(),
)
