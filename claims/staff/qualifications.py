"""These functions set a staff member's qualifications, licenses and overtime plan.

The rules read those facts from the membership. Licenses and the overtime plan belong to the person,
so they are written to all of the person's current and former memberships.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date

from claims.staff.changes import Actor, Change, changing_units
from claims.staff.events import Kind
from claims.staff.formats.names import QUALIFICATION_LENGTH, read_name
from claims.staff.models import Access, Membership, Person, Unit
from claims.staff.refusals import Code, Refusal

CHARGE = "Charge"


def set_qualification(
    *, by: Actor, member: Membership, name: str, last_day: date | None, is_licence: bool = False
) -> None:
    """Add or update a qualification. A qualification that is already a license stays a license."""
    with _changing_all_memberships(member, by) as locked:
        name = read_name(name, what="qualification", longest=QUALIFICATION_LENGTH)
        name = existing_spelling(name, qualifications_of(locked.here.unit))
        if is_licence and name.casefold() == CHARGE.casefold():
            raise Refusal(
                Code.BAD_INPUT, "Each unit decides who can be Charge, so it cannot be a license."
            )
        last_day_iso, person = last_day.isoformat() if last_day else None, locked.person
        is_licence = is_licence or name in licenses_on(locked.here)
        affected = locked.all_memberships() if is_licence else [locked.here]
        if is_licence:
            person.licences[existing_spelling(name, person.licences)] = last_day_iso
            person.save(update_fields=["licences"])
        locked.here.qualifications[name] = last_day_iso
        for membership in affected:
            _write_licenses(person, membership)
            facts = {"name": name, "last_day": last_day_iso, "is_licence": is_licence}
            locked.record(membership, Kind.QUALIFIED, facts)


def remove_qualification(*, by: Actor, member: Membership, name: str) -> None:
    with _changing_all_memberships(member, by) as locked:
        if name not in locked.here.qualifications:
            return
        affected, person = [locked.here], locked.person
        if name in licenses_on(locked.here):
            affected = locked.all_memberships()
            del person.licences[existing_spelling(name, person.licences)]
            person.save(update_fields=["licences"])
        for membership in affected:
            membership.qualifications.pop(existing_spelling(name, membership.qualifications), None)
            membership.save(update_fields=["qualifications"])
            locked.record(membership, Kind.UNQUALIFIED, {"name": name})


def set_overtime_plan(*, by: Actor, member: Membership, on_8_80: bool) -> None:
    with _changing_all_memberships(member, by) as locked:
        for membership in locked.all_memberships():
            if membership.on_8_80 != on_8_80:
                Membership.objects.filter(pk=membership.pk).update(on_8_80=on_8_80)
                locked.record(membership, Kind.OVERTIME_PLAN, {"on_8_80": on_8_80})


def copy_person_facts(member: Membership) -> None:
    """Copy the person's licenses and overtime plan to a new membership.

    The caller must have locked the person.
    """
    person = Person.objects.get(pk=member.person_id)
    # Descending order puts nulls first, so current memberships come before former ones.
    if other := person.memberships.exclude(pk=member.pk).order_by("-left_at", "pk").first():
        member.on_8_80 = other.on_8_80
        member.save(update_fields=["on_8_80"])
    _write_licenses(person, member)


def merge_licenses(kept: Person, absorbed: Person) -> None:
    """Give the kept record the licenses of both records, once it has all their memberships."""
    for name, last_day in absorbed.licences.items():
        keep_later_expiry(kept.licences, name, last_day)
    kept.save(update_fields=["licences"])
    for member in kept.memberships.all():
        _write_licenses(kept, member)


def keep_later_expiry(
    qualifications: dict[str, str | None], name: str, last_day: str | None
) -> None:
    name = existing_spelling(name, qualifications)
    other = qualifications.get(name, last_day)
    qualifications[name] = last_day and other and max(last_day, other)


def licenses_on(member: Membership) -> set[str]:
    """Return the member's qualifications that are licenses, in the unit's own spelling."""
    return {existing_spelling(name, member.qualifications) for name in member.person.licences}


def qualifications_of(unit: Unit) -> list[str]:
    """Return the unit's qualifications. Each exists while someone has it or something needs it."""
    on_file = {
        name
        for qualifications in unit.memberships.values_list("qualifications", flat=True)
        for name in qualifications
    }
    required = {name for role in unit.roles.all() for name in role.requires}
    needed = {need["qualification"] for need in unit.needs}
    return sorted((on_file | required | needed) - {""}, key=str.casefold)


def _write_licenses(person: Person, member: Membership) -> None:
    known = [*member.qualifications, *qualifications_of(member.unit)] if person.licences else []
    for name, last_day in person.licences.items():
        member.qualifications[existing_spelling(name, known)] = last_day
    member.save(update_fields=["qualifications"])


def existing_spelling(name: str, known: Iterable[str]) -> str:
    return next((spelling for spelling in known if spelling.casefold() == name.casefold()), name)


@dataclass(frozen=True)
class _LockedPerson:
    person: Person
    here: Membership
    memberships: list[Membership]
    changes: dict[int, Change]

    def all_memberships(self) -> list[Membership]:
        if self.here.left_at:
            raise Refusal(
                Code.NOT_ON_STAFF,
                f"{self.person.name} has left {self.here.unit.name}, so that cannot be changed "
                "here.",
            )
        return self.memberships

    def record(self, member: Membership, kind: Kind, facts: Mapping[str, object]) -> None:
        """Record an event, except on a former unit when the change was made on another unit."""
        if member == self.here or not member.left_at:
            self.changes[member.unit_id].record(kind, person=self.person, facts=facts)


@contextmanager
def _changing_all_memberships(member: Membership, by: Actor) -> Iterator[_LockedPerson]:
    """Lock the person and all their units. The actor needs scheduler access only on this unit."""
    rows = Membership.objects.filter(person=member.person_id)
    with changing_units([member.unit_id, *rows.values_list("unit", flat=True)], by=by) as changes:
        changes[member.unit_id].require(Access.SCHEDULER)
        changes[member.unit_id].lock_people(member.person_id)
        memberships = list(rows.select_related("unit", "person").order_by("unit"))
        here = next((membership for membership in memberships if membership == member), None)
        if here is None or {membership.unit_id for membership in memberships} != set(changes):
            raise Refusal(Code.CHANGED, "That person's record just changed. Try again.")
        yield _LockedPerson(here.person, here, memberships, changes)
