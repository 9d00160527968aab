"""Charge nurses and the house supervisor manage shifts. Each action returns its outcome."""

from datetime import timedelta

from benchmarks.soak.actions import floor
from benchmarks.soak.actions.floor import FIRST_SCHEDULE, HELD, NOT_BEGUN, SHIFTS, free_for
from benchmarks.soak.actions.undoing import undo_event
from benchmarks.soak.journal import DONE, REFUSED
from benchmarks.soak.staff import ZONE
from benchmarks.soak.turn import OVERRIDE, REASON_FOR_ABSENCE, NothingToDo, Turn

FULL, SHORT = timedelta(hours=12.5), timedelta(hours=8.5)
FLOATED = r"[^.]* is floated to \w+ for "

WAITING = """
SELECT request_number AS id, taker_id, giver_id FROM claims_claim claim
JOIN claims_posting ON number = posting_id WHERE claim.status = 'pending' AND unit_id = %(unit)s
"""
OF_LENGTH = " AND ends_at - starts_at = %(length)s"
CALLED_IN_SICK = """ AND id IN (
  SELECT shift_id FROM claims_posting WHERE status = 'open' AND absent_id IS NOT NULL
)"""
VACANT = """ AND holder_id IS NULL AND id NOT IN (
  SELECT shift_id FROM claims_posting WHERE status = 'open' AND phase_ends_at IS NOT NULL
)"""
FLOATS = """
SELECT event_id AS id FROM claims_away
WHERE unit_id = %(unit)s AND to_unit_id IS NOT NULL AND back_at IS NULL
  AND starts_at > now() + interval '1 hour'
ORDER BY id DESC LIMIT 5
"""
SICK_CALLS = """
SELECT id FROM staff_event WHERE shift_id = %(shift)s AND kind = 'vacated' ORDER BY id DESC LIMIT 1
"""
TROUBLED_TEXTS = """
SELECT id FROM notifications_message
WHERE scope = 'unit:' || %(unit)s AND status = %(status)s
  AND NOT superseded AND NOT handled AND importance = 'essential' AND expires_at > now()
"""
FORGOTTEN = """
SELECT max(id) AS id FROM claims_forgottentext WHERE unit_id = %(unit)s AND NOT followed_up
HAVING count(*) > 0
"""


def approve(turn: Turn) -> str:
    return _decide(turn, "approve", done="Approved")


def deny(turn: Turn) -> str:
    return _decide(turn, "deny", done="Denied")


def _decide(turn, verb, *, done):
    request = turn.choose(WAITING)
    charge = turn.charge(request.taker_id, request.giver_id)
    return turn.tap(charge, f"/units/{turn.unit}/requests/{request.id}/{verb}/", done=done)


def text_decision(turn: Turn) -> str:
    request, word = turn.choose(WAITING), "APPROVE" if turn.chance(0.8) else "DENY"
    return turn.text(turn.charge(request.taker_id, request.giver_id), f"{word} {request.id}")


def sick_call(turn: Turn) -> str:
    floor.require_room_for_a_vacancy(turn)
    shift, fields = turn.choose(SHIFTS + HELD), {"reason": REASON_FOR_ABSENCE}
    return turn.tap_on(
        shift, turn.charge(), "sick", fields, done=r"[^.]* is out\. The shift is open"
    )


def reverse_sick_call(turn: Turn) -> str:
    """Leave out shifts that are under way, where an undo would correct the past."""
    shift = turn.choose(SHIFTS + NOT_BEGUN + CALLED_IN_SICK)
    return undo_event(turn, turn.charge(), turn.choose(SICK_CALLS, shift=shift.id).id)


def assign(turn: Turn) -> str:
    return _assign(turn, turn.choose(floor.ANY_SHIFTS + (VACANT if turn.chance(0.8) else HELD)))


def _assign(turn, shift):
    [nurse] = free_for(turn, shift)
    charge = turn.charge(nurse.id, shift.holder_id)
    return turn.tap_on(shift, charge, "assign", {"to": nurse.id, **OVERRIDE}, done="Shift assigned")


def tap_an_old_page(turn: Turn) -> str:
    """This counts as done when it is refused, which is its purpose."""
    if not turn.memory.old_pages:
        raise NothingToDo
    shift, turn.looked_at = turn.dice.choice(turn.memory.old_pages.copy())
    turn.unit = shift.unit_id
    return DONE if _assign(turn, shift) == REFUSED else "still true"


def post_vacancy(turn: Turn) -> str:
    if turn.chance(0.4):
        turn.unit = turn.staff.bidding_unit
    floor.require_room_for_a_vacancy(turn)
    floor.require_room_for_hours(turn)
    like = turn.choose(SHIFTS + FIRST_SCHEDULE + NOT_BEGUN + OF_LENGTH, length=FULL)
    fields = {"role": like.role_id, **_hours(like.starts_at, like.ends_at)}
    return turn.tap(turn.charge(), f"/units/{turn.unit}/vacancies/new/", fields, done="Posted")


def cancel(turn: Turn) -> str:
    """Often cancel a piece or an open shift, so that neither piles up in a long run."""
    floor.require_hours_to_spare(turn)
    which = turn.dice.choice([" AND piece_of IS NOT NULL", " AND holder_id IS NULL", ""])
    return turn.tap_on(
        turn.choose(SHIFTS + FIRST_SCHEDULE + which), turn.charge(), "cancel", done="Shift canceled"
    )


def retime(turn: Turn) -> str:
    was, becomes = turn.dice.sample([FULL, SHORT], 2)
    shift = turn.choose(SHIFTS + NOT_BEGUN + HELD + OF_LENGTH, length=was)
    fields = _hours(shift.starts_at, shift.starts_at + becomes) | OVERRIDE
    return turn.tap_on(shift, turn.charge(shift.holder_id), "retime", fields, done="Saved")


def _hours(starts_at, ends_at):
    start, end = starts_at.astimezone(ZONE), ends_at.astimezone(ZONE)
    return {"day": start.date(), "start": f"{start:%H:%M}", "end": f"{end:%H:%M}"}


def float_holder(turn: Turn) -> str:
    floor.require_hours_to_spare(turn)
    shift = turn.choose(SHIFTS + FIRST_SCHEDULE + HELD)
    fields = {"to": turn.dice.choice([unit for unit in turn.staff.units if unit != turn.unit])}
    return turn.tap_on(shift, turn.staff.supervisor, "float", fields | OVERRIDE, done=FLOATED)


def reverse_float(turn: Turn) -> str:
    return undo_event(turn, turn.staff.supervisor, turn.choose(FLOATS).id)


def resend(turn: Turn) -> str:
    """Leave most texts with no clear answer to the workers."""
    text = turn.choose(TROUBLED_TEXTS, status="unknown" if turn.chance(0.2) else "failed")
    path = f"/units/{turn.unit}/texts/{text.id}/resend/"
    return turn.tap(turn.charge(), path, done="The text is being sent again")


def follow_up_lost_changes(turn: Turn) -> str:
    path, last = f"/units/{turn.unit}/forgotten-texts/", turn.choose(FORGOTTEN)
    return turn.tap(turn.charge(), path, {"through": last.id}, done="Marked as followed up")
