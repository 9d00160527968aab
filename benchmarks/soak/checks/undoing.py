"""These checks are about undoing a change that nobody has acted on since (P15)."""

from collections import defaultdict
from datetime import UTC, datetime

from benchmarks.soak.checks.findings import Findings, Tally, grouped
from benchmarks.soak.checks.history import MOVES_HOURS, Holdings, holdings, shifts_of_events
from benchmarks.soak.evidence import Evidence
from benchmarks.soak.turn import Row

# A person is off the staff for a moment before and after the time that the journal has.
DEPARTURE_MARGIN_SECONDS = 30


class Changes:
    """This has the moves of each change, and everything that happened to each of their shifts."""

    def __init__(self, evidence: Evidence) -> None:
        self.shifts_of, self.merged = shifts_of_events(evidence), evidence.merged()
        moves = [event for event in evidence.events if event.kind in MOVES_HOURS or event.adds]
        self.moves, self.moves_of_shift = grouped(moves, "change"), defaultdict(list)
        for move in moves:
            for whole in self.shifts_of(move):
                self.moves_of_shift[whole].append(move)
        self.revisions = grouped(evidence.revisions, "whole_id")
        self.departures = grouped(evidence.journal.departures, "person")
        self.gone = {row.id for row in evidence.records if not row.is_active} - self.merged.keys()

    def shifts_if_untouched(self, change: object, until: datetime) -> set[int]:
        """Return the shifts that a change moved, or none if anything stands in an undo's way."""
        if not (moves := self.moves[change]):
            return set()
        made_at = min(move.at for move in moves)
        wholes = {whole for move in moves for whole in self.shifts_of(move)}
        is_untouched = all(
            sum(made_at <= revision.at < until for revision in self.revisions[whole]) == 1
            and all(
                move.change == change or not made_at <= move.at < until
                for move in self.moves_of_shift[whole]
            )
            for whole in wholes
        )
        is_in_time = all(move.starts_at > until for move in moves)
        people = {person for move in moves for person in (move.giver_id, move.taker_id)}
        has_everyone = not any(self._was_away(person, until) for person in people)
        return wholes if is_untouched and is_in_time and has_everyone else set()

    def holdings_before(self, whole: int, moment: datetime) -> Holdings:
        earlier = [revision for revision in self.revisions[whole] if revision.at < moment]
        return holdings(earlier[-1], self.merged) if earlier else {}

    def holdings_after(self, whole: int, event: Row) -> Holdings:
        """Return how an event's transaction left a shift, or how it stands if it never changed."""
        revisions = self.revisions[whole]
        first = next((revision for revision in revisions if revision.at >= event.at), revisions[-1])
        return holdings(first, self.merged)

    def _was_away(self, person: int | None, moment: datetime) -> bool:
        if person in self.gone and not self.departures[person]:  # a duplicate that was not merged
            return True
        return any(
            departure.began - DEPARTURE_MARGIN_SECONDS
            < moment.timestamp()
            < departure.ended + DEPARTURE_MARGIN_SECONDS
            for departure in self.departures[self.merged.get(person, person)]
        )


def untouched_changes_can_be_undone(evidence: Evidence) -> Findings:
    changes, events = Changes(evidence), {event.id: event for event in evidence.events}
    for preview in evidence.journal.undo_previews:
        if evidence.journal.may_be_lost(*preview.during):
            continue
        shown_at = datetime.fromtimestamp(preview.during[1], UTC)
        if changes.shifts_if_untouched(events[preview.event].change, shown_at):
            if not preview.offers_all:
                yield f"Nobody had acted since event {preview.event}, and no full undo was offered."
            yield Tally("undos offered")


def undo_puts_the_hours_back(evidence: Evidence) -> Findings:
    changes = Changes(evidence)
    for undo in evidence.events:
        if undo.kind != "change_undone":
            continue
        wholes = changes.shifts_if_untouched(undo.undoes, undo.at)
        for whole in wholes:
            made_at = min(move.at for move in changes.moves[undo.undoes])
            if changes.holdings_after(whole, undo) != changes.holdings_before(whole, made_at):
                yield f"The undo in event {undo.id} did not put shift {whole} back as it was."
        yield Tally("undos compared" if wholes else "other undos")
