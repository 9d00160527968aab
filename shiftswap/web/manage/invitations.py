"""These views invite staff to sign in, by text or by QR code."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from claims.staff.access import links
from claims.staff.models import Access, Membership, Unit
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.manage.members import member_or_404
from shiftswap.web.submissions import submit


@for_unit(Access.SCHEDULER)
def invitations(request: SignedIn, unit: Unit) -> HttpResponse:
    if request.method == "POST":
        _invite(request, unit, None, "Invitations are on their way.")
        return redirect("invitations", unit.pk)
    page = {
        "unit": unit,
        "uninvited": links.uninvited(unit),
        "newcomers": links.newcomers(unit).count(),
    }
    return render(request, "manage/invitations.html", page)


@for_unit(Access.SCHEDULER)
@require_POST
def invite_member(request: SignedIn, unit: Unit, member_id: int) -> HttpResponse:
    member = member_or_404(unit, member_id)
    _invite(request, unit, [member], f"An invitation is on its way to {member.person.name}.")
    return redirect("member", unit.pk, member.pk)


@for_unit(Access.CHARGE)
@require_POST
def member_qr(request: SignedIn, unit: Unit, member_id: int) -> HttpResponse:
    member = member_or_404(unit, member_id)
    cards: list[tuple[Membership, str]] = []
    issuer = request.viewer.person
    submit(request, lambda: cards.append((member, links.issue_link(by=issuer, member=member))))
    if not cards:
        return redirect("member", unit.pk, member.pk)
    return render(request, "manage/qr.html", {"unit": unit, "cards": cards})


@for_unit(Access.SCHEDULER)
@require_POST
def qr_sheet(request: SignedIn, unit: Unit) -> HttpResponse:
    cards: list[tuple[Membership, str]] = []
    issuer = request.viewer.person
    submit(request, lambda: cards.extend(links.issue_links_for_newcomers(by=issuer, unit=unit)))
    if not cards:
        messages.info(request, "No new codes were made.")
        return redirect("invitations", unit.pk)
    return render(request, "manage/qr.html", {"unit": unit, "cards": cards})


def _invite(
    request: SignedIn, unit: Unit, members: list[Membership] | None, success_message: str
) -> None:
    submit(
        request,
        lambda: links.invite(by=request.viewer.person, unit=unit, members=members),
        success_message,
    )
