"""PostgreSQL's own programs, made to write and read an archive of just what is ShiftSwap's."""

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

_NOT_OURS = """
SELECT format('%I.%I', current_schema(), relname) FROM pg_class
WHERE relnamespace = current_schema()::text::regnamespace AND relkind IN ('r', 'p', 'v', 'm', 'S')
  AND NOT pg_has_role(relowner, 'USAGE') AND NOT relname = ANY(%(ours)s)
""".replace("%I", "%%I")


def schema() -> str:
    """Quoted as PostgreSQL would."""
    return _values("SELECT quote_ident(current_schema())")[0]


def dump(file: Path, *options: str) -> None:
    """An administrator's own schemas, tables and extensions are hers to back up."""
    ours = connection.introspection.django_table_names(only_existing=True)
    left_out = [f"--exclude-table={name}" for name in _values(_NOT_OURS, ours=ours)]
    arguments = ["--format=custom", f"--schema={schema()}", *left_out, *options]
    _run("pg_dump", *arguments, "--file", file, "--dbname", _address())


def contents_of(archive: Path) -> str:
    return _run("pg_restore", "--list", archive)


def read_through(archive: Path) -> None:
    _run("pg_restore", "--file", os.devnull, archive)


def write_script(archive: Path, script: Path, *options: str) -> None:
    """The SQL that loads it into this server, whose version may be older than the programs'."""
    only_ours = ["--no-owner", "--no-privileges", "--no-comments", "--no-tablespaces"]
    only_ours.append(f"--schema={_values('SELECT current_schema()')[0]}")
    _run("pg_restore", *only_ours, *options, "--file", script, archive)
    known = set(_values("SELECT name FROM pg_settings"))
    with script.open("r+b") as file:  # in place, since it can be very large
        head = file.read(4096).partition(b"-- Name:")[0]
        for setting in re.finditer(rb"^SET (\w+) =", head, re.MULTILINE):
            if setting[1].decode() not in known:
                file.seek(setting.start())
                file.write(b"-- ")


def run_sql(*arguments: str | Path) -> None:
    options = ["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse"]
    _run("psql", *options, "--dbname", _address(), *arguments)


def _values(query: str, **parameters: list[str]) -> list[str]:
    with connection.cursor() as cursor:
        cursor.execute(query, parameters or None)
        return [value for (value,) in cursor.fetchall()]


def _address() -> str:
    """With no password, which would show in the list of processes."""
    parameters = libpq_parameters()
    parameters.pop("password", None)
    if parameters.get("sslrootcert") == "system":  # programs before version 16 take it for a file
        roots = ssl.get_default_verify_paths().cafile or "system"
        parameters = {"sslmode": "verify-full", **parameters, "sslrootcert": roots}
    return make_conninfo(**parameters)


def _run(program: str, *arguments: str | Path) -> str:
    password = libpq_parameters().get("password")
    done = subprocess.run(
        [_find(program), *arguments],
        env=os.environ | ({"PGPASSWORD": password} if password else {}),
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise Refusal(
            Code.FAILED, f"{program} failed, and nothing was changed.\n{done.stderr.strip()}"
        )
    return done.stdout


def _find(program: str) -> str | Path:
    """An archive is made by the server's own version if that is here, and read by the newest."""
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
    says = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    return int(found[1]) if (found := re.search(r"\) (\d+)", says)) else 0
