"""On these pages, a scheduler opens a sign-up and follows it until it closes."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_POST

from claims.roster.models import SignUp
from claims.signup.groups import regroup, turns_of
from claims.signup.periods import (
    cancel_signup,
    change_closing,
    close_signup,
    has_moved_picks,
    open_signup,
    usual_closing,
)
from claims.signup.proposals import proposals_in
from claims.signup.spots import roles_with_needs
from claims.signup.tallies import Tallies
from claims.staff.models import Access, Unit
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.fields import posted
from shiftswap.web.schedule.grid import period_url
from shiftswap.web.signup.forms import ClosingForm, GroupsForm, OpenForm
from shiftswap.web.submissions import submit

PERIODS_LISTED = 10


@for_unit(Access.SCHEDULER)
def periods(request: SignedIn, unit: Unit) -> HttpResponse:
    now, scheduler = timezone.now(), request.viewer.person
    form = OpenForm(posted(request), unit, now)
    if form.is_valid() and submit(
        request,
        lambda: open_signup(by=scheduler, unit=unit, **form.arguments()),
        "Sign-up is open. We text each group when its turn starts.",
        form=form,
    ):
        opened = unit.signups.filter(first=form.cleaned_data["first"]).first()
        return redirect("manage-signup", unit.pk, opened.pk) if opened else redirect(request.path)
    roles = roles_with_needs(unit)
    staff = unit.memberships.current().filter(takes_shifts=True, role__name__in=roles)
    signups = unit.signups.reverse()[:PERIODS_LISTED]
    page = {
        "unit": unit,
        "form": form,
        "signups": [(signup, signup.is_open(now)) for signup in signups],
        "has_unpublished": unit.signups.unpublished(unit.clock.date_of(now)).exists(),
        "has_needs": bool(roles),
        "without_fte": staff.filter(fte=None).count(),
    }
    return render(request, "signup/periods.html", page)


@for_unit(Access.SCHEDULER)
def period(request: SignedIn, unit: Unit, signup_id: int) -> HttpResponse:
    """Show how a sign-up stands, and change its closing time on POST."""
    signup, now = signup_or_404(unit, signup_id), timezone.now()
    is_open = signup.is_open(now)
    suggested = signup.closes_at if is_open else usual_closing(unit, signup.first, now)
    form = ClosingForm(posted(request), unit, suggested)
    if form.is_valid() and submit(
        request,
        lambda: change_closing(by=request.viewer.person, signup=signup, closes_at=form.closing()),
        lambda _: f"Sign-up is open until {unit.clock.moment(form.closing())}.",
        form=form,
    ):
        return redirect(request.path)
    tallies = Tallies.of(signup)
    page = {
        "unit": unit,
        "signup": signup,
        "form": form,
        "now": now,
        "is_open": is_open,
        "cannot_reopen": not is_open and has_moved_picks(signup, now),
        "grid": period_url(signup),
        "picks": signup.picks.count(),
        "proposals": proposals_in(signup, now).count(),
        "turns": turns_of(signup, tallies.members),
        "people": len(tallies.members),
        "owing": tallies.owing,
        "moved": [standing for standing in tallies.standings.values() if standing.times_moved],
    }
    return TemplateResponse(request, "signup/period.html", page)


@for_unit(Access.SCHEDULER)
@require_POST
def close(request: SignedIn, unit: Unit, signup_id: int) -> HttpResponse:
    signup = signup_or_404(unit, signup_id)
    done = "Sign-up is closed. You can now move picks, or place the rest."
    submit(request, lambda: close_signup(by=request.viewer.person, signup=signup), done)
    return redirect(period_url(signup))


@for_unit(Access.SCHEDULER)
@require_POST
def cancel(request: SignedIn, unit: Unit, signup_id: int) -> HttpResponse:
    if signup := unit.signups.filter(pk=signup_id).first():  # A second tap finds none.
        done = "Sign-up is canceled. We text everyone who had picked."
        submit(request, lambda: cancel_signup(by=request.viewer.person, signup=signup), done)
    return redirect("signups", unit.pk)


@for_unit(Access.SCHEDULER)
def groups(request: SignedIn, unit: Unit, signup_id: int) -> HttpResponse:
    signup = signup_or_404(unit, signup_id)
    form = GroupsForm(posted(request), signup)
    if signup.groups == 1 or (
        form.is_valid()
        and submit(
            request,
            lambda: regroup(by=request.viewer.person, signup=signup, groups=form.groups()),
            "Saved.",
            form=form,
        )
    ):
        return redirect("manage-signup", unit.pk, signup.pk)
    page = {
        "unit": unit,
        "signup": signup,
        "form": form,
        "title": "Sign-up groups",
        "lead": "People keep their group from one period to the next.",
        "button": "Save",
    }
    return render(request, "signup/form.html", page)


def signup_or_404(unit: Unit, signup_id: int) -> SignUp:
    return get_object_or_404(unit.signups, pk=signup_id)
