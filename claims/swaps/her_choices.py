"""What a nurse chooses about how she is told. Offers take it into account at once."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from claims.staff.models import Person
from claims.staff.people import choose_texts
from claims.staff.refusals import Code, Refusal
from claims.swaps.timers.offers import look_again_for
from notifications.channels.push.subscriptions import BadSubscription, subscribe
from notifications.clock import database_now


@transaction.atomic
def choose_offers(*, by: Person, choices: Mapping[str, Any]) -> None:
    choose_texts(by=by, choices=choices)
    if choices.get("wants_offers", by.wants_offers):
        look_again_for(by, database_now())


@transaction.atomic
def turn_on_push(*, by: Person, endpoint: str, p256dh: str, auth: str) -> str:
    """Returns this browser's address."""
    choose_offers(by=by, choices={"uses_push": True})
    try:
        return subscribe(by.push_owner, endpoint=endpoint, p256dh=p256dh, auth=auth)
    except BadSubscription as error:
        raise Refusal(Code.BAD_INPUT, str(error)) from None
