"""ShiftSwap as an operator runs it: real commands and processes on a data folder of their own."""

import csv
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import psycopg
import requests

from shiftswap.runtime.data_folder import locked
from shiftswap.runtime.postgres import PrivateDatabase, connection_settings
from tests.support.warm_start import WarmProcess

ROOT = Path(__file__).resolve().parents[2]
# In one process, since starting one costs more than any of these commands.
OPEN_FLOOR = """
from django.core.management import call_command
call_command("add_unit", "4 West", timezone="America/New_York")
call_command("import_staff", "staff.csv", unit="4 West")
call_command("import_roster", "roster.csv", unit="4 West")
Person.objects.update(wants_offers=False)
"""

QUEUE_OFFERS = """
from datetime import timedelta
from notifications.database import database_now
from notifications.outbox import Text, queue_texts
now, phones = database_now(), {phones}
texts = [
    Text(key=str(n), recipient=phones[n % len(phones)], body=f"Offer {{n}}", kind="offer",
         importance="routine", scope="backlog", expires_at=now + timedelta(hours=1))
    for n in range({count})
]
queue_texts(texts, cause="A backlog.", now=now)
"""


def eventually(check, *, within=60):
    """The first truthy result. The limit is generous: it catches a hang, and is no speed test."""
    deadline = time.monotonic() + within
    while time.monotonic() < deadline:
        with suppress(requests.ConnectionError, psycopg.OperationalError):
            if result := check():
                return result
        time.sleep(0.1)
    raise AssertionError(f"still not true after {within} s")


def free_port():
    """Return a port that nothing else will take, however much later it is used.

    It is below those that the system gives to connections. This process holds the next port until
    it exits, which keeps other test processes away.
    """
    for port in range(20_000, 32_000, 2):
        with suppress(OSError), socket.create_server(("127.0.0.1", port + 1)) as marker:
            socket.create_server(("127.0.0.1", port)).close()
            marker.detach()
            return port
    raise AssertionError("no port is free")


def phone_number(index):
    """Fictional, and never the stand-in's own."""
    return f"+1{[202, 212, 213, 214][index // 99]}5550{101 + index % 99}"


def weeks_ahead(weeks):
    """Shifts a week apart trouble no rule about rest or hours."""
    return datetime.now(UTC).date() + timedelta(weeks=weeks)


