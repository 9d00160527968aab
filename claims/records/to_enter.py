"""What the hospital's official schedule has yet to be told, and ticking that off."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import zip_longest
from typing import Any, NamedTuple

from django.db.models import F, Q

from claims.records.export import Writable, as_text
from claims.roster.models import Shift
from claims.sheets.interview import fingerprint
from claims.staff.changes import Actor, Change, changing
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span, joined
from claims.staff.models import Access, Event, Person, Unit
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.checks import CHANGED_MEANWHILE
from claims.swaps.filling.incentives import incentives_on
from claims.swaps.models import Incentive

UNDO_WINDOW = timedelta(minutes=30)
OFFICIAL = ["official_holder", "official_starts_at", "official_ends_at"]


class Line(NamedTuple):
    hours: Span
    person: Person


@dataclass(frozen=True)
class Difference:
    """How one shift, in all its pieces, differs from the official schedule."""

    pieces: list[Shift]  # the first is the one that was whole
    tick: Event | None = None  # it has just been ticked off, and this is how it was
    incentives: Sequence[Incentive] = ()

    @property
    def shift(self) -> Shift:
        return self.pieces[0]

    @property
    def removals(self) -> list[Line]:
        return [line for line in self._official if line not in self._worked]

    @property
    def additions(self) -> list[Line]:
        return [line for line in self._worked if line not in self._official]

    def incentive_on(self, line: Line | None) -> Incentive | None:
        hers = (one for one in self.incentives if line and one.person_id == line.person.pk)
        return next((one for one in hers if line and line.hours.within(one)), None)

    @property
    def added(self) -> list[tuple[Line, Incentive | None]]:
        return [(line, self.incentive_on(line)) for line in self.additions]

    @property
    def lines(self) -> list[Line]:
        return [*self.removals, *self.additions]

    @property
    def hours(self) -> Span:
        spans = [line.hours for line in self.lines]
        return Span(min(one.starts_at for one in spans), max(one.ends_at for one in spans))

    @property
    def seen(self) -> str:
        sides = self.removals, self.additions
        return fingerprint(
            [[(one.person.pk, one.hours.stored()) for one in side] for side in sides]
        )

    @property
    def _official(self) -> list[Line]:
        return _stretches(
            Line(Span(one.official_starts_at, one.official_ends_at), one.official_holder)
            for one in self.pieces
            if one.official_holder and one.official_starts_at and one.official_ends_at
        )

    @property
    def _worked(self) -> list[Line]:
        standing = [one for one in self.pieces if not one.cancelled_at]
        return _stretches(Line(Span.of(one), one.holder) for one in standing if one.holder)


def _stretches(lines: Iterable[Line]) -> list[Line]:
    by_person = defaultdict(list)
    for hours, person in lines:
        by_person[person].append(hours)
    found = [Line(span, person) for person, hers in by_person.items() for span in joined(hers)]
    return sorted(found, key=lambda line: (line.hours, line.person.pk))


def still_to_enter(unit: Unit) -> list[Difference]:
    """Worked out from the shifts, so a swap that is undone leaves the list, or returns to it."""
    worked = Q(holder__isnull=False, cancelled_at=None)
    agrees = Q(
        official_holder=F("holder"),
        official_starts_at=F("starts_at"),
        official_ends_at=F("ends_at"),
    )
    differs = worked & (Q(official_holder=None) | ~agrees) | ~worked & ~Q(official_holder=None)
    return _in_order(_differences(*unit.shifts.filter(differs)))


def with_recent_ticks(unit: Unit, now: datetime) -> list[Difference]:
    """A ticked card keeps its place for a while, so that no other slides under her thumb."""
    recent = unit.events.filter(kind=Kind.ENTERED, at__gt=now - UNDO_WINDOW)
    ticked = filter(None, map(_before_its_tick, set(recent.values_list("shift_id", flat=True))))
    return _in_order([*still_to_enter(unit), *ticked])


def mark_entered(*, by: Actor, shift: Shift, seen: str) -> None:
    """She has typed the shift, as it now stands, into the hospital's official schedule."""
    with changing(shift.unit_id, by=by, access=Access.CHARGE) as change:
        [difference] = _differences(shift)
        if not difference.lines:
            raise AlreadyDone("There is nothing left to enter for that shift.")
        if seen != difference.seen:
            raise Refusal(Code.CHANGED, CHANGED_MEANWHILE)
        hours, was = difference.hours, _officially(difference.pieces)
        for piece in difference.pieces:
            piece.mark_official()
        Shift.objects.bulk_update(difference.pieces, OFFICIAL)
        facts = {"was": was, "became": _officially(difference.pieces)}
        change.record(Kind.ENTERED, hours, shift_id=shift.whole_id, facts=facts)


