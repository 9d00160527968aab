"""A shift is extra if it takes a nurse above the hours first published for them that workweek."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime, time, timedelta
from typing import NamedTuple

from django.db.models import BigIntegerField, Q
from django.db.models.functions import Coalesce

from claims.roster.models import Shift
from claims.rules.policy import Policy
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span, joined
from claims.staff.models import Event, Membership, Unit

WEEK = timedelta(weeks=1)
REACH = timedelta(days=9)  # a workweek, and a shift that crosses either end of it


class _Week(NamedTuple):
    """These are one person's hours in one workweek, on all their units."""

    published: list[Span]
    worked: list[Span]

    def is_extra(self, shift: Shift) -> bool:
        """Count the published hours that the nurse kept, and then the others in time order.

        So a shift that only replaces published hours is not extra, however the nurse came by it.
        """
        if not Span.of(shift).without(*self.published):
            return False
        gained = (span for run in joined(self.worked) for span in run.without(*self.published))
        lost = (span for run in joined(self.published) for span in run.without(*self.worked))
        so_far = (
            Span(span.starts_at, min(span.ends_at, shift.ends_at))
            for span in gained
            if span.starts_at < shift.ends_at
        )
        return _total(so_far) > _total(lost)


def extra_among(unit: Unit, shifts: Sequence[Shift]) -> list[Shift]:
    """Return those of these shifts that are extra for their holders."""
    origin = Policy.of(unit.rules).workweek_origin

    def week_of(shift: Shift) -> int:
        """A piece that starts after midnight is in the week of its workday."""
        start = unit.clock.local(shift.starts_at).replace(tzinfo=None)
        return (min(start, datetime.combine(shift.workday, time.max)) - origin) // WEEK

    nearby = _shifts_near(shifts)
    weeks: dict[tuple[int | None, int], _Week] = defaultdict(lambda: _Week([], []))
    for shift in nearby:
        if not shift.cancelled_at:
            weeks[shift.holder_id, week_of(shift)].worked.append(Span.of(shift))
    for shift in _published(nearby):
        # The listing has the hours from before any change of times.
        listing = shift.listing
        hours = listing if listing and listing.person_id == shift.listed_for_id else shift
        weeks[shift.listed_for_id, week_of(shift)].published.append(Span.of(hours))
    return [shift for shift in shifts if weeks[shift.holder_id, week_of(shift)].is_extra(shift)]


def _shifts_near(shifts: Sequence[Shift]) -> list[Shift]:
    """Return what the holders work or were scheduled for, on any unit, even if it is canceled."""
    people, starts = {shift.holder_id for shift in shifts}, [shift.starts_at for shift in shifts]
    nearby = Shift.objects.worked().filter(
        Q(holder__in=people) | Q(listed_for__in=people),
        unit__in=Membership.objects.filter(person__in=people).values("unit"),
        starts_at__range=(min(starts) - REACH, max(starts) + REACH),
        joined_into=None,
    )
    return list(nearby.select_related("listing"))


def _published(shifts: Collection[Shift]) -> list[Shift]:
    """Return the shifts that were published for someone, or typed in because they were missing.

    That leaves out a shift that was added by hand, the receiving unit's copy of a float, and a
    shift that was taken back as a mistake in the schedule.
    """
    events = Event.objects.filter(shift_id__in=[shift.pk for shift in shifts])
    added = set(
        events.filter(kind__in=[Kind.SHIFT_ADDED, Kind.FLOATED_IN]).values_list(
            "shift_id", Coalesce("taker__merged_into", "taker", output_field=BigIntegerField())
        )
    )
    removals = events.filter(kind__in=[Kind.REMOVED, Kind.REPUBLISHED], facts__cancelled=True)
    taken_back = set(removals.values_list("shift_id", flat=True))
    return [
        shift
        for shift in shifts
        if (shift.whole_id, shift.listed_for_id) not in added
        and not (shift.cancelled_at and shift.pk in taken_back)
    ]


def _total(spans: Iterable[Span]) -> timedelta:
    return sum((span.length for span in spans), timedelta())
