"""These views suggest whom to float, confirm a float, and end it."""

from typing import Any

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.http import require_safe

from claims.floating.float_list import floaters, home_notice
from claims.floating.floats import float_nurse
from claims.records.gaps import Gaps
from claims.roster.models import Shift
from claims.staff.formats.local_time import Span
from claims.staff.models import Access, Role, Unit
from claims.staff.viewer import Viewer
from claims.swaps.models import Away
from claims.swaps.texts import describe
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.board.flags import flags_for
from shiftswap.web.board.shift_changes import for_shift
from shiftswap.web.board.shift_forms import ChangeForm
from shiftswap.web.fields import Toggles, posted
from shiftswap.web.shift_fields import PartField, parse_span, refresh_seen_state
from shiftswap.web.submissions import submit

MAX_SUGGESTED, MOST_TOGGLES = 30, 6


class FloatForm(ChangeForm):
    role = forms.ModelChoiceField(Role.objects.all(), required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any, shift: Shift, viewer: Viewer, query: Any) -> None:
        initial = {name: query.get(name, "") for name in ("to", "part", "role")}
        super().__init__(data, initial=initial | {"seen": shift.state})
        units = {str(unit.pk): unit for unit in viewer.units(Access.CHARGE) if unit != shift.unit}
        self.fields["to"] = forms.TypedChoiceField(
            label="Float to",
            choices=[(pk, unit.name) for pk, unit in units.items()],
            coerce=units.__getitem__,
            widget=Toggles if len(units) <= MOST_TOGGLES else forms.Select,
        )
        if len(units) == 1:
            [self.initial["to"]] = units
        # The hours that the other unit needs may be in the middle of the nurse's shift.
        suggested = parse_span((data or query).get("part", ""))
        if not data and suggested and suggested.covers(shift):
            self.initial["part"], suggested = "", None
        self.fields["part"] = part = PartField(
            shift, from_now=True, also=suggested, label="Which hours"
        )
        self.chosen_part = part.parts.get(self["part"].value() or "")
        self.order_fields(["to", "part"])

    def clean(self) -> dict[str, Any]:
        typed = self.cleaned_data
        if (role := typed.get("role")) and role.unit != typed.get("to"):
            typed["role"] = None  # The user chose a different unit from the suggested one.
        return typed


@for_unit(Access.CHARGE)
@require_safe
def whom_to_float(request: SignedIn, unit: Unit) -> HttpResponse:
    role = unit.roles.filter(name=request.GET.get("role", "")).first()
    if not (role and (window := parse_span(request.GET.get("part", "")))):
        raise Http404
    now = timezone.now()
    found = floaters(unit, role, window, request.viewer.units(Access.CHARGE), now)
    gaps = Gaps.around(unit, now, window)
    gap = gaps.find(role.name, window)
    page = {
        "unit": unit,
        "role": role,
        "window": window,
        "now": now,
        "floaters": found[:MAX_SUGGESTED],
        "gaps": gaps.cards([gap] if gap else []),
    }
    return render(request, "house/whom_to_float.html", page)


@for_shift
def float_holder(request: SignedIn, shift: Shift) -> HttpResponse:
    viewer = request.viewer
    form = FloatForm(posted(request), shift, viewer, request.GET)

    def act() -> Away:
        return float_nurse(by=viewer.person, shift=shift, **form.cleaned_data)

    def done(away: Away) -> str:
        return (
            f"{away.person.name} is floated to {away.to_unit} for "
            f"{describe(shift.unit, Span.of(away))}."
        )

    if request.htmx:
        response = flags_for(request, form, act)
        response.write(render_to_string("house/home_unit.html", _home_unit(form, shift)))
        return response
    if form.is_valid() and submit(request, act, done, form=form):
        return _redirect_back(viewer, shift.unit)
    refresh_seen_state(form, shift)
    page = {
        "form": form,
        "shift": shift,
        "title": f"Float {shift.holder or 'nobody'}",
        "lead": f"From {shift.unit.name}, {describe(shift.unit, shift)} · {shift.role.name}",
        "button": "Float",
    }
    return render(request, "house/float.html", page | _home_unit(form, shift))


def _home_unit(form: FloatForm, shift: Shift) -> dict[str, object]:
    return {"shift": shift, "notice": home_notice(shift, form.chosen_part, timezone.now())}


def _redirect_back(viewer: Viewer, unit: Unit) -> HttpResponse:
    return redirect("house") if viewer.person.house_access else redirect("board", unit.pk)
