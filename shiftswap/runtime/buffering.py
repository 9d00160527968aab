"""No thread ever waits for a client, so slow clients cannot use up the site's few threads.

The event loop reads a request's whole body, a thread runs the site, and the loop sends the
response. The usual WSGI-to-ASGI adapters read and write from the thread, which makes it wait.
"""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from contextlib import closing
from functools import partial
from http import HTTPStatus
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from shiftswap.runtime.lanes import Lanes
from shiftswap.runtime.tuning import on_a_roomy_stack

Event = dict[str, Any]
Receive = Callable[[], Awaitable[Event]]
Send = Callable[[Event], Awaitable[None]]
Headers = list[tuple[bytes, bytes]]

PATIENCE_SECONDS = 25
LARGEST_BODY = 50_000_000  # above every form's limit, so that forms can explain their own limits
MOST_BYTES_IN_MEMORY = 262_144  # a longer body or response goes to a temporary file


class _Refused(Exception):
    def __init__(self, status: HTTPStatus, reason: str) -> None:
        self.status, self.reason = status, f"{reason}, so nothing was changed.\n"


class BufferedSite:
    """This ASGI application runs a WSGI application."""

    def __init__(self, site: Callable[..., Any]) -> None:
        self.site, self.lanes = site, Lanes()

    async def __call__(self, scope: Event, receive: Receive, send: Send) -> None:
        with (
            SpooledTemporaryFile(MOST_BYTES_IN_MEMORY) as body,
            SpooledTemporaryFile(MOST_BYTES_IN_MEMORY) as response_body,
        ):
            try:
                await _read_into(body, scope, receive)
            except _Refused as refusal:
                status = int(refusal.status)
                headers = [(b"content-type", b"text/plain"), (b"connection", b"close")]
                response_body.write(refusal.reason.encode())
            else:
                environ = _environ(scope, body)
                status, headers = await self.lanes.run(
                    environ, partial(on_a_roomy_stack, self._run, environ, response_body)
                )
            await send({"type": "http.response.start", "status": status, "headers": headers})
            await _send_all(response_body, send)

    def _run(self, environ: dict[str, Any], response_body: IO[bytes]) -> tuple[int, Headers]:
        started: list[Any] = []
        with closing(self.site(environ, lambda *arguments: started.extend(arguments))) as chunks:
            for chunk in chunks:
                response_body.write(chunk)
        status, headers = started
        encoded = [(name.encode(), value.strip().encode("latin-1")) for name, value in headers]
        return int(status[:3]), encoded


async def _read_into(body: IO[bytes], scope: Event, receive: Receive) -> None:
    declared_length, has_more = int(dict(scope["headers"]).get(b"content-length", 0)), True
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            while has_more:
                if max(declared_length, body.tell()) > LARGEST_BODY:
                    reason = f"That is larger than {LARGEST_BODY // 1_000_000} MB"
                    raise _Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, reason)
                event = await receive()
                body.write(event.get("body", b""))
                has_more = event.get("more_body", False)
    except TimeoutError:
        reason = f"That took over {PATIENCE_SECONDS} seconds to send"
        raise _Refused(HTTPStatus.REQUEST_TIMEOUT, reason) from None
    if event["type"] == "http.disconnect" or body.tell() < declared_length:
        raise _Refused(HTTPStatus.BAD_REQUEST, "Only part of that arrived")


def _environ(scope: Event, body: IO[bytes]) -> dict[str, Any]:
    environ: dict[str, Any] = {}
    for name, value in scope["headers"]:
        if b"_" not in name:  # With an underscore, a name could pass for a proxy-only header.
            key = f"HTTP_{name.decode().upper().replace('-', '_')}"
            earlier = (
                f"{environ[key]}{'; ' if name == b'cookie' else ','}" if key in environ else ""
            )
            environ[key] = earlier + value.decode("latin-1")
    length = body.tell()  # The length is known by now, even for a chunked body.
    body.seek(0)
    return environ | {
        "REQUEST_METHOD": scope["method"],
        "PATH_INFO": scope["path"].encode().decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "CONTENT_TYPE": environ.get("HTTP_CONTENT_TYPE", ""),
        "CONTENT_LENGTH": str(length),
        "REMOTE_ADDR": scope["client"][0],
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "wsgi.errors": sys.stderr,
        "wsgi.input": body,
        "wsgi.url_scheme": scope["scheme"],
    }


async def _send_all(response_body: IO[bytes], send: Send) -> None:
    length, has_more = response_body.tell(), True
    response_body.seek(0)
    while has_more:
        chunk = response_body.read(MOST_BYTES_IN_MEMORY)
        has_more = response_body.tell() < length
        await send({"type": "http.response.body", "body": chunk, "more_body": has_more})
