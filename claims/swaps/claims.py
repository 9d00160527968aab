"""Taking a posting, or part of one: from her tap to the shift being hers."""

from datetime import datetime, timedelta

from django.db.models import Q

from claims.roster.parts import require_no_sliver, require_part, still_ahead
from claims.rules.verdict import Verdict
from claims.staff.changes import Change, changing, not_yours
from claims.staff.clockface import Span
from claims.staff.events import Kind
from claims.staff.models import Access, Person
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.allowance import require_allowance
from claims.swaps.judging import Judge
from claims.swaps.lifecycle import cancel_posting_timers, repost_the_rest
from claims.swaps.models import Claim, Posting
from claims.swaps.moves import Move, move_hours
from claims.swaps.texts import announce, describe, link_to, swaps
from claims.swaps.timers.all_clear import all_clear_for
from claims.swaps.timers.approvals import request_approval
from notifications.clock import database_now
from notifications.queue.timers import arm

UNDO_WINDOW = timedelta(minutes=10)
TAKEN = "Someone else just claimed this shift."
NO_LONGER_ON_OFFER = "This shift is no longer on offer."
WAS_DENIED = "You asked for this, and it was not approved."
ITS_YOURS = "It's yours."
NAMED_ONLY = "It is offered to named colleagues only."


def claim_posting(
    *, by: Person, posting: Posting, part: Span | None = None, asked_at: datetime | None = None
) -> Claim:
    """`asked_at` is when she sent a reply, which may have been some time ago."""
    if posting.status not in {Posting.Status.OPEN, Posting.Status.JOINED} and not part:
        # Those who are plainly too late need not queue for the lock.
        raise _too_late(by, posting, database_now())

    with changing(posting.unit_id, by=by) as change:
        members = change.lock_members(by.pk, posting.giver_id)
        if not (member := members.get(by.pk)):
            raise not_yours(change.unit, Access.NURSE)
        named, hours = posting, part or Span.of(posting)
        posting = _where_they_are_on_offer(change, by, named, hours)
        require_allowance(change, member.person)
        _require_on_offer(change, posting, hours)
        require_part(posting.shift, named, hours)
        require_no_sliver(posting.shift, posting, hours)
        hours = still_ahead(hours, change.now)
        if asked_at:
            _require_seen(posting, asked_at, named)

        judge = Judge(list(members.values()), [hours], claimed_at=change.now)
        verdict = judge.taking(member, posting.shift, hours)
        if not verdict.allowed:
            raise Refusal(verdict.refusal_code, f"You cannot take this shift. {verdict.reasons}")
        claim = Claim(
            posting=posting,
            taker=by,
            starts_at=hours.starts_at,
            ends_at=hours.ends_at,
            asked_at=asked_at or change.now,
            made_at=change.now,
        )
        return win(change, claim, verdict)


def win(change: Change, claim: Claim, verdict: Verdict) -> Claim:
    """Saves the claim, which either completes at once or waits for approval."""
    status = Posting.Status.PENDING if verdict.needs_review else Posting.Status.CLAIMED
    if verdict.needs_review:
        _require_not_denied(claim)
    if not _take(claim.posting, status, change.now):
        raise Refusal(Code.TAKEN, TAKEN)
    claim.posting.status = status
    cancel_posting_timers(claim.posting)
    repost_the_rest(change, claim.posting, without=claim)
    if verdict.needs_review:
        request_approval(change, claim, verdict)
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


def hand_over(change: Change, claim: Claim, verdict: Verdict) -> None:
    """Moves the hours of a posting that has been won, and tells both nurses."""
    posting, in_return = claim.posting, claim.in_return
    claim.status, claim.overtime = Claim.Status.HELD, verdict.added_overtime
    claim.starts_at = still_ahead(claim, change.now).starts_at
    if not in_return:
        claim.undo_until = min(change.now + UNDO_WINDOW, claim.starts_at)
    claim.save()
    why = Kind.TRADED if in_return else Kind.CLAIMED
    move = Move(
        posting.shift,
        claim.taker,
        why,
        part=Span.of(claim),
        in_return=in_return,
        for_claim=claim,
        overtime=claim.overtime,
    )
    moved = move_hours(change, move)
    if in_return and posting.giver:
        news = [
            *swaps.traded(change.unit, posting.shift, giver=posting.giver, taker=claim.taker),
            *swaps.traded(change.unit, in_return, giver=claim.taker, taker=posting.giver),
        ]
    else:
        arm(*all_clear_for(claim, change))
        news = swaps.claimed(change, claim, moved.rest)
    announce(change, moved.event, *moved.news, *news)


