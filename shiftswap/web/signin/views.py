from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from claims.staff.audit import audit_failure
from claims.staff.links import link_owner, spending
from shiftswap.web.access import address_of, public
from shiftswap.web.signin.sessions import (
    SharedComputerForm,
    end_session,
    onward_of,
    remembering_the_tick,
    sent_to_sign_on,
    start_session,
)


@public
@remembering_the_tick
def link(request: HttpRequest, token: str) -> HttpResponse:
    if request.method == "POST":
        with spending(token) as person:
            if person:
                if turned_back := sent_to_sign_on(request, person, "a link"):
                    return turned_back
                start_session(
                    request, person, shared_computer="shared" in request.POST, how="a link"
                )
                return redirect(onward_of(request))
        audit_failure("Someone tried a link that opens nothing.", address=address_of(request))
    if person := link_owner(token):
        return render(
            request,
            "signin/link.html",
            {"person": person, "form": SharedComputerForm(request=request)},
        )
    return render(request, "signin/link_spent.html", status=410)


@public
@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    end_session(request)
    response = redirect("account_request_login_code")
    response["Clear-Site-Data"] = '"storage"'  # the saved copy of her shifts
    return response
