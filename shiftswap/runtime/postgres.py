"""The product runs this private PostgreSQL cluster when it has no DATABASE_URL."""

import fcntl
import logging
import os
import pwd
import shutil
import socket
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from shiftswap.runtime.data_folder import locked

log = logging.getLogger(__name__)

OLDEST_VERSION = 15
LONGEST_SOCKET_PATH = 103
WATCH_SECONDS = 2
PORT = 5432  # only names the socket file; nothing listens on the network


def connection_settings(data_dir: Path) -> dict[str, Any]:
    return {
        "HOST": str(data_dir / "postgres"),
        "PORT": PORT,
        "USER": "shiftswap",
        "NAME": "postgres",
    }


@cache
def programs(version: str = "") -> Path:
    """Return the folder of PostgreSQL's server programs, for a given major version if specified."""
    folders = [Path(path).resolve().parent for path in [shutil.which("initdb")] if path]
    if shutil.which("pg_config"):
        folders.append(Path(_output("pg_config", "--bindir")))
    folders += sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    for folder in folders:
        if (folder / "initdb").exists():
            # The output looks like "initdb (PostgreSQL) 15.4 ...".
            major = _output(folder / "initdb", "--version").split()[2].partition(".")[0]
            if major == version or (not version and int(major) >= OLDEST_VERSION):
                return folder
    raise ImproperlyConfigured(
        f"PostgreSQL {version or f'{OLDEST_VERSION} or later'} was not found. Install it "
        "(apt install postgresql, or brew install postgresql@17), or set DATABASE_URL."
    )


def _output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


class PrivateDatabase:
    """All commands with the same data folder share this database. The last to exit stops it."""

    def __init__(self, data_dir: Path) -> None:
        self.data_dir = data_dir
        self.cluster = data_dir / "postgres"
        self.socket = self.cluster / f".s.PGSQL.{PORT}"
        self.control_lock = data_dir / "postgres-control.lock"

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with (self.data_dir / "postgres-users.lock").open("a") as users:
            with locked(self.control_lock):
                fcntl.flock(users, fcntl.LOCK_SH)
                self.start()
            try:
                with self._restarting_after_crashes():
                    yield
            finally:
                with locked(self.control_lock):
                    fcntl.flock(users, fcntl.LOCK_UN)
                    with suppress(BlockingIOError):  # Another command is still using the database.
                        fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        self.stop()
                        fcntl.flock(users, fcntl.LOCK_UN)

    def start(self) -> None:
        if len(os.fsencode(self.socket)) > LONGEST_SOCKET_PATH:
            raise ImproperlyConfigured(
                f"The path {self.data_dir} is too long for a socket. Shorten SHIFTSWAP_DATA_DIR."
            )
        if not self.cluster.exists():
            self._create()
        if self._is_listening():
            return
        # After a power failure, these files name a process id that another program may have by now.
        # PostgreSQL's shared memory still stops a second server from starting beside a first.
        (self.cluster / "postmaster.pid").unlink(missing_ok=True)
        Path(f"{self.socket}.lock").unlink(missing_ok=True)
        log_file = self.cluster / "server.log"
        # "-k ." is the cluster's own folder, which only its owner can enter.
        options = f"-c listen_addresses='' -k . -p {PORT} -c jit=off"
        if self._pg_ctl("start", "--wait", "-l", log_file, "-o", options).returncode:
            last_lines = log_file.read_text().splitlines()[-5:] if log_file.exists() else []
            raise ImproperlyConfigured("\n".join(["Its database would not start.", *last_lines]))

    def stop(self, mode: str = "fast") -> None:
        self._pg_ctl("stop", "--wait", "--mode", mode)

    def _is_listening(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            try:
                probe.connect(str(self.socket))
            except (FileNotFoundError, ConnectionRefusedError):
                return False
        return True

    def _create(self) -> None:
        # The cluster is built under another name, so an interrupted start leaves nothing half-made.
        draft = self.data_dir / "postgres-draft"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        if owner := _owner():
            os.chown(draft, owner.pw_uid, owner.pw_gid)
            self.data_dir.chmod(self.data_dir.stat().st_mode | 0o011)
        made = _run(
            programs() / "initdb",
            *["-D", str(draft), "-U", "shiftswap", "--auth=trust", "--encoding=UTF8", "--locale=C"],
        )
        if made.returncode:
            hint = " As root, choose a folder that the postgres account can reach." if owner else ""
            raise ImproperlyConfigured(
                f"No database could be made in {self.data_dir}.{hint}\n{made.stderr.strip()}"
            )
        draft.rename(self.cluster)

    def _pg_ctl(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        version = (self.cluster / "PG_VERSION").read_text().strip()
        return _run(programs(version) / "pg_ctl", "-D", self.cluster, *arguments)

    @contextmanager
    def _restarting_after_crashes(self) -> Iterator[None]:
        done = threading.Event()

        def watch() -> None:
            while not done.wait(WATCH_SECONDS):
                try:
                    with locked(self.control_lock):
                        self.start()
                except (ImproperlyConfigured, OSError):
                    log.exception("the private database is down")

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()


def _owner() -> pwd.struct_passwd | None:
    """Return the account to run PostgreSQL as if we are root, since it refuses to run as root."""
    if os.geteuid() != 0:
        return None
    try:
        return pwd.getpwnam("postgres")
    except KeyError:
        raise ImproperlyConfigured(
            "PostgreSQL cannot run as root, and there is no postgres account. Run as another user."
        ) from None


def _run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    owner = _owner()
    return subprocess.run(
        command,
        capture_output=True,
        text=True,
        cwd="/",
        user=owner.pw_uid if owner else None,
        group=owner.pw_gid if owner else None,
        extra_groups=[] if owner else None,
        start_new_session=True,  # Ctrl-C reaches only us, and we stop the database cleanly.
    )
