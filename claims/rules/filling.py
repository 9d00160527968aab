"""These settings decide who is asked first for an open shift, and which options a unit uses."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum, auto
from typing import Any, NamedTuple

from claims.rules.policy import Level
from claims.staff.employment import Employment
from claims.staff.formats.local_time import LocalClock, date_with_year

URGENT_WITHIN = timedelta(hours=4)
SICK_CALL_URGENT_WITHIN = timedelta(hours=48)
LONGEST_WAIT_MINUTES = 7 * 24 * 60
DAYTIME = time(8), time(20)
NEVER = datetime.min.replace(tzinfo=UTC)
_EMPLOYMENT_RANKS: dict[str, int] = {kind: place for place, kind in enumerate(Employment)}


class Order(StrEnum):
    """The values are stored, so none may change."""

    COST = auto()
    SENIORITY = auto()
    ROTATION = auto()


class Group(StrEnum):
    """These groups are sent home first for low census, by default in this order."""

    AGENCY = auto()
    OVERTIME = auto()
    VOLUNTEERS = auto()
    EXTRA = auto()
    PER_DIEM = auto()


class CallOrderFacts(NamedTuple):
    """These facts decide a nurse's place in the call order for one shift."""

    person_id: int
    wants_extra: bool
    overtime: timedelta
    employment: str
    recent_offers: int
    that_week: timedelta
    level: Level = Level.FINE
    brings: int = 0  # how many of the nurse's qualifications the unit lacks for those hours
    is_guest: bool = False
    hired_on: date | None = None
    last_extra: datetime | None = None
    is_on_call: bool = False  # for those hours
    other_shift: str = ""  # the nurse's usual shift, if those hours are not in it


def describe_seniority(hired_on: date | None) -> str:
    return f"Hired {date_with_year(hired_on)}" if hired_on else "No hire date, so counted as newest"


@dataclass(frozen=True)
class Filling:
    order: str = Order.COST
    wishes_first: bool = True
    straight_time_first: bool = True
    staff_first: bool = True
    call_log: bool = False

    bid_minutes: int = 0  # 0 means first come, first served
    hold_minutes: int = 30  # for the next bidder, when a winner drops out
    widen_minutes: int = 0
    incentives: bool = False
    low_census: bool = False
    send_home_order: tuple[str, ...] = tuple(Group)

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> "Filling":
        return cls(**{**stored, "send_home_order": tuple(stored.get("send_home_order", Group))})

    def stored(self) -> dict[str, Any]:
        """Return the settings that differ from the defaults."""
        return {
            name: value for name, value in vars(self).items() if value != getattr(Filling, name)
        }

    @property
    def has_call_order(self) -> bool:
        """Return whether the unit follows a formal call order.

        If so, calls are logged, cards can be declined, and skipping someone needs a reason.
        """
        return self.call_log or self.order != Order.COST or bool(self.bid_minutes)

    def rank(self, facts: CallOrderFacts) -> tuple[object, ...]:
        """Return a sort key for the call order. The lowest key is asked first."""
        willing = not facts.is_on_call, self.wishes_first and not facts.wants_extra
        tiers = (
            self.straight_time_first and bool(facts.overtime),
            self.staff_first and _EMPLOYMENT_RANKS[facts.employment],
            self.staff_first and facts.is_guest,
        )
        if self.order == Order.COST:
            ties = (
                facts.overtime,
                facts.level,
                facts.recent_offers,
                facts.that_week,
                facts.person_id,
            )
            fit = -facts.brings, facts.level >= Level.REVIEW, bool(facts.other_shift)
            return *willing, *fit, *tiers, *ties
        seniority, rotation = facts.hired_on or date.max, facts.last_extra or NEVER
        if self.order == Order.SENIORITY:
            return *willing, *tiers, seniority, rotation, facts.person_id
        return *willing, *tiers, rotation, seniority, facts.person_id

    def basis(self, facts: CallOrderFacts, clock: LocalClock) -> str:
        """Explain the nurse's place in the call order, apart from their hours."""
        sentences = (
            [f"{facts.employment.capitalize()}."] if facts.employment != Employment.STAFF else []
        )
        sentences += ["From another unit."] if facts.is_guest else []
        sentences += [f"Usually works {facts.other_shift}."] if facts.other_shift else []
        if self.order == Order.ROTATION:
            last = facts.last_extra
            sentences.append(
                f"Last extra shift: {clock.day(last)}." if last else "No extra shifts yet."
            )
        if self.order != Order.COST:
            sentences.append(f"{describe_seniority(facts.hired_on)}.")
        return " ".join(sentences)

    def bids_close_at(
        self, now: datetime, urgent_at: datetime, clock: LocalClock
    ) -> datetime | None:
        """Return when bidding ends, or None if the shift is first come, first served.

        Bidding always ends before the shift becomes urgent.
        """
        window, latest = timedelta(minutes=self.bid_minutes), urgent_at
        close = min(now + window, latest)
        if window >= timedelta(hours=1):
            today = clock.date_of(close)
            days = [clock.period(today + timedelta(days=offset), *DAYTIME) for offset in (-1, 0, 1)]
            nearest = [min(max(close, morning), evening) for morning, evening in days]
            later = [moment for moment in nearest if close <= moment <= latest]
            close = min(later) if later else max(moment for moment in nearest if moment <= close)
        return close if close > now else None
