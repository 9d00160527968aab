"""A running site with seeded units, and the lightest possible phones to call it from."""

import ctypes
import gzip
import json
import re
import secrets
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from http.client import HTTPConnection
from urllib.parse import urlencode

import psutil
from urllib3.util import wait_for_read

from benchmarks.floor import slow_twilio
from tests.support.installation import ROOT, Installation

CSRF_SECRET = "b" * 32
LIBC = ctypes.CDLL(None)


class Phone:
    """One connection, kept open as a browser keeps it."""

    def __init__(self, port, session):
        self.connection = HTTPConnection("127.0.0.1", port, timeout=60)
        self.cookie = f"sessionid={session}; csrftoken={CSRF_SECRET}"
        self.on_screen = {}
        self.times_put_off = 0

    def get(self, path, *, htmx=False):
        return self._ask("GET", path, htmx=htmx)

    def poll(self):
        page = self._ask("GET", f"/?{urlencode(self.on_screen)}", htmx=True)
        if page:
            self.on_screen["seen"] = re.search('data-freshness="(.*?)"', page)[1]
            self.on_screen["shown"] = " ".join(re.findall(r'id="(posting-\d+)"', page))

    def tap(self, path, **fields):
        return self._ask("POST", path, form_with(fields), htmx=True)

    def submit(self, path, **fields):
        self._ask("POST", path, form_with(fields), expect={302})

    def claim(self, number):
        """Return whether the claim won."""
        return "Claimed. The shift is yours." in self.tap(f"/postings/{number}/claim/")

    def undo(self, number):
        assert "undone." in self.tap(f"/postings/{number}/undo/").lower()

    def _ask(self, method, path, body=None, *, htmx=False, expect=(200, 204)):
        headers = {
            "Cookie": self.cookie,
            "Accept-Encoding": "gzip",
            "Content-Type": "application/x-www-form-urlencoded",
        }
        if self.connection.sock and wait_for_read(self.connection.sock, timeout=0):
            self.connection.close()  # the server hung up on it while it idled
        self.connection.request(
            method, path, body, headers | ({"HX-Request": "true"} if htmx else {})
        )
        response = self.connection.getresponse()
        content = response.read()
        assert response.status in expect, (path, response.status)
        self.times_put_off += bool(response.getheader("Retry-After"))
        zipped = response.getheader("Content-Encoding") == "gzip"
        return (gzip.decompress(content) if zipped else content).decode()


def form_with(fields):
    keys = {"csrfmiddlewaretoken": CSRF_SECRET, "form_key": secrets.token_urlsafe(9)}
    return urlencode(keys | fields)


@dataclass
class Hospital:
    installation: Installation
    units: list  # as seeding.facts_about gives them
    site: psutil.Process = None

    def serve(self, *options):
        self.site = psutil.Process(self.installation.serve(*options).pid)

    def phone(self, session):
        return Phone(self.installation.port, session)

    def phone_of(self, who):
        return self.phone(self.units[0][who])

    @cached_property
    def processes(self):
        """The site's own. PostgreSQL detaches itself, so it is not among them."""
        return [self.site, *self.site.children(recursive=True)]

    @cached_property
    def database(self):
        connection = self.installation.connect()
        connection.autocommit = True
        return connection

    def touch_units(self):
        """As any change does, so that no page is measured on what it kept from the last."""
        self.database.execute("UPDATE staff_unit SET version = version + 1")

    def empty_caches(self):
        """Of one process, so the site must have only one."""
        self.phone_of("reader").get("/forget/")

    def cpu_seconds(self):
        return sum(time.clock_gettime(cpu_clock_of(process)) for process in self.processes)

    def queries_of(self, request):
        """As PostgreSQL's own log has them, BEGIN and COMMIT included."""
        log = self.installation.database.cluster / "server.log"
        self._log_statements("all")
        before = log.stat().st_size
        request()
        time.sleep(0.2)
        logged = log.read_bytes()[before:].decode()
        self._log_statements("none")
        statements = re.findall(r"LOG:  (?:statement|execute .*?): (.*(?:\n\t.*)*)", logged)
        return [sql for sql in statements if sql.strip()]  # the pool's ping is an empty one

    def reads_of(self, request):
        """Return how many rows and blocks PostgreSQL reads, by running the queries again."""
        rows = blocks = 0
        for sql in self.queries_of(request):
            explained = self.database.execute(f"EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) {sql}")
            plan = explained.fetchone()[0][0]["Plan"]
            rows += rows_read_by(plan)
            blocks += plan["Shared Hit Blocks"] + plan["Shared Read Blocks"]
        return rows, blocks

    def wait_for_offers(self):
        """Seeding leaves many postings whose first offers are all due at once."""
        while self.installation.query(
            "SELECT 1 FROM pgqueuer WHERE execute_after < now() AND headers->>'job' LIKE 'send_%'"
        ):
            time.sleep(1)

    def _log_statements(self, level):
        self.database.execute(f"ALTER SYSTEM SET log_statement = '{level}'")
        self.database.execute("SELECT pg_reload_conf()")
        time.sleep(0.3)


def rows_read_by(plan):
    own = plan["Actual Rows"] + plan.get("Rows Removed by Filter", 0)
    below = sum(map(rows_read_by, plan.get("Plans", [])))
    return below + own * plan["Actual Loops"] * ("Relation Name" in plan)


def cpu_clock_of(process):
    """It counts nanoseconds, where psutil's times move in steps of 10 ms."""
    clock = ctypes.c_int()
    assert LIBC.clock_getcpuclockid(process.pid, ctypes.byref(clock)) == 0
    return clock.value


@contextmanager
def hospital(*, units, in_use=None, earlier_rosters=0, times=1, source=ROOT):
    """`source` is the folder whose code seeds and serves it."""
    command = sys.executable, str(source / "manage.py")
    settings = {"DJANGO_SETTINGS_MODULE": "benchmarks.bare.settings", "PYTHONPATH": str(source)}
    with (
        slow_twilio() as twilio,
        Installation(command, **twilio.environment, **settings) as installation,
    ):
        report = installation.folder / "units.json"
        installation.run("migrate")
        installation.python(
            "from benchmarks.seeding import seed\n"
            f"seed(units={units}, in_use={in_use or units}, times={times}, "
            f"earlier_rosters={earlier_rosters}, report='{report}')",
            timeout=3600,
        )
        yield Hospital(installation, json.loads(report.read_text()))
