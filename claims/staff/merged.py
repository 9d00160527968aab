"""These helpers find a person whose duplicate record was merged into another.

History is never rewritten, so events keep naming the absorbed record. A merge points every earlier
absorbed record at the record that is kept, so there are no chains.
"""

from django.db.models import Q, QuerySet

from claims.staff.models import Person


def records_of(person: Person) -> QuerySet[Person]:
    """Return every record by which an event may name this person."""
    return Person.objects.filter(Q(pk=person.pk) | Q(merged_into=person))


def current_record(person: Person | None) -> Person | None:
    """Return the record to act on for a person whom an event names."""
    return person and (person.merged_into or person)


def kept_ids() -> dict[int | None, int | None]:
    """Map the id of each absorbed record to the id of the record that was kept."""
    return dict(Person.objects.exclude(merged_into=None).values_list("pk", "merged_into"))
