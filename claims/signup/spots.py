"""A period's spots come from the unit's needs, less what is already scheduled."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import cast

from django.core.cache import caches

from claims.planning.grid.sketch import GridSchedule
from claims.records.coverage import Coverage
from claims.records.placement import CrewKey, Part
from claims.records.staffing import Staffing
from claims.roster.models import DraftShiftQuerySet, SignUp
from claims.rules.headcount import Stretch
from claims.rules.needs import EVERY_DAY, Need, Times, length_of, times_for
from claims.rules.policy import Policy
from claims.staff.formats.local_time import Span, day_name
from claims.staff.models import Role, Unit

# Where needs overlap, the same people meet them. So evenings get only what the others leave.
FILLED_IN_ORDER = [Part.DAY, Part.NIGHT, Part.EVENING]


@dataclass(eq=False)
class Spot:
    """This is one role's shift on one crew, with how many more people it can take."""

    role: str
    day: date
    part: Part
    hours: Span
    needed: int
    room: int  # below 0 if more people are scheduled than needed
    picked: int = 0

    @property
    def left(self) -> int:
        return self.room - self.picked

    def __str__(self) -> str:
        return f"{day_name(self.day)} {self.part.plural}"


SpotsByCrew = dict[CrewKey, Spot]


def spots_to_pick(signup: SignUp, role: Role, now: datetime) -> SpotsByCrew:
    """Return a role's spots. No pick changes their `room`, so that is cached, and needs no lock."""
    unit = signup.unit

    def before_any_picks() -> SpotsByCrew:
        not_picked = unit.draft_shifts.exclude(pk__in=unit.draft_shifts.picked())
        return spots_for(signup, coverage_with(signup, not_picked, now).staffing, role.name)

    key = f"spots:{signup.pk}:{role.pk}:{unit.version}:{now:%d%H%M}"
    spots = cast(SpotsByCrew, caches["local"].get_or_set(key, before_any_picks))
    for day, part, picked in signup.spots.filter(role=role).values_list("day", "part", "picked"):
        if spot := spots.get((day, Part(part))):
            spot.picked = picked
    return spots


def coverage_with(signup: SignUp, draft: DraftShiftQuerySet, now: datetime) -> Coverage:
    return GridSchedule(signup.unit, draft, now, signup.first, len(signup.dates)).coverage


def spots_for(signup: SignUp, staffing: Staffing, role: str) -> SpotsByCrew:
    """Count what a role lacks. An open shift is no spot, since it is claimed in the usual way."""
    unit, clock = signup.unit, signup.unit.clock
    usual, handover = signup.usual_shifts, unit.handover
    by_weekday = needed_times(unit, role)
    shift_times = {
        needed: times_for(needed, usual, handover) for day in by_weekday for needed in day.values()
    }
    spots: SpotsByCrew = {}
    for part in FILLED_IN_ORDER:
        days = [day for day in signup.dates if part in by_weekday[day.weekday()]]
        if not days:
            continue
        taken = [spot.hours for spot in spots.values() for _ in range(spot.room)]
        count = staffing.if_filled(role, more=taken)
        for day in days:
            needed = by_weekday[day.weekday()][part]
            hours = Span(*clock.period(day, *shift_times[needed]))
            stretches = count.during(Span(*clock.period(day, *needed)))
            if stretches and staffing.now < hours.starts_at < hours.ends_at:
                typical = _for_most_of(stretches)
                room = typical.needed - typical.scheduled
                spots[day, part] = Spot(role, day, part, hours, typical.needed, room)
    return dict(sorted(spots.items()))


def needed_times(unit: Unit, role: str) -> list[dict[Part, Times]]:
    """For each weekday, return the hours of a role's first need in each part of the day."""
    needs = [Need.of(stored) for stored in unit.needs if stored["role"] == role]
    longest = timedelta(hours=Policy.of(unit.rules).stretch_hours)
    return [
        _first_in_each_part([need for need in needs if day in need.weekdays], longest)
        for day in EVERY_DAY
    ]


def _first_in_each_part(needs: list[Need], longest: timedelta) -> dict[Part, Times]:
    """A need that is too long for one shift, such as around the clock, takes two."""
    shifts: list[Times] = []
    for need in needs:
        length = length_of(need.start, need.end)
        middle = (datetime.combine(date.min, need.start) + length / 2).time()
        is_too_long = length > longest
        shifts += (
            [(need.start, middle), (middle, need.end)] if is_too_long else [(need.start, need.end)]
        )
    shifts.sort(key=lambda times: (times[0].hour < Part.DAY, times[0], -length_of(*times)))
    return {Part.at(start.hour): (start, end) for start, end in reversed(shifts)}


def roles_with_needs(unit: Unit) -> list[str]:
    return list(dict.fromkeys(stored["role"] for stored in unit.needs if stored["role"]))


def _for_most_of(stretches: list[Stretch]) -> Stretch:
    """Return a count whose shortage holds for at least half of these hours."""
    half = sum((Span.of(stretch).length for stretch in stretches), timedelta()) / 2
    for stretch in sorted(stretches, key=lambda stretch: stretch.scheduled - stretch.needed):
        if (half := half - Span.of(stretch).length) <= timedelta():
            break
    return stretch
