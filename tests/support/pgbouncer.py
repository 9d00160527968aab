"""A real PgBouncer on loopback, in front of an installation's private database."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import psycopg

from tests.support.installation import eventually, free_port

SETTINGS = """
[databases]
pooled = host={host} dbname=postgres user=shiftswap {options}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
"""


@contextmanager
def pgbouncer(installation, options):
    """Yield the URL of a pool with these options."""
    port, settings = free_port(), installation.folder / "pgbouncer.ini"
    host = installation.database.cluster
    settings.write_text(SETTINGS.format(host=host, options=options, port=port))
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    not_as_root = ["--user", "postgres"] if os.geteuid() == 0 else []
    url = f"postgres://shiftswap@127.0.0.1:{port}/pooled"

    with subprocess.Popen([program, "--quiet", *not_as_root, settings]) as process:
        try:
            eventually(lambda: psycopg.connect(url).close() or True)
            yield url
        finally:
            process.kill()
