"""The next few to be offered a posting, found without running the rules for the whole unit."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import Count, F, Q, Sum

from claims.rules.filling import Merit
from claims.rules.overtime import NOTHING, pay_periods_around
from claims.rules.policy import Policy
from claims.rules.verdict import FOR_EVERYONE
from claims.rules.wishes import Wish
from claims.staff.formats.local_time import Span
from claims.staff.models import Person
from claims.swaps.filling.audience import Audience, offers_toward_cap
from claims.swaps.filling.colleague import Colleague
from claims.swaps.schedules import SLEEP_REACH, Commitments

FIRST_BATCH = 12


class Shortlist(NamedTuple):
    chosen: list[Colleague]
    next_at: datetime | None  # when someone else may first be asked, if anyone may


class _Candidate(NamedTuple):
    """These sort into a cheap guess at `Colleague.rank`, and are weighed in that order."""

    is_busy: bool
    place: tuple[object, ...]  # at a guess
    overtime: timedelta  # that it would add, likewise
    member_id: int
    person_id: int


def shortlist(audience: Audience, count: int) -> Shortlist:
    """Candidates are weighed in growing batches, until enough are no worse than was guessed."""
    waits: list[datetime] = []
    left, size, ready = _candidates(audience, waits), FIRST_BATCH, list[Colleague]()
    guesses = {one.member_id: one.overtime for one in left}
    while left and sum(_is_as_guessed(one, guesses[one.member.pk]) for one in ready) < count:
        ready += _ready_among(audience, left[:size], waits)
        left, size = left[size:], size * 3
    if left and audience.lacking:
        holders = audience.members.filter(qualifications__has_any_keys=audience.lacking)
        ids = set(holders.values_list("pk", flat=True))
        ready += _ready_among(audience, [one for one in left if one.member_id in ids], waits)
    ready.sort(key=lambda one: one.rank)
    has_more = left or len(ready) > count
    return Shortlist(ready[:count], audience.now if has_more else min(waits, default=None))


def _is_as_guessed(one: Colleague, overtime: timedelta) -> bool:
    return (
        not any(flag.rule not in FOR_EVERYONE for flag in one.verdict.flags)
        and one.verdict.added_overtime <= overtime
    )


def _candidates(audience: Audience, waits: list[datetime]) -> list[_Candidate]:
    """Those of the role who want offers, have not had this one, and are under their cap."""
    role = audience.posting.shift.role
    willing = audience.members.filter(
        role__name__in=[role.name, *role.covered_by], person__wants_offers=True
    )
    rows = list(
        willing.values_list("pk", "person", "person__daily_offer_cap", "person__employment")
    )
    if not rows:
        return []
    offers = offers_toward_cap(audience.now).filter(person__in=willing.values("person"))
    recent = dict(offers.values_list("person").annotate(times=ArrayAgg("at", order_by="-at")))
    weeks, found, length = _weeks(audience), [], Span.of(audience.posting).length
    limit = timedelta(hours=Policy.of(audience.unit.rules).overtime_after_hours)
    for member_id, person_id, cap, employment in rows:
        hers = recent.get(person_id, ())
        wish = audience.wishes.get(person_id)
        if audience.offer_to(person_id) or person_id in audience.gave_back or wish == Wish.CANNOT:
            continue
        if until := audience.capped_until(cap, hers):
            waits.append(until)
            continue
        worked, is_busy = weeks.get(person_id, (NOTHING, False))
        overtime = min(max(worked + length - limit, NOTHING), length)
        merit = Merit(person_id, wish == Wish.EXTRA, overtime, employment, len(hers), worked)
        found.append(
            _Candidate(is_busy, audience.filling.rank(merit), overtime, member_id, person_id)
        )
    return sorted(found)


def _weeks(audience: Audience) -> dict[int, tuple[timedelta, bool]]:
    """By person id: about how much she works here that week, and whether during the posting."""
    unit, posting = audience.unit, audience.posting
    first_minute = posting.shift.slot.part(
        posting.starts_at, posting.starts_at + timedelta(minutes=1)
    )
    week = pay_periods_around([first_minute], Policy.of(unit.rules), unit.clock, on_8_80=False)
    during = Q(starts_at__lt=posting.ends_at, busy_until__gt=posting.starts_at)
    rows = (
        unit.shifts.standing()
        .filter(starts_at__range=week)
        .values_list("holder")
        .annotate(worked=Sum(F("ends_at") - F("starts_at")), clashes=Count("pk", filter=during))
    )
    return {person_id: (worked, bool(clashes)) for person_id, worked, clashes in rows}


def _ready_among(
    audience: Audience, candidates: Sequence[_Candidate], waits: list[datetime]
) -> list[Colleague]:
    ids = [one.person_id for one in candidates]
    if len(ids) > FIRST_BATCH:  # by night most are asleep, which is cheaper to tell
        ids = list(_awake(audience, ids, waits))
    weighed = audience.among(ids)
    waits += [one.reachable_at for one in weighed if one.why_not and one.reachable_at]
    return [one for one in weighed if not one.why_not]


def _awake(audience: Audience, person_ids: list[int], waits: list[datetime]) -> Iterator[int]:
    around_now = Commitments(person_ids, audience.now, audience.now, reach=SLEEP_REACH)
    for person in Person.objects.filter(pk__in=person_ids):
        why_not, reachable_at = audience.not_yet(person, around_now.shifts_of(person.pk), ())
        if why_not:
            waits.append(reachable_at)
        else:
            yield person.pk
