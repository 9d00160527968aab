"""These functions add people to a unit, change their details, and revoke their access."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from django.contrib.auth.hashers import make_password
from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from claims.staff.audit import old_and_new
from claims.staff.changes import Actor, Change, changing
from claims.staff.employment import EARLIEST_HIRE, LARGEST_FTE
from claims.staff.events import Kind
from claims.staff.formats.names import PERSON_NAME_LENGTH, name_key, read_name
from claims.staff.models import Access, Membership, Person, Unit, new_feed_token
from claims.staff.qualifications import copy_person_facts
from claims.staff.refusals import Code, Refusal
from claims.staff.units import role_named
from notifications.channels.push.subscriptions import unsubscribe
from notifications.outbox import redirect


@dataclass(frozen=True, kw_only=True)
class Details:
    name: str
    phone: str | None
    role: str
    access: Access = Access.NURSE
    employee_id: str = ""
    hired_on: date | None = None
    employment: str = ""  # unchanged if empty
    fte: Decimal | None = None
    usual_shift: str = ""
    takes_shifts: bool = True
    same_as: int | None = None  # the id of the same person on another unit, with the same name

    @classmethod
    def of(cls, member: Membership) -> "Details":
        return cls(
            name=member.person.name,
            phone=member.person.phone,
            role=member.role.name,
            access=Access(member.access),
            employee_id=member.employee_id,
            hired_on=member.person.hired_on,
            employment=member.person.employment,
            fte=member.fte,
            usual_shift=member.usual_shift,
            takes_shifts=member.takes_shifts,
        )


def add_member(*, by: Actor, unit: Unit, details: Details) -> Membership:
    with changing(unit.pk, by=by, access=Access.SCHEDULER) as change:
        return enroll(change, details)


def edit_member(*, by: Actor, member: Membership, details: Details) -> None:
    with changing(member.unit_id, by=by, access=Access.SCHEDULER) as change:
        change.lock_people(member.person_id)
        amend(change, Membership.objects.get(pk=member.pk), details)


def change_phone(*, by: Actor, member: Membership, phone: str | None) -> None:
    with changing(member.unit_id, by=by, access=Access.CHARGE) as change:
        change.lock_people(member.person_id)
        member = Membership.objects.get(pk=member.pk)
        amend(change, member, replace(Details.of(member), phone=phone))


def save_text_preferences(*, by: Person, choices: Mapping[str, Any]) -> None:
    """Save the person's own text preferences. Saving, even with none, ends the welcome step."""
    Person.objects.filter(pk=by.pk).update(welcomed=True, **choices)


def staff_of(unit: Unit) -> QuerySet[Person]:
    return Person.objects.filter(memberships__unit=unit, memberships__left_at=None).order_by("name")


def reset_feed(*, by: Person) -> None:
    Person.objects.filter(pk=by.pk).update(feed_token=new_feed_token())


def deactivate_permanently(person: Person) -> None:
    """Deactivate the person.

    Their sessions, links and hospital-wide access are not restored if they return.
    """
    person.is_active, person.house_access, person.views_all = False, 0, False
    revoke_credentials(person)
    person.save(update_fields=["is_active", "house_access", "views_all", "password", "feed_token"])


def end_sessions(person: Person) -> None:
    """End the person's sessions, which also revokes their sign-in links and recovery code."""
    person.set_unusable_password()
    Person.objects.filter(pk=person.pk).update(password=person.password, recovery_digest="")


def require_not_locked_out(person: Person) -> None:
    if person.locked_out_at:
        raise Refusal(
            Code.NOT_ON_STAFF,
            f"The hospital's directory has locked {person.name} out. Ask an administrator.",
        )


def revoke_credentials(person: Person) -> None:
    """Revoke the person's sessions, links, recovery code, calendar link and push subscriptions.

    The caller must save the person.
    """
    end_sessions(person)
    person.feed_token = new_feed_token()
    unsubscribe(person.push_owner)


def enroll(change: Change, details: Details) -> Membership:
    """Add someone to the unit.

    If another unit already has their phone number, the existing person joins this unit too.
    """
    name = read_name(details.name, what="name", longest=PERSON_NAME_LENGTH)
    person = Person.objects.filter(phone=details.phone).first() if details.phone else None
    if details.same_as:
        person = _namesake(details.same_as, details)
    is_known = person is not None
    if person is None:
        person = Person(name=name, phone=details.phone, password=make_password(None))
        _save_person(change, person)
    elif name_key(person.name) != name_key(name):
        raise _phone_taken(change, person.phone, name)
    elif person.memberships.filter(unit=change.unit, is_guest=False).exists():
        raise Refusal(Code.IN_USE, f"{person.name} is already on the staff list.")
    else:
        _lock_against_merging(person)
        require_not_locked_out(Person.objects.get(pk=person.pk))
    Person.objects.filter(pk=person.pk, is_active=False).update(is_active=True)
    guest_membership = person.memberships.filter(unit=change.unit).first() if is_known else None
    member = Membership(
        pk=guest_membership.pk if guest_membership else None, person=person, unit=change.unit
    )
    _save_member(change, member, details)
    _save_employment(change, person, replace(details, hired_on=details.hired_on or person.hired_on))
    if is_known:
        copy_person_facts(member)
    values = old_and_new({"access": None}, {"access": Access(details.access)})
    change.record(Kind.MEMBER_ADDED, person=person, facts={"role": member.role.name}, values=values)
    return member


