"""A crowd of one kind of request delays no other, and nobody waits for long."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from shiftswap.runtime import lanes
from shiftswap.runtime.lanes import WAITED_TOO_LONG

TAP = {"REQUEST_METHOD": "POST", "PATH_INFO": "/postings/1/claim/", "HTTP_HX_REQUEST": "true"}
POLL = {"REQUEST_METHOD": "GET", "PATH_INFO": "/", "HTTP_HX_REQUEST": "true"}
HEALTH_CHECK = {"REQUEST_METHOD": "GET", "PATH_INFO": "/healthz"}


def is_served(request, *, behind):
    """Return whether a request gets its turn while a crowd of others is stuck."""
    is_over = threading.Event()

    def get_stuck(environ):
        return WAITED_TOO_LONG in environ or is_over.wait()

    async def send():
        site, environ = lanes.Lanes(), dict(request)
        crowd = [
            asyncio.create_task(site.run(other, partial(get_stuck, other)))
            for other in map(dict, [behind] * 20)
        ]
        await asyncio.sleep(0)
        is_turned_away = await site.run(environ, lambda: WAITED_TOO_LONG in environ)
        is_over.set()
        await asyncio.gather(*crowd)
        return not is_turned_away

    with ThreadPoolExecutor() as thread:  # A browser test may have left this thread a loop.
        return thread.submit(asyncio.run, send()).result()


@pytest.mark.parametrize(("sent", "crowd"), [(TAP, POLL), (POLL, TAP), (HEALTH_CHECK, TAP)])
def test_a_stuck_crowd_does_not_hold_up_another_lane(monkeypatch, sent, crowd):
    monkeypatch.setattr(lanes, "POLL_WAIT_SECONDS", 30)
    assert is_served(sent, behind=crowd)


@pytest.mark.parametrize("sent", [TAP, POLL])
def test_a_request_behind_a_stuck_crowd_leaves_its_lane(monkeypatch, sent):
    monkeypatch.setattr(lanes, "PAGE_WAIT_SECONDS", 0.01)
    monkeypatch.setattr(lanes, "POLL_WAIT_SECONDS", 0.01)
    assert not is_served(sent, behind=sent)


@pytest.mark.logs_errors
def test_a_request_that_waited_too_long_changes_nothing_and_is_told_the_site_is_busy(floor):
    posting, browser = floor.post(floor.maria), floor.browser(floor.denise)
    turned_away = {WAITED_TOO_LONG: True}

    tap = browser.post(f"/postings/{posting.number}/claim/", **turned_away)
    poll = browser.get("/", headers={"HX-Request": "true"}, **turned_away)
    api = browser.get("/api/v1/units", **turned_away)

    assert (tap.status_code, tap["X-Busy"], posting.claims.count()) == (503, "true", 0)
    assert "ShiftSwap is busy" in tap.text
    assert "database" not in tap.text
    assert (poll.status_code, poll["Retry-After"]) == (204, "1")
    assert api.json()["errors"][0]["message"] == "ShiftSwap is busy."
