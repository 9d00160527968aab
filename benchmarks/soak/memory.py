"""This module has what the clients remember from one action to the next."""

import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable
from typing import Any

from benchmarks.soak.deployment import Deployment
from benchmarks.soak.sites import Unexpected

HOURS_AHEAD = """
SELECT sum(ends_at - starts_at) AS hours FROM roster_shift
WHERE unit_id = %(unit)s AND cancelled_at IS NULL AND kind = 'floor'
  AND starts_at > now() AND starts_at < %(horizon)s
"""


class Follower:
    """A follower keeps a copy of one unit's schedule from the change feed, as docs/api.md says."""

    def __init__(self) -> None:
        self.cursor, self.shifts = "", {}
        self.last_change: tuple[int, float] | None = None  # its id, and when it was read
        self.lock = threading.Lock()

    def catch_up(self, unit: int, read: Callable[[str], Any]) -> None:
        with self.lock:
            while self._read_page(unit, read):
                pass

    def _read_page(self, unit: int, read: Callable[[str], Any]) -> bool:
        """Return whether there may be more to read."""
        asked_at = time.time()
        try:
            page = read(f"units/{unit}/changes?after={self.cursor}")
        except Unexpected as error:
            if error.status != 410 or not self.cursor:
                raise
            self.cursor, self.shifts = "", {}  # The database has failed over.
            return True
        for change in page["items"]:
            self.shifts[change["shift_id"]] = change["now"]
            self.last_change = change["id"], asked_at
        self.cursor = page["next"]
        return bool(page["items"])


class Memory:
    def __init__(self, deployment: Deployment) -> None:
        units = deployment.staff.units
        # The first schedule ends here. Sign-ups add the days after it.
        [(self.horizon,)] = deployment.rows("SELECT max(ends_at) FROM roster_shift")
        self.usual_hours = {
            unit: deployment.rows(HOURS_AHEAD, unit=unit, horizon=self.horizon)[0].hours
            for unit in units
        }
        self.followers = {unit: Follower() for unit in units}
        self.publishing = {unit: threading.Lock() for unit in units}  # each has one scheduler
        self.running_signups = threading.Lock()
        self.signup_steps = defaultdict(set)  # the balancing done so far, by opening time
        self.on_screen = defaultdict(dict)  # what a poll sends back, by person
        self.old_pages = deque(maxlen=50)  # shifts as they were before a tap, and when that was
        self.idle_until = {}  # by kind of action and unit, after finding nothing to do
