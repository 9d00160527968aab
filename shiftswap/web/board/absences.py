"""These views record a sick call, answer a call-off, and act on a text that was passed on."""

from collections.abc import Callable, Iterator, Sequence

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from claims.crews.needs import record_sick_call_without_cover, take_off_without_cover
from claims.roster.models import Shift
from claims.staff.events import Kind
from claims.staff.models import Access, Unit
from claims.swaps.absences.alerts import is_seen_on
from claims.swaps.absences.call_offs import accept_call_off, withdraw_call_off
from claims.swaps.absences.sick_calls import record_sick_call, take_off_sick
from claims.swaps.absences.unread_texts import mark_texts_read, record_sick_call_from_text
from claims.swaps.filling.offers import needs_phone_calls
from claims.swaps.models import CallOff, Posting
from claims.swaps.texts import describe
from claims.swaps.workdays import rest_of_day
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.board.shift_changes import for_shift, left_without_preceptor, submit_change
from shiftswap.web.submissions import submit


class TextsShownForm(forms.Form):
    read_through = forms.IntegerField()


@for_shift
@require_POST
def sick_call(request: SignedIn, shift: Shift) -> HttpResponse:
    seen, reason = (request.POST.get(name, "") for name in ("seen", "reason"))
    charge_nurse, never_came = request.viewer.person, "never_came" in request.POST
    record = record_sick_call_without_cover if "no_cover" in request.POST else record_sick_call
    _submit_sick_call(
        request,
        shift,
        lambda: record(
            by=charge_nurse, shift=shift, seen=seen, reason=reason, never_came=never_came
        ),
    )
    return redirect("shift", shift.pk)


@for_unit(Access.CHARGE)
@require_POST
def accept(request: SignedIn, unit: Unit, number: int) -> HttpResponse:
    call_off, form = _call_off_on(unit, number), request.POST
    shown = TextsShownForm(form)
    here = [piece for piece in call_off.pieces(timezone.now()) if piece.unit == unit]
    _submit_sick_call(
        request,
        here[0] if here else call_off.shift,
        lambda: accept_call_off(
            by=request.viewer.person,
            request=call_off,
            unit=unit,
            seen=form.get("seen", ""),
            read_through=shown.cleaned_data["read_through"] if shown.is_valid() else 0,
            never_came="never_came" in form if "asked_if_came" in form else None,
            take_off=take_off_without_cover if "no_cover" in form else take_off_sick,
        ),
    )
    return redirect("board", unit.pk)


@for_unit(Access.CHARGE)
@require_POST
def close(request: SignedIn, unit: Unit, number: int) -> HttpResponse:
    call_off, charge_nurse = _call_off_on(unit, number), request.viewer.person
    done = f"Call-off closed. {call_off.person.name} keeps the shift."
    submit(request, lambda: withdraw_call_off(by=charge_nurse, request=call_off, unit=unit), done)
    return redirect("board", unit.pk)


@for_unit(Access.CHARGE)
@require_POST
def mark_read(request: SignedIn, unit: Unit, text_id: int) -> HttpResponse:
    last = get_object_or_404(unit.unread_texts, pk=text_id)
    submit(request, lambda: mark_texts_read(by=request.viewer.person, last=last), "Marked as read.")
    return redirect("board", unit.pk)


@for_unit(Access.CHARGE)
@require_POST
def sick_call_from_text(request: SignedIn, unit: Unit, text_id: int, shift_id: int) -> HttpResponse:
    last = get_object_or_404(unit.unread_texts, pk=text_id)
    shift = get_object_or_404(unit.shifts, pk=shift_id)
    seen, never_came = request.POST.get("seen", ""), "never_came" in request.POST
    _submit_sick_call(
        request,
        shift,
        lambda: record_sick_call_from_text(
            by=request.viewer.person, last=last, shift=shift, seen=seen, never_came=never_came
        ),
    )
    return redirect("board", unit.pk)


def _call_off_on(unit: Unit, number: int) -> CallOff:
    call_off = get_object_or_404(CallOff, pk=number)
    if not is_seen_on(call_off, unit, timezone.now()):
        raise Http404
    return call_off


def _submit_sick_call(
    request: SignedIn, shift: Shift, record: Callable[[], Posting | None]
) -> None:
    rest = rest_of_day(shift, timezone.now())
    also, separate = rest.same_workday, rest.separate_on(shift.unit_id)
    covers = "no_cover" not in request.POST

    def act() -> str:
        warning = left_without_preceptor([shift, *also]) + "".join(
            f" {shift.holder} stays on {describe(other.unit, other)}, which is a separate shift."
            for other in separate
        )
        return " ".join(_sick_call_outcome(shift, record(), also, covers=covers)) + warning

    submit_change(request, [shift, *also], act, lambda says: says)


def _sick_call_outcome(
    shift: Shift, posting: Posting | None, also: Sequence[Shift], *, covers: bool
) -> Iterator[str]:
    yield f"{shift.holder} is out."
    if not posting:
        yield "No open shift was posted."
        if (last := shift.unit.events.latest("pk")).kind == Kind.NEED_ADJUSTED and last.facts:
            yield f"The crew's {last.facts['role']} need is now {last.facts['needed']}."
    elif not posting.is_urgent(posting.posted_at):
        yield "The shift is open. Offers go out a few at a time."
    elif needs_phone_calls(posting):
        yield "The shift is open. Nobody can be texted now. Tap Fill to see who to call."
    else:
        yield "The shift is open. Urgent offers are going out."
    for piece in also:
        if piece.is_coverable and (covers or piece.unit_id != shift.unit_id):
            yield f"{describe(piece.unit, piece)} on {piece.unit.name} is open too."
