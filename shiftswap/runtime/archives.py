"""This module runs PostgreSQL's programs to write and read archives of ShiftSwap's data alone."""

import os
import re
import shutil
import ssl
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from django.db import connection
from psycopg.conninfo import make_conninfo

from claims.staff.refusals import Code, Refusal
from notifications.database import libpq_parameters
from shiftswap.runtime.postgres import programs

_OTHER_OWNERS_TABLES = """
SELECT format('%%I.%%I', current_schema(), relname) FROM pg_class
WHERE relnamespace = current_schema()::text::regnamespace AND relkind IN ('r', 'p', 'v', 'm', 'S')
  AND NOT pg_has_role(relowner, 'USAGE') AND NOT relname = ANY(%(ours)s)
"""


def schema() -> str:
    """Return the name of the current schema, quoted as PostgreSQL would quote it."""
    return _values("SELECT quote_ident(current_schema())")[0]


def dump(file: Path, *options: str) -> None:
    """Write an archive. An administrator's own schemas, tables and extensions are left out.

    The administrator is responsible for backing those up.
    """
    our_tables = connection.introspection.django_table_names(only_existing=True)
    left_out = [
        f"--exclude-table={name}" for name in _values(_OTHER_OWNERS_TABLES, ours=our_tables)
    ]
    arguments = ["--format=custom", f"--schema={schema()}", *left_out, *options]
    _run("pg_dump", *arguments, "--file", file, "--dbname", _connection_string())


def contents_of(archive: Path) -> str:
    return _run("pg_restore", "--list", archive)


def check_readable(archive: Path) -> None:
    _run("pg_restore", "--file", os.devnull, archive)


def write_script(archive: Path, script: Path, *options: str) -> None:
    """Write the SQL that loads the archive into this server.

    The server may be older than the programs, so settings that it does not know are commented out.
    """
    restore_options = ["--no-owner", "--no-privileges", "--no-comments", "--no-tablespaces"]
    restore_options.append(f"--schema={_values('SELECT current_schema()')[0]}")
    _run("pg_restore", *restore_options, *options, "--file", script, archive)
    known = set(_values("SELECT name FROM pg_settings"))
    with script.open("r+b") as file:  # The script is edited in place, since it can be very large.
        head = file.read(4096).partition(b"-- Name:")[0]
        for setting in re.finditer(rb"^SET (\w+) =", head, re.MULTILINE):
            if setting[1].decode() not in known:
                file.seek(setting.start())
                file.write(b"-- ")


def run_sql(*arguments: str | Path) -> None:
    options = ["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse"]
    _run("psql", *options, "--dbname", _connection_string(), *arguments)


def _values(query: str, **parameters: list[str]) -> list[str]:
    with connection.cursor() as cursor:
        cursor.execute(query, parameters or None)
        return [value for (value,) in cursor.fetchall()]


def _connection_string() -> str:
    """Return the connection string without its password, which would show in the process list."""
    parameters = libpq_parameters()
    parameters.pop("password", None)
    if parameters.get("sslrootcert") == "system":  # Before version 16, this is read as a file name.
        roots = ssl.get_default_verify_paths().cafile or "system"
        parameters = {"sslmode": "verify-full", **parameters, "sslrootcert": roots}
    return make_conninfo(**parameters)


def _run(program: str, *arguments: str | Path) -> str:
    password = libpq_parameters().get("password")
    done = subprocess.run(
        [_find_program(program), *arguments],
        env=os.environ | ({"PGPASSWORD": password} if password else {}),
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise Refusal(
            Code.FAILED, f"{program} failed, and nothing was changed.\n{done.stderr.strip()}"
        )
    return done.stdout


def _find_program(program: str) -> str | Path:
    """Return the path of a PostgreSQL program.

    An archive is written by the server's own version if that is installed, and read by the newest.
    """
    if program == "pg_dump":
        with suppress(ImproperlyConfigured):
            return programs(str(connection.pg_version // 10_000)) / program  # type: ignore[attr-defined]
    found: list[str | Path] = [
        *filter(None, [shutil.which(program)]),
        *Path("/usr/lib/postgresql").glob(f"*/bin/{program}"),
    ]
    with suppress(ImproperlyConfigured):
        found.append(programs() / program)
    if not found:
        raise Refusal(
            Code.FAILED, f"{program} was not found. Install PostgreSQL's client programs."
        )
    return max(found, key=_major_version)


@cache
def _major_version(program: str | Path) -> int:
    output = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    return int(found[1]) if (found := re.search(r"\) (\d+)", output)) else 0
