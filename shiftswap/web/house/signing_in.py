"""This page shows the state of single sign-on and the directory, and can require sign-on."""

from django.conf import settings
from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse
from django.shortcuts import redirect, render

from claims.hospital import required_sign_on
from claims.hospital.models import Account
from claims.staff.models import Access, Person
from shiftswap.web.access import SignedIn, for_the_house, signed_in_by_sign_on
from shiftswap.web.submissions import submit

MOST_LISTED = 50


@for_the_house(Access.SCHEDULER)
def signing_in(request: SignedIn) -> HttpResponse:
    admin, used_sign_on = request.viewer.person, signed_in_by_sign_on(request)

    def require() -> None:
        required_sign_on.require_sign_on(by=admin, used_sign_on=used_sign_on)
        update_session_auth_hash(request, Person.objects.get(pk=admin.pk))

    if "require" in request.POST:
        submit(request, require, "Single sign-on is now required.")
    elif "stop" in request.POST:
        submit(
            request,
            lambda: required_sign_on.stop_requiring_sign_on(by=admin),
            "Single sign-on is now optional.",
        )
    if request.method == "POST":
        return redirect("signing-in")
    # Inactive accounts come first, since they may belong to former staff who can still sign in.
    unmatched = Account.objects.filter(person=None).order_by("is_active", "user_name")
    page = {
        "issuer": settings.OIDC_ISSUER,
        "is_required": required_sign_on.is_required(),
        "used_sign_on": used_sign_on,
        "shut_out": required_sign_on.people_without_sign_on(),
        "accounts": Account.objects.count(),
        "unmatched": unmatched.count(),
        "some_unmatched": unmatched[:MOST_LISTED],
    }
    return render(request, "house/signing_in.html", page)
