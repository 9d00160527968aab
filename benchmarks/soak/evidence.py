"""This module gathers everything that the checks go by, from outside, once the workers stop."""

import csv
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import Any, NamedTuple

from icalendar import Calendar

from benchmarks.soak.actions import programs
from benchmarks.soak.deployment import Deployment
from benchmarks.soak.devices import Browser
from benchmarks.soak.journal import Journal
from benchmarks.soak.reading import FLOOR
from benchmarks.soak.staff import ZONE, Person
from benchmarks.soak.turn import Row, Turn
from claims.staff.formats.local_time import Span
from notifications.terms import Progress
from tests.faults.storm import attempt_id

TABLES = {
    "shifts": """SELECT shift.id, shift.unit_id, holder_id, starts_at, ends_at, cancelled_at, kind,
        role.name AS role, workday, coalesce(piece_of, shift.id) AS whole_id
        FROM roster_shift shift JOIN staff_role role ON role.id = role_id""",
    "postings": """SELECT number, posting.unit_id, shift_id, giver_id, role_id, posting.starts_at,
        posting.ends_at, status, opening, offered_to, closes_at, phase_ends_at
        FROM claims_posting posting JOIN roster_shift shift ON shift.id = shift_id""",
    "claims": """SELECT id, posting_id, taker_id, status, by_bid, starts_at, ends_at
        FROM claims_claim ORDER BY id""",
    "trades": "SELECT id FROM claims_trade",
    "bids": "SELECT id, posting_id, status FROM claims_hand",
    "offers": "SELECT posting_id, message_id FROM claims_offer",
    "record": "SELECT posting_id, what, person_id FROM claims_recordline",
    "events": """SELECT id, unit_id, at, kind, trace, person_id, giver_id, taker_id, starts_at,
        ends_at, shift_id, other_shift_ids, change, undoes, facts -> 'in_return' AS in_return,
        facts ? 'cancelled' AS cancels, facts -> 'new_hours' AS new_hours,
        facts ? 'new_role' AS corrects_role,
        coalesce(facts -> 'before' ? 'is_new', false) AS adds,
        (facts #>> '{before,request}')::bigint AS request,
        (facts ->> 'first')::date AS first, (facts ->> 'last')::date AS last
        FROM staff_event ORDER BY id""",
    "revisions": """SELECT id, unit_id, whole_id, version, at, pieces
        FROM hospital_revision ORDER BY id""",
    "texts": """SELECT id, key, channel, recipient, body, kind, topic, importance, status, reason,
        trace, superseded, handled, in_outage, fallback_phone, created_at, due_at
        FROM notifications_message ORDER BY id""",
    "call_offs": """SELECT number, person_id, shift_id, status, made_at, closed_by_id
        FROM claims_calloff""",
    "readers": """SELECT message_id, person_id, sent_at FROM staff_messages_reader
        JOIN staff_messages_staffmessage message ON message.id = message_id""",
    "replies": "SELECT sid FROM notifications_reply",
    "jobs": """SELECT headers ->> 'job' AS name, headers -> 'arguments' AS arguments,
        status::text, execute_after FROM pgqueuer""",
    "records": "SELECT id, is_active, merged_into_id FROM staff_person",
    "requests": "SELECT id, unit_id, person_id, first, last, status FROM roster_daysoff",
    "days_off": "SELECT unit_id, person_id, day FROM roster_leave",
    "signups": "SELECT id, unit_id, first, last, published_at FROM roster_signup",
    "picks": """SELECT signup_id, person_id, role.name AS role, day, starts_at, ends_at, is_moved,
        spots_id, picked FROM roster_pick JOIN roster_spots spots ON spots.id = spots_id
        JOIN staff_role role ON role.id = role_id""",
    "failovers": "SELECT at FROM notifications_failover",
    "forgotten": "SELECT sid FROM claims_forgottentext",
}
ATTEMPTS = "SELECT id::text, message_id, sid FROM notifications_attempt"
# These are the attempts that were not refused. A push that fell back to a text has its former
# address at the end of its key.
PUSH_ATTEMPTS = f"""
SELECT message_id, attempt.status, started_at, CASE WHEN channel = 'push' THEN body END AS body,
  CASE WHEN channel = 'push' THEN recipient ELSE substring(key FROM 'push:[0-9]+$') END AS address
FROM notifications_attempt attempt JOIN notifications_message text ON text.id = message_id
WHERE sid IS NULL AND attempt.status <> {Progress.FAILED}
  AND (channel = 'push' OR key ~ '/push:[0-9]+$')
ORDER BY started_at
"""
LONGEST_CALL = timedelta(seconds=30)
DAYS_COUNTED = 14  # on each unit's day pages


class Shift(NamedTuple):
    id: int
    unit: int
    holder: int | None
    hours: Span
    kind: str = FLOOR


