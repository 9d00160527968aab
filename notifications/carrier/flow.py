"""This module reports whether texts are getting out.

It reads only the tables, so it works even when no worker is running.
"""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import requests
from django.conf import settings
from django.db import connection

from notifications.carrier.pacing import time_for_a_segment
from notifications.carrier.polling import ESSENTIAL_SECOND_TRY_AFTER
from notifications.database import database_now
from notifications.queue.parking import PARKED
from notifications.queue.presence import PRESUMED_DEAD_AFTER
from notifications.queue.timers import TIMER_LANES, chore
from notifications.terms import SMS, Progress

log = logging.getLogger(__name__)

# An open board polls at least once a minute, so this raises the alarm within two minutes.
STUCK_AFTER = timedelta(seconds=45)
FAILURES_BEFORE_ALARM = 5
# The chore that gives a text its second try runs within this time.
SECOND_TRY_LEEWAY = timedelta(seconds=30)
LONG_LINE = timedelta(seconds=5)

# A text that is past due counts as overdue, unless it is in a line that is moving.
OVERDUE = """due_at < %(long_ago)s AND NOT (
    in_line AND channel IN (SELECT channel FROM notifications_pace WHERE free_at > %(long_ago)s)
)"""

# This is one statement because every open board and every health check runs it.
_FLOW = f"""
SELECT
    (SELECT bool_or(disk_is_full) FROM notifications_worker WHERE seen_at > %(alive_since)s)
        AS disk_is_full,
    hold.reason AS failure, hold.in_force, hold.is_outage, hold.since < %(long_ago)s AS has_lasted,
    (SELECT count(DISTINCT recipient) FROM notifications_message WHERE id = ANY(hold.message_ids))
        AS failing_phones,
    (
        SELECT CASE WHEN tries > 0 THEN reason ELSE '' END FROM notifications_message
        WHERE channel = %(channel)s AND status IN ('queued', 'sending') AND (
            importance <> 'routine' AND NOT bulk AND created_at < %(long_ago)s
            OR {OVERDUE}
        ) ORDER BY created_at LIMIT 1
    ) AS stuck_for,
    EXISTS (
        SELECT FROM pgqueuer WHERE entrypoint = ANY(%(timer_lanes)s) AND status = 'queued'
            AND execute_after < %(long_ago)s
    ) AS timer_is_overdue,
    EXISTS (
        SELECT FROM pgqueuer WHERE attempts >= {FAILURES_BEFORE_ALARM} AND status <> '{PARKED}'
    ) AS job_keeps_failing,
    line.*, doubt.*
FROM (
    SELECT count(*) AS in_line, coalesce(sum(segments), 0) AS segments FROM notifications_message
    WHERE channel = %(channel)s AND status = 'queued' AND in_line AND due_at <= %(now)s
) line, (
    SELECT count(*) AS in_doubt, max(since) AS in_doubt_since FROM (
        SELECT max(updated_at) AS since
        FROM notifications_message text JOIN notifications_attempt attempt ON message_id = text.id
        WHERE scope = %(scope)s AND channel = %(channel)s AND importance = 'essential'
            AND text.status = 'unknown' AND NOT superseded AND NOT handled
            AND expires_at > %(now)s AND attempt.status = {Progress.UNKNOWN}
        GROUP BY text.id HAVING count(*) = 1 AND max(updated_at) > %(doubt_began)s
    ) waiting
) doubt
LEFT JOIN notifications_hold hold ON hold.channel = %(channel)s
"""


@dataclass(frozen=True)
class Line:
    """The line is the texts, from every unit, that are only waiting for their turn."""

    count: int
    takes: timedelta

    @property
    def is_long(self) -> bool:
        return self.takes >= LONG_LINE


@dataclass(frozen=True)
class Doubt:
    """This counts a unit's essential texts that had no clear answer and await a second try."""

    count: int
    lasts: timedelta  # until the last of them has been tried again


@dataclass(frozen=True)
class Flow:
    blockage: str  # why texts are not getting out, or empty if they are
    refusal: str  # why the latest text was refused, if the cause may not be that phone alone
    doubt: Doubt | None
    line: Line


def flow_at(now: datetime, *, scope: str = "") -> Flow:
    """Return what the board's banner shows. Texts in doubt are counted only within `scope`."""
    parameters: dict[str, Any] = {
        "now": now,
        "scope": scope,
        "channel": SMS,
        "long_ago": now - STUCK_AFTER,
        "alive_since": now - PRESUMED_DEAD_AFTER,
        "doubt_began": now - ESSENTIAL_SECOND_TRY_AFTER - SECOND_TRY_LEEWAY,
        "timer_lanes": [lane.value for lane in TIMER_LANES],
    }
    with connection.cursor() as cursor:
        cursor.execute(_FLOW, parameters)
        columns = [column.name for column in cursor.description]
        facts = dict(zip(columns, cursor.fetchone(), strict=True))
    doubt = None
    if since := facts["in_doubt_since"]:
        doubt = Doubt(
            facts["in_doubt"], max(since + ESSENTIAL_SECOND_TRY_AFTER - now, SECOND_TRY_LEEWAY)
        )
    return Flow(
        blockage=_why_blocked(facts),
        refusal=facts["failure"] if facts["failing_phones"] and not facts["is_outage"] else "",
        doubt=doubt,
        line=Line(facts["in_line"], facts["segments"] * time_for_a_segment(SMS)),
    )


def blockage(now: datetime) -> str:
    """Return a sentence that says why texts are blocked, or an empty string if they are not."""
    return flow_at(now).blockage


def _why_blocked(facts: dict[str, Any]) -> str:
    failure = facts["failure"]
    if facts["disk_is_full"] is None:
        return (
            "The program that sends texts is not running, so no texts or reminders are going out."
        )
    if facts["disk_is_full"]:
        return "The database's disk is full, so changes may not be saved."
    if facts["in_force"]:
        return f"Texts are on hold. {failure}."
    if facts["stuck_for"] is not None:
        reason = facts["stuck_for"] or failure or "The program that sends texts is behind"
        return f"Texts are waiting to go out. {reason}."
    if failure and (facts["has_lasted"] if facts["is_outage"] else facts["failing_phones"] > 1):
        return f"Texts may not be going out. {failure}."
    if facts["timer_is_overdue"]:
        return "Reminders and deadlines are running late."
    if facts["job_keeps_failing"]:
        return "A background job keeps failing. The server's log says why."
    return ""


@chore("ping_heartbeat", every=timedelta(seconds=20))
def ping_heartbeat() -> None:
    """Ping an outside monitor while texts are getting out. It pages someone if the pings stop."""
    if not settings.HEARTBEAT_URL or blockage(database_now()):
        return
    try:
        requests.get(settings.HEARTBEAT_URL, timeout=10).raise_for_status()
    except requests.RequestException as error:
        log.warning("heartbeat ping failed", extra={"why": type(error).__name__})
