"""The promises about call-offs (P17), and that a message has one text for each reader."""

from collections import Counter
from datetime import timedelta

from benchmarks.soak.checks.findings import Tally, grouped
from benchmarks.soak.checks.workers import OVERDUE

ANSWER_WITHIN = timedelta(minutes=10)


def call_offs_are_answered(evidence):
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
            yield f"Call-off {call_off.number} waits, and nothing will follow it up."


def only_accepted_call_offs_are_said_to_be(evidence):
    accepted = {
        evidence.people[call_off.person_id].phone
        for call_off in evidence.call_offs
        if call_off.status == "accepted"
    }
    for sms in evidence.arrived:
        if "accepted your call-off" in sms.body:
            if sms.to not in accepted:
                yield f"Text {sms.text_id} accepts a call-off that was not accepted: {sms.body}"
            yield Tally("acceptances")


def each_reader_has_one_text(evidence):
    queued = Counter(
        (text.topic, text.recipient) for text in evidence.texts if "/first/" in text.key
    )
    for reader in evidence.readers:
        count = queued[f"message:{reader.message_id}", evidence.people[reader.person_id].phone]
        if count != 1:
            yield f"Message {reader.message_id} has {count} texts for person {reader.person_id}."
    yield Tally("readers of messages", len(evidence.readers))
