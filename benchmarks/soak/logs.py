"""These functions find errors in the logs that no outage explains."""

import json
import re
from datetime import datetime

from benchmarks.soak.journal import DATABASE

# A job that had begun when the database went may not find that out at once.
AFTERMATH_SECONDS = 10
# A worker's lane keeps its dead connection until it has finished the jobs that are under way.
LANE_AFTERMATH_SECONDS = 45
LANE_ERROR = "OperationalError: the connection is lost"


def faults_in(log, journal):
    for line in log.splitlines():
        try:
            entry = json.loads(line)
        except ValueError:
            yield f"A line of the log is not JSON: {line}"
            continue
        if re.search(r"\d{3}55501\d\d\b", f"{entry['event']} {entry.get('error')}"):
            yield f"The log has a phone number: {line}"
        at = datetime.fromisoformat(entry["at"]).timestamp()
        is_from_a_lane = (entry.get("logger"), entry.get("error")) == ("pgqueuer", LANE_ERROR)
        since = at - (LANE_AFTERMATH_SECONDS if is_from_a_lane else AFTERMATH_SECONDS)
        is_explained = journal.was_out(DATABASE, since=since, until=at)
        if entry["level"] in {"error", "critical"} and not is_explained:
            yield f"Logged at {entry['at']}: {entry['event']} {entry.get('error', '')}"


def deadlocks_in(database_log):
    return [
        f"PostgreSQL logged: {line}" for line in re.findall(".*deadlock detected", database_log)
    ]
