"""These functions read and save availability, which applies on all of a person's units."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date

from django.db.models import Q

from claims.roster.models import DaysOff, DaysOffQuerySet, Wished
from claims.rules.wishes import NO_WISHES, DayWishes, Wish, Wishlist, Wishlists
from claims.staff.models import Person, Unit


def wishlists_of(people: Iterable[int], first: date, last: date) -> Wishlists:
    found: dict[int, Wishlist] = defaultdict(Wishlist)
    rows = Wished.objects.filter(Q(day__range=(first, last)) | Q(day=None), person__in=people)
    columns = "person", "day", "weekday", "days", "nights"
    for person_id, day, weekday, days, nights in rows.values_list(*columns):
        wishes = DayWishes(Wish(days), Wish(nights))
        if day:
            found[person_id].dates[day] = wishes
        elif weekday is not None:
            found[person_id].pattern[weekday] = wishes
    return found


def wishlists_on(unit: Unit, first: date, last: date) -> Wishlists:
    """Return the availability of a unit's current staff, with the unit's waiting time-off requests.

    Someone who floated in, or has left, is not included: only a person's own units may see it.
    """
    found = wishlists_of(unit.memberships.current().values_list("person", flat=True), first, last)
    return _with_requests(found, unit.days_off.all(), first, last) if unit.takes_days_off else found


def wishlists_for_offers(people: Iterable[int], first: date, last: date) -> Wishlists:
    """Return people's availability, with their waiting time-off requests on any unit."""
    requests = DaysOff.objects.filter(person__in=people)
    return _with_requests(wishlists_of(people, first, last), requests, first, last)


def _with_requests(
    wishlists: Wishlists, requests: DaysOffQuerySet, first: date, last: date
) -> Wishlists:
    for request in requests.waiting(first).touching(first, last):
        wishlists[request.person_id].asked_off.update(request.dates)
    return wishlists


def wishlist_of(person: Person, first: date, last: date) -> Wishlist:
    return wishlists_of([person.pk], first, last)[person.pk]


def save_wishes_for_date(person: Person, day: date, wishes: DayWishes, *, usual: DayWishes) -> None:
    """Save availability for one date. A blank is stored only to override the weekly pattern."""
    person.wishes.filter(day=day).delete()
    if {wishes, usual} != {NO_WISHES}:
        person.wishes.create(day=day, **wishes._asdict())


def save_weekly_pattern(person: Person, pattern: Mapping[int, DayWishes]) -> None:
    person.wishes.filter(day=None).delete()
    Wished.objects.bulk_create(
        Wished(person=person, weekday=weekday, **wishes._asdict())
        for weekday, wishes in pattern.items()
        if wishes != NO_WISHES
    )
