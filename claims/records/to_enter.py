"""This module lists changes to enter in the hospital's official schedule, and checks them off."""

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
    """This describes how one shift, in all its pieces, differs from the official schedule."""

    pieces: list[Shift]  # the first is the original shift
    checkoff: Event | None = None  # set if just checked off; `pieces` then has the earlier state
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
        won = (
            incentive
            for incentive in self.incentives
            if line and incentive.person_id == line.person.pk
        )
        return next((incentive for incentive in won if line and line.hours.within(incentive)), None)

    @property
    def added(self) -> list[tuple[Line, Incentive | None]]:
        return [(line, self.incentive_on(line)) for line in self.additions]

    @property
    def lines(self) -> list[Line]:
        return [*self.removals, *self.additions]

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

    @property
    def _official(self) -> list[Line]:
        return _merge_lines(
            Line(Span(piece.official_starts_at, piece.official_ends_at), piece.official_holder)
            for piece in self.pieces
            if piece.official_holder and piece.official_starts_at and piece.official_ends_at
        )

    @property
    def _worked(self) -> list[Line]:
        standing = [piece for piece in self.pieces if not piece.cancelled_at]
        return _merge_lines(
            Line(Span.of(piece), piece.holder) for piece in standing if piece.holder
        )


def _merge_lines(lines: Iterable[Line]) -> list[Line]:
    by_person = defaultdict(list)
    for hours, person in lines:
        by_person[person].append(hours)
    found = [Line(span, person) for person, spans in by_person.items() for span in joined(spans)]
    return sorted(found, key=lambda line: (line.hours, line.person.pk))


def still_to_enter(unit: Unit) -> list[Difference]:
    """Return the differences from the official schedule.

    They are computed from the shifts, so a swap that is undone leaves the list or returns to it.
    """
    worked = Q(holder__isnull=False, cancelled_at=None)
    agrees = Q(
        official_holder=F("holder"),
        official_starts_at=F("starts_at"),
        official_ends_at=F("ends_at"),
    )
    differs = worked & (Q(official_holder=None) | ~agrees) | ~worked & ~Q(official_holder=None)
    return _in_order(_differences(*unit.shifts.filter(differs)))


def with_recent_checkoffs(unit: Unit, now: datetime) -> list[Difference]:
    """Return what is still to enter, and what was recently checked off.

    A checked card keeps its place for a while, so that no other card slides under the user's thumb.
    """
    recent = unit.events.filter(kind=Kind.ENTERED, at__gt=now - UNDO_WINDOW)
    checked_off = filter(
        None, map(_difference_before_checkoff, set(recent.values_list("shift_id", flat=True)))
    )
    return _in_order([*still_to_enter(unit), *checked_off])


def mark_entered(*, by: Actor, shift: Shift, seen: str) -> None:
    """Record that the shift, as it now stands, was typed into the hospital's official schedule."""
    with changing(shift.unit_id, by=by, access=Access.CHARGE) as change:
        [difference] = _differences(shift)
        if not difference.lines:
            raise AlreadyDone("There is nothing left to enter for that shift.")
        if seen != difference.seen:
            raise Refusal(Code.CHANGED, CHANGED_MEANWHILE)
        hours, was = difference.hours, _official_state(difference.pieces)
        for piece in difference.pieces:
            piece.mark_official()
        Shift.objects.bulk_update(difference.pieces, OFFICIAL)
        facts = {"was": was, "became": _official_state(difference.pieces)}
        change.record(Kind.ENTERED, hours, shift_id=shift.whole_id, facts=facts)


def record_as_entered(
    change: Change, whole_id: int, described: Mapping[int, tuple[int, Span]]
) -> None:
    """Record that the official schedule has these holders and hours, by piece id.

    This applies no matter what has happened to the shift since.
    """
    [difference] = _differences(Shift.objects.get(pk=whole_id))
    pieces, was = difference.pieces, _official_state(difference.pieces)
    for piece in pieces:
        piece.official_holder_id = None
        if piece.pk in described:
            piece.official_holder_id, hours = described[piece.pk]
            piece.official_starts_at, piece.official_ends_at = hours
    if (became := _official_state(pieces)) != was:
        Shift.objects.bulk_update(pieces, OFFICIAL)
        spans = [Span.read(stored[1:]) for stored in [*was.values(), *became.values()]]
        extent = Span(min(span.starts_at for span in spans), max(span.ends_at for span in spans))
        change.record(Kind.ENTERED, extent, shift_id=whole_id, facts={"was": was, "became": became})


