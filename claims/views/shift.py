"""A shift: whose is it now, and how did it get there?"""

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from claims.actions.posting import post_shift, post_unlisted_shift
from claims.actions.staffing import cancel_shift
from claims.audience import colleagues
from claims.cards import card_for
from claims.models import Posting
from claims.views.forms import PostingForm
from shiftswap.roster.models import Shift
from shiftswap.staff.access import SignedIn, signed_in
from shiftswap.staff.forms import posted
from shiftswap.staff.models import Access, Event
from shiftswap.staff.submissions import submit

POSTED = "Posted. Still yours until someone takes it."


@signed_in
@require_safe
def shift(request: SignedIn, shift_id: int) -> HttpResponse:
    viewer, now = request.viewer, timezone.now()
    shift = visible_shift(request, shift_id)
    posting = shift.postings.with_details().order_by("pk").last()
    is_open = posting is not None and posting.status_at(now) == Posting.Status.OPEN
    is_hers, is_charge = shift.holder == viewer.person, viewer.has(Access.CHARGE, shift.unit_id)
    is_ahead = not shift.cancelled_at and now < shift.ends_at
    page: dict[str, object] = {
        "shift": shift,
        "unit": shift.unit,
        "card": card_for(viewer, now, posting.pk) if posting else None,
        "is_open": is_open,
        "is_hers": is_hers,
        "is_charge": is_charge,
        "is_ahead": is_ahead,
        "can_post": (is_hers or is_charge)
        and is_ahead
        and not is_open
        and (now < shift.starts_at or not shift.holder),
        "history": Event.objects.filter(shift_id=shift.pk).order_by("pk"),
    }
    if is_charge and posting and is_open:
        everyone = colleagues(posting, shift.unit, now)
        page["texted"] = [one for one in everyone if one.offer]
        page["not_texted"] = [one for one in everyone if not one.offer and one.verdict.allowed]
        page["unable"] = [one for one in everyone if not one.offer and not one.verdict.allowed]
    elif is_charge and posting:
        page["offers"] = posting.offers.select_related("person", "message").order_by("pk")
    return render(request, "nurse/shift.html", page)


@signed_in
@require_POST
def post(request: SignedIn, shift_id: int) -> HttpResponse:
    shift, me = visible_shift(request, shift_id), request.viewer.person
    note = request.POST.get("note", "")
    done = POSTED if shift.holder == me else "Posted."
    submit(request, lambda: post_shift(by=me, shift=shift, note=note), done)
    return redirect("shift", shift.pk)


@signed_in
def post_unlisted(request: SignedIn) -> HttpResponse:
    me, units = request.viewer.person, {unit.pk: unit for unit in request.viewer.units()}
    form = PostingForm(posted(request))
    if len(units) > 1:
        choices = [(unit.pk, unit.name) for unit in units.values()]
        form.fields["unit"] = forms.TypedChoiceField(choices=choices, coerce=int)
    if form.is_valid():
        typed = dict(form.cleaned_data)
        unit = units[typed.pop("unit", min(units))]
        if submit(
            request,
            lambda: post_unlisted_shift(by=me, unit=unit, holder=me, **typed),
            POSTED,
            form=form,
        ):
            return redirect("mine")
    page = {"form": form, "title": "Post a shift that is not listed", "button": "Post shift"}
    return render(request, "nurse/form.html", page)


@signed_in
@require_POST
def cancel(request: SignedIn, shift_id: int) -> HttpResponse:
    shift = visible_shift(request, shift_id)
    submit(request, lambda: cancel_shift(by=request.viewer.person, shift=shift), "Cancelled.")
    return redirect("shift", shift.pk)


def visible_shift(request: SignedIn, shift_id: int) -> Shift:
    shifts = Shift.objects.select_related("unit", "role", "holder", "listed_for")
    return get_object_or_404(shifts, pk=shift_id, unit__in=list(request.viewer.memberships))
