"""From the statement that picks a posting's winner to the shift being hers."""

from dataclasses import replace
from datetime import datetime, timedelta

from django.db import connection
from django.db.models import Case, Q, When

from claims.roster.models import Shift
from claims.roster.parts import carve
from claims.rules.verdict import Verdict
from claims.staff.changes import Change
from claims.staff.clockface import Span
from claims.staff.models import Person
from claims.staff.refusals import Code, Refusal
from claims.swaps.closing import close_trades, stand_down
from claims.swaps.lifecycle import Terms, repost
from claims.swaps.models import Claim, Posting
from claims.swaps.moves import release
from claims.swaps.texts import announce, describe, swaps
from claims.swaps.timers.all_clear import all_clear_for
from claims.swaps.timers.approvals import request_approval
from claims.swaps.timers.reminders import remind_later, reminder_for
from notifications.queue.timers import arm

UNDO_WINDOW = timedelta(minutes=10)
TAKEN = "Someone else just claimed this shift."


def win(change: Change, claim: Claim, verdict: Verdict) -> Claim:
    """Saves the claim, which either completes at once or waits for approval."""
    status = Posting.Status.PENDING if verdict.needs_review else Posting.Status.CLAIMED
    if not _take(claim.posting, status, change.now):
        raise Refusal(Code.TAKEN, TAKEN)
    claim.posting.status = status
    if verdict.needs_review:
        _wait_for_approval(change, claim, verdict)
    else:
        hand_over(change, claim, verdict)
    return claim


def _take(posting: Posting, status: Posting.Status, now: datetime) -> bool:
    """The one statement that picks the winner. Only the claim that changes the row has won."""
    still_open = Posting.objects.filter(
        pk=posting.pk, status=Posting.Status.OPEN, closes_at__gt=now
    )
    covered_at = now if status == Posting.Status.CLAIMED else None
    return still_open.update(status=status, covered_at=covered_at) == 1


def _wait_for_approval(change: Change, claim: Claim, verdict: Verdict) -> None:
    posting = claim.posting
    starts = [
        one.starts_at for one in [claim, claim.in_return] if one and one.starts_at > change.now
    ]
    claim.status, claim.request_number = Claim.Status.PENDING, _next_number()
    claim.flagged_for = verdict.flagged_for
    claim.lapses_at = lapses_at = min([*starts, posting.closes_at, claim.ends_at])
    claim.save()
    stand_down(posting)
    shifts = [shift for shift in [posting.shift, claim.in_return] if shift]
    close_trades(change, Q(mine__in=shifts) | Q(theirs__in=shifts))
    summary = f"{claim.taker.name} asked for {describe(change.unit, claim)}. It needs approval."
    event = change.record(
        "pending", summary, person=claim.taker, shift_id=posting.shift_id, private=verdict.reasons
    )
    request_approval(change, claim, event, lapses_at)


def hand_over(change: Change, claim: Claim, verdict: Verdict) -> None:
    """Moves the shift of a posting that has been won. The caller holds both people's locks."""
    posting = claim.posting
    claim.status, claim.overtime = Claim.Status.HELD, verdict.added_overtime
    if claim.pk:  # or releasing the shift would close this very claim
        claim.save()
    if claim.in_return and posting.giver:
        _complete_trade(change, claim, claim.in_return, posting.giver)
    else:
        _complete_claim(change, claim)


def _complete_claim(change: Change, claim: Claim) -> None:
    posting, shift, unit = claim.posting, claim.posting.shift, change.unit
    news = release(change, shift)
    kept = carve(shift, claim)
    Shift.objects.filter(pk=shift.pk).update(holder=claim.taker)
    claim.undo_until = min(change.now + UNDO_WINDOW, claim.starts_at)
    claim.save()
    arm(*reminder_for(change, shift, claim.taker_id), *all_clear_for(claim, change))

    source = f" from {posting.giver.name}" if posting.giver else ", a vacancy"
    event = change.record(
        "claimed",
        f"{claim.taker.name} took {describe(unit, claim)}{source}.",
        person=posting.giver,
        shift_id=shift.pk,
        overtime=claim.overtime,
    )
    keep_the_rest(change, kept, posting)
    announce(change, event, *news, *swaps.claimed(change, claim, kept))


def keep_the_rest(change: Change, kept: list[Shift], posting: Posting | None) -> None:
    """What is left of a split shift stays where it was, and on offer if it was on offer."""
    for piece in kept:
        summary = f"The rest, {describe(change.unit, piece)}, stays "
        summary += f"{piece.holder.name}'s." if piece.holder else "vacant."
        if piece.holder_id and piece.holder_id != piece.listed_for_id:  # she had picked it up
            remind_later(change, piece, piece.holder_id)
        if posting and not posting.only_carries_trades:
            offered = Span(
                max(piece.starts_at, posting.starts_at), min(piece.ends_at, posting.ends_at)
            )
            terms = replace(Terms.of(posting), rest_of_id=posting.pk)
            if offered.starts_at < offered.ends_at and repost(change, piece, offered, terms):
                summary += f" {describe(change.unit, offered)} is still on offer."
        change.record("split", summary, person=piece.holder, shift_id=piece.pk)


def _complete_trade(change: Change, claim: Claim, in_return: Shift, giver: Person) -> None:
    shift, taker, unit = claim.posting.shift, claim.taker, change.unit
    news = [*release(change, shift), *release(change, in_return)]
    cross(change, shift, in_return)
    claim.save()
    given, got = describe(unit, shift), describe(unit, in_return)
    summary = f"{giver.name} traded {given} for {taker.name}'s {got}."
    change.record("traded_back", summary, person=taker, shift_id=in_return.pk)
    event = change.record(
        "traded", summary, person=giver, shift_id=shift.pk, overtime=claim.overtime
    )
    announce(
        change,
        event,
        *news,
        *swaps.traded(unit, shift, giver=giver, taker=taker),
        *swaps.traded(unit, in_return, giver=taker, taker=giver),
    )


def cross(change: Change, one: Shift, other: Shift) -> None:
    """One UPDATE, so that neither nurse ever holds both, even for a statement."""
    holder = Case(When(pk=one.pk, then=other.holder_id), default=one.holder_id)
    Shift.objects.filter(pk__in=[one.pk, other.pk]).update(holder_id=holder)
    for shift, person_id in [(one, other.holder_id), (other, one.holder_id)]:
        if person_id:
            remind_later(change, shift, person_id)


def _next_number() -> int:
    with connection.cursor() as cursor:
        cursor.execute("SELECT nextval(pg_get_serial_sequence('claims_posting', 'number'))")
        return int(cursor.fetchone()[0])
