"""History is never rewritten, so it keeps naming a record that has been merged into another.

A merge points every earlier absorbed record at the one that is kept, so there are no chains.
"""

from django.db.models import Q, QuerySet

from claims.staff.models import Person


def records_of(person: Person) -> QuerySet[Person]:
    """Returns every record by which an event may name this person."""
    return Person.objects.filter(Q(pk=person.pk) | Q(merged_into=person))


def current_record(person: Person | None) -> Person | None:
    """Returns the record to act on, for a person whom an event names."""
    return person and (person.merged_into or person)


def kept_ids() -> dict[int | None, int | None]:
    """Maps the id of each absorbed record to the id of the record that was kept."""
    return dict(Person.objects.exclude(merged_into=None).values_list("pk", "merged_into"))
