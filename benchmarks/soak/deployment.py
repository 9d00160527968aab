"""Two sites and two workers on one database, with a stand-in for Twilio."""

import json
import threading
import time
from urllib.parse import urlencode, urlsplit

import psycopg
from psycopg.rows import namedtuple_row

from benchmarks.soak.journal import Journal
from benchmarks.soak.sites import FORM, PATIENCE_SECONDS, Sites
from benchmarks.soak.staff import Staff
from tests.support.installation import Installation, free_port
from tests.support.twilio import StandIn

SMS_PER_SECOND = 200


class Deployment:
    def __init__(self):
        self.journal, self.twilio = Journal(), StandIn()
        self.installation = Installation(
            **self.twilio.environment, SHIFTSWAP_SMS_PER_SECOND=str(SMS_PER_SECOND)
        )
        self.ports = [self.installation.port, free_port()]
        self.sites = Sites(self.ports, self.journal)
        self.twilio.post = self._post_for_twilio
        self.servers, self.workers = {}, []
        self._per_thread = threading.local()

    def open(self):
        self.start_site(self.ports[0])
        report = self.installation.folder / "staff.json"
        self.installation.python(
            f"from benchmarks.soak.seeding import seed; seed({str(report)!r})", timeout=900
        )
        self.staff = Staff(json.loads(report.read_text()))
        self.start_workers()
        self.start_site(self.ports[1])
        self.installation.wait_for_worker()
        self.installation.wait_for_texts(within=300)

    def start_site(self, port):
        self.servers[port] = self.installation.serve("--no-worker", "--processes", 1, port=port)

    def start_workers(self):
        self.workers = [self.installation.start("worker") for _ in range(2)]

    def stop_workers(self):
        for worker in self.workers:
            self.require_alive(worker)
            worker.terminate()
        for worker in self.workers:
            worker.wait(timeout=120)

    def require_alive(self, process):
        if process.poll() is not None:
            self.journal.faults.append(f"`{process.args[2]}` ended by itself: {process.returncode}")

    def close(self, *, keep):
        self.twilio.stop()
        self.installation.close(keep=keep)

    def rows(self, sql, **parameters):
        """On a connection that can only read. It waits for a database that is down."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                return self._connection().execute(sql, parameters or None).fetchall()
            except psycopg.OperationalError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.2)

    def _connection(self):
        connection = getattr(self._per_thread, "connection", None)
        if connection is None or connection.closed:
            connection = self.installation.connect()
            connection.autocommit, connection.row_factory = True, namedtuple_row
            connection.execute("SET default_transaction_read_only = on; SET timezone = 'UTC'")
            self._per_thread.connection = connection
        return connection

    def _post_for_twilio(self, url, fields, headers):
        """Once only: Twilio does not repeat a webhook that meets an outage."""
        return self.sites.ask_once("POST", urlsplit(url).path, urlencode(fields), FORM | headers)
