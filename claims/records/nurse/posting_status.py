"""This module finds who has a shift's hours now, and any postings and requests on them.

Every page gets its wording for that status from here.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum, auto

from django.db.models import Q, prefetch_related_objects

from claims.roster.models import Shift
from claims.staff.formats.local_time import Hours, LocalClock, Span
from claims.staff.models import Person
from claims.swaps.models import Claim, Posting


class Standing(Enum):
    SETTLED = auto()  # assigned or vacant, with no posting or request
    POSTED = auto()
    ASKED_FOR = auto()
    UNTAKEN = auto()  # the posting expired
    CANCELLED = auto()


@dataclass(frozen=True)
class Stretch:
    """A stretch is a run of hours in one shift that all have the same status."""

    hours: Span
    standing: Standing
    holder: Person | None = None
    posting: Posting | None = None
    request: Claim | None = None
    in_return: Span | None = None  # what the holder would get from a pending trade
    named: str = ""  # the colleagues' names, if the posting is offered only to them

    @property
    def holder_id(self) -> int | None:
        return self.holder.pk if self.holder else None

    @property
    def is_posted_or_requested(self) -> bool:
        return self.standing in {Standing.POSTED, Standing.ASKED_FOR}

    @property
    def can_be_withdrawn(self) -> bool:
        return bool(
            self.is_posted_or_requested and self.posting and self.posting.giver_id == self.holder_id
        )

    @property
    def only_carries_trades(self) -> bool:
        """Return whether this is just a trade offer, which has a card of its own."""
        return bool(not self.request and self.posting and self.posting.only_carries_trades)

    def says(self, reader: int, clock: LocalClock, *, out_of: Hours) -> str:
        """Describe the stretch to the reader, naming its hours if they differ from `out_of`."""
        span = "" if self.hours == Span.of(out_of) else clock.span(*self.hours)
        is_holder = self.holder_id == reader
        unchanged = "Still yours" if is_holder else "Still open"
        if self.holder and not is_holder:
            unchanged = f"{self.holder} works it"
        if self.request:
            return (
                f"{self._describe_request(reader, clock, span)} "
                f"{unchanged} until the charge nurse approves."
            )
        if self.standing == Standing.POSTED and self.posting:
            to = f" to {self.named}" if self.named and is_holder else ""
            if self.posting.wants_trade:
                return f"Offered{to} for a trade. {unchanged} until a trade is accepted."
            posted = f"{span} is posted" if span else "Posted"
            still = f" {unchanged} until someone takes it." if self.holder else ""
            return f"{posted}{to}.{still}"
        hours = span or "this shift"
        if self.standing == Standing.UNTAKEN:
            still = "You still work it." if is_holder else f"{self.holder} still works it."
            return f"Nobody took {hours}. {still if self.holder else 'It is still open.'}"
        if self.standing == Standing.CANCELLED:
            return f"{span or 'This shift'} was canceled."
        if not self.holder:
            return f"{span or 'This shift'} is open."
        return f"You work {hours}." if is_holder else f"{self.holder} works {hours}."

    def _describe_request(self, reader: int, clock: LocalClock, span: str) -> str:
        assert self.request
        taker, giver = self.request.taker, self.request.posting.giver
        other = giver if taker == self.holder else taker
        who = "You" if other and other.pk == reader else other
        if self.in_return:
            return f"{who} would take it in trade for {clock.dated_span(*self.in_return)}."
        return f"{who} claimed {span or 'this shift'}."


class ShiftStatuses:
    """This class loads some shifts' pieces, with their postings and requests, once."""

    def __init__(self, shifts: Collection[Shift], now: datetime) -> None:
        self._pieces: dict[int, list[Shift]] = defaultdict(list)
        self._stretches_by_piece: dict[int, list[Stretch]] = defaultdict(list)
        if not shifts:
            return
        pieces = _pieces_of(shifts)
        for piece in sorted(pieces, key=lambda piece: piece.starts_at):
            self._pieces[piece.whole_id].append(piece)
        self._load_requests(pieces, now)
        self._load_postings(pieces, now)

    def pieces_of(self, shift: Shift) -> list[Shift]:
        return self._pieces[shift.whole_id]

    def postings_and_requests_on(self, shift: Shift) -> list[Stretch]:
        """Return the stretches of this piece alone that have a posting or a request."""
        pieces = [piece for piece in self.pieces_of(shift) if piece == shift]
        return [
            stretch
            for piece in pieces
            for stretch in self._stretches_in(piece, Span.of(piece))
            if stretch.standing != Standing.SETTLED
        ]

    def of(self, shift: Shift, hours: Hours) -> list[Stretch]:
        """Return stretches for all of these hours, whichever piece of the shift has them now."""
        hours, pieces = Span.of(hours), self.pieces_of(shift)
        found = [Stretch(gone, Standing.CANCELLED) for gone in hours.without(*pieces)]
        for piece in pieces:
            if shared := hours.within(piece):
                found += self._stretches_in(piece, shared)
        return sorted(found, key=lambda stretch: stretch.hours)

    def _stretches_in(self, piece: Shift, hours: Span) -> list[Stretch]:
        found: list[Stretch] = []
        for stretch in [*self._stretches_by_piece[piece.pk], Stretch(hours, Standing.SETTLED)]:
            is_stale = stretch.standing == Standing.UNTAKEN and stretch.holder_id != piece.holder_id
            if (shared := hours.within(stretch.hours)) and not is_stale:
                remaining = shared.without(*(earlier.hours for earlier in found))
                found += [replace(stretch, hours=span, holder=piece.holder) for span in remaining]
        return sorted(found, key=lambda stretch: stretch.hours)

    def _load_requests(self, pieces: list[Shift], now: datetime) -> None:
        ids = [piece.pk for piece in pieces]
        waiting = Claim.objects.pending().filter(
            Q(posting__shift__in=ids) | Q(in_return__in=ids), lapses_at__gt=now
        )
        for claim in waiting.prefetch_related("taker", "posting__giver", "in_return"):
            asked = Stretch(
                Span.of(claim), Standing.ASKED_FOR, posting=claim.posting, request=claim
            )
            if other := claim.in_return:
                half = replace(asked, hours=Span.of(other), in_return=asked.hours)
                self._stretches_by_piece[other.pk].append(half)
                asked = replace(asked, in_return=half.hours)
            self._stretches_by_piece[claim.posting.shift_id].append(asked)

    def _load_postings(self, pieces: list[Shift], now: datetime) -> None:
        unclaimed = Posting.with_trades.filter(
            shift__in=[piece.pk for piece in pieces],
            status__in=[Posting.Status.OPEN, Posting.Status.EXPIRED],
        )
        found = list(unclaimed.select_related("giver").order_by("-closes_at"))
        people = Person.objects.in_bulk(
            {pk for posting in found for pk in posting.offered_to or ()}
        )
        for posting in found:
            is_open = posting.status_at(now) == Posting.Status.OPEN
            if is_open or not posting.only_carries_trades:
                self._stretches_by_piece[posting.shift_id].append(
                    Stretch(
                        Span.of(posting),
                        Standing.POSTED if is_open else Standing.UNTAKEN,
                        posting.giver,
                        posting,
                        named=", ".join(sorted(people[pk].name for pk in posting.offered_to or ())),
                    )
                )


def _pieces_of(shifts: Collection[Shift]) -> list[Shift]:
    """Return the standing pieces with their holders. An uncut shift is its own only piece."""
    pieces = list({shift for shift in shifts if not shift.piece_of and not shift.cancelled_at})
    if cut := [shift for shift in shifts if shift.piece_of]:
        pieces += Shift.objects.standing().pieces_of(*cut)
    prefetch_related_objects(pieces, "holder")
    return pieces
