"""A routine text that has waited is decided again as it leaves the outbox."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from claims.staff.models import Person, Unit
from claims.staff.reach import people_at
from claims.swaps.audience import CAPPED, QUIET_HOURS, Audience
from claims.swaps.models import Posting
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


def objections_to(messages: Sequence["Message"], now: datetime) -> dict[int, Objection]:
    ours = [one for one in messages if one.topic and one.kind in OFFERS | WAIT_UNTIL_AWAKE]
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
        unit = next(one for one in units if one.scope == message.scope)
        if (awake_at := next_awake(person, unit, now)) > now:
            found[message.pk] = Objection(QUIET_HOURS, awake_at)
    for posting in Posting.objects.with_details().select_related("unit").filter(pk__in=offers):
        found |= _to_offers_of(posting, offers[posting.pk], now)
    return found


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
