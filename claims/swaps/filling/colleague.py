"""A `Colleague` describes one person as a candidate for a posting. audience.py builds them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from claims.roster.models import state_of
from claims.rules.facts import Slot
from claims.rules.verdict import Verdict
from claims.rules.wishes import Wish
from claims.staff.models import Membership, Person
from claims.swaps.models import Bid, Offer, Posting, RecordLine

# Other modules compare `Colleague.why_not` with these reasons.
QUIET_HOURS, ON_LEAVE = "Quiet hours.", "Has time off that day."
OFF_SICK = "Called off, or called in sick."
CAPPED = "Reached their daily offer limit."
UNAVAILABLE = "Marked unavailable, or asked for the day off."
HAS_DECLINED, HAS_BID = "Declined this shift.", "Bid on this shift."


@dataclass(frozen=True)
class Colleague:
    member: Membership
    verdict: Verdict
    place: tuple[Any, ...]  # in the unit's order; lowest first
    basis: str  # the reason for that place, in words
    offer: Offer | None  # of this posting or a twin, since the posting last opened
    was_offered: bool  # before the posting last opened
    was_texted_before: bool  # about an earlier opening, or a lower incentive
    answer: str  # their latest answer, or the outcome of the latest call to them
    bid_status: str  # of their bid while it could still win, whatever the outcome of a call
    why_not: str  # why they cannot be texted now; empty if they can
    reachable_at: datetime | None  # None if no wait would help
    is_off_sick: bool
    wish: Wish
    brings: tuple[str, ...]  # qualifications that they have and the unit lacks for these hours
    on_call: Slot | None  # their on-call shift, if they could be called in for these hours

    @property
    def person(self) -> Person:
        return self.member.person

    @property
    def phone(self) -> str | None:
        """A guest is texted, but only the guest's own units may see the phone number."""
        return None if self.member.is_guest else self.person.phone

    @property
    def on_call_state(self) -> str:
        return state_of(self.person.pk, self.on_call, self.on_call.kind) if self.on_call else ""

    @property
    def shown_wish(self) -> Wish:
        """Availability steers a guest's offers, but only the guest's own units may read it."""
        return Wish.NONE if self.member.is_guest else self.wish

    @property
    def may_be_free(self) -> bool:
        has_said_no = self.wish == Wish.CANNOT or self.answer == RecordLine.What.DECLINED
        return not (self.is_off_sick or has_said_no or self.verdict.is_on_leave)

    @property
    def has_active_bid(self) -> bool:
        return self.bid_status == Bid.Status.RAISED

    @property
    def has_answered(self) -> bool:
        """Say whether the nurse gets no text because they declined or bid.

        Such a nurse does not count as passed over.
        """
        return self.why_not in {HAS_DECLINED, HAS_BID}

    @property
    def was_texted(self) -> bool:
        return self.offer is not None and self.offer.was_sent

    @property
    def was_asked(self) -> bool:
        return bool(self.answer) or self.was_texted

    @property
    def rank(self) -> tuple[object, ...]:
        """Return a sort key that follows the unit's order, with those not worth calling last.

        Declining does not change the key, so the call list's rows stay put while someone taps them.
        """
        is_unreachable = not (self.person.phone or self.person.uses_push)
        is_unlikely = self.is_off_sick, self.wish == Wish.CANNOT, is_unreachable
        return not self.on_call, *is_unlikely, self.place


class Silence(NamedTuple):
    """Nobody has been offered a posting, and nobody can be offered it right now."""

    phone_first: Person | None
    texts_go_at: datetime | None
    is_on_call: bool = False  # whether `phone_first` is

    @classmethod
    def among(cls, everyone: Sequence[Colleague], posting: Posting) -> "Silence | None":
        """Return None if anyone has had an offer or can get one. Pass `everyone` best first."""
        if any(colleague.offer or not colleague.why_not for colleague in everyone):
            return None
        to_phone = (
            colleague
            for colleague in everyone
            if colleague.on_call
            or (colleague.verdict.allowed and colleague.phone and colleague.may_be_free)
        )
        waits = [
            at
            for colleague in everyone
            if (at := colleague.reachable_at) and at < posting.closes_at
        ]
        first, texts_go_at = next(to_phone, None), min(waits, default=None)
        return cls(first.person if first else None, texts_go_at, bool(first and first.on_call))


def in_order(everyone: Iterable[Colleague]) -> list[Colleague]:
    """Return the colleagues whom the rules allow, in the unit's order."""
    return sorted(
        (colleague for colleague in everyone if colleague.verdict.allowed),
        key=lambda colleague: colleague.place,
    )
