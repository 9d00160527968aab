"""This module picks the next few people to ask, without running the rules for the whole unit."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import Count, F, Q, Sum

from claims.rules.commitments import COMMITMENT
from claims.rules.filling import CallOrderFacts
from claims.rules.overtime import NOTHING, daily_limit, pay_periods_around, weekly_limit
from claims.rules.policy import Policy
from claims.rules.verdict import RULES_FOR_EVERY_CLAIM
from claims.rules.wishes import Wish
from claims.staff.formats.local_time import Span
from claims.staff.models import Person
from claims.swaps.filling.audience import Audience
from claims.swaps.filling.colleague import Colleague
from claims.swaps.filling.recent import offers_toward_cap
from claims.swaps.schedules import work_around

FIRST_BATCH = 12


class Shortlist(NamedTuple):
    chosen: list[Colleague]
    next_at: datetime | None  # the earliest time to ask anyone else, if there is anyone


class _Candidate(NamedTuple):
    """Candidates sort by a cheap estimate of `Colleague.rank`, and are evaluated in that order."""

    is_busy: bool
    place: tuple[object, ...]  # an estimate
    overtime: timedelta  # an estimate of how much the posting would add
    member_id: int
    person_id: int


def shortlist(audience: Audience, count: int) -> Shortlist:
    """Evaluate candidates in growing batches, until `count` of them are no worse than estimated."""
    waits: list[datetime] = []
    remaining, size, ready = _candidates(audience, waits), FIRST_BATCH, list[Colleague]()
    guesses = {candidate.member_id: candidate.overtime for candidate in remaining}
    while (
        remaining
        and sum(_is_as_guessed(colleague, guesses[colleague.member.pk]) for colleague in ready)
        < count
    ):
        ready += _ready_among(audience, remaining[:size], waits)
        remaining, size = remaining[size:], size * 3
    if remaining and audience.lacking:
        qualified = audience.members.filter(qualifications__has_any_keys=audience.lacking)
        ids = set(qualified.values_list("pk", flat=True))
        ready += _ready_among(
            audience, [candidate for candidate in remaining if candidate.member_id in ids], waits
        )
    ready.sort(key=lambda colleague: colleague.rank)
    has_more = remaining or len(ready) > count
    return Shortlist(ready[:count], audience.now if has_more else min(waits, default=None))


def can_ask_the_likeliest(audience: Audience) -> bool:
    """Return whether one of the likeliest few can be asked now. If not, someone else still may."""
    return bool(_ready_among(audience, _candidates(audience, [])[:FIRST_BATCH], []))


def _is_as_guessed(colleague: Colleague, overtime: timedelta) -> bool:
    return (
        all(flag.rule in {*RULES_FOR_EVERY_CLAIM, COMMITMENT} for flag in colleague.verdict.flags)
        and colleague.verdict.added_overtime <= overtime
    )


def _candidates(audience: Audience, waits: list[datetime]) -> list[_Candidate]:
    """Return those who can work the role, want offers, are unasked and are under their cap."""
    role = audience.posting.shift.role
    willing = audience.members.filter(
        role__name__in=[role.name, *role.covered_by], person__wants_offers=True
    )
    if audience.posting.offered_to is None:
        willing = willing.filter(takes_shifts=True)
    columns = "pk", "person", "person__daily_offer_cap", "person__employment", "usual_shift"
    rows = list(willing.values_list(*columns))
    if not rows:
        return []
    offers = offers_toward_cap(audience.now).filter(person__memberships__unit=audience.unit)
    recent = dict(offers.values_list("person").annotate(times=ArrayAgg("at", order_by="-at")))
    weeks, found, length = _weekly_workloads(audience), [], Span.of(audience.posting).length
    policy = Policy.of(audience.unit.rules)
    limit, daily_overtime = weekly_limit(policy), length - (daily_limit(policy) or length)
    other_shift = cache(audience.other_shift)
    wishes = audience.wishes_of([person_id for _, person_id, *_ in rows])
    passed_over = audience.offers.standing.keys() | audience.earlier_takers
    for member_id, person_id, cap, employment, usual_shift in rows:
        offer_times = recent.get(person_id, ())
        wish = wishes[person_id]
        if person_id in passed_over or wish == Wish.CANNOT:
            continue
        if until := audience.capped_until(cap, offer_times):
            waits.append(until)
            continue
        worked, is_busy = weeks.get(person_id, (NOTHING, False))
        overtime = min(max(worked + length - limit, daily_overtime, NOTHING), length)
        merit = CallOrderFacts(
            person_id,
            wish == Wish.EXTRA,
            overtime,
            employment,
            len(offer_times),
            worked,
            other_shift=other_shift(usual_shift),
        )
        found.append(
            _Candidate(is_busy, audience.filling.rank(merit), overtime, member_id, person_id)
        )
    return sorted(found)


def _weekly_workloads(audience: Audience) -> dict[int, tuple[timedelta, bool]]:
    """Map person ids to their rough hours on this unit that week, and whether they are busy.

    A person is busy if they have a shift here during the posting.
    """
    unit, posting = audience.unit, audience.posting
    first_minute = posting.shift.slot.part(
        posting.starts_at, posting.starts_at + timedelta(minutes=1)
    )
    week = pay_periods_around([first_minute], Policy.of(unit.rules), unit.clock, on_8_80=False)
    during = Q(starts_at__lt=posting.ends_at, busy_until__gt=posting.starts_at)
    rows = (
        unit.shifts.standing()
        .worked()
        .filter(starts_at__range=week)
        .values_list("holder")
        .annotate(worked=Sum(F("ends_at") - F("starts_at")), clashes=Count("pk", filter=during))
    )
    return {person_id: (worked, bool(clashes)) for person_id, worked, clashes in rows}


def _ready_among(
    audience: Audience, candidates: Sequence[_Candidate], waits: list[datetime]
) -> list[Colleague]:
    ids = [candidate.person_id for candidate in candidates]
    if len(ids) > FIRST_BATCH:  # At night most people are asleep, which is cheaper to check.
        ids = list(_awake(audience, ids, waits))
    weighed = audience.weigh(audience.members_among(ids))
    waits += [
        colleague.reachable_at
        for colleague in weighed
        if colleague.why_not and colleague.reachable_at
    ]
    return [colleague for colleague in weighed if not colleague.why_not]


def _awake(audience: Audience, person_ids: list[int], waits: list[datetime]) -> Iterator[int]:
    around_now = work_around(person_ids, audience.now)
    for person in Person.objects.filter(pk__in=person_ids):
        why_not, reachable_at = audience.why_not_now(person, around_now[person.pk], ())
        if why_not:
            waits.append(reachable_at)
        else:
            yield person.pk
