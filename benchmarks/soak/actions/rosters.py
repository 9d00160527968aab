"""A scheduler moves a few shifts in a week of her own file, and publishes that week again."""

import json
import re
import secrets
from datetime import datetime, time, timedelta
from html import unescape

from benchmarks.soak.actions import programs
from benchmarks.soak.journal import DONE, REFUSED, Tap
from benchmarks.soak.staff import SCHEDULER, ZONE
from benchmarks.soak.turn import NothingToDo

DAY = timedelta(days=1)
MOST_MOVED = 3

HER_FILE = """
SELECT person_id, starts_at, ends_at FROM roster_listing
WHERE unit_id = %(unit)s AND person_id IS NOT NULL AND starts_at BETWEEN %(start)s AND %(end)s
ORDER BY id
"""
TAKEN = """
SELECT holder_id AS person_id, starts_at, ends_at FROM roster_shift
WHERE cancelled_at IS NULL AND starts_at BETWEEN %(start)s AND %(end)s
"""


def upload(turn):
    [scheduler] = turn.staff.of(turn.unit, SCHEDULER)
    with turn.memory.publishing[turn.unit]:
        lines = [
            f"{turn.people[person].name},{start:%Y-%m-%d,%H:%M},{end:%H:%M}"
            for person, start, end in _edited_week(turn)[1]
        ]
        pasted = {"pasted": "\n".join(["name,date,start,end", *lines])}
        path = turn.post(scheduler, f"/units/{turn.unit}/roster/upload/", pasted).headers[
            "Location"
        ]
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


def publish(turn):
    """Through the API. Some are sent a second time, which must change nothing."""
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
    turn.journal.taps.append(Tap(turn.kind, answer.trace, outcome, key, makes_history=changed))
    return outcome


def _side(turn):
    return turn.dice.choice(["floor", "file"])


def _edited_week(turn):
    """Its first day, and each shift's holder and hours. It never reaches a shift that has begun."""
    first_day = datetime.now(ZONE).date() + turn.dice.randrange(2, 15) * DAY
    start = datetime.combine(first_day, time(), ZONE)
    week = [_local(one) for one in turn.rows(HER_FILE, start=start, end=start + 7 * DAY)]
    if len(week) < MOST_MOVED:
        raise NothingToDo
    taken = [_local(one) for one in turn.rows(TAKEN, start=start - DAY, end=start + 8 * DAY)]
    for index in turn.dice.sample(range(len(week)), MOST_MOVED):
        person, starts_at, ends_at = week[index]
        by = first_day + turn.dice.randrange(7) * DAY - starts_at.date()
        hers = [one for one in [*week, *taken] if one[0] == person]
        if not any(start < ends_at + by and starts_at + by < end for _, start, end in hers):
            week[index] = person, starts_at + by, ends_at + by
    return first_day, week


def _local(row):
    return row.person_id, row.starts_at.astimezone(ZONE), row.ends_at.astimezone(ZONE)
