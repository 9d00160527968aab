"""Each go-live check returns what it found, or raises an error that says what to do."""

import time
from collections.abc import Callable
from urllib.parse import urlsplit

import requests
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import connection
from django.urls import Resolver404, resolve
from twilio.request_validator import RequestValidator

from claims.hospital.required_sign_on import is_required
from notifications.carrier.flow import blockage
from notifications.channels import get_sender
from notifications.channels.base import SenderUnavailable
from notifications.database import database_now
from notifications.queue.parking import parked_jobs
from notifications.queue.presence import live_workers
from shiftswap.runtime.automatic_backups import BackupStatus, backup_status
from shiftswap.runtime.backups import rehearse_backup
from shiftswap.runtime.poolers import require_dedicated_sessions, require_room_in_any_pooler
from shiftswap.runtime.postgres import OLDEST_VERSION
from shiftswap.runtime.rehearsal import rehearse_claim
from shiftswap.runtime.schema import missing_migrations
from shiftswap.runtime.serving import DEFAULT_PROCESSES, connections_needed
from shiftswap.web.signin.provider import ProviderDown, callback_url, check_provider

FIRST_BACKUP_SECONDS = 20
DUMMY_STATUS_PATH = "/sms/status/00000000-0000-0000-0000-000000000000/"
PUBLIC_ROUTES = [
    "/",
    "/mine/",
    "/board/",
    "/shifts/1/post/",
    "/postings/1/claim/",
    "/postings/1/undo/",
    "/postings/1/withdraw/",
    "/sms/inbound/",
    DUMMY_STATUS_PATH,
    "/healthz",
    "/readyz",
]
# The settings are read, because an ordinary database user cannot see a standby's state.
_STANDBYS = """
SELECT
    EXISTS (SELECT FROM pg_stat_replication)
        OR EXISTS (SELECT FROM pg_replication_slots WHERE slot_type = 'physical'),
    current_setting('synchronous_standby_names') <> ''
        AND current_setting('synchronous_commit') NOT IN ('off', 'local'),
    EXISTS (SELECT FROM runtime_timeline WHERE number IS NOT NULL)
"""


class CheckFailed(Exception):
    pass


class CheckWarning(Exception):
    """The installation can go live, but its operator should know about this risk."""


def check_database() -> str:
    with connection.cursor() as cursor:
        cursor.execute("SELECT current_setting('server_version_num'), current_setting('fsync')")
        version, fsync = cursor.fetchone()
    major = int(version) // 10_000
    if major < OLDEST_VERSION:
        raise CheckFailed(f"PostgreSQL {major} is too old. Use {OLDEST_VERSION} or later.")
    if fsync != "on":
        raise CheckFailed("fsync is off, so a power failure could lose a confirmed claim.")
    return f"PostgreSQL {major} answers."


def check_pooler() -> str:
    needed = connections_needed(processes=DEFAULT_PROCESSES, workers=1)
    try:
        require_dedicated_sessions()
        require_room_in_any_pooler(needed)
    except ImproperlyConfigured as error:
        raise CheckFailed(str(error)) from None
    return f"No pooler limits ShiftSwap to fewer than {needed} connections."


def check_migrations() -> str:
    if missing := missing_migrations():
        raise CheckFailed(
            f"{len(missing)} not applied. Run `shiftswap serve` or `shiftswap migrate`."
        )
    return "All applied."


def check_backups() -> str:
    status = _wait_for_first_backup()
    if status.is_failing:
        raise CheckFailed(status.summary)
    if trouble := rehearse_backup():
        raise CheckFailed(f"A backup could not be restored here. {trouble}")
    if not status.is_on:
        raise CheckWarning(f"{status.summary} A manual backup could be restored here.")
    if not status.last_good:
        raise CheckFailed(f"{status.summary} A worker makes the first one soon after it starts.")
    return f"{status.summary} It is {status.last_good.file}"


def _wait_for_first_backup() -> BackupStatus:
    """Return the backup status, waiting briefly if a new worker is about to make the first one."""
    for _ in range(FIRST_BACKUP_SECONDS):
        status = backup_status(now := database_now())
        if not status.is_on or status.last_good or status.failure or not live_workers(now):
            break
        time.sleep(1)
    return status


