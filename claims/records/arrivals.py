"""These queries find who has called off, who is running late, and whose texts are unread."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from claims.records.crews import Duty
from claims.roster.models import Shift
from claims.staff.formats.local_time import Span
from claims.staff.models import Person, Unit
from claims.swaps.absences.running_late import can_be_late_for
from claims.swaps.absences.unread_texts import DUE_WITHIN
from claims.swaps.models import CallOff, CallOffQuerySet, Claim, LateArrival, UnreadText
from claims.swaps.orientees import orientees_left_by
from claims.swaps.workdays import rest_of_day


@dataclass(frozen=True)
class CallOffNow:
    """This is a call-off, with the hours that its nurse still has."""

    request: CallOff
    pieces: list[Shift]
    now: datetime

    @classmethod
    def all_of(cls, requests: CallOffQuerySet, now: datetime) -> list["CallOffNow"]:
        found = requests.select_related("person", "unit", "shift", "closed_by")
        call_offs = [
            cls(request, request.pieces(now), now) for request in found.order_by("starts_at", "pk")
        ]
        for call_off in call_offs:
            if call_off.is_waiting:
                call_off.request.follow(call_off.pieces)
        return call_offs

    @classmethod
    def waiting_on(cls, unit_ids: list[int], now: datetime) -> list["CallOffNow"]:
        found = cls.all_of(CallOff.objects.waiting_on(unit_ids, now), now)
        return [call_off for call_off in found if call_off.is_waiting]

    @property
    def is_waiting(self) -> bool:
        return self.request.status == CallOff.Status.WAITING and bool(self.pieces)

    @property
    def is_off(self) -> bool:
        """Return whether it was accepted, and the nurse has not been put back on the shift."""
        return self.request.status == CallOff.Status.ACCEPTED and not self.pieces

    @property
    def must_phone(self) -> bool:
        return self.request.must_phone(self.now)

    @property
    def is_overdue(self) -> bool:
        return self.now >= self.request.answer_by

    @property
    def orientees(self) -> list[str]:
        return orientees_left_by(self.pieces, self.now)

    def piece_on(self, unit: Unit) -> Shift | None:
        return next((piece for piece in self.pieces if piece.unit_id == unit.pk), None)

    def separate_on(self, unit: Unit) -> list[Shift]:
        """Return the nurse's other shifts there that day, which accepting leaves as they are."""
        first = self.piece_on(unit)
        return rest_of_day(first, self.now).separate_on(unit.pk) if first else []

    @property
    def claims(self) -> list[Claim]:
        """Return the pending claims on these hours, which a sick call would end."""
        pending = Claim.objects.pending().filter(
            posting__shift__in=self.pieces, lapses_at__gt=self.now
        )
        return list(pending.select_related("taker", "posting").order_by("pk"))

    @property
    def has_begun(self) -> bool:
        return self.request.was_under_way or self.now > self.pieces[0].starts_at


class Arrival(NamedTuple):
    """This is what a nurse has said about one of their own shifts, and what they can still say."""

    call_off: CallOffNow | None
    late: LateArrival | None
    can_be_late: bool


@dataclass(frozen=True)
class Arrivals:
    """These are the call-offs and late arrivals of one person, or of some units."""

    call_offs: Sequence[CallOffNow]
    late: Sequence[LateArrival]
    now: datetime

    @classmethod
    def of_person(cls, person: Person | int, now: datetime) -> "Arrivals":
        requests = CallOff.objects.recent(now).filter(person=person)
        standing = requests.exclude(status=CallOff.Status.WITHDRAWN)
        late = LateArrival.objects.current(now).filter(person=person)
        return cls(CallOffNow.all_of(standing, now), list(late), now)

    @property
    def waiting(self) -> list[CallOffNow]:
        return [call_off for call_off in self.call_offs if call_off.is_waiting]

    @property
    def accepted(self) -> list[CallOff]:
        """Return the accepted call-offs whose hours are not over."""
        requests = (call_off.request for call_off in self.call_offs if call_off.is_off)
        return [request for request in requests if request.ends_at > self.now]

    def at(self, shift: Shift) -> Arrival:
        can_be_late = can_be_late_for(shift, self.now)
        return Arrival(self._call_off_for(shift), self._late_for(shift), can_be_late)

    def notes_on(self, duties: Iterable[Duty], unit: Unit) -> dict[int, str]:
        """Return the words that the board shows beside names, by shift id."""
        notes = {}
        for duty in duties if self.call_offs or self.late else ():
            if self._call_off_for(duty):
                notes[duty.pk] = "calling off"
            elif late := self._late_for(duty):
                notes[duty.pk] = f"late, due {unit.clock.time(late.arrives_at)}"
        return notes

    def _call_off_for(self, shift: Shift | Duty) -> CallOffNow | None:
        found = (item for item in self.waiting for piece in item.pieces if piece.pk == shift.pk)
        return next(found, None)

    def _late_for(self, shift: Shift | Duty) -> LateArrival | None:
        own = (late for late in self.late if late.person_id == shift.holder_id)
        return next((late for late in own if late.delays(shift)), None)


class Unread(NamedTuple):
    """These are one person's unread texts, oldest first."""

    person: Person
    texts: list[UnreadText]
    shifts: list[Shift]  # the first piece of each shift that they are due for on this unit
    now: datetime

    @property
    def last(self) -> UnreadText:
        return self.texts[-1]

    @property
    def orientees(self) -> list[str]:
        return orientees_left_by(self.shifts, self.now)


def unread_by_person(ids: Collection[int], now: datetime) -> list[Unread]:
    grouped: dict[tuple[Person, int], list[UnreadText]] = defaultdict(list)
    for text in UnreadText.objects.filter(pk__in=ids).select_related("person").order_by("pk"):
        grouped[text.person, text.unit_id].append(text)
    near = Shift.objects.during(now, now + DUE_WITHIN + timedelta.resolution)
    shifts = list(near.filter(holder__in=[person for person, _ in grouped]).order_by("-starts_at"))
    cards = []
    for (person, unit_id), texts in grouped.items():
        own = [
            shift for shift in shifts if (shift.holder_id, shift.unit_id) == (person.pk, unit_id)
        ]
        firsts = {shift.whole_id: shift for shift in own}
        cards.append(Unread(person, texts, sorted(firsts.values(), key=Span.of), now))
    return cards
