"""This module finds who has already been offered a posting, so that nobody is asked twice."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime

from claims.swaps.filling.recent import CAP_PERIOD, sent_or_queued_offers
from claims.swaps.models import Offer, Posting


class PastOffers:
    """These are the offers of a posting and its twins, by person id.

    `given_back` has the numbers under which some of these hours were claimed before.
    """

    def __init__(
        self, posting: Posting, twins: Sequence[Posting], given_back: Collection[int], now: datetime
    ) -> None:
        self.standing: dict[int, Offer] = {}
        self.outdated: set[int] = set()  # from before these hours last opened
        self.texted: set[int] = set()
        self.toward_cap: Counter[int] = Counter()
        by_number, offers = {twin.pk: twin for twin in twins}, sent_or_queued_offers()
        for offer in offers.filter(posting__in=by_number).select_related("message").order_by("pk"):
            if offer.was_sent:
                self.texted.add(offer.person_id)
            offered = by_number[offer.posting_id]
            if offer.opening != offered.opening or not _was_open_beside(offered, posting):
                self.outdated.add(offer.person_id)
            elif offer.incentive_amount >= posting.incentive_amount:
                self.standing[offer.person_id] = offer
                is_recent = offer.at > now - CAP_PERIOD
                self.toward_cap[offer.person_id] += is_recent and not offer.is_uncapped
        if given_back:
            earlier = offers.filter(posting__in=given_back)
            self.outdated.update(earlier.values_list("person", flat=True))


def _was_open_beside(twin: Posting, posting: Posting) -> bool:
    if twin == posting or twin.status == Posting.Status.OPEN:
        return True
    return bool(twin.covered_at and twin.covered_at >= (posting.reopened_at or posting.posted_at))
