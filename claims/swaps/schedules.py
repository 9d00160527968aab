"""This module reads who works when, in the shapes that the rules take."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from datetime import date, datetime, timedelta
from operator import attrgetter

from django.db.models import F

from claims.roster.models import LONGEST_SHIFT, Shift
from claims.rules.facts import Nurse, Slot
from claims.rules.fitness import has_qualification
from claims.rules.kinds import FLOOR, ON_CALL
from claims.rules.quiet import SleepSchedule
from claims.staff.formats.local_time import Hours, Span
from claims.staff.models import Access, Membership, Person, Unit
from notifications.database import fetch_rows

# A shift can affect the rules this far in either direction, to cover a two-week 8/80 period.
REACH = timedelta(days=15)
# A shift can affect when a nurse sleeps this far in either direction.
SLEEP_REACH = timedelta(days=2)

# This is a single query because the Open page must stay cheap. A pending claim counts as work for
# whoever would gain the hours.
_BOOKINGS = """
SELECT person_id, NULL::date,
       starts_at, ends_at, busy_until, shift_id, workday, kind, name, timezone, moves
FROM (
    SELECT holder_id AS person_id, starts_at, ends_at, busy_until, id AS shift_id, workday, kind,
           unit_id, NULL::bigint[] AS moves
    FROM roster_shift
    WHERE holder_id = ANY(%(people)s) AND cancelled_at IS NULL
      AND starts_at BETWEEN %(start)s AND %(end)s
    UNION ALL
    SELECT taker_id, claim.starts_at, claim.ends_at, claim.ends_at - (shift.ends_at - busy_until),
           NULL, workday, shift.kind, shift.unit_id, ARRAY[shift_id, in_return_id]
    FROM claims_claim claim JOIN claims_posting ON number = posting_id
    JOIN roster_shift shift ON shift.id = shift_id
    WHERE claim.status = 'pending' AND taker_id = ANY(%(people)s)
    UNION ALL
    SELECT giver_id, shift.starts_at, shift.ends_at, busy_until,
           NULL, workday, shift.kind, shift.unit_id, ARRAY[shift_id, in_return_id]
    FROM claims_claim claim JOIN claims_posting ON number = posting_id
    JOIN roster_shift shift ON shift.id = in_return_id
    WHERE claim.status = 'pending' AND giver_id = ANY(%(people)s)
    UNION ALL
    SELECT person_id, starts_at, ends_at, ends_at, pick.id, day, 'pick', unit_id, NULL
    FROM roster_pick pick JOIN roster_spots spots ON spots.id = spots_id
    JOIN roster_signup signup ON signup.id = signup_id
    WHERE person_id = ANY(%(people)s) AND published_at IS NULL
      AND starts_at BETWEEN %(start)s AND %(end)s
) AS work JOIN staff_unit unit ON unit.id = unit_id
UNION ALL
SELECT person_id, day, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM roster_leave
WHERE person_id = ANY(%(people)s) AND day BETWEEN %(start)s::date AND %(end)s::date
"""

# These are `Shift.objects.standing().worked()`, in SQL because every offer reads them twice.
_WORK_AROUND = f"""
SELECT holder_id, starts_at, ends_at FROM roster_shift
WHERE holder_id = ANY(%(people)s) AND cancelled_at IS NULL AND kind <> '{ON_CALL}'
  AND starts_at BETWEEN %(start)s AND %(end)s
