"""On the Sign-up page, a nurse picks shifts for a coming period."""

from datetime import date

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from claims.planning.grid.sketch import week_of
from claims.records.placement import Part
from claims.roster.models import SignUp
from claims.signup.nurse_page import SignUpCalendar, current_signups
from claims.signup.picking import Picked, Repeated, give_up, pick, repeat_week
from claims.staff.formats.local_time import day_name, hours
from shiftswap.web.access import SignedIn, signed_in
from shiftswap.web.live import live_with_picks
from shiftswap.web.shift_fields import date_or_404
from shiftswap.web.submissions import submit

NO_PICK = "none"
REASONS_SHOWN = 3


@signed_in
@live_with_picks
def sign_up(request: SignedIn, signup_id: int | None = None) -> TemplateResponse:
    signups = current_signups(request.viewer, timezone.now())
    chosen = next((signup for signup in signups if signup_id in {None, signup.pk}), None)
    others = SignUp.objects.exclude(unit__in=list(request.viewer.memberships))
    if signup_id and not chosen and others.filter(pk=signup_id).exists():
        raise Http404
    return _page(request, chosen, signups)


@signed_in
@require_POST
def pick_day(request: SignedIn, iso_date: str) -> HttpResponse:
    day, person, typed = date_or_404(iso_date), request.viewer.person, request.POST.get("part", "")
    signup, signups = _signup_for(request, day)
    if signup and (part := Part.named(typed)):
        submit(request, lambda: pick(by=person, signup=signup, day=day, part=part), _picked_message)
    elif signup and typed == NO_PICK:
        submit(
            request,
            lambda: give_up(by=person, signup=signup, day=day),
            f"You gave up {day_name(day)}.",
        )
    elif signup:
        messages.error(request, "Choose days, evenings or nights.")
    return _answer(request, signup, signups)


@signed_in
@require_POST
def repeat(request: SignedIn, iso_date: str) -> HttpResponse:
    day = date_or_404(iso_date)
    signup, signups = _signup_for(request, day)
    if signup:
        first = week_of(signup.unit, day)
        submit(
            request,
            lambda: repeat_week(by=request.viewer.person, signup=signup, first=first),
            _repeated_message,
        )
    return _answer(request, signup, signups)


def _signup_for(request: SignedIn, day: date) -> tuple[SignUp | None, list[SignUp]]:
    """Return the period with this day, and all the viewer's. A form names it, as two units may."""
    signups, named = current_signups(request.viewer, timezone.now()), request.POST.get("period")
    for signup in signups:
        if signup.first <= day <= signup.last and named in {None, str(signup.pk)}:
            return signup, signups
    messages.error(request, f"There is no sign-up for {day_name(day)}. It may have been canceled.")
    return None, signups


def _answer(request: SignedIn, signup: SignUp | None, signups: list[SignUp]) -> HttpResponse:
    if not signup:
        return (HttpResponseClientRedirect if request.htmx else redirect)(reverse("signup"))
    if request.htmx:
        return _page(request, signup, signups, answers_a_tap=True)
    part = Part.named(request.POST.get("showing", ""))
    return redirect(
        reverse("signup-period", args=[signup.pk]) + (f"?showing={part.plural}" if part else "")
    )


def _page(
    request: SignedIn, signup: SignUp | None, signups: list[SignUp], *, answers_a_tap: bool = False
) -> TemplateResponse:
    calendar, showing = None, request.POST.get("showing") or request.GET.get("showing", "")
    if signup:
        member = request.viewer.memberships[signup.unit_id]
        calendar = SignUpCalendar(signup, member, timezone.now(), Part.named(showing))
    page = {
        "unit": signup and signup.unit,
        "signup": signup,
        "calendar": calendar,
        "signups": signups,
        "answers_a_tap": answers_a_tap,
    }
    return TemplateResponse(request, "signup/pick.html", page)


def _picked_message(picked: Picked) -> str:
    return " ".join(
        [f"You picked {picked.spot}.", *(notice.reason for notice in picked.verdict.findings)]
    )


def _repeated_message(repeated: Repeated) -> str:
    says = [f"You picked {repeated.picked} more shift{pluralize(repeated.picked)}."]
    if repeated.overtime:
        says.append(f"They add {hours(repeated.overtime)} of overtime.")
    says += repeated.skipped[:REASONS_SHOWN]
    if more := len(repeated.skipped[REASONS_SHOWN:]):
        says.append(f"{more} more could not be picked.")
    return " ".join(says)
