"""People read pages, and the pages that they leave open poll. Each action returns its outcome."""

import re
from datetime import UTC, date, datetime, timedelta
from urllib.parse import urlencode

from benchmarks.soak.actions import floor
from benchmarks.soak.journal import DONE
from benchmarks.soak.staff import ZONE
from benchmarks.soak.turn import HTMX, Turn

UP_TO_DATE = 0.97
VERSIONS = "SELECT id::text, version FROM staff_unit"
VACANCY = floor.VACANCIES + " LIMIT 1"
# People may see the shifts of a unit that they have been floated to.
NEVER_WORKED_THERE = """ AND NOT EXISTS (
  SELECT FROM staff_membership WHERE unit_id = %(unit)s AND person_id = %(stranger)s
)"""


def poll(turn: Turn) -> str:
    """A real floor changes a few times an hour, so most phones that poll are up to date."""
    if turn.chance(0.05):
        reader, path = turn.charge(), f"/units/{turn.unit}/board/"
    else:
        reader, path = turn.nurse(), "/"
    on_screen = turn.memory.on_screen[reader.id]
    if turn.chance(UP_TO_DATE):
        on_screen["seen"] = _current_freshness(turn, on_screen.get("seen", f"{turn.unit}.0"))
    answer = turn.get(reader, f"{path}?{urlencode(on_screen)}", expect={200, 204}, headers=HTMX)
    if answer.status_code == 204:
        return "put off" if answer.headers["Retry-After"] else "unchanged"
    on_screen["seen"] = re.search('data-freshness="(.*?)"', answer.text)[1]
    on_screen["shown"] = " ".join(re.findall(r'id="(posting-\d+)"', answer.text)[:20])
    return DONE


def _current_freshness(turn: Turn, last_seen: str) -> str:
    """Return what a page would send back if it had just been refreshed."""
    versions = dict(turn.rows(VERSIONS))
    units = [f"{unit}.{versions[unit]}" for unit in re.findall(r"(\d+)\.\d+", last_seen)]
    return "-".join([*units, f"{datetime.now(UTC):%d%H%M}"])


def read_as_a_nurse(turn: Turn) -> str:
    nurse, shift = turn.nurse(), turn.choose(floor.SHIFTS)
    paths = ["/", "/mine/", f"/shifts/{shift.id}/", f"/days/{_a_day(turn)}/", nurse.calendar]
    paths += ["/days-off/", "/signup/"]
    turn.get(nurse, turn.dice.choice(paths), method="HEAD" if turn.chance(0.05) else "GET")
    return DONE


def read_as_a_charge_nurse(turn: Turn) -> str:
    pages = ["board/", f"days/{_a_day(turn)}/", "history/", "status/", "to-enter/", "report/"]
    pages += ["one-over/", "staff/"]
    paths = [f"/units/{turn.unit}/{page}" for page in pages]
    paths += [f"/shifts/{turn.choose(floor.SHIFTS).id}/"] * 2
    paths += [f"/postings/{posting.id}/record/" for posting in turn.rows(VACANCY)]
    if turn.chance(0.05):
        turn.get(turn.staff.supervisor, "/house/")
    else:
        turn.get(turn.charge(), turn.dice.choice(paths))
    return DONE


def open_another_units_page(turn: Turn) -> str:
    """This counts as done if the reader is turned away."""
    stranger, home = turn.charge(), turn.unit
    turn.unit = turn.dice.choice([unit for unit in turn.staff.units if unit != home])
    shift = turn.choose(floor.SHIFTS + NEVER_WORKED_THERE, stranger=stranger.id)
    pages = [f"/units/{turn.unit}/{page}" for page in ("board/", "history/", "roster.csv")]
    path = turn.dice.choice([f"/shifts/{shift.id}/", *pages])
    if turn.get(stranger, path, expect={200, 403, 404}).status_code != 200:
        return DONE
    turn.journal.leaks.append(f"{path} opened for {stranger.name}, who is not on that unit")
    return "let in"


def _a_day(turn: Turn) -> date:
    return datetime.now(ZONE).date() + timedelta(days=turn.dice.randrange(21))
