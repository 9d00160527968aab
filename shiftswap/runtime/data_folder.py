"""The data folder contains an installation's secret key, static files and any private database."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

DEFAULT_PORT = 8000


def prepare(configured: str) -> Path:
    folder = Path(configured).expanduser().resolve() if configured else _default()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(
            f"The data folder {folder} cannot be made: {error.strerror}. Set SHIFTSWAP_DATA_DIR."
        ) from None
    if not os.access(folder, os.W_OK):
        raise ImproperlyConfigured(
            f"This user cannot write to the data folder {folder}. Set SHIFTSWAP_DATA_DIR."
        )
    return folder


def _default() -> Path:
    if os.geteuid() == 0:
        # The database then runs as `postgres`, which cannot enter root's home.
        return Path("/var/lib/shiftswap")
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "shiftswap"


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Admit one process at a time. The lock ends with its process, so a crash cannot strand it."""
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    path.touch(mode=0o600)
    with locked(path):
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()


def last_address(folder: Path) -> str:
    """Return the address where `serve` last listened. Links use it when no public URL is set."""
    path = folder / "address"
    return path.read_text() if path.exists() else f"http://127.0.0.1:{DEFAULT_PORT}"


def remember_address(folder: Path, address: str) -> None:
    draft = folder / f"address.{os.getpid()}"
    draft.write_text(address)
    draft.replace(folder / "address")
