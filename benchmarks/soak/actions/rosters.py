"""A scheduler moves a few shifts in a week of their own file, and publishes that week again."""

import json
import re
import secrets
from datetime import datetime, time, timedelta
from html import unescape

from benchmarks.soak.actions import programs
from benchmarks.soak.journal import DONE, REFUSED
from benchmarks.soak.staff import ZONE
from benchmarks.soak.turn import NothingToDo, Turn

DAY = timedelta(days=1)
MOST_MOVED = 3

LAST_FILE = """
SELECT person_id, starts_at, ends_at FROM roster_listing
WHERE unit_id = %(unit)s AND starts_at BETWEEN %(start)s AND %(end)s AND person_id IN (
  SELECT person_id FROM staff_membership WHERE unit_id = %(unit)s AND left_at IS NULL
)
ORDER BY id
"""
TAKEN = """
SELECT holder_id AS person_id, starts_at, ends_at FROM roster_shift
WHERE cancelled_at IS NULL AND starts_at BETWEEN %(start)s AND %(end)s
  AND holder_id = ANY(%(people)s)
"""


def upload(turn: Turn) -> str:
    scheduler = turn.scheduler()
    with turn.memory.publishing[turn.unit]:
        lines = [
            f"{turn.staff.people[person].name},{start:%Y-%m-%d,%H:%M},{end:%H:%M}"
            for person, start, end in _edited_week(turn)[1]
        ]
        pasted = {"pasted": "\n".join(["name,date,start,end", *lines])}
        uploaded = turn.post(scheduler, f"/units/{turn.unit}/roster/upload/", pasted)
        path = uploaded.headers["Location"]
        turn.post(scheduler, f"{path}answer/", {"conflict": _side(turn), "removals": "yes"})
        preview = turn.get(scheduler, path).text
        if not (seen := re.search(r'name="seen" value="(.*?)"', preview)):
            return "asked a question"
        return turn.tap(
            scheduler,
            f"{path}publish/",
            {"seen": unescape(seen[1])},
            done="Published",
            makes_history=False,  # if the floor wins every conflict
        )


def publish(turn: Turn) -> str:
    """Publish through the API. Some are sent a second time, which must change nothing."""
    with turn.memory.publishing[turn.unit]:
        first_day, shifts = _edited_week(turn)
        roster = {
            "from": str(first_day),
            "to": str(first_day + 6 * DAY),
            "conflicts": _side(turn),
            "confirm_removals": True,
            "shifts": [
                {"person_id": person, "start": start.isoformat(), "end": end.isoformat()}
                for person, start, end in shifts
            ],
        }
        key = secrets.token_urlsafe(9)
        outcome = _send(turn, roster, key)
        if outcome == DONE and turn.chance(0.3):
            _send(turn, roster, key)
        return outcome


def _send(turn, roster, key):
    answer = programs.write(turn, f"units/{turn.unit}/roster", roster, expect={200, 409, 422})
    outcome, said = DONE if answer.status_code == 200 else REFUSED, json.loads(answer.text)
    changed = any(said.get(count) for count in ("added", "changed", "removed"))
    if outcome == REFUSED:
        turn.journal.refusals[turn.kind, said["errors"][0]["message"][:70]] += 1
    turn.note_tap(answer, outcome, key, makes_history=changed)
    return outcome


def _side(turn):
    return turn.dice.choice(["floor", "file"])


def _edited_week(turn):
    """Return a future week's first day, and the holder and hours of each of its shifts."""
    first_day = datetime.now(ZONE).date() + turn.dice.randrange(2, 15) * DAY
    start = datetime.combine(first_day, time(), ZONE)
    week = [_local(row) for row in turn.rows(LAST_FILE, start=start, end=start + 7 * DAY)]
    if len(week) < MOST_MOVED:
        raise NothingToDo
    moving = turn.dice.sample(range(len(week)), MOST_MOVED)
    near = {"start": start - DAY, "end": start + 8 * DAY}
    taken = list(map(_local, turn.rows(TAKEN, people=[week[index][0] for index in moving], **near)))
    for index in moving:
        person, starts_at, ends_at = week[index]
        by = first_day + turn.dice.randrange(7) * DAY - starts_at.date()
        own = [shift for shift in [*week, *taken] if shift[0] == person]
        if not any(start < ends_at + by and starts_at + by < end for _, start, end in own):
            week[index] = person, starts_at + by, ends_at + by
    return first_day, week


def _local(row):
    return row.person_id, row.starts_at.astimezone(ZONE), row.ends_at.astimezone(ZONE)
