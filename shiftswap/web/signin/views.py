from django.contrib import auth
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from claims.staff.links import link_owner, spending
from shiftswap.web.access import public
from shiftswap.web.signin.sessions import (
    SharedComputerForm,
    end_push_here,
    remembering_the_tick,
    start_session,
)


@public
@remembering_the_tick
def link(request: HttpRequest, token: str) -> HttpResponse:
    if request.method == "POST":
        with spending(token) as person:
            if person:
                start_session(request, person, shared_computer="shared" in request.POST)
                onward = request.GET.get("next", "")
                is_ours = onward.startswith("/") and url_has_allowed_host_and_scheme(onward, None)
                return redirect(onward if is_ours else "/")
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
    end_push_here(request)
    auth.logout(request)
    response = redirect("account_request_login_code")
    response["Clear-Site-Data"] = '"storage"'  # the saved copy of her shifts
    return response
