"""This module estimates when a nurse is asleep, from their quiet hours and their shifts."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from claims.staff.formats.local_time import Hours, LocalClock

SLEEP_AFTER_A_NIGHT = timedelta(hours=8)
MIDDLE_OF_NIGHT = time(3)
TIME_TO_ACT = timedelta(hours=1)


@dataclass(frozen=True)
class SleepSchedule:
    quiet_from: time
    quiet_until: time  # the same as quiet_from if the nurse has no quiet hours
    shifts: Sequence[Hours]
    clock: LocalClock

    def next_awake(self, now: datetime) -> datetime:
        """Return the first moment, from `now` on, at which a text would not wake the nurse."""
        moment = now
        while not self._at_work(moment) and (wakes := self._end_of_sleep(moment)):
            starts = [shift.starts_at for shift in self.shifts if shift.starts_at > moment]
            moment = min([wakes, *starts])
        return moment

    def before_bed(self, moment: datetime, *, starts_at: datetime) -> datetime | None:
        """Return an hour before bedtime, if a text due at `moment` would be read too late."""
        night = self._quiet_hours_around(moment)
        if night and self.next_awake(moment) >= starts_at - TIME_TO_ACT:
            return night[0] - TIME_TO_ACT
        return None

    def _quiet_hours_around(self, moment: datetime) -> tuple[datetime, datetime] | None:
        if self.quiet_from == self.quiet_until:
            return None
        today = self.clock.date_of(moment)
        for day in (today - timedelta(days=1), today):
            start, end = self.clock.period(day, self.quiet_from, self.quiet_until)
            if start <= moment < end:
                return start, end
        return None

    def _at_work(self, moment: datetime) -> bool:
        return any(shift.starts_at <= moment < shift.ends_at for shift in self.shifts)

    def _end_of_sleep(self, moment: datetime) -> datetime | None:
        sleeps = [
            (shift.ends_at, shift.ends_at + SLEEP_AFTER_A_NIGHT)
            for shift in self.shifts
            if self._is_night_shift(shift)
        ]
        if quiet_hours := self._quiet_hours_around(moment):
            sleeps.append(quiet_hours)
        return max((end for start, end in sleeps if start <= moment < end), default=None)

    def _is_night_shift(self, shift: Hours) -> bool:
        middle_of_night = self.clock.instant(self.clock.date_of(shift.ends_at), MIDDLE_OF_NIGHT)
        return shift.starts_at <= middle_of_night <= shift.ends_at
