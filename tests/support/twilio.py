"""A stand-in for Twilio's Messages API, on loopback. The real SDK talks to it."""

import base64
import json
import secrets
import socket
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from math import ceil, inf
from urllib.parse import parse_qsl, urlencode, urlsplit

import requests
from twilio.request_validator import RequestValidator

ACCOUNT_SID = "AC" + "0" * 32
AUTH_TOKEN = "test-token"
OUR_NUMBER = "+12025550100"


@dataclass
class Sms:
    to: str
    sender: str
    body: str
    direction: str = "outbound-api"
    status: str = "queued"
    error_code: int | None = None
    fields: dict = field(default_factory=dict)  # as they were posted
    listed: bool = True  # Twilio's list lags
    leaves_at: float = 0  # Twilio's queue, on time.monotonic's clock
    fails_with: int | None = None  # as the carrier will report
    sid: str = field(default_factory=lambda: "SM" + secrets.token_hex(16))
    at: datetime = field(default_factory=lambda: datetime.now(UTC))

    def as_json(self):
        return {
            "sid": self.sid,
            "to": self.to,
            "from": self.sender,
            "body": self.body,
            "direction": self.direction,
            "status": self.status,
            "error_code": self.error_code,
            "messaging_service_sid": self.fields.get("MessagingServiceSid"),
            "date_created": format_datetime(self.at),
        }


@dataclass(frozen=True)
class Behavior:
    """What the stand-in does with one request to send a text."""

    takes_it: bool = True
    status: int | None = 201  # None drops the connection
    code: int | None = None
    pause: float = 0
    listed: bool = True
    fails_later: int | None = None
    meanwhile: object = None  # called with the Sms before the answer goes


ACCEPT = Behavior()
RATE_LIMIT = Behavior(takes_it=False, status=429, code=20429)
UNAVAILABLE = Behavior(takes_it=False, status=503)
CRASH = Behavior(takes_it=False, status=500, code=20500)
ACCEPT_THEN_CRASH = Behavior(status=500, code=20500)
DROP = Behavior(takes_it=False, status=None)
ACCEPT_THEN_DROP = Behavior(status=None)


def refuse(code, status=400):
    return Behavior(takes_it=False, status=status, code=code)


def fail_later(code):
    return Behavior(fails_later=code)


