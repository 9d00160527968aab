"""Everything that the checks go by, gathered from outside once the workers have stopped."""

import csv
import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from icalendar import Calendar

from benchmarks.soak.actions import programs
from benchmarks.soak.journal import Journal
from benchmarks.soak.staff import SCHEDULER
from claims.staff.formats.local_time import Span
from tests.faults.storm import attempt_id

TABLES = {
    "shifts": """SELECT id, unit_id, holder_id, starts_at, ends_at, cancelled_at,
        coalesce(piece_of, id) AS whole_id FROM roster_shift""",
    "postings": """SELECT number, posting.unit_id, shift_id, giver_id, role_id, posting.starts_at,
        posting.ends_at, status, opening, offered_to, closes_at, phase_ends_at
        FROM claims_posting posting JOIN roster_shift shift ON shift.id = shift_id""",
    "claims": "SELECT id, posting_id, taker_id, status, by_bid FROM claims_claim ORDER BY id",
    "hands": "SELECT id, posting_id, status FROM claims_hand",
    "offers": "SELECT posting_id, message_id FROM claims_offer",
    "record": "SELECT posting_id, what, person_id FROM claims_recordline",
    "events": """SELECT id, kind, trace, giver_id, taker_id, starts_at, ends_at, shift_id,
        other_shift_ids, facts -> 'in_return' AS in_return FROM staff_event ORDER BY id""",
    "revisions": "SELECT whole_id, at, pieces FROM hospital_revision ORDER BY id",
    "texts": """SELECT id, key, recipient, body, kind, topic, importance, status, reason, trace,
        superseded, handled, in_outage, due_at FROM notifications_message ORDER BY id""",
    "call_offs": """SELECT number, person_id, shift_id, status, made_at, closed_by_id
        FROM claims_calloff""",
    "readers": "SELECT message_id, person_id FROM staff_messages_reader",
    "replies": "SELECT sid FROM notifications_reply",
    "jobs": """SELECT headers ->> 'job' AS name, headers -> 'arguments' AS arguments,
        status::text, execute_after FROM pgqueuer""",
}


class Shift(NamedTuple):
    id: int
    unit: int
    holder: int | None
    hours: Span


class Arrival(NamedTuple):
    """A text that reached a phone."""

    to: str
    body: str
    at: datetime
    text_id: int | None = None
    left_a_sign: bool = True  # in Twilio's list, or by a callback


@dataclass
class Evidence:
    now: datetime
    units: dict
    people: dict
    journal: Journal = field(default_factory=Journal)

    # Over HTTP
    before: list = field(default_factory=list)  # the export, before the first action
    schedule: list = field(default_factory=list)  # the export, after the last
    copies: dict = field(default_factory=dict)  # of the schedule, by where each came from
    my_shifts: dict = field(default_factory=dict)  # the ids on each person's page
    calendars: dict = field(default_factory=dict)  # the hours in each person's
    listed_postings: set = field(default_factory=set)
    on_boards: set = field(default_factory=set)  # the ids of the texts to follow up

    # From the stand-in
    arrived: list = field(default_factory=list)
    arrived_before: int = 0  # how many of those told of the first roster
    replies_sent: list = field(default_factory=list)

    # From TABLES
    shifts: list = field(default_factory=list)
    postings: list = field(default_factory=list)
    claims: list = field(default_factory=list)
    hands: list = field(default_factory=list)
    offers: list = field(default_factory=list)
    record: list = field(default_factory=list)
    events: list = field(default_factory=list)
    revisions: list = field(default_factory=list)
    texts: list = field(default_factory=list)
    call_offs: list = field(default_factory=list)
    readers: list = field(default_factory=list)
    replies: list = field(default_factory=list)
    jobs: list = field(default_factory=list)


def begin(turn):
    staff, sent = turn.staff, turn.deployment.twilio.sent
    return Evidence(
        datetime.now(UTC),
        staff.units,
        staff.people,
        turn.journal,
        before=list(_export(turn)),
        arrived_before=len(sent),
    )


def complete(evidence, turn, *, heard_of):
    """`heard_of` is the SIDs about which a callback got through."""
    evidence.now = datetime.now(UTC)
    for name, sql in TABLES.items():
        setattr(evidence, name, turn.deployment.rows(sql))
    _ask_twilio(evidence, turn.deployment, heard_of)
    evidence.schedule, evidence.copies = list(_export(turn)), defaultdict(list)
    for unit in evidence.units:
        _ask_the_api(evidence, turn, unit)
        board = turn.get(turn.staff.supervisor, f"/units/{unit}/board/").text
        evidence.on_boards |= set(map(int, re.findall(r'id="text-(\d+)"', board)))
    for person in evidence.people.values():
        evidence.my_shifts[person.id] = _coming_up(turn.get(person, "/mine/").text)
        evidence.calendars[person.id] = _confirmed(turn.get(None, person.calendar).text)


def _export(turn):
    ids = {one.name: one.id for one in turn.people.values()} | {"": None}
    for unit in turn.staff.units:
        [scheduler] = turn.staff.of(unit, SCHEDULER)
        export = turn.get(scheduler, f"/units/{unit}/roster.csv").text
        for pk, name, _, start, end, _ in list(csv.reader(export.splitlines()))[1:]:
            yield Shift(int(pk), unit, ids[name], span_of(start, end))


def _ask_the_api(evidence, turn, unit):
    read = partial(programs.read, turn)
    for source, items in {
        "the API": _every_page(read, f"units/{unit}/shifts"),
        "the change feed": turn.memory.followers[unit].catch_up(unit, read),
    }.items():
        evidence.copies[source] += [
            Shift(one["id"], unit, one["person_id"], span_of(one["start"], one["end"]))
            for one in items
        ]
    evidence.listed_postings |= {
        one["number"] for one in _every_page(read, f"units/{unit}/postings")
    }


def _every_page(read, path):
    after = ""
    while after is not None:
        page = read(f"{path}?after={after}")
        yield from page["items"]
        after = page["next"]


def _ask_twilio(evidence, deployment, heard_of):
    twilio = deployment.twilio
    text_of = dict(deployment.rows("SELECT id::text, message_id FROM notifications_attempt"))
    evidence.arrived = [
        Arrival(
            sms.to,
            sms.body,
            sms.at,
            text_of.get(attempt_id(sms)),
            sms.listed or sms.sid in heard_of,
        )
        for sms in twilio.sent
        if sms.status != "failed"
    ]
    evidence.replies_sent = [sms.sid for sms in twilio.messages if sms.direction == "inbound"]


def _coming_up(page):
    cards = re.findall(r'class="card mine">\s*<a class="card-head" href="/shifts/(\d+)/"', page)
    return set(map(int, cards))


def _confirmed(calendar):
    return {
        Span(one.start.astimezone(UTC), one.end.astimezone(UTC))
        for one in Calendar.from_ical(calendar).events
        if one["status"] == "CONFIRMED"
    }


def span_of(start, end):
    return Span(*(datetime.fromisoformat(one).astimezone(UTC) for one in (start, end)))
