"""These actions are call-offs, late arrivals, texts that nobody understands, and messages."""

import re

from benchmarks.soak.actions import floor
from benchmarks.soak.actions.floor import HELD, NOT_BEGUN, SHIFTS
from benchmarks.soak.journal import DONE, REFUSED
from benchmarks.soak.staff import ZONE
from benchmarks.soak.turn import REASON_FOR_ABSENCE, NothingToDo, Turn, at_once, best_of, state_of

MOST_WAITING, MOST_MESSAGES = 4, 20
THIS_WEEK = " AND starts_at < now() + interval '5 days'"
DUE_SOON = " AND starts_at BETWEEN now() - interval '3 hours' AND now() + interval '11 hours'"
# One call-off in eight is left unanswered, so that a long run reaches its deadline.
WAITING = """
SELECT number AS id, person_id FROM claims_calloff call_off
JOIN roster_shift shift ON shift.id = shift_id AND holder_id = person_id AND cancelled_at IS NULL
WHERE status = 'waiting' AND call_off.unit_id = %(unit)s AND shift.ends_at > now()
  AND (mod(number, 8) > 0 OR is_escalated)
"""
UNREAD = "SELECT id FROM claims_unreadtext WHERE unit_id = %(unit)s AND NOT is_read"
MESSAGES = """
SELECT id, reminded_at, withdrawn_at FROM staff_messages_staffmessage
WHERE %(unit)s = ANY(unit_ids) AND expires_at > now()
"""
LIVE = MESSAGES + " AND withdrawn_at IS NULL"
PINNED = f"""
SELECT id, message_id, person_id FROM staff_messages_reader
WHERE acknowledged_at IS NULL AND message_id IN (SELECT id FROM ({LIVE}) live)
"""


def call_off(turn: Turn) -> str:
    shift = _shift_to_miss(turn, SHIFTS + HELD + NOT_BEGUN)
    nurse, path = turn.person(shift.holder_id), f"/shifts/{shift.id}/call-off/"
    return _tap_and_see_where_it_leads(turn, nurse, path, {"seen": state_of(shift)}, "/call-offs/")


def text_sick(turn: Turn) -> str:
    shift = _shift_to_miss(turn, SHIFTS + HELD + NOT_BEGUN + THIS_WEEK)
    return turn.text(turn.person(shift.holder_id), f"Sick {shift.starts_at.astimezone(ZONE):%A}")


def _shift_to_miss(turn, sql):
    floor.require_fewer(turn, WAITING, than=MOST_WAITING)
    return turn.choose(sql)


def _tap_and_see_where_it_leads(turn, person, path, fields, done):
    """This is for a form whose answer is the page that it leads to, with no message."""
    answer = turn.post(person, path, fields)
    is_done = done in answer.headers.get("Location", "") and "messages=" not in str(answer.headers)
    outcome = DONE if is_done else REFUSED
    turn.note_tap(answer, outcome, answer.trace)
    return outcome


def accept(turn: Turn) -> str:
    """Sometimes another charge nurse replies, or the nurse withdraws, at the same moment."""
    floor.require_room_for_a_vacancy(turn)
    request = turn.choose(WAITING)
    nurse = turn.person(request.person_id)
    charge, other = (turn.charge(request.person_id) for _ in range(2))
    path = f"/units/{turn.unit}/call-offs/{request.id}/accept/"
    actions = [
        lambda: turn.tap(charge, path, done=r"[^.]* is out\."),
        lambda: turn.text(other, f"APPROVE {request.id}"),
        lambda: turn.text(nurse, f"UNDO {request.id}"),
    ]
    outcomes = at_once(*turn.dice.sample(actions, turn.dice.choice([1, 1, 2, 3])))
    return best_of(outcomes)


def close(turn: Turn) -> str:
    request = turn.choose(WAITING)
    path = f"/units/{turn.unit}/call-offs/{request.id}/close/"
    return turn.tap(turn.charge(request.person_id), path, done="Call-off closed")


def run_late(turn: Turn) -> str:
    shift, minutes = turn.choose(SHIFTS + HELD + DUE_SOON), turn.dice.choice([10, 20, 45])
    nurse = turn.person(shift.holder_id)
    if turn.chance(0.5):
        return turn.text(nurse, f"Running {minutes} min late")
    return turn.tap(
        nurse, f"/shifts/{shift.id}/late/", {"minutes": minutes}, done="We (told|noted)"
    )


def text_something_else(turn: Turn) -> str:
    nurse = turn.person(turn.choose(SHIFTS + HELD + DUE_SOON).holder_id)
    return turn.text(nurse, f"Tengo {REASON_FOR_ABSENCE}", done="We passed your text")


def mark_read(turn: Turn) -> str:
    path = f"/units/{turn.unit}/unread/{turn.choose(UNREAD).id}/read/"
    return turn.tap(turn.charge(), path, done="Marked as read")


def send_message(turn: Turn) -> str:
    floor.require_fewer(turn, MESSAGES, than=MOST_MESSAGES)
    charge, path = turn.charge(), f"/units/{turn.unit}/messages/"
    fields = {
        "body": f"Confirmed. Note {turn.dice.getrandbits(30)}",
        "to": turn.dice.choice(["everyone", "now", "next"]),
        "days": 1,
        "units": turn.unit,
        **({"is_urgent": "on"} if turn.chance(0.3) else {}),
    }
    if not (seen := re.search(r'name="send" value="(\w+)"', turn.post(charge, path, fields).text)):
        raise NothingToDo
    return turn.tap(charge, path, fields | {"send": seen[1]}, done="Sent")


def acknowledge(turn: Turn) -> str:
    pinned = turn.choose(PINNED)
    reader = turn.person(pinned.person_id)
    if turn.chance(0.5):
        turn.text(reader, "OK")
    else:
        turn.post(reader, f"/messages/{pinned.message_id}/got-it/", {})
    return REFUSED if turn.rows(PINNED + " AND id = %(id)s", id=pinned.id) else DONE


def remind_or_withdraw(turn: Turn) -> str:
    message = turn.choose(LIVE)
    verb, done = ("withdraw", "Withdrawn") if message.reminded_at else ("remind", "Reminding")
    return turn.tap(turn.charge(), f"/units/{turn.unit}/messages/{message.id}/{verb}/", done=done)