"""

# This maps a unit id and a qualification to the start and end of each shift, by shift id.
QualifiedShifts = dict[tuple[int, str], dict[int, tuple[datetime, datetime]]]


class Bookings:
    """This loads people's shifts, pending claims, picks and time off on all units."""

    def __init__(
        self, people: Iterable[int], start: datetime, end: datetime, *, reach: timedelta = REACH
    ) -> None:
        self.slots: dict[int, list[Slot]] = defaultdict(list)
        # For each of a person's slots, these are the shifts that its pending claim would move.
        self._moves: dict[int, list[list[int]]] = defaultdict(list)
        # A pick is not work, so it is kept apart. Its slot has the pick's id.
        self.picks: dict[int, list[Slot]] = defaultdict(list)
        self.leave: dict[int, set[date]] = defaultdict(set)
        period = {"start": start - reach, "end": end + reach}
        rows = fetch_rows(_BOOKINGS, {"people": list(people), **period})
        for person_id, leave_day, *slot, moves in rows:
            if leave_day:
                self.leave[person_id].add(leave_day)
            elif (work := Slot(*slot)).kind == "pick":
                self.picks[person_id].append(work)
            else:
                self.slots[person_id].append(work)
                self._moves[person_id].append(moves or [])

    def nurse(
        self, member: Membership, moving: Set[int] = frozenset(), hours: Sequence[Hours] = ()
    ) -> Nurse:
        """Return the member's facts, without pending claims on these hours of moving shifts."""

        def is_ending(slot: Slot, moves: list[int]) -> bool:
            is_trade = all(moves)
            return is_trade or any(map(Span.of(slot).within, hours))

        claimed = zip(self.slots[member.person_id], self._moves[member.person_id], strict=True)
        slots = [
            slot
            for slot, moves in claimed
            if moving.isdisjoint(moves) or not is_ending(slot, moves)
        ]
        return Nurse(
            role=member.role.name,
            shifts=tuple(sorted(slots, key=attrgetter("starts_at"))),
            leave=frozenset(self.leave[member.person_id]),
            qualifications=valid_through(member.qualifications),
            role_requires=tuple(member.role.requires),
            on_8_80=member.on_8_80,
            orienting_until=member.orienting_until,
        )


def qualified_shifts(
    units: Mapping[int, Unit], names: Iterable[str], start: datetime, end: datetime
) -> QualifiedShifts:
    """Return the shifts around a period whose holders have these qualifications throughout."""
    found: QualifiedShifts = defaultdict(dict)
    shifts = Shift.objects.during(start, end + LONGEST_SHIFT).filter(
        kind=FLOOR,
        unit__in=list(units),
        holder__memberships__unit=F("unit"),
        holder__memberships__qualifications__has_any_keys=sorted(names),
    )
    rows = shifts.values_list(
        "unit", "pk", "starts_at", "ends_at", "holder__memberships__qualifications"
    )
    for unit_id, shift_id, starts_at, ends_at, qualifications in rows:
        for name in qualifications:
            if has_qualification(
                valid_through(qualifications), name, ends_at, units[unit_id].clock
            ):
                found[unit_id, name][shift_id] = starts_at, ends_at
    return found


def valid_through(stored: dict[str, str | None]) -> dict[str, date | None]:
    return {name: date.fromisoformat(day) if day else None for name, day in stored.items()}


def work_around(people: Iterable[int], moment: datetime) -> dict[int, list[Span]]:
    """Map person ids to the hours of work, on any unit, that decide whether they are asleep."""
    period = {"start": moment - SLEEP_REACH, "end": moment + SLEEP_REACH}
    found = defaultdict(list)
    for person_id, *hours in fetch_rows(_WORK_AROUND, {"people": list(people), **period}):
        found[person_id].append(Span(*hours))
    return found


def sleeper_for(
    person: Person, unit: Unit, around: datetime, shifts: Sequence[Hours] | None = None
) -> SleepSchedule:
    """Return when a person sleeps. Pass their shifts if those are loaded already."""
    if shifts is None:
        shifts = work_around([person.pk], around)[person.pk]
    return SleepSchedule(person.quiet_from, person.quiet_until, shifts, unit.clock)


def next_awake(
    person: Person, unit: Unit, now: datetime, shifts: Sequence[Hours] | None = None
) -> datetime:
    return sleeper_for(person, unit, now, shifts).next_awake(now)


def charge_nurses(unit: Unit, *, other_than: Iterable[int | None] = ()) -> list[Person]:
    members = (
        unit.memberships.current()
        .filter(access__gte=Access.CHARGE, person__is_active=True)
        .select_related("person")
    )
    excluded = set(other_than)
    return [member.person for member in members.order_by("pk") if member.person_id not in excluded]


def at_work(people: list[Person], unit: Unit, now: datetime) -> list[Person]:
    under_way = unit.shifts.during(now, now + timedelta.resolution).on_the_floor()
    working = set(under_way.filter(holder__in=people).values_list("holder", flat=True))
    return [person for person in people if person.pk in working]


def on_duty(people: list[Person], unit: Unit, now: datetime) -> list[Person]:
    """Return those of these people who are on shift, or all of them if none is."""
    return at_work(people, unit, now) or people
