"""An administrator can require single sign-on for everyone with raised access."""

from django.db import transaction
from django.utils.text import get_text_list

from claims.staff.access.hospital_wide import require_admin
from claims.staff.access.sign_in_rule import with_raised_access
from claims.staff.audit import Topic, audit, old_and_new
from claims.staff.changes import Actor
from claims.staff.models import Person, SignOnRequired
from claims.staff.people import end_sessions
from claims.staff.refusals import AlreadyDone, Code, Refusal


def is_required() -> bool:
    return SignOnRequired.objects.exists()


@transaction.atomic
def require_sign_on(*, by: Person, used_sign_on: bool) -> None:
    require_admin(by)
    if not used_sign_on:
        raise Refusal(Code.RULE, "Sign in with your hospital account first, to show that it works.")
    if not SignOnRequired.objects.get_or_create(pk=1)[1]:
        raise AlreadyDone("Single sign-on is already required.")
    for person in _people_with_raised_access():
        end_sessions(person)
    _record(by, is_on=True)


@transaction.atomic
def stop_requiring_sign_on(*, by: Actor) -> None:
    require_admin(by)
    if not SignOnRequired.objects.all().delete()[0]:
        raise AlreadyDone("Single sign-on was not required.")
    _record(by, is_on=False)


def people_without_sign_on() -> list[Person]:
    """Return the people with raised access who have neither a hospital id nor a linked account."""
    unknown = [
        person
        for person in _people_with_raised_access()
        if not (person.hospital_id or person.has_linked_account)
    ]
    return sorted(unknown, key=str)


def why_shut_out(*people: Person) -> str:
    """Return a warning if any of these people cannot sign in after a change of access or ids."""
    shut_out = people_without_sign_on() if is_required() else []
    if not (names := [person.name for person in shut_out if person in people]):
        return ""
    return (
        f"{get_text_list([*names], 'and')} must use single sign-on, and cannot sign in until an "
        f"administrator sets their hospital ID{'s' * (len(names) > 1)} under People."
    )


def _people_with_raised_access() -> list[Person]:
    return list(Person.objects.filter(pk__in=with_raised_access().values("person")).order_by("pk"))


def _record(by: Actor, *, is_on: bool) -> None:
    values = old_and_new({"required": not is_on}, {"required": is_on})
    audit(Topic.SETTINGS, f"{by.name} changed single sign-on.", by=by, values=values)
