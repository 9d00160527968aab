"""One id that follows a tap through its history row, jobs, texts and log lines."""

import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(frozen=True)
class Trace:
    id: str
    started_by: str
    due: str = ""  # of the timer that is running, if one is; in ISO form


UNTRACED = Trace(id="", started_by="a direct call")

_current = ContextVar("trace", default=UNTRACED)


def current_trace() -> Trace:
    return _current.get()


@contextmanager
def tracing(started_by: str, *, continuing: str = "", due: str = "") -> Iterator[Trace]:
    """Name who started the work inside; `continuing` is the id of the work that led to it."""
    trace = Trace(id=continuing or secrets.token_hex(8), started_by=started_by, due=due)
    token = _current.set(trace)
    try:
        yield trace
    finally:
        _current.reset(token)


def this_process() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"
