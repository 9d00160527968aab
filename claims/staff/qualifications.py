"""The facts about a member of staff that the rules weigh."""

from datetime import date

from claims.staff.changes import Actor, changing
from claims.staff.events import Kind
from claims.staff.models import Access, Membership, Unit
from claims.staff.names import QUALIFICATION_LENGTH, read_name


def set_qualification(*, by: Actor, member: Membership, name: str, last_day: date | None) -> None:
    with changing(member.unit_id, by=by, access=Access.SCHEDULER) as change:
        name = read_name(name, what="qualification", longest=QUALIFICATION_LENGTH)
        spelling = {known.casefold(): known for known in qualifications_of(change.unit)}
        name = spelling.get(name.casefold(), name)
        member = Membership.objects.get(pk=member.pk)
        member.qualifications[name] = last_day and last_day.isoformat()
        member.save(update_fields=["qualifications"])
        facts = {"name": name, "last_day": member.qualifications[name]}
        change.record(Kind.QUALIFIED, person=member.person, facts=facts)


def remove_qualification(*, by: Actor, member: Membership, name: str) -> None:
    with changing(member.unit_id, by=by, access=Access.SCHEDULER) as change:
        member = Membership.objects.get(pk=member.pk)
        if name in member.qualifications:
            del member.qualifications[name]
            member.save(update_fields=["qualifications"])
            change.record(Kind.UNQUALIFIED, person=member.person, facts={"name": name})


def set_overtime_plan(*, by: Actor, member: Membership, on_8_80: bool) -> None:
    with changing(member.unit_id, by=by, access=Access.SCHEDULER) as change:
        if Membership.objects.filter(pk=member.pk, on_8_80=not on_8_80).update(on_8_80=on_8_80):
            change.record(Kind.OVERTIME_PLAN, person=member.person, facts={"on_8_80": on_8_80})


def qualifications_of(unit: Unit) -> list[str]:
    """A qualification exists for as long as someone holds it or something asks for it."""
    held = {
        name for one in unit.memberships.values_list("qualifications", flat=True) for name in one
    }
    required = {name for role in unit.roles.all() for name in role.requires}
    needed = {need["qualification"] for need in unit.needs}
    return sorted((held | required | needed) - {""}, key=str.casefold)
