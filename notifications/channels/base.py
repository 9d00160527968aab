"""Every channel's sender implements this interface."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto
from math import inf

from notifications.terms import Progress


class Trouble(Enum):
    PASSING = auto()  # temporary, so worth trying again
    ACCOUNT = auto()  # no text will go until an operator acts
    OPTED_OUT = auto()
    PERMANENT = auto()  # known to concern only this recipient
    GONE = auto()  # concerns only this recipient, whose address is no longer used
    UNCLEAR = auto()  # may be the recipient or the account; only a run of failures shows which


@dataclass(frozen=True)
class Report:
    """A report is news of an attempt, from the call itself, a callback or a poll."""

    status: Progress
    sid: str | None = None
    detail: str = ""
    trouble: Trouble | None = None


@dataclass(frozen=True)
class Incoming:
    sid: str
    phone: str
    body: str
    sent_at: datetime


@dataclass(frozen=True)
class Outgoing:
    """This is the carrier's record of a text that we sent."""

    sid: str
    phone: str
    body: str
    sent_at: datetime


class SenderUnavailable(Exception):
    """A request to the carrier got no usable answer."""


class Sender(ABC):
    """These defaults suit a sender that answers at once and keeps no records."""

    reaches_phones = True
    segments_per_second = inf

    @abstractmethod
    def send(self, *, recipient: str, body: str, useful_for: timedelta, callback: str) -> Report:
        """Send one text. Every outcome is returned as a report, and nothing is raised."""

    def fetch(self, sid: str) -> Report | None:
        return None

    def find(self, *, recipient: str, body: str, since: datetime) -> list[Report]:
        """Return the carrier's records of texts with this recipient and body, oldest first."""
        return []

    def replies(self, *, since: datetime) -> list[Incoming]:
        return []

    def sent(self, *, since: datetime) -> list[Outgoing]:
        return []

    def check_account(self) -> None:
        """Raise SenderUnavailable unless the carrier accepts our credentials."""
        return

    def check_sending(self) -> None:
        """Raise SenderUnavailable unless a send would get a clear answer. This sends nothing."""
        return
