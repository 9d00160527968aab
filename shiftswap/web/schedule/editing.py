"""One cell of the grid: adding, moving, retiming and removing its shifts, in her draft."""

import re
from collections.abc import Callable
from datetime import date, time
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from claims.planning.grid import editing as pencilling
from claims.planning.grid.sketch import Sketch, Stroke
from claims.staff.formats.local_time import Span
from claims.staff.models import Access, Person, Role, Unit
from claims.staff.people import staff_of
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.schedule.grid import OPEN, way_back
from shiftswap.web.shift_fields import HoursForm, date_in
from shiftswap.web.submissions import submit

Holders = dict[str, Person | Role]


class ShiftForm(HoursForm):
    seen = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, data: Any, unit: Unit, holders: Holders, **options: Any) -> None:
        super().__init__(data, **options)
        self.unit, self.holders = unit, holders
        names = [(key, _name_of(one)) for key, one in holders.items()]
        self.fields["holder"] = forms.ChoiceField(label="Whose", choices=names)
        self.order_fields(["start", "end", "holder", "day"])

    def placing(self) -> dict[str, Any]:
        typed = self.cleaned_data
        hours = pencilling.hours_on(self.unit, typed["day"], typed["start"], typed["end"])
        return {"holder": self.holders[typed["holder"]], "hours": hours}


@for_unit(Access.SCHEDULER)
def edit_cell(request: SignedIn, unit: Unit) -> HttpResponse:
    found = re.fullmatch(r"([0-9]{1,18})\.(.+)", request.GET.get("at", ""))
    if not found or not (day := date_in(found[2])):
        return redirect("schedule", unit.pk)
    me, person_id = request.viewer.person, int(found[1])
    member = unit.memberships.select_related("person").filter(person=person_id).first()
    if person_id != OPEN and member is None:
        return redirect("schedule", unit.pk)
    holders: Holders = {str(one.pk): one for one in staff_of(unit)}
    holders |= {f"open-{one.pk}": one for one in unit.roles.order_by("pk")}

    sent = None
    if request.method == "POST":
        sent = ShiftForm(_with_usual_hours(request), unit, holders, auto_id="sent-%s")
        if _carried_out(request, unit, day, sent):
            return redirect(way_back(request, unit))

    def form_for(state: str, number: int, **initial: object) -> ShiftForm:
        if sent and "holder" in sent.data and sent.data.get("seen", "") == state:
            return sent
        initial |= {"day": day, "seen": state}
        return ShiftForm(None, unit, holders, initial=initial, auto_id=f"{number}-%s")

    def shown(number: int, stroke: Stroke) -> tuple[Stroke, ShiftForm]:
        duty = stroke.duty
        start, end = (unit.clock.local(one).time() for one in duty.hours)
        holder = duty.holder_id or f"open-{duty.role_id}"
        return stroke, form_for(stroke.state, number, holder=holder, start=start, end=end)

    now = timezone.now()
    sketch = Sketch(unit, me, now, day, 1)
    strokes = sketch.cells.get((person_id or None, day), [])
    own = str(person_id) if member else next(key for key in holders if key.startswith("open"))
    page: dict[str, Any] = {
        "unit": unit,
        "member": member,
        "day": day,
        "now": now,
        "back": way_back(request, unit),
        "is_on_leave": sketch.leave.get((person_id, day)),
        "is_off_elsewhere": (person_id, day) in sketch.leave,
        "elsewhere": sketch.elsewhere.get((person_id, day)),
        "is_asked_off": day in sketch.wishlists[person_id].asked_off,
        "wishes": sketch.wishlists[person_id].on(day).stated,
        "strokes": [shown(number, one) for number, one in enumerate(strokes, 1)],
        "overtaken": sketch.overtaken,
        "is_taken": any(not one.is_struck for one in strokes),
        "usual": [_usual(unit, day, *one) for one in pencilling.usual_hours(unit, me, now)],
        "roles": {key: one for key, one in holders.items() if isinstance(one, Role)},
        "adding": form_for("", 0, holder=own),
    }
    if sent and sent.non_field_errors() and not _is_drawn(sent, page):
        page["refusal"] = sent.non_field_errors()[0]
    return render(request, "schedule/cell.html", page)


def _is_drawn(form: ShiftForm, page: dict[str, Any]) -> bool:
    """Not if the shift that it was for has changed since."""
    return form is page["adding"] or any(form is one for _, one in page["strokes"])


def _carried_out(request: SignedIn, unit: Unit, day: date, form: ShiftForm) -> bool:
    me, seen = request.viewer.person, request.POST.get("seen", "")
    simple: dict[str, Callable[..., None]] = {
        "remove": pencilling.strike_out,
        "undo": pencilling.rub_out,
    }
    if action := simple.get(request.POST.get("do", "")):
        return submit(request, lambda: action(by=me, unit=unit, day=day, seen=seen))

    def draw() -> None:
        if seen:
            pencilling.redraw(by=me, unit=unit, day=day, seen=seen, **form.placing())
        else:
            pencilling.pencil_in(by=me, unit=unit, **form.placing())

    return form.is_valid() and submit(request, draw, form=form)


def _with_usual_hours(request: HttpRequest) -> dict[str, str]:
    """One button gives both times."""
    fields = {key: request.POST.get(key, "") for key in request.POST}
    if "usual" in fields:
        fields["start"], _, fields["end"] = fields["usual"].partition("-")
        fields[f"sure-{fields['usual'].replace(':', '')}"] = "on"
    return fields


def _usual(unit: Unit, day: date, start: time, end: time) -> tuple[str, str]:
    hours = Span(*unit.clock.period(day, start, end))
    return f"{start:%H:%M}-{end:%H:%M}", " – ".join(map(unit.clock.time, hours))


def _name_of(holder: Person | Role) -> str:
    return f"Open {holder.name}" if isinstance(holder, Role) else holder.name
