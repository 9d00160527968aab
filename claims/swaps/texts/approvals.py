"""These texts are about claims that need approval. None may read as if the claim had succeeded."""

from dataclasses import replace
from datetime import timedelta

from django.conf import settings
from django.urls import reverse

from claims.roster.models import Shift
from claims.staff.access.sign_in_rule import must_use_sign_on
from claims.staff.formats.local_time import Span
from claims.staff.models import Person, Unit
from claims.staff.texting import short
from claims.swaps.models import Claim
from claims.swaps.texts import News, routine, when
from claims.swaps.texts.assignments import with_separate_shifts
from notifications.terms import Importance

REQUEST, STILL_WAITING, LAPSED = "approval request", "approval reminder", "lapsed"
LONGEST_REASONS = 90


def waiting(unit: Unit, claim: Claim) -> list[News]:
    posting, hours, taker = claim.posting, when(unit, claim), short(claim.taker.name)
    if claim.in_return:
        other = when(unit, claim.in_return)
        waits = "needs the charge nurse's approval. Until then you keep your own shift."
        to_taker = f"Your trade of {other} for {hours} {waits}"
        to_giver = f"Your trade of {hours} for {taker}'s {other} {waits}"
    else:
        to_taker = (
            f"Your claim on {hours} needs the charge nurse's approval. The shift is not yours yet."
        )
        to_giver = (
            f"{taker} wants to take your {hours} shift. It is still yours until the charge nurse "
            "approves."
        )
    return [
        _news(claim, claim.taker, "pending", to_taker),
        _news(claim, posting.giver, "pending", to_giver),
    ]


def fell_through(unit: Unit, claim: Claim, why: str) -> tuple[News, News]:
    """Return the news that a request has ended, first for its taker and then for its giver."""
    hours, taker = when(unit, claim), short(claim.taker.name)
    to_taker = f"Your claim on {hours} {why}. You are not working that shift."
    to_giver = f"{taker}'s claim on {hours} {why}. You still work that shift."
    if claim.in_return:
        other = when(unit, claim.in_return)
        to_taker = f"Your trade of {other} for {hours} {why}. Neither shift was traded."
        to_giver = f"Your trade of {hours} for {taker}'s {other} {why}. Neither shift was traded."
    return (
        with_separate_shifts(
            unit, _news(claim, claim.taker, "claim off", to_taker), _gained_since(unit, claim)
        ),
        _news(claim, claim.posting.giver, "claim off", to_giver),
    )


def _gained_since(unit: Unit, claim: Claim) -> list[Shift]:
    """Return the shifts that the taker was given in the same hours while the request waited."""
    hours, handover = Span.of(claim), timedelta(minutes=unit.handover_minutes)
    others = claim.taker.shifts.during(*hours).exclude(pk=claim.in_return_id or 0)
    return [
        shift for shift in others.order_by("starts_at") if hours.overlaps_beyond(handover, shift)
    ]


def with_reason(news: News, reason: str) -> News:
    why = short(reason, longest=LONGEST_REASONS)
    return replace(news, says=f"{news.says} Reason: {why}") if why else news


def request(unit: Unit, claim: Claim, to: Person, *, again: bool) -> News:
    posting, number = claim.posting, claim.request_number
    wants = f"{short(claim.taker.name)} wants {when(unit, claim)}"
    if claim.in_return:
        wants += f" in trade for {when(unit, claim.in_return)}"
    reasons = short(" ".join(claim.flagged_for), longest=LONGEST_REASONS)
    says, how = f"{wants}. {reasons}", f" Reply APPROVE {number} or DENY {number}"
    if must_use_sign_on(to):
        how = f" Approve or deny it here: {settings.PUBLIC_URL}{reverse('board', args=[unit.pk])}"
    kind, says = (STILL_WAITING, f"Still waiting: {says}") if again else (REQUEST, says)
    return replace(routine(to, posting, kind, says, how), urgent=True)


def lapsed(unit: Unit, claim: Claim, to: Person) -> News:
    giver = claim.posting.giver
    outcome = f"{short(giver.name)} still works it." if giver else "The shift is still open."
    says = (
        f"{short(claim.taker.name)}'s claim on {when(unit, claim)} expired with no decision. "
        f"{outcome}"
    )
    return News(
        to, claim.posting.shift, LAPSED, says, Importance.ROUTINE, topic=claim.posting.topic
    )


def _news(claim: Claim, to: Person | None, kind: str, says: str) -> News:
    in_return = [claim.in_return] if claim.in_return else []
    return News(to, claim.posting.shift, kind, says, hours=claim, also=in_return)
