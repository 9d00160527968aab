"""Pages that people read, and the polls of those left open. Each action returns its outcome."""

import re
from datetime import datetime, timedelta
from urllib.parse import urlencode

from benchmarks.soak.actions import floor
from benchmarks.soak.journal import DONE
from benchmarks.soak.staff import ZONE
from benchmarks.soak.turn import HTMX

UP_TO_DATE = 0.93
FRESHNESS = """
SELECT id || '.' || version || to_char(now(), '-DDHH24MI') AS seen FROM staff_unit
WHERE id = %(unit)s
"""
VACANCY = floor.POSTINGS + " AND giver_id IS NULL LIMIT 1"
# She may see the shifts of a unit that she has been floated to.
NEVER_HERS = """ AND NOT EXISTS (
  SELECT FROM staff_membership WHERE unit_id = %(unit)s AND person_id = %(stranger)s
)"""


def poll(turn):
    """A real floor changes a few times an hour, so most phones that poll are up to date."""
    if turn.chance(0.05):
        reader, path = turn.charge(), f"/units/{turn.unit}/board/"
    else:
        reader, path = turn.nurse(), "/"
    on_screen = turn.memory.on_screen[reader.id]
    if turn.chance(UP_TO_DATE):
        on_screen["seen"] = turn.rows(FRESHNESS)[0].seen
    answer = turn.get(reader, f"{path}?{urlencode(on_screen)}", expect={200, 204}, headers=HTMX)
    if answer.status_code == 204:
        return "put off" if answer.headers["Retry-After"] else "unchanged"
    on_screen["seen"] = re.search('data-freshness="(.*?)"', answer.text)[1]
    on_screen["shown"] = " ".join(re.findall(r'id="(posting-\d+)"', answer.text)[:20])
    return DONE


def read_as_a_nurse(turn):
    nurse, shift = turn.nurse(), turn.one(floor.SHIFTS)
    paths = ["/", "/", "/mine/", f"/shifts/{shift.id}/", f"/days/{_a_day(turn)}/", nurse.calendar]
    turn.get(nurse, turn.dice.choice(paths), method="HEAD" if turn.chance(0.05) else "GET")
    return DONE


def read_as_a_charge_nurse(turn):
    pages = ["board/", f"days/{_a_day(turn)}/", "history/", "status/", "to-enter/", "report/"]
    paths = [f"/units/{turn.unit}/{page}" for page in pages]
    paths += [f"/shifts/{turn.one(floor.SHIFTS).id}/"] * 2
    paths += [f"/postings/{one.id}/record/" for one in turn.rows(VACANCY)]
    if turn.chance(0.05):
        turn.get(turn.staff.supervisor, "/house/")
    else:
        turn.get(turn.charge(), turn.dice.choice(paths))
    return DONE


def follow_anothers_link(turn):
    """Someone opens a link to a page of another unit's. It is done if she is turned away."""
    stranger, home = turn.charge(), turn.unit
    turn.unit = turn.dice.choice([one for one in turn.staff.units if one != home])
    shift = turn.one(floor.SHIFTS + NEVER_HERS, stranger=stranger.id)
    pages = [f"/units/{turn.unit}/{page}" for page in ("board/", "history/", "roster.csv")]
    path = turn.dice.choice([f"/shifts/{shift.id}/", *pages])
    if turn.get(stranger, path, expect={200, 403, 404}).status_code != 200:
        return DONE
    turn.journal.leaks.append(f"{path} opened for {stranger.name}, who is not on that unit")
    return "let in"


def _a_day(turn):
    return datetime.now(ZONE).date() + timedelta(days=turn.dice.randrange(21))
