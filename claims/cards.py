"""A posting as one nurse sees it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto

from django.db.models import Q

from claims.models import Claim, Posting
from claims.rules.verdict import Verdict
from claims.schedules import schedules, verdict_on
from shiftswap.staff.access import Viewer
from shiftswap.staff.models import Unit


class State(StrEnum):
    TAKEABLE = auto()
    BLOCKED = auto()
    HER_OWN = auto()
    WON = auto()
    TAKEN = auto()
    WITHDRAWN = auto()
    EXPIRED = auto()


@dataclass(frozen=True)
class Card:
    posting: Posting
    unit: Unit
    state: State
    verdict: Verdict | None = None
    undoable: Claim | None = None

    @property
    def day(self) -> str:
        return self.unit.clock.day(self.posting.starts_at)

    @property
    def fingerprint(self) -> str:
        """Changes when the card would look different."""
        verdict = self.verdict
        return f"{self.state} {bool(self.undoable)} {verdict.effect if verdict else ''}"


def cards_for(viewer: Viewer, now: datetime, *, also: Collection[int] = ()) -> list[Card]:
    """What is open on her units, what she can still undo, and `also` these, in any state."""
    undoable = _undoable(viewer, now)
    is_open = Q(status=Posting.Status.OPEN, closes_at__gt=now, ends_at__gt=now)
    return _cards(viewer, now, is_open | Q(pk__in=[*also, *undoable]), undoable)


def card_for(viewer: Viewer, now: datetime, number: int) -> Card:
    [card] = _cards(viewer, now, Q(pk=number), _undoable(viewer, now))
    return card


def _undoable(viewer: Viewer, now: datetime) -> dict[int, Claim]:
    claims = viewer.person.claims.filter(status=Claim.Status.HELD, undo_until__gt=now)
    return {claim.posting_id: claim for claim in claims}


def _cards(viewer: Viewer, now: datetime, which: Q, undoable: dict[int, Claim]) -> list[Card]:
    me = viewer.person.pk
    hers = Posting.objects.filter(which, unit__in=list(viewer.memberships))
    postings = list(hers.with_details().order_by("starts_at", "pk"))
    still_open = [one for one in postings if one.status_at(now) == Posting.Status.OPEN]
    if still_open:
        her_shifts = schedules([me], still_open[0].starts_at, still_open[-1].ends_at)[me]

    def card(posting: Posting) -> Card:
        member = viewer.memberships[posting.unit_id]
        status, shift = posting.status_at(now), posting.shift
        if status == Posting.Status.CLAIMED:
            if shift.holder_id == me and not shift.cancelled_at:
                return Card(posting, member.unit, State.WON, undoable=undoable.get(posting.pk))
            return Card(posting, member.unit, State.TAKEN)
        if status != Posting.Status.OPEN:
            return Card(posting, member.unit, State(status))
        if posting.giver_id == me:
            return Card(posting, member.unit, State.HER_OWN)
        verdict = verdict_on(posting, member, her_shifts)
        state = State.TAKEABLE if verdict.allowed else State.BLOCKED
        return Card(posting, member.unit, state, verdict)

    return [card(posting) for posting in postings]
