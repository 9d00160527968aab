"""These checks are about who has which hours: P1 to P3, P10, P12 and P14."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import combinations

from benchmarks.soak.checks.beliefs import HANDOVER
from benchmarks.soak.checks.findings import Findings, Tally, grouped
from benchmarks.soak.checks.history import Holdings, changes_to_shifts, count_events_by_shift
from benchmarks.soak.evidence import Evidence, Shift, span_of
from benchmarks.soak.reading import Says, read
from benchmarks.soak.turn import Row
from claims.staff.formats.local_time import Span

# The site is read page by page, so something that ends or closes meanwhile may or may not be shown.
READING_TIME = timedelta(minutes=15)
# A change takes effect from the start of the minute in which its transaction began.
SAME_MOMENT = timedelta(minutes=2)
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


def each_posting_has_one_winner(evidence: Evidence) -> Findings:
    claims = grouped(evidence.claims, "posting_id")
    for posting in evidence.postings:
        standing = sum(claim.status in {"held", "pending"} for claim in claims[posting.number])
        if standing != (posting.status in {"claimed", "pending"}):
            yield f"Posting {posting.number} is {posting.status}, and has {standing} winners."
    yield Tally("postings", len(evidence.postings))


def only_winners_are_confirmed(evidence: Evidence) -> Findings:
    owners, won, confirmed = evidence.owners(), Counter(), Counter()
    for event in evidence.events:
        if event.kind in {"claimed", "traded"}:
            won[event.taker_id, Span.of(event)] += 1
        if event.kind == "traded":
            won[event.giver_id, span_of(*event.in_return)] += 1
    original = {}  # A charge nurse may resend a text that had arrived after all.
    for text in evidence.texts:
        is_resent = text.key.startswith("resend:")
        original[text.id] = original[int(text.key.partition(":")[2])] if is_resent else text.id
    confirmations = {
        original.get(arrival.text_id): arrival
        for arrival in evidence.arrived
        if "Confirmed" in arrival.body and not evidence.may_be_forgotten(arrival)
    }
    for arrival in confirmations.values():
        [hours] = [said.hours for said in read(arrival.body, arrival.at) if said.says == Says.ON]
        win, browser = (owners.get(arrival.to), hours), arrival.is_push and arrival.to
        confirmed[win, browser] += 1
        if confirmed[win, browser] > won[win]:
            yield f"Text {arrival.text_id} confirms what its reader did not win: {arrival.body}"
    yield Tally("confirmations", len(confirmations))


def nobody_is_in_two_places(evidence: Evidence) -> Findings:
    for holder, shifts in grouped(evidence.schedule, "holder").items():
        for shift, other in combinations(shifts if holder else [], 2):
            if (shared := shift.hours.within(other.hours)) and shared.length > HANDOVER:
                yield f"Person {holder} has both shift {shift.id} and shift {other.id}."
    yield Tally("shifts", len(evidence.schedule))


def posted_hours_stay_with_their_nurse(evidence: Evidence) -> Findings:
    """A request may be for part of a posting, whose other hours then have a new number."""
    shifts = {shift.id: shift for shift in evidence.schedule}
    requests = {claim.posting_id: claim for claim in evidence.claims if claim.status == "pending"}
    for posting in evidence.postings:
        if posting.status in {"open", "pending"}:
            shift, hours = shifts.get(posting.shift_id), requests.get(posting.number, posting)
            if not (shift and shift.holder == posting.giver_id and shift.hours.covers(hours)):
                yield f"Posting {posting.number} offers hours that are not its giver's."
            yield Tally("live postings")


def no_hours_vanish(evidence: Evidence) -> Findings:
    removals = count_events_by_shift(evidence, _takes_hours_away)
    for whole, _, was, became in changes_to_shifts(evidence):
        left = [hours for spans in became.values() for hours in spans]
        if any(hours.without(*left) for spans in was.values() for hours in spans):
            removals[whole] -= 1
            if removals[whole] < 0:
                yield f"Shift {whole} lost hours that nobody took off the schedule."
            yield Tally("removals")


def _takes_hours_away(event: Row) -> bool:
    return bool(event.cancels or event.new_hours)


def everything_shown_agrees(evidence: Evidence) -> Findings:
    stored = [
        Shift(row.id, row.unit_id, row.holder_id, Span.of(row), row.kind)
        for row in evidence.shifts
        if not row.cancelled_at
    ]
    exported = Counter(evidence.schedule)
    for source, shifts in (evidence.copies | {"the database": stored}).items():
        copy = Counter(shifts)
        for pk in sorted({shift.id for shift in (exported - copy) + (copy - exported)}):
            yield f"The export and {source} differ about shift {pk}."
    held, later = grouped(evidence.schedule, "holder"), evidence.now + READING_TIME
    for person, shown in evidence.my_shifts.items():
        may, must = (
            {shift.id for shift in held[person] if shift.hours.ends_at > moment}
            for moment in (evidence.now, later)
        )
        if not must <= shown <= may:
            yield f"My shifts is wrong for person {person} about {sorted(shown ^ must)}."
    for person, shown in evidence.calendars.items():
        if shown != {shift.hours for shift in held[person]}:
            yield f"The calendar of person {person} differs from the export."
    posted = [row for row in evidence.postings if row.status == "open" and row.offered_to != []]
    must = {posting.number for posting in posted if posting.closes_at > later}
    if not must <= evidence.listed_postings <= {posting.number for posting in posted}:
        yield f"The API is wrong about postings {sorted(evidence.listed_postings ^ must)}."
    yield Tally("pages and calendars", len(evidence.my_shifts) + len(evidence.calendars))


def worked_hours_stay(evidence: Evidence) -> Findings:
    for whole, at, was, became in changes_to_shifts(evidence):
        past = Span(LONG_AGO, at - SAME_MOMENT)
        if _within(was, past) != _within(became, past):
            yield f"A change at {at} moved hours of shift {whole} that had been worked."
        if _within(was, past):
            yield Tally("changes to shifts under way")


def _within(holdings: Holdings, period: Span) -> set[tuple[int | None, Span]]:
    return {
        (holder, part)
        for holder, spans in holdings.items()
        for hours in spans
        if (part := hours.within(period))
    }


def vacancies_have_their_record(evidence: Evidence) -> Findings:
    """Identical open shifts share one record."""
    slots = {
        posting.number: (posting.unit_id, posting.starts_at, posting.ends_at)
        for posting in evidence.postings
        if not posting.giver_id
    }
    ordered = {slots.get(line.posting_id) for line in evidence.record if line.what == "order"}
    noted = {offer.message_id for offer in evidence.offers}
    arrived, offer_of = {arrival.text_id for arrival in evidence.arrived}, {}
    for text in evidence.texts:
        # The record names only the first push to each of a person's browsers, and no resent copy.
        offer = offer_of.setdefault(text.key.partition("/push:")[0], text.id)
        if text.key.startswith("resend:"):
            offer = offer_of[text.key] = offer_of[int(text.key.partition(":")[2])]
        offer_of[text.id] = offer
        is_an_offer = text.kind in {"offer", "urgent offer"} and text.id in arrived
        if is_an_offer and (slot := slots.get(int(text.topic.removeprefix("posting:")))):
            if not {offer, text.id} & noted or slot not in ordered:
                yield f"Offer {text.id} reached a phone, and {text.topic} has no record of why."
            yield Tally("offers of open shifts")
    awards = {(row.posting_id, row.person_id) for row in evidence.record if row.what == "awarded"}
    for claim in evidence.claims:
        if claim.by_bid:
            if (claim.posting_id, claim.taker_id) not in awards:
                yield f"The award of posting {claim.posting_id} is not in its record."
            yield Tally("awards")
