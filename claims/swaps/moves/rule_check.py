"""This module runs the rules for everyone who would gain hours by some moves."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from claims.roster.models import Shift
from claims.rules.facts import Nurse, Slot
from claims.rules.fitness import replaces
from claims.rules.verdict import RULES_FOR_EVERY_CLAIM, Verdict
from claims.staff.changes import Change
from claims.staff.formats.local_time import Span
from claims.staff.models import Membership
from claims.staff.refusals import Code, Refusal
from claims.swaps.guests import members_or_guests
from claims.swaps.judging import Judge, combine_trade_verdicts
from claims.swaps.moves.move import Move

# These stand in for a shift's id in slots that the database does not have.
GIVEN_UP, JUST_GAINED = -1, -2


@dataclass(frozen=True)
class Judgment:
    verdict: Verdict = field(default_factory=lambda: Verdict(()))
    by_person: dict[int, Verdict] = field(default_factory=dict)
    parties: frozenset[int] = frozenset()  # everyone who gains or loses hours
    # For each move, these flags already applied to the hours that it takes from someone.
    flags_before: dict[Move, list[str]] = field(default_factory=dict)
    losses: list[tuple[int, Slot]] = field(default_factory=list)
    # Each of these is the id of an on-call shift, and the work that takes its place.
    on_call_replaced: list[tuple[int, Span]] = field(default_factory=list)
    lost_pick_ids: list[int] = field(default_factory=list)


class _Stake(NamedTuple):
    """A stake is the hours that one person gains or loses in a move."""

    move: Move
    shift: Shift
    person_id: int
    slot: Slot


def judge_moves(change: Change, moves: Sequence[Move], claimed_at: datetime | None) -> Judgment:
    """Compare each gainer's schedule after the moves with the one that the change began with.

    So hours that only go from one unit to another are flagged for nothing. `claimed_at` is given
    if the moves are a nurse's own swap.
    """
    gains = [stake for move in moves for stake in _gains(move)]
    losses = [stake for move in moves for stake in _losses(move)]
    members = _members(change, {stake.person_id for stake in [*gains, *losses]})
    # Someone who has left may be finishing a shift. It can be cut short, but they gain no hours.
    if any(stake.person_id not in members and not _has_already(stake) for stake in gains):
        says = "That person is no longer on the staff, so they cannot be given hours."
        raise Refusal(Code.NOT_ON_STAFF, says)
    gains = [stake for stake in gains if stake.person_id in members]
    if not members:
        return Judgment()
    judge = Judge(
        list(members.values()),
        [stake.slot for stake in [*gains, *losses]],
        claimed_at=claimed_at,
        moving=[stake.shift for stake in [*gains, *losses] if stake.shift.pk],
        is_undo=change.is_undo,
    )
    flags_before: dict[Move, list[str]] = {move: [] for move in moves}
    for stake in losses:
        if member := members.get(stake.person_id):
            flags_before[stake.move] += _flags_on_keeping(judge, member, stake)

    verdicts: dict[int, Verdict] = {}
    for index, stake in enumerate(gains):
        verdict = _judge_gain(change, judge, members[stake.person_id], stake, gains[:index], losses)
        earlier = verdicts.get(stake.person_id)
        verdicts[stake.person_id] = verdict.plus(earlier.findings) if earlier else verdict
    return Judgment(
        _combined([(members[person_id], verdict) for person_id, verdict in verdicts.items()]),
        verdicts,
        frozenset(members),
        flags_before,
        [(stake.person_id, stake.slot) for stake in losses],
        [
            (slot.shift_id or 0, Span.of(gain.slot))
            for gain in gains
            for slot in judge.nurse(members[gain.person_id]).shifts
            if replaces(gain.slot, slot, change.unit.name)
            and slot.shift_id not in {loss.slot.shift_id for loss in losses}
        ],
        [
            pick.shift_id or 0
            for gain in gains
            for pick in judge.picks_lost(members[gain.person_id], gain.slot)
        ],
    )


def _gains(move: Move) -> Iterator[_Stake]:
    shift = move.shift
    if move.to and not move.cancels and not _changes_no_hours(move):
        slot = shift.slot.part(*move.hours)
        if move.new_hours:
            retimed = copy(shift)
            retimed.set_hours(*move.new_hours)
            slot = retimed.slot
        slot = slot._replace(workday=move.workday or slot.workday, kind=move.new_kind or slot.kind)
        yield _Stake(move, shift, move.to.pk, slot)
    if move.in_return and shift.holder_id:
        yield _Stake(move, move.in_return, shift.holder_id, move.in_return.slot)


def _losses(move: Move) -> Iterator[_Stake]:
    shift, other = move.shift, move.in_return
    if shift.holder_id and not shift.cancelled_at and not _changes_no_hours(move):
        yield _Stake(move, shift, shift.holder_id, shift.slot.part(*move.hours))
    if other and other.holder_id:
        yield _Stake(move, other, other.holder_id, other.slot)


def _has_already(gain: _Stake) -> bool:
    shift = gain.shift
    is_theirs = shift.pk and shift.holder_id == gain.person_id and not shift.cancelled_at
    return bool(is_theirs) and Span.of(shift).covers(gain.slot)


def _changes_no_hours(move: Move) -> bool:
    return move.to == move.shift.holder and not (move.new_hours or move.cancels or move.restores)


def _members(change: Change, person_ids: set[int]) -> dict[int, Membership]:
    if unread := person_ids - change.members.keys():
        change.members.update(members_or_guests(change.unit, unread))
    return {pk: member for pk, member in change.members.items() if pk in person_ids}


def _judge_gain(
    change: Change,
    judge: Judge,
    member: Membership,
    gain: _Stake,
    earlier_gains: Sequence[_Stake],
    losses: Sequence[_Stake],
) -> Verdict:
    nurse, person_id = judge.nurse(member), gain.person_id
    gives_up = [loss.slot for loss in losses if loss.person_id == person_id]
    given_up = list(_given_up_earlier(change, person_id, nurse))
    gained = [
        stake.slot._replace(shift_id=JUST_GAINED)
        for stake in earlier_gains
        if stake.person_id == person_id
    ]
    if given_up or gained:
        nurse = replace(nurse, shifts=(*nurse.shifts, *given_up, *gained))
    verdict = judge.verdict(member, nurse, gain.shift, gain.slot, (*gives_up, *given_up))
    if any(slot.shift_id == gain.shift.pk for slot in gives_up):
        verdict = verdict.without("role", "orientation")  # The nurse has this shift already.
    return verdict if verdict.overlaps else verdict.excusing(gain.move.excused)


def _given_up_earlier(change: Change, person_id: int, nurse: Nurse) -> Iterator[Slot]:
    for loser_id, slot in change.given_up:
        if loser_id == person_id and isinstance(slot, Slot):
            for span in Span.of(slot).without(*nurse.shifts):
                yield slot.part(*span)._replace(shift_id=GIVEN_UP)


def _flags_on_keeping(judge: Judge, member: Membership, loss: _Stake) -> list[str]:
    """Return what the rules would say if the nurse were given these hours straight back."""
    nurse = judge.nurse(member)
    kept = tuple(part for slot in nurse.shifts for part in slot.without([loss.slot]))
    verdict = judge.verdict(member, replace(nurse, shifts=kept), loss.shift, loss.slot, ())
    return verdict.without(*RULES_FOR_EVERY_CLAIM).flagged_for


def _combined(verdicts: list[tuple[Membership, Verdict]]) -> Verdict:
    if len(verdicts) > 1:
        first, second = verdicts
        return combine_trade_verdicts(*first, *second)
    return verdicts[0][1] if verdicts else Verdict(())
