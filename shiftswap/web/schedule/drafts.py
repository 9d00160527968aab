"""These views copy weeks into the draft, publish the draft, and discard it."""

from datetime import datetime
from operator import attrgetter
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from claims.planning.grid.copying import copy_forward
from claims.planning.grid.publishing import (
    discard_draft,
    draft_rows,
    plan_grid_draft,
    publish_grid_draft,
    state_of_draft,
)
from claims.planning.grid.sketch import DAY, WEEK
from claims.planning.plan import Plan
from claims.roster.models import SignUp
from claims.roster.picks import warning_about_signups
from claims.sheets.interview import About, Interview, Unsettled
from claims.staff.models import Access, Person, Unit
from claims.staff.people import staff_of
from claims.staff.refusals import Refusal
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.fields import posted
from shiftswap.web.manage.uploads.forms import publish_arguments
from shiftswap.web.schedule.grid import first_day, grid_url
from shiftswap.web.schedule.rows import WEEKS
from shiftswap.web.shift_fields import NearDayField
from shiftswap.web.submissions import submit


class CopyForm(forms.Form):
    first = NearDayField(label="Copy from")
    weeks = forms.TypedChoiceField(
        label="A pattern of",
        choices=[(n, f"{n} week{pluralize(n)}") for n in range(1, WEEKS + 1)],
        coerce=int,
    )
    until = NearDayField(
        label="Repeat it until",
        help_text="A day on which someone has a shift or time off, on any unit, is left as it is. "
        "Open shifts are not copied.",
    )

    def __init__(self, data: Any, unit: Unit, **options: Any) -> None:
        super().__init__(data, **options)
        self.fields["only"] = forms.ModelChoiceField(
            staff_of(unit), label="For", required=False, empty_label="Everyone"
        )


@for_unit(Access.SCHEDULER)
def copy(request: SignedIn, unit: Unit) -> HttpResponse:
    first, scheduler = first_day(request, unit), request.viewer.person
    form = CopyForm(
        posted(request), unit, initial={"first": first, "until": first + 2 * WEEK - DAY}
    )
    if form.is_valid():
        typed, today = form.cleaned_data, unit.clock.date_of(timezone.now())
        first_copied = typed["first"] + typed["weeks"] * WEEK
        if submit(
            request,
            lambda: copy_forward(by=scheduler, unit=unit, **typed),
            _copied_message,
            form=form,
            warning=lambda _: warning_about_signups(unit, first_copied, typed["until"], today),
        ):
            return redirect(f"{reverse('schedule', args=[unit.pk])}?from={first_copied}")
    page = {
        "form": form,
        "unit": unit,
        "title": "Copy weeks forward",
        "button": "Copy to the draft",
    }
    return render(request, "schedule/form.html", page | {"back": grid_url(request, unit)})


def _copied_message(counts: tuple[int, int]) -> str:
    copied, skipped = counts
    rest = f" {skipped} skipped, because those days are already taken." if skipped else ""
    return f"{copied} shift{pluralize(copied)} copied to the draft.{rest}"


@for_unit(Access.SCHEDULER)
def review(request: SignedIn, unit: Unit) -> HttpResponse:
    """Show what the draft would change, and publish it on POST."""
    scheduler, answers = request.viewer.person, conflict_answers(request)
    if request.method == "POST":
        sent = publish_arguments(request.POST, answers)
        if submit(
            request,
            lambda: publish_grid_draft(by=scheduler, unit=unit, **sent),
            published_message,
            warning=attrgetter("not_told"),
        ):
            return redirect(grid_url(request, unit))
        return redirect(request.get_full_path())
    page = review_context(unit, answers, timezone.now())
    page |= {"first": first_day(request, unit), "back": grid_url(request, unit)}
    return render(request, "schedule/review.html", page)


def conflict_answers(request: SignedIn) -> dict[str, str]:
    """Return the answers to any conflicts. They are in the URL, as they apply to one review."""
    return {key: request.GET[key] for key in request.GET if key.startswith(f"{About.CONFLICT}:")}


def review_context(
    unit: Unit, answers: dict[str, str], now: datetime, signup: SignUp | None = None
) -> dict[str, object]:
    rows, interview = draft_rows(unit, now, signup), Interview(answers, on_a_page=True)
    edits = rows.standing().exclude(pk__in=rows.picked())
    page: dict[str, object] = {
        "unit": unit,
        "signup": signup,
        "draft_state": state_of_draft(rows),
        "authors": list(Person.objects.filter(pk__in=edits.values("author")).order_by("name")),
    }
    try:
        page["plan"] = plan_grid_draft(unit, interview, now, signup)
    except Unsettled:
        pass  # The page lists what is wrong.
    except Refusal as refusal:
        page["refusal"] = str(refusal)
    return page | {"interview": interview, "questions": list(interview.asked.values())}


def published_message(plan: Plan) -> str:
    counts = ", ".join(f"{plan.counts[kind]} {kind}" for kind in ("added", "changed", "removed"))
    return f"Published: {counts}."


@for_unit(Access.SCHEDULER)
@require_POST
def discard(request: SignedIn, unit: Unit) -> HttpResponse:
    scheduler, seen = request.viewer.person, request.POST.get("seen", "")
    submit(request, lambda: discard_draft(by=scheduler, unit=unit, seen=seen), "Draft discarded.")
    return redirect(grid_url(request, unit))
