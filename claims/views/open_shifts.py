"""Open: what can I take?"""

import re
from collections.abc import Callable

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_POST

from claims.actions.claiming import claim_posting
from claims.actions.posting import withdraw_posting
from claims.actions.undoing import undo_claim
from claims.cards import State, card_for, cards_for
from claims.models import Posting
from claims.views.live import live
from notifications.optouts import stopped_among
from shiftswap.staff.access import SignedIn, signed_in
from shiftswap.staff.submissions import submit

MOST_SHOWN = 500


@signed_in
@live
def open_shifts(request: SignedIn) -> TemplateResponse:
    # A poll names the cards on her screen, so that those now taken can grey out in place.
    shown = re.findall(r"posting-([0-9]{1,12})", request.GET.get("shown", ""))[:MOST_SHOWN]
    cards = cards_for(request.viewer, timezone.now(), also=[int(number) for number in shown])
    page = {
        "cards": [card for card in cards if card.state not in {State.BLOCKED, State.HER_OWN}],
        "her_own": [card for card in cards if card.state == State.HER_OWN],
        "blocked": [card for card in cards if card.state == State.BLOCKED],
        "open_count": sum(card.state == State.TAKEABLE for card in cards),
        "stopped": bool(stopped_among([request.viewer.person.phone])),
    }
    return TemplateResponse(request, "nurse/open.html", page)


@signed_in
def posting(request: SignedIn, number: int) -> HttpResponse:
    """The short address that texts link to."""
    return redirect("shift", _posting(request, number).shift_id)


@signed_in
@require_POST
def claim(request: SignedIn, number: int) -> HttpResponse:
    return _act(request, number, claim_posting, "Claimed. The shift is yours.")


@signed_in
@require_POST
def undo(request: SignedIn, number: int) -> HttpResponse:
    return _act(request, number, undo_claim, "Undone. You are not working this shift.")


@signed_in
@require_POST
def withdraw(request: SignedIn, number: int) -> HttpResponse:
    return _act(request, number, withdraw_posting, "Withdrawn. It is no longer on offer.")


def _act(request: SignedIn, number: int, action: Callable[..., object], done: str) -> HttpResponse:
    posting = _posting(request, number)
    submit(request, lambda: action(by=request.viewer.person, posting=posting), done)
    if not request.htmx:
        return redirect("shift", posting.shift_id)
    card = card_for(request.viewer, timezone.now(), number)
    return render(request, "nurse/card.html", {"card": card, "answering": True})


def _posting(request: SignedIn, number: int) -> Posting:
    return get_object_or_404(Posting, pk=number, unit__in=list(request.viewer.memberships))