def amend(change: Change, member: Membership, details: Details) -> bool:
    """Update a member's details and return whether any changed. The person must be locked."""
    before, person = Details.of(member), member.person
    name = read_name(details.name, what="name", longest=PERSON_NAME_LENGTH)
    if details.access < before.access and change.is_by(person.pk):
        raise Refusal(
            Code.OWN_CHANGE, "That would lower your own access. Ask another scheduler to do it."
        )
    if (name, details.phone) != (before.name, before.phone):
        _require_authority_over(change, person)
        if details.phone != before.phone:
            revoke_credentials(person)  # Someone else may have the old phone.
        person.name, person.phone = name, details.phone
        _save_person(change, person)
        if before.phone and before.phone != details.phone:
            redirect(before.phone, details.phone)
    _save_member(change, member, details)
    _save_employment(change, person, details)

    if values := old_and_new(vars(before), vars(Details.of(member))):
        if phones := values.get("phone"):
            values["phone"] = [phone and f"…{phone[-4:]}" for phone in phones]
        change.record(
            Kind.MEMBER_CHANGED, person=person, facts={"fields": [*values]}, values=values
        )
    return bool(values)


def outranks_everywhere(by: Actor, person: Person) -> bool:
    """Return whether `by` would gain no new access by acting as `person`."""
    if not isinstance(by, Person):
        return True
    actor_access = dict(by.memberships.current().values_list("unit_id", "access"))
    both = Person.objects.in_bulk([by.pk, person.pk])

    def outranks(unit_id: int, access: int) -> bool:
        actor_level = max(actor_access.get(unit_id, 0), both[by.pk].house_access)
        return actor_level == Access.SCHEDULER or actor_level > access

    person_access = person.memberships.current().values_list("unit_id", "access")
    if both[person.pk].has_hospital_wide_access and both[by.pk].house_access != Access.SCHEDULER:
        return False
    return all(outranks(unit_id, access) for unit_id, access in person_access)


def _namesake(person_id: int, details: Details) -> Person:
    person = Person.objects.filter(pk=person_id, is_active=True).first()
    if person is None or name_key(person.name) != name_key(details.name):
        raise Refusal(Code.CHANGED, "That person's record just changed. Choose again.")
    if details.phone not in (None, person.phone):
        raise Refusal(
            Code.IN_USE,
            f"{person.name} is already on file with a different number, or none. Leave the number "
            "empty.",
        )
    return person


def _lock_against_merging(person: Person) -> None:
    """Lock the person without waiting, since the caller may have locked people with higher ids."""
    unmerged = Person.objects.filter(pk=person.pk, merged_into=None)
    if not unmerged.select_for_update(no_key=True, skip_locked=True).first():
        raise Refusal(Code.CHANGED, f"Someone else is changing {person.name}'s record. Try again.")


def _require_authority_over(change: Change, person: Person) -> None:
    if not change.is_by(person.pk) and not outranks_everywhere(change.by, person):
        raise Refusal(
            Code.NOT_YOURS,
            f"{person.name} has access that you do not, here or on another unit. "
            "Someone who schedules all of those units must change that name or phone.",
        )


def _save_person(change: Change, person: Person) -> None:
    try:
        with transaction.atomic():
            person.save(
                update_fields=["name", "phone", "password", "feed_token"] if person.pk else None
            )
    except IntegrityError:
        raise _phone_taken(change, person.phone, person.name) from None


def _save_member(change: Change, member: Membership, details: Details) -> None:
    others = change.unit.memberships.exclude(person=member.person)
    if details.employee_id and (other := others.filter(employee_id=details.employee_id).first()):
        raise Refusal(
            Code.IN_USE, f"{other.person.name} already has employee ID {details.employee_id}."
        )
    if details.fte is not None and not 0 <= details.fte <= LARGEST_FTE:
        says = (
            f"An FTE must be from 0 to {LARGEST_FTE}, not {float(details.fte):g}. Full time is 1."
        )
        raise Refusal(Code.BAD_INPUT, says)
    member.fte, member.usual_shift = details.fte, details.usual_shift
    member.takes_shifts = details.takes_shifts
    member.role = role_named(change.unit, details.role)
    member.access, member.employee_id = details.access, details.employee_id
    member.save()


def _save_employment(change: Change, person: Person, details: Details) -> None:
    """Save the hire date and employment, which belong to the person and apply on every unit."""
    hired_on, employment = details.hired_on, details.employment or person.employment
    if (hired_on, employment) == (person.hired_on, person.employment):
        return
    if hired_on and not EARLIEST_HIRE <= hired_on <= change.now.date() + timedelta(days=366):
        raise Refusal(Code.BAD_INPUT, f"{hired_on} is not a likely hire date. Check the year.")
    person.hired_on, person.employment = hired_on, employment
    person.save(update_fields=["hired_on", "employment"])


def _phone_taken(change: Change, phone: str | None, name: str) -> Refusal:
    if name_key(Person.objects.get(phone=phone).name) == name_key(name):
        return Refusal(
            Code.IN_USE,
            f"Another record for {name} has that number. If they are the same person, a scheduler "
            "can merge the records from this person's page under Staff.",
        )
    if here := change.unit.memberships.filter(person__phone=phone).first():
        return Refusal(Code.IN_USE, f"{here.person.name} already has that phone number.")
    return Refusal(
        Code.IN_USE, "That phone number belongs to someone with a different name on another unit."
    )
