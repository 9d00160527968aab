"""Each log line is a JSON object. Our own lines contain only ids; libraries' lines are masked."""

import json
import logging
import re
import traceback
from datetime import UTC, datetime

from notifications.trace import current_trace

_STANDARD_ATTRIBUTES = {*vars(logging.makeLogRecord({})), "message", "request", "server_time"}
_PRIVATE = re.compile(r"(?:\+|%2B)\d{7,}|(?<=/link/)[^/\s]+|(?<=/setup/)[^/\s]+|(?<=/feed/)[^/\s]+")


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        trace = current_trace()
        line = {
            "at": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "event": _masked(record.getMessage()),
        }
        if trace.id:
            line |= {"trace": trace.id, "started_by": trace.started_by}
        line |= {
            name: value for name, value in vars(record).items() if name not in _STANDARD_ATTRIBUTES
        }
        if record.exc_info and (error := record.exc_info[1]):
            # Keep only the first line, since PostgreSQL's later lines quote the row and its body.
            line["error"] = _masked(f"{type(error).__name__}: {error}".partition("\n")[0])
            line["traceback"] = "".join(traceback.format_tb(error.__traceback__))
        return json.dumps(line, default=str)


def _masked(text: str) -> str:
    return _PRIVATE.sub("[hidden]", text)
