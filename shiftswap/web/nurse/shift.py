"""A shift: whose is it now, and how did it get there?"""

from django import forms
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from claims.records.call_list import tools_for
from claims.records.cards import card_for, trades_of
from claims.roster.models import Shift
from claims.staff.models import Access
from claims.swaps.models import Claim, Posting
from claims.swaps.postings import is_own_entry, post_shift, post_unlisted_shift, remove_own_entry
from shiftswap.web.access import SignedIn, signed_in
from shiftswap.web.fields import posted
from shiftswap.web.shift_fields import PartField, PostingForm, note_field, staff_of
from shiftswap.web.submissions import submit

POSTED = "Posted. Still yours until someone takes it."


@signed_in
@require_safe
def shift(request: SignedIn, shift_id: int) -> HttpResponse:
    viewer, now = request.viewer, timezone.now()
    shift = visible_shift(request, shift_id)
    posting = shift.postings.with_details().order_by("pk").last()
    if posting and posting.only_carries_trades and posting.giver != viewer.person:
        posting = None  # it only carries her trades, which show by themselves
    status = posting.status_at(now) if posting else ""
    waiting = Claim.objects.pending().filter(Q(posting__shift=shift) | Q(in_return=shift)).first()
    is_hers, is_charge = shift.holder == viewer.person, viewer.has(Access.CHARGE, shift.unit_id)
    is_ahead = not shift.cancelled_at and now < shift.ends_at
    is_free = is_ahead and not waiting and (now < shift.starts_at or not shift.holder)
    page = {
        "shift": shift,
        "unit": shift.unit,
        "card": card_for(viewer, now, posting.pk) if posting else None,
        "is_open": status == Posting.Status.OPEN,
        "waiting": waiting,
        "is_hers": is_hers,
        "is_charge": is_charge,
        "is_ahead": is_ahead,
        "can_post": is_free and status != Posting.Status.OPEN and (is_hers or is_charge),
        "can_remove": is_own_entry(shift, viewer.person, now),
        "can_trade": is_free and shift.holder,
        "trades": [one for one in trades_of(viewer, now) if shift in (one.mine, one.theirs)],
        "history": shift.unit.events.about_shifts([shift.pk]).for_reading().order_by("pk"),
    }
    tools = tools_for(shift, posting, waiting, now) if is_charge else {}
    return render(request, "nurse/shift.html", page | tools)


@signed_in
@require_POST
def post(request: SignedIn, shift_id: int) -> HttpResponse:
    shift, me = visible_shift(request, shift_id), request.viewer.person
    note, wants_trade = request.POST.get("note", ""), "wants_trade" in request.POST
    seen = request.POST.get("seen", "")
    submit(
        request,
        lambda: post_shift(by=me, shift=shift, note=note, wants_trade=wants_trade, seen=seen),
        POSTED if shift.holder == me else "Posted.",
    )
    return redirect("shift", shift.pk)


@signed_in
def post_with_options(request: SignedIn, shift_id: int) -> HttpResponse:
    shift, me = visible_shift(request, shift_id), request.viewer.person
    roles = [shift.role.name, *shift.role.covered_by]
    peers = shift.unit.memberships.filter(role__name__in=roles).exclude(person=shift.holder)
    form = forms.Form(posted(request), initial={"seen": shift.state})
    form.fields["seen"] = forms.CharField(widget=forms.HiddenInput, required=False)
    form.fields["part"] = PartField(shift, shift, label="Which hours")
    form.fields["note"] = note_field()
    form.fields["only_to"] = forms.ModelMultipleChoiceField(
        staff_of(shift.unit).filter(pk__in=peers.values("person")),
        label="Tick nobody to offer it to everyone",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    done = POSTED if shift.holder == me else "Posted."
    if form.is_valid() and submit(
        request, lambda: post_shift(by=me, shift=shift, **form.cleaned_data), done, form=form
    ):
        return redirect("shift", shift.pk)
    page = {"form": form, "shift": shift, "unit": shift.unit}
    return render(request, "nurse/post_options.html", page)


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
def remove(request: SignedIn, shift_id: int) -> HttpResponse:
    shift, me = visible_shift(request, shift_id), request.viewer.person
    submit(request, lambda: remove_own_entry(by=me, shift=shift), "Removed.")
    return redirect("mine")


def visible_shift(request: SignedIn, shift_id: int) -> Shift:
    shifts = Shift.objects.select_related("unit", "role", "holder")
    return get_object_or_404(shifts, pk=shift_id, unit__in=list(request.viewer.memberships))
