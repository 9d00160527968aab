"""Taking a posting, or part of one: from her tap to the shift being hers."""

from datetime import datetime, timedelta

from claims.roster.models import Shift
from claims.roster.parts import require_part
from claims.rules.verdict import Verdict
from claims.staff.changes import Change, changing, not_yours
from claims.staff.clockface import Span
from claims.staff.events import Kind
from claims.staff.models import Access, Person
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.allowance import require_allowance
from claims.swaps.judging import Judge
from claims.swaps.models import Claim, Posting
from claims.swaps.moves import Move, move_hours
from claims.swaps.texts import announce, describe, link_to, swaps
from claims.swaps.timers.all_clear import all_clear_for
from claims.swaps.timers.approvals import request_approval
from notifications.queue.timers import arm

UNDO_WINDOW = timedelta(minutes=10)
TAKEN = "Someone else just claimed this shift."
ITS_YOURS = "It's yours."
NAMED_ONLY = "It is offered to named colleagues only."


def claim_posting(
    *, by: Person, posting: Posting, part: Span | None = None, asked_at: datetime | None = None
) -> Claim:
    """`asked_at` is when she sent a reply, which may have been some time ago."""
    if posting.status != Posting.Status.OPEN and not part:
        # Those who are plainly too late need not queue for the lock.
        raise _too_late(by, posting)

    with changing(posting.unit_id, by=by) as change:
        members = change.lock_members(by.pk, posting.giver_id)
        if not (member := members.get(by.pk)):
            raise not_yours(change.unit, Access.NURSE)
        posting = _where_it_is_now(posting, part)
        if posting.status_at(change.now) != Posting.Status.OPEN:
            raise _too_late(by, posting)
        require_allowance(change, member.person)
        hours = part or Span.of(posting)
        _require_on_offer(change, posting, hours)
        if asked_at:
            _require_seen(posting, asked_at)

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
    if not _take(claim.posting, status, change.now):
        raise Refusal(Code.TAKEN, TAKEN)
    claim.posting.status = status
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
    if claim.pk:  # while it is stored as pending, the move would close it
        claim.save()
    why = Kind.TRADED if in_return else Kind.CLAIMED
    move = Move(
        posting.shift,
        claim.taker,
        why,
        part=Span.of(claim),
        in_return=in_return,
        won=posting,
        overtime=claim.overtime,
    )
    moved = move_hours(change, move)
    if in_return and posting.giver:
        news = [
            *swaps.traded(change.unit, posting.shift, giver=posting.giver, taker=claim.taker),
            *swaps.traded(change.unit, in_return, giver=claim.taker, taker=posting.giver),
        ]
    else:
        claim.undo_until = min(change.now + UNDO_WINDOW, claim.starts_at)
        arm(*all_clear_for(claim, change))
        news = swaps.claimed(change, claim, moved.rest)
    claim.save()
    announce(change, moved.event, *moved.news, *news)


def _where_it_is_now(posting: Posting, part: Span | None) -> Posting:
    """If someone took other hours first, the ones that she wants have a new number."""
    postings = Posting.objects.with_details()
    posting = postings.get(pk=posting.pk)
    while part and (
        rest := postings.filter(
            rest_of=posting, starts_at__lte=part.starts_at, ends_at__gte=part.ends_at
        ).first()
    ):
        posting = rest
    return posting


def _require_on_offer(change: Change, posting: Posting, hours: Span) -> None:
    if change.is_by(posting.giver_id):
        raise Refusal(Code.NOT_OFFERED, "This is your own shift. To keep it, withdraw the posting.")
    if posting.wants_trade:
        raise Refusal(
            Code.NOT_OFFERED, f"This one is for trade, not to give away. See {link_to(posting)}"
        )
    if not (change.actor and posting.is_offered_to(change.actor.pk)):
        raise Refusal(Code.NOT_OFFERED, NAMED_ONLY)
    require_part(posting.shift, posting, hours)
    if hours.ends_at <= change.now:
        raise Refusal(Code.TOO_LATE, "Those hours are over.")


def _require_seen(posting: Posting, asked_at: datetime) -> None:
    # Twilio's times are whole seconds, which must not count against a prompt reply.
    if asked_at < (posting.reopened_at or posting.posted_at.replace(microsecond=0)):
        raise Refusal(
            Code.CHANGED,
            "That shift has changed since you sent your text, so nothing was done. "
            f"If you still want it, reply TAKE {posting.number}.",
        )


def _too_late(person: Person, posting: Posting) -> Refusal:
    match posting.status:
        case Posting.Status.WITHDRAWN:
            return Refusal(Code.WITHDRAWN, "This shift is no longer on offer.")
        case Posting.Status.PENDING if posting.claims.pending().filter(taker=person).exists():
            return AlreadyDone("Your claim is waiting for the charge nurse. It is not yours yet.")
        case Posting.Status.PENDING:
            return Refusal(Code.TAKEN, TAKEN)
        case Posting.Status.CLAIMED | Posting.Status.FILLED:
            if Shift.objects.standing().filter(pk=posting.shift_id, holder=person).exists():
                return AlreadyDone(ITS_YOURS)
            if rest := posting.rest.filter(status=Posting.Status.OPEN).first():
                hours = describe(posting.unit, rest)
                return Refusal(
                    Code.TAKEN, f"Someone just took part of it. {hours} is open, as {rest.number}."
                )
            return Refusal(Code.TAKEN, TAKEN)
    return Refusal(Code.TOO_LATE, "Too late: this posting has expired.")
