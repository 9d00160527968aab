import gc
import sys
from datetime import UTC, datetime

from django.db.backends.postgresql.psycopg_any import get_adapters_template
from psycopg.abc import Buffer
from psycopg.adapt import Loader


def collect_garbage_rarely() -> None:
    """By default the collector runs hundreds of times while code loads, and many times a page."""
    gc.set_threshold(20_000)


def settle_in() -> None:
    """For a process that has loaded its code, and will now run for long on several threads."""
    gc.freeze()  # the collector need never look through what is loaded by now


def take_short_turns() -> None:
    """A request gives way at each query. It should not then wait 5 ms, lock in hand, for its turn.

    Not for a worker, whose many threads would spend a tenth of their time changing over.
    """
    sys.setswitchinterval(0.0005)


def read_timestamps_quickly() -> None:
    """Django's loader parses each in Python, which took a seventh of a page's time."""
    get_adapters_template(True, UTC).register_loader("timestamptz", _InUTC)


class _InUTC(Loader):
    timezone = UTC  # the connection's, or Django would put its own loader back

    def load(self, data: Buffer) -> datetime:
        return datetime.fromisoformat(str(data, "ascii"))