class Arrival(NamedTuple):
    """A text reached a phone, or a push reached a browser."""

    to: str
    body: str
    at: datetime
    text_id: int | None = None  # None if the outbox has no record of sending it
    left_a_sign: bool = True  # in Twilio's list, or by a callback
    sid: str | None = None  # only if Twilio lists it
    # After a failover, a text is sent again. If that gets no clear answer, the product looks for
    # its words in Twilio's list, and may find the first copy. This is then that text's id.
    counted_as: int | None = None

    @property
    def is_push(self) -> bool:
        return self.to.startswith("push:")


class Count(NamedTuple):
    """A page or the API said that at least this many work all through some hours."""

    source: str
    unit: int
    role: str
    hours: Span
    scheduled: int


@dataclass
class Evidence:
    now: datetime
    units: dict[int, str]
    people: dict[int, Person]
    journal: Journal = field(default_factory=Journal)
    needs: dict[tuple[str, int], int] = field(default_factory=dict)  # by role and starting hour

    # These come over HTTP.
    before: list[Shift] = field(default_factory=list)  # the export, before the first action
    schedule: list[Shift] = field(default_factory=list)  # the export, after the last
    copies: dict[str, list[Shift]] = field(default_factory=dict)  # by where each came from
    my_shifts: dict[int, set[int]] = field(default_factory=dict)  # the ids on each person's page
    calendars: dict[int, set[Span]] = field(default_factory=dict)
    listed_postings: set[int] = field(default_factory=set)
    on_boards: set[int] = field(default_factory=set)  # the ids of the texts to follow up
    counts: list[Count] = field(default_factory=list)

    # These come from the stand-ins.
    arrived: list[Arrival] = field(default_factory=list)  # in order
    arrived_before: int = 0  # how many of those were about the first schedule
    replies_sent: list[str] = field(default_factory=list)
    browsers: list[Browser] = field(default_factory=list)

    # These come from TABLES.
    shifts: list[Row] = field(default_factory=list)
    postings: list[Row] = field(default_factory=list)
    claims: list[Row] = field(default_factory=list)
    trades: list[Row] = field(default_factory=list)
    bids: list[Row] = field(default_factory=list)
    offers: list[Row] = field(default_factory=list)
    record: list[Row] = field(default_factory=list)
    events: list[Row] = field(default_factory=list)
    revisions: list[Row] = field(default_factory=list)
    texts: list[Row] = field(default_factory=list)
    call_offs: list[Row] = field(default_factory=list)
    readers: list[Row] = field(default_factory=list)
    replies: list[Row] = field(default_factory=list)
    jobs: list[Row] = field(default_factory=list)
    records: list[Row] = field(default_factory=list)
    requests: list[Row] = field(default_factory=list)
    days_off: list[Row] = field(default_factory=list)
    signups: list[Row] = field(default_factory=list)
    picks: list[Row] = field(default_factory=list)
    failovers: list[Row] = field(default_factory=list)
    forgotten: list[Row] = field(default_factory=list)

    def owners(self) -> dict[str, int]:
        """Return the id of the person at each phone or browser, past or present."""
        return (
            {person.phone: person.id for person in self.people.values() if person.phone}
            | {phone: old.person for phone, old in self.journal.old_phones.items()}
            | {browser.address: browser.owner for browser in self.browsers}
        )

    def merged(self) -> dict[int, int]:
        """Map the id of each record that was merged away to the id of the one that was kept."""
        return {row.id: row.merged_into_id for row in self.records if row.merged_into_id}

    def may_be_forgotten(self, arrival: Arrival) -> bool:
        """Return whether a failover can have lost the record of sending this."""
        at = arrival.at.timestamp()
        since = at - LONGEST_CALL.total_seconds()
        return arrival.text_id is None and self.journal.may_be_lost(since, at)


def begin(turn: Turn) -> Evidence:
    staff = turn.staff
    return Evidence(
        datetime.now(UTC),
        staff.units,
        staff.people,
        turn.journal,
        staff.needs,
        before=list(_export(turn)),
        arrived_before=len(turn.deployment.twilio.outbound),
    )


def complete(evidence: Evidence, turn: Turn, *, heard_of: set[str]) -> None:
    """Add everything else. `heard_of` has the SIDs about which a callback got through."""
    evidence.now, evidence.people = datetime.now(UTC), turn.staff.people
    deployment = turn.deployment
    for name, sql in TABLES.items():
        setattr(evidence, name, deployment.rows(sql))
    evidence.browsers = deployment.browsers.everyone
    arrivals = [*_texts(deployment, heard_of), *_pushes(deployment)]
    evidence.arrived = sorted(arrivals, key=lambda arrival: arrival.at)
    evidence.replies_sent = [sms.sid for sms in deployment.twilio.inbound]
    evidence.schedule, evidence.copies = list(_export(turn)), defaultdict(list)
    for unit in evidence.units:
        _ask_the_api(evidence, turn, unit)
        evidence.counts += _counts_on_day_pages(turn, unit)
        board = turn.get(turn.staff.supervisor, f"/units/{unit}/board/").text
        evidence.on_boards |= set(map(int, re.findall(r'id="text-(\d+)"', board)))
    for person in evidence.people.values():
        if person.session:
            evidence.my_shifts[person.id] = _coming_up(turn.get(person, "/mine/").text)
            evidence.calendars[person.id] = _confirmed(turn.get(None, person.calendar).text)


