from typing import Any

from django.db import connection

_PSYCOPGS_OWN = {"context", "cursor_factory", "prepare_threshold"}


def libpq_parameters() -> dict[str, Any]:
    """What Django connects with. Every other connection is made from these, and by libpq too."""
    parameters = connection.get_connection_params()
    return {name: value for name, value in parameters.items() if name not in _PSYCOPGS_OWN}


def release_connection() -> None:
    """Return this thread's connection to the pool, before a call that another server may hang."""
    if not connection.in_atomic_block:
        connection.close()
