"""Place the rest works out proposals in a few steps, one person and one shift at a time.

A proposal must pass the rules with no finding at all, so none adds overtime. Each step asks each
person about a fixed number of days, which keeps the work in proportion to the staff.
"""

from datetime import datetime
from typing import NamedTuple

from claims.roster.models import SignUp
from claims.rules.commitments import Minimum
from claims.rules.facts import Slot
from claims.rules.kinds import ORIENTATION
from claims.signup.placing.balance import Balance, Candidate, Placement
from claims.signup.spots import Spot
from claims.staff.formats.local_time import Span
from claims.staff.models import Membership

PICKS_TRIED = 4  # for each day that a nurse might be moved to


class Proposal(NamedTuple):
    member: Membership
    pick: Slot | None  # the pick that it moves or removes
    slot: Slot | None  # the shift that it adds
    reason: str


def propose(signup: SignUp, now: datetime) -> list[Proposal]:
    """Return what to do with picks, and then what to add, each in order of date."""
    balance = Balance(signup, now)
    _drop_picks_that_break_a_rule(balance)
    _move_picks_off_days_that_are_over(balance)
    _cover_qualifications(balance, may_move_picks=False)
    _cover_qualifications(balance, may_move_picks=True)
    _move_picks_to_meet_minimums(balance)
    _place_owed_shifts(balance)
    _make_room(balance, may_move_picks=False)
    _make_room(balance, may_move_picks=True)
    _place_orientees(balance)
    proposals = [
        Proposal(dropped.candidate.member, dropped.pick, None, dropped.why)
        for dropped in balance.dropped
    ]
    proposals += (
        Proposal(candidate.member, shift.pick, shift.slot, f"{shift.why} {shift.need}".strip())
        for candidate in balance.everyone.values()
        for shift in candidate.placements
        if not shift.pick or Span.of(shift.pick) != Span.of(shift.slot)
    )
    return sorted(proposals, key=_picks_first)


def _drop_picks_that_break_a_rule(balance: Balance) -> None:
    """A nurse may have been given a shift, or lost a license, since they picked."""
    for candidate in balance.everyone.values():
        for placement in list(candidate.placements):
            verdict = candidate.schedule.verdict(placement.slot, instead_of=placement.slot)
            if verdict.flagged_for:
                balance.drop(placement, f"This pick is no longer allowed. {verdict.reasons}")


def _move_picks_off_days_that_are_over(balance: Balance) -> None:
    for spot in (spot for spots in balance.spots.values() for spot in spots.values()):
        while spot.left < 0:
            if not _vacate(balance, spot, f"{spot} was {-spot.left} over.", may_move_picks=True):
                break


def _cover_qualifications(balance: Balance, *, may_move_picks: bool) -> None:
    """Give each crew that lacks a qualification someone who has it, before the crews fill up."""
    qualified = (candidate for candidate in balance.available if candidate.member.qualifications)
    for candidate in sorted(qualified, key=lambda candidate: candidate.order_to_move):
        for spot in balance.spots_for(candidate):
            if balance.brings_missing_qualification(candidate, spot):
                _put_on_crew(balance, candidate, spot, may_move_picks=may_move_picks)


def _put_on_crew(
    balance: Balance, candidate: Candidate, spot: Spot, *, may_move_picks: bool
) -> None:
    """Add a shift that the candidate owes, or else move one that its crew can spare."""
    if candidate.owed and candidate.may_take(spot):
        if _find_room(balance, candidate, spot, may_move_picks=may_move_picks):
            balance.add(candidate, spot, _describe_progress(candidate, spot))
    elif may_move_picks:
        spare = filter(balance.is_movable, candidate.placements)
        shift = next((shift for shift in spare if balance.may_move(shift, spot)), None)
        if shift and _find_room(balance, candidate, spot, may_move_picks=True):
            balance.move(shift, spot, "Their crew could spare them.")


def _move_picks_to_meet_minimums(balance: Balance) -> None:
    """Move the picks of those who owe too few shifts to reach their minimums any other way."""

    def falls_short(candidate: Candidate) -> bool:
        shifts, minimums = candidate.progress
        missing = sum(tally.owed for tally in minimums.values())
        return shifts.due is not None and missing > shifts.owed

    for candidate in sorted(balance.available, key=lambda candidate: candidate.order_to_move):
        while falls_short(candidate):
            if not any(
                _move_toward(balance, candidate, minimum) for minimum in candidate.progress.unmet
            ):
                break


