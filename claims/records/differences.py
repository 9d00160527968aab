"""This module compares each person's hours on a unit with those in the official schedule.

It does not matter which shift has the hours, so any round trip nets to nothing.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import NamedTuple

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import BigIntegerField, F, OuterRef, Q
from django.db.models.functions import Coalesce

from claims.roster.models import LONGEST_SHIFT, Shift
from claims.rules.kinds import FLOOR
from claims.staff.fingerprints import fingerprint
from claims.staff.formats.local_time import Span, joined
from claims.staff.models import Event, Person, Unit
from claims.swaps.filling.incentives import Share, incentives_on
from claims.swaps.models import Incentive, Portion, total


class Line(NamedTuple):
    hours: Span
    person: Person
    kind: str = FLOOR


class _Entry(NamedTuple):
    """An entry is an unbroken run of one person's official or worked hours in one whole shift."""

    hours: Span
    person: Person
    whole_id: int
    is_official: bool
    kind: str

    @property
    def line(self) -> Line:
        return Line(self.hours, self.person, self.kind)


@dataclass(frozen=True)
class Difference:
    """This describes how some shifts, in all their pieces, differ from the official schedule.

    It covers several shifts if someone's hours went from one of them to another. They are then
    checked off together, so that what netted to nothing cannot come back.
    """

    pieces: list[Shift]  # in id order
    checkoff: Event | None = None  # set if just checked off; `pieces` then has the earlier state
    incentives: Sequence[Share] = ()

    @property
    def whole_ids(self) -> set[int]:
        return {piece.whole_id for piece in self.pieces}

    @property
    def shift(self) -> Shift:
        """Return the oldest whole shift that has something to enter."""
        whole_id = min((entry.whole_id for entry in self._changed), default=self.pieces[0].pk)
        return self._whole(whole_id)

    @property
    def removals(self) -> list[Line]:
        return [entry.line for entry in self._changed if entry.is_official]

    @property
    def additions(self) -> list[Line]:
        return [entry.line for entry in self._changed if not entry.is_official]

    @property
    def lines(self) -> list[Line]:
        return [*self.removals, *self.additions]

    @property
    def added(self) -> list[tuple[Line, Portion | None]]:
        return [(line, self.incentive_on(line)) for line in self.additions]

    @property
    def wins_to_enter(self) -> list[Incentive]:
        """Return the incentives that were won on hours that were already the winner's own."""
        return [share.won for share in self.incentives if share.won.is_to_enter]

    def incentive_on(self, line: Line | None) -> Portion | None:
        """Return all that a line's person gets for its hours, if anything."""
        if not line:
            return None
        own = (share for share in self.incentives if share.person_id == line.person.pk)
        won = total((share.portion for share in own if line.hours.covers(share)), line.hours)
        return won if won.amount else None

    def shift_of(self, line: Line) -> Shift:
        """Return the piece that has exactly a line's hours, or else the line's whole shift."""
        for piece in self.pieces:
            if not piece.cancelled_at and (Span.of(piece), piece.holder, piece.kind) == line:
                return piece
        entries = (entry for entry in self._changed if entry.line == line)
        return self._whole(next(entries).whole_id)

    @property
    def hours(self) -> Span:
        spans = [line.hours for line in self.lines]
        return Span(min(span.starts_at for span in spans), max(span.ends_at for span in spans))

    @property
    def seen(self) -> str:
        sides = self.removals, self.additions
        return fingerprint(
            [[(line.person.pk, line.hours.stored()) for line in side] for side in sides]
        )

    def _whole(self, whole_id: int) -> Shift:
        return next(piece for piece in self.pieces if piece.whole_id == whole_id)

    @cached_property
    def _changed(self) -> list[_Entry]:
        changed = (entry for work in _same_work(self.pieces) for entry in self._net(work))
        return sorted(changed, key=lambda entry: (entry.hours, entry.person.pk))

    def _net(self, work: list[_Entry]) -> Iterator[_Entry]:
        """Yield the hours that are only official or only worked.

        Hours that came with a new incentive never net, or payroll would not hear of it.
        """
        winners = {won.person_id for won in self.wins_to_enter}
        with_incentive = [
            entry
            for entry in work
            if not entry.is_official
            and (entry.person.pk in winners or entry._replace(is_official=True) not in work)
            and self.incentive_on(entry.line)
        ]
        yield from with_incentive
        rest = [entry for entry in work if entry not in with_incentive]
        official = [entry for entry in rest if entry.is_official]
        worked = [entry for entry in rest if not entry.is_official]
        for side, other_side in [(official, worked), (worked, official)]:
            for hours in set(_runs(side)) - set(_runs(other_side)):
                first = next(entry for entry in side if hours.covers(entry.hours))
                yield first._replace(hours=hours)


