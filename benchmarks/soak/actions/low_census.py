"""Charge nurses send people home and bring them in again. Each action returns its outcome."""

from benchmarks.soak.actions import floor
from benchmarks.soak.actions.floor import FIRST_SCHEDULE, HELD, SHIFTS
from benchmarks.soak.turn import OVERRIDE, Row, Turn, at_once, best_of, state_of

MOST_ON_CALL = 5
ON_CALL = floor.ANY_SHIFTS + " AND kind = 'on call'"
SOON = " AND starts_at < now() + interval '4 days'"
SENT_HOME = """
SELECT id FROM (
  SELECT * FROM claims_away WHERE unit_id = %(unit)s AND to_unit_id IS NULL ORDER BY id DESC LIMIT 8
) latest WHERE back_at IS NULL AND ends_at > now() + interval '2 hours'
"""


def send_home(turn: Turn) -> str:
    shift = _shift_to_spare(turn)
    return turn.tap_on(shift, turn.charge(shift.holder_id), "home", done=r"[^.]* is off ")


def put_on_call(turn: Turn) -> str:
    floor.require_fewer(turn, ON_CALL, than=MOST_ON_CALL)
    shift, done = _shift_to_spare(turn), r"[^.]* is on call for "
    return turn.tap_on(shift, turn.charge(shift.holder_id), "home", {"standby": 1}, done=done)


def _shift_to_spare(turn: Turn) -> Row:
    floor.require_hours_to_spare(turn)
    return turn.choose(SHIFTS + HELD + (SOON if turn.chance(0.5) else FIRST_SCHEDULE))


def call_in(turn: Turn) -> str:
    """Two charge nurses sometimes call the same person in at once."""
    shift = turn.choose(ON_CALL + HELD)
    path, fields = f"/shifts/{shift.id}/call-in/", {"seen": state_of(shift), **OVERRIDE}

    def tap() -> str:
        return turn.tap(turn.charge(shift.holder_id), path, fields, done=r"[^.]* is called in for")

    return best_of(at_once(tap, tap)) if turn.chance(0.2) else tap()


def call_back(turn: Turn) -> str:
    path = f"/units/{turn.unit}/away/{turn.choose(SENT_HOME).id}/call-back/"
    return turn.tap(turn.charge(), path, OVERRIDE, done=r"[^.]* is back on for")


def end_on_call(turn: Turn) -> str:
    return turn.tap_on(turn.choose(ON_CALL), turn.charge(), "cancel", done="Shift canceled|On-call")
