"""The shift page shows who has a shift now, and its history."""

from datetime import datetime

from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.utils import timezone

from claims.floating.call_ins import open_shift_for
from claims.floating.float_list import away_that_removed
from claims.records.arrivals import Arrivals
from claims.records.call_list import tools_for
from claims.records.nurse.card import State
from claims.records.nurse.cards import cards_on
from claims.records.nurse.own_shifts import own_shifts
from claims.records.nurse.posting_status import ShiftStatuses, Standing, Stretch
from claims.records.nurse.visible_postings import offered_to
from claims.records.view_only_history import sentence_without_reason
from claims.roster.models import Shift
from claims.roster.parts import can_be_split
from claims.rules.filling import Filling
from claims.rules.kinds import FLOOR, ON_CALL
from claims.staff.events import ABOUT_ARRIVING
from claims.staff.formats.local_time import Span
from claims.staff.merged import records_of
from claims.staff.models import Access, Event
from claims.staff.viewer import Viewer
from claims.swaps.absences.sick_calls import last_sick_call
from claims.swaps.models import Volunteer
from claims.swaps.postings import is_own_entry
from claims.swaps.trades.listing import trades_of
from claims.undoing.actions import UndoPlan, with_undo_marks
from shiftswap.web.access import SignedIn, signed_in
from shiftswap.web.live import live

NOT_YET_ANSWERED = {State.TAKEABLE, State.BLOCKED, State.DECLINED}


@signed_in
@live
def shift(request: SignedIn, shift_id: int) -> TemplateResponse:
    viewer, now = request.viewer, timezone.now()
    if guest_page := _on_another_unit(viewer, shift_id, now):
        return TemplateResponse(request, "nurse/guest_shift.html", guest_page)
    shift, person = visible_shift(request, shift_id), viewer.person
    own_shift = own_shifts(person, [shift], now)[0] if shift.holder == person else None
    is_holder, is_charge = shift.holder == person, viewer.has(Access.CHARGE, shift.unit_id)
    statuses = ShiftStatuses([shift], now)
    stretches = [
        stretch
        for stretch in statuses.postings_and_requests_on(shift)
        # A posting that exists only to carry trades is private to the people in those trades.
        if is_holder or not stretch.only_carries_trades
    ]
    is_ahead = not shift.cancelled_at and now < shift.ends_at
    has_request = any(stretch.request for stretch in stretches)
    can_move = is_ahead and (now < shift.starts_at or not shift.holder) and not has_request
    can_move = can_move and shift.is_coverable
    can_leave = is_ahead and shift.kind == FLOOR  # by floating, or for low census
    is_open = _is_posted(stretches)
    unposted = Span.of(shift).without(
        *(stretch.hours for stretch in stretches if stretch.is_posted_or_requested)
    )
    ids = [shift.pk, *shift.absorbed.values_list("pk", flat=True)]
    history = shift.unit.events.about_shifts(ids).for_reading().order_by("pk")
    # A charge nurse comes here to fill the shift, so their own chance to claim it comes later.
    cards = cards_on(viewer, now, shift)
    offers = [card for card in cards if is_charge and card.state in NOT_YET_ANSWERED]
    other_pieces = [piece for piece in statuses.pieces_of(shift) if piece != shift]
    own_pieces = [piece for piece in other_pieces if piece.holder == person and not is_holder]
    away, may_know_why = away_that_removed(shift), is_charge or is_holder
    page = {
        "shift": shift,
        "unit": shift.unit,
        "own_pieces": own_pieces,
        "pending_changes": [
            (stretch, stretch.says(person.pk, shift.unit.clock, out_of=shift))
            for stretch in stretches
        ],
        "cards": [card for card in cards if card not in offers],
        "own_offers": [card for card in offers if card.state != State.BLOCKED],
        "origins": own_shift.origins if own_shift else [],
        "arrival": own_shift.arrival if own_shift else None,
        "own_incentive": own_shift.incentive if own_shift else "",
        "other_pieces": [
            (piece, _is_posted(statuses.postings_and_requests_on(piece)))
            for piece in other_pieces
            if piece not in own_pieces
        ],
        "away": away if away and (away.to_unit_id or may_know_why) else None,
        "is_open": is_open,
        "is_holder": is_holder,
        "is_charge": is_charge,
        "is_ahead": is_ahead,
        "can_post": can_move and not is_open and (is_holder or is_charge),
        "can_post_part": is_holder and is_ahead and unposted and _has_parts(shift, now),
        "can_remove": is_own_entry(shift, person, now),
        "can_trade": can_move and shift.holder and shift.unit_id in viewer.memberships,
        "volunteering": _volunteering(shift) if can_leave and (is_holder or is_charge) else None,
        "can_float": is_charge and can_leave and shift.holder and viewer.units(Access.CHARGE)[1:],
        "trades": [
            trade for trade in trades_of(viewer, now) if shift in (trade.mine, trade.theirs)
        ],
        "history": [
            (event, event.sentence if may_know_why else sentence_without_reason(event))
            for event in (with_undo_marks(history) if is_charge else history)
            if is_charge or event.kind not in ABOUT_ARRIVING or event.person_id == person.pk
        ],
    }
    tools = tools_for(shift, now) if is_charge else {}
    if is_charge and is_ahead and shift.holder_id and not is_holder:
        tools["holders_arrival"] = Arrivals.of_person(shift.holder_id, now).at(shift)
    if is_charge and (shift.cancelled_at or not shift.holder_id):
        tools["sick_call"] = _sick_call_to_undo(shift, now)
    if is_charge and is_ahead and shift.kind == ON_CALL:
        tools["would_fill"] = open_shift_for(shift, now)
    return TemplateResponse(request, "nurse/shift.html", page | tools)


