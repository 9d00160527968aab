from datetime import UTC, datetime
from typing import Any

from django.db.backends.postgresql import base
from psycopg.abc import Buffer
from psycopg.adapt import AdaptersMap, Loader


class InstantLoader(Loader):
    """Django's own parses in pure Python, which was a seventh of the cost of the board."""

    timezone = UTC  # Django puts its loader back unless this is the connection's zone

    def load(self, data: Buffer) -> datetime:
        return datetime.fromisoformat(str(data, "ascii"))


class DatabaseWrapper(base.DatabaseWrapper):
    def get_connection_params(self) -> dict[str, Any]:
        parameters = super().get_connection_params()
        parameters["context"] = adapters = AdaptersMap(parameters["context"])
        adapters.register_loader("timestamptz", InstantLoader)
        return parameters
