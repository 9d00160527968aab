"""Giving back a claim: one that is still pending, or one made in the last few minutes."""

from dataclasses import replace
from datetime import datetime

from django.db.models import Q

from claims.rules.policy import Level
from claims.rules.verdict import TIRING
from claims.staff.changes import Change, changing
from claims.staff.clockface import Span
from claims.staff.events import Kind
from claims.staff.models import Access, Event, Person
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.allowance import count_her_texts
from claims.swaps.judging import Judge
from claims.swaps.lifecycle import Terms, close_posting, end_pending_claim, reopen, repost
from claims.swaps.models import Claim, Posting
from claims.swaps.moves import Move, move_hours
from claims.swaps.texts import announce, swaps
from claims.swaps.timers.approvals import record_about

STILL_YOURS = "It is still yours, but you can post it."
TRADES = [Kind.TRADED, Kind.TRADE_RECORDED, Kind.TRADED_BACK]
GAINS = [*TRADES, Kind.CLAIMED, Kind.ASSIGNED, Kind.SHIFT_ADDED, Kind.RETIMED, Kind.REPUBLISHED]


def undo_claim(*, by: Person, posting: Posting, asked_at: datetime | None = None) -> None:
    with changing(posting.unit_id, by=by, access=Access.NURSE) as change:
        claim = Claim.objects.with_details().filter(posting=posting, taker=by).order_by("pk").last()
        if claim is None:
            raise Refusal(Code.NOT_FOUND, "You have no claim on this shift to undo.")
        if claim.status not in {Claim.Status.HELD, Claim.Status.PENDING}:
            raise AlreadyDone("That claim no longer stands.")
        if asked_at and asked_at < claim.asked_at.replace(microsecond=0):
            raise Refusal(
                Code.CHANGED, "You claimed this shift after sending that, so the claim stands."
            )
        if claim.status == Claim.Status.PENDING:
            _retract(change, claim)
        else:
            change.lock_people(by.pk, claim.posting.giver_id)
            _require_reversible(change, claim)
            _give_back(change, claim)
        count_her_texts(change, by)


def _retract(change: Change, claim: Claim) -> None:
    news = end_pending_claim(change, claim, Claim.Status.UNDONE, "was taken back")
    announce(change, record_about(change, claim, Kind.RETRACTED), *news)


def _give_back(change: Change, claim: Claim) -> None:
    posting, shift = claim.posting, claim.posting.shift
    moved = move_hours(change, Move(shift, posting.giver, Kind.UNDONE, overtime=-claim.overtime))
    Claim.objects.filter(pk=claim.pk).update(status=Claim.Status.UNDONE)
    if Span.of(claim) == Span.of(posting):
        reopen(change, posting)
    else:  # the posting's number named more hours than these
        close_posting(posting, Posting.Status.WITHDRAWN)
        repost(change, shift, shift, replace(Terms.of(posting), rest_of_id=posting.pk))
    announce(change, moved.event, *moved.news, *swaps.undone(change.unit, claim))


def _require_reversible(change: Change, claim: Claim) -> None:
    shift = claim.posting.shift
    if claim.undo_until is None:
        raise Refusal(Code.NOT_OFFERED, "A trade cannot be undone. Offer to trade back instead.")
    if shift.cancelled_at:
        raise Refusal(Code.CANCELLED, "This shift has been cancelled, so there is nothing to undo.")
    if claim.moved_on or shift.holder_id != claim.taker_id:
        raise Refusal(
            Code.CHANGED, "This shift has moved on since you claimed it, so that cannot be undone."
        )
    if change.now >= shift.starts_at:
        raise Refusal(
            Code.TOO_LATE, "This shift has begun, so it is still yours. Talk to the charge nurse."
        )
    if change.now >= claim.undo_until:
        raise Refusal(Code.TOO_LATE, f"The 10 minutes to undo have passed. {STILL_YOURS}")
    if shift.postings.live().exists():
        raise Refusal(
            Code.TIED_UP, "You have posted this shift again. Withdraw that posting first."
        )
    if claim.posting.giver:
        _require_giver_free(change, claim, claim.posting.giver)


def _require_giver_free(change: Change, claim: Claim, giver: Person) -> None:
    member = change.unit.memberships.current().filter(person=giver).first()
    if member is None:
        raise Refusal(Code.NOT_ON_STAFF, f"{giver.name} has left the unit. {STILL_YOURS}")
    shift = claim.posting.shift
    verdict = Judge([member], [shift], claimed_at=None).taking(member, shift)
    too_tiring = any(one.rule in TIRING and one.level >= Level.REVIEW for one in verdict.findings)
    # Her own roster may have broken a limit all along. Only what she took on since can bar it.
    if verdict.overlaps or (too_tiring and _has_taken_more(giver, since=claim)):
        raise Refusal(
            Code.OVERLAP, f"{giver.name} has since taken another shift around then. {STILL_YOURS}"
        )


def _has_taken_more(person: Person, *, since: Claim) -> bool:
    moved = Event.objects.filter(shift_id=since.posting.shift_id, kind=Kind.CLAIMED).latest("pk")
    hers = person.shifts.standing().values("pk")
    gained = Event.objects.filter(
        Q(shift_id__in=hers, kind__in=GAINS) | Q(giver=person, kind__in=TRADES), pk__gt=moved.pk
    )
    return gained.exists() or person.claims.pending().filter(pk__gt=since.pk).exists()
