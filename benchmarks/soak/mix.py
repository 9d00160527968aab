"""This module lists the kinds of action and how often each is drawn, and runs the clients."""

import random
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from itertools import accumulate

from benchmarks.soak.actions import (
    absences,
    charge,
    low_census,
    nurses,
    programs,
    push,
    readers,
    rosters,
    signups,
    staff_changes,
    time_off,
    undoing,
)
from benchmarks.soak.deployment import Deployment
from benchmarks.soak.memory import Memory
from benchmarks.soak.sites import Unexpected
from benchmarks.soak.turn import NothingToDo, SignedOut, Turn

Weighted = dict[str, tuple[Callable[[Turn], str], float]]

# An action that uses something up outweighs those that make it, so no list keeps growing.
CHANGES: Weighted = {
    "post": (nurses.post, 230),
    "withdraw": (nurses.withdraw, 20),
    "claim": (nurses.claim, 200),
    "claim a part": (nurses.claim_part, 6),
    "race": (nurses.race, 20),
    "undo a claim": (nurses.undo, 20),
    "bid": (nurses.bid, 30),
    "decline": (nurses.decline, 8),
    "propose a trade": (nurses.propose_trade, 15),
    "accept a trade": (nurses.accept_trade, 25),
    "decline a trade": (nurses.decline_trade, 10),
    "text TAKE": (nurses.text_take, 30),
    "text UNDO": (nurses.text_undo, 6),
    "text NO": (nurses.text_no, 5),
    "approve": (charge.approve, 110),
    "deny": (charge.deny, 25),
    "text APPROVE or DENY": (charge.text_decision, 20),
    "sick call": (charge.sick_call, 5),
    "reverse a sick call": (charge.reverse_sick_call, 10),
    "assign": (charge.assign, 20),
    "tap an old page": (charge.tap_an_old_page, 4),
    "post an open shift": (charge.post_vacancy, 14),
    "cancel": (charge.cancel, 8),
    "change times": (charge.retime, 5),
    "float": (charge.float_holder, 6),
    "reverse a float": (charge.reverse_float, 5),
    "resend a text": (charge.resend, 10),
    "follow up lost changes": (charge.follow_up_lost_changes, 10),
    "undo any change": (undoing.undo_any_change, 20),
    "call off": (absences.call_off, 5),
    "text SICK": (absences.text_sick, 4),
    "answer a call-off": (absences.accept, 14),
    "close a call-off": (absences.close, 6),
    "run late": (absences.run_late, 4),
    "text something else": (absences.text_something_else, 3),
    "mark a text as read": (absences.mark_read, 8),
    "send a message": (absences.send_message, 2),
    "acknowledge a message": (absences.acknowledge, 12),
    "remind or withdraw a message": (absences.remind_or_withdraw, 3),
    "request time off": (time_off.request, 15),
    "approve time off": (time_off.approve, 16),
    "deny time off": (time_off.deny, 7),
    "withdraw a time-off request": (time_off.withdraw, 7),
    "enter time off": (time_off.enter, 5),
    "remove time off": (time_off.remove, 18),
    "send home": (low_census.send_home, 6),
    "put on call": (low_census.put_on_call, 10),
    "call in": (low_census.call_in, 7),
    "call back": (low_census.call_back, 5),
    "end on-call": (low_census.end_on_call, 3),
    "add someone": (staff_changes.add, 2),
    "deactivate": (staff_changes.deactivate, 2.5),
    "bring back": (staff_changes.bring_back, 20),
    "change a phone number": (staff_changes.change_phone, 4),
    "change a role": (staff_changes.change_role, 2.5),
    "change a qualification": (staff_changes.change_qualification, 3),
    "merge": (staff_changes.merge, 2.5),
    "turn on push": (push.turn_on, 12),
    "turn off push": (push.turn_off, 3),
    "open a sign-up": (signups.open_period, 8),
    "pick": (signups.pick, 60),
    "give up a pick": (signups.give_up, 8),
    "race for the last spot": (signups.race_for_the_last_spot, 10),
    "close a sign-up": (signups.close, 15),
    "remove a pick": (signups.remove_a_pick, 15),
    "Place the rest": (signups.place_the_rest, 15),
    "publish a sign-up": (signups.publish, 15),
    "upload a schedule": (rosters.upload, 2),
    "API: publish": (rosters.publish, 2),
    "API: acknowledge": (programs.acknowledge, 6),
}
READS: Weighted = {
    "text SHIFTS": (nurses.text_shifts, 6),
    "API: read a list": (programs.read_a_list, 20),
    "API: follow the feed": (programs.follow_the_feed, 12),
    "a nurse's page": (readers.read_as_a_nurse, 40),
    "a charge nurse's page": (readers.read_as_a_charge_nurse, 8),
    "another unit's page": (readers.open_another_units_page, 8),
    "poll": (readers.poll, 900),
}
KINDS = CHANGES | READS
# Of every 100 actions, this many look for a change to make. One that finds none reads instead.
CHANGES_IN_100, MOST_TRIES = 41, 50
IDLE_SECONDS = 0.5  # before trying again an action that had nothing to do on a unit
LONGEST_PAUSE_SECONDS = 1  # before each action, while the workers are behind
MOST_FAULTS = 200


def work(
    deployment: Deployment,
    memory: Memory,
    numbers: Iterator[int],
    seed: int,
    is_over: threading.Event,
) -> None:
    """Run one client. Each action has its own dice, whichever client takes it."""
    for number in numbers:
        if is_over.is_set() or len(deployment.journal.faults) > MOST_FAULTS:
            return
        deployment.outbox_has_room.wait(LONGEST_PAUSE_SECONDS)
        dice = random.Random(f"{seed}/{number}")
        for kind in _kinds_to_try(number, dice):
            if act(Turn(deployment, memory, dice, kind)):
                break


def _kinds_to_try(number: int, dice: random.Random) -> Iterator[str]:
    if number * CHANGES_IN_100 % 100 < CHANGES_IN_100:
        for _ in range(MOST_TRIES):
            yield _draw_change(dice)
    while True:
        yield _draw_read(dice)


def _drawing_from(kinds: Weighted) -> Callable[[random.Random], str]:
    names, totals = list(kinds), list(accumulate(weight for _, weight in kinds.values()))
    return lambda dice: dice.choices(names, cum_weights=totals)[0]


_draw_change, _draw_read = _drawing_from(CHANGES), _drawing_from(READS)


def act(turn: Turn) -> bool:
    """Run an action and note its outcome. Return False if it had nothing to do."""
    began, drawn = time.monotonic(), (turn.kind, turn.unit)
    if began < turn.memory.idle_until.get(drawn, 0):
        return False
    try:
        outcome = KINDS[turn.kind][0](turn)
    except NothingToDo:
        turn.memory.idle_until[drawn] = began + IDLE_SECONDS
        return False
    except SignedOut:
        outcome = "signed out meanwhile"
    except Exception as error:
        is_missing = isinstance(error, Unexpected) and error.status in {403, 404}
        if is_missing and turn.journal.may_be_lost(turn.looked_at, time.time()):
            outcome = "lost in a failover"
        else:
            outcome = "failed"
            turn.journal.faults.append(f"{turn.kind}: {traceback.format_exc(limit=-3)}")
    turn.journal.note(turn.kind, outcome, time.monotonic() - began)
    return True
