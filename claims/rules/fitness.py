"""These rules check that a nurse is qualified for a slot and is free to work it."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta

from claims.rules.facts import JobRequirements, Nurse, Slot
from claims.rules.kinds import COVERABLE, FLOOR, ON_CALL, kind_note
from claims.rules.policy import Finding, Level, Policy
from claims.staff.formats.local_time import LocalClock, Span, day_name

OVERLAP, REPLACES_ON_CALL = "overlap", "on call"


def role(nurse: Nurse, job: JobRequirements, policy: Policy) -> Iterator[Finding]:
    if nurse.role == job.role:
        return
    if nurse.role in job.covered_by:
        yield Finding("role", policy.role_cover, f"{nurse.role} covering for {job.role}.")
    else:
        yield Finding(
            "role",
            Level.NOT_ALLOWED,
            f"This shift is for the {job.role} role, not {nurse.role}.",
            rules_out_parts=True,
        )


def orientation(nurse: Nurse, slot: Slot, clock: LocalClock) -> Iterator[Finding]:
    until = nurse.orienting_until
    if until and slot.kind in COVERABLE and slot.day(clock) <= until:
        says = f"In orientation through {day_name(until)}."
        yield Finding("orientation", Level.NOT_ALLOWED, says, rules_out_parts=True)


def qualifications(
    nurse: Nurse, job: JobRequirements, slot: Slot, clock: LocalClock
) -> Iterator[Finding]:
    for name in dict.fromkeys([*nurse.role_requires, *job.requires]):
        if not has_qualification(nurse.qualifications, name, slot.ends_at, clock):
            last_day = nurse.qualifications.get(name)
            lapses = f", which expires after {last_day:%b} {last_day.day}" if last_day else ""
            yield Finding("qualification", Level.NOT_ALLOWED, f"Requires {name}{lapses}.")


def has_qualification(
    last_days: Mapping[str, date | None], name: str, until: datetime, clock: LocalClock
) -> bool:
    """Return whether the named qualification is in `last_days` and stays valid up to `until`."""
    last_day = last_days.get(name)
    return name in last_days and (
        not last_day or clock.date_of(until - timedelta.resolution) <= last_day
    )


def leave(nurse: Nurse, slot: Slot, policy: Policy, clock: LocalClock) -> Iterator[Finding]:
    """Flag a workday that is a day off. A night that only runs into one gets a notice."""
    if not nurse.leave:
        return
    day, last_day = slot.day(clock), clock.last_date(slot)
    if day in nurse.leave:
        yield Finding("leave", policy.leave, f"{day_name(day)} is marked as time off.")
    elif last_day in nurse.leave:
        says = f"Runs into time off on {day_name(last_day)}."
        yield Finding("before leave", min(policy.leave, Level.NOTICE), says)


def replaces(slot: Slot, other: Slot, unit: str) -> bool:
    """Return whether `other` is on-call hours that give way to this work on the same unit."""
    is_on_call_here = other.kind == ON_CALL and other.unit == unit and bool(other.shift_id)
    return is_on_call_here and slot.kind != ON_CALL and slot.clashes_with(other)


def overlap(
    slot: Slot, job: JobRequirements, others: Sequence[Slot], clock: LocalClock
) -> Iterator[Finding]:
    for other in filter(slot.clashes_with, others):
        if replaces(slot, other, job.unit):
            hours = other.describe(Span.of(slot).within(other) or Span.of(other), clock)
            # Filling an open shift is what being on call is for. Any other use loses the backup.
            level = Level.NOTICE if job.is_open and slot.kind == FLOOR else Level.REVIEW
            yield Finding(REPLACES_ON_CALL, level, f"Replaces being on call {hours}.")
        else:
            hours = other.describe(Span.of(other), clock)
            what = "Already scheduled for" if other.shift_id else "Already has a pending claim on"
            says, is_covered = f"{what} {hours}{kind_note(other)}.", Span.of(other).covers(slot)
            yield Finding(OVERLAP, Level.NOT_ALLOWED, says, rules_out_parts=is_covered)
            return


def picks_ruled_out(slot: Slot, picks: Sequence[Slot], policy: Policy) -> list[Slot]:
    """Return the sign-up picks that these hours overlap, or leave too little rest beside."""
    rest = timedelta(hours=max(policy.rest_hours, policy.least_rest_hours) * (slot.kind != ON_CALL))
    return [
        pick
        for pick in picks
        if pick.starts_at < slot.ends_at + rest and slot.starts_at < pick.ends_at + rest
    ]


def lost_picks(picks: Sequence[Slot], clock: LocalClock) -> Iterator[Finding]:
    for pick in picks:
        yield Finding(
            "pick", Level.NOTICE, f"Gives up the sign-up pick for {day_name(pick.day(clock))}."
        )
