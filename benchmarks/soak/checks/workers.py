"""The promises that the workers keep: P6, P7, and the timers of P4."""

from datetime import timedelta

from benchmarks.soak.checks.findings import Limit, Tally, grouped

OVERDUE = timedelta(seconds=45)  # as the product's own alarm has it


def no_text_vanishes(evidence):
    arrived = grouped(evidence.arrived, "text_id")
    flagged_phones = {one.recipient for one in evidence.texts if one.id in evidence.on_boards}
    for text in evidence.texts:
        copies, is_essential = arrived.pop(text.id, []), text.importance == "essential"
        yield Tally(text.status)
        if text.status in {"sent", "delivered"}:
            is_accounted_for = copies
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
    for copies in arrived.values():
        yield f"A text arrived that is not in the outbox: {copies[0].body}"


def no_text_is_doubled(evidence):
    arrived = grouped(evidence.arrived, "text_id")
    for text in evidence.texts:
        if len(copies := arrived[text.id]) > 1:
            may_go_twice = (
                text.importance == "essential" or text.in_outage or text.kind == "message"
            )
            if len(copies) == 2 and may_go_twice and not copies[0].left_a_sign:
                yield Limit("arrived twice, after no clear answer and no sign of the first")
            else:
                yield f"Text {text.id} arrived {len(copies)} times: {text.body}"


def every_wait_has_its_timer(evidence):
    jobs = grouped(evidence.jobs, "name")

    def is_armed(name, **arguments):
        return any(arguments.items() <= one.arguments.items() for one in jobs[name])

    for one in evidence.postings:
        if one.status != "open":
            continue
        if not is_armed("expire_posting", number=one.number, opening=one.opening):
            yield f"Posting {one.number} is open, and nothing will expire it."
        if one.phase_ends_at and not is_armed("decide_bids", number=one.number):
            yield f"Posting {one.number} has bids, and nothing will decide them."
    for claim in evidence.claims:
        if claim.status == "pending" and not is_armed("lapse_request", claim_id=claim.id):
            yield f"Claim {claim.id} waits, and nothing will lapse it."


def every_timer_has_fired(evidence):
    for job in evidence.jobs:
        if job.status == "failed" or job.execute_after < evidence.now - OVERDUE:
            yield f"The job {job.name}({job.arguments}) is {job.status} since {job.execute_after}."
    slots = {one.number: (one.unit_id, one.starts_at, one.ends_at) for one in evidence.postings}
    undecided = {
        slots[one.number]
        for one in evidence.postings
        if one.status == "open" and one.phase_ends_at and one.phase_ends_at > evidence.now - OVERDUE
    }
    for hand in evidence.hands:
        if hand.status in {"raised", "offered"} and slots[hand.posting_id] not in undecided:
            yield f"Hand {hand.id} is still {hand.status}, though its bidding is over."
    yield Tally("timers waiting", len(evidence.jobs))
    yield Tally("hands", len(evidence.hands))