def differences_on(unit: Unit) -> list[Difference]:
    """Return the unit's differences, including those that net to nothing and so have no lines."""
    pieces = load_pieces(_whole_ids_to_compare(unit))
    incentives = incentives_on(pieces)
    group_of = {piece.whole_id: frozenset([piece.whole_id]) for piece in pieces}
    for work in _same_work(pieces):
        group = frozenset[int]().union(*(group_of[entry.whole_id] for entry in work))
        group_of |= dict.fromkeys(group, group)
    by_group = defaultdict(list)
    for piece in pieces:
        by_group[group_of[piece.whole_id]].append(piece)
    return [
        Difference(own_pieces, incentives=[won for pk in sorted(group) for won in incentives[pk]])
        for group, own_pieces in by_group.items()
    ]


def load_pieces(whole_ids: Collection[int]) -> list[Shift]:
    pieces = Shift.objects.cut_from(set(whole_ids)).order_by("pk")
    return list(pieces.select_related("holder", "official_holder", "role", "unit"))


def _whole_ids_to_compare(unit: Unit) -> set[int]:
    """Return the shifts that differ, and any in which their official holders have those hours."""
    worked = Q(holder__isnull=False, cancelled_at=None)
    agrees = Q(
        official_holder=F("holder"),
        official_starts_at=F("starts_at"),
        official_ends_at=F("ends_at"),
    )
    differs = worked & (Q(official_holder=None) | ~agrees) | ~worked & ~Q(official_holder=None)
    whole_id = Coalesce("piece_of", "pk", output_field=BigIntegerField())
    instead = unit.shifts.standing().filter(
        holder=OuterRef("official_holder"),
        starts_at__gte=OuterRef("official_starts_at") - LONGEST_SHIFT,
        starts_at__lt=OuterRef("official_ends_at"),
        ends_at__gt=OuterRef("official_starts_at"),
    )
    won_on = unit.incentives.filter(is_to_enter=True).values("whole_id")
    rows = unit.shifts.filter(differs | Q(pk__in=won_on)).values_list(
        whole_id, ArraySubquery(instead.values_list(whole_id))
    )
    return {pk for own, others in rows for pk in (own, *others)}


def _same_work(pieces: Sequence[Shift]) -> Iterator[list[_Entry]]:
    """Group each person's entries that overlap by more than a handover, directly or in a chain."""
    handover = pieces[0].unit.handover if pieces else timedelta()
    work: list[_Entry] = []
    for entry in sorted(
        _entries(pieces), key=lambda entry: (entry.person.pk, entry.kind, entry.hours)
    ):
        if work and not any(_is_same_work(entry, earlier, handover) for earlier in work):
            yield work
            work = []
        work.append(entry)
    if work:
        yield work


def _is_same_work(entry: _Entry, other: _Entry, handover: timedelta) -> bool:
    is_alike = (entry.person, entry.kind) == (other.person, other.kind)
    return is_alike and entry.hours.overlaps_beyond(handover, other.hours)


def _entries(pieces: Iterable[Shift]) -> list[_Entry]:
    spans: dict[tuple[Person, int, bool, str], list[Span]] = defaultdict(list)
    for piece in pieces:
        if piece.official_holder and piece.official_starts_at and piece.official_ends_at:
            official = Span(piece.official_starts_at, piece.official_ends_at)
            spans[piece.official_holder, piece.whole_id, True, piece.kind].append(official)
        if piece.holder and not piece.cancelled_at:
            spans[piece.holder, piece.whole_id, False, piece.kind].append(Span.of(piece))
    return [_Entry(hours, *key) for key, own_spans in spans.items() for hours in joined(own_spans)]


def _runs(entries: Iterable[_Entry]) -> list[Span]:
    return joined(entry.hours for entry in entries)
