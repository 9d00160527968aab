"""A worker runs due jobs until it is told to stop, and it survives losing the database."""

import asyncio
import logging
import signal
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from django.db import DatabaseError, InterfaceError, connection
from pgqueuer import Queries, QueueManager
from pgqueuer.domain.errors import RetryRequested
from pgqueuer.domain.models import Job as PickedJob

from notifications.backoff import backoff
from notifications.queue import presence
from notifications.queue.links import LaneDriver, Listener, connect
from notifications.queue.registry import UnknownJob, run_job
from notifications.queue.timers import Lane

log = logging.getLogger(__name__)

RECONNECT_SECONDS = 1
NOTIFY_CHANNEL = "ch_pgqueuer"  # as the queue's trigger names it
# A job whose worker has been silent this long is given to another worker.
ABANDONED_AFTER = timedelta(seconds=15)


@dataclass(frozen=True)
class Capacity:
    threads: int
    jobs: int


CAPACITY = {
    Lane.TIMERS: Capacity(threads=1, jobs=20),  # one thread keeps them in order
    Lane.UNHURRIED: Capacity(threads=1, jobs=20),
    Lane.EXPRESS: Capacity(threads=12, jobs=12),
    # A finished job counts until its batch is reported, so a lower limit would leave threads idle.
    Lane.BULK: Capacity(threads=20, jobs=60),
    Lane.PUSH: Capacity(threads=8, jobs=16),
    Lane.WEBHOOK: Capacity(threads=4, jobs=8),
}


def work() -> None:
    asyncio.run(_Worker().run())


class _JobNotStarted(Exception):
    pass


class _Worker:
    def __init__(self) -> None:
        self.stopping = asyncio.Event()
        self.connected: dict[Lane, QueueManager] = {}
        self.listener = Listener()

    async def run(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, self.stop)
        log.info("worker started")
        listening = asyncio.create_task(self.keep_listening())
        await asyncio.gather(
            self.keep_checking_in(), self.keep_checking_disk(), *map(self.keep_lane_open, Lane)
        )
        listening.cancel()
        log.info("worker stopped")

    def stop(self) -> None:
        self.stopping.set()
        self.close_lanes()

    def close_lanes(self) -> None:
        for manager in self.connected.values():
            manager.shutdown.set()

    async def pause(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self.stopping.wait(), seconds)

    async def keep_listening(self) -> None:
        while True:
            try:
                await self.listener.listen(NOTIFY_CHANNEL)
            except Exception as error:
                log.warning("worker will reconnect", extra={"why": repr(error)})
            self.close_lanes()  # Their connections have most likely been lost too.
            await asyncio.sleep(RECONNECT_SECONDS)

    async def keep_checking_disk(self) -> None:
        """Check the disk periodically. This is not a chore, as a full disk prevents arming jobs."""
        while not self.stopping.is_set():
            await self.pause(presence.CHECK_DISK_EVERY.total_seconds())
            if self.listener.is_listening and not self.stopping.is_set():
                with suppress(DatabaseError, InterfaceError):
                    await _in_thread(None, presence.check_disk_space)

    async def keep_checking_in(self) -> None:
        while not self.stopping.is_set():
            if len(self.connected) < len(Lane):
                await self.pause(0.1)
                continue
            with suppress(DatabaseError, InterfaceError):  # The lanes log these errors.
                await _in_thread(None, presence.check_in)
            await self.pause(presence.CHECK_IN_EVERY.total_seconds())
        with suppress(DatabaseError, InterfaceError):
            await _in_thread(None, presence.check_out)

    async def keep_lane_open(self, lane: Lane) -> None:
        with ThreadPoolExecutor(CAPACITY[lane].threads, thread_name_prefix=lane) as threads:
            while not self.stopping.is_set():
                if not self.listener.is_listening:
                    await self.pause(0.05)
                    continue
                try:
                    await self.run_lane(lane, threads)
                except Exception as error:
                    log.warning("lane will reconnect", extra={"lane": lane, "why": repr(error)})
                await self.pause(RECONNECT_SECONDS)

    async def run_lane(self, lane: Lane, threads: Executor) -> None:
        link = await connect()
        driver = LaneDriver(link, self.listener, lane)
        manager = QueueManager(Queries(driver))
        manager.min_dequeue_poll_interval = timedelta(milliseconds=50)

        @manager.entrypoint(lane.value, on_failure="hold")
        async def run_picked(job: PickedJob) -> None:
            try:
                await _in_thread(threads, lambda: _run_unless_closed(manager, job))
            except _JobNotStarted:
                raise RetryRequested(delay=timedelta(0)) from None  # The job keeps its turn.
            except UnknownJob:
                raise  # PGQueuer parks a job that does not ask for a retry
            except Exception:
                raise RetryRequested(delay=backoff(job.attempts + 1)) from None

        self.connected[lane] = manager
        try:
            if not self.stopping.is_set():
                await manager.run(
                    dequeue_timeout=timedelta(seconds=5),
                    batch_size=CAPACITY[lane].jobs // 2,
                    max_concurrent_tasks=CAPACITY[lane].jobs,
                    heartbeat_timeout=ABANDONED_AFTER,
                    shutdown_on_listener_failure=True,
                    log_aggregation_interval=timedelta(0),
                )
        finally:
            del self.connected[lane]
            driver.stop_listening()
            await link.close()


def _run_unless_closed(lane: QueueManager, job: PickedJob) -> None:
    """Run the job, unless its lane closed while the job waited for a thread.

    A stopping worker then waits only for the jobs that are under way. And after a failover, no job
    starts that only the old database had.
    """
    if lane.shutdown.is_set():
        raise _JobNotStarted
    run_job(job.headers or {})


async def _in_thread(threads: Executor | None, function: Callable[[], None]) -> None:
    def run_and_release() -> None:
        try:
            function()
        finally:
            connection.close()

    await asyncio.get_running_loop().run_in_executor(threads, run_and_release)
