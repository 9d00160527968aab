"""These views handle low census: volunteering, sending a nurse home, and calling them back."""

from datetime import datetime
from typing import NamedTuple

from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_POST

from claims.floating import low_census
from claims.floating.send_home_list import already_off, whom_to_send_home
from claims.records.coverage import Coverage
from claims.records.crews import Crew
from claims.records.staffing import working_day
from claims.roster.models import Shift
from claims.staff.formats.local_time import day_name
from claims.staff.models import Access, Unit
from claims.swaps.filling.sent_home import sends_people_home
from claims.swaps.texts import describe
from shiftswap.web.access import SignedIn, for_unit, signed_in
from shiftswap.web.board.shift_changes import for_shift, left_without_preceptor
from shiftswap.web.live import live
from shiftswap.web.nurse.shift import visible_shift
from shiftswap.web.shift_fields import parse_iso_date
from shiftswap.web.submissions import submit


class Choice(NamedTuple):
    words: str
    crew: Crew


@for_unit(Access.CHARGE)
@live
def low_census_page(request: SignedIn, unit: Unit) -> TemplateResponse:
    now = timezone.now()
    if not sends_people_home(unit, now):
        raise Http404
    choices = _crew_choices(unit, now)
    chosen = next((choice for choice in choices if choice.words == request.GET.get("crew")), None)
    chosen = chosen or _crew_asked_for(request, unit, now) or next(iter(choices), None)
    page = {
        "unit": unit,
        "choices": choices if chosen in [*choices, None] else [chosen],
        "chosen": chosen,
        "already_off": already_off(unit, now),
        "candidates": whom_to_send_home(unit, chosen.crew.shifts, now) if chosen else [],
    }
    return TemplateResponse(request, "board/low_census.html", page)


def _crew_asked_for(request: SignedIn, unit: Unit, now: datetime) -> Choice | None:
    """Return the crew whose need was just lowered, which may be on any day."""
    if not (day := parse_iso_date(request.GET.get("day", ""))):
        return None
    for (_, part), crew in Coverage(unit, now, day, 1).crews.items():
        for role, role_crew in crew.by_role:
            if (part.name.lower(), role) == (request.GET.get("part"), request.GET.get("role")):
                return Choice(f"{role}, {day_name(day)} {part.name.lower()} shift", role_crew)
    return None


def _crew_choices(unit: Unit, now: datetime) -> list[Choice]:
    coverage = Coverage(unit, now, working_day(unit.clock, now), 2)
    labeled_crews = [("now", coverage.on_now)]
    labeled_crews += [
        (f"from {unit.clock.time(next_crew.starts_at)}", next_crew)
        for next_crew in coverage.up_next
    ]
    return [
        Choice(f"{role} {when}", role_crew)
        for when, crew in labeled_crews
        for role, role_crew in crew.by_role
        if any(shift.holder_id for shift in role_crew.shifts)
    ]


@for_shift
@require_POST
def send_home(request: SignedIn, shift: Shift) -> HttpResponse:
    charge_nurse, seen = request.viewer.person, request.POST.get("seen", "")
    on_call, warning = "standby" in request.POST, left_without_preceptor([shift])
    submit(
        request,
        lambda: low_census.send_home(by=charge_nurse, shift=shift, on_call=on_call, seen=seen),
        lambda away: (
            f"{away.person.name} is {'on call for' if on_call else 'off'} "
            f"{describe(shift.unit, away)}.{warning}"
        ),
    )
    return redirect("board", shift.unit_id)


@signed_in
@require_POST
def volunteer(request: SignedIn, shift_id: int) -> HttpResponse:
    shift, person = visible_shift(request, shift_id), request.viewer.person
    would_go, seen = "would_go" in request.POST, request.POST.get("seen", "")
    submit(
        request,
        lambda: low_census.volunteer(by=person, shift=shift, would_go=would_go, seen=seen),
        "You are on the volunteer list. The shift stands unless the charge nurse sends you home."
        if would_go
        else "Removed from the volunteer list.",
    )
    return redirect("shift", shift.pk)
