"""This module builds the sign-up calendar that a nurse sees."""

from datetime import date, datetime
from typing import NamedTuple

from claims.planning.grid.sketch import DAY, WEEK, week_of
from claims.records.placement import Part
from claims.roster.models import Pick, SignUp
from claims.roster.picks import unpublished_picks
from claims.roster.wishes import wishlists_for_offers
from claims.rules.facts import Slot
from claims.rules.holidays import holidays_between
from claims.rules.kinds import FLOOR
from claims.rules.wishes import Wish
from claims.signup.schedules import schedules_of
from claims.signup.spots import roles_with_needs, spots_to_pick
from claims.staff.formats.local_time import Span, dates_from
from claims.staff.models import Membership
from claims.staff.viewer import Viewer


class Mark(NamedTuple):
    starts: str
    is_night: bool
    label: str  # picked, moved, planned, or a kind of shift; empty for a published floor shift


class Day(NamedTuple):
    """A day has only plain values, so two days that are equal look the same."""

    date: date
    holiday: str
    marks: tuple[Mark, ...]
    is_picked: bool  # on the shift that is shown
    is_leave: bool
    note: str  # that they are unavailable, or have asked for the day off
    left: int | None  # None if it has no spots


class Week(NamedTuple):
    first: date  # its first day in the period
    days: list[Day | None]  # None for a day outside the period
    can_repeat: bool


def current_signups(viewer: Viewer, now: datetime) -> list[SignUp]:
    """Return the periods on the viewer's own units that are not over, with any open ones first."""
    today = viewer.today(now)
    units = {unit.pk: unit for unit in viewer.own_units if unit.has_signups_on_or_after(today)}
    signups = list(SignUp.objects.filter(unit__in=units, last__gte=today)) if units else []
    for signup in signups:
        signup.unit = units[signup.unit_id]
    return sorted(signups, key=lambda signup: (not signup.is_open(now), bool(signup.published_at)))


class Link(NamedTuple):
    signup: SignUp
    is_open: bool
    turn_starts: datetime | None  # set if the viewer must still wait


def link_to_signup(viewer: Viewer, now: datetime) -> Link | None:
    """Return the viewer's next unpublished period, if their role has spots in it."""
    for signup in current_signups(viewer, now):
        member = viewer.memberships[signup.unit_id]
        if not signup.published_at and member.role.name in roles_with_needs(signup.unit):
            starts = signup.opens_for(member.signup_group)
            return Link(signup, signup.is_open(now), starts if starts > now else None)
    return None


def picks_on(viewer: Viewer, day: date) -> list[Pick]:
    """Return the viewer's picks on a day that is not published yet."""
    if not any(unit.has_signups_on_or_after(day) for unit in viewer.own_units):
        return []
    picks = unpublished_picks().filter(person=viewer.person, spots__day=day)
    return list(picks.select_related("spots__signup__unit"))


class SignUpCalendar:
    """Once sign-up closes, a nurse sees only their picks until the schedule is published."""

    def __init__(
        self, signup: SignUp, member: Membership, now: datetime, part: Part | None
    ) -> None:
        self.signup, self.unit, self.is_open = signup, signup.unit, signup.is_open(now)
        self.turn_starts = signup.opens_for(member.signup_group)
        self.can_pick = self.is_open and now >= self.turn_starts
        self.picks = list(signup.picks.filter(person=member.person_id).order_by("starts_at"))
        starts = (self.unit.clock.local(pick.starts_at) for pick in self.picks)
        self._picked_parts = {start.date(): Part.at(start.hour) for start in starts}
        self.moved = [pick for pick in self.picks if pick.is_moved]
        [self.schedule] = schedules_of(
            self.unit, [member], signup.commitments, with_drafts=self.is_open
        ).values()
        if not self.is_open and not signup.published_at:
            for pick in self.picks:
                self.schedule.add(self.schedule.slot_for(pick))
        self.progress, self.parts = self.schedule.progress, sorted(self.schedule.lengths)
        usual = self.schedule.usual_part or next(iter(self.parts), Part.DAY)
        self.part = part if part and part in self.parts else usual
        self.holidays = holidays_between(self.unit.holidays, signup.first, signup.last)
        self.spots = spots_to_pick(signup, member.role, now) if self.is_open else {}

    @property
    def choices(self) -> list[tuple[str, str]]:
        """Return each part of the day that has spots, with a label such as Days 7a–7p."""
        time = self.unit.clock.time
        hours = {spot.part: spot.hours for spot in reversed(self.spots.values())}
        return [
            (part.plural, f"{part.plural.capitalize()} {time(start)}–{time(end)}")
            for part, (start, end) in sorted(hours.items())
        ]

    @property
    def weekdays(self) -> list[str]:
        first = week_of(self.unit, self.signup.first)
        return [f"{day:%a}" for day in dates_from(first, first + WEEK - DAY)]

    @property
    def weeks(self) -> list[Week]:
        signup, days = self.signup, self._days()
        weeks = []
        for first in dates_from(week_of(self.unit, signup.first), signup.last)[::7]:
            week = [days.get(day) for day in dates_from(first, first + WEEK - DAY)]
            repeats = any(
                day and day.date in self._picked_parts and day.date + WEEK in days for day in week
            )
            weeks.append(Week(max(first, signup.first), week, self.can_pick and repeats))
        return weeks

    def _days(self) -> dict[date, Day]:
        signup, clock, nurse = self.signup, self.unit.clock, self.schedule.nurse
        picked = {Span.of(pick) for pick in self.picks}
        marks: dict[date, list[Mark]] = {day: [] for day in signup.dates}
        for slot in sorted(nurse.shifts, key=lambda slot: slot.starts_at):
            if slot.day(clock) in marks:
                label = self._label(slot, is_picked=Span.of(slot) in picked)
                is_night = clock.is_night(slot, slot.workday)
                marks[slot.day(clock)].append(Mark(clock.time(slot.starts_at), is_night, label))
        for pick in self.moved:
            marks[clock.date_of(pick.starts_at)].append(
                Mark(clock.time(pick.starts_at), False, "moved")
            )
        member = self.schedule.member
        wishlists = wishlists_for_offers([member.person_id], signup.first, signup.last)
        wishlist = wishlists[member.person_id]

        def day_of(day: date) -> Day:
            spot = None if member.is_orienting_on(day) else self.spots.get((day, self.part))
            is_unavailable = spot and wishlist.about(spot.hours, clock) == Wish.CANNOT
            note = "unavail." if is_unavailable else ""
            return Day(
                day,
                self.holidays.get(day, ""),
                tuple(marks[day]),
                is_picked=self._picked_parts.get(day) == self.part,
                is_leave=day in nurse.leave,
                note="asked off" if day in wishlist.asked_off else note,
                left=max(spot.left, 0) if spot else None,
            )

        return {day: day_of(day) for day in signup.dates}

    def _label(self, slot: Slot, *, is_picked: bool) -> str:
        if slot.unit != self.unit.name:
            return "other unit"
        if slot.shift_id is None:
            return "pending"
        if slot.shift_id < 0:
            return "picked" if is_picked else "planned"
        return "" if slot.kind == FLOOR else slot.kind
