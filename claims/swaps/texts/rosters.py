"""A single text sums up how a new schedule, or a return to work, changed someone's shifts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from django.conf import settings
from django.urls import reverse

from claims.roster.models import Pick, SignUp
from claims.staff.changes import Change
from claims.staff.formats.local_time import Hours, Span
from claims.staff.models import Event, Person, Unit
from claims.staff.texting import ROOM_IN_TWO_SEGMENTS, compose, push_addresses, to_each_address
from claims.staff.unreachable import note_unreachable_people
from claims.swaps.texts import hours_worked, range_over, when
from notifications.outbox import Text, queue_new_texts
from notifications.terms import Importance

MOST_LISTED = 4


class PublishedPeriod(NamedTuple):
    """This is what became of one person's picks."""

    signup: SignUp
    picks: Sequence[Pick]
    moved: Sequence[Pick]
    shifts: int  # how many shifts they have in the period

    def opening(self, room: int) -> str:
        """Name as many of the moved picks as fit in `room` characters, and count the others."""
        shifts = f"{self.shifts or 'no'} shift{'s' * (self.shifts != 1)}"
        says = f"The {self.signup.short_name} schedule is out. You have {shifts}."
        if not self.moved:
            return says + " You got all your picks." * bool(self.picks)
        days = [self.signup.unit.clock.day(pick.starts_at)[4:] for pick in self.moved]
        wordings = (
            f"{says} {'Pick' if len(days) == 1 else 'Picks'} moved or removed: "
            f"{', '.join(days[:count])}{f' and {len(days) - count} more' * (count < len(days))}."
            for count in range(len(days), 0, -1)
        )
        return _first_that_fits(wordings, room)


def changed(
    change: Change,
    event: Event,
    person: Person,
    *,
    gained: Sequence[Hours],
    lost: Sequence[Hours] = (),
    posting_closed: bool = False,
    swap_off: bool = False,
    period: PublishedPeriod | None = None,
) -> list[Text]:
    unit, moved = change.unit, period.moved if period else ()
    everything: list[Hours] = [*gained, *lost, *moved]
    path = (
        reverse("signup-period", args=[period.signup.pk]) if period and moved else reverse("mine")
    )
    ending = " Your post was withdrawn." * posting_closed
    ending += " Your pending swap was canceled." * swap_off
    link = f" See {settings.PUBLIC_URL}{path}"
    room = ROOM_IN_TWO_SEGMENTS - len(ending + link)

    opening = "Your schedule changed."
    if period:
        picked = {Span.of(pick) for pick in period.picks}
        # Someone who picked nothing has only new shifts, and the count says enough.
        gained = [hours for hours in gained if picked and Span.of(hours) not in picked]
        opening = period.opening(room - len(_list_changes(unit, gained, lost, 0)))
    counts = range(MOST_LISTED - posting_closed - swap_off, -1, -1)
    wordings = (
        opening + _list_changes(unit, gained, lost, count, beside_picks=bool(period))
        for count in counts
    )
    says = _first_that_fits(wordings, room) + ending
    text = compose(
        unit=unit,
        phone=person.phone or "",
        occasion=f"event:{event.pk}",
        kind="roster",
        says=says + link,
        importance=Importance.ESSENTIAL,
        expires_at=max(hours.ends_at for hours in everything),
    )
    # The swap that was called off may have been for any hours.
    hours_mentioned = None if swap_off else range_over(everything)
    text = replace(text, bulk=True, hours=hours_mentioned)
    devices = push_addresses(person)
    return to_each_address(
        text, person, devices, unit=unit, now=change.now, pushed_as=says, path=path
    )


def _list_changes(
    unit: Unit,
    gained: Sequence[Hours],
    lost: Sequence[Hours],
    count: int,
    *,
    beside_picks: bool = False,
) -> str:
    """Describe the first `count` changes, and count the others."""
    everything = sorted([*gained, *lost], key=lambda hours: hours.starts_at)
    listed = everything[:count]
    added = [span for span in listed if span in gained]
    says = hours_worked(unit, added, "now ", "; ")
    if beside_picks and added:  # "You now work" would read as their whole schedule.
        says = f" Added: {'; '.join(when(unit, span) for span in added)}."
    if hours := [when(unit, span) for span in listed if span in lost]:
        says += f" You are not working {'; '.join(hours)}."
    if more := len(everything) - len(listed):
        says += f" And {more} more change{'s' * (more > 1)}."
    return says


def _first_that_fits(wordings: Iterable[str], room: int) -> str:
    """Return the first wording that fits, or else the last."""
    for wording in wordings:
        if len(wording) <= room:
            break
    return wording


def announce_gains(change: Change, event: Event, person: Person, gained: Sequence[Hours]) -> None:
    note_unreachable_people(change, [person])
    texts = [replace(text, bulk=False) for text in changed(change, event, person, gained=gained)]
    queue_new_texts(texts, cause=event.summary, now=change.now)
