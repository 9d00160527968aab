"""What delivery needs from whoever carries the texts."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto
from math import inf

from notifications.terms import Progress


class Trouble(Enum):
    PASSING = auto()  # worth trying again
    ACCOUNT = auto()  # no text will go until an operator acts
    OPTED_OUT = auto()
    PERMANENT = auto()  # it is known to concern this one recipient
    GONE = auto()  # so is this, and the address has been forgotten
    UNCLEAR = auto()  # it may be the recipient or the account, and only a run of them can tell


@dataclass(frozen=True)
class Report:
    """News of an attempt, whether from the call itself, a callback or a poll."""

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
    """A text of ours, as the carrier has it on record."""

    sid: str
    phone: str
    body: str
    sent_at: datetime


class SenderUnavailable(Exception):
    """A question to the carrier got no usable answer."""


class Sender(ABC):
    """The defaults suit a sender that answers at once and keeps no records."""

    reaches_phones = True
    segments_per_second = inf

    @abstractmethod
    def send(self, *, recipient: str, body: str, useful_for: timedelta, callback: str) -> Report:
        """Hand over one text. Every outcome is a report; nothing is raised."""

    def fetch(self, sid: str) -> Report | None:
        return None

    def find(self, *, recipient: str, body: str, since: datetime) -> list[Report]:
        """Texts like this one that the carrier has on record, oldest first."""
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
