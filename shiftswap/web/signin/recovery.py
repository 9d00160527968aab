"""These views issue and accept the recovery codes that work when no text can get through."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from claims.hospital.required_sign_on import is_required
from claims.staff.access.recovery import new_recovery_code, using_recovery_code
from claims.staff.audit import audit_failure
from claims.staff.models import Access, Person, Unit
from shiftswap.web.access import SignedIn, client_ip, for_unit, public
from shiftswap.web.fields import posted
from shiftswap.web.signin.double_taps import forgiving_double_taps
from shiftswap.web.signin.sessions import (
    SharedComputerForm,
    redirect_if_sign_on_required,
    remembers_shared_choice,
    start_session,
)
from shiftswap.web.submissions import submit

SIGN_IN_METHOD = "a recovery code"
WRONG_CODE = (
    "That recovery code is not valid. Each code works once, and stops working if you make a new "
    "one or change your phone number."
)


class RecoveryForm(SharedComputerForm):
    code = forms.CharField(
        label="Recovery code", max_length=60, widget=forms.TextInput({"autocomplete": "off"})
    )
    field_order = ["code"]


@public
@remembers_shared_choice
@forgiving_double_taps
def recover(request: HttpRequest) -> HttpResponse:
    form = RecoveryForm(posted(request), request=request)
    if form.is_valid():
        with using_recovery_code(form.cleaned_data["code"]) as person:
            if person:
                if refusal := redirect_if_sign_on_required(request, person, SIGN_IN_METHOD):
                    return refusal
                start_session(
                    request, person, shared_computer=form.cleaned_data["shared"], how=SIGN_IN_METHOD
                )
                messages.warning(request, "That code is now used up. Make a new one below.")
                return redirect("me")
        audit_failure("Someone tried a wrong recovery code.", address=client_ip(request))
        form.add_error("code", WRONG_CODE)
    return render(request, "signin/recover.html", {"form": form, "is_required": is_required()})


@for_unit(Access.SCHEDULER)
@require_POST
def new_code(request: SignedIn, unit: Unit) -> HttpResponse:
    submit(request, lambda: show_new_code(request, request.viewer.person))
    return redirect("me")


def show_new_code(request: HttpRequest, person: Person) -> None:
    messages.warning(
        request,
        "Write down your recovery code, and keep it safe. It signs you in once when no text can "
        f"reach you, and is not shown again:\n{new_recovery_code(by=person)}",
    )
