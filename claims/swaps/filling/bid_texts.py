"""Texts to those who raised a hand and have not won. None may read as if they had."""

from dataclasses import replace
from datetime import datetime

from claims.staff.changes import Change
from claims.staff.models import Unit
from claims.staff.texting import short
from claims.swaps.models import Hand, Posting
from claims.swaps.texts import News, incentive_of, link_to, when
from notifications.terms import Importance

NOT_CHOSEN, HELD = "not chosen", "held for you"


def not_chosen(unit: Unit, hand: Hand, why: str) -> News:
    says = f"you did not get {when(unit, hand.posting)}. {short(why, 120)}"
    return _news(hand, hand.posting, NOT_CHOSEN, says, hand.posting.ends_at)


def lowered_for_her(change: Change, hand: Hand) -> News:
    posting = hand.posting
    says = (
        f"{short(change.by.name)} noted that you declined {when(change.unit, posting)}, "
        "so your hand is down."
    )
    how = f" If that is wrong, see {link_to(posting)}"
    return replace(_news(hand, posting, NOT_CHOSEN, says, posting.ends_at), by_text=how)


def held(unit: Unit, hand: Hand, posting: Posting, until: datetime) -> News:
    says = (
        f"{when(unit, posting)} ({short(posting.shift.role.name)}) is open again, and held for you "
        f"until {unit.clock.moment(until)}.{incentive_of(unit, posting)} It is not yours yet."
    )
    how = f" Reply TAKE {posting.number} or NO {posting.number}, or see {link_to(posting)}"
    return replace(_news(hand, posting, HELD, says, until), by_text=how, urgent=True)


def _news(hand: Hand, posting: Posting, kind: str, says: str, until: datetime) -> News:
    return News(
        hand.person,
        posting.shift,
        kind,
        says,
        Importance.ROUTINE,
        until,
        hours=posting,
        topic=hand.topic,
    )
