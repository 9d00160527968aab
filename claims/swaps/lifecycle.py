"""The steps that put hours on offer, shared by every action that does."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import F

from claims.roster.models import Shift
from claims.staff.changes import Change
from claims.staff.clockface import Hours
from claims.swaps.models import Posting
from claims.swaps.timers.expiry import expire_posting
from claims.swaps.timers.offers import send_offers
from claims.swaps.timers.warnings import warnings_for
from notifications.queue.timers import arm


@dataclass(frozen=True, kw_only=True)
class Terms:
    """The fields of a posting that its poster chooses."""

    note: str = ""
    offered_to: list[int] | None = None
    wants_trade: bool = False
    absent_id: int | None = None
    posted_by_id: int | None = None
    rest_of_id: int | None = None

    @classmethod
    def of(cls, posting: Posting) -> "Terms":
        return cls(**{name: getattr(posting, name) for name in vars(cls())})


def closing_time(shift: Shift, hours: Hours) -> datetime:
    """A nurse cannot give away what she has begun, but a hole is worth filling to its end."""
    return hours.starts_at if shift.holder_id else hours.ends_at


def open_posting(change: Change, shift: Shift, hours: Hours, terms: Terms) -> Posting:
    posting = Posting.objects.create(
        unit=change.unit,
        shift=shift,
        giver=shift.holder,
        starts_at=hours.starts_at,
        ends_at=hours.ends_at,
        closes_at=closing_time(shift, hours),
        posted_at=change.now,
        **vars(terms),
    )
    _arm_timers(change, posting)
    return posting


def repost(change: Change, shift: Shift, hours: Hours, terms: Terms) -> Posting | None:
    """New hours need a new number. Returns None if it is too late to offer them."""
    if change.now >= closing_time(shift, hours):
        return None
    return open_posting(change, shift, hours, terms)


def reopen(change: Change, posting: Posting) -> None:
    Posting.objects.filter(pk=posting.pk).update(
        status=Posting.Status.OPEN,
        reopened_at=change.now,
        covered_at=None,
        opening=F("opening") + 1,
        wave=F("wave") + 1,
    )
    posting.refresh_from_db(fields=["opening", "wave"])
    _arm_timers(change, posting)


def _arm_timers(change: Change, posting: Posting) -> None:
    number, topic = posting.number, posting.topic
    arm(
        send_offers.timer(change.now, topic, number=number, wave=posting.wave),
        *warnings_for(posting, change),
        expire_posting.timer(posting.closes_at, topic, number=number, opening=posting.opening),
    )
