"""These checks are about call-offs (P17), and that a message has one text for each reader."""

from collections import Counter
from datetime import timedelta

from benchmarks.soak.checks.findings import Findings, Tally, grouped
from benchmarks.soak.checks.history import who_was_away
from benchmarks.soak.checks.workers import OVERDUE
from benchmarks.soak.evidence import Evidence

ANSWER_WITHIN = timedelta(minutes=10)


def call_offs_are_answered(evidence: Evidence) -> Findings:
    holders = {shift.id: shift.holder for shift in evidence.schedule}
    watched = {job.arguments["number"] for job in grouped(evidence.jobs, "name")["watch_call_off"]}
    texts = {(text.topic, text.kind) for text in evidence.texts}
    for call_off in evidence.call_offs:
        yield Tally(f"call-offs {call_off.status}")
        if call_off.status == "accepted" and call_off.closed_by_id in {None, call_off.person_id}:
            yield f"Call-off {call_off.number} was accepted by nobody else."
        is_waiting = (
            call_off.status == "waiting" and holders.get(call_off.shift_id) == call_off.person_id
        )
        if not is_waiting:
            continue
        if (f"call-off:{call_off.number}", "call-off unanswered") in texts:
            yield Tally("told to phone")
        elif evidence.now > call_off.made_at + ANSWER_WITHIN + OVERDUE:
            yield f"Call-off {call_off.number} had no answer, and its nurse was not told to phone."
        elif call_off.number not in watched:
            yield f"Call-off {call_off.number} is waiting, and nothing will follow it up."


def only_accepted_call_offs_are_said_to_be(evidence: Evidence) -> Findings:
    owners = evidence.owners()
    accepted = {row.person_id for row in evidence.call_offs if row.status == "accepted"}
    for arrival in evidence.arrived:
        if "accepted your call-off" in arrival.body and not evidence.may_be_forgotten(arrival):
            if owners.get(arrival.to) not in accepted:
                yield f"Text {arrival.text_id} accepts a call-off that was not: {arrival.body}"
            yield Tally("acceptances")


def each_reader_has_one_text(evidence: Evidence) -> Findings:
    """A message's readers can include someone who has left but is finishing a shift."""
    owners, was_away = evidence.owners(), who_was_away(evidence)
    queued = Counter(
        (text.topic, owners.get(text.recipient))
        for text in evidence.texts
        if "/first/" in text.key and text.channel == "sms"
    )
    for reader in evidence.readers:
        count = queued[f"message:{reader.message_id}", reader.person_id]
        if count != (0 if was_away(reader.person_id, reader.sent_at) else 1):
            yield f"Message {reader.message_id} has {count} texts for person {reader.person_id}."
    yield Tally("readers of messages", len(evidence.readers))
