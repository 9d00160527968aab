"""This module flags a swap that would take someone under a weekend or holiday minimum."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import cache

from claims.roster.models import Shift, SignUp
from claims.rules.commitments import COMMITMENT, Minimum, days_that_count, is_weekend
from claims.rules.facts import Slot
from claims.rules.holidays import holidays_between
from claims.rules.kinds import FLOOR
from claims.rules.policy import Finding, Level, Policy
from claims.staff.models import Unit
from claims.swaps.models import Posting

KEPT_IN_SWAPS = [Minimum.WEEKEND, Minimum.HOLIDAY]


class Minimums:
    """This class reads a unit's published periods, but only for a weekend or a holiday in one."""

    def __init__(self, unit: Unit, policy: Policy) -> None:
        self.unit, self.policy = unit, policy
        self._signups = cache(lambda: list(unit.signups.filter(published_at__isnull=False)))
        self._hours_in = cache(self._load_hours)

    def findings(self, shift: Shift, given: Slot, in_return: Sequence[Slot]) -> Iterator[Finding]:
        for minimum in self.broken(shift, given, in_return):
            says = f"Leaves {shift.holder} under the {minimum} minimum."
            yield Finding(COMMITMENT, self.policy.commitment, says)

    def broken(
        self, shift: Shift, given: Slot, in_return: Sequence[Slot] = ()
    ) -> Iterator[Minimum]:
        """Yield the minimums that the shift's holder would break by giving up these hours."""
        unit, day = self.unit, shift.workday
        if shift.kind != FLOOR or not unit.has_signups_on_or_after(day):
            return
        if not (is_weekend(day) or holidays_between(unit.holidays, day, day)):
            return
        for signup in (signup for signup in self._signups() if signup.first <= day <= signup.last):
            commitments, hours = signup.commitments, self._hours_in(signup)[shift.holder_id]
            changed = defaultdict(timedelta, hours)
            changed[day] -= given.length
            for slot in (slot for slot in in_return if slot.kind == FLOOR):
                changed[slot.day(unit.clock)] += slot.length
            before, after = days_that_count(hours), days_that_count(changed)
            for minimum in KEPT_IN_SWAPS:
                days = commitments.days_for[minimum]
                had, due = len(days & before), commitments.minimums.get(minimum, 0)
                if len(days & after) < min(had, due):
                    yield minimum

    def _load_hours(self, signup: SignUp) -> dict[int | None, dict[date, timedelta]]:
        """Return the hours that people work on those days. A day that they float counts too."""
        days_for = signup.commitments.days_for
        shifts = Shift.objects.during(*signup.hours).on_the_floor()
        rows = shifts.filter(
            holder__memberships__unit=self.unit,
            workday__in={day for minimum in KEPT_IN_SWAPS for day in days_for[minimum]},
        ).values_list("holder", "workday", "starts_at", "ends_at")
        found: dict[int | None, dict[date, timedelta]] = defaultdict(dict)
        for holder_id, day, start, end in rows:
            found[holder_id][day] = found[holder_id].get(day, timedelta()) + (end - start)
        return found


def warning_on_posting(posting: Posting) -> str:
    """Tell whoever has just posted some hours if a claim on them would need approval."""
    shift, policy = posting.shift, Policy.of(posting.unit.rules)
    if posting.wants_trade or policy.commitment < Level.REVIEW:
        return ""
    hours = shift.slot.part(posting.starts_at, posting.ends_at)
    broken = " and ".join(Minimums(posting.unit, policy).broken(shift, hours))
    who, whose = (
        ("You need", "your") if posting.own_poster_id else (f"{shift.holder} needs", "their")
    )
    says = f"{who} this shift for {whose} {broken} minimum, so a claim will need approval."
    return broken and says
