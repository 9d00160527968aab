"""A routine text that has waited is decided again as it leaves the outbox."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from claims.staff.models import Person, Unit
from claims.staff.reach import people_at
from claims.swaps.audience import Audience
from claims.swaps.colleague import CAPPED, QUIET_HOURS
from claims.swaps.models import Claim, Hand, Posting
from claims.swaps.schedules import next_awake
from claims.swaps.texts import bids, days_off, postings, swaps
from claims.swaps.texts.postings import OFFERS
from notifications.last_look import Objection

if TYPE_CHECKING:
    from notifications.models import Message

WAIT_UNTIL_AWAKE = {
    bids.NOT_CHOSEN,
    days_off.ANSWER,
    postings.WARNING,
    swaps.REMINDER,
    swaps.TRADE_OFFER,
    swaps.TRADE_OFF,
    swaps.TRADE_OFFER_OFF,
}
LOOKED_AT = OFFERS | WAIT_UNTIL_AWAKE | {bids.HELD}


def objections_to(messages: Sequence["Message"], now: datetime) -> dict[int, Objection]:
    ours = [one for one in messages if one.topic and one.kind in LOOKED_AT]
    if not ours:
        return {}
    people, units = people_at({one.recipient for one in ours}), Unit.objects.all()
    found, offers = {}, defaultdict(list)
    for message in ours:
        if not (person := people.get(message.recipient)):
            continue
        if message.kind in OFFERS and message.topic.startswith("posting:"):
            offers[int(message.topic.partition(":")[2])].append((message.pk, person))
            continue
        if message.topic.startswith("hand:") and _has_it_after_all(message.topic):
            found[message.pk] = Objection("Has taken it since.")
            continue
        unit = next(one for one in units if one.scope == message.scope)
        if message.kind in WAIT_UNTIL_AWAKE and (awake_at := next_awake(person, unit, now)) > now:
            found[message.pk] = Objection(QUIET_HOURS, awake_at)
    for posting in Posting.objects.with_details().select_related("unit").filter(pk__in=offers):
        found |= _to_offers_of(posting, offers[posting.pk], now)
    return found


def _has_it_after_all(topic: str) -> bool:
    """Whether she has got the shift while the news that her bid lost was waiting to go."""
    hand = Hand.objects.select_related("posting__shift").get(pk=topic.partition(":")[2])
    group = hand.posting.group()
    holds_one = group.filter(shift__holder=hand.person_id, shift__cancelled_at=None)
    asked_for = Claim.objects.pending().filter(posting__in=group, taker=hand.person_id)
    return holds_one.exists() or asked_for.exists()


def _to_offers_of(
    posting: Posting, offers: list[tuple[int, Person]], now: datetime
) -> Iterator[tuple[int, Objection]]:
    audience = Audience(posting, posting.unit, now)
    colleagues = {one.person: one for one in audience.among([person.pk for _, person in offers])}
    for message_id, person in offers:
        if not (her := colleagues.get(person)):
            yield message_id, Objection("No longer on the staff.")
        elif her.why_not not in {"", CAPPED}:  # her cap has counted this very offer
            yield message_id, Objection(her.why_not, her.reachable_at)
