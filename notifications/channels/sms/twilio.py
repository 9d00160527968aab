import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, time, timedelta
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import requests
from django.conf import settings
from django.utils import timezone
from twilio.base.exceptions import TwilioException
from twilio.http.http_client import TwilioHttpClient
from twilio.rest import Client
from urllib3.exceptions import ConnectTimeoutError, NewConnectionError, ProxyError, SSLError

from notifications.channels.base import (
    Incoming,
    Outgoing,
    Report,
    Sender,
    SenderUnavailable,
    Trouble,
)
from notifications.channels.sms.twilio_codes import read_refusal, read_status
from notifications.database import release_connection
from notifications.secure_urls import LOOPBACK
from notifications.terms import Progress

CONNECT_SECONDS = 5
SHORTEST_VALIDITY, LONGEST_VALIDITY = 10, 36_000
NOT_A_NUMBER = "+1555"
MOST_REPLIES = PAGE_SIZE = 1000
# Firewalls silently drop an idle connection, and a text sent over it ends up as unknown.
LONGEST_IDLE = timedelta(seconds=10)

# The SDK keeps the last response on its HTTP client, so threads must not share a client.
_per_thread = threading.local()


class TwilioSender(Sender):
    def __init__(self) -> None:
        self.segments_per_second = settings.SMS_PER_SECOND

    @cached_property
    def messages(self) -> Any:
        client = Client(
            settings.TWILIO_ACCOUNT_SID, settings.TWILIO_AUTH_TOKEN, http_client=_http_client()
        )
        if settings.TWILIO_API_BASE_URL:
            client.api.base_url = settings.TWILIO_API_BASE_URL
            client.edge = client.region = None  # either would rewrite that host
        return client.messages

    def send(self, *, recipient: str, body: str, useful_for: timedelta, callback: str) -> Report:
        validity = min(max(int(useful_for.total_seconds()), SHORTEST_VALIDITY), LONGEST_VALIDITY)
        optional = {
            "from_": settings.TWILIO_FROM_NUMBER,
            "messaging_service_sid": settings.TWILIO_MESSAGING_SERVICE_SID,
            "status_callback": callback if _twilio_can_reach(callback) else "",
        }
        try:
            created = self.messages.create(
                to=recipient,
                body=body,
                validity_period=validity,
                **{name: value for name, value in optional.items() if value},
            )
        except TwilioException as refusal:
            return read_refusal(http_status=refusal.status, code=refusal.code)
        except (requests.RequestException, ValueError) as error:
            if _never_connected(error):
                return Report(Progress.FAILED, None, "Twilio could not be reached", Trouble.PASSING)
            return Report(Progress.UNKNOWN, detail="Twilio's answer never came")
        if not created.sid:
            return Report(Progress.UNKNOWN, detail="Twilio's answer was empty")
        return _report(created)

    def fetch(self, sid: str) -> Report | None:
        with _asking_twilio():
            try:
                return _report(self.messages(sid).fetch())
            except TwilioException as refusal:
                if refusal.status == 404:
                    return None
                raise

    def find(self, *, recipient: str, body: str, since: datetime) -> list[Report]:
        # Twilio's date filter is not used, since it goes by the send date, which queued texts lack.
        with _asking_twilio():
            recent = self.messages.list(to=recipient, limit=100)
        matches = [text for text in recent if text.body == body and text.date_created >= since]
        return [_report(text) for text in sorted(matches, key=lambda text: text.date_created)]

    def replies(self, *, since: datetime) -> list[Incoming]:
        recent = self._list_our_messages("to", since=since, limit=MOST_REPLIES)
        return [
            Incoming(message.sid, message.from_, message.body or "", message.date_created)
            for message in recent
            if message.direction == "inbound"
        ]

    def sent(self, *, since: datetime) -> list[Outgoing]:
        return [
            Outgoing(message.sid, message.to, message.body or "", message.date_created)
            for message in self._list_our_messages("from_", since=since, limit=None)
            if message.direction == "outbound-api"  # and not Twilio's own answer to STOP or HELP
        ]

    def _list_our_messages(self, end: str, *, since: datetime, limit: int | None) -> list[Any]:
        """Return our sender's messages, oldest first. `end` is either "to" or "from_"."""
        # Twilio documents the filter by whole days, and the SDK sends any zone as if it were UTC.
        day = datetime.combine(since.astimezone(UTC), time(), UTC)
        number_filter = {end: settings.TWILIO_FROM_NUMBER} if settings.TWILIO_FROM_NUMBER else {}
        with _asking_twilio():
            recent = self.messages.list(
                date_sent_after=day, limit=limit, page_size=PAGE_SIZE, **number_filter
            )
        return [
            message
            for message in reversed(recent)
            if message.date_created >= since
            and (
                number_filter
                or message.messaging_service_sid == settings.TWILIO_MESSAGING_SERVICE_SID
            )
        ]

    def check_account(self) -> None:
        with _asking_twilio():
            self.messages.list(limit=1)

    def check_sending(self) -> None:
        """Try to text a number that cannot exist. When Twilio is working, it refuses."""
        report = self.send(
            recipient=NOT_A_NUMBER, body="ShiftSwap check", useful_for=timedelta(), callback=""
        )
        if report.status == Progress.UNKNOWN:
            raise SenderUnavailable(report.detail)


def _http_client() -> Any:
    now = timezone.now()
    if not hasattr(_per_thread, "http"):
        _per_thread.http = TwilioHttpClient()
    elif now - _per_thread.used_at > LONGEST_IDLE:
        _per_thread.http.session.close()
    _per_thread.used_at = now
    _per_thread.http.timeout = (CONNECT_SECONDS, settings.TWILIO_TIMEOUT_SECONDS)
    return _per_thread.http


def _report(message: Any) -> Report:
    return read_status(sid=message.sid, status=message.status, code=message.error_code)


def _never_connected(error: Exception) -> bool:
    """Return whether the request certainly never reached Twilio.

    A connection dropped after the request is also a ConnectionError, so this checks the reason.
    """
    reason = getattr(error.args[0], "reason", None) if error.args else None
    if isinstance(reason, SSLError):
        return isinstance(reason.args[0], ssl.SSLCertVerificationError)
    return isinstance(reason, NewConnectionError | ConnectTimeoutError | ProxyError)


def _twilio_can_reach(url: str) -> bool:
    """Return whether Twilio can call this URL. It refuses a text with a loopback callback."""
    return bool(settings.TWILIO_API_BASE_URL) or urlsplit(url).hostname not in LOOPBACK


@contextmanager
def _asking_twilio() -> Iterator[None]:
    """Ask Twilio something with no database connection held, since it may hang.

    A failed request raises SenderUnavailable. Twilio's own error message can quote a phone number,
    so it is not passed on.
    """
    release_connection()
    try:
        yield
    except TwilioException as refusal:
        # A failed list raises the bare base class, with the response as its second argument.
        status = getattr(refusal, "status", None) or getattr(refusal.args[-1], "status_code", 500)
        raise SenderUnavailable(read_refusal(http_status=status, code=None).detail) from None
    except (requests.RequestException, ValueError):
        raise SenderUnavailable("Twilio could not be reached") from None