def undo_checkoff(*, by: Actor, shift: Shift) -> None:
    with changing(shift.unit_id, by=by, access=Access.CHARGE) as change:
        if not (before := _difference_before_checkoff(shift.whole_id)):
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
    incentives = incentives_on(
        piece for shift_pieces in by_whole.values() for piece in shift_pieces
    )
    return [
        Difference(shift_pieces, incentives=incentives[whole_id])
        for whole_id, shift_pieces in by_whole.items()
    ]


def _in_order(differences: Iterable[Difference]) -> list[Difference]:
    real = [difference for difference in differences if difference.lines]
    return sorted(real, key=lambda difference: (difference.hours.starts_at, difference.shift.pk))


def _official_state(pieces: list[Shift]) -> dict[str, list[Any]]:
    """Return what the official schedule has for these pieces, in the form that an event stores."""
    return {
        str(piece.pk): [piece.official_holder_id, *Span(start, end).stored()]
        for piece in pieces
        if piece.official_holder_id
        and (start := piece.official_starts_at)
        and (end := piece.official_ends_at)
    }


def _with_current_holders(stored: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """Replace each stored holder id with the current id, since records may have been merged."""
    return {
        pk: [Person.current_id(holder_id), *hours] for pk, (holder_id, *hours) in stored.items()
    }


def _difference_before_checkoff(whole_id: int | None) -> Difference | None:
    """Return the difference as it was before it was checked off.

    Return None if the shift or the official schedule has changed since.
    """
    checkoff = Event.objects.filter(shift_id=whole_id, kind=Kind.ENTERED).order_by("pk").last()
    if not (checkoff and checkoff.facts):
        return None
    [current] = _differences(Shift.objects.get(pk=whole_id or 0))
    if current.lines or _official_state(current.pieces) != _with_current_holders(
        checkoff.facts["became"]
    ):
        return None
    pieces = [copy(piece) for piece in current.pieces]
    earlier_state = _with_current_holders(checkoff.facts["was"])
    for piece in pieces:
        piece.official_holder = None
        if was := earlier_state.get(str(piece.pk)):
            piece.official_holder_id = was[0]
            piece.official_starts_at, piece.official_ends_at = Span.read(was[1:])
    before = Difference(pieces, checkoff, current.incentives)
    return before if before.lines else None


def write_differences(unit: Unit, out: Writable) -> None:
    def cells(line: Line | None) -> list[str]:
        if line is None:
            return ["", "", ""]
        times = (unit.clock.local(moment).isoformat() for moment in line.hours)
        return [as_text(line.person.name), *times]

    writer = csv.writer(out, lineterminator="\n")
    # A unit that has never had an incentive keeps the columns that its other programs expect.
    differences = still_to_enter(unit)
    has_had_incentive = (
        any(difference.incentives for difference in differences) or unit.incentives.exists()
    )
    extra_columns = ["incentive", "amount"] if has_had_incentive else []
    change_columns = ["was_name", "was_start", "was_end", "name", "start", "end"]
    writer.writerow(["id", "role", *change_columns, *extra_columns])
    for difference in differences:
        standing = {Span.of(piece): piece for piece in difference.pieces if not piece.cancelled_at}
        shift_of = {
            addition: standing.get(addition.hours, difference.shift)
            for addition in difference.additions
        }
        # The official schedule's entry shares a row with the piece that kept the shift's id.
        additions = sorted(shift_of, key=lambda addition: shift_of[addition].pk)
        rows = list(zip_longest(difference.removals, additions))
        for removal, addition in sorted(rows, key=lambda row: (row[1] or row[0]).hours):
            shift = shift_of[addition] if addition else difference.shift
            won = difference.incentive_on(addition)
            extra = [as_text(won.label), str(won.amount)] if won else [""] * len(extra_columns)
            writer.writerow(
                [shift.pk, as_text(shift.role.name), *cells(removal), *cells(addition), *extra]
            )