def _export(turn: Turn) -> Iterator[Shift]:
    ids = {person.name: person.id for person in turn.staff.people.values()} | {"": None}
    for unit in turn.staff.units:
        export = turn.get(turn.staff.administrator, f"/units/{unit}/roster.csv").text
        for pk, name, _, start, end, kind in list(csv.reader(export.splitlines()))[1:]:
            yield Shift(int(pk), unit, ids[name], span_of(start, end), kind)


def _ask_the_api(evidence: Evidence, turn: Turn, unit: int) -> None:
    read, follower = partial(programs.read, turn), turn.memory.followers[unit]
    follower.catch_up(unit, read)
    for source, items in {
        "the API": _every_page(read, f"units/{unit}/shifts?"),
        "the change feed": [piece for pieces in follower.shifts.values() for piece in pieces],
    }.items():
        evidence.copies[source] += [
            Shift(item["id"], unit, item["person_id"], _hours_of(item), item["kind"])
            for item in items
        ]
    postings = _every_page(read, f"units/{unit}/postings?")
    evidence.listed_postings |= {posting["number"] for posting in postings}
    last_day = max(shift.workday for shift in evidence.shifts)
    evidence.counts += [
        Count("The API", unit, item["role"], _hours_of(item), item["scheduled"])
        for item in _every_page(read, f"units/{unit}/coverage?to={last_day}&")
    ]


def _every_page(read: Callable[[str], Any], path: str) -> Iterator[dict[str, Any]]:
    after = ""
    while after is not None:
        page = read(f"{path}after={after}")
        yield from page["items"]
        after = page["next"]


def _counts_on_day_pages(turn: Turn, unit: int) -> Iterator[Count]:
    for offset in range(1, 1 + DAYS_COUNTED):
        day = datetime.now(ZONE).date() + timedelta(days=offset)
        page = turn.get(turn.staff.supervisor, f"/units/{unit}/days/{day}/").text
        for crew in page.split('<h2 class="day">')[1:]:
            if hours := _crew_hours(day, crew.partition(" ")[0]):
                for role, count in re.findall(r'<h3>(\w+) <span class="chip[^>]*>(\d+) of', crew):
                    yield Count("A day's page", unit, role, hours, int(count))


def _crew_hours(day: date, part: str) -> Span | None:
    if not (hour := {"Day": 7, "Night": 19}.get(part)):
        return None
    start = datetime(day.year, day.month, day.day, hour, tzinfo=ZONE)
    return Span(start.astimezone(UTC), (start + timedelta(hours=12)).astimezone(UTC))


def _texts(deployment: Deployment, heard_of: set[str]) -> Iterator[Arrival]:
    attempts = deployment.rows(ATTEMPTS)
    text_of = {attempt.id: attempt.message_id for attempt in attempts}
    text_with_sid = {attempt.sid: attempt.message_id for attempt in attempts}
    for sms in deployment.twilio.outbound:
        if sms.status != "failed":
            text_id, left_a_sign = text_of.get(attempt_id(sms)), sms.listed or sms.sid in heard_of
            sid = sms.sid if sms.listed else None
            counted_as = None if text_id else text_with_sid.get(sms.sid)
            yield Arrival(sms.to, sms.body, sms.at, text_id, left_a_sign, sid, counted_as)


def _pushes(deployment: Deployment) -> Iterator[Arrival]:
    """A push carries no id, so match each to the last attempt to send those words there."""
    attempts = defaultdict(list)
    for attempt in deployment.rows(PUSH_ATTEMPTS):
        attempts[attempt.address].append(attempt)
    for browser in deployment.browsers.everyone:
        unmatched = attempts[browser.address]
        for push in browser.shown:
            matches = [
                attempt
                for attempt in unmatched
                if push.at - LONGEST_CALL <= attempt.started_at <= push.at
                and (attempt.body is None or attempt.body.split("\n")[:-1] == list(push[1:]))
            ]
            arrival = Arrival(browser.address, f"{push.title}: {push.body}", push.at)
            if matches:
                attempt = max(matches, key=lambda match: (bool(match.body), match.started_at))
                unmatched.remove(attempt)
                is_clear = attempt.status != Progress.UNKNOWN
                arrival = arrival._replace(text_id=attempt.message_id, left_a_sign=is_clear)
            yield arrival


def _coming_up(page: str) -> set[int]:
    cards = re.findall(r'class="card mine">\s*<a class="card-head" href="/shifts/(\d+)/"', page)
    return set(map(int, cards))


def _confirmed(calendar: str) -> set[Span]:
    return {
        Span(entry.start.astimezone(UTC), entry.end.astimezone(UTC))
        for entry in Calendar.from_ical(calendar).events
        if entry["status"] == "CONFIRMED"
    }


def _hours_of(item: dict[str, Any]) -> Span:
    return span_of(item["start"], item["end"])


def span_of(start: str, end: str) -> Span:
    return Span(*(datetime.fromisoformat(moment).astimezone(UTC) for moment in (start, end)))
