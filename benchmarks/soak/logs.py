"""Errors in the logs that no outage explains."""

import json
import re
from datetime import datetime

from benchmarks.soak.journal import DATABASE

# A job that had begun when the database went may not find that out at once.
AFTERMATH_SECONDS = 10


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
        if entry["level"] in {"error", "critical"} and not journal.was_out(
            DATABASE, since=at - AFTERMATH_SECONDS, until=at
        ):
            yield f"Logged at {entry['at']}: {entry['event']} {entry.get('error', '')}"


def deadlocks_in(database_log):
    return [f"PostgreSQL logged: {one}" for one in re.findall(".*deadlock detected", database_log)]
