"""A guest is a nurse who works some hours on a unit without being on its staff."""

from collections.abc import Iterable, Set

from django.db.models import Q

from claims.staff.changes import Change
from claims.staff.employment import IN_THE_POOL
from claims.staff.formats.names import role_key
from claims.staff.models import Membership, MembershipQuerySet, Person, Role, Unit
from claims.staff.qualifications import copy_person_facts, existing_spelling, qualifications_of


class GuestMemberships:
    """This class builds the unsaved memberships by which the rules judge guests."""

    def __init__(self, unit: Unit) -> None:
        self.unit, self.roles = unit, {role_key(role.name): role for role in unit.roles.all()}
        self._qualifications: list[str] | None = None

    def as_guest(self, home: Membership) -> Membership:
        """Return a guest membership with the nurse's role and licenses.

        Competencies that belong to the home unit do not carry over.
        """
        person = home.person
        if person.licences and self._qualifications is None:
            self._qualifications = qualifications_of(self.unit)
        return Membership(
            unit=self.unit,
            person=person,
            role=self.roles.get(role_key(home.role.name)) or Role(name=home.role.name),
            qualifications={
                existing_spelling(name, self._qualifications or ()): last_day
                for name, last_day in person.licences.items()
            },
            on_8_80=home.on_8_80,
            usual_shift=home.usual_shift,
            takes_shifts=home.takes_shifts,
            orienting_until=home.orienting_until,
            is_guest=True,
        )

    def of(self, homes: MembershipQuerySet) -> list[Membership]:
        """Return one guest membership for each person, based on that person's first unit."""
        memberships = homes.select_related("person", "role").order_by("-unit")
        return list(map(self.as_guest, {home.person_id: home for home in memberships}.values()))


def invited_to(unit: Unit) -> MembershipQuerySet:
    """Return the other units' memberships of people whom this unit's widened vacancies reach."""
    reached = Q(unit__in=unit.sisters)
    if unit.invites_pool:
        reached |= Q(person__employment__in=IN_THE_POOL)
    # Someone who has left this unit is not invited back.
    own = unit.memberships.without_guests().values("person")
    return Membership.objects.current().filter(reached).exclude(person__in=own)


def members_or_guests(unit: Unit, person_ids: Iterable[int]) -> dict[int, Membership]:
    """Return a membership for each person id, omitting people who are on no unit's staff."""
    memberships = Membership.objects.current().filter(person__in=person_ids)
    here = {
        member.person_id: member
        for member in unit.memberships.filter(pk__in=memberships).with_details()
    }
    if others := set(person_ids) - here.keys():
        guests = GuestMemberships(unit).of(memberships.filter(person__in=others))
        here |= {member.person_id: member for member in guests}
    return here


def holders_as_members(unit: Unit, person_ids: Set[int]) -> dict[int, Membership]:
    """Return memberships for people with hours here. One who has left may be finishing a shift."""
    found = members_or_guests(unit, person_ids)
    left = unit.memberships.filter(person__in=person_ids - found.keys()).with_details()
    return found | {member.person_id: member for member in left}


def save_guest_membership(change: Change, person: Person, role: Role) -> None:
    """Save a guest membership, which gives no access, so that the schedule can name the nurse."""
    member, is_new = change.unit.memberships.get_or_create(
        person=person, defaults={"role": role, "is_guest": True, "left_at": change.now}
    )
    if is_new:
        copy_person_facts(member)
