"""A deployment is two sites and two workers on one database, with stand-ins for Twilio and push."""

import json
import threading
import time
from urllib.parse import urlencode, urlsplit

import psycopg
from psycopg.rows import namedtuple_row

from benchmarks.soak.carrier import Carrier
from benchmarks.soak.devices import Browsers
from benchmarks.soak.journal import Journal
from benchmarks.soak.sites import FORM, PATIENCE_SECONDS, Sites
from benchmarks.soak.staff import Staff
from tests.support.installation import Installation, free_port

SMS_PER_SECOND = 200
LONGEST_BACKLOG = 500  # texts
BACKLOG = """
SELECT count(*) FROM notifications_message
WHERE status = 'queued' AND due_at < now() + interval '1 minute'
"""


class Deployment:
    def __init__(self):
        self.journal, self.twilio, self.browsers = Journal(), Carrier(), Browsers()
        self.installation = Installation(
            **self.twilio.environment,
            SHIFTSWAP_SMS_PER_SECOND=str(SMS_PER_SECOND),
            SHIFTSWAP_PUSH_HOSTS="127.0.0.1",
        )
        self.ports = [self.installation.port, free_port()]
        self.sites = Sites(self.ports, self.journal)
        self.twilio.post = self._post_for_twilio
        self.servers, self.workers = {}, []
        self.standby, self.backlog = None, 0
        # Whoever changes a phone, a subscription or who is on the staff must have this lock.
        self.changing_people = threading.Lock()
        self.outbox_has_room = threading.Event()
        self.outbox_has_room.set()
        self._per_thread = threading.local()

    def open(self) -> None:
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
        self.browsers.shutdown()
        if self.standby and self.standby.cluster.exists():
            self.standby.stop("immediate")
        self.installation.close(keep=keep)

    def rows(self, sql, **parameters):
        """Run a query on a read-only connection, waiting for the database if it is down."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                return self._connection().execute(sql, parameters or None).fetchall()
            except psycopg.OperationalError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.2)

    def check_backlog(self) -> None:
        """Slow the clients down if they write texts faster than the workers send them."""
        [(self.backlog,)] = self.rows(BACKLOG)
        if self.backlog < LONGEST_BACKLOG:
            self.outbox_has_room.set()
        else:
            self.outbox_has_room.clear()

    def received_replies(self) -> set[str]:
        """Return the SIDs of recent replies that the product has recorded."""
        recent = "SELECT sid FROM notifications_reply WHERE sent_at > now() - interval '10 minutes'"
        return {reply.sid for reply in self.rows(recent)}

    def _connection(self):
        connection = getattr(self._per_thread, "connection", None)
        if connection is None or connection.closed:
            connection = self.installation.connect()
            connection.autocommit, connection.row_factory = True, namedtuple_row
            connection.execute("SET default_transaction_read_only = on; SET timezone = 'UTC'")
            self._per_thread.connection = connection
        return connection

    def _post_for_twilio(self, url, fields, headers):
        """Send a webhook only once, since Twilio does not repeat one that meets an outage."""
        return self.sites.ask_once("POST", urlsplit(url).path, urlencode(fields), FORM | headers)
