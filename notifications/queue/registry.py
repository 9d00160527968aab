"""This module finds the `JOBS` in installed apps' `jobs` modules, and runs them by name."""

import logging
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cache
from importlib import import_module
from typing import Any

from django.apps import apps
from django.utils.module_loading import module_has_submodule

from notifications.queue.models import QueuedJob
from notifications.queue.timers import Job, Lane, Timer, arm
from notifications.trace import this_process, tracing

log = logging.getLogger(__name__)


class UnknownJob(Exception):
    """Another version of ShiftSwap queued this job, so trying again would not help."""


@cache
def all_jobs() -> dict[str, Job[...]]:
    return {
        job.name: job
        for app in apps.get_app_configs()
        if module_has_submodule(app.module, "jobs")
        for job in import_module(f"{app.name}.jobs").JOBS
    }


def run_job(headers: Mapping[str, Any]) -> None:
    name = headers["job"]
    started_by = f"job {name} on worker {this_process()}"
    with tracing(started_by, continuing=headers["trace"], due=headers["due"]):
        if name not in all_jobs():
            log.error("job has an unknown name and is parked", extra={"job": name})
            raise UnknownJob(name)
        try:
            all_jobs()[name].run(**headers["arguments"])
        except Exception:
            log.exception("job failed and will run again", extra={"job": name})
            raise


def run_in_order(until: datetime, before_each: Callable[[datetime], None]) -> None:
    """Run due jobs as a worker would. `before_each` moves the clock to each job's due time."""
    due = QueuedJob.objects.filter(execute_after__lte=until).order_by("execute_after", "pk")
    while job := due.first():
        before_each(job.execute_after)
        run_job(job.headers)
        job.delete()


def arm_chores(now: datetime) -> None:
    """Arm every chore. Chores wait on the network, so they stay off the timers' single thread."""
    arm(
        *(
            Timer(job.name, {}, now + job.every, "chore", Lane.BULK, jumps_queue=True)
            for job in all_jobs().values()
            if job.every
        )
    )
