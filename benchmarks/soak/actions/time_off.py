"""Nurses request time off, and managers answer or enter it. Each action returns its outcome."""

from datetime import date, datetime, timedelta

from benchmarks.soak.actions import floor
from benchmarks.soak.staff import ZONE
from benchmarks.soak.turn import NothingToDo, Row, Turn, at_once, best_of, seen_in_form

MOST_WAITING, MOST_DAYS_OFF = 4, 60
DAY = timedelta(days=1)

WAITING = """
SELECT request.id, person_id FROM roster_daysoff request
JOIN staff_membership member USING (unit_id, person_id)
WHERE unit_id = %(unit)s AND status = 'waiting' AND left_at IS NULL
"""
DAYS_OFF = """
SELECT leave.id, member.id AS member, day FROM roster_leave leave
JOIN staff_membership member USING (unit_id, person_id)
WHERE unit_id = %(unit)s AND NOT is_guest
"""
LAST_DAY = (
    "SELECT greatest(has_signups_until, %(horizon)s::date) FROM staff_unit WHERE id = %(unit)s"
)


def request(turn: Turn) -> str:
    floor.require_fewer(turn, WAITING, than=MOST_WAITING)
    first, last = _some_days(turn)
    fields = {"first": first, "last": last, "note": "A wedding"}
    return turn.tap(turn.nurse(), "/days-off/", fields, done="Request sent")


def withdraw(turn: Turn) -> str:
    return _withdraw(turn, turn.choose(WAITING))


def _withdraw(turn: Turn, waiting: Row) -> str:
    path = f"/days-off/{waiting.id}/withdraw/"
    return turn.tap(turn.person(waiting.person_id), path, done="Request withdrawn")


def deny(turn: Turn) -> str:
    path = f"/units/{turn.unit}/days-off/{turn.choose(WAITING).id}/decline/"
    return turn.tap(turn.scheduler(), path, {"reason": "Too many are off"}, done="Declined")


def approve(turn: Turn) -> str:
    """Post or cancel each shift on those days. The nurse sometimes withdraws at the same time."""
    floor.require_room_for_a_vacancy(turn)
    waiting, scheduler = turn.choose(WAITING), turn.scheduler()
    turn.person(waiting.person_id)
    queue = f"/units/{turn.unit}/days-off/"
    path = f"{queue}{waiting.id}/approve/"
    if (seen := seen_in_form(turn.get(scheduler, queue).text, path)) is None:
        return "already answered"
    fields = {f"settle-{state}": "cancel" if turn.chance(0.2) else "vacate" for state in seen}
    taps = [lambda: turn.tap(scheduler, path, fields | {"seen": seen}, done="Approved")]
    if turn.chance(0.1):
        taps.append(lambda: _withdraw(turn, waiting))
    return best_of(at_once(*taps))


def enter(turn: Turn) -> str:
    """A charge nurse enters time off, and then opens any shifts that fall on it."""
    floor.require_fewer(turn, DAYS_OFF, than=MOST_DAYS_OFF)
    floor.require_room_for_a_vacancy(turn)
    charge, page = turn.charge(), f"/units/{turn.unit}/staff/{turn.nurse().member}/"
    first, last = _some_days(turn)
    fields = {"first": first, "last": last, "on_leave": "on"}
    outcome = turn.tap(charge, f"{page}leave/", fields, done="Saved")
    if seen := seen_in_form(turn.get(charge, page).text, f"{page}vacate/"):
        turn.tap(charge, f"{page}vacate/", {"seen": seen}, done="Those shifts are now open")
    return outcome


def remove(turn: Turn) -> str:
    """Remove a few days once the unit has many, since sick calls add them too."""
    if turn.count(DAYS_OFF) < MOST_DAYS_OFF / 2 and turn.chance(0.7):
        raise NothingToDo
    day_off = turn.choose(DAYS_OFF)
    path = f"/units/{turn.unit}/staff/{day_off.member}/leave/"
    fields = {"first": day_off.day - DAY, "last": day_off.day + DAY}
    return turn.tap(turn.charge(), path, fields, done="Saved")


def _some_days(turn: Turn) -> tuple[date, date]:
    """Return one or two days from tomorrow to the end of the last sign-up."""
    tomorrow, [(last_day,)] = datetime.now(ZONE).date() + DAY, turn.rows(LAST_DAY)
    first = tomorrow + turn.dice.randrange((last_day - tomorrow).days + 1) * DAY
    return first, first + turn.dice.randrange(2) * DAY
