"""Whether a nurse can take a shift, and what it would do to her week."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from claims.rules.facts import Slot
from shiftswap.staff.clockface import Clockface, hours

FULL_WEEK = timedelta(hours=40)


@dataclass(frozen=True)
class Verdict:
    reasons_against: list[str]
    week_before: timedelta
    week_after: timedelta

    @property
    def allowed(self) -> bool:
        return not self.reasons_against

    @property
    def added_overtime(self) -> timedelta:
        return max(self.week_after, FULL_WEEK) - max(self.week_before, FULL_WEEK)

    @property
    def effect(self) -> str:
        overtime = f", {hours(self.added_overtime)} overtime" if self.added_overtime else ""
        return f"{hours(self.week_before)} → {hours(self.week_after)}{overtime}"


def judge(
    slot: Slot, *, needs_role: str, her_role: str, her_shifts: Sequence[Slot], clock: Clockface
) -> Verdict:
    reasons = []
    if her_role != needs_role:
        reasons.append(f"It is for the {needs_role} role, not {her_role}.")
    if clash := first_clash(slot, her_shifts):
        reasons.append(f"It overlaps the {clock.dated_span(clash.starts_at, clash.ends_at)} shift.")
    sunday = clock.date_of(slot.starts_at)
    sunday -= timedelta(days=sunday.isoweekday() % 7)
    start, end = clock.instant(sunday), clock.instant(sunday + timedelta(days=7))
    week = sum((one.length for one in her_shifts if start <= one.starts_at < end), timedelta())
    return Verdict(reasons, week, week + slot.length)


def first_clash(slot: Slot, others: Sequence[Slot]) -> Slot | None:
    return next((other for other in others if slot.clashes_with(other)), None)
