"""A timer is a row with an absolute time. Arming and disarming join the caller's transaction."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import Generic, ParamSpec

from notifications.queue.models import QueuedJob
from notifications.trace import current_trace

P = ParamSpec("P")


_gathered: "ContextVar[list[Timer] | None]" = ContextVar("gathered", default=None)
_PRIORITY_EPOCH = datetime(2020, 1, 1, tzinfo=UTC)
_HIGHEST_PRIORITY, _LOWEST_PRIORITY = 2**31 - 1, -(2**31)


class Lane(StrEnum):
    """Each lane has threads of its own, so a backlog in one lane never delays another."""

    TIMERS = "timers"
    UNHURRIED = "unhurried"  # timers that may come in hundreds, and lose nothing by waiting
    EXPRESS = "express"
    BULK = "bulk"
    PUSH = "push"
    WEBHOOK = "webhook"


TIMER_LANES = [Lane.TIMERS, Lane.UNHURRIED]


@dataclass(frozen=True)
class Timer:
    job: str
    arguments: Mapping[str, object]
    at: datetime
    topic: str
    lane: Lane = Lane.TIMERS
    trace: str = ""
    jumps_queue: bool = False

    @property
    def key(self) -> str:
        """Return the key that keeps a timer from being queued twice at once.

        The key does not prevent a later rerun, so each job must guard against that itself.
        """
        arguments = json.dumps(self.arguments, sort_keys=True)
        return f"{self.topic}/{self.job}/{arguments}"

    @property
    def priority(self) -> int:
        # PGQueuer picks by priority, so a later due time gets a lower one and the oldest go first.
        by_due_time = int((_PRIORITY_EPOCH - self.at).total_seconds())
        return _HIGHEST_PRIORITY if self.jumps_queue else max(by_due_time, _LOWEST_PRIORITY)


@dataclass(frozen=True)
class Job(Generic[P]):
    """A job is a function that a worker runs at least once, and therefore sometimes twice."""

    name: str
    run: Callable[P, None]
    every: timedelta | None = None

    def timer(self, at: datetime, topic: str, /, *args: P.args, **kwargs: P.kwargs) -> Timer:
        return Timer(job=self.name, arguments=kwargs, at=at, topic=topic)


def job(name: str) -> Callable[[Callable[P, None]], Job[P]]:
    """Define a job. Rows store its name and arguments, so neither may change after release."""
    return lambda run: Job(name, run)


def chore(name: str, *, every: timedelta) -> Callable[[Callable[[], None]], Job[[]]]:
    """Define a job that workers keep armed, so that it runs at about the given interval."""
    return lambda run: Job(name, run, every)


@contextmanager
def armed_together() -> Iterator[None]:
    """Insert all the timers that are armed inside with one statement, at the end."""
    timers: list[Timer] = []
    token = _gathered.set(timers)
    try:
        yield
    finally:
        _gathered.reset(token)
    arm(*timers)


def arm(*timers: Timer) -> None:
    if (gathered := _gathered.get()) is not None:
        gathered.extend(timers)
        return
    trace = current_trace().id
    QueuedJob.objects.bulk_create(
        (
            QueuedJob(
                entrypoint=timer.lane.value,
                priority=timer.priority,
                execute_after=timer.at,
                dedupe_key=timer.key,
                headers={
                    "job": timer.job,
                    "arguments": timer.arguments,
                    "trace": timer.trace or trace,
                    "due": timer.at.isoformat(),
                },
            )
            # Without a fixed order, two transactions arming the same timers could deadlock.
            # Length is compared first, so that text 999 goes before text 1000.
            for timer in sorted(timers, key=lambda timer: (len(timer.key), timer.key))
        ),
        ignore_conflicts=True,
    )


def bring_forward(*timers: Timer) -> None:
    """Arm each timer, replacing the same timer if that is waiting for a later time."""
    for timer in timers:
        later = QueuedJob.objects.filter(dedupe_key=timer.key, execute_after__gt=timer.at)
        later.filter(status="queued").delete()
    arm(*timers)


def is_due(timer: Timer) -> bool:
    """Return whether the timer is already armed for its own time or earlier."""
    return QueuedJob.objects.filter(dedupe_key=timer.key, execute_after__lte=timer.at).exists()


def disarm(topic: str) -> None:
    """Cancel the timers under this topic that have yet to run."""
    if gathered := _gathered.get():
        gathered[:] = [timer for timer in gathered if not timer.key.startswith(f"{topic}/")]
    QueuedJob.objects.filter(dedupe_key__startswith=f"{topic}/", status="queued").delete()
