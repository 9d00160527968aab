"""A lockout ends a person's access immediately.

Their shifts stay on the schedule until a scheduler acts, because directories make mistakes.
"""

from claims.staff.access.hospital_wide import require_admin
from claims.staff.changes import Actor, changing_person
from claims.staff.events import Kind
from claims.staff.models import Person
from claims.staff.people import revoke_credentials
from claims.staff.texting import message_addresses
from notifications.outbox import drop_texts_to


def lock_out_for_now(*, by: Actor, person: Person) -> None:
    if Person.objects.filter(pk=person.pk, locked_out_at=None).exists():
        with changing_person(person, by=by) as (person, changes):
            addresses = message_addresses(person)
            person.is_active, person.locked_out_at = False, changes[0].now
            revoke_credentials(person)
            person.save(update_fields=["is_active", "locked_out_at", "password", "feed_token"])
            for change in changes:
                change.record(Kind.LOCKED_OUT, person=person)
                for address in addresses:
                    drop_texts_to(address, scope=change.unit.scope, now=change.now)


def let_back_in(*, by: Actor, person: Person) -> None:
    """End a lockout. The person does not rejoin any unit that removed them in the meantime."""
    require_admin(by)
    if Person.objects.filter(pk=person.pk).exclude(locked_out_at=None).exists():
        with changing_person(person, by=by) as (person, changes):
            person.is_active, person.locked_out_at = person.memberships.current().exists(), None
            person.save(update_fields=["is_active", "locked_out_at"])
            for change in changes:
                change.record(Kind.LET_BACK_IN, person=person)
