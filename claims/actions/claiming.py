"""Winning a posting, and giving it back."""

from datetime import datetime, timedelta

from django.db.models import F

from claims import texts
from claims.actions.posting import arm_timers
from claims.models import Claim, Posting
from claims.schedules import clash_for, schedules, verdict_on
from claims.timers.expiry import stand_down
from claims.timers.reminders import reminders_for
from notifications.queue.timers import arm
from shiftswap.roster.models import Shift
from shiftswap.staff.changes import Change, changing, not_yours
from shiftswap.staff.models import Access, Person
from shiftswap.staff.refusals import AlreadyDone, Refusal

UNDO_WINDOW = timedelta(minutes=10)
ITS_YOURS = "It's yours."
TAKEN = "Someone else just claimed this shift."


def claim_posting(*, by: Person, posting: Posting, asked_at: datetime | None = None) -> Claim:
    """`asked_at` is when she sent a reply, which may have been some time ago."""
    if posting.status != Posting.Status.OPEN:
        # Those who are plainly too late need not queue for the lock.
        raise _too_late(by, posting)

    with changing(posting.unit_id, by=by) as change:
        posting = Posting.objects.with_details().get(pk=posting.pk)
        if posting.status_at(change.now) != Posting.Status.OPEN:
            raise _too_late(by, posting)
        if asked_at:
            _require_seen(posting, asked_at)
        change.lock_people(by.pk, posting.giver_id)
        _require_able(change, by, posting)
        if not _win(posting, change.now):
            raise Refusal(TAKEN)

        Shift.objects.filter(pk=posting.shift_id).update(holder=by)
        claim = Claim.objects.create(
            posting=posting,
            taker=by,
            asked_at=asked_at or change.now,
            made_at=change.now,
            undo_until=min(change.now + UNDO_WINDOW, posting.starts_at),
        )
        stand_down(posting)
        arm(*reminders_for(claim))
        source = f" from {posting.giver.name}" if posting.giver else ", a vacancy"
        summary = f"{by.name} took {texts.describe(change.unit, posting)}{source}."
        event = change.record("claimed", summary, person=posting.giver, shift_id=posting.shift_id)
        texts.announce(change, event, *texts.claimed(change.unit, claim))
        return claim


def undo_claim(*, by: Person, posting: Posting, asked_at: datetime | None = None) -> None:
    with changing(posting.unit_id, by=by, needs=Access.NURSE) as change:
        posting = Posting.objects.with_details().get(pk=posting.pk)
        claim = posting.claims.filter(taker=by).order_by("pk").last()
        if claim is None:
            raise Refusal("You have no claim on this shift to undo.")
        if claim.status == Claim.Status.UNDONE:
            raise AlreadyDone("Your claim has been undone.")
        if asked_at and asked_at < claim.asked_at.replace(microsecond=0):
            raise Refusal("You claimed this shift after sending that, so it is still yours.")
        change.lock_people(by.pk, posting.giver_id)
        _require_reversible(change, claim)

        Claim.objects.filter(pk=claim.pk).update(status=Claim.Status.UNDONE)
        Shift.objects.filter(pk=posting.shift_id).update(holder=posting.giver)
        stand_down(posting)
        reopen(change, posting)
        outcome = f"It is {posting.giver.name}'s again" if posting.giver else "It is vacant again"
        summary = (
            f"{by.name} gave back {texts.describe(change.unit, posting)}. {outcome}, and open."
        )
        event = change.record("undone", summary, person=posting.giver, shift_id=posting.shift_id)
        texts.announce(change, event, *texts.undone(change.unit, claim))


def reopen(change: Change, posting: Posting) -> None:
    Posting.objects.filter(pk=posting.pk).update(
        status=Posting.Status.OPEN,
        reopened_at=change.now,
        opening=F("opening") + 1,
        wave=F("wave") + 1,
    )
    posting.refresh_from_db(fields=["opening", "wave"])
    arm_timers(change, posting)


def _win(posting: Posting, now: datetime) -> bool:
    """The one statement that picks the winner. Only the claim that changes the row has won."""
    still_open = Posting.objects.filter(
        pk=posting.pk, status=Posting.Status.OPEN, closes_at__gt=now
    )
    return still_open.update(status=Posting.Status.CLAIMED) == 1


def _require_able(change: Change, taker: Person, posting: Posting) -> None:
    member = change.unit.memberships.current().select_related("role").filter(person=taker).first()
    if member is None:
        raise not_yours(change.unit, Access.NURSE)
    if posting.giver_id == taker.pk:
        raise Refusal("This is your own shift. To keep it, withdraw the posting.")
    her_shifts = schedules([taker.pk], posting.starts_at, posting.ends_at)[taker.pk]
    verdict = verdict_on(posting, member, her_shifts)
    if not verdict.allowed:
        raise Refusal(" ".join(["You cannot take this shift.", *verdict.reasons_against]))


def _require_seen(posting: Posting, asked_at: datetime) -> None:
    # Twilio's times are whole seconds, which must not count against a prompt reply.
    if asked_at < (posting.reopened_at or posting.posted_at.replace(microsecond=0)):
        raise Refusal(
            "That shift has changed since you sent your text, so nothing was done. "
            f"If you still want it, reply TAKE {posting.number}."
        )


def _require_reversible(change: Change, claim: Claim) -> None:
    posting, shift = claim.posting, claim.posting.shift
    later = shift.postings.filter(pk__gt=posting.pk)
    if shift.cancelled_at:
        raise Refusal("This shift has been cancelled, so there is nothing to undo.")
    if shift.holder_id != claim.taker_id or later.filter(status=Posting.Status.CLAIMED).exists():
        raise Refusal("This shift has moved on since you claimed it, so that cannot be undone.")
    if change.now >= shift.starts_at:
        raise Refusal("This shift has begun, so it is still yours. Talk to the charge nurse.")
    if change.now >= claim.undo_until:
        raise Refusal("The 10 minutes to undo have passed. It is still yours, but you can post it.")
    if later.filter(status=Posting.Status.OPEN).exists():
        raise Refusal("You have posted this shift again. Withdraw that posting first.")
    if posting.giver and clash_for(posting.giver.pk, shift):
        raise Refusal(
            f"{posting.giver.name} has since taken another shift at that time. "
            "It is still yours, but you can post it."
        )


def _too_late(person: Person, posting: Posting) -> Refusal:
    if posting.status == Posting.Status.WITHDRAWN:
        return Refusal("This shift is no longer on offer.")
    if posting.status != Posting.Status.CLAIMED:
        return Refusal("Too late: this posting has expired.")
    if Shift.objects.standing().filter(pk=posting.shift_id, holder=person).exists():
        return AlreadyDone(ITS_YOURS)
    return Refusal(TAKEN)
