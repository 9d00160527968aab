"""Gathers from the database the facts that the rules need."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from claims.models import Posting
from claims.rules.facts import Slot
from claims.rules.quiet import Sleeper
from claims.rules.verdict import Verdict, first_clash, judge
from shiftswap.roster.models import Shift
from shiftswap.staff.models import Access, Membership, Person, Unit

# How far a shift's effect on the rules can reach, either way.
REACH = timedelta(days=8)


def slot_of(shift: Shift) -> Slot:
    return Slot(shift.starts_at, shift.ends_at, shift.busy_until)


def schedules(person_ids: Iterable[int], start: datetime, end: datetime) -> dict[int, list[Slot]]:
    """Each person's shifts on all her units, in and around the period."""
    held = Shift.objects.during(start - REACH, end + REACH).filter(holder__in=list(person_ids))
    by_person = defaultdict(list)
    for holder, *times in held.values_list("holder", "starts_at", "ends_at", "busy_until"):
        by_person[holder].append(Slot(*times))
    return by_person


def verdict_on(posting: Posting, member: Membership, her_shifts: Sequence[Slot]) -> Verdict:
    return judge(
        slot_of(posting.shift),
        needs_role=posting.shift.role.name,
        her_role=member.role.name,
        her_shifts=her_shifts,
        clock=member.unit.clock,
    )


def clash_for(person_id: int, shift: Shift) -> Slot | None:
    hers = schedules([person_id], shift.starts_at, shift.ends_at)[person_id]
    return first_clash(slot_of(shift), hers)


def next_awake(
    person: Person, unit: Unit, now: datetime, her_shifts: Sequence[Slot] | None = None
) -> datetime:
    if her_shifts is None:
        her_shifts = schedules([person.pk], now, now)[person.pk]
    return Sleeper(person.quiet_from, person.quiet_until, her_shifts, unit.clock).next_awake(now)


def charge_on_duty(unit: Unit, now: datetime) -> list[Person]:
    """Those with charge access who are on shift; failing that, all who have it."""
    charges = unit.memberships.current().filter(access__gte=Access.CHARGE)
    people = [member.person for member in charges.select_related("person").order_by("pk")]
    at_work = unit.shifts.during(now, now + timedelta.resolution).filter(holder__in=people)
    working = set(at_work.values_list("holder", flat=True))
    return [person for person in people if person.pk in working] or people
