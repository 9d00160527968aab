"""These texts go to bidders who have not won, so they must never read as if the bidder had."""

from dataclasses import replace
from datetime import datetime

from claims.staff.changes import Change
from claims.staff.models import Unit
from claims.staff.texting import short
from claims.swaps.models import Bid, Posting
from claims.swaps.texts import News, incentive_of, link_to, when, when_and_job
from notifications.terms import Importance

NOT_CHOSEN, HELD = "not chosen", "held for you"


def not_chosen(unit: Unit, bid: Bid, why: str) -> News:
    says = f"You did not get {when(unit, bid.posting)}. {short(why, 120)}"
    return _news(bid, bid.posting, NOT_CHOSEN, says, bid.posting.ends_at)


def withdrawn_by_charge(change: Change, bid: Bid) -> News:
    posting = bid.posting
    says = (
        f"{short(change.by.name)} recorded that you declined {when(change.unit, posting)}, so "
        "your bid is withdrawn."
    )
    how = f" If that is wrong, see {link_to(posting)}"
    return replace(_news(bid, posting, NOT_CHOSEN, says, posting.ends_at), by_text=how)


def held(unit: Unit, bid: Bid, posting: Posting, until: datetime) -> News:
    says = (
        f"{when_and_job(unit, posting, posting.shift)} is open again, and reserved "
        f"for you until {unit.clock.moment(until)}.{incentive_of(unit, posting)} It is not yours "
        "yet."
    )
    how = f" Reply TAKE {posting.number} or NO {posting.number}, or see {link_to(posting)}"
    return replace(_news(bid, posting, HELD, says, until), by_text=how, urgent=True)


def _news(bid: Bid, posting: Posting, kind: str, says: str, until: datetime) -> News:
    return News(
        bid.person,
        posting.shift,
        kind,
        says,
        Importance.ROUTINE,
        until,
        hours=posting,
        topic=bid.topic,
    )
