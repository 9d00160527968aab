"""These views let a charge nurse approve or deny a request."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from claims.staff.models import Access, Unit
from claims.swaps.approvals import approve_claim, deny_claim
from claims.swaps.models import Claim
from claims.swaps.texts import describe
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.submissions import submit


@for_unit(Access.CHARGE)
@require_POST
def approve(request: SignedIn, unit: Unit, number: int) -> HttpResponse:
    claim = get_object_or_404(Claim, request_number=number, posting__unit=unit)
    charge_nurse = request.viewer.person
    seen, reason = request.POST.getlist("shown"), request.POST.get("reason", "")
    submit(
        request,
        lambda: approve_claim(by=charge_nurse, claim=claim, seen=seen or None, reason=reason),
        "Approved. The shifts are traded."
        if claim.in_return_id
        else f"Approved. {claim.taker.name} works {describe(unit, claim)}.",
    )
    return redirect("board", unit.pk)


@for_unit(Access.CHARGE)
@require_POST
def deny(request: SignedIn, unit: Unit, number: int) -> HttpResponse:
    claim = get_object_or_404(Claim, request_number=number, posting__unit=unit)
    charge_nurse, reason = request.viewer.person, request.POST.get("reason", "")
    submit(request, lambda: deny_claim(by=charge_nurse, claim=claim, reason=reason), "Denied.")
    return redirect("board", unit.pk)