def _sick_call_to_undo(shift: Shift, now: datetime) -> Event | None:
    call = last_sick_call(shift)
    return call if call and not UndoPlan(call, now, corrects=True).is_fully_undone else None


def _has_parts(shift: Shift, now: datetime) -> bool:
    return shift.is_coverable and can_be_split(shift, shift, now)


def _is_posted(stretches: list[Stretch]) -> bool:
    return any(stretch.standing == Standing.POSTED for stretch in stretches)


def _on_another_unit(viewer: Viewer, shift_id: int, now: datetime) -> dict[str, object] | None:
    """Return the page context for a shift on a unit that the viewer cannot otherwise see.

    Return None unless the viewer has that shift, once took it, or is offered it.
    """
    shifts_elsewhere = Shift.objects.exclude(unit__in=list(viewer.accessible_units)).select_related(
        "unit", "role"
    )
    if not (shift := shifts_elsewhere.filter(pk=shift_id).first()):
        return None
    if shift.joined_into_id:
        shift = shifts_elsewhere.get(pk=shift.joined_into_id)
    person = viewer.person
    was_taker = shift.unit.events.about_shifts([shift.pk]).filter(taker__in=records_of(person))
    if not (shift.holder == person or was_taker or offered_to(viewer, now).filter(shift=shift)):
        return None
    is_holder = shift.holder == person and not shift.cancelled_at
    own_shift = own_shifts(person, [shift], now)[0] if is_holder else None
    return {
        "shift": shift,
        "unit": shift.unit,
        "own_shift": own_shift,
        "cards": cards_on(viewer, now, shift),
    }


def _volunteering(shift: Shift) -> dict[str, bool] | None:
    if not (shift.holder_id and Filling.of(shift.unit.filling).low_census):
        return None
    volunteers = Volunteer.objects.filter(person=shift.holder_id, whole_id=shift.whole_id)
    return {"would_go": volunteers.exists()}


def visible_shift(request: SignedIn, shift_id: int) -> Shift:
    """Return a shift that the viewer can see, or raise Http404.

    A piece that has been rejoined leads to the whole shift. The exception is a POST without `seen`,
    which names only the piece and so must not change the whole.
    """
    shifts = Shift.objects.select_related("unit", "role", "holder")
    shift = get_object_or_404(shifts, pk=shift_id, unit__in=list(request.viewer.accessible_units))
    request.unit = shift.unit
    if shift.joined_into_id and (request.method != "POST" or request.POST.get("seen")):
        return shifts.get(pk=shift.joined_into_id)
    return shift