def check_standby() -> str:
    with connection.cursor() as cursor:
        cursor.execute(_STANDBYS)
        has_standby, is_synchronous, knows_timeline = cursor.fetchone()
    if has_standby and not is_synchronous:
        raise CheckWarning(
            "The standby is not synchronous, so a failover can lose confirmed claims. "
            "Set synchronous_standby_names, and leave synchronous_commit on."
        )
    if not knows_timeline:
        raise CheckWarning(
            "This server does not report its timeline, so a failover would go unnoticed."
        )
    return "Each change waits for a standby." if has_standby else "None is connected."


def check_routes() -> str:
    for route in PUBLIC_ROUTES:
        try:
            resolve(route)
        except Resolver404:
            raise CheckFailed(f"The route {route} is missing.") from None
    return f"All {len(PUBLIC_ROUTES)} public routes are in place."


def check_claim() -> str:
    if fault := rehearse_claim():
        raise CheckFailed(fault)
    return "One of two nurses won a test posting and was confirmed. It was all rolled back."


def check_worker() -> str:
    now = database_now()
    if reason := blockage(now):
        raise CheckFailed(reason)
    if parked := parked_jobs():
        raise CheckFailed(
            f"Jobs of another version are parked: {', '.join(sorted(parked))}. "
            "Run the same version, the newest, for every site and worker."
        )
    return f"{live_workers(now).count()} running, and nothing is stuck."


def check_public_url() -> str:
    url = settings.PUBLIC_URL
    callback = url + DUMMY_STATUS_PATH
    # A report about a nonexistent attempt tests the path and the token, and changes nothing.
    fields = {"MessageSid": "SMdoctor", "MessageStatus": "sent"}
    signature = RequestValidator(settings.TWILIO_AUTH_TOKEN).compute_signature(callback, fields)
    try:
        health = requests.get(f"{url}/healthz", timeout=10, allow_redirects=False)
        headers = {"X-Twilio-Signature": signature}
        webhook = requests.post(
            callback, fields, headers=headers, timeout=10, allow_redirects=False
        )
    except requests.RequestException as error:
        raise CheckFailed(f"{url} does not answer ({type(error).__name__}).") from None
    if health.text != "ok\n":
        raise CheckFailed(f"{url}/healthz answered {health.status_code}, not as ShiftSwap does.")
    if settings.TWILIO_AUTH_TOKEN and webhook.status_code != 204:
        raise CheckFailed(
            f"{url} answered {webhook.status_code} to a signed webhook. "
            "Give the site the same SHIFTSWAP_PUBLIC_URL and TWILIO_AUTH_TOKEN as this command."
        )
    if urlsplit(url).scheme != "https" and not settings.TWILIO_API_BASE_URL:
        raise CheckFailed(
            f"{url} is not HTTPS. Set SHIFTSWAP_PUBLIC_URL to the address that phones use."
        )
    return f"{url} answers."


def check_twilio() -> str:
    sender = get_sender()
    if not sender.reaches_phones:
        raise CheckFailed("Twilio is not set up: texts go to the console. See docs/twilio.md.")
    try:
        sender.check_account()
    except SenderUnavailable as error:
        raise CheckFailed(f"{error}.") from None
    return "The credentials are accepted."


def check_sign_on() -> str:
    if not settings.OIDC_ISSUER:
        if is_required():
            raise CheckFailed(
                "It is required, but not set up. Set it up, or run `shiftswap sso_optional`."
            )
        return "It is optional, and not set up."
    try:
        check_provider()
    except ProviderDown as why:
        raise CheckFailed(f"{settings.OIDC_ISSUER} cannot be used. {why}.") from None
    return f"The provider answers. It must allow the redirect URI {callback_url()}"


CHECKS: dict[str, Callable[[], str]] = {
    "Database": check_database,
    "Pooler": check_pooler,
    "Standby": check_standby,
    "Migrations": check_migrations,
    "Backups": check_backups,
    "Routes": check_routes,
    "Claim": check_claim,
    "Worker": check_worker,
    "Public URL": check_public_url,
    "Twilio": check_twilio,
    "Single sign-on": check_sign_on,
}
