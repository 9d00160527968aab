"""The promises about who holds what: P1 to P3, P10, P12 and P14."""

from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from itertools import combinations, pairwise

from benchmarks.soak.checks.beliefs import HANDOVER
from benchmarks.soak.checks.findings import Tally, grouped
from benchmarks.soak.evidence import Shift, span_of
from benchmarks.soak.reading import Says, read
from claims.staff.formats.local_time import Span, joined

TAKES_HOURS_AWAY = {"cancelled", "floated_out", "float_off", "republished", "retimed"}
# The site is read page by page, so what ends or closes meanwhile may be on a page or not.
READING_TIME = timedelta(minutes=15)
# A change takes effect from the start of the minute in which its transaction began.
SAME_MOMENT = timedelta(minutes=2)
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


def one_winner(evidence):
    claims = grouped(evidence.claims, "posting_id")
    for posting in evidence.postings:
        standing = sum(one.status in {"held", "pending"} for one in claims[posting.number])
        if standing != (posting.status in {"claimed", "pending"}):
            yield f"Posting {posting.number} is {posting.status}, and has {standing} winners."
    yield Tally("postings", len(evidence.postings))


def only_winners_are_confirmed(evidence):
    phones, won = {one.id: one.phone for one in evidence.people.values()}, Counter()
    for event in evidence.events:
        if event.kind in {"claimed", "traded"}:
            won[phones[event.taker_id], Span.of(event)] += 1
        if event.kind == "traded":
            won[phones[event.giver_id], span_of(*event.in_return)] += 1
    original = {}  # a charge nurse may resend one that had arrived after all
    for text in evidence.texts:
        is_resent = text.key.startswith("resend:")
        original[text.id] = original[int(text.key.partition(":")[2])] if is_resent else text.id
    confirmations = {
        original.get(one.text_id): one for one in evidence.arrived if "Confirmed" in one.body
    }
    for sms in confirmations.values():
        [hours] = [one.hours for one in read(sms.body, sms.at) if one.says == Says.ON]
        won[sms.to, hours] -= 1
        if won[sms.to, hours] < 0:
            yield f"Text {sms.text_id} confirms what its reader did not win: {sms.body}"
    yield Tally("confirmations", len(confirmations))


def nobody_is_in_two_places(evidence):
    for holder, hers in grouped(evidence.schedule, "holder").items():
        for one, other in combinations(hers if holder else [], 2):
            if (shared := one.hours.within(other.hours)) and shared.length > HANDOVER:
                yield f"Person {holder} holds both shift {one.id} and shift {other.id}."
    yield Tally("shifts", len(evidence.schedule))


def what_is_on_offer_is_still_its_holders(evidence):
    shifts = {one.id: one for one in evidence.schedule}
    for posting in evidence.postings:
        if posting.status in {"open", "pending"}:
            shift = shifts.get(posting.shift_id)
            if not (shift and shift.holder == posting.giver_id and shift.hours.covers(posting)):
                yield f"Posting {posting.number} offers hours that are not its giver's."
            yield Tally("live postings")


def no_hours_vanish(evidence):
    removals = events_by_shift(evidence, TAKES_HOURS_AWAY)
    for whole, _, was, became in changes_to_shifts(evidence):
        left = [hours for hers in became.values() for hours in hers]
        if any(hours.without(*left) for hers in was.values() for hours in hers):
            removals[whole] -= 1
            if removals[whole] < 0:
                yield f"Shift {whole} lost hours that nobody took off the roster."
            yield Tally("removals")


def everything_shown_agrees(evidence):
    stored = [
        Shift(one.id, one.unit_id, one.holder_id, Span.of(one))
        for one in evidence.shifts
        if not one.cancelled_at
    ]
    for source, copy in (evidence.copies | {"the database": stored}).items():
        ours, theirs = Counter(evidence.schedule), Counter(copy)
        for pk in sorted({one.id for one in (ours - theirs) + (theirs - ours)}):
            yield f"The export and {source} differ about shift {pk}."
    held, later = grouped(evidence.schedule, "holder"), evidence.now + READING_TIME
    for person, shown in evidence.my_shifts.items():
        may, must = (
            {one.id for one in held[person] if one.hours.ends_at > moment}
            for moment in (evidence.now, later)
        )
        if not must <= shown <= may:
            yield f"My shifts is wrong for person {person} about {sorted(shown ^ must)}."
    for person, shown in evidence.calendars.items():
        if shown != {one.hours for one in held[person]}:
            yield f"The calendar of person {person} differs from the export."
    posted = [one for one in evidence.postings if one.status == "open" and one.offered_to != []]
    must = {one.number for one in posted if one.closes_at > later}
    if not must <= evidence.listed_postings <= {one.number for one in posted}:
        yield f"The API is wrong about postings {sorted(evidence.listed_postings ^ must)}."
    yield Tally("pages and calendars", len(evidence.my_shifts) + len(evidence.calendars))


def worked_hours_stay(evidence):
    for whole, at, was, became in changes_to_shifts(evidence):
        past = Span(LONG_AGO, at - SAME_MOMENT)
        if _within(was, past) != _within(became, past):
            yield f"A change at {at} moved hours of shift {whole} that had been worked."
        if _within(was, past):
            yield Tally("changes to shifts under way")


def _within(holdings, period):
    return {
        (holder, part)
        for holder, hers in holdings.items()
        for hours in hers
        if (part := hours.within(period))
    }


def vacancies_have_their_record(evidence):
    """Twins share one record."""
    slots = {
        one.number: (one.unit_id, one.starts_at, one.ends_at)
        for one in evidence.postings
        if not one.giver_id
    }
    ordered = {slots.get(one.posting_id) for one in evidence.record if one.what == "order"}
    noted, arrived = (
        {one.message_id for one in evidence.offers},
        grouped(evidence.arrived, "text_id"),
    )
    for text in evidence.texts:
        is_an_offer = text.kind in {"offer", "urgent offer"} and text.id in arrived
        if is_an_offer and (slot := slots.get(int(text.topic.removeprefix("posting:")))):
            if text.id not in noted or slot not in ordered:
                yield f"Offer {text.id} reached a phone, and {text.topic} has no record of why."
            yield Tally("offers of vacancies")
    awards = {(one.posting_id, one.person_id) for one in evidence.record if one.what == "awarded"}
    for claim in evidence.claims:
        if claim.by_bid:
            if (claim.posting_id, claim.taker_id) not in awards:
                yield f"The award of posting {claim.posting_id} is not in its record."
            yield Tally("awards")


def changes_to_shifts(evidence):
    """Each time that a shift's hours or holders changed, by the change feed's own table."""
    for whole, revisions in grouped(evidence.revisions, "whole_id").items():
        for (_, was), (at, became) in pairwise((one.at, _holdings(one)) for one in revisions):
            if was != became:
                yield whole, at, was, became


def _holdings(revision):
    hours = defaultdict(list)
    for _, holder, _, start, end, *_ in revision.pieces:
        hours[holder].append(span_of(start, end))
    return {holder: joined(hers) for holder, hers in hours.items()}


def events_by_shift(evidence, kinds):
    wholes = {one.id: one.whole_id for one in evidence.shifts}
    return Counter(
        whole
        for event in evidence.events
        if event.kind in kinds
        for whole in {wholes[pk] for pk in [event.shift_id, *event.other_shift_ids]}
    )
