"""How a unit fills its holes: who is asked first, and what else it has turned on."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum, auto
from typing import Any, NamedTuple

from claims.rules.policy import Level
from claims.staff.employment import Employment
from claims.staff.formats.local_time import Clockface

URGENT_WITHIN = timedelta(hours=4)
SICK_CALL_URGENT_WITHIN = timedelta(hours=48)
LONGEST_WAIT_MINUTES = 7 * 24 * 60
DAYTIME = time(8), time(20)
NEVER = datetime.min.replace(tzinfo=UTC)
_BY_EMPLOYMENT: dict[str, int] = {one: place for place, one in enumerate(Employment)}


class Order(StrEnum):
    """The values are stored, so none may change."""

    COST = auto()
    SENIORITY = auto()
    ROTATION = auto()


class Group(StrEnum):
    """Of those who may be sent home, in the usual order. Everyone else comes after them."""

    AGENCY = auto()
    OVERTIME = auto()
    VOLUNTEERS = auto()
    EXTRA = auto()
    PER_DIEM = auto()


class Merit(NamedTuple):
    """What her place in the order for one shift depends on."""

    person_id: int
    wants_it: bool
    overtime: timedelta
    employment: str
    recent_offers: int
    that_week: timedelta
    level: Level = Level.FINE
    brings: int = 0  # qualifications that the floor lacks then
    is_guest: bool = False
    hired_on: date | None = None
    last_extra: datetime | None = None


@dataclass(frozen=True)
class Filling:
    order: str = Order.COST
    wishes_first: bool = True
    straight_time_first: bool = True
    staff_first: bool = True
    call_log: bool = False

    bid_minutes: int = 0  # 0 is first come
    hold_minutes: int = 30  # for the next hand, when a winner drops out
    widen_minutes: int = 0
    incentives: bool = False
    low_census: bool = False
    send_home_order: tuple[str, ...] = tuple(Group)

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> "Filling":
        return cls(**{**stored, "send_home_order": tuple(stored.get("send_home_order", Group))})

    def stored(self) -> dict[str, Any]:
        """What differs from the defaults."""
        return {name: one for name, one in vars(self).items() if one != getattr(Filling, name)}

    @property
    def keeps_order(self) -> bool:
        """If so, calls are logged, cards can be declined, and skipping someone needs a reason."""
        return self.call_log or self.order != Order.COST or bool(self.bid_minutes)

    def rank(self, one: Merit) -> tuple[object, ...]:
        """Lowest first."""
        wish = self.wishes_first and not one.wants_it
        tiers = (
            self.straight_time_first and bool(one.overtime),
            self.staff_first and _BY_EMPLOYMENT[one.employment],
            self.staff_first and one.is_guest,
        )
        if self.order == Order.COST:
            ties = one.overtime, one.level, one.recent_offers, one.that_week, one.person_id
            return wish, -one.brings, one.level >= Level.REVIEW, *tiers, *ties
        seniority, rotation = one.hired_on or date.max, one.last_extra or NEVER
        if self.order == Order.SENIORITY:
            return wish, *tiers, seniority, rotation, one.person_id
        return wish, *tiers, rotation, seniority, one.person_id

    def basis(self, one: Merit, clock: Clockface) -> str:
        """Why she stands where she does, beyond what her hours say."""
        says = [f"{one.employment.capitalize()}."] if one.employment != Employment.STAFF else []
        says += ["From another unit."] if one.is_guest else []
        if self.order == Order.ROTATION:
            last = one.last_extra
            says.append(f"Last extra shift won {clock.day(last)}." if last else "No extra yet.")
        if self.order != Order.COST:
            hired = one.hired_on
            says.append(f"Hired {hired}." if hired else "No hire date, so counted as the newest.")
        return " ".join(says)

    def bids_close_at(
        self, now: datetime, urgent_at: datetime, clock: Clockface
    ) -> datetime | None:
        """None if it is first come. Bidding always ends before the shift becomes urgent."""
        window, latest = timedelta(minutes=self.bid_minutes), urgent_at
        close = min(now + window, latest)
        if window >= timedelta(hours=1):
            today = clock.date_of(close)
            days = [clock.period(today + timedelta(days=one), *DAYTIME) for one in (-1, 0, 1)]
            nearest = [min(max(close, morning), evening) for morning, evening in days]
            later = [one for one in nearest if close <= one <= latest]
            close = min(later) if later else max(one for one in nearest if one <= close)
        return close if close > now else None
