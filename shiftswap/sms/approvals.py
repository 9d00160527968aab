"""This module handles the APPROVE and DENY replies, for a swap or a call-off."""

from datetime import datetime
from operator import attrgetter
from typing import NamedTuple

from django.conf import settings
from django.urls import reverse

from claims.records.arrivals import CallOffNow
from claims.staff.access.sign_in_rule import must_use_sign_on
from claims.staff.formats.phones import show_phone
from claims.staff.models import Access, Unit
from claims.staff.refusals import Code, Refusal
from claims.staff.texting import short
from claims.staff.viewer import Viewer
from claims.swaps.absences.alerts import is_seen_on
from claims.swaps.absences.call_offs import accept_call_off
from claims.swaps.approvals import approve_claim, deny_claim
from claims.swaps.filling.offers import needs_phone_calls
from claims.swaps.models import CallOff, Claim, Posting
from claims.swaps.texts import when
from notifications.channels.sms.inbox import Received
from shiftswap.sms.answers import ROUNDING, answer, answering_refusals, require_fresh


class Waiting(NamedTuple):
    """This is a request or a call-off that a charge nurse can decide."""

    number: int | None
    unit: Unit
    how: str


def decide(reply: Received, viewer: Viewer, word: str, number: int) -> None:
    units, sent_at = viewer.units(Access.CHARGE), reply.sent_at + ROUNDING
    unit_claims = Claim.objects.filter(posting__unit__in=units)
    call_offs = CallOff.objects.filter(pk=number, made_at__lte=sent_at)
    if claim := unit_claims.filter(request_number=number, made_at__lte=sent_at).first():
        _decide_claim(reply, viewer, word, claim)
    elif (request := call_offs.first()) and (unit := _unit_for(request, units, reply.now)):
        _decide_call_off(reply, viewer, word, request, unit)
    else:
        answer(reply, viewer, f"You have no request number {number} to approve or deny.")


def what_to_decide(viewer: Viewer, now: datetime) -> list[Waiting]:
    """Return what the viewer may decide: call-offs first, and then the newest requests."""
    if not (units := {unit.pk: unit for unit in viewer.units(Access.CHARGE)}):
        return []
    call_offs = CallOff.objects.waiting_on(list(units), now).exclude(person=viewer.person)
    requests = [call_off.request for call_off in CallOffNow.all_of(call_offs, now)]
    claims = Claim.objects.pending().filter(posting__unit__in=units, lapses_at__gt=now)
    waiting = []
    for request in sorted(requests, key=attrgetter("number"), reverse=True):
        unit = units[vars(request)["works_on"]]  # `waiting_on` adds this annotation.
        waiting.append(Waiting(request.number, unit, _how_to_accept(request, unit)))
    waiting += [
        Waiting(claim.request_number, claim.posting.unit, _how_to_decide(claim))
        for claim in claims.select_related("taker", "posting__unit").order_by("-pk")
        if viewer.person.pk not in claim.parties
    ]
    if waiting and must_use_sign_on(viewer.person):
        return [item._replace(how=decide_on_the_board()) for item in waiting]
    return waiting


def decide_on_the_board() -> str:
    board = settings.PUBLIC_URL + reverse("board")
    return (
        f"Your hospital does not allow approvals by text. Approve or deny it on the board: {board}"
    )


def _decide_claim(reply: Received, viewer: Viewer, word: str, claim: Claim) -> None:
    action, verb = (approve_claim, "approved") if word == "APPROVE" else (deny_claim, "denied")
    unit = claim.posting.unit
    with answering_refusals(reply, viewer, unit, claim, claim.posting):
        require_fresh(reply, word)
        action(by=viewer.person, claim=claim)
        message = f"You {verb} {short(claim.taker.name)}'s claim on {when(unit, claim)}."
        answer(reply, viewer, message, unit=unit)


def _decide_call_off(
    reply: Received, viewer: Viewer, word: str, request: CallOff, unit: Unit
) -> None:
    with answering_refusals(reply, viewer, unit, request):
        if word == "DENY":
            raise Refusal(Code.BAD_INPUT, _why_not_denied(request, unit, reply.now))
        require_fresh(reply, word)
        had_begun = reply.now > request.starts_at
        separate = CallOffNow(request, request.pieces(reply.now), reply.now).separate_on(unit)
        posting = accept_call_off(by=viewer.person, request=request, unit=unit)
        request.refresh_from_db()
        says = _outcome(request, unit, posting, had_begun=had_begun)
        name = short(request.person.name)
        says += "".join(f" {name} stays on {when(unit, other)}." for other in separate)
        answer(reply, viewer, says, unit=unit)


def _outcome(request: CallOff, unit: Unit, posting: Posting | None, *, had_begun: bool) -> str:
    says = f"You accepted {short(request.person.name)}'s call-off for {when(unit, request)}."
    says += f" It is open as shift {posting.number}." if posting else " No shift was posted."
    if posting and needs_phone_calls(posting):
        says += " We can't text anyone new, so call people."
    if had_begun:
        says += (
            f" The hours so far {'count' if request.was_under_way else 'do not count'} as worked."
        )
    if unit.unread_texts.filter(person=request.person, is_read=False).exists():
        says += " They also sent a text, which is on the board."
    return says


def _why_not_denied(request: CallOff, unit: Unit, now: datetime) -> str:
    if not CallOffNow(request, request.pieces(now), now).is_waiting:
        return "That call-off is no longer waiting, so nothing changed."
    whom = show_phone(request.person.phone, unit.phone_region) or "them"
    return (
        f"A call-off cannot be denied by text, so it is still waiting. Call {whom}. If they are "
        "coming in, close it on the board."
    )


def _unit_for(request: CallOff, units: list[Unit], now: datetime) -> Unit | None:
    """Return the unit on which a charge nurse of these units would accept a call-off."""
    concerned = [*(piece.unit for piece in request.pieces(now)), request.unit, *units]
    return next(
        (unit for unit in concerned if unit in units and is_seen_on(request, unit, now)), None
    )


def _how_to_accept(request: CallOff, unit: Unit) -> str:
    name, hours = short(request.person.name), when(unit, request)
    how = f"Reply APPROVE {request.number} to accept it."
    return f"{name}'s call-off for {hours} is still waiting. {how}"


def _how_to_decide(claim: Claim) -> str:
    number, hours = claim.request_number, when(claim.posting.unit, claim)
    return (
        f"{short(claim.taker.name)}'s claim on {hours} is still waiting. Reply APPROVE {number} "
        f"or DENY {number}."
    )
