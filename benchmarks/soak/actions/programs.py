"""Other programs read and write through the API. Each action returns its outcome."""

import json
from datetime import datetime, timedelta
from functools import partial

from benchmarks.soak.journal import DONE
from benchmarks.soak.sites import Unexpected
from benchmarks.soak.staff import ZONE
from benchmarks.soak.turn import NothingToDo, Turn


def read(turn, path):
    return json.loads(turn.get(None, f"/api/v1/{path}", headers=_bearer(turn)).text)


def write(turn, path, content=None, *, expect):
    headers = _bearer(turn) | {"Content-Type": "application/json"}
    answer = turn.sites.ask("POST", f"/api/v1/{path}", json.dumps(content), headers)
    if answer.status_code not in expect:
        raise Unexpected(f"POST {path}", answer)
    return answer


def _bearer(turn):
    return {"Authorization": f"Bearer {turn.staff.token}"}


def read_a_list(turn: Turn) -> str:
    day = datetime.now(ZONE).date() + timedelta(days=turn.dice.randrange(21))
    which = turn.dice.choice(["staff", "postings", f"shifts?from={day}&to={day}"])
    read(turn, f"units/{turn.unit}/{which}")
    return DONE


def follow_the_feed(turn: Turn) -> str:
    turn.memory.followers[turn.unit].catch_up(turn.unit, partial(read, turn))
    return DONE


def acknowledge(turn: Turn) -> str:
    if not (last_change := turn.memory.followers[turn.unit].last_change):
        raise NothingToDo
    change, turn.looked_at = last_change
    write(turn, f"units/{turn.unit}/changes/{change}/entered", expect={204})
    return DONE
