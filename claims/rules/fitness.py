"""These rules check that a nurse is qualified for a slot and is free to work it."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta

from claims.rules.facts import JobRequirements, Nurse, Slot
from claims.rules.policy import Finding, Level, Policy
from claims.staff.formats.local_time import LocalClock, Span, day_name

OVERLAP = "overlap"


def role(nurse: Nurse, post: JobRequirements, policy: Policy) -> Iterator[Finding]:
    if nurse.role == post.role:
        return
    if nurse.role in post.covered_by:
        yield Finding("role", policy.role_cover, f"{nurse.role} covering for {post.role}.")
    else:
        yield Finding(
            "role",
            Level.NOT_ALLOWED,
            f"This shift is for the {post.role} role, not {nurse.role}.",
            rules_out_parts=True,
        )


def qualifications(
    nurse: Nurse, post: JobRequirements, slot: Slot, clock: LocalClock
) -> Iterator[Finding]:
    for name in dict.fromkeys([*nurse.role_requires, *post.requires]):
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


def overlap(slot: Slot, others: Sequence[Slot], clock: LocalClock) -> Iterator[Finding]:
    for other in others:
        if slot.clashes_with(other):
            what = "Already scheduled for" if other.shift_id else "Already has a pending claim on"
            says = f"{what} {other.describe(Span.of(other), clock)}."
            is_covered = Span.of(other).covers(slot)
            yield Finding(OVERLAP, Level.NOT_ALLOWED, says, rules_out_parts=is_covered)
            return
