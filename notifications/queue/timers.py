"""A wait is a row with an absolute time. Arming and disarming join the caller's transaction."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from functools import reduce
from operator import or_
from typing import Generic, ParamSpec

from django.db.models import Q

from notifications.queue.models import QueuedJob
from notifications.trace import current_trace

P = ParamSpec("P")


_TOPICS_AT_ONCE = 200
_PRIORITY_EPOCH = datetime(2020, 1, 1, tzinfo=UTC)
_FIRST, _LAST = 2**31 - 1, -(2**31)


class Lane(StrEnum):
    """Each lane has threads of its own, so a backlog in one never delays another."""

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
        """Arming the same timer twice leaves one. This does not stop a later rerun: jobs must."""
        arguments = json.dumps(self.arguments, sort_keys=True)
        return f"{self.topic}/{self.job}/{arguments}"

    @property
    def priority(self) -> int:
        # PGQueuer picks by priority, so one that falls with the due time runs the oldest first.
        by_due_time = int((_PRIORITY_EPOCH - self.at).total_seconds())
        return _FIRST if self.jumps_queue else max(by_due_time, _LAST)


@dataclass(frozen=True)
class Job(Generic[P]):
    """A function that a worker runs at least once, and therefore sometimes twice."""

    name: str
    run: Callable[P, None]
    every: timedelta | None = None

    def timer(self, at: datetime, topic: str, /, *args: P.args, **kwargs: P.kwargs) -> Timer:
        return Timer(job=self.name, arguments=kwargs, at=at, topic=topic)


def job(name: str) -> Callable[[Callable[P, None]], Job[P]]:
    """Waiting rows hold the name and the arguments, so neither may change once it is released."""
    return lambda run: Job(name, run)


def chore(name: str, *, every: timedelta) -> Callable[[Callable[[], None]], Job[[]]]:
    """A job that workers keep armed, so that one of them runs it about this often."""
    return lambda run: Job(name, run, every)


def arm(*timers: Timer) -> None:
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
            # A fixed order, or two transactions arming the same timers could deadlock.
            # By length first, so that text 999 goes before text 1000.
            for timer in sorted(timers, key=lambda timer: (len(timer.key), timer.key))
        ),
        ignore_conflicts=True,
    )


def bring_forward(*timers: Timer) -> None:
    """Arms each, in place of the same timer if that is waiting for a later time."""
    for timer in timers:
        later = QueuedJob.objects.filter(dedupe_key=timer.key, execute_after__gt=timer.at)
        later.filter(status="queued").delete()
    arm(*timers)


def is_due(timer: Timer) -> bool:
    """It is armed, for its own time or earlier."""
    return QueuedJob.objects.filter(dedupe_key=timer.key, execute_after__lte=timer.at).exists()


def disarm(*topics: str) -> None:
    """The timers under these topics that have yet to run."""
    for first in range(0, len(topics), _TOPICS_AT_ONCE):
        some = topics[first : first + _TOPICS_AT_ONCE]
        under = reduce(or_, (Q(dedupe_key__startswith=f"{topic}/") for topic in some))
        QueuedJob.objects.filter(under, status="queued").delete()
