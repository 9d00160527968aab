"""These checks are about what the product owes after a failover."""

from collections import defaultdict

from benchmarks.soak.carrier import LISTED_FOR
from benchmarks.soak.checks.findings import Findings, Tally
from benchmarks.soak.evidence import Arrival, Evidence


def each_failover_is_noticed(evidence: Evidence) -> Findings:
    noticed, happened = len(evidence.failovers), len(evidence.journal.failovers)
    if noticed != happened:
        yield f"The database failed over {happened} times, and the product noticed {noticed}."
    yield Tally("failovers", happened)


def no_number_is_reused(evidence: Evidence) -> Findings:
    in_use = {
        "claims_posting": {posting.number for posting in evidence.postings},
        "claims_trade": {trade.id for trade in evidence.trades},
        "roster_shift": {shift.id for shift in evidence.shifts},
        "hospital_revision": {revision.id for revision in evidence.revisions},
    }
    for failover in evidence.journal.failovers:
        for table, lost in failover.lost_numbers.items():
            for number in in_use[table].intersection(lost):
                yield f"Number {number} in {table} was lost in a failover, and then used again."
            yield Tally("failovers that lost numbers in a table", bool(lost))


def forgotten_texts_are_corrected(evidence: Evidence) -> Findings:
    """Each text that Twilio lists and the database forgot must be on the board, and corrected.

    A text is not forgotten if the outbox is still waiting to hear about those very words.
    """
    owners, on_record = evidence.owners(), {row.sid for row in evidence.forgotten}
    corrected_at, unanswered = defaultdict(list), set()
    for text in evidence.texts:
        if text.status == "unknown":
            unanswered.add((owners.get(text.recipient), text.body))
        if text.kind == "correction" and text.channel == "sms":
            corrected_at[owners.get(text.recipient)].append(text.created_at)
    for arrival in evidence.arrived:
        if not (arrival.sid and evidence.may_be_forgotten(arrival)):
            continue
        if arrival.counted_as or (owners.get(arrival.to), arrival.body) in unanswered:
            yield Tally("sent again with no clear answer")
            continue
        reader = owners.get(arrival.to)
        if arrival.sid not in on_record and _left_while_listed(evidence, reader, arrival):
            continue
        if arrival.sid not in on_record:
            yield f"A text that a failover forgot never went on the board: {arrival.body}"
        elif not any(at > arrival.at for at in corrected_at[reader]):
            yield f"A text that a failover forgot was never corrected: {arrival.body}"
        yield Tally("forgotten texts")


def _left_while_listed(evidence: Evidence, reader: int, arrival: Arrival) -> bool:
    """Someone who has left gets no texts, and the stand-in may stop listing theirs meanwhile."""
    return any(
        departure.person == reader
        and arrival.at.timestamp() < departure.began < (arrival.at + LISTED_FOR).timestamp()
        for departure in evidence.journal.departures
    )
