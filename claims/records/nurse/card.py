"""A card is a posting as one nurse sees it. Cards are built in cards.py."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum, auto
from typing import NamedTuple
from zlib import crc32

from claims.rules.verdict import Verdict
from claims.staff.formats.local_time import LocalClock, Span, Work
from claims.swaps.models import Posting


class State(StrEnum):
    TAKEABLE = auto()
    FOR_TRADE = auto()
    BLOCKED = auto()
    OWN = auto()
    DECLINED = auto()  # the viewer said no, but can still claim the shift
    HAS_BID = auto()
    WAITING = auto()  # the viewer's claim needs approval
    WON = auto()
    TAKEN = auto()
    PARTLY_TAKEN = auto()
    CHANGED = auto()  # the hours are on offer under another number
    CANCELLED = auto()
    WITHDRAWN = auto()
    EXPIRED = auto()

    @property
    def label(self) -> str:
        labels = {
            State.HAS_BID: "Bid placed",
            State.WAITING: "Pending",
            State.PARTLY_TAKEN: "Partly taken",
            State.CANCELLED: "Canceled",
        }
        return labels.get(self, self.capitalize())


OPEN_TO_VIEWER = {State.TAKEABLE, State.BLOCKED, State.DECLINED, State.HAS_BID}
CLAIMED_BY_VIEWER = {State.WAITING, State.WON}


class Posted(NamedTuple):
    """This is as much of a posting as a card shows."""

    number: int
    shift_id: int
    starts_at: datetime
    ends_at: datetime
    workday: date
    role: str
    kind: str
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
            workday=posting.shift.workday,
            role=posting.shift.job,
            kind=posting.kind,
            giver=str(posting.giver or ""),
            note="" if for_a_guest else posting.note,
            is_by_name=bool(posting.offered_to),
        )


class Place(NamedTuple):
    name: str
    clock: LocalClock


@dataclass(frozen=True, kw_only=True)
class Card:
    """A card has only plain values, so two cards that are equal look the same."""

    posting: Posted
    unit: Place
    state: State
    hours: Span
    viewer_is_giver: bool
    lines: tuple[str, ...]  # sentences about who has the hours now
    verdict: Verdict | None = None
    can_undo: bool = False
    undo_until: datetime | None = None
    undo_needs_date: bool = False  # so the deadline is shown with its day
    offers_parts: bool = False
    was_denied: bool = False  # the viewer's earlier request for these hours was denied
    count: int = 1  # this posting plus its twins
    incentive: str = ""
    bids_close_at: datetime | None = None
    may_decline: bool = False
    is_elsewhere: bool = False  # the viewer is not on this unit's staff

    @property
    def can_be_claimed(self) -> bool:
        return self.state in {State.TAKEABLE, State.DECLINED}

    @property
    def has_much_to_say(self) -> bool:
        """Return whether the card's words need a line of their own, above its buttons."""
        if self.may_decline or self.state in {State.HAS_BID, State.WAITING}:
            return True
        verdict = self.verdict if self.state == State.TAKEABLE else None
        return bool(verdict and (verdict.added_overtime or verdict.needs_review))

    @property
    def date(self) -> date:
        return self.posting.workday

    @property
    def work(self) -> Work:
        return Work.of(self.hours, self.date)

    @property
    def fingerprint(self) -> str:
        """Return a value that changes when a page should replace the card."""
        verdict = self.verdict
        judged = verdict and (verdict.effect, verdict.level, verdict.reasons)
        shown = self.hours.stored(), self.can_undo, self.offers_parts, self.lines, judged
        terms = self.count, self.incentive, self.bids_close_at
        return f"{self.state} {crc32(repr((shown, terms)).encode()):x}"
