"""A worker has a database connection for each lane, and another that listens for all lanes."""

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
        """Listen for notifications until the connection is lost."""
        async with await connect() as link:
            await link.execute(sql.SQL("LISTEN {}").format(sql.Identifier(channel)))
            self.is_listening = True
            try:
                async for notice in link.notifies():
                    self._forward(notice.payload)
            finally:
                self.is_listening = False

    def _forward(self, payload: str) -> None:
        """Forward a notification to the lane that it names, or to every lane if it names none.

        Waking an idle lane would cost three queries for nothing.
        """
        named_lane = json.loads(payload).get("lane")
        for callback, lane in list(self.callbacks.items()):
            if named_lane in {lane, None}:
                callback(payload)


class LaneDriver(PsycopgDriver):
    """This driver listens through the shared listener instead of the lane's own connection.

    psycopg locks a connection while it listens, so each query would wait a second for the lock.
    """

    def __init__(self, link: AsyncConnection, listener: Listener, lane: Lane) -> None:
        super().__init__(link)
        self.listener, self.lane = listener, lane

    async def add_listener(self, channel: str, callback: Callback) -> None:
        self.listener.callbacks[callback] = self.lane

    async def remove_listener(self, channel: str, callback: Callback) -> None:
        self.listener.callbacks.pop(callback, None)

    def stop_listening(self) -> None:
        callbacks = self.listener.callbacks.items()
        self.listener.callbacks = {
            callback: lane for callback, lane in callbacks if lane != self.lane
        }
