"""These checks are about what the product owes after a failover."""

from collections import defaultdict

from benchmarks.soak.checks.findings import Findings, Tally
from benchmarks.soak.evidence import Evidence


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
    """Each text that Twilio lists and the database forgot must be on the board, and corrected."""
    owners, on_record = evidence.owners(), {row.sid for row in evidence.forgotten}
    corrected_at = defaultdict(list)
    for text in evidence.texts:
        if text.kind == "correction" and text.channel == "sms":
            corrected_at[owners.get(text.recipient)].append(text.created_at)
    for arrival in evidence.arrived:
        if not (arrival.sid and evidence.may_be_forgotten(arrival)):
            continue
        reader = owners.get(arrival.to)
        if arrival.sid not in on_record:
            yield f"A text that a failover forgot never went on the board: {arrival.body}"
        elif not any(at > arrival.at for at in corrected_at[reader]):
            yield f"A text that a failover forgot was never corrected: {arrival.body}"
        yield Tally("forgotten texts")
