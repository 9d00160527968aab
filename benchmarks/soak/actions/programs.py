"""What other programs do through the API. Each action returns its outcome."""

import json
from datetime import datetime, timedelta
from functools import partial

from benchmarks.soak.journal import DONE
from benchmarks.soak.staff import ZONE
from benchmarks.soak.turn import NothingToDo, Unexpected


def read(turn, path):
    return json.loads(turn.get(None, f"/api/v1/{path}", headers=_bearer(turn)).text)


def write(turn, path, content=None, *, expect):
    headers = _bearer(turn) | {"Content-Type": "application/json"}
    answer = turn.sites.ask("POST", f"/api/v1/{path}", json.dumps(content), headers)
    if answer.status_code not in expect:
        raise Unexpected(f"POST {path} got {answer.status_code}: {answer.text[:200]}")
    return answer


def _bearer(turn):
    return {"Authorization": f"Bearer {turn.staff.token}"}


def read_a_list(turn):
    day = datetime.now(ZONE).date() + timedelta(days=turn.dice.randrange(21))
    which = turn.dice.choice(["staff", "postings", f"shifts?from={day}&to={day}"])
    read(turn, f"units/{turn.unit}/{which}")
    return DONE


def follow_the_feed(turn):
    turn.memory.followers[turn.unit].catch_up(turn.unit, partial(read, turn))
    return DONE


def acknowledge(turn):
    if not (change := turn.memory.followers[turn.unit].last_change):
        raise NothingToDo
    write(turn, f"units/{turn.unit}/changes/{change}/entered", expect={204})
    return DONE
