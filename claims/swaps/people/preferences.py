"""A nurse sets their notification preferences and availability here."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date, timedelta
from typing import Any

from django.db import transaction

from claims.roster.wishes import save_weekly_pattern, save_wishes_for_date, wishlist_of
from claims.rules.wishes import DayWishes, Half, Wish
from claims.staff.changes import changing_units
from claims.staff.formats.local_time import name_dates
from claims.staff.models import Person
from claims.staff.people import save_text_preferences
from claims.staff.refusals import AlreadyDone, Code, NotYours, Refusal
from claims.staff.texting import message_addresses
from notifications.carrier.pacing import check_again
from notifications.channels.push.subscriptions import BadSubscription, subscribe
from notifications.database import database_now


@transaction.atomic
def choose_offers(*, by: Person, choices: Mapping[str, Any]) -> None:
    save_text_preferences(by=by, choices=choices)
    check_again(message_addresses(by), database_now())


@transaction.atomic
def turn_on_push(*, by: Person, endpoint: str, p256dh: str, auth: str) -> str:
    """Subscribe a browser to push notifications, and return its address."""
    choose_offers(by=by, choices={"uses_push": True})
    try:
        return subscribe(by.push_owner, endpoint=endpoint, p256dh=p256dh, auth=auth)
    except BadSubscription as error:
        raise Refusal(Code.BAD_INPUT, str(error)) from None


def set_wish(*, by: Person, day: date, wish: Wish, half: Half = Half.BOTH) -> DayWishes:
    with _changing_wishes(by) as today:
        if day < today:
            raise Refusal(
                Code.TOO_LATE,
                f"{name_dates(day, day, today)} is in the past, so nothing was changed.",
            )
        wishlist = wishlist_of(by, day, day)
        wishes = wishlist.on(day).marked(wish, half)
        if wishes == wishlist.on(day):
            raise AlreadyDone("Your availability is already set that way.")
        save_wishes_for_date(by, day, wishes, usual=wishlist.usually_on(day))
        return wishes


def follow_pattern(*, by: Person, day: date) -> None:
    """Remove a nurse's wish for a date, so that their weekly pattern applies to that date again."""
    with _changing_wishes(by):
        if not by.wishes.filter(day=day).delete()[0]:
            raise AlreadyDone("This day already follows your weekly pattern.")


def set_pattern(*, by: Person, pattern: Mapping[int, DayWishes]) -> None:
    """Replace a nurse's weekly pattern. `pattern` is keyed by weekday."""
    with _changing_wishes(by):
        save_weekly_pattern(by, pattern)


@contextmanager
def _changing_wishes(person: Person) -> Iterator[date]:
    """Lock all of a nurse's units while their wishes change, and yield today's date.

    Locking keeps a wave from seeing half of the change, and makes the units' pages refresh. No
    event is recorded, since a wish is the nurse's own to change and is not part of a unit's
    history.
    """
    if not (units := list(person.memberships.current().values_list("unit", flat=True))):
        raise NotYours("You are not on any unit's staff.")
    with changing_units(units, by=person) as changes:
        change = changes[min(changes)]
        today = change.unit.clock.date_of(change.now)
        yield today
        # Yesterday's wishes are kept, because last night's shift may still be in progress.
        person.wishes.filter(day__lt=today - timedelta(days=1)).delete()
