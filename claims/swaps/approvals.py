"""A charge nurse approves or denies a claim that the rules flagged."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from claims.staff.changes import Change, changing
from claims.staff.events import Kind
from claims.staff.formats.names import read_reason
from claims.staff.models import Access, Person
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.claims import hand_over
from claims.swaps.judging import member_of
from claims.swaps.lifecycle import cancel_posting_timers, end_pending_claim
from claims.swaps.models import Claim, Posting
from claims.swaps.moves import Move
from claims.swaps.moves.on_flag import OnFlag
from claims.swaps.moves.rule_check import Judgment, judge_moves
from claims.swaps.texts import announce, approvals
from claims.swaps.timers.approvals import record_claim_event

_DECIDED = {
    Claim.Status.COMPLETED: "That request has been approved.",
    Claim.Status.DENIED: "That request has been denied.",
}


def approve_claim(
    *, by: Person, claim: Claim, seen: Collection[str] | None = None, reason: str = ""
) -> None:
    """Approve a pending claim and move its hours.

    `seen` is the reasons that the charge nurse was shown. It defaults to those that were texted.
    """
    with changing(claim.posting.unit_id, by=by, access=Access.CHARGE) as change:
        claim = _require_decidable(change, claim, Claim.Status.COMPLETED)
        change.lock_people(*claim.parties)
        if claim.in_return:
            member_of(change.unit, claim.posting.giver_id)
        Posting.with_trades.filter(pk=claim.posting_id).update(
            status=Posting.Status.CLAIMED, covered_at=change.now
        )
        cancel_posting_timers(claim.posting)
        shown = claim.flagged_for if seen is None else seen
        hand_over(change, claim, _Approval(claim, shown, read_reason(reason)))


@dataclass(frozen=True)
class _Approval(OnFlag):
    """An approval covers the flags that the charge nurse was shown, and no others."""

    claim: Claim
    shown: Collection[str]
    reason: str

    def judge(self, change: Change, moves: Sequence[Move]) -> Judgment:
        return judge_moves(change, moves, self.claim.made_at)

    def settle(self, change: Change, judgment: Judgment) -> str:
        verdict, reason = judgment.verdict, self.reason
        if verdict.overlaps:
            raise Refusal(
                Code.OVERLAP, f"This request can no longer be approved. {verdict.reasons}"
            )
        if not verdict.allowed and not reason:
            raise Refusal(
                Code.NEEDS_REASON,
                "This request now breaks a hard limit. On the board, deny it or give a reason to "
                "override.",
            )
        if set(verdict.flagged_for) - set(self.shown):
            raise Refusal(
                Code.CHANGED,
                "This request has new warnings. Review them on the board, and decide there.",
            )
        private = " ".join([*verdict.flagged_for, reason and f"Reason: {reason}"]).strip()
        record_claim_event(change, self.claim, Kind.APPROVED, private=private)
        return ""


def deny_claim(*, by: Person, claim: Claim, reason: str = "") -> None:
    """Deny a pending claim, and tell the taker the reason."""
    with changing(claim.posting.unit_id, by=by, access=Access.CHARGE) as change:
        claim = _require_decidable(change, claim, Claim.Status.DENIED)
        reason = read_reason(reason)
        Claim.objects.filter(pk=claim.pk).update(denied_for=reason)
        to_taker, to_giver = end_pending_claim(
            change, claim, Claim.Status.DENIED, "was not approved"
        )
        event = record_claim_event(
            change, claim, Kind.DENIED, private=reason and f"Reason: {reason}"
        )
        announce(change, event, approvals.with_reason(to_taker, reason), to_giver)


def _require_decidable(change: Change, claim: Claim, decision: Claim.Status) -> Claim:
    claim = Claim.objects.with_details().get(pk=claim.pk)
    if claim.status == decision:
        raise AlreadyDone(_DECIDED[decision])
    if claim.status != Claim.Status.PENDING:
        raise Refusal(
            Code.CHANGED,
            _DECIDED.get(Claim.Status(claim.status), "That request is no longer waiting."),
        )
    if any(change.is_by(party) for party in claim.parties):
        raise Refusal(
            Code.OWN_CHANGE, "You are part of this swap, so another charge nurse must decide."
        )
    if claim.lapses_at and change.now >= claim.lapses_at:
        raise Refusal(
            Code.TOO_LATE, "That request has expired. You can still assign the shift on the board."
        )
    return claim
