"""On these pages, a scheduler places the rest, answers the proposals, and publishes a period."""

import re

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from claims.planning.plan import OFFER_OPEN
from claims.roster.models import SignUp
from claims.signup.proposals import (
    accept_proposals,
    place_the_rest,
    proposals_by_person,
    proposals_in,
    undo_proposals,
)
from claims.signup.publishing import Published, count_gaps, publish_signup, start_over
from claims.signup.tallies import Tallies
from claims.staff.models import Access, Unit
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.manage.uploads.forms import publish_arguments
from shiftswap.web.schedule.drafts import conflict_answers, published_message, review_context
from shiftswap.web.schedule.grid import period_url
from shiftswap.web.signup.periods import signup_or_404
from shiftswap.web.submissions import submit

NOTHING_TO_PROPOSE = (
    "There is nothing to propose. Nobody who owes a shift fits a day that is short."
)


@for_unit(Access.SCHEDULER)
@require_POST
def place(request: SignedIn, unit: Unit, signup_id: int) -> HttpResponse:
    signup = signup_or_404(unit, signup_id)
    if submit(
        request,
        lambda: place_the_rest(by=request.viewer.person, signup=signup),
        lambda count: "" if count else NOTHING_TO_PROPOSE,
    ):
        return redirect("proposals", unit.pk, signup.pk)
    return redirect("manage-signup", unit.pk, signup.pk)


@for_unit(Access.SCHEDULER)
def proposals(request: SignedIn, unit: Unit, signup_id: int) -> HttpResponse:
    """List the proposals. A POST accepts or undoes those whose ids its button carries."""
    signup, now = signup_or_404(unit, signup_id), timezone.now()
    if request.method == "POST":
        is_done = _answer_proposals(request, signup)
        count = proposals_in(signup, now).count()
        if request.htmx:  # The answer takes the place of that row's buttons.
            said, gaps = messages.get_messages(request), count_gaps(signup, now)
            answer = {"said": said, "count": count, "gaps": gaps}
            return render(request, "signup/answered.html", answer)
        return redirect(period_url(signup) if is_done and not count else request.path)
    groups = proposals_by_person(signup, now)
    page = {
        "unit": unit,
        "signup": signup,
        "back": period_url(signup),
        "groups": [(group, " ".join(str(step.pk) for step in group.steps)) for group in groups],
        "count": sum(len(group.steps) for group in groups),
        "gaps": count_gaps(signup, now),
        "owing": Tallies.of(signup).owing,
    }
    return render(request, "signup/proposals.html", page)


def _answer_proposals(request: SignedIn, signup: SignUp) -> bool:
    typed = request.POST.get("undo") or request.POST.get("accept", "")
    step_ids, scheduler = list(map(int, re.findall("[0-9]{1,18}", typed))), request.viewer.person

    def says(done: str, count: int) -> str:
        return done if request.htmx else f"{done}: {count} proposal{pluralize(count)}."

    if "undo" in request.POST:
        return submit(
            request,
            lambda: undo_proposals(by=scheduler, signup=signup, step_ids=step_ids),
            lambda undone: says("Undone", undone.done),
            warning=lambda undone: "\n".join(undone.kept),
        )
    return submit(
        request,
        lambda: accept_proposals(by=scheduler, signup=signup, step_ids=step_ids),
        lambda count: says("Accepted", count),
    )


@for_unit(Access.SCHEDULER)
def review(request: SignedIn, unit: Unit, signup_id: int) -> HttpResponse:
    """Show what publishing the period would do, and publish it on POST."""
    signup, now, answers = signup_or_404(unit, signup_id), timezone.now(), conflict_answers(request)
    if request.method == "POST":
        sent = publish_arguments(request.POST, answers)
        is_done = submit(
            request,
            lambda: publish_signup(by=request.viewer.person, signup=signup, **sent),
            _published_message,
            warning=lambda published: published.plan.not_told,
        )
        again = (
            f"{request.path}?{urlencode(answers | {OFFER_OPEN: request.POST.get(OFFER_OPEN, '')})}"
        )
        return redirect(period_url(signup) if is_done else again)
    if signup.published_at or signup.is_open(now):
        return redirect("manage-signup", unit.pk, signup.pk)
    page = review_context(unit, answers, now, signup) | {
        "first": signup.first,
        "posts_gaps": bool(request.GET.get(OFFER_OPEN)),
        "back": period_url(signup),
        "gaps": count_gaps(signup, now),
        "proposals": proposals_in(signup, now).count(),
    }
    return render(request, "signup/review.html", page)


@for_unit(Access.SCHEDULER)
@require_POST
def back_to_picks(request: SignedIn, unit: Unit, signup_id: int) -> HttpResponse:
    signup, seen = signup_or_404(unit, signup_id), request.POST.get("seen", "")
    done = "The draft for these dates now has only the picks."
    submit(request, lambda: start_over(by=request.viewer.person, signup=signup, seen=seen), done)
    return redirect(period_url(signup))


def _published_message(published: Published) -> str:
    posted = f" Posted {published.posted} open shift{pluralize(published.posted)}."
    return published_message(published.plan) + posted * bool(published.posted)
