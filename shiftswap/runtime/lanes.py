"""Requests wait in lanes that have their own threads, so a crowd in one lane delays no other.

After a claim, every phone on the unit polls for a new page. Those polls can wait, but the next tap
cannot, and a health check must be answered even if a frozen database has stopped every page.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Result = TypeVar("Result")
Environ = dict[str, Any]

HEALTH_CHECKS = {"/healthz", "/readyz"}
WAITED_TOO_LONG = "shiftswap.waited_too_long"  # a key in the WSGI environ

# Together, these leave a connection in the database pool for the health checks.
PAGE_THREADS, POLL_THREADS = 6, 1
PAGE_WAIT_SECONDS = 10  # Browsers and Twilio give up after 15.
POLL_WAIT_SECONDS = 1


def is_health_check(environ: Environ) -> bool:
    return environ["PATH_INFO"] in HEALTH_CHECKS and environ["REQUEST_METHOD"] in {"GET", "HEAD"}


def is_poll(environ: Environ) -> bool:
    return environ["REQUEST_METHOD"] == "GET" and "HTTP_HX_REQUEST" in environ


class Lanes:
    def __init__(self) -> None:
        self._pages = ThreadPoolExecutor(PAGE_THREADS)
        self._polls = ThreadPoolExecutor(POLL_THREADS)
        self._health_checks = ThreadPoolExecutor(2 * len(HEALTH_CHECKS))
        self._turned_away = ThreadPoolExecutor(1)

    async def run(self, environ: Environ, answer: Callable[[], Result]) -> Result:
        """Call `answer` on a thread in the request's lane.

        A request that waits too long for a thread leaves its lane. It is marked in its environ, so
        that the site only says that it is busy.
        """
        if is_health_check(environ):
            return await asyncio.wrap_future(self._health_checks.submit(answer))
        lane, seconds = (
            (self._polls, POLL_WAIT_SECONDS)
            if is_poll(environ)
            else (self._pages, PAGE_WAIT_SECONDS)
        )
        turn = lane.submit(answer)
        answered = asyncio.wrap_future(turn)
        await asyncio.wait([answered], timeout=seconds)
        if not turn.cancel():  # It has started.
            return await answered
        environ[WAITED_TOO_LONG] = True
        return await asyncio.wrap_future(self._turned_away.submit(answer))
