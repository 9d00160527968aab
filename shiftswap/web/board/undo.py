"""This page undoes a change, and says what is still possible if someone has acted since."""

from django import forms
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme

from claims.staff.models import Access, Unit
from claims.undoing.actions import UndoPlan, undo_change, who_acted, with_undo_marks
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.fields import hidden_field, posted
from shiftswap.web.shift_fields import reason_field
from shiftswap.web.submissions import submit

MOST_SENTENCES = 4  # in the message after an undo


class UndoForm(forms.Form):
    reason = reason_field()
    seen = hidden_field()
    corrects = forms.BooleanField(widget=forms.HiddenInput, required=False)
    next = hidden_field()


@for_unit(Access.CHARGE)
def undo(request: SignedIn, unit: Unit, event_id: int) -> HttpResponse:
    event, viewer = get_object_or_404(unit.events.for_reading(), pk=event_id), request.viewer
    form, sent = UndoForm(posted(request)), request.POST or request.GET
    back, corrects = sent.get("next", ""), sent.get("corrects") in {"1", "True"}

    def act() -> list[str]:
        typed = form.cleaned_data
        return undo_change(
            by=viewer.person,
            event=event,
            seen=typed["seen"],
            reason=typed["reason"],
            corrects=corrects,
        )

    if form.is_valid() and submit(request, act, _outcome, form=form):
        if back.startswith("/") and url_has_allowed_host_and_scheme(back, allowed_hosts=None):
            return HttpResponseRedirect(back)
        return redirect("shift", event.shift_id) if event.shift_id else redirect("history", unit.pk)

    plan = UndoPlan(event, timezone.now(), corrects)
    initial = {"seen": plan.seen, "corrects": corrects, "next": back, "reason": sent.get("reason")}
    readable = with_undo_marks(
        later for later in plan.in_the_way if viewer.has(Access.CHARGE, later.unit_id)
    )
    page = {
        "unit": unit,
        "event": event,
        "plan": plan,
        "errors": [error for errors in form.errors.values() for error in errors],
        "form": UndoForm(initial=initial),
        "in_the_way": [
            (who_acted(later, may_read=later in readable), later if later in readable else None)
            for later in plan.in_the_way
        ],
        "lacks": [
            (other, access)
            for other, access in plan.access.items()
            if not viewer.has(access, other.pk)
        ],
    }
    return render(request, "board/undo.html", page)


def _outcome(says: list[str]) -> str:
    more = ["History has the rest."] if says[MOST_SENTENCES:] else []
    return " ".join(["Undone.", *says[:MOST_SENTENCES], *more])
