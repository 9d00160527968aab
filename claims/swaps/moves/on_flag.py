"""A caller of `move_hours` says what happens when the rules flag a move. These are its choices."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass

from claims.rules.policy import Finding, Level
from claims.rules.verdict import Verdict
from claims.staff.changes import Change, all_or_nothing
from claims.staff.formats.names import read_reason
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.moves.move import Move
from claims.swaps.moves.rule_check import Judgment, judge_moves

_is_dry_run = ContextVar("is_dry_run", default=False)


class _DryRunPassed(Exception):
    pass


class OnFlag:
    """By default, a flagged move is refused."""

    def judge(self, change: Change, moves: Sequence[Move]) -> Judgment:
        return judge_moves(change, moves, None)

    def settle(self, change: Change, judgment: Judgment) -> str:
        """Return a private note for the history, or raise an exception to stop the moves."""
        _require_no_overlap(change, judgment)
        if flags := judgment.verdict.flagged_for:
            raise Refusal(Code.RULE, " ".join(flags))
        return ""


class AlreadyScheduled(OnFlag):
    """The move only records what the hospital's schedule says, so only an overlap is refused."""

    def settle(self, change: Change, judgment: Judgment) -> str:
        _require_no_overlap(change, judgment)
        if judgment.on_call_replaced:
            says = "Those hours overlap an on-call shift, which a charge nurse must change first."
            raise Refusal(Code.OVERLAP, says)
        return ""


class AlreadyListed(OnFlag):
    """A whole schedule is judged as one, and its flags are listed before it is published."""

    def judge(self, change: Change, moves: Sequence[Move]) -> Judgment:
        return Judgment()


@dataclass(frozen=True)
class NeedsReason(OnFlag):
    """A charge nurse may override anything but an overlap, by giving a reason."""

    reason: str
    also: Sequence[Finding] = ()  # flags that are not about the person who gains the hours

    def judge(self, change: Change, moves: Sequence[Move]) -> Judgment:
        """A charge nurse's own swap is judged as a claim, so that they cannot skip a review."""
        is_own_swap = not change.is_undo and any(
            change.actor in {move.to, move.shift.holder} - {None}
            for move in moves
            if move.shift.pk and move.to != move.shift.holder
        )
        return judge_moves(change, moves, change.now if is_own_swap else None)

    def settle(self, change: Change, judgment: Judgment) -> str:
        _require_no_overlap(change, judgment)
        verdict = judgment.verdict.plus([*self.also, *_lockouts(change, judgment)])
        flags = " ".join(verdict.flagged_for)
        reason = read_reason(self.reason)
        if flags and any(map(change.is_by, judgment.parties)):
            raise Refusal(
                Code.OWN_CHANGE,
                f"{flags} You are part of this change, so another charge nurse must make it.",
            )
        if flags and (not reason or _is_dry_run.get()):
            raise Refusal(Code.NEEDS_REASON, f"{flags} To continue anyway, give a reason.")
        if _is_dry_run.get():
            raise _DryRunPassed
        return f"Overrode: {flags} Reason: {reason}" if flags else reason


class ApprovalNeeded(Exception):
    """A nurse's swap was flagged, so no hours have moved."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


class NeedsApproval(OnFlag):
    """A nurse's swap is refused if it breaks a firm rule, and waits for approval if flagged."""

    def judge(self, change: Change, moves: Sequence[Move]) -> Judgment:
        return judge_moves(change, moves, change.now)

    def settle(self, change: Change, judgment: Judgment) -> str:
        _require_allowed(change, judgment)
        if judgment.verdict.needs_review:
            raise ApprovalNeeded(judgment.verdict)
        return ""


def require_claimable(change: Change, move: Move) -> None:
    """Refuse a bid or a trade offer now if the move that it could lead to would be refused."""
    _require_allowed(change, judge_moves(change, [move], change.now))


def dry_run_refusal(action: Callable[[], object]) -> str:
    """Return the refusal that a charge nurse's action would get, if any.

    The action runs until its reason would be needed, and is then rolled back.
    """
    token = _is_dry_run.set(True)
    try:
        with all_or_nothing():
            action()
            raise _DryRunPassed
    except (_DryRunPassed, AlreadyDone):
        return ""
    except Refusal as refusal:
        return str(refusal)
    finally:
        _is_dry_run.reset(token)


def _lockouts(change: Change, judgment: Judgment) -> list[Finding]:
    """Flag new hours for someone who may have left, but allow them: a directory can be wrong."""
    people = [] if change.is_undo else [change.members[pk].person for pk in judgment.by_person]
    return [
        Finding("lockout", Level.REVIEW, f"The hospital's directory has locked {person.name} out.")
        for person in people
        if person.locked_out_at
    ]


def _require_no_overlap(change: Change, judgment: Judgment) -> None:
    for person_id, verdict in judgment.by_person.items():
        if verdict.overlaps:
            who = "You" if change.is_by(person_id) else change.members[person_id].person.name
            raise Refusal(Code.OVERLAP, f"{who} cannot work two shifts at once. {verdict.reasons}")


def _require_allowed(change: Change, judgment: Judgment) -> None:
    verdict = judgment.verdict
    if verdict.allowed:
        return
    if len(judgment.by_person) == 1:
        raise Refusal(verdict.refusal_code, f"You cannot take this shift. {verdict.reasons}")
    own, other = sorted(judgment.by_person, key=change.is_by, reverse=True)
    why = judgment.by_person[own].reasons
    if judgment.by_person[own].allowed:
        # The colleague's reasons can be private, such as an expired license.
        unqualified = any(finding.rule == "qualification" for finding in verdict.findings)
        name = change.members[other].person.name
        why = f"It does not fit {name}'s {'qualifications' if unqualified else 'schedule'}."
    raise Refusal(verdict.refusal_code, f"That trade is not allowed. {why}")
