"""A body may come slowly, in chunks, or never."""

import asyncio
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import requests

from shiftswap.runtime import buffering

STALLED = (
    b"POST /signin/ HTTP/1.1\r\nHost: 127.0.0.1\r\nCookie: csrftoken=" + b"a" * 32 + b"\r\n"
    b"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: %d\r\n\r\nphone="
)


def test_the_site_goes_on_serving_among_stalled_bodies_and_reads_chunked_ones(installation):
    installation.serve("--no-worker", "--processes", 1)
    installation.open_floor(nurses=2, shifts=1)
    phones, address = installation.everyone_signed_in(), ("127.0.0.1", installation.port)
    number = installation.post(phones["Nurse 0"], *installation.shift_ids())

    with ExitStack() as open_sockets:
        for _ in range(30):
            open_sockets.enter_context(socket.create_connection(address)).sendall(STALLED % 100)
        assert phones["Nurse 1"].get("/").status_code == 200
        assert phones["Nurse 1"].post(f"/postings/{number}/claim/").status_code == 302

        enormous = open_sockets.enter_context(socket.create_connection(address, timeout=60))
        enormous.sendall(STALLED % 10**9)
        assert enormous.recv(12) == b"HTTP/1.1 413"

    user = json.dumps({"schemas": ["urn:ietf:params:scim:schemas:core:2.0:User"], "userName": "a"})
    token = installation.run("api_token", "Directory", "--write").strip()
    created = requests.post(
        f"{installation.url}/scim/v2/Users",
        iter([user[:20].encode(), user[20:].encode()]),
        headers={"Authorization": f"Bearer {token}", "Content-Type": "application/scim+json"},
        timeout=60,
    )
    assert created.request.headers["Transfer-Encoding"] == "chunked"
    assert (created.status_code, created.json()["userName"]) == (201, "a")
    assert "Traceback" not in installation.log


def test_a_body_that_trickles_is_given_up_at_its_deadline(monkeypatch):
    assert buffering.PATIENCE_SECONDS < 30
    monkeypatch.setattr(buffering, "PATIENCE_SECONDS", 0.1)
    answered = []

    def site(environ, start_response):
        raise AssertionError("The site must not see half a request.")

    async def trickle():
        await asyncio.sleep(0.01)
        return {"type": "http.request", "body": b"a", "more_body": True}

    async def send(event):
        answered.append(event)

    scope = {"type": "http", "path": "/signin/", "headers": []}
    with ThreadPoolExecutor() as thread:  # a browser test may have left this thread a loop
        thread.submit(asyncio.run, buffering.BufferedSite(site)(scope, trickle, send)).result()

    assert answered[0]["status"] == 408
