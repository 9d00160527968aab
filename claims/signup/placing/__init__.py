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
    _place_those_who_owe(balance)
    _make_room(balance, may_move_picks=False)
    _make_room(balance, may_move_picks=True)
    _place_orientees(balance)
    proposals = [Proposal(gone.who.member, gone.pick, None, gone.why) for gone in balance.dropped]
    proposals += (
        Proposal(who.member, shift.pick, shift.slot, f"{shift.why} {shift.need}".strip())
        for who in balance.everyone.values()
        for shift in who.placements
        if not shift.pick or Span.of(shift.pick) != Span.of(shift.slot)
    )
    return sorted(proposals, key=_picks_first)


def _drop_picks_that_break_a_rule(balance: Balance) -> None:
    """A nurse may have been given a shift, or lost a license, since they picked."""
    for who in balance.everyone.values():
        for placement in list(who.placements):
            verdict = who.schedule.verdict(placement.slot, instead_of=placement.slot)
            if verdict.flagged_for:
                balance.drop(placement, f"It is no longer allowed. {verdict.reasons}")


def _move_picks_off_days_that_are_over(balance: Balance) -> None:
    for spot in (spot for spots in balance.spots.values() for spot in spots.values()):
        while spot.left < 0:
            if not _vacate(balance, spot, f"{spot} was {-spot.left} over.", may_move_picks=True):
                break


def _cover_qualifications(balance: Balance, *, may_move_picks: bool) -> None:
    """Give each crew that lacks a qualification someone who has it, before the crews fill up."""
    qualified = (who for who in balance.available if who.member.qualifications)
    for who in sorted(qualified, key=lambda who: who.order_to_move):
        for spot in (spot for spot in balance.spots_for(who) if balance.lacks_them(who, spot)):
            is_owed = bool(who.owed) and who.may_take(spot)
            spare = filter(
                balance.is_movable, who.placements if may_move_picks and not is_owed else ()
            )
            shift = next((shift for shift in spare if balance.may_move(shift, spot)), None)
            if (is_owed or shift) and _find_room(balance, who, spot, may_move_picks=may_move_picks):
                if shift:
                    balance.move(shift, spot, "Their crew could spare them.")
                else:
                    balance.add(who, spot, _what_they_had(who, spot))


def _move_picks_to_meet_minimums(balance: Balance) -> None:
    """Move the picks of those who owe too few shifts to reach their minimums any other way."""

    def falls_short(who: Candidate) -> bool:
        shifts, minimums = who.progress
        missing = sum(tally.owed for tally in minimums.values())
        return shifts.due is not None and missing > shifts.owed

    for who in sorted(balance.available, key=lambda who: who.order_to_move):
        while falls_short(who):
            if not any(_move_toward(balance, who, minimum) for minimum in who.progress.unmet):
                break


def _place_those_who_owe(balance: Balance) -> None:
    """Give each person one shift in each round, so that a shortage of spots is shared."""
    waiting = balance.available
    while waiting:
        waiting.sort(key=lambda who: -who.owed)
        waiting = [who for who in waiting if _place_one(balance, who)]


def _make_room(balance: Balance, *, may_move_picks: bool) -> None:
    """Where someone fits only on a full day, move one of its people to a day that is short."""
    stuck: set[Spot] = set()
    for who in sorted(balance.available, key=lambda who: -who.owed):
        for spot in balance.spots_for(who):
            if not who.owed or spot in stuck or not who.may_take(spot):
                continue
            if _find_room(balance, who, spot, may_move_picks=may_move_picks):
                balance.add(who, spot, _what_they_had(who, spot))
            else:
                stuck.add(spot)


def _place_orientees(balance: Balance) -> None:
    available = set(balance.available)
    for preceptor in balance.everyone.values():
        why = f"Their preceptor, {preceptor.member.person.name}, works then."
        for who in (orientee for orientee in preceptor.orientees if orientee in available):
            for shift in sorted(balance.coming_floor_shifts(preceptor)):
                placement = Placement(who, who.schedule.slot_for(shift, ORIENTATION), None, why=why)
                is_due = who.member.is_orienting_on(placement.day) and not who.progress.is_at_fte
                if is_due and who.fits(placement.slot):
                    balance.put(placement)


def _place_one(balance: Balance, who: Candidate) -> bool:
    """Return whether they were given a shift. Someone with no FTE owes only their minimums."""
    owed = who.owed
    if owed or (who.progress.shifts.due is None and who.progress.unmet):
        for spot in balance.neediest_first(who):
            if (owed or who.minimums_met_on(spot.day)) and who.may_take(spot):
                balance.add(who, spot, _what_they_had(who, spot))
                return True
    return False


def _move_toward(balance: Balance, who: Candidate, minimum: Minimum) -> bool:
    days, had = who.schedule.commitments.days_for[minimum], who.progress.minimums[minimum]
    movable = [
        shift for shift in who.placements if shift.day not in days and balance.is_movable(shift)
    ]
    movable.sort(key=lambda shift: shift.spot.left if shift.spot else float("-inf"))
    for spot in (spot for spot in balance.neediest_first(who) if spot.day in days):
        same_week_first = sorted(movable, key=lambda shift: not balance.is_same_week(shift, spot))
        for shift in same_week_first[:PICKS_TRIED]:
            if balance.may_move(shift, spot):
                balance.move(shift, spot, f"They had {had} {minimum} {had.noun}.")
                return True
    return False


def _find_room(balance: Balance, who: Candidate, spot: Spot, *, may_move_picks: bool) -> bool:
    """Return whether a spot has room, after moving someone off it if it is exactly full."""
    if spot.left:
        return spot.left > 0
    why = f"This makes room for {who.member.person.name}."
    return _vacate(balance, spot, why, may_move_picks=may_move_picks)


def _vacate(balance: Balance, full: Spot, why: str, *, may_move_picks: bool) -> bool:
    """Move one person from a spot to one that is short. Return False if nobody can go."""
    if not any(spot.left > 0 for spot in balance.spots[full.role].values()):
        return False
    shifts = (shift for shift in balance.holders[full] if shift.why or may_move_picks)
    for shift in sorted(shifts, key=lambda shift: (not shift.why, shift.who.order_to_move)):
        for spot in balance.neediest_first(shift.who) if balance.is_movable(shift) else ():
            if balance.may_move(shift, spot):
                times = f"{shift.who.times_moved} time{'s' * (shift.who.times_moved != 1)}"
                least = f"Of those who could move, they had been moved least: {times}."
                balance.move(shift, spot, f"{why} {least}")
                return True
    return False


def _what_they_had(who: Candidate, spot: Spot) -> str:
    shifts, minimums = who.progress
    had = [f"{shifts} {shifts.noun}"] if who.owed else []
    had += (
        f"{minimums[name]} {name} {minimums[name].noun}" for name in who.minimums_met_on(spot.day)
    )
    return f"They had {' and '.join(had)}."


def _picks_first(proposal: Proposal) -> tuple[bool, list[datetime], str]:
    starts = [slot.starts_at for slot in (proposal.pick, proposal.slot) if slot]
    return not proposal.pick, starts, proposal.member.person.name