def _require_on_offer(change: Change, posting: Posting, hours: Span) -> None:
    if change.is_by(posting.giver_id):
        raise Refusal(Code.NOT_OFFERED, "This is your own shift. To keep it, withdraw the posting.")
    if posting.wants_trade:
        raise Refusal(
            Code.NOT_OFFERED, f"This one is for trade, not to give away. See {link_to(posting)}"
        )
    if not (change.actor and posting.is_offered_to(change.actor.pk)):
        raise Refusal(Code.NOT_OFFERED, NAMED_ONLY)
    if hours.ends_at <= change.now:
        raise Refusal(Code.TOO_LATE, "Those hours are over.")


def _require_seen(posting: Posting, asked_at: datetime, named: Posting) -> None:
    # Twilio's times are whole seconds, which must not count against a prompt reply.
    if asked_at < (posting.reopened_at or posting.posted_at.replace(microsecond=0)):
        raise Refusal(
            Code.CHANGED,
            "That shift has changed since you sent your text, so nothing was done. "
            f"If you still want it, reply TAKE {named.number}.",
        )


def _where_they_are_on_offer(
    change: Change, person: Person, named: Posting, hours: Span
) -> Posting:
    """Read afresh under the lock, so this is where the loser of a race is refused.

    Hours keep being offered when those beside them go or come back, under another number.
    """
    family = Posting.objects.with_details().with_its_rest(named)
    found = list(family.filter(Q(pk=named.pk) | Q(status=Posting.Status.OPEN)))
    named = next(one for one in found if one == named)
    if named.status_at(change.now) == Posting.Status.OPEN:
        return named
    if named.status not in {Posting.Status.WITHDRAWN, Posting.Status.EXPIRED}:
        for posting in found:
            if posting.status_at(change.now) == Posting.Status.OPEN and Span.of(posting).covers(
                hours
            ):
                return posting
    raise _too_late(person, named, change.now)


def _require_not_denied(claim: Claim) -> None:
    denied = claim.taker.claims.filter(
        status=Claim.Status.DENIED,
        posting__shift=claim.posting.shift,
        starts_at__lte=claim.starts_at,
        ends_at=claim.ends_at,
        in_return=claim.in_return,
    )
    if any(still_ahead(one, claim.made_at).starts_at == claim.starts_at for one in denied):
        raise Refusal(Code.RULE, f"{WAS_DENIED} Talk to the charge nurse.")


def _too_late(person: Person, posting: Posting, now: datetime) -> Refusal:
    """Why not, going by where its hours are now."""
    family, shift = Posting.objects.with_its_rest(posting), posting.shift
    hers = person.claims.filter(posting__in=family).overlapping(posting)
    if hers.pending().exists():
        return AlreadyDone("Your claim is waiting for the charge nurse. It is not yours yet.")
    if shift.cancelled_at:
        return Refusal(Code.CANCELLED, "This shift has been cancelled.")
    if posting.status == Posting.Status.WITHDRAWN:
        retimed = family.claimable(now).filter(shift=shift, pk__gt=posting.pk).first()
        if retimed and not retimed.is_part:
            hours = describe(posting.unit, retimed)
            return Refusal(Code.CHANGED, f"It has changed. {hours} is open, as {retimed.number}.")
        return Refusal(Code.WITHDRAWN, NO_LONGER_ON_OFFER)
    if posting.status_at(now) == Posting.Status.EXPIRED:
        return Refusal(Code.TOO_LATE, "Too late: this posting has expired.")
    if shift.holder_id == person.pk != posting.giver_id:
        return AlreadyDone(ITS_YOURS)
    is_taken = family.overlapping(posting).filter(status__in=["pending", "claimed", "filled"])
    if rest := family.claimable(now).overlapping(posting).order_by("starts_at").first():
        gone = "Someone just took part of it." if is_taken else "It has changed."
        hours = describe(posting.unit, rest)
        return Refusal(Code.TAKEN, f"{gone} {hours} is open, as {rest.number}.")
    if is_taken and (
        posting.status == Posting.Status.PENDING or shift.holder_id != posting.giver_id
    ):
        return Refusal(Code.TAKEN, TAKEN)
    return Refusal(Code.WITHDRAWN, NO_LONGER_ON_OFFER)
