"""Hospital-wide access gives a person access to every unit at once."""

from claims.staff.audit import old_and_new
from claims.staff.changes import Actor, changing_units
from claims.staff.events import Kind
from claims.staff.models import Access, Person
from claims.staff.refusals import AlreadyDone, Code, NotYours, Refusal

LEVELS = {"none": 0, "view": 0, "house": Access.CHARGE, "admin": Access.SCHEDULER}


def level_of(person: Person) -> str:
    if person.views_all and not person.house_access:
        return "view"
    return next(name for name, access in LEVELS.items() if access == person.house_access)


def require_admin(by: Actor) -> None:
    admins = Person.objects.filter(house_access=Access.SCHEDULER, is_active=True)
    if isinstance(by, Person) and not admins.filter(pk=by.pk).exists():
        raise NotYours("Only an administrator can do that.")


def grant(*, by: Actor, person: Person, level: str) -> None:
    """Set the person's hospital-wide access.

    This invalidates any unused sign-in link, because the link was made for the earlier access.
    """
    if not (units := list(person.memberships.current().values_list("unit", flat=True))):
        raise Refusal(Code.NOT_ON_STAFF, f"{person.name} is not on any unit's staff.")
    with changing_units(units, by=by) as changes:
        change = changes[min(changes)]
        # Lock both people, so that two administrators cannot each remove the other's access.
        change.lock_people(person.pk, change.actor.pk if change.actor else None)
        require_admin(by)
        if change.is_by(person.pk):
            raise Refusal(Code.OWN_CHANGE, "Another administrator must change your own access.")
        person_row = Person.objects.filter(pk=person.pk)
        if not (values := old_and_new({"access": level_of(person_row.get())}, {"access": level})):
            raise AlreadyDone(f"{person.name}'s hospital-wide access is already {level}.")
        person_row.update(house_access=LEVELS[level], views_all=level == "view")
        change.record(Kind.GRANTED, person=person, facts={"level": level}, values=values)