class Installation:
    new_process = staticmethod(partial(subprocess.Popen, start_new_session=True))

    def __init__(self, command=(sys.executable, str(ROOT / "manage.py")), **environment):
        self.command = list(command)
        self.folder = Path(tempfile.mkdtemp(prefix="shiftswap-"))
        self.database = PrivateDatabase(self.folder)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        ours = ("SHIFTSWAP_", "TWILIO_", "DJANGO_", "DATABASE_URL", "PYTHONPATH")
        self.environment = {
            name: value for name, value in os.environ.items() if not name.startswith(ours)
        } | {
            "SHIFTSWAP_DATA_DIR": str(self.folder),
            "SHIFTSWAP_PUBLIC_URL": self.url,
            "SHIFTSWAP_SMS_PER_SECOND": "100000",
            "SHIFTSWAP_BACKUP_DIR": "off",  # a test of automatic backups empties this
            "NO_PROXY": "127.0.0.1",
            **environment,
        }
        self.processes = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self, *, keep=False):
        """`keep` leaves the data folder, with its logs."""
        for process in self.processes:
            self.kill(process)
        if self.database.cluster.exists():
            self.database.stop("immediate")
        if not keep:
            shutil.rmtree(self.folder, ignore_errors=True)

    def run(self, *arguments, succeeds=True, timeout=240, **environment):
        with tempfile.NamedTemporaryFile("w+") as out, tempfile.NamedTemporaryFile("w+") as log:
            process = self._launch(arguments, environment, out, log)
            status = process.wait(timeout)
            stdout, stderr = Path(out.name).read_text(), Path(log.name).read_text()
        self.processes.remove(process)
        assert (status == 0) == succeeds, stdout + stderr
        return stdout if succeeds else stdout + stderr

    def start(self, *arguments, **environment):
        with (self.folder / "out").open("a") as out, (self.folder / "log").open("a") as log:
            return self._launch(arguments, environment, out, log)

    def _launch(self, arguments, environment, out, log):
        process = self.new_process(
            [*self.command, *map(str, arguments)],
            env=self.environment | environment,
            cwd=self.folder,
            stdout=out,
            stderr=log,
        )
        self.processes.append(process)
        return process

    def serve(self, *options, command="serve", port=None, **environment):
        process = self.start(command, "--port", port or self.port, *options, **environment)

        def answers():
            assert process.poll() is None, self.log
            return requests.get(f"http://127.0.0.1:{port or self.port}/healthz", timeout=30).ok

        eventually(answers, within=120)
        return process

    def kill(self, process):
        """kill -9, children and all."""
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()  # one that has only just begun may not lead a group yet
        process.wait()

    def stop(self, process):
        """SIGTERM to it alone, as a service manager sends. Returns its exit status."""
        process.terminate()
        return process.wait(timeout=90)

    def crash_database(self):
        """Whichever command still uses it has to start it again."""
        with locked(self.database.control_lock):
            self.database.stop("immediate")

    @property
    def database_is_up(self):
        return self.database.socket.exists()

    def readiness(self):
        return requests.get(f"{self.url}/readyz", timeout=60)

    def wait_for_worker(self):
        eventually(lambda: self.query("SELECT name FROM notifications_worker"))

    def wait_for_texts(self, within=60):
        waiting = "SELECT 1 FROM notifications_message WHERE status IN ('queued', 'sending')"
        eventually(lambda: not self.query(waiting), within=within)

    @property
    def output(self):
        return (self.folder / "out").read_text()

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def connect(self):
        where = connection_settings(self.folder)
        return psycopg.connect(
            host=where["HOST"], port=where["PORT"], user=where["USER"], dbname=where["NAME"]
        )

    def query(self, sql, *parameters):
        with self.connect() as connection:
            cursor = connection.execute(sql, parameters or None)
            return cursor.fetchall() if cursor.description else None

    def load(self, command, rows, unit="4 West"):
        path = self.folder / f"{command}.csv"
        path.write_text("\n".join(rows))
        return self.run(command, path, "--unit", unit)

    def queue_offers(self, count):
        """Texts that read "Offer 0", "Offer 1"... to sixty phones in turn."""
        self.python(QUEUE_OFFERS.format(count=count, phones=[phone_number(n) for n in range(60)]))

    def open_floor(self, *, nurses, shifts):
        """Nurses 0, 1, 2... with offers muted. Nurse 0 holds every shift, a week apart."""
        staff = [f"Nurse {n},{phone_number(n)},RN,nurse" for n in range(nurses)]
        days = [f"Nurse 0,{weeks_ahead(n + 1)},07:00,19:00" for n in range(shifts)]
        (self.folder / "staff.csv").write_text("\n".join(["name,phone,role,access", *staff]))
        (self.folder / "roster.csv").write_text("\n".join(["name,date,start,end", *days]))
        self.python(OPEN_FLOOR)

    def shift_ids(self):
        return [pk for (pk,) in self.query("SELECT id FROM roster_shift ORDER BY starts_at")]

    def post(self, phone, shift_id):
        """Returns the posting's number."""
        assert phone.post(f"/shifts/{shift_id}/post/").status_code == 302
        newest = "SELECT max(number) FROM claims_posting WHERE shift_id = %s"
        return self.query(newest, shift_id)[0][0]

    def python(self, code, **options):
        return self.run("shell", "--verbosity", "0", "--command", code, **options)

    def roster(self, unit="4 West"):
        return list(csv.DictReader(self.run("export_roster", "--unit", unit).splitlines()))

    def everyone_signed_in(self):
        """A phone for each person, by name. One command makes all the links, to save time."""
        lines = self.python(
            "from claims.staff.changes import OPERATOR\n"
            "from claims.staff.access.links import issue_link\n"
            "for member in Membership.objects.all():\n"
            "    print(issue_link(by=OPERATOR, member=member), member.person.name)"
        ).splitlines()
        return {line.split(" ", 1)[1]: Phone(line.split()[0]) for line in lines}


class WarmInstallation(Installation):
    """Its commands start sooner than an operator's do, so it is not for measuring."""

    new_process = WarmProcess


class Phone:
    """A signed-in browser with no JavaScript."""

    def __init__(self, link):
        self.site = link.partition("/link/")[0]
        self.session = requests.Session()
        self.session.headers["Connection"] = "close"
        self.session.get(link, timeout=60)
        assert self.post(link.removeprefix(self.site)).status_code == 302

    def get(self, path):
        return self.session.get(self.site + path, timeout=60)

    def post(self, path, data=None, *, site=None, follow=False, files=None):
        fields = {"csrfmiddlewaretoken": self.session.cookies["csrftoken"], **(data or {})}
        url = (site or self.site) + path
        return self.session.post(url, fields, files=files, timeout=60, allow_redirects=follow)