class StandIn:
    def __init__(self):
        self.messages = []
        self.requests = self.lookups = self.connections = self.heartbeats = 0
        self.script = deque()  # behaviors for the next requests
        self.otherwise = lambda: ACCEPT
        self.auth_token = AUTH_TOKEN
        self.largest_page = 1000
        self.over_t_mobiles_cap = {}  # the code with which texts fail later, by phone
        self.questions_meet = ACCEPT  # in an outage, a lookup fails too
        self.segments_per_second, self._free_at, self._queue = inf, 0, threading.Lock()
        self.post = lambda url, fields, headers: requests.post(
            url, fields, headers=headers, timeout=15
        )
        self.port = 0
        self.start()

    def start(self, tls=None):
        self.server = _Server(("127.0.0.1", self.port), _Handler)
        self.server.twilio, self.server.open = self, set()
        self.port = self.server.server_port
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        threading.Thread(target=self.server.serve_forever, args=[0.1], daemon=True).start()

    def stop(self):
        """Connections are refused until it is started again."""
        with suppress(OSError):  # This wakes the server, which would otherwise finish its poll.
            self.server.socket.shutdown(socket.SHUT_RDWR)
        self.server.shutdown()
        self.server.server_close()
        for connection in list(self.server.open):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    @property
    def environment(self):
        return {
            "TWILIO_ACCOUNT_SID": ACCOUNT_SID,
            "TWILIO_AUTH_TOKEN": AUTH_TOKEN,
            "TWILIO_FROM_NUMBER": OUR_NUMBER,
            "TWILIO_API_BASE_URL": self.url,
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def will(self, *behaviors):
        self.script.extend(behaviors)

    @property
    def sent(self):
        return [sms for sms in self.messages if sms.direction != "inbound"]

    def texts_to(self, phone):
        return [sms.body for sms in self.sent if sms.to == phone]

    def take(self, sms):
        """Its queue drains in order, at a set rate."""
        segments = 1 if len(sms.body) <= 160 else ceil(len(sms.body) / 153)
        with self._queue:
            sms.leaves_at = max(self._free_at, time.monotonic())
            self._free_at = sms.leaves_at + segments / self.segments_per_second
            self.messages.append(sms)

    def hear_from_the_carriers(self):
        """Each text is first said to be sent, whatever becomes of it."""
        for sms in [sms for sms in self.sent if sms.status == "queued"]:
            self.call_back(sms, "sent")
            sms.status = "undelivered" if sms.fails_with else "delivered"
            sms.error_code = sms.fails_with
            self.call_back(sms, sms.status, sms.error_code)

    def call_back(self, sms, status, code=None):
        fields = {"MessageSid": sms.sid, "MessageStatus": status, "To": sms.to, "From": sms.sender}
        return self.webhook(sms.fields["StatusCallback"], fields | {"ErrorCode": code or ""})

    def receive(self, phone, body):
        """A text to our number. It is in the list, and no webhook has gone yet."""
        sms = Sms(OUR_NUMBER, phone, body, direction="inbound", status="received")
        self.messages.append(sms)
        return sms

    def forward(self, sms, site):
        fields = {"MessageSid": sms.sid, "From": sms.sender, "To": sms.to, "Body": sms.body}
        return self.webhook(f"{site}/sms/inbound/", fields)

    def webhook(self, url, fields):
        fields = {name: str(value) for name, value in fields.items()}
        signature = RequestValidator(AUTH_TOKEN).compute_signature(url, fields)
        return self.post(url, fields, {"X-Twilio-Signature": signature})


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """Callers time out and get killed on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.twilio.connections += 1
        self.server.open.add(self.connection)
        try:
            super().handle()
        finally:
            self.server.open.discard(self.connection)

    def do_POST(self):
        twilio = self.server.twilio
        length = int(self.headers["Content-Length"])
        posted = self.rfile.read(length)
        if len(posted) < length:
            return
        fields = dict(parse_qsl(posted.decode()))
        is_a_number = len(fields["To"]) >= len("+1234567")
        twilio.requests += is_a_number
        if not self.authorised():
            return
        if not is_a_number:
            self.refuse_invalid_number()
            return
        behavior = twilio.script.popleft() if twilio.script else twilio.otherwise()
        sms = Sms(fields["To"], fields.get("From"), fields["Body"], fields=fields)
        sms.listed = behavior.listed
        sms.fails_with = behavior.fails_later or twilio.over_t_mobiles_cap.get(sms.to)
        if behavior.takes_it:
            twilio.take(sms)
        if behavior.meanwhile:
            behavior.meanwhile(sms)
        time.sleep(behavior.pause)
        if behavior.status is None:
            self.close_connection = True
        elif behavior.status == 201:
            self.answer(201, sms.as_json() | {"status": "queued"})
        else:
            self.fail(behavior.status, behavior.code, f"Cannot text {sms.to}")

    def refuse_invalid_number(self):
        """An outage meets this request like any other. The script is kept for real texts."""
        behavior = self.server.twilio.otherwise()
        time.sleep(behavior.pause)
        if behavior.status is None:
            self.close_connection = True
        elif behavior.status >= 500:
            self.fail(behavior.status, behavior.code, "Down")
        else:
            self.fail(400, 21211, "Invalid 'To' phone number")

    def do_GET(self):
        if self.path == "/heartbeat":  # it doubles as the outside monitor
            self.server.twilio.heartbeats += 1
            self.answer(200, {})
            return
        self.server.twilio.lookups += 1
        if not self.authorised():
            return
        if (outage := self.server.twilio.questions_meet) != ACCEPT:
            time.sleep(outage.pause)
            self.fail(outage.status or 500, outage.code, "Down")
            return
        address, messages = urlsplit(self.path), self.server.twilio.messages
        sid = address.path.rpartition("/")[2].removesuffix(".json")
        if address.path.endswith("/Messages.json"):
            query = dict(parse_qsl(address.query))
            found = [sms for sms in messages if sms.listed and query.get("To", sms.to) == sms.to]
            found = [sms for sms in found if query.get("From", sms.sender) == sms.sender]
            first = int(query.get("PageToken", 0))
            end = first + min(int(query.get("PageSize", 50)), self.server.twilio.largest_page)
            following = f"{address.path}?{urlencode(query | {'PageToken': end})}"
            page = [sms.as_json() for sms in found[::-1][first:end]]
            self.answer(
                200, {"messages": page, "next_page_uri": following if found[end:] else None}
            )
        elif found := [sms for sms in messages if sms.sid == sid]:
            self.answer(200, found[0].as_json())
        else:
            self.fail(404, 20404, "Not found")

    def authorised(self):
        credentials = f"{ACCOUNT_SID}:{self.server.twilio.auth_token}".encode()
        if self.headers["Authorization"] == f"Basic {base64.b64encode(credentials).decode()}":
            return True
        self.fail(401, 20003, "Authenticate")
        return False

    def fail(self, status, code, message):
        self.answer(status, {"code": code, "message": message, "status": status})

    def answer(self, status, content):
        body = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
