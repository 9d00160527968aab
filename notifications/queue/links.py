"""A worker's own connections: one for each lane, and one that listens for them all."""

from collections.abc import Callable

from pgqueuer import PsycopgDriver
from psycopg import AsyncConnection, sql

from notifications.connections import libpq_parameters

Callback = Callable[[str], None]


async def connect() -> AsyncConnection:
    return await AsyncConnection.connect(**libpq_parameters(), autocommit=True)


class Listener:
    def __init__(self) -> None:
        self.callbacks: set[Callback] = set()
        self.is_listening = False

    async def listen(self, channel: str) -> None:
        """Until the connection is lost."""
        async with await connect() as link:
            await link.execute(sql.SQL("LISTEN {}").format(sql.Identifier(channel)))
            self.is_listening = True
            try:
                async for notice in link.notifies():
                    for callback in list(self.callbacks):
                        callback(notice.payload)
            finally:
                self.is_listening = False


class LaneDriver(PsycopgDriver):
    """psycopg holds a connection while it listens, and each query would wait a second for it."""

    def __init__(self, link: AsyncConnection, listener: Listener) -> None:
        super().__init__(link)
        self.listener, self.callbacks = listener, set[Callback]()

    async def add_listener(self, channel: str, callback: Callback) -> None:
        self.callbacks.add(callback)
        self.listener.callbacks.add(callback)

    async def remove_listener(self, channel: str, callback: Callback) -> None:
        self.listener.callbacks.discard(callback)

    def stop_listening(self) -> None:
        self.listener.callbacks -= self.callbacks
