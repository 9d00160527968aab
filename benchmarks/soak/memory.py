"""What the clients keep from one action to the next."""

import threading
from collections import defaultdict, deque

HOURS_AHEAD = """
SELECT sum(ends_at - starts_at) AS hours FROM roster_shift
WHERE unit_id = %(unit)s AND cancelled_at IS NULL AND starts_at > now()
"""


class Follower:
    """A program's copy of one unit's schedule, kept from the change feed as docs/api.md says."""

    def __init__(self):
        self.cursor, self.shifts, self.last_change = "", {}, None
        self.lock = threading.Lock()

    def catch_up(self, unit, read):
        with self.lock:
            while True:
                page = read(f"units/{unit}/changes?after={self.cursor}")
                for change in page["items"]:
                    self.shifts[change["shift_id"]], self.last_change = change["now"], change["id"]
                self.cursor = page["next"]
                if not page["items"]:
                    return [shift for pieces in self.shifts.values() for shift in pieces]


class Memory:
    def __init__(self, deployment):
        units = deployment.staff.units
        self.usual_hours = {one: deployment.rows(HOURS_AHEAD, unit=one)[0].hours for one in units}
        self.followers = {unit: Follower() for unit in units}
        self.publishing = {unit: threading.Lock() for unit in units}  # each has one scheduler
        self.on_screen = defaultdict(dict)  # what a poll sends back, by person
        self.old_pages = deque(maxlen=50)  # shifts as they stood before a tap
