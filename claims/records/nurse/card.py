"""A posting as one nurse sees it. cards.py works these out."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum, auto
from typing import NamedTuple
from zlib import crc32

from claims.rules.verdict import Verdict
from claims.staff.formats.local_time import Clockface, Span
from claims.swaps.models import Posting


class State(StrEnum):
    TAKEABLE = auto()
    FOR_TRADE = auto()
    BLOCKED = auto()
    HER_OWN = auto()
    DECLINED = auto()  # she said no, and can still claim it
    HAND_UP = auto()
    WAITING = auto()  # she won it, and it needs approval
    WON = auto()
    TAKEN = auto()
    PARTLY_TAKEN = auto()
    CHANGED = auto()  # its hours are on offer under another number
    CANCELLED = auto()
    WITHDRAWN = auto()
    EXPIRED = auto()


OPEN_TO_HER = {State.TAKEABLE, State.BLOCKED, State.DECLINED, State.HAND_UP}
HERS = {State.WAITING, State.WON}


class Posted(NamedTuple):
    """As much of a posting as a card shows."""

    number: int
    shift_id: int
    starts_at: datetime
    ends_at: datetime
    role: str
    giver: str
    note: str
    is_by_name: bool

    @classmethod
    def of(cls, posting: Posting, *, for_a_guest: bool) -> "Posted":
        return cls(
            number=posting.number,
            shift_id=posting.shift_id,
            starts_at=posting.starts_at,
            ends_at=posting.ends_at,
            role=posting.shift.role.name,
            giver=str(posting.giver or ""),
            note="" if for_a_guest else posting.note,
            is_by_name=bool(posting.offered_to),
        )


class Place(NamedTuple):
    name: str
    clock: Clockface


@dataclass(frozen=True, kw_only=True)
class Card:
    """Plain values only, so two cards that are equal look the same."""

    posting: Posted
    unit: Place
    state: State
    hours: Span
    gave_it: bool
    lines: tuple[str, ...]  # where its hours are now
    verdict: Verdict | None = None
    can_undo: bool = False
    undo_until: datetime | None = None
    undo_is_far: bool = False  # so its day must be said
    offers_parts: bool = False
    was_denied: bool = False  # she asked for these hours before
    count: int = 1  # of it and its twins
    incentive: str = ""
    bids_close_at: datetime | None = None
    may_decline: bool = False
    is_elsewhere: bool = False  # on a unit whose staff she is not on

    @property
    def can_be_claimed(self) -> bool:
        return self.state in {State.TAKEABLE, State.DECLINED}

    @property
    def date(self) -> date:
        return self.unit.clock.date_of(self.hours.starts_at)

    @property
    def day(self) -> str:
        return self.unit.clock.day(self.hours.starts_at)

    @property
    def fingerprint(self) -> str:
        """Changes when a page should replace the card."""
        verdict = self.verdict
        judged = verdict and (verdict.effect, verdict.level, verdict.reasons)
        shown = self.hours.stored(), self.can_undo, self.offers_parts, self.lines, judged
        terms = self.count, self.incentive, self.bids_close_at
        return f"{self.state} {crc32(repr((shown, terms)).encode())}"
