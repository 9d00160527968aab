"""A request gets one of the site's few threads only once its whole body has arrived."""

import asyncio
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from tempfile import SpooledTemporaryFile
from typing import IO, Any

Event = dict[str, Any]
Receive, Send = Callable[[], Awaitable[Event]], Callable[[Event], Awaitable[None]]
Application = Callable[[Event, Receive, Send], Awaitable[None]]

PATIENCE_SECONDS = 25
LARGEST_BODY = 50_000_000  # above every form's own limit, so that the form can explain its own
IN_MEMORY = 65_536  # the rest of a body goes to a temporary file

TOO_SLOW = (
    HTTPStatus.REQUEST_TIMEOUT,
    f"That took over {PATIENCE_SECONDS} seconds to send, so nothing was changed. Try again.",
)
TOO_LARGE = (
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    f"That is larger than {LARGEST_BODY // 1_000_000} MB, so nothing was changed.",
)


class _TooLarge(Exception):
    pass


def with_whole_bodies(site: Application) -> Application:
    """Wrap an ASGI application. It is always told a body's length, even if that came in chunks."""

    async def application(scope: Event, receive: Receive, send: Send) -> None:
        # In WSGI, a header with an underscore could pass for one that only the proxy may set.
        headers = [(name, value) for name, value in scope["headers"] if b"_" not in name]
        with SpooledTemporaryFile(IN_MEMORY) as body:
            try:
                async with asyncio.timeout(PATIENCE_SECONDS):
                    await _read_into(body, receive, int(dict(headers).get(b"content-length", 0)))
            except TimeoutError:
                return await _refuse(send, *TOO_SLOW)
            except _TooLarge:
                return await _refuse(send, *TOO_LARGE)
            except ConnectionAbortedError:
                return None
            headers = [header for header in headers if header[0] != b"content-length"]
            headers.append((b"content-length", b"%d" % body.tell()))
            return await site(scope | {"headers": headers}, _replaying(body), send)

    return application


async def _read_into(body: IO[bytes], receive: Receive, declared_length: int) -> None:
    has_more = True
    while has_more:
        if max(declared_length, body.tell()) > LARGEST_BODY:
            raise _TooLarge
        event = await receive()
        if event["type"] == "http.disconnect":
            raise ConnectionAbortedError
        body.write(event.get("body", b""))
        has_more = event.get("more_body", False)
    if body.tell() < declared_length:
        raise ConnectionAbortedError


def _replaying(body: IO[bytes]) -> Receive:
    length = body.tell()
    body.seek(0)

    async def receive() -> Event:
        chunk = body.read(IN_MEMORY)
        return {"type": "http.request", "body": chunk, "more_body": body.tell() < length}

    return receive


async def _refuse(send: Send, status: int, reason: str) -> None:
    headers = [(b"content-type", b"text/plain; charset=utf-8"), (b"connection", b"close")]
    await send({"type": "http.response.start", "status": int(status), "headers": headers})
    await send({"type": "http.response.body", "body": f"{reason}\n".encode()})
