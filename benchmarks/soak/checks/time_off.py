"""These checks compare approved time off with the schedule, and with the texts about it."""

from collections import defaultdict
from datetime import date, timedelta

from benchmarks.soak.checks.findings import Findings, Tally, grouped
from benchmarks.soak.checks.history import MOVES_HOURS
from benchmarks.soak.evidence import Evidence, span_of
from benchmarks.soak.staff import ZONE
from benchmarks.soak.turn import Row

WORKDAY_STARTS = timedelta(hours=7)  # Earlier hours belong to the night before.


def approved_days_are_off(evidence: Evidence) -> Findings:
    """Any shift on an approved day off must have been given or approved by a manager since."""
    approvals = {event.request: event for event in evidence.events if event.request}
    approved_claims = {event.trace for event in evidence.events if event.kind == "approved"}
    days_off = {(row.unit_id, row.person_id, row.day) for row in evidence.days_off}
    shifts, events = grouped(evidence.shifts, "holder_id"), _events_by_person(evidence)
    merged = evidence.merged()
    first_seen = {revision.whole_id: revision.at for revision in reversed(evidence.revisions)}
    for request in evidence.requests:
        if request.status != "approved":
            continue
        unit, person, approval = request.unit_id, request.person_id, approvals[request.id]
        records = {person} | {pk for pk, kept in merged.items() if kept == person}
        later = [event for event in events[person] if event.id > approval.id]
        for day in _days(approval):
            if any(_removes(event, day) for event in later):
                continue
            yield Tally("approved days")
            if (unit, person, day) not in days_off:
                yield f"Request {request.id} was approved, and {day} is not on record as time off."
            gains = [event for event in later if _may_give_work(event, day, records)]
            for claim in gains:
                if claim.kind == "claimed" and claim.trace not in approved_claims:
                    yield f"Event {claim.id} is a claim on a day off that nobody approved."
            for shift in shifts[person]:
                is_that_day = (shift.unit_id, shift.workday) == (unit, day)
                is_older = first_seen[shift.whole_id] < approval.at  # Publishing adds no event.
                if is_that_day and is_older and not shift.cancelled_at and not gains:
                    yield f"Request {request.id} was approved, and its nurse kept shift {shift.id}."


def answers_are_texted(evidence: Evidence) -> Findings:
    answers = grouped((text for text in evidence.texts if text.channel == "sms"), "topic")
    has_left = {departure.person for departure in evidence.journal.departures}
    for request in evidence.requests:
        if request.status in {"approved", "declined"} and request.person_id not in has_left:
            texts = answers[f"days off:{request.id}"]
            if not any(f"was {request.status}" in text.body for text in texts):
                yield f"Request {request.id} was {request.status}, and no text says so."
            yield Tally("answers")


def _events_by_person(evidence: Evidence) -> dict[int, list[Row]]:
    events, merged = defaultdict(list), evidence.merged()
    for event in evidence.events:
        for person in {event.person_id, event.giver_id, event.taker_id} - {None}:
            events[merged.get(person, person)].append(event)
    return events


def _days(event: Row) -> list[date]:
    return [
        event.first + timedelta(offset) for offset in range((event.last - event.first).days + 1)
    ]


def _removes(event: Row, day: date) -> bool:
    return event.kind == "leave_removed" and event.first <= day <= event.last


def _may_give_work(event: Row, day: date, records: set[int]) -> bool:
    """`records` are the ids of one person."""
    if event.kind == "traded" and event.giver_id in records:
        starts_at = span_of(*event.in_return).starts_at
    elif event.kind in MOVES_HOURS and event.taker_id in records:
        starts_at = span_of(*event.new_hours).starts_at if event.new_hours else event.starts_at
    else:
        return False
    return (starts_at.astimezone(ZONE) - WORKDAY_STARTS).date() == day
