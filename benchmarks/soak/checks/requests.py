"""These checks are about what a request does: P4, P5, P8, P9 and P11.

Each answer has a trace id, and so does every event and text that its request made.
"""

from collections import defaultdict

from benchmarks.soak.checks.findings import Findings, Limit, Tally, grouped
from benchmarks.soak.checks.history import (
    IS_TOLD,
    MOVES_HOURS,
    changes_to_shifts,
    count_events_by_shift,
)
from benchmarks.soak.evidence import Evidence
from benchmarks.soak.journal import DONE, REFUSED, REPEATED
from benchmarks.soak.staff import NURSE
from benchmarks.soak.turn import Row, find_private
from claims.staff.formats.local_time import Span


def answers_were_true(evidence: Evidence) -> Findings:
    """Only a failover to a standby that is behind may lose something that was said to be done."""
    in_history, had_effect = {event.trace for event in evidence.events}, _had_effect(evidence)
    for tap in evidence.journal.taps:
        if tap.outcome == DONE and tap.makes_history and tap.trace not in in_history:
            if evidence.journal.may_be_lost(*tap.during):
                yield Limit("lost in a failover, after the standby had fallen behind")
            else:
                yield f"“{tap.kind}” was said to be done, and is not in the history: {tap.trace}"
        if tap.outcome in {REFUSED, REPEATED} and tap.trace in had_effect:
            yield f"“{tap.kind}” was {tap.outcome}, and yet had an effect: {tap.trace}"
    yield Tally("answers", len(evidence.journal.taps))


def changes_have_their_history(evidence: Evidence) -> Findings:
    events = count_events_by_shift(evidence, lambda event: event.kind in MOVES_HOURS)
    for whole, at, *_ in changes_to_shifts(evidence):
        events[whole] -= 1
        if events[whole] < 0:
            yield f"Shift {whole} had changed more often by {at} than its history says."
        yield Tally("changes to shifts")


def history_has_its_texts(evidence: Evidence) -> Findings:
    """One text may cover all the events of a change, such as each shift lost to time off."""
    owners, ids = evidence.owners(), {event.id for event in evidence.events}
    told = defaultdict(set)
    for text in evidence.texts:
        about, _, pk = text.key.partition("/")[0].partition(":")
        if about == "event" and int(pk) not in ids:
            yield f"A text is about event {pk}, which is not in the history."
        if about in {"event", "days off"}:
            told[text.trace, text.created_at].add(owners.get(text.recipient))
    is_away = set()
    for event in evidence.events:
        if event.kind == "member_left":
            is_away.add(event.person_id)
        elif event.kind == "member_returned":
            is_away.discard(event.person_id)
        for person in _must_be_told(event) - is_away - told[event.trace, event.at]:
            if evidence.people[person].phone:
                yield f"Event {event.id} ({event.kind}) has no text for person {person}."


def _must_be_told(event: Row) -> set[int]:
    people = {event.giver_id, event.taker_id} - {None}
    return people if event.kind in IS_TOLD and not event.corrects_role else set()


def twice_is_once(evidence: Evidence) -> Findings:
    had_effect = _had_effect(evidence)
    for sendings in grouped(evidence.journal.taps, "key").values():
        if len(sendings) > 1:
            if sum(tap.trace in had_effect for tap in sendings) > 1:
                yield f"“{sendings[0].kind}” acted twice: {[tap.trace for tap in sendings]}"
            yield Tally("sent twice")


def every_reply_is_received(evidence: Evidence) -> Findings:
    for sid in set(evidence.replies_sent) - {reply.sid for reply in evidence.replies}:
        yield f"Reply {sid} was never received."
    yield Tally("replies", len(evidence.replies_sent))


def reading_changes_nothing(evidence: Evidence) -> Findings:
    for trace in _had_effect(evidence) & evidence.journal.reads.keys():
        yield f"Reading {evidence.journal.reads[trace]} made an event or a text: {trace}"
    yield Tally("reads", len(evidence.journal.reads))


def nothing_private_is_shown(evidence: Evidence) -> Findings:
    yield from evidence.journal.leaks
    people = evidence.people
    nurses = {address for address, pk in evidence.owners().items() if people[pk].access == NURSE}
    for arrival in evidence.arrived:
        if arrival.to in nurses and find_private(arrival.body):
            yield f"Text {arrival.text_id} gives a nurse a number or a reason: {arrival.body}"


def taps_act_on_what_was_shown(evidence: Evidence) -> Findings:
    # Work first replaces any on-call hours of whoever gets it, and those are another shift.
    kinds = MOVES_HOURS - {"on_call_replaced"} | {"pending", "posted"}
    events = grouped((event for event in evidence.events if event.kind in kinds), "trace")
    for tap in evidence.journal.taps:
        if tap.saw and events[tap.trace]:
            (holder, *hours), (first, *others) = tap.saw, events[tap.trace]
            # A sick call takes the whole workday, so the piece that was shown may not come first.
            moves = [first, *others] if first.kind == "vacated" else [first]
            if first.giver_id != holder or not any(map(Span(*hours).covers, moves)):
                yield f"“{tap.kind}” acted on what its page did not show: event {first.id}"
            yield Tally("taps")


def _had_effect(evidence: Evidence) -> set[str]:
    return {row.trace for row in [*evidence.events, *evidence.texts]}
