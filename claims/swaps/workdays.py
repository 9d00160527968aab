"""A workday is all the pieces of one shift that a nurse has, on any unit."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from django.db.models import F, Q
from django.db.models.functions import Now

from claims.roster.models import LONGEST_SHIFT, Shift
from claims.staff.changes import Actor, Change, changing_units
from claims.staff.events import Kind
from claims.staff.models import Access, Event
from claims.staff.refusals import Code, Refusal
from claims.swaps.checks import CHANGED_MEANWHILE
from claims.swaps.models import Away, AwayQuerySet


@dataclass(frozen=True)
class Workday:
    pieces: list[Shift]  # in order
    unit_ids: set[int]  # where the pieces are, and the units that they were floated from

    @property
    def day(self) -> date:
        return self.pieces[0].workday

    def pieces_ahead(self, now: datetime) -> list[Shift]:
        return [piece for piece in self.pieces if piece.ends_at > now]


def workdays_of(person_id: int, first: date, last: date) -> list[Workday]:
    """Return a person's workdays that began on these dates."""
    shifts = Shift.objects.standing().filter(holder=person_id, workday__range=(first, last))
    pieces = list(shifts.select_related("holder", "role").order_by("starts_at"))
    links = _links(person_id, first, last) if pieces else []
    found: list[Workday] = []
    while pieces:
        related = {pieces[0]}
        for _ in links:
            wholes = {shift.whole_id for shift in related}
            related.update(*(link for link in links if wholes & {end.whole_id for end in link}))
        wholes, day = {shift.whole_id for shift in related}, pieces[0].workday
        own = [piece for piece in pieces if piece.whole_id in wholes and piece.workday == day]
        found.append(Workday(own, {shift.unit_id for shift in related}))
        pieces = [piece for piece in pieces if piece not in own]
    return found


def _links(person_id: int, first: date, last: date) -> list[tuple[Shift, Shift]]:
    """Pair each shift that a nurse left with the one that they were floated or called back to."""
    in_range = Q(shift__workday__range=(first, last))
    floats = _floats_of(person_id).filter(in_range)
    links = [(away.shift, away.to_shift) for away in floats if away.to_shift]
    for away in Away.objects.filter(in_range, person=person_id, to_unit=None).exclude(back_at=None):
        since = Event.objects.not_undone().filter(unit=away.unit_id, pk__gt=away.event_id or 0)
        calls = since.filter(kind=Kind.CALLED_BACK, facts__before__away=away.pk)
        links += [(away.shift, to) for to in Shift.objects.filter(pk__in=calls.values("shift_id"))]
    return links


def workday_of(shift: Shift) -> Workday:
    """Return the workday that a shift is part of. Someone must have the shift."""
    workdays = workdays_of(shift.holder_id or 0, shift.workday, shift.workday)
    return next(workday for workday in workdays if shift in workday.pieces)


class RestOfDay(NamedTuple):
    """These are the other unfinished shifts that a shift's holder has on its date."""

    same_workday: list[Shift]
    separate: list[Shift]

    def separate_on(self, unit_id: int) -> list[Shift]:
        """Return the separate shifts that this unit's charge nurses are told about."""
        return [shift for shift in self.separate if shift.unit_id == unit_id]


def rest_of_day(shift: Shift, now: datetime) -> RestOfDay:
    """Return what else the holder still works on this shift's date. A page can call this."""
    rest = RestOfDay([], [])
    if shift.holder_id and not shift.cancelled_at and now < shift.ends_at:
        for workday in workdays_of(shift.holder_id, shift.workday, shift.workday):
            pieces = rest.same_workday if shift in workday.pieces else rest.separate
            pieces.extend(piece for piece in workday.pieces_ahead(now) if piece != shift)
    return rest


def one_by_one(pieces: Iterable[Shift]) -> Iterator[Shift]:
    """Read each of a nurse's pieces again in its turn, since moving one can rejoin the others."""
    for piece in pieces:
        own = Shift.objects.standing().filter(pk=piece.pk, holder=piece.holder_id)
        yield from own.select_related("holder", "role")


class WorkdayChanges(dict[int, Change]):
    """These are the changes on each unit where a nurse's workdays have pieces, by unit id."""

    def __missing__(self, unit_id: int) -> Change:
        raise Refusal(Code.CHANGED, CHANGED_MEANWHILE)  # The nurse has only just been floated.


@contextmanager
def changing_workdays(
    unit_id: int,
    person_id: int | None,
    *,
    by: Actor,
    access: Access | None = None,
    also: Iterable[int] = (),
) -> Iterator[WorkdayChanges]:
    """Lock a unit, and the units that a nurse floats between. Access to the first is enough."""
    floats = _floats_of(person_id or 0).filter(ends_at__gt=Now() - LONGEST_SHIFT)
    float_units = {pk for pair in floats.values_list("unit", "to_unit") for pk in pair}
    with changing_units({unit_id, *float_units, *also}, by=by) as changes:
        if access:
            changes[unit_id].require(access)
        yield WorkdayChanges(changes)


def _floats_of(person_id: int) -> AwayQuerySet:
    floats = Away.objects.filter(person=person_id, to_unit__isnull=False)
    return floats.exclude(back_at=F("starts_at")).select_related("shift", "to_shift")
