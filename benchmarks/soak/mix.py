"""The kinds of action, how often each is drawn, and the clients that take them in turn."""

import random
import time
import traceback

from benchmarks.soak.actions import absences, charge, nurses, programs, readers, rosters
from benchmarks.soak.turn import NothingToDo, Turn

# What uses something up is drawn more often than what makes it, so that no list keeps growing.
CHANGES = {
    "post": (nurses.post, 50),
    "withdraw": (nurses.withdraw, 8),
    "claim": (nurses.claim, 36),
    "claim a part": (nurses.claim_part, 3),
    "race": (nurses.race, 10),
    "undo": (nurses.undo, 10),
    "bid": (nurses.bid, 20),
    "decline": (nurses.decline, 6),
    "propose a trade": (nurses.propose_trade, 12),
    "accept a trade": (nurses.accept_trade, 20),
    "decline a trade": (nurses.decline_trade, 8),
    "approve": (charge.approve, 30),
    "deny": (charge.deny, 10),
    "sick call": (charge.sick_call, 4),
    "reverse a sick call": (charge.reverse_sick_call, 15),
    "assign": (charge.assign, 8),
    "tap an old page": (charge.tap_an_old_page, 4),
    "post a vacancy": (charge.post_vacancy, 10),
    "cancel": (charge.cancel, 10),
    "retime": (charge.retime, 4),
    "float": (charge.float_holder, 6),
    "reverse a float": (charge.reverse_float, 5),
    "resend a text": (charge.resend, 30),
    "text TAKE": (nurses.text_take, 20),
    "text UNDO": (nurses.text_undo, 5),
    "text NO": (nurses.text_no, 5),
    "text SHIFTS": (nurses.text_shifts, 8),
    "text APPROVE or DENY": (charge.text_decision, 12),
    "call off": (absences.call_off, 6),
    "text SICK": (absences.text_sick, 6),
    "answer a call-off": (absences.accept, 14),
    "close a call-off": (absences.close, 4),
    "run late": (absences.run_late, 5),
    "text something else": (absences.text_something_else, 4),
    "mark a text as read": (absences.mark_read, 6),
    "send a message": (absences.send_message, 2),
    "acknowledge a message": (absences.acknowledge, 12),
    "remind or withdraw a message": (absences.remind_or_withdraw, 3),
    "upload a roster": (rosters.upload, 2),
    "API: publish": (rosters.publish, 2),
    "API: acknowledge": (programs.acknowledge, 8),
}
READS = {
    "API: read a list": (programs.read_a_list, 80),
    "API: follow the feed": (programs.follow_the_feed, 40),
    "a nurse's page": (readers.read_as_a_nurse, 70),
    "a charge nurse's page": (readers.read_as_a_charge_nurse, 12),
    "another unit's page": (readers.follow_anothers_link, 8),
    "poll": (readers.poll, 900),
}
KINDS = CHANGES | READS
NAMES, WEIGHTS = list(KINDS), [weight for _, weight in KINDS.values()]
MOST_FAULTS = 200


def work(deployment, memory, numbers, seed, is_over):
    """One client. Each action has dice of its own, whichever client takes it."""
    for number in numbers:
        if is_over.is_set() or len(deployment.journal.faults) > MOST_FAULTS:
            return
        dice = random.Random(f"{seed}/{number}")
        while not act(Turn(deployment, memory, dice, *dice.choices(NAMES, WEIGHTS))):
            pass


def act(turn):
    """False if there was nothing to do."""
    began = time.monotonic()
    try:
        outcome = KINDS[turn.kind][0](turn)
    except NothingToDo:
        return False
    except Exception:
        outcome = "failed"
        turn.journal.faults.append(f"{turn.kind}: {traceback.format_exc(limit=-2)}")
    turn.journal.note(turn.kind, outcome, time.monotonic() - began)
    return True
