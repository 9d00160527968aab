"""The promises about what a request does: P4, P5, P8, P9 and P11.

Each answer has a trace id, and so has every event and text that its request made.
"""

from collections import defaultdict

from benchmarks.soak.checks.findings import Tally, grouped
from benchmarks.soak.checks.schedule import TAKES_HOURS_AWAY, changes_to_shifts, events_by_shift
from benchmarks.soak.journal import DONE, REFUSED, REPEATED
from benchmarks.soak.staff import NURSE
from benchmarks.soak.turn import PRIVATE
from claims.staff.formats.local_time import Span

IS_TOLD = {
    *["assigned", "cancelled", "claimed", "floated_back", "floated_out", "restored", "retimed"],
    *["traded", "undone", "vacated"],
}
MOVES_HOURS = IS_TOLD | TAKES_HOURS_AWAY | {"floated_in"}


def answers_were_true(evidence):
    """So nothing that was said to be done was lost in a crash."""
    in_history, had_effect = {one.trace for one in evidence.events}, _had_effect(evidence)
    for tap in evidence.journal.taps:
        if tap.outcome == DONE and tap.makes_history and tap.trace not in in_history:
            yield f"A {tap.kind} was said to be done, and is not in the history: {tap.trace}"
        if tap.outcome in {REFUSED, REPEATED} and tap.trace in had_effect:
            yield f"A {tap.kind} was {tap.outcome}, and yet had an effect: {tap.trace}"
    yield Tally("answers", len(evidence.journal.taps))


def changes_have_their_history(evidence):
    events = events_by_shift(evidence, MOVES_HOURS)
    for whole, at, *_ in changes_to_shifts(evidence):
        events[whole] -= 1
        if events[whole] < 0:
            yield f"Shift {whole} had changed more often by {at} than its history says."
        yield Tally("changes to shifts")


def history_has_its_texts(evidence):
    told = defaultdict(set)
    for text in evidence.texts:
        if text.key.startswith("event:"):
            told[int(text.key.removeprefix("event:").partition("/")[0])].add(text.recipient)
    for event in evidence.events:
        phones = told.pop(event.id, set())
        for person in {event.giver_id, event.taker_id} - {None} if event.kind in IS_TOLD else ():
            if evidence.people[person].phone not in phones:
                yield f"Event {event.id} ({event.kind}) has no text for person {person}."
    for pk in told:
        yield f"A text tells of event {pk}, which is not in the history."


def twice_is_once(evidence):
    had_effect = _had_effect(evidence)
    for sendings in grouped(evidence.journal.taps, "key").values():
        if len(sendings) > 1:
            if sum(one.trace in had_effect for one in sendings) > 1:
                yield f"A {sendings[0].kind} acted twice: {[one.trace for one in sendings]}"
            yield Tally("sent twice")


def every_reply_is_taken_in(evidence):
    for sid in set(evidence.replies_sent) - {one.sid for one in evidence.replies}:
        yield f"Reply {sid} was never taken in."
    yield Tally("replies", len(evidence.replies_sent))


def reading_changes_nothing(evidence):
    for trace in _had_effect(evidence) & evidence.journal.reads.keys():
        yield f"Reading {evidence.journal.reads[trace]} made an event or a text: {trace}"
    yield Tally("reads", len(evidence.journal.reads))


def nothing_private_is_shown(evidence):
    yield from evidence.journal.leaks
    nurses = {one.phone for one in evidence.people.values() if one.access == NURSE}
    for sms in evidence.arrived:
        if sms.to in nurses and PRIVATE.search(sms.body):
            yield f"Text {sms.text_id} gives a nurse a phone number or a reason: {sms.body}"


def taps_act_on_what_was_shown(evidence):
    kinds = MOVES_HOURS | {"pending", "posted"}
    events = grouped((one for one in evidence.events if one.kind in kinds), "trace")
    for tap in evidence.journal.taps:
        if tap.saw and events[tap.trace]:
            (holder, *hours), first = tap.saw, events[tap.trace][0]
            if first.giver_id != holder or not Span(*hours).covers(first):
                yield f"A {tap.kind} acted on what its page did not show: event {first.id}"
            yield Tally("taps")


def _had_effect(evidence):
    return {one.trace for one in [*evidence.events, *evidence.texts]}
