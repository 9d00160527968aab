"""A trace is an id that follows a user's action through its history, jobs, texts and logs."""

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
    due: str = ""  # when the running timer was due, in ISO format; empty outside a timer


UNTRACED = Trace(id="", started_by="a direct call")

_current = ContextVar("trace", default=UNTRACED)


def current_trace() -> Trace:
    return _current.get()


@contextmanager
def tracing(started_by: str, *, continuing: str = "", due: str = "") -> Iterator[Trace]:
    """Record who started the enclosed work. `continuing` is the id of an earlier trace to reuse."""
    trace = Trace(id=continuing or secrets.token_hex(8), started_by=started_by, due=due)
    token = _current.set(trace)
    try:
        yield trace
    finally:
        _current.reset(token)


def this_process() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"
