"""What charge nurses and the house supervisor do. Each action returns its outcome."""

from datetime import timedelta

from benchmarks.soak.actions import floor
from benchmarks.soak.actions.floor import HELD, NOT_BEGUN, SHIFTS, free_for
from benchmarks.soak.journal import DONE, REFUSED
from benchmarks.soak.staff import ZONE
from benchmarks.soak.turn import REASON_FOR_ABSENCE, NothingToDo

OVERRIDE = {"reason": "Short tonight"}
FULL, SHORT = timedelta(hours=12.5), timedelta(hours=8.5)
LEEWAY = 5 * FULL
FLOATED = r"[^.]* is floated to \w+ for "

WAITING = """
SELECT request_number AS id, taker_id, giver_id FROM claims_claim claim
JOIN claims_posting ON number = posting_id WHERE claim.status = 'pending' AND unit_id = %(unit)s
"""
CALLED_IN_SICK = """ AND id IN (
  SELECT shift_id FROM claims_posting WHERE status = 'open' AND absent_id IS NOT NULL
)"""
VACANT = """ AND holder_id IS NULL AND id NOT IN (
  SELECT shift_id FROM claims_posting WHERE status = 'open' AND phase_ends_at IS NOT NULL
)"""
FLOATS = """
SELECT event_id AS id FROM claims_away
WHERE unit_id = %(unit)s AND back_at IS NULL AND ends_at > now() + interval '1 hour'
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


def approve(turn):
    return _decide(turn, "approve", done="Approved")


def deny(turn):
    return _decide(turn, "deny", done="Denied")


def _decide(turn, verb, *, done):
    request = turn.one(WAITING)
    charge = turn.charge(request.taker_id, request.giver_id)
    return turn.tap(charge, f"/units/{turn.unit}/requests/{request.id}/{verb}/", done=done)


def text_decision(turn):
    request, word = turn.one(WAITING), "APPROVE" if turn.chance(0.8) else "DENY"
    return turn.text(turn.charge(request.taker_id, request.giver_id), f"{word} {request.id}")


def sick_call(turn):
    floor.require_room_on_offer(turn)
    return _call_in(turn, turn.one(SHIFTS + HELD))


def _call_in(turn, shift):
    fields = {"reason": REASON_FOR_ABSENCE}
    return turn.tap_on(
        shift, turn.charge(), "sick", fields, done=r"[^.]* is out\. The shift is open"
    )


def reverse_sick_call(turn):
    """Never on a shift under way, where it would correct the past."""
    shift = turn.one(SHIFTS + NOT_BEGUN + CALLED_IN_SICK)
    return _undo(turn, turn.charge(), turn.one(SICK_CALLS, shift=shift.id).id)


def _undo(turn, person, event_id):
    path = f"/units/{turn.unit}/history/{event_id}/undo/"
    return turn.tap(person, path, OVERRIDE, done=r"Undone\.")


def assign(turn):
    return _assign(turn, turn.one(SHIFTS + (VACANT if turn.chance(0.7) else HELD)))


def _assign(turn, shift):
    [nurse] = free_for(turn, shift)
    charge = turn.charge(nurse.id, shift.holder_id)
    return turn.tap_on(shift, charge, "assign", {"to": nurse.id, **OVERRIDE}, done="Shift assigned")


def tap_an_old_page(turn):
    """It is counted as done when it is refused, which is what it is for."""
    if not turn.memory.old_pages:
        raise NothingToDo
    shift = turn.dice.choice(turn.memory.old_pages.copy())
    turn.unit = shift.unit_id
    return DONE if _assign(turn, shift) == REFUSED else "still true"


def post_vacancy(turn):
    if turn.chance(0.4):
        turn.unit = turn.staff.bidding_unit
    floor.require_room_on_offer(turn)
    if floor.surplus(turn) > LEEWAY:
        raise NothingToDo
    like = turn.one(SHIFTS + NOT_BEGUN + " AND ends_at - starts_at = %(full)s", full=FULL)
    fields = {"role": like.role_id, **_hours(like.starts_at, like.ends_at)}
    return turn.tap(turn.charge(), f"/units/{turn.unit}/vacancies/new/", fields, done="Posted")


def cancel(turn):
    """Half of the time it is a piece, or the roster would crumble as the soak went on."""
    if floor.surplus(turn) < -LEEWAY:
        raise NothingToDo
    is_a_piece = " AND piece_of IS NOT NULL" if turn.chance(0.5) else ""
    return turn.tap_on(
        turn.one(SHIFTS + is_a_piece), turn.charge(), "cancel", done="Shift canceled"
    )


def retime(turn):
    was, becomes = turn.dice.sample([FULL, SHORT], 2)
    shift = turn.one(SHIFTS + NOT_BEGUN + HELD + " AND ends_at - starts_at = %(was)s", was=was)
    fields = _hours(shift.starts_at, shift.starts_at + becomes) | OVERRIDE
    return turn.tap_on(shift, turn.charge(shift.holder_id), "retime", fields, done="Saved")


def _hours(starts_at, ends_at):
    start, end = starts_at.astimezone(ZONE), ends_at.astimezone(ZONE)
    return {"day": start.date(), "start": f"{start:%H:%M}", "end": f"{end:%H:%M}"}


def float_holder(turn):
    if floor.surplus(turn) < -LEEWAY:
        raise NothingToDo
    shift = turn.one(SHIFTS + HELD)
    fields = {"to": turn.dice.choice([one for one in turn.staff.units if one != turn.unit])}
    return turn.tap_on(shift, turn.staff.supervisor, "float", fields | OVERRIDE, done=FLOATED)


def reverse_float(turn):
    return _undo(turn, turn.staff.supervisor, turn.one(FLOATS).id)


def resend(turn):
    """Most of those in doubt are left to the workers."""
    text = turn.one(TROUBLED_TEXTS, status="unknown" if turn.chance(0.2) else "failed")
    path = f"/units/{turn.unit}/texts/{text.id}/resend/"
    return turn.tap(turn.charge(), path, done="The text is being sent again")
