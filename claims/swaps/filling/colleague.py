"""One person as a candidate for a posting. audience.py works these out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from claims.rules.filling import Merit
from claims.rules.verdict import Verdict
from claims.rules.wishes import Wish
from claims.staff.models import Membership, Person
from claims.swaps.models import Hand, Offer, Posting, RecordLine

# Some of the reasons in `Colleague.why_not`, which other modules tell apart.
QUIET_HOURS, OFF_SICK, ON_LEAVE = "Quiet hours.", "Called in sick.", "On leave that day."
CAPPED = "Has had enough offers for one day."
UNAVAILABLE = "Has said that they cannot work then."
HAS_DECLINED, HAS_A_HAND_UP = "Has declined it.", "Has raised a hand."


@dataclass(frozen=True)
class Colleague:
    member: Membership
    verdict: Verdict
    merit: Merit
    place: tuple[Any, ...]  # in the unit's order; lowest first
    basis: str  # why she has that place, in words
    offer: Offer | None  # of this posting or a twin, since it last opened
    was_offered: bool  # before it last opened
    was_texted_before: bool  # of an earlier opening, or a lower incentive
    answer: str  # the last that she gave, or that a call to her got
    hand: str  # the status of her bid while it could still win, whatever a call to her got
    why_not: str  # why she cannot be texted now, if so
    reachable_at: datetime | None  # None if no wait would help
    is_off_sick: bool
    wish: Wish
    brings: tuple[str, ...]  # qualifications that she holds, and the floor lacks then

    @property
    def person(self) -> Person:
        return self.member.person

    @property
    def phone(self) -> str | None:
        """Another unit's nurse is texted, and her number stays with her own unit."""
        return None if self.member.is_guest else self.person.phone

    @property
    def shown_wish(self) -> Wish:
        """Availability steers a guest's offers, but only the guest's own units may read it."""
        return Wish.NONE if self.member.is_guest else self.wish

    @property
    def may_be_free(self) -> bool:
        has_said_no = self.wish == Wish.CANNOT or self.answer == RecordLine.What.DECLINED
        return not (self.is_off_sick or has_said_no or self.verdict.is_on_leave)

    @property
    def has_hand_up(self) -> bool:
        return self.hand == Hand.Status.RAISED

    @property
    def has_answered(self) -> bool:
        """She is not texted because she has declined or bid, so she is not being passed over."""
        return self.why_not in {HAS_DECLINED, HAS_A_HAND_UP}

    @property
    def was_texted(self) -> bool:
        return self.offer is not None and self.offer.was_sent

    @property
    def was_asked(self) -> bool:
        return bool(self.answer) or self.was_texted

    @property
    def rank(self) -> tuple[object, ...]:
        """Her place in the order, but last if there is no use in calling her.

        Declining leaves it alone, so that no row of the call list moves under a thumb.
        """
        # Someone with no phone and no push is most likely a float whose name was typed in once.
        is_a_stranger = not (self.person.phone or self.person.uses_push)
        return self.is_off_sick, self.wish == Wish.CANNOT, is_a_stranger, self.place


class Silence(NamedTuple):
    """Nobody has been offered a posting, and nobody can be just now."""

    phone_first: Person | None
    texts_go_at: datetime | None

    @classmethod
    def among(cls, everyone: Sequence[Colleague], posting: Posting) -> "Silence | None":
        """`everyone` is best suited first."""
        if any(one.offer or not one.why_not for one in everyone):
            return None
        to_phone = (
            one.person for one in everyone if one.verdict.allowed and one.phone and one.may_be_free
        )
        waits = [at for one in everyone if (at := one.reachable_at) and at < posting.closes_at]
        return cls(next(to_phone, None), min(waits, default=None))


def in_order(everyone: Iterable[Colleague]) -> list[Colleague]:
    """Those whom the rules allow, in the unit's order."""
    return sorted((one for one in everyone if one.verdict.allowed), key=lambda one: one.place)
