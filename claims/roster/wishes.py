"""Reading and keeping wishes. They are a person's, and hold on all her units."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from django.db.models import Q, QuerySet

from claims.roster.models import Wished
from claims.rules.wishes import NO_WISHES, DayWishes, Wish, Wishlist, Wishlists
from claims.staff.models import Membership, Person, Unit
from notifications.built_once import built_once


def wishlists_of(people: Iterable[int], first: date, last: date) -> Wishlists:
    found: dict[int, Wishlist] = defaultdict(Wishlist)
    for person_id, day, weekday, days, nights in _wished(set(people), first, last):
        wishes = DayWishes(Wish(days), Wish(nights))
        if day:
            found[person_id].dates[day] = wishes
        elif weekday is not None:
            found[person_id].pattern[weekday] = wishes
    return found


@built_once
def _wished(people: set[int], first: date, last: date) -> "QuerySet[Wished, Any]":
    rows = Wished.objects.filter(Q(day__range=(first, last)) | Q(day=None), person__in=people)
    return rows.values_list("person", "day", "weekday", "days", "nights")


@built_once
def _people_on(unit_id: int) -> "QuerySet[Membership, int]":
    return Membership.objects.current().filter(unit=unit_id).values_list("person", flat=True)


def wishlists_on(unit: Unit, first: date, last: date) -> Wishlists:
    """Return the availability of a unit's current staff, with their waiting time-off requests.

    Someone who floated in, or has left, is not included: only a person's own units may see it.
    """
    found = wishlists_of(_people_on(unit.pk), first, last)
    for asked in unit.days_off.waiting(first).touching(first, last) if unit.takes_days_off else ():
        found[asked.person_id].asked_off.update(asked.dates)
    return found


def wishlist_of(person: Person, first: date, last: date) -> Wishlist:
    return wishlists_of([person.pk], first, last)[person.pk]


def keep_for_date(person: Person, day: date, wishes: DayWishes, *, usual: DayWishes) -> None:
    """Having no wish is kept only where it must override her pattern."""
    person.wishes.filter(day=day).delete()
    if {wishes, usual} != {NO_WISHES}:
        person.wishes.create(day=day, **wishes._asdict())


def keep_pattern(person: Person, pattern: Mapping[int, DayWishes]) -> None:
    person.wishes.filter(day=None).delete()
    Wished.objects.bulk_create(
        Wished(person=person, weekday=weekday, **wishes._asdict())
        for weekday, wishes in pattern.items()
        if wishes != NO_WISHES
    )
