"""Staff pick their own shifts, one short period after another. Each action returns its outcome.

One period is unpublished at a time, on each unit in turn, so that even a short run finishes some.
"""

import time
from datetime import UTC, date, datetime, timedelta
from functools import partial

from benchmarks.soak.journal import PickTap
from benchmarks.soak.staff import ZONE, Person
from benchmarks.soak.turn import NothingToDo, Row, Turn, at_once, best_of, seen_in_form, unless_busy

DAY = timedelta(days=1)
DAYS_IN_A_PERIOD = 3
ENOUGH_PICKS, LONGEST_OPEN = 40, timedelta(minutes=3)
RACERS = 3
PARTS = {7: "days", 19: "nights"}  # by the hour at which they start

UNPUBLISHED = """
SELECT id, unit_id, first, opened_at, closes_at > now() AS is_open FROM roster_signup
WHERE published_at IS NULL
"""
NEXT_PERIOD = """
SELECT id, greatest(has_signups_until, %(horizon)s::date) + 1 AS first FROM staff_unit
ORDER BY first, id LIMIT 1
"""
PICKS = """
SELECT pick.id, person_id, role.name AS role, day,
  extract(hour FROM starts_at AT TIME ZONE 'America/New_York')::int AS hour
FROM roster_pick pick JOIN roster_spots spots ON spots.id = spots_id
JOIN staff_role role ON role.id = role_id WHERE signup_id = %(signup)s
"""
WITHOUT_A_PICK = f"""
SELECT person_id AS id, role.name AS role, usual_shift FROM staff_membership member
JOIN staff_role role ON role.id = role_id
WHERE member.unit_id = %(unit)s AND left_at IS NULL AND fte IS NOT NULL
  AND person_id NOT IN (SELECT person_id FROM ({PICKS}) picks)
"""


def open_period(turn: Turn) -> str:
    with unless_busy(turn.memory.running_signups):
        if turn.rows(UNPUBLISHED):
            raise NothingToDo
        [(turn.unit, first)] = turn.rows(NEXT_PERIOD)
        fields = {"first": first, "last": first + (DAYS_IN_A_PERIOD - 1) * DAY}
        fields |= {"closes_on": datetime.now(ZONE).date() + 2 * DAY, "closes_at": "17:00"}
        fields |= {"group_count": 1, "turn_hours": 24}
        path = f"/units/{turn.unit}/signups/"
        return turn.tap(turn.scheduler(), path, fields, done="Sign-up is open")


def pick(turn: Turn) -> str:
    signup = _period(turn, is_open=True)
    member = turn.choose(WITHOUT_A_PICK, signup=signup.id)
    hour = next(hour for hour, part in PARTS.items() if part == member.usual_shift)
    day = signup.first + turn.dice.randrange(DAYS_IN_A_PERIOD) * DAY
    return _tap_day(turn, signup, turn.person(member.id), day, hour)


def give_up(turn: Turn) -> str:
    signup = _period(turn, is_open=True)
    picked = turn.choose(PICKS, signup=signup.id)
    return _tap_day(turn, signup, turn.person(picked.person_id), picked.day, None)


def race_for_the_last_spot(turn: Turn) -> str:
    signup = _period(turn, is_open=True)
    if not (crews := [crew for crew, left in _spots_left(turn, signup).items() if left == 1]):
        raise NothingToDo
    role, day, hour = crew = turn.dice.choice(crews)
    in_role = WITHOUT_A_PICK + " AND role.name = %(role)s"
    racers = [
        turn.person(row.id) for row in turn.sample(in_role, RACERS, signup=signup.id, role=role)
    ]
    if len(racers) < 2:
        raise NothingToDo
    outcomes = at_once(*(partial(_tap_day, turn, signup, nurse, day, hour) for nurse in racers))
    if _spots_left(turn, signup)[crew] < 0:
        turn.journal.overfilled.append(f"A race overfilled {role} {PARTS[hour]} on {day}.")
    return best_of(outcomes)


def _spots_left(turn: Turn, signup: Row) -> dict[tuple[str, date, int], int]:
    left = {
        (role, signup.first + offset * DAY, hour): count
        for (role, hour), count in turn.staff.needs.items()
        for offset in range(DAYS_IN_A_PERIOD)
    }
    for picked in turn.rows(PICKS, signup=signup.id):
        left[picked.role, picked.day, picked.hour] -= 1
    return left


def _tap_day(turn: Turn, signup: Row, nurse: Person, day: date, hour: int | None) -> str:
    fields, began = {"part": PARTS.get(hour, "none"), "period": signup.id}, time.time()
    outcome = "interrupted"
    try:
        done = "You picked" if hour else "You gave up"
        outcome = turn.tap(nurse, f"/signup/{day}/", fields, done=done, makes_history=False)
    finally:
        during = began, time.time()
        turn.journal.picks.append(PickTap(nurse.id, signup.id, day, hour, outcome, during))
    return outcome


def close(turn: Turn) -> str:
    with unless_busy(turn.memory.running_signups):
        signup = _period(turn, is_open=True)
        is_new = datetime.now(UTC) - signup.opened_at < LONGEST_OPEN
        if is_new and turn.count(PICKS, signup=signup.id) < ENOUGH_PICKS:
            raise NothingToDo
        path = _page_of(signup, "close/")
        return turn.tap(turn.scheduler(), path, done="Sign-up is closed")


def remove_a_pick(turn: Turn) -> str:
    with unless_busy(turn.memory.running_signups):
        signup, scheduler = _next_step(turn, "remove a pick", after=set()), turn.scheduler()
        picked = turn.choose(PICKS, signup=signup.id)
        path = f"/units/{turn.unit}/schedule/edit/?at={picked.person_id}.{picked.day}"
        if not (seen := seen_in_form(turn.get(scheduler, path).text, 'value="remove"')):
            return "already gone"
        fields = {"do": "remove", "seen": seen}
        return turn.tap(scheduler, path, fields, done="Removed", makes_history=False)


def place_the_rest(turn: Turn) -> str:
    with unless_busy(turn.memory.running_signups):
        signup = _next_step(turn, "place", after={"remove a pick"})
        path, done = _page_of(signup, "place/"), "$|There is nothing to propose"
        return turn.tap(turn.scheduler(), path, done=done, makes_history=False)


def publish(turn: Turn) -> str:
    """Publish the period, or cancel it if later changes have left its draft with a conflict."""
    with unless_busy(turn.memory.running_signups):
        signup, scheduler = _period(turn, is_open=False), turn.scheduler()
        if "place" not in turn.memory.signup_steps[signup.opened_at]:
            raise NothingToDo
        path = _page_of(signup, "publish/")
        if seen := seen_in_form(turn.get(scheduler, path).text, f'action="{path}"'):
            return turn.tap(scheduler, path, {"seen": seen}, done="Published")
        turn.tap(scheduler, _page_of(signup, "cancel/"), done="Sign-up is canceled")
        return "canceled"


def _period(turn: Turn, *, is_open: bool) -> Row:
    signup = turn.choose(UNPUBLISHED)
    if signup.is_open != is_open:
        raise NothingToDo
    turn.unit = signup.unit_id
    return signup


def _next_step(turn: Turn, step: str, *, after: set[str]) -> Row:
    """Return the closed period if this step is the next one, and note that it has been taken."""
    signup = _period(turn, is_open=False)
    if (taken := turn.memory.signup_steps[signup.opened_at]) != after:
        raise NothingToDo
    taken.add(step)
    return signup


def _page_of(signup: Row, action: str) -> str:
    return f"/units/{signup.unit_id}/signups/{signup.id}/{action}"
