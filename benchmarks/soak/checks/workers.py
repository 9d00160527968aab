"""These checks are about the promises that the workers keep: P6, P7, and the timers of P4."""

from collections import defaultdict
from datetime import timedelta

from benchmarks.soak.checks.findings import Findings, Limit, Tally, grouped
from benchmarks.soak.evidence import Evidence

OVERDUE = timedelta(seconds=45)  # as in the product's own alarm


def no_text_vanishes(evidence: Evidence) -> Findings:
    arrived = grouped(evidence.arrived, "text_id")
    arrived_before_a_failover = {arrival.counted_as for arrival in evidence.arrived}
    flagged_phones = {text.recipient for text in evidence.texts if text.id in evidence.on_boards}
    for text in evidence.texts:
        copies, is_essential = arrived.pop(text.id, []), text.importance == "essential"
        yield Tally(text.status)
        if text.status in {"sent", "delivered"}:
            is_accounted_for = copies or text.id in arrived_before_a_failover
        elif text.status == "dropped":
            is_accounted_for = text.superseded or (text.reason and not is_essential)
        elif text.status in {"failed", "unknown"}:
            # The board lists every essential text, and one of the others for each phone.
            is_shown = text.id in evidence.on_boards
            is_shown |= not is_essential and text.recipient in flagged_phones
            is_accounted_for = is_shown or text.superseded or text.handled
        else:
            is_accounted_for = text.status == "queued" and text.due_at > evidence.now
        if not is_accounted_for:
            yield f"Text {text.id} is on record as {text.status}, and is lost: {text.body}"
    for arrival in (arrival for copies in arrived.values() for arrival in copies):
        if not evidence.may_be_forgotten(arrival):
            yield f"A text arrived at {arrival.at} that is not in the outbox: {arrival.body}"


def no_text_is_doubled(evidence: Evidence) -> Findings:
    """Each address counts on its own, since a text can move from a browser or an old number."""
    arrived, texts = defaultdict(list), {text.id: text for text in evidence.texts}
    for arrival in evidence.arrived:
        arrived[arrival.text_id, arrival.to].append(arrival)
    for (pk, _), copies in arrived.items():
        if len(copies) > 1 and (text := texts.get(pk)):
            may_go_twice = (
                text.importance == "essential" or text.in_outage or text.kind == "message"
            )
            if len(copies) == 2 and may_go_twice and not copies[0].left_a_sign:
                yield Limit("arrived twice, after no clear answer and no sign of the first")
            else:
                yield f"Text {text.id} arrived {len(copies)} times: {text.body}"


def every_wait_has_its_timer(evidence: Evidence) -> Findings:
    jobs = grouped(evidence.jobs, "name")

    def is_armed(name: str, **arguments: int) -> bool:
        return any(arguments.items() <= job.arguments.items() for job in jobs[name])

    for posting in evidence.postings:
        if posting.status != "open":
            continue
        if not is_armed("expire_posting", number=posting.number, opening=posting.opening):
            yield f"Posting {posting.number} is open, and nothing will expire it."
        if posting.phase_ends_at and not is_armed("decide_bids", number=posting.number):
            yield f"Posting {posting.number} has bids, and nothing will decide them."
    for claim in evidence.claims:
        if claim.status == "pending" and not is_armed("lapse_request", claim_id=claim.id):
            yield f"Claim {claim.id} is pending, and nothing will expire it."


def every_timer_has_fired(evidence: Evidence) -> Findings:
    late = evidence.now - OVERDUE
    for job in evidence.jobs:
        if job.status == "failed" or job.execute_after < late:
            yield f"The job {job.name}({job.arguments}) is {job.status} since {job.execute_after}."
    slots = {row.number: (row.unit_id, row.starts_at, row.ends_at) for row in evidence.postings}
    undecided = {
        slots[posting.number]
        for posting in evidence.postings
        if posting.status == "open" and posting.phase_ends_at and posting.phase_ends_at > late
    }
    for bid in evidence.bids:
        if bid.status in {"raised", "offered"} and slots[bid.posting_id] not in undecided:
            yield f"Bid {bid.id} is still {bid.status}, though its bidding is over."
    yield Tally("timers waiting", len(evidence.jobs))
    yield Tally("bids", len(evidence.bids))
