"""This module runs the web server, and keeps a worker running beside it."""

import multiprocessing
import os
import socket
from contextlib import nullcontext

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection
from granian.constants import Interfaces
from granian.log import LogLevels
from granian.server import Server

from notifications.queue.timers import Lane
from shiftswap.runtime import data_folder
from shiftswap.runtime.children import load_site, worker_alongside
from shiftswap.runtime.schema import close_connections

DEFAULT_PROCESSES = 2
GRACE_SECONDS = 45  # long enough for a call to Twilio that is already under way


def connections_needed(*, processes: int, workers: int) -> int:
    """Return the most database connections that these processes can use.

    Each site process and worker has a pool. A worker also has a connection for each lane, another
    for listening and another for backups.
    """
    pool: int = connection.settings_dict["OPTIONS"]["pool"]["max_size"]
    return processes * pool + workers * (pool + len(Lane) + 2)


def prepare_address(*, host: str, port: int) -> None:
    """Fail early if the port is taken, and point links at it if there is no public URL."""
    # Granian shares ports, so it would quietly split the traffic with a second copy.
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port}: {error}. Try --port.") from None
    if not os.environ.get("SHIFTSWAP_PUBLIC_URL"):
        settings.PUBLIC_URL = f"http://127.0.0.1:{port}"
        data_folder.remember_address(settings.DATA_DIR, settings.PUBLIC_URL)


def serve(*, host: str, port: int, processes: int, with_worker: bool) -> None:
    with data_folder.locked(settings.DATA_DIR / "static.lock"):
        unused = ["ext", "htmax-*", "htmx-4*", "htmx-2.js", "account"]
        call_command("collectstatic", interactive=False, verbosity=0, ignore_patterns=unused)
    close_connections()
    # glibc would give each thread a heap of its own, though only one of them runs at a time.
    os.environ.setdefault("MALLOC_ARENA_MAX", "2")
    # A fork would copy the locks and pipes that this process's other threads are using.
    multiprocessing.set_start_method("spawn")
    server = Server(
        "shiftswap.wsgi.application",
        address=host if ":" in host else socket.gethostbyname(host),
        port=port,
        interface=Interfaces.ASGINL,
        websockets=False,
        workers=processes,
        backpressure=1024,  # counts idle keep-alive connections too: one for each open phone
        respawn_failed_workers=True,
        workers_kill_timeout=GRACE_SECONDS,
        log_level=LogLevels.error,
    )
    with worker_alongside() if with_worker else nullcontext():
        server.serve(target_loader=load_site)
