"""Runs manage.py in a fork of a process that has loaded the libraries, and none of ShiftSwap.

Loading them is most of what a command costs. Each command is still a process of its own, which
reads its own environment and loads the product afresh.
"""

import multiprocessing
import os
import runpy
import subprocess
import sys
import threading
from multiprocessing.connection import wait
from pathlib import Path

# None of these may read Django's settings, which differ from one command to the next.
LIBRARIES = [
    "dateutil.parser",
    "django.contrib.postgres.fields",
    "django.contrib.postgres.operations",
    "django.core.management",
    "django.db.backends.postgresql.schema",
    "django.db.migrations.autodetector",
    "django.db.migrations.executor",
    "django.shortcuts",
    "django.utils.log",
    "django.views.generic",
    "environ",
    "granian.server",
    "icalendar",
    "pgqueuer",
    "phonenumbers",
    "psycopg_pool",
    "python_calamine",
    "segno",
    "truststore",
    "twilio.http.http_client",
    "twilio.rest.api.v2010",
    "whitenoise.storage",
    "xlsxwriter",
]

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload([__name__, *LIBRARIES])
# Starting one process polls the others, and an exit status can be read only once.
_polling = threading.Lock()


class WarmProcess:
    """As much of subprocess.Popen as the tests use."""

    def __init__(self, command, *, env, cwd, stdout, stderr):
        _python, *self.args = command
        self._process = _forks.Process(
            target=_run_script, args=[self.args, env, cwd, stdout.name, stderr.name]
        )
        with _polling:
            self._process.start()
        self.pid = self._process.pid
        self.terminate, self.kill = self._process.terminate, self._process.kill

    def poll(self):
        with _polling:
            return self._process.exitcode

    def wait(self, timeout=None):
        if not wait([self._process.sentinel], timeout):
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()


def _run_script(arguments, environment, folder, out, log):
    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for stream, path in [(sys.stdout, out), (sys.stderr, log)]:
        with Path(path).open("a") as file:
            os.dup2(file.fileno(), stream.fileno())
    multiprocessing.set_start_method(None, force=True)  # `serve` chooses its own
    sys.argv = arguments
    runpy.run_path(arguments[0], run_name="__main__")
