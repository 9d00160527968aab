"""This module handles the APPROVE and DENY replies."""

from datetime import datetime, timedelta

from django.conf import settings
from django.urls import reverse

from claims.staff.access.sign_in_rule import must_use_sign_on
from claims.staff.models import Access
from claims.staff.texting import short
from claims.staff.viewer import Viewer
from claims.swaps.approvals import approve_claim, deny_claim
from claims.swaps.models import Claim
from claims.swaps.texts import when
from notifications.channels.sms.inbox import Received
from shiftswap.sms.answers import answer, answering_refusals, require_fresh

ROUNDING = timedelta(seconds=1)  # Twilio's times are whole seconds


def decide(reply: Received, viewer: Viewer, word: str, number: int) -> None:
    unit_claims = Claim.objects.filter(posting__unit__in=viewer.units(Access.CHARGE))
    claim = unit_claims.filter(request_number=number, made_at__lte=reply.sent_at + ROUNDING).first()
    if claim is None:
        answer(reply, viewer, f"You have no request number {number} to approve or deny.")
        return
    action, verb = (approve_claim, "approved") if word == "APPROVE" else (deny_claim, "denied")
    with answering_refusals(reply, viewer, claim.posting, claim):
        require_fresh(reply, word)
        action(by=viewer.person, claim=claim)
        unit = claim.posting.unit
        message = f"You {verb} {short(claim.taker.name)}'s claim on {when(unit, claim)}."
        answer(reply, viewer, message, unit=unit)


def requests_to_decide(viewer: Viewer, now: datetime) -> list[Claim]:
    """Return the pending requests that the viewer may decide, newest first."""
    waiting = Claim.objects.pending().filter(
        posting__unit__in=viewer.units(Access.CHARGE), lapses_at__gt=now
    )
    requests = waiting.select_related("taker", "posting__unit").order_by("-pk")
    return [claim for claim in requests if viewer.person.pk not in claim.parties]


def decide_on_the_board() -> str:
    board = settings.PUBLIC_URL + reverse("board")
    return (
        f"Your hospital does not allow approvals by text. Approve or deny it on the board: {board}"
    )


def how_to_decide(viewer: Viewer, claim: Claim) -> str:
    if must_use_sign_on(viewer.person):
        return decide_on_the_board()
    number, hours = claim.request_number, when(claim.posting.unit, claim)
    return (
        f"{short(claim.taker.name)}'s claim on {hours} is still waiting. Reply APPROVE {number} "
        f"or DENY {number}. Nobody reads replies to this number."
    )
