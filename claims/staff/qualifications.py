"""The facts about a member of staff that the rules weigh.

The rules read them from her membership. Her licences and her overtime plan are her own, so they are
written to every membership that she has, or has had.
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
    """One that is a licence already stays one."""
    with _changing_her(member, by) as her:
        name = read_name(name, what="qualification", longest=QUALIFICATION_LENGTH)
        name = spelt_as(name, qualifications_of(her.here.unit))
        if is_licence and name.casefold() == CHARGE.casefold():
            raise Refusal(
                Code.BAD_INPUT, "Each unit decides who holds Charge, so it is no licence."
            )
        through, person = last_day.isoformat() if last_day else None, her.person
        is_licence = is_licence or name in licences_on(her.here)
        reached = her.everywhere() if is_licence else [her.here]
        if is_licence:
            person.licences[spelt_as(name, person.licences)] = through
            person.save(update_fields=["licences"])
        her.here.qualifications[name] = through
        for one in reached:
            _write_licences(person, one)
            facts = {"name": name, "last_day": through, "is_licence": is_licence}
            her.record(one, Kind.QUALIFIED, facts)


def remove_qualification(*, by: Actor, member: Membership, name: str) -> None:
    with _changing_her(member, by) as her:
        if name not in her.here.qualifications:
            return
        reached, person = [her.here], her.person
        if name in licences_on(her.here):
            reached = her.everywhere()
            del person.licences[spelt_as(name, person.licences)]
            person.save(update_fields=["licences"])
        for one in reached:
            one.qualifications.pop(spelt_as(name, one.qualifications), None)
            one.save(update_fields=["qualifications"])
            her.record(one, Kind.UNQUALIFIED, {"name": name})


def set_overtime_plan(*, by: Actor, member: Membership, on_8_80: bool) -> None:
    with _changing_her(member, by) as her:
        for one in her.everywhere():
            if one.on_8_80 != on_8_80:
                Membership.objects.filter(pk=one.pk).update(on_8_80=on_8_80)
                her.record(one, Kind.OVERTIME_PLAN, {"on_8_80": on_8_80})


def bring_along(member: Membership) -> None:
    """Copies her licences and overtime plan to a new membership. The caller has her locked."""
    person = Person.objects.get(pk=member.person_id)
    # Descending order puts nulls first, so a unit that she is on leads those that she has left.
    if other := person.memberships.exclude(pk=member.pk).order_by("-left_at", "pk").first():
        member.on_8_80 = other.on_8_80
        member.save(update_fields=["on_8_80"])
    _write_licences(person, member)


def pool_licences(kept: Person, absorbed: Person) -> None:
    """Gives the kept record both records' licences, once it has all their memberships."""
    for name, last_day in absorbed.licences.items():
        hold_the_longer(kept.licences, name, last_day)
    kept.save(update_fields=["licences"])
    for member in kept.memberships.all():
        _write_licences(kept, member)


def hold_the_longer(held: dict[str, str | None], name: str, last_day: str | None) -> None:
    name = spelt_as(name, held)
    other = held.get(name, last_day)
    held[name] = last_day and other and max(last_day, other)


def licences_on(member: Membership) -> set[str]:
    """Which of its qualifications are licences, in the unit's own spelling."""
    return {spelt_as(name, member.qualifications) for name in member.person.licences}


def qualifications_of(unit: Unit) -> list[str]:
    """A qualification exists for as long as someone holds it or something asks for it."""
    held = {
        name for one in unit.memberships.values_list("qualifications", flat=True) for name in one
    }
    required = {name for role in unit.roles.all() for name in role.requires}
    needed = {need["qualification"] for need in unit.needs}
    return sorted((held | required | needed) - {""}, key=str.casefold)


def _write_licences(person: Person, member: Membership) -> None:
    known = [*member.qualifications, *qualifications_of(member.unit)] if person.licences else []
    for name, last_day in person.licences.items():
        member.qualifications[spelt_as(name, known)] = last_day
    member.save(update_fields=["qualifications"])


def spelt_as(name: str, known: Iterable[str]) -> str:
    return next((one for one in known if one.casefold() == name.casefold()), name)


@dataclass(frozen=True)
class _Her:
    person: Person
    here: Membership
    memberships: list[Membership]
    changes: dict[int, Change]

    def everywhere(self) -> list[Membership]:
        if self.here.left_at:
            raise Refusal(
                Code.NOT_ON_STAFF,
                f"{self.person.name} has left {self.here.unit.name}, so that is not set from here.",
            )
        return self.memberships

    def record(self, member: Membership, kind: Kind, facts: Mapping[str, object]) -> None:
        """A unit that she has left is not told of her doings elsewhere."""
        if member == self.here or not member.left_at:
            self.changes[member.unit_id].record(kind, person=self.person, facts=facts)


@contextmanager
def _changing_her(member: Membership, by: Actor) -> Iterator[_Her]:
    """Locks all her units, though whoever acts need schedule only this one."""
    hers = Membership.objects.filter(person=member.person_id)
    with changing_units([member.unit_id, *hers.values_list("unit", flat=True)], by=by) as changes:
        changes[member.unit_id].require(Access.SCHEDULER)
        changes[member.unit_id].lock_people(member.person_id)
        memberships = list(hers.select_related("unit", "person").order_by("unit"))
        here = next((one for one in memberships if one == member), None)
        if here is None or {one.unit_id for one in memberships} != set(changes):
            raise Refusal(Code.CHANGED, "That person's record has just changed. Try again.")
        yield _Her(here.person, here, memberships, changes)
