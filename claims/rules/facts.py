"""What the rules are told. Every instant is in UTC."""

from dataclasses import dataclass
from datetime import datetime, timedelta


@dataclass(frozen=True)
class Slot:
    """A shift, as far as the rules care."""

    starts_at: datetime
    ends_at: datetime
    busy_until: datetime

    @property
    def length(self) -> timedelta:
        return self.ends_at - self.starts_at

    def clashes_with(self, other: "Slot") -> bool:
        """The same test as the database's exclusion constraint."""
        return self.starts_at < other.busy_until and other.starts_at < self.busy_until