def record_as_entered(
    change: Change, whole_id: int, described: Mapping[int, tuple[int, Span]]
) -> None:
    """The official schedule has these holders and hours, by piece, whatever has happened since."""
    [difference] = _differences(Shift.objects.get(pk=whole_id))
    pieces, was = difference.pieces, _officially(difference.pieces)
    for piece in pieces:
        piece.official_holder_id = None
        if piece.pk in described:
            piece.official_holder_id, hours = described[piece.pk]
            piece.official_starts_at, piece.official_ends_at = hours
    if (became := _officially(pieces)) != was:
        Shift.objects.bulk_update(pieces, OFFICIAL)
        spans = [Span.read(one[1:]) for one in [*was.values(), *became.values()]]
        extent = Span(min(one.starts_at for one in spans), max(one.ends_at for one in spans))
        change.record(Kind.ENTERED, extent, shift_id=whole_id, facts={"was": was, "became": became})


def undo_tick(*, by: Actor, shift: Shift) -> None:
    with changing(shift.unit_id, by=by, access=Access.CHARGE) as change:
        if not (before := _before_its_tick(shift.whole_id)):
            raise Refusal(Code.CHANGED, CHANGED_MEANWHILE)
        Shift.objects.bulk_update(before.pieces, OFFICIAL)
        change.record(Kind.UNENTERED, before.hours, shift_id=shift.whole_id)


def _differences(*shifts: Shift) -> list[Difference]:
    pieces = Shift.objects.pieces_of(*shifts).select_related(
        "holder", "official_holder", "role", "unit"
    )
    by_whole = defaultdict(list)
    for piece in pieces.order_by("pk"):
        by_whole[piece.whole_id].append(piece)
    incentives = incentives_on(piece for its_pieces in by_whole.values() for piece in its_pieces)
    return [
        Difference(its_pieces, incentives=incentives[whole_id])
        for whole_id, its_pieces in by_whole.items()
    ]


def _in_order(differences: Iterable[Difference]) -> list[Difference]:
    real = [one for one in differences if one.lines]
    return sorted(real, key=lambda one: (one.hours.starts_at, one.shift.pk))


def _officially(pieces: list[Shift]) -> dict[str, list[Any]]:
    """What the official schedule has of these pieces, in the form that an event stores."""
    return {
        str(one.pk): [one.official_holder_id, *Span(start, end).stored()]
        for one in pieces
        if one.official_holder_id
        and (start := one.official_starts_at)
        and (end := one.official_ends_at)
    }


def _with_current_holders(stored: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """A holder whom an event stored may since have been merged into another record."""
    return {pk: [Person.id_now(holder_id), *hours] for pk, (holder_id, *hours) in stored.items()}


def _before_its_tick(whole_id: int | None) -> Difference | None:
    """The difference as it was before it was ticked off, or None if either side has changed."""
    tick = Event.objects.filter(shift_id=whole_id, kind=Kind.ENTERED).order_by("pk").last()
    if not (tick and tick.facts):
        return None
    [now] = _differences(Shift.objects.get(pk=whole_id or 0))
    if now.lines or _officially(now.pieces) != _with_current_holders(tick.facts["became"]):
        return None
    pieces = [copy(piece) for piece in now.pieces]
    before_tick = _with_current_holders(tick.facts["was"])
    for piece in pieces:
        piece.official_holder = None
        if was := before_tick.get(str(piece.pk)):
            piece.official_holder_id = was[0]
            piece.official_starts_at, piece.official_ends_at = Span.read(was[1:])
    before = Difference(pieces, tick, now.incentives)
    return before if before.lines else None


def write_differences(unit: Unit, out: Writable) -> None:
    def cells(line: Line | None) -> list[str]:
        if line is None:
            return ["", "", ""]
        times = (unit.clock.local(one).isoformat() for one in line.hours)
        return [as_text(line.person.name), *times]

    writer = csv.writer(out, lineterminator="\n")
    # A unit that has never had an incentive keeps the columns that its other programs expect.
    differences = still_to_enter(unit)
    has_had_one = any(one.incentives for one in differences) or unit.incentives.exists()
    more = ["incentive", "amount"] if has_had_one else []
    was_and_is = ["was_name", "was_start", "was_end", "name", "start", "end"]
    writer.writerow(["id", "role", *was_and_is, *more])
    for difference in differences:
        standing = {Span.of(one): one for one in difference.pieces if not one.cancelled_at}
        shift_of = {now: standing.get(now.hours, difference.shift) for now in difference.additions}
        # What the official schedule has goes beside the piece that kept the shift's id.
        additions = sorted(shift_of, key=lambda now: shift_of[now].pk)
        rows = list(zip_longest(difference.removals, additions))
        for was, now in sorted(rows, key=lambda row: (row[1] or row[0]).hours):
            shift = shift_of[now] if now else difference.shift
            won = difference.incentive_on(now)
            extra = [as_text(won.label), str(won.amount)] if won else [""] * len(more)
            writer.writerow([shift.pk, as_text(shift.role.name), *cells(was), *cells(now), *extra])
