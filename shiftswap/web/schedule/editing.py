"""This page adds, moves, retimes and removes the shifts in one cell of the draft."""

import re
from collections.abc import Callable
from datetime import date
from operator import attrgetter
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from claims.planning.grid import editing
from claims.planning.grid.sketch import GridSchedule, GridShift
from claims.roster.models import DraftStep, shift_hours
from claims.rules.kinds import kind_choices
from claims.signup.edit_warnings import warning_about_edit
from claims.staff.models import Access, Person, Role, Unit
from claims.staff.people import staff_of
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.fields import hidden_field
from shiftswap.web.schedule.grid import grid_url
from shiftswap.web.schedule.rows import OPEN
from shiftswap.web.shift_fields import HoursForm, KindField, parse_iso_date, usual_shifts
from shiftswap.web.submissions import submit

Holders = dict[str, Person | Role]


class ShiftForm(HoursForm):
    kind = KindField()
    seen = hidden_field()

    def __init__(self, data: Any, unit: Unit, holders: Holders, **options: Any) -> None:
        super().__init__(data, **options)
        self.unit, self.holders = unit, holders
        names = [(key, _name_of(holder)) for key, holder in holders.items()]
        self.fields["holder"] = forms.ChoiceField(label="Assigned to", choices=names)
        self.order_fields(["start", "end", "holder", "day"])

    def placing(self) -> dict[str, Any]:
        typed = self.cleaned_data
        hours = shift_hours(self.unit.clock, typed["day"], typed["start"], typed["end"])
        return {"holder": self.holders[typed["holder"]], "hours": hours, "kind": typed["kind"]}


@for_unit(Access.SCHEDULER)
def edit_cell(request: SignedIn, unit: Unit) -> HttpResponse:
    found = re.fullmatch(r"([0-9]{1,18})\.(.+)", request.GET.get("at", ""))
    if not found or not (day := parse_iso_date(found[2])):
        return redirect("schedule", unit.pk)
    person_id = int(found[1])
    member = unit.memberships.select_related("person").filter(person=person_id).first()
    if person_id != OPEN and member is None:
        return redirect("schedule", unit.pk)
    holders: Holders = {str(person.pk): person for person in staff_of(unit)}
    holders |= {f"open-{role.pk}": role for role in unit.roles.order_by("pk")}

    submitted = None
    if request.method == "POST":
        submitted = ShiftForm(request.POST, unit, holders, auto_id="sent-%s")
        if _apply_edit(request, unit, day, submitted):
            return redirect(grid_url(request, unit))

    def form_for(state: str, number: int, **initial: object) -> ShiftForm:
        if submitted and "holder" in submitted.data and submitted.data.get("seen", "") == state:
            return submitted
        initial = {"day": day, "seen": state} | initial
        return ShiftForm(None, unit, holders, initial=initial, auto_id=f"{number}-%s")

    def with_form(number: int, grid_shift: GridShift) -> tuple[GridShift, ShiftForm]:
        duty = grid_shift.duty
        start, end = (unit.clock.local(moment).time() for moment in duty.hours)
        holder = duty.holder_id or f"open-{duty.role_id}"
        hours = {"day": unit.clock.date_of(duty.starts_at), "start": start, "end": end}
        return grid_shift, form_for(
            grid_shift.state, number, holder=holder, kind=duty.kind, **hours
        )

    now = timezone.now()
    sketch = GridSchedule(unit, unit.draft_shifts.all(), now, day, 1)
    grid_shifts = sketch.cells.get((person_id or None, day), [])
    default_holder = (
        str(person_id) if member else next(key for key in holders if key.startswith("open"))
    )
    page: dict[str, Any] = {
        "unit": unit,
        "member": member,
        "day": day,
        "now": now,
        "back": grid_url(request, unit),
        "is_on_leave": sketch.leave.get((person_id, day)),
        "is_off_elsewhere": (person_id, day) in sketch.leave,
        "elsewhere": sketch.elsewhere.get((person_id, day)),
        "is_asked_off": day in sketch.wishlists[person_id].asked_off,
        "wishes": sketch.wishlists[person_id].on(day).stated,
        "grid_shifts": [
            with_form(number, grid_shift) for number, grid_shift in enumerate(grid_shifts, 1)
        ],
        "overtaken": sketch.overtaken,
        "is_taken": any(not grid_shift.is_struck for grid_shift in grid_shifts),
        "kinds": kind_choices(),
        "usual": usual_shifts(unit),
        "roles": {key: holder for key, holder in holders.items() if isinstance(holder, Role)},
        "adding": form_for("", 0, holder=default_holder),
    }
    if submitted and submitted.non_field_errors() and not _is_on_page(submitted, page):
        page["refusal"] = submitted.non_field_errors()[0]
    return render(request, "schedule/cell.html", page)


def _is_on_page(form: ShiftForm, page: dict[str, Any]) -> bool:
    """Return whether the page shows this form. It does not if the shift has since changed."""
    return form is page["adding"] or any(
        form is shown_form for _, shown_form in page["grid_shifts"]
    )


def _apply_edit(request: SignedIn, unit: Unit, day: date, form: ShiftForm) -> bool:
    scheduler, seen = request.viewer.person, request.POST.get("seen", "")
    actions_without_form: dict[str, Callable[..., DraftStep]] = {
        "remove": editing.remove_shift_in_draft,
        "undo": editing.restore_published_shift,
    }
    if action := actions_without_form.get(request.POST.get("do", "")):
        return submit(
            request, lambda: action(by=scheduler, unit=unit, day=day, seen=seen), attrgetter("says")
        )

    def save() -> DraftStep:
        if not seen:
            return editing.add_draft_shift(by=scheduler, unit=unit, **form.placing())
        return editing.change_shift_in_draft(
            by=scheduler, unit=unit, day=day, seen=seen, **form.placing()
        )

    return form.is_valid() and submit(
        request,
        save,
        attrgetter("says"),
        form=form,
        warning=warning_about_edit,
    )


def _name_of(holder: Person | Role) -> str:
    return f"Open {holder.name} shift" if isinstance(holder, Role) else holder.name
