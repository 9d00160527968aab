"""A unit's rules and staffing needs, and the facts about people that the rules weigh."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from claims.roster.models import Leave
from claims.rules.needs import Need
from claims.rules.policy import Policy
from claims.staff.changes import Actor, Change, changing
from claims.staff.models import QUALIFICATION_LENGTH, Access, Membership, Role, Unit
from claims.staff.names import read_name
from claims.staff.refusals import Refusal

LONGEST_LEAVE = 366


def set_rules(*, by: Actor, unit: Unit, settings: Mapping[str, Any]) -> None:
    with changing(unit.pk, by=by, needs=Access.SCHEDULER) as change:
        old, new = Policy.of(change.unit.rules), Policy.of({**change.unit.rules, **settings})
        if new.least_rest_hours > new.rest_hours or new.most_stretch_hours < new.stretch_hours:
            raise Refusal("A firm limit cannot be stricter than the figure that only flags a swap.")
        changed = [name for name, value in vars(new).items() if value != getattr(old, name)]
        if changed:
            defaults = Policy().settings()
            stored = {
                name: value for name, value in new.settings().items() if value != defaults[name]
            }
            Unit.objects.filter(pk=unit.pk).update(rules=stored)
            names = ", ".join(changed).replace("_", " ")
            change.record("rules_changed", f"{by.name} changed the rules: {names}.")


def set_role_rules(
    *, by: Actor, role: Role, requires: Sequence[str], covered_by: Sequence[str]
) -> None:
    with changing(role.unit_id, by=by, needs=Access.SCHEDULER) as change:
        Role.objects.filter(pk=role.pk).update(requires=list(requires), covered_by=list(covered_by))
        change.record("rules_changed", f"{by.name} changed the rules for the {role.name} role.")


def add_need(*, by: Actor, unit: Unit, need: Need) -> None:
    """It takes over its days from any need for the same people and hours."""
    with changing(unit.pk, by=by, needs=Access.SCHEDULER) as change:
        needs = []
        for old in map(Need.of, change.unit.needs):
            if replace(old, count=need.count, weekdays=need.weekdays) == need:
                days = tuple(day for day in old.weekdays if day not in need.weekdays)
                old = replace(old, weekdays=days)
            if old.weekdays:
                needs.append(old)
        _save_needs(change, [*needs, need], f"{by.name} set how many {need.who} the unit needs.")


def remove_need(*, by: Actor, unit: Unit, need: Need) -> None:
    with changing(unit.pk, by=by, needs=Access.SCHEDULER) as change:
        needs = [old for old in map(Need.of, change.unit.needs) if old != need]
        _save_needs(change, needs, f"{by.name} removed a need for {need.who}.")


def _save_needs(change: Change, needs: list[Need], summary: str) -> None:
    Unit.objects.filter(pk=change.unit.pk).update(needs=[need.stored() for need in needs])
    change.record("needs_changed", summary)


def set_qualification(*, by: Actor, member: Membership, name: str, last_day: date | None) -> None:
    with changing(member.unit_id, by=by, needs=Access.SCHEDULER) as change:
        name = read_name(name, what="qualification", longest=QUALIFICATION_LENGTH)
        spelling = {known.casefold(): known for known in qualifications_of(change.unit)}
        name = spelling.get(name.casefold(), name)
        member = Membership.objects.get(pk=member.pk)
        member.qualifications[name] = last_day and last_day.isoformat()
        member.save(update_fields=["qualifications"])
        until = f", valid through {last_day}" if last_day else ""
        summary = f"{by.name} recorded that {member.person.name} holds {name}{until}."
        change.record("qualified", summary, person=member.person)


def remove_qualification(*, by: Actor, member: Membership, name: str) -> None:
    with changing(member.unit_id, by=by, needs=Access.SCHEDULER) as change:
        member = Membership.objects.get(pk=member.pk)
        if name in member.qualifications:
            del member.qualifications[name]
            member.save(update_fields=["qualifications"])
            summary = f"{by.name} removed {name} from {member.person.name}."
            change.record("qualified", summary, person=member.person)


def set_overtime_plan(*, by: Actor, member: Membership, on_8_80: bool) -> None:
    with changing(member.unit_id, by=by, needs=Access.SCHEDULER) as change:
        if Membership.objects.filter(pk=member.pk, on_8_80=not on_8_80).update(on_8_80=on_8_80):
            plan = "8/80" if on_8_80 else "the workweek"
            summary = f"{by.name} set {member.person.name}'s overtime to count by {plan}."
            change.record("member_changed", summary, person=member.person)


def qualifications_of(unit: Unit) -> list[str]:
    """A qualification exists for as long as someone holds it or something asks for it."""
    held = {
        name for one in unit.memberships.values_list("qualifications", flat=True) for name in one
    }
    required = {name for role in unit.roles.all() for name in role.requires}
    needed = {need["qualification"] for need in unit.needs}
    return sorted((held | required | needed) - {""}, key=str.casefold)


def set_leave(*, by: Actor, member: Membership, first: date, last: date, on_leave: bool) -> None:
    with changing(member.unit_id, by=by, needs=Access.CHARGE) as change:
        count = (last - first).days + 1
        if not 1 <= count <= LONGEST_LEAVE:
            raise Refusal("The last day must be on or after the first, and within a year of it.")
        hers = {"unit": change.unit, "person": member.person}
        if on_leave:
            days = [Leave(day=first + timedelta(days=offset), **hers) for offset in range(count)]
            Leave.objects.bulk_create(days, ignore_conflicts=True)
        else:
            Leave.objects.filter(day__range=(first, last), **hers).delete()
        verb = "recorded" if on_leave else "removed"
        summary = f"{by.name} {verb} leave for {member.person.name}, {first} to {last}."
        change.record("leave", summary, person=member.person)
