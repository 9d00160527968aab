"""This check is about staffing counts (P16), which it works out again from the shifts."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta

from benchmarks.soak.checks.findings import Findings, Tally
from benchmarks.soak.evidence import Evidence
from benchmarks.soak.reading import FLOOR, ON_CALL
from claims.staff.formats.local_time import Span

HOUR = timedelta(hours=1)
# The soak's shifts start and end on the hour or half past, so no handoff includes this minute.
SAMPLED_MINUTE = 45


def counts_match_the_schedule(evidence: Evidence) -> Findings:
    """Each count must be the fewest people who are on the floor at once in its hours."""
    people = Counter(
        (shift.unit_id, shift.role, shift.kind, moment)
        for shift in evidence.shifts
        if shift.holder_id and not shift.cancelled_at
        for moment in _samples(Span.of(shift))
    )
    for source, unit, role, hours, scheduled in evidence.counts:
        if not (moments := [moment for moment in _samples(hours) if moment > evidence.now + HOUR]):
            continue
        fewest = min(people[unit, role, FLOOR, moment] for moment in moments)
        if scheduled != fewest:
            where = f"{role} on {evidence.units[unit]} in {hours.stored()}"
            yield f"{source} counts {scheduled} {where}, and the schedule has {fewest}."
        yield Tally(f"counts from {source[0].lower()}{source[1:]}")
        if any(people[unit, role, ON_CALL, moment] for moment in moments):
            yield Tally("with someone on call")


def _samples(hours: Span) -> Iterator[datetime]:
    moment = hours.starts_at.replace(minute=SAMPLED_MINUTE, second=0, microsecond=0)
    while moment < hours.ends_at:
        if moment >= hours.starts_at:
            yield moment
        moment += HOUR
