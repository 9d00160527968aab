"""A request is sent, escalated if nobody answers, and allowed to lapse at the shift's start."""

from datetime import timedelta

from django.db.models import Q

from claims.rules.verdict import Verdict
from claims.staff.changes import Change
from claims.staff.events import Kind
from claims.staff.models import Event, Person
from claims.swaps.lifecycle import close_trades, closing_time, end_pending_claim
from claims.swaps.models import Claim, Posting, next_number
from claims.swaps.schedules import charge_nurses, next_awake, on_duty
from claims.swaps.texts import announce, approvals, tell
from claims.swaps.timers import locked_posting
from notifications.queue.timers import arm, job

ESCALATE_AFTER = timedelta(minutes=30)


def request_approval(change: Change, claim: Claim, verdict: Verdict) -> None:
    """Ask the charge nurses on duty to decide. Those asleep are asked only if none is awake."""
    posting = claim.posting
    shifts = [shift for shift in (posting.shift, claim.in_return) if shift]
    begins = [claim.starts_at, *(shift.starts_at for shift in shifts[1:])]
    starts = [moment for moment in begins if moment > change.now]
    claim.status, claim.request_number = Claim.Status.PENDING, next_number()
    claim.flagged_for = verdict.flagged_for
    claim.lapses_at = lapses_at = min([*starts, claim.ends_at])
    claim.save()
    # The posting now reserves only the requested hours, so it closes when those hours would.
    posting.closes_at = closing_time(posting.shift, claim)
    posting.status, posting.covered_at = Posting.Status.PENDING, None
    posting.save(update_fields=["closes_at", "status", "covered_at"])
    close_trades(change, Q(mine__in=shifts) | Q(theirs__in=shifts))

    event = record_claim_event(change, claim, Kind.PENDING, private=verdict.reasons)
    deciders = _first_deciders(change, claim)
    requests = [approvals.request(change.unit, claim, person, again=False) for person in deciders]
    announce(change, event, *requests, *approvals.waiting(change.unit, claim))
    wait = min(ESCALATE_AFTER, (lapses_at - change.now) / 2)
    job_arguments = {"number": posting.pk, "claim_id": claim.pk}
    arm(
        escalate_request.timer(change.now + wait, posting.topic, **job_arguments),
        lapse_request.timer(lapses_at, posting.topic, **job_arguments),
    )


def record_claim_event(change: Change, claim: Claim, kind: Kind, *, private: str = "") -> Event:
    posting = claim.posting
    return change.record(
        kind,
        claim,
        giver=posting.giver,
        taker=claim.taker,
        shift_id=posting.shift_id,
        private=private,
    )


@job("escalate_request")
def escalate_request(*, number: int, claim_id: int) -> None:
    with locked_posting(number) as (change, posting):
        claim = posting.claims.pending().filter(pk=claim_id, lapses_at__gt=change.now).first()
        if claim is None:
            return
        everyone = charge_nurses(change.unit, other_than=claim.parties)
        tell(
            change,
            *(approvals.request(change.unit, claim, person, again=True) for person in everyone),
            occasion=f"request:{claim.request_number}/escalated",
            cause=f"Nobody had answered request {claim.request_number}.",
            set_off_by=claim.taker_id,
        )


@job("lapse_request")
def lapse_request(*, number: int, claim_id: int) -> None:
    with locked_posting(number) as (change, posting):
        claim = posting.claims.pending().filter(pk=claim_id, lapses_at__lte=change.now).first()
        if claim is None:
            return
        news = end_pending_claim(change, claim, Claim.Status.LAPSED, "was not approved in time")
        event = record_claim_event(change, claim, Kind.LAPSED)
        deciders = _first_deciders(change, claim)
        announce(
            change,
            event,
            *news,
            *(approvals.lapsed(change.unit, claim, person) for person in deciders),
        )


def _first_deciders(change: Change, claim: Claim) -> list[Person]:
    unit, now = change.unit, change.now
    deciders = on_duty(charge_nurses(unit, other_than=claim.parties), unit, now)
    return [person for person in deciders if next_awake(person, unit, now) == now] or deciders
