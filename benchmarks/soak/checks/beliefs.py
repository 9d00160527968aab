"""These checks read each person's texts and pushes in order, and compare them with the schedule."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from math import inf
from typing import NamedTuple

from benchmarks.soak.checks.findings import Findings, Limit, Tally, grouped
from benchmarks.soak.evidence import Arrival, Evidence, span_of
from benchmarks.soak.reading import (
    ANY_KIND,
    EVERY_UNIT,
    FLOOR,
    FOREVER,
    INTO_THE_MORNING,
    ON_CALL,
    Says,
    Statement,
    Unreadable,
    read,
)
from benchmarks.soak.staff import Person
from claims.staff.formats.local_time import Span, joined

# Two of a person's shifts may share this much, so news of one says nothing about the other.
HANDOVER = timedelta(minutes=30)
# Work replaces on-call hours, along with any remainder that is shorter than this.
SHORTEST_ON_CALL = timedelta(hours=1)
FIRST_SCHEDULE, IN_PERSON = "(the first schedule)", "(what a manager said in person)"
MAY_BE_WRONG = "A system failure "

Place = tuple[str, str]  # a unit's name and a kind of shift


class Told(NamedTuple):
    hours: Span
    says: Says
    source: Arrival


class Belief:
    """A belief is what someone was last told about each of their hours, and by which text."""

    def __init__(self, units: Iterable[str]) -> None:
        # Each list is in order, and its hours do not overlap.
        self.told = {(unit, kind): [] for unit in units for kind in (FLOOR, ON_CALL)}

    def hear(self, statement: Statement, source: Arrival) -> None:
        for place, told in self.told.items():
            if says := statement.about(*place):
                hours = statement.hours
                first, last = _overlapping(told, hours)
                if statement.runs_overnight and first < last and told[last - 1].says == Says.ON:
                    hours = Span(hours.starts_at, max(hours.ends_at, told[last - 1].hours.ends_at))
                kept = [
                    earlier._replace(hours=rest)
                    for earlier in told[first:last]
                    for rest in earlier.hours.without(hours)
                ]
                told[first:last] = sorted([*kept, Told(hours, says, source)], key=_start)

    def mistakes(
        self, place: Place, works: list[Span], ahead: Span
    ) -> Iterator[tuple[Span, bool, Arrival | None]]:
        """Yield the wrong hours, whether the person really has them, and the text to blame."""
        told = [
            earlier._replace(hours=part)
            for earlier in self.told[place]
            if (part := earlier.hours.within(ahead))
        ]
        for hours, says, source in told:
            for extra in hours.without(*works) if says == Says.ON else ():
                if place[1] == FLOOR or extra.length >= SHORTEST_ON_CALL:
                    yield extra, False, source
        not_off = [hours for hours, says, _ in told if says != Says.OFF]
        for shift in filter(None, (hours.within(ahead) for hours in works)):
            for missed in shift.without(*not_off):
                blame = [source for hours, _, source in told if hours.within(missed)]
                if missed.length > HANDOVER or not blame:
                    yield missed, True, max(blame, key=lambda source: source.at, default=None)


def _start(told: Told) -> datetime:
    return told.hours.starts_at


def _overlapping(told: list[Told], hours: Span) -> tuple[int, int]:
    first = bisect_right(told, hours.starts_at, key=lambda earlier: earlier.hours.ends_at)
    return first, bisect_left(told, hours.ends_at, lo=first, key=_start)


def beliefs_match_the_schedule(evidence: Evidence) -> Findings:
    ahead, owners = Span(evidence.now, evidence.now + FOREVER), evidence.owners()
    before, after = (grouped(shifts, "holder") for shifts in (evidence.before, evidence.schedule))
    picks, in_person = _picks_by_person(evidence), _said_in_person(evidence)
    arrived, flagged = defaultdict(list), defaultdict(list)
    for arrival in evidence.arrived[evidence.arrived_before :]:
        arrived[owners.get(arrival.to)].append(arrival)
    for text in evidence.texts:
        if text.id in evidence.on_boards:
            unsent = Arrival(text.recipient, text.body, evidence.now, text.id)
            flagged[owners.get(text.recipient)].append(unsent)
    for person in evidence.people.values():
        if not person.phone:  # This was a duplicate record, and nobody reads its texts.
            continue
        news = [
            (arrival, _statements_in(arrival, picks[person.id])) for arrival in arrived[person.id]
        ]
        for arrival, statements in news:
            if statements is None:
                yield f"The soak cannot read this text: {arrival.body}"
            yield Tally("pushes read" if arrival.is_push else "texts read")
        belief, first = Belief(evidence.units.values()), Arrival("", FIRST_SCHEDULE, evidence.now)
        for shift in before[person.id]:
            belief.hear(Statement(Says.ON, evidence.units[shift.unit], shift.hours), first)
        for source, statements in sorted(news + in_person[person.id], key=lambda item: item[0].at):
            for statement in statements or ():
                belief.hear(statement, source)
        on_board = [
            Span(hours.starts_at, hours.ends_at + INTO_THE_MORNING * runs_overnight)
            for text in flagged[person.id]
            for _, _, hours, _, runs_overnight in _statements_in(text, picks[person.id]) or ()
        ]
        yield from _count(belief.told[evidence.units[person.unit], FLOOR], ahead)
        for unit, name in evidence.units.items():
            for kind in FLOOR, ON_CALL:
                works = joined(
                    shift.hours
                    for shift in after[person.id]
                    if (shift.unit, shift.kind) == (unit, kind)
                )
                for hours, has_them, source in belief.mistakes((name, kind), works, ahead):
                    limit = _limit_met(evidence, hours, source, on_board, arrived[person.id])
                    yield limit or _mistake(person, (name, kind), hours, has_them, source)


def _mistake(
    person: Person, place: Place, hours: Span, has_them: bool, source: Arrival | None
) -> str:
    unit, kind = place
    verbs = ("does not work", "works") if kind == FLOOR else ("is not on call", "is on call")
    last = f"{source.body} ({source.to}, {source.at})" if source else "(nothing)"
    return f"{person.name} {verbs[has_them]} {hours.stored()} on {unit}, but last read: {last}"


def _limit_met(
    evidence: Evidence,
    hours: Span,
    source: Arrival | None,
    on_board: list[Span],
    arrived: list[Arrival],
) -> Limit | None:
    if not hours.without(*on_board):
        return Limit("misled by a lost text, which is on the board for someone to call about")
    if not (source and source.to and evidence.may_be_forgotten(source)):
        return None
    if not source.is_push:
        return None if source.sid else Limit("misled by a forgotten text that Twilio never listed")
    if any(later.at > source.at and MAY_BE_WRONG in later.body for later in arrived):
        return Limit("misled by a forgotten push, and then told to check their shifts")
    return None


def _picks_by_person(evidence: Evidence) -> dict[int, list[Span]]:
    picks = defaultdict(list)
    for pick in evidence.picks:
        picks[pick.person_id].append(Span.of(pick))
    return picks


def _said_in_person(evidence: Evidence) -> dict[int, list[tuple[Arrival, list[Statement]]]]:
    """Return the news that the product leaves to a manager, by person.

    Someone who leaves is told that their future shifts are gone. They get no texts while they are
    away, so this is the last thing that they hear. Someone whose duplicate record had no phone is
    told of its shifts when the records are merged.
    """
    news, merged = defaultdict(list), evidence.merged()
    for departure in evidence.journal.departures:
        at = (
            evidence.now if departure.ended == inf else datetime.fromtimestamp(departure.ended, UTC)
        )
        left_at = datetime.fromtimestamp(departure.began, UTC)
        under_way = _end_of_shift_under_way(evidence, departure.person, left_at)
        statements = [
            Statement(Says.SEE_THE_SITE, EVERY_UNIT, Span(left_at, under_way), ANY_KIND),
            Statement(Says.OFF, EVERY_UNIT, Span(under_way, left_at + FOREVER), ANY_KIND),
        ]
        news[departure.person].append((Arrival("", IN_PERSON, at), statements))
    for revisions in grouped(evidence.revisions, "whole_id").values() if merged else ():
        for was, became in pairwise(revisions):
            holders = {piece[0]: piece[1] for piece in was.pieces}
            for pk, holder, _, start, end, kind in became.pieces:
                if holder and merged.get(holders.get(pk)) == holder:
                    hours, unit = span_of(start, end), evidence.units[became.unit_id]
                    source = Arrival("", IN_PERSON, became.at)
                    news[holder].append((source, [Statement(Says.ON, unit, hours, kind)]))
    return news


def _end_of_shift_under_way(evidence: Evidence, person: int, moment: datetime) -> datetime:
    ends = [
        shift.ends_at
        for shift in evidence.shifts
        if shift.holder_id == person and shift.starts_at <= moment
    ]
    return max([moment + timedelta(seconds=1), *ends])


def no_text_comes_after_newer_news(evidence: Evidence) -> Findings:
    """Such a text misleads its reader for a time, even if a later one happens to correct it.

    A person's phones count as one, and each of their browsers is checked on its own.
    """
    owners, beliefs = evidence.owners(), defaultdict(lambda: Belief(evidence.units.values()))
    newest = defaultdict(int)
    for arrival in evidence.arrived[evidence.arrived_before :]:
        if arrival.text_id is None:
            continue
        reader = arrival.to if arrival.is_push else owners.get(arrival.to)
        belief, statements = beliefs[reader], _statements_in(arrival) or []
        if arrival.text_id < newest[reader]:
            yield Tally("that came after a newer one")
            for newer in _newer_and_contradicted(belief, arrival, statements):
                yield f"Text {arrival.text_id}, “{arrival.body}”, came after “{newer.body}”"
        newest[reader] = max(newest[reader], arrival.text_id)
        for statement in statements:
            belief.hear(statement, arrival)


def _newer_and_contradicted(
    belief: Belief, arrival: Arrival, statements: list[Statement]
) -> set[Arrival]:
    """Compare what the text says as a whole, since a later sentence can qualify an earlier one."""
    own = Belief({unit for unit, _ in belief.told})
    for statement in statements:
        own.hear(statement, arrival)
    return {
        earlier.source
        for place, told in own.told.items()
        for hours, says, _ in told
        for earlier in belief.told[place][slice(*_overlapping(belief.told[place], hours))]
        if earlier.source.text_id > arrival.text_id
        and {says, earlier.says} == {Says.ON, Says.OFF}
        and earlier.hours.within(hours).length > HANDOVER
    }


def _statements_in(arrival: Arrival, picks: Sequence[Span] = ()) -> list[Statement] | None:
    """Return None if the text cannot be read."""
    # A period that a failover unpublished may have different picks by the time that it comes out.
    with suppress(Unreadable):
        return read(arrival.body, arrival.at, picks if arrival.text_id else ())
    return None


def _count(told: list[Told], ahead: Span) -> Findings:
    for hours, says, source in told:
        if hours.within(ahead) and source.body != FIRST_SCHEDULE:
            is_vague = says == Says.SEE_THE_SITE
            yield Tally("stretches left to the site" if is_vague else "beliefs compared")
