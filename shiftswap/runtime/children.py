"""`serve` starts these processes. None outlives it, so a new `serve` finds its port free."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import django
import truststore
from django.core.management import call_command
from django.db import connection
from django.urls import get_resolver
from django.utils.module_loading import import_string

from shiftswap.runtime.buffering import BufferedSite
from shiftswap.runtime.tuning import (
    collect_garbage_rarely,
    freeze_loaded_objects,
    lower_gil_switch_interval,
)

log = logging.getLogger(__name__)

RESTART_SECONDS = 1
POOL_TIMEOUT_SECONDS = 4


def load_site(target: str) -> BufferedSite:
    _set_up_process()
    site = import_string(target)
    # Each thread can have a connection, so having to wait means that the database is unreachable.
    connection.settings_dict["OPTIONS"]["pool"]["timeout"] = POOL_TIMEOUT_SECONDS
    get_resolver().check()  # This imports every view, so that the first visitor does not wait.
    freeze_loaded_objects()
    lower_gil_switch_interval()
    return BufferedSite(site)


@contextmanager
def worker_alongside() -> Iterator[None]:
    done = threading.Event()

    def keep_running() -> None:
        while not done.is_set():
            worker = multiprocessing.Process(target=_run_worker)
            worker.start()
            while worker.is_alive() and not done.wait(0.2):
                pass
            worker.terminate()
            worker.join()
            if not done.wait(RESTART_SECONDS):
                log.error("worker died and is being restarted", extra={"code": worker.exitcode})

    keeper = threading.Thread(target=keep_running)
    keeper.start()
    try:
        yield
    finally:
        done.set()
        keeper.join()


def _run_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # an early Ctrl-C needs no traceback
    _set_up_process()
    django.setup()
    call_command("worker")


def _set_up_process() -> None:
    collect_garbage_rarely()
    truststore.inject_into_ssl()
    _stop_with_parent()


def _stop_with_parent() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()
