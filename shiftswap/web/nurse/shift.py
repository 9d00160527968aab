"""A shift: whose is it now, and how did it get there?"""

from datetime import datetime

from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.utils import timezone

from claims.floating.float_list import why_it_is_off
from claims.records.call_list import tools_for
from claims.records.nurse.cards import cards_on
from claims.records.nurse.own_shifts import own_shifts
from claims.records.nurse.posting_status import Standing, Whereabouts
from claims.records.nurse.visible_postings import offered_to
from claims.roster.models import Shift
from claims.roster.parts import can_be_split
from claims.rules.filling import Filling
from claims.staff.formats.local_time import Span
from claims.staff.merged import records_of
from claims.staff.models import Access
from claims.staff.viewer import Viewer
from claims.swaps.models import Volunteer
from claims.swaps.postings import is_own_entry
from claims.swaps.trades.listing import trades_of
from shiftswap.web.access import SignedIn, signed_in
from shiftswap.web.live import live


@signed_in
@live
def shift(request: SignedIn, shift_id: int) -> TemplateResponse:
    viewer, now = request.viewer, timezone.now()
    if elsewhere := _on_another_unit(viewer, shift_id, now):
        return TemplateResponse(request, "nurse/guest_shift.html", elsewhere)
    shift, me = visible_shift(request, shift_id), viewer.person
    mine = own_shifts(me, [shift], now)[0] if shift.holder == me else None
    is_hers, is_charge = shift.holder == me, viewer.has(Access.CHARGE, shift.unit_id)
    whereabouts = Whereabouts([shift], now)
    afoot = [
        one
        for one in whereabouts.afoot_with(shift)
        # A posting that only carries trades is between those who are in them.
        if is_hers or one.request or not (one.posting and one.posting.only_carries_trades)
    ]
    is_ahead = not shift.cancelled_at and now < shift.ends_at
    is_free = is_ahead and (now < shift.starts_at or not shift.holder)
    is_open = any(one.standing == Standing.POSTED for one in afoot)
    is_asked_for = any(one.request for one in afoot)
    unposted = Span.of(shift).without(*(one.hours for one in afoot if one.is_afoot))
    ids = [shift.pk, *shift.absorbed.values_list("pk", flat=True)]
    page = {
        "shift": shift,
        "unit": shift.unit,
        "afoot": [(one, one.says(me.pk, shift.unit.clock, out_of=shift)) for one in afoot],
        "cards": cards_on(viewer, now, shift),
        "origins": mine.origins if mine else [],
        "incentives": mine.incentives if mine else [],
        "other_pieces": [
            (piece, any(one.standing == Standing.POSTED for one in whereabouts.afoot_with(piece)))
            for piece in whereabouts.pieces_of(shift)
            if piece != shift
        ],
        "away": why_it_is_off(shift),
        "is_open": is_open,
        "is_hers": is_hers,
        "is_charge": is_charge,
        "is_ahead": is_ahead,
        "can_post": is_free and not is_open and not is_asked_for and (is_hers or is_charge),
        "can_post_part": is_hers and is_ahead and unposted and can_be_split(shift, shift, now),
        "can_remove": is_own_entry(shift, me, now),
        "can_trade": is_free
        and not is_asked_for
        and shift.holder
        and shift.unit_id in viewer.memberships,
        "volunteering": _volunteering(shift) if is_ahead and (is_hers or is_charge) else None,
        "can_float": is_charge and is_ahead and shift.holder and viewer.units(Access.CHARGE)[1:],
        "trades": [one for one in trades_of(viewer, now) if shift in (one.mine, one.theirs)],
        "history": shift.unit.events.about_shifts(ids).for_reading().order_by("pk"),
    }
    tools = tools_for(shift, now) if is_charge else {}
    return TemplateResponse(request, "nurse/shift.html", page | tools)


def _on_another_unit(viewer: Viewer, shift_id: int, now: datetime) -> dict[str, object] | None:
    """A shift that is hers or is offered to her, on a unit of which she sees nothing else."""
    others = Shift.objects.exclude(unit__in=list(viewer.in_sight)).select_related("unit", "role")
    if not (shift := others.filter(pk=shift_id).first()):
        return None
    shift, me = (
        others.get(pk=shift.joined_into_id) if shift.joined_into_id else shift,
        viewer.person,
    )
    was_hers = shift.unit.events.about_shifts([shift.pk]).filter(taker__in=records_of(me))
    if not (shift.holder == me or was_hers or offered_to(viewer, now).filter(shift=shift)):
        return None
    is_hers = shift.holder == me and not shift.cancelled_at
    mine = own_shifts(me, [shift], now)[0] if is_hers else None
    return {"shift": shift, "unit": shift.unit, "mine": mine, "cards": cards_on(viewer, now, shift)}


def _volunteering(shift: Shift) -> dict[str, bool] | None:
    if not (shift.holder_id and Filling.of(shift.unit.filling).low_census):
        return None
    hers = Volunteer.objects.filter(person=shift.holder_id, whole_id=shift.whole_id)
    return {"would_go": hers.exists()}


def visible_shift(request: SignedIn, shift_id: int) -> Shift:
    """A piece that has rejoined leads to the whole, but not for a change that names only it."""
    shifts = Shift.objects.select_related("unit", "role", "holder")
    shift = get_object_or_404(shifts, pk=shift_id, unit__in=list(request.viewer.in_sight))
    request.unit = shift.unit
    if shift.joined_into_id and (request.method != "POST" or request.POST.get("seen")):
        return shifts.get(pk=shift.joined_into_id)
    return shift
