"""A nurse who works some hours on a unit whose staff she is not on."""

from collections.abc import Iterable

from django.db.models import Q

from claims.staff.changes import Change
from claims.staff.employment import IN_THE_POOL
from claims.staff.formats.names import role_key
from claims.staff.models import Membership, MembershipQuerySet, Person, Role, Unit
from claims.staff.qualifications import bring_along, qualifications_of, spelt_as
from claims.staff.refusals import Code, Refusal


class Guestbook:
    """Makes the memberships by which the rules judge guests. None of them is saved."""

    def __init__(self, unit: Unit) -> None:
        self.unit, self.roles = unit, {role_key(role.name): role for role in unit.roles.all()}
        self._qualifications: list[str] | None = None

    def as_guest(self, home: Membership) -> Membership:
        """She brings her role and her licences. Another unit's own competencies stay there."""
        person = home.person
        if person.licences and self._qualifications is None:
            self._qualifications = qualifications_of(self.unit)
        return Membership(
            unit=self.unit,
            person=person,
            role=self.roles.get(role_key(home.role.name)) or Role(name=home.role.name),
            qualifications={
                spelt_as(name, self._qualifications or ()): last_day
                for name, last_day in person.licences.items()
            },
            on_8_80=home.on_8_80,
            is_guest=True,
        )

    def of(self, homes: MembershipQuerySet) -> list[Membership]:
        """One guest membership for each person, made from that on her first unit."""
        hers = homes.select_related("person", "role").order_by("-unit")
        return list(map(self.as_guest, {one.person_id: one for one in hers}.values()))


def invited_to(unit: Unit) -> MembershipQuerySet:
    """The memberships, on other units, of those whom its widened vacancies reach."""
    reached = Q(unit__in=unit.sisters)
    if unit.invites_pool:
        reached |= Q(person__employment__in=IN_THE_POOL)
    # One who has left it is not asked back.
    own = unit.memberships.on_the_books().values("person")
    return Membership.objects.current().filter(reached).exclude(person__in=own)


def members_or_guests(unit: Unit, person_ids: Iterable[int]) -> dict[int, Membership]:
    """By person id. Whoever is on no unit's staff is left out."""
    theirs = Membership.objects.current().filter(person__in=person_ids)
    here = {one.person_id: one for one in unit.memberships.filter(pk__in=theirs).with_details()}
    if others := set(person_ids) - here.keys():
        guests = Guestbook(unit).of(theirs.filter(person__in=others))
        here |= {one.person_id: one for one in guests}
    return here


def member_or_guest(unit: Unit, person_id: int | None) -> Membership:
    """The membership by which to judge someone who has, or has asked for, hours on the unit."""
    if person_id and (found := members_or_guests(unit, [person_id])):
        return found[person_id]
    raise Refusal(Code.NOT_ON_STAFF, f"That person is not on {unit.name}'s staff.")


def sign_in_guest(change: Change, person: Person, role: Role) -> None:
    """Saves a guest membership, so that the unit's schedule can name her. It gives no access."""
    member, is_new = change.unit.memberships.get_or_create(
        person=person, defaults={"role": role, "is_guest": True, "left_at": change.now}
    )
    if is_new:
        bring_along(member)
