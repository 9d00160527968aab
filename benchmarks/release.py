"""Machines differ twofold, so figures are compared with an earlier release on the same one."""

import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.support.installation import ROOT

RELEASE = "c0081a3"


@contextmanager
def exported(commit: str) -> Iterator[Path]:
    """Yield a temporary folder that holds the source as it was at this commit."""
    with tempfile.TemporaryDirectory(prefix="shiftswap-release-") as folder:
        archive, source = Path(folder, "source.tar"), Path(folder, "source")
        subprocess.run(["git", "archive", "--output", archive, commit], cwd=ROOT, check=True)
        with tarfile.open(archive) as tar:
            tar.extractall(
                source, **({"filter": "data"} if hasattr(tarfile, "data_filter") else {})
            )
        yield source
