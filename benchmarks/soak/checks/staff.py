"""These checks are about people who left, changed their number, or had two records merged."""

from benchmarks.soak.checks.findings import Findings, Tally, grouped
from benchmarks.soak.checks.history import MOVES_HOURS
from benchmarks.soak.evidence import Evidence

# A worker may already be sending a text when its reader leaves, or changes their number.
IN_FLIGHT_SECONDS = 10


def leavers_have_no_future_hours(evidence: Evidence) -> Findings:
    left_at, merged = {}, evidence.merged()
    for event in evidence.events:
        if event.kind == "member_left":
            left_at.setdefault(event.person_id, event.at)
            yield Tally("departures from a unit")
        elif event.kind == "member_returned":
            left_at.pop(event.person_id)
        elif event.kind in MOVES_HOURS and event.taker_id in left_at.keys() - {event.giver_id}:
            yield f"Event {event.id} gave hours to person {event.taker_id}, who had left."
    for shift in evidence.schedule:
        if shift.holder in left_at and shift.hours.starts_at > left_at[shift.holder]:
            yield f"Person {shift.holder} has left, and still has shift {shift.id}."
        if shift.holder in merged:
            yield f"Record {shift.holder} was merged into another, and still has shift {shift.id}."
    yield Tally("merges", len(merged))


def nothing_goes_to_a_former_address(evidence: Evidence) -> Findings:
    """A former address is an old phone number, or any address of someone who is off the staff."""
    owners, journal = evidence.owners(), evidence.journal
    departures = grouped(journal.departures, "person")
    for arrival in evidence.arrived:
        sent_after = arrival.at.timestamp() - IN_FLIGHT_SECONDS
        if arrival.to not in owners:
            yield f"Text {arrival.text_id} went to an address that was never anyone's."
        if (old := journal.old_phones.get(arrival.to)) and sent_after > old.replaced_at:
            yield f"Text {arrival.text_id} went to an old number: {arrival.body}"
        for departure in departures[owners.get(arrival.to)]:
            if departure.began < sent_after and arrival.at.timestamp() < departure.ended:
                yield f"Text {arrival.text_id} reached someone who had left: {arrival.body}"
    yield Tally("old numbers", len(journal.old_phones))
