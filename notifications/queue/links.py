"""A worker's own connections: one for each lane, and one that listens for them all."""

import json
from collections.abc import Callable

from pgqueuer import PsycopgDriver
from psycopg import AsyncConnection, sql

from notifications.database import libpq_parameters
from notifications.queue.timers import Lane

Callback = Callable[[str], None]


async def connect() -> AsyncConnection:
    return await AsyncConnection.connect(**libpq_parameters(), autocommit=True)


class Listener:
    def __init__(self) -> None:
        self.callbacks: dict[Callback, Lane] = {}
        self.is_listening = False

    async def listen(self, channel: str) -> None:
        """Until the connection is lost."""
        async with await connect() as link:
            await link.execute(sql.SQL("LISTEN {}").format(sql.Identifier(channel)))
            self.is_listening = True
            try:
                async for notice in link.notifies():
                    self._pass_on(notice.payload)
            finally:
                self.is_listening = False

    def _pass_on(self, payload: str) -> None:
        """To the lane that it names, if any. An idle lane would ask three queries for nothing."""
        named = json.loads(payload).get("lane")
        for callback, lane in list(self.callbacks.items()):
            if named in {lane, None}:
                callback(payload)


class LaneDriver(PsycopgDriver):
    """psycopg holds a connection while it listens, and each query would wait a second for it."""

    def __init__(self, link: AsyncConnection, listener: Listener, lane: Lane) -> None:
        super().__init__(link)
        self.listener, self.lane = listener, lane

    async def add_listener(self, channel: str, callback: Callback) -> None:
        self.listener.callbacks[callback] = self.lane

    async def remove_listener(self, channel: str, callback: Callback) -> None:
        self.listener.callbacks.pop(callback, None)

    def stop_listening(self) -> None:
        callbacks = self.listener.callbacks.items()
        self.listener.callbacks = {one: lane for one, lane in callbacks if lane != self.lane}
