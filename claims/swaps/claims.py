"""Taking a posting, or part of one."""

from datetime import datetime

from claims.roster.models import Shift
from claims.roster.parts import require_part
from claims.staff.changes import Change, changing, not_yours
from claims.staff.clockface import Span
from claims.staff.models import Access, Person
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.allowance import require_allowance
from claims.swaps.judging import Judge
from claims.swaps.models import Claim, Posting
from claims.swaps.texts import describe, link_to
from claims.swaps.winning import TAKEN, win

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