def _place_owed_shifts(balance: Balance) -> None:
    """Give each person one shift in each round, so that a shortage of spots is shared."""
    waiting = balance.available
    while waiting:
        waiting.sort(key=lambda candidate: -candidate.owed)
        waiting = [candidate for candidate in waiting if _add_owed_shift(balance, candidate)]


def _make_room(balance: Balance, *, may_move_picks: bool) -> None:
    """Where someone fits only on a full day, move one of its people to a day that is short."""
    stuck: set[Spot] = set()
    for candidate in sorted(balance.available, key=lambda candidate: -candidate.owed):
        for spot in balance.spots_for(candidate):
            if not candidate.owed or spot in stuck or not candidate.may_take(spot):
                continue
            if _find_room(balance, candidate, spot, may_move_picks=may_move_picks):
                balance.add(candidate, spot, _describe_progress(candidate, spot))
            else:
                stuck.add(spot)


def _place_orientees(balance: Balance) -> None:
    available = set(balance.available)
    for preceptor in balance.everyone.values():
        why = f"Their preceptor, {preceptor.member.person.name}, works then."
        for orientee in (orientee for orientee in preceptor.orientees if orientee in available):
            for shift in sorted(balance.coming_floor_shifts(preceptor)):
                slot = orientee.schedule.slot_for(shift, ORIENTATION)
                placement = Placement(orientee, slot, None, why=why)
                is_orienting = orientee.member.is_orienting_on(placement.day)
                if is_orienting and not orientee.progress.is_at_fte and orientee.fits(slot):
                    balance.put(placement)


def _add_owed_shift(balance: Balance, candidate: Candidate) -> bool:
    """Return whether they were given a shift. Someone with no FTE owes only their minimums."""
    owed = candidate.owed
    if owed or (candidate.progress.shifts.due is None and candidate.progress.unmet):
        for spot in balance.neediest_first(candidate):
            if (owed or candidate.minimums_met_on(spot.day)) and candidate.may_take(spot):
                balance.add(candidate, spot, _describe_progress(candidate, spot))
                return True
    return False


def _move_toward(balance: Balance, candidate: Candidate, minimum: Minimum) -> bool:
    days = candidate.schedule.commitments.days_for[minimum]
    had = candidate.progress.minimums[minimum]
    movable = [
        shift
        for shift in candidate.placements
        if shift.day not in days and balance.is_movable(shift)
    ]
    movable.sort(key=lambda shift: shift.spot.left if shift.spot else float("-inf"))
    for spot in (spot for spot in balance.neediest_first(candidate) if spot.day in days):
        same_week_first = sorted(movable, key=lambda shift: not balance.is_same_week(shift, spot))
        for shift in same_week_first[:PICKS_TRIED]:
            if balance.may_move(shift, spot):
                balance.move(shift, spot, f"They had {had} {minimum} {had.noun}.")
                return True
    return False


def _find_room(balance: Balance, candidate: Candidate, spot: Spot, *, may_move_picks: bool) -> bool:
    """Return whether a spot has room, after moving someone off it if it is exactly full."""
    if spot.left:
        return spot.left > 0
    why = f"This makes room for {candidate.member.person.name}."
    return _vacate(balance, spot, why, may_move_picks=may_move_picks)


def _vacate(balance: Balance, full: Spot, why: str, *, may_move_picks: bool) -> bool:
    """Move one person from a spot to one that is short. Return False if nobody can go."""
    if not any(spot.left > 0 for spot in balance.spots[full.role].values()):
        return False
    shifts = (shift for shift in balance.holders[full] if shift.why or may_move_picks)
    for shift in sorted(shifts, key=lambda shift: (not shift.why, shift.candidate.order_to_move)):
        for spot in balance.neediest_first(shift.candidate) if balance.is_movable(shift) else ():
            if balance.may_move(shift, spot):
                moves = shift.candidate.times_moved
                times = f"{moves} time{'s' * (moves != 1)}"
                least = f"Of those who could move, they had been moved least: {times}."
                balance.move(shift, spot, f"{why} {least}")
                return True
    return False


def _describe_progress(candidate: Candidate, spot: Spot) -> str:
    shifts, minimums = candidate.progress
    had = [f"{shifts} {shifts.noun}"] if candidate.owed else []
    had += (
        f"{minimums[name]} {name} {minimums[name].noun}"
        for name in candidate.minimums_met_on(spot.day)
    )
    return f"They had {' and '.join(had)}."


def _picks_first(proposal: Proposal) -> tuple[bool, list[datetime], str]:
    starts = [slot.starts_at for slot in (proposal.pick, proposal.slot) if slot]
    return not proposal.pick, starts, proposal.member.person.name
