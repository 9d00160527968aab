"""Who works when, read from the database in the shapes that the rules take."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, timedelta
from operator import attrgetter

from django.db import connection

from claims.roster.models import LONGEST_SHIFT, Shift
from claims.rules.facts import Nurse, Slot
from claims.rules.fitness import holds
from claims.rules.quiet import Sleeper
from claims.staff.models import Access, Membership, Person, Unit

# How far a shift's effect on the rules can reach, either way: an 8/80 fortnight.
REACH = timedelta(days=15)
SLEEP_REACH = timedelta(days=2)

# One query, because Open must stay cheap. A pending claim counts as worked for whoever would gain.
_COMMITMENTS = """
SELECT holder_id, NULL::date, starts_at, ends_at, busy_until, id FROM roster_shift
WHERE holder_id = ANY(%(people)s) AND cancelled_at IS NULL
  AND starts_at BETWEEN %(start)s AND %(end)s
UNION ALL
SELECT taker_id, NULL, claim.starts_at, claim.ends_at,
       claim.ends_at - (shift.ends_at - shift.busy_until), NULL
FROM claims_claim claim JOIN claims_posting ON number = posting_id
JOIN roster_shift shift ON shift.id = shift_id
WHERE claim.status = 'pending' AND claim.id <> %(ignoring)s AND taker_id = ANY(%(people)s)
UNION ALL
SELECT giver_id, NULL, shift.starts_at, shift.ends_at, busy_until, NULL
FROM claims_claim claim JOIN claims_posting ON number = posting_id
JOIN roster_shift shift ON shift.id = in_return_id
WHERE claim.status = 'pending' AND claim.id <> %(ignoring)s AND giver_id = ANY(%(people)s)
UNION ALL
SELECT person_id, day, NULL, NULL, NULL, NULL FROM roster_leave
WHERE person_id = ANY(%(people)s) AND day BETWEEN %(start)s::date AND %(end)s::date
"""
_QUALIFIED = """
SELECT shift.unit_id, shift.id, starts_at, ends_at, held.key, held.value::date
FROM staff_membership member
CROSS JOIN jsonb_each_text(member.qualifications) held
JOIN roster_shift shift ON shift.holder_id = member.person_id AND shift.unit_id = member.unit_id
WHERE member.unit_id = ANY(%s) AND held.key = ANY(%s)
  AND cancelled_at IS NULL AND starts_at BETWEEN %s AND %s
"""

# By unit id and qualification, then by shift id: its start and end.
QualifiedShifts = dict[tuple[int, str], dict[int, tuple[datetime, datetime]]]


class Commitments:
    """Some people's shifts, pending claims and leave, on all their units, around a period."""

    def __init__(
        self, people: Iterable[int], start: datetime, end: datetime, *, ignoring_claim: int = 0
    ) -> None:
        self.slots: dict[int, list[Slot]] = defaultdict(list)
        self.leave: dict[int, set[date]] = defaultdict(set)
        period = {"start": start - REACH, "end": end + REACH}
        with connection.cursor() as cursor:
            cursor.execute(
                _COMMITMENTS, {"people": list(people), "ignoring": ignoring_claim, **period}
            )
            for person_id, leave_day, *slot in cursor.fetchall():
                if leave_day:
                    self.leave[person_id].add(leave_day)
                else:
                    self.slots[person_id].append(Slot(*slot))

    def nurse(self, member: Membership) -> Nurse:
        return Nurse(
            role=member.role.name,
            shifts=tuple(sorted(self.slots[member.person_id], key=attrgetter("starts_at"))),
            leave=frozenset(self.leave[member.person_id]),
            qualifications=valid_through(member.qualifications),
            must_hold=tuple(member.role.requires),
            on_8_80=member.on_8_80,
        )


def qualified_shifts(
    units: Mapping[int, Unit], names: Iterable[str], start: datetime, end: datetime
) -> QualifiedShifts:
    """The shifts around a period whose holders have these qualifications to the shift's end."""
    found: QualifiedShifts = defaultdict(dict)
    with connection.cursor() as cursor:
        cursor.execute(
            _QUALIFIED, [list(units), list(names), start - LONGEST_SHIFT, end + LONGEST_SHIFT]
        )
        for unit_id, shift_id, starts_at, ends_at, name, last_day in cursor.fetchall():
            if holds({name: last_day}, name, ends_at, units[unit_id].clock):
                found[unit_id, name][shift_id] = starts_at, ends_at
    return found


def valid_through(stored: dict[str, str | None]) -> dict[str, date | None]:
    return {name: date.fromisoformat(day) if day else None for name, day in stored.items()}


def schedules(person_ids: Iterable[int], start: datetime, end: datetime) -> dict[int, list[Slot]]:
    """The shifts that each person holds, on all her units, in and just around the period."""
    held = Shift.objects.during(start - SLEEP_REACH, end + SLEEP_REACH)
    by_person = defaultdict(list)
    columns = "holder", "starts_at", "ends_at", "busy_until", "pk"
    for row in held.filter(holder__in=list(person_ids)).values_list(*columns):
        by_person[row[0]].append(Slot(*row[1:]))
    return by_person


def next_awake(
    person: Person, unit: Unit, now: datetime, her_shifts: Sequence[Slot] | None = None
) -> datetime:
    if her_shifts is None:
        her_shifts = schedules([person.pk], now, now)[person.pk]
    return Sleeper(person.quiet_from, person.quiet_until, her_shifts, unit.clock).next_awake(now)


def charges(unit: Unit, *, other_than: Iterable[int | None] = ()) -> list[Person]:
    members = unit.memberships.current().filter(access__gte=Access.CHARGE).select_related("person")
    excluded = set(other_than)
    return [one.person for one in members.order_by("pk") if one.person_id not in excluded]


def at_work(people: list[Person], unit: Unit, now: datetime) -> list[Person]:
    under_way = unit.shifts.during(now, now + timedelta.resolution).filter(holder__in=people)
    working = set(under_way.values_list("holder", flat=True))
    return [person for person in people if person.pk in working]


def on_duty(people: list[Person], unit: Unit, now: datetime) -> list[Person]:
    """Those of them who are on shift; failing that, all of them."""
    return at_work(people, unit, now) or people
