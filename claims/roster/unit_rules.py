"""These actions change a unit's rules, fill settings, float pool and staffing needs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import time
from typing import Any

from claims.rules.filling import LONGEST_WAIT_MINUTES, Filling, Group
from claims.rules.needs import MOST_NEEDED, Need
from claims.rules.policy import Policy
from claims.staff.audit import old_and_new
from claims.staff.changes import Actor, Change, changing, changing_units
from claims.staff.events import Kind
from claims.staff.formats.names import role_key
from claims.staff.models import Access, Role, Unit
from claims.staff.qualifications import existing_spelling, qualifications_of
from claims.staff.refusals import Code, Refusal
from claims.staff.units import change_unit, role_named


def set_rules(*, by: Actor, unit: Unit, settings: Mapping[str, Any]) -> None:
    with changing(unit.pk, by=by, access=Access.SCHEDULER) as change:
        old, new = Policy.of(change.unit.rules), Policy.of({**change.unit.rules, **settings})
        _require_limits_in_order(new)
        if values := old_and_new(vars(old), vars(new)):
            defaults = Policy().settings()
            stored = {
                name: value for name, value in new.settings().items() if value != defaults[name]
            }
            Unit.objects.filter(pk=unit.pk).update(rules=stored)
            change.record(Kind.RULES_CHANGED, facts={"fields": [*values]}, values=values)


def _require_limits_in_order(policy: Policy) -> None:
    problems = []
    if policy.least_rest_hours > policy.rest_hours:
        problems.append(
            f"“Never allow fewer hours than” is {policy.least_rest_hours:g}, so the minimum hours "
            f"of rest cannot be {policy.rest_hours:g}."
        )
    if policy.most_stretch_hours < policy.stretch_hours:
        problems.append(
            f"“Never allow more hours than” is {policy.most_stretch_hours:g}, so the maximum hours "
            f"straight cannot be {policy.stretch_hours:g}."
        )
    if problems:
        raise Refusal(Code.BAD_INPUT, " ".join(problems))


def set_filling(*, by: Actor, unit: Unit, settings: Mapping[str, Any]) -> None:
    """Change how the unit fills open shifts. Those already posted keep their deadlines."""
    with changing(unit.pk, by=by, access=Access.SCHEDULER) as change:
        old, new = Filling.of(change.unit.filling), Filling.of({**change.unit.filling, **settings})
        waits = [new.bid_minutes, new.widen_minutes, new.hold_minutes]
        if not all(0 <= minutes <= LONGEST_WAIT_MINUTES for minutes in waits):
            message = f"Enter from 0 to {LONGEST_WAIT_MINUTES:,} minutes (one week)."
            raise Refusal(Code.BAD_INPUT, message)
        if sorted(new.send_home_order) != sorted(Group):
            raise Refusal(Code.BAD_INPUT, "List each group once in the low census order.")
        if values := old_and_new(vars(old), vars(new)):
            Unit.objects.filter(pk=unit.pk).update(filling=new.stored())
            change.record(Kind.RULES_CHANGED, facts={"fields": [*values]}, values=values)


def set_pool(*, by: Actor, unit: Unit, invites_pool: bool, sisters: Sequence[Unit]) -> None:
    """Set whether the unit invites the float pool, and which sister units it invites.

    Adding a sister unit sends texts to its nurses, so the actor must be a scheduler there too.
    """
    added = [sister.pk for sister in sisters if sister.pk not in unit.sisters]
    with changing_units([unit.pk, *added], by=by, access=Access.SCHEDULER):
        ids = sorted(sister.pk for sister in sisters if sister != unit)
        change_unit(by=by, unit=unit, settings={"invites_pool": invites_pool, "sisters": ids})


def set_role_rules(
    *, by: Actor, role: Role, requires: Sequence[str], covered_by: Sequence[str]
) -> None:
    with changing(role.unit_id, by=by, access=Access.SCHEDULER) as change:
        new = {"requires": list(requires), "covered_by": list(covered_by)}
        values = old_and_new(vars(Role.objects.get(pk=role.pk)), new)
        Role.objects.filter(pk=role.pk).update(**new)
        change.record(Kind.ROLE_CHANGED, facts={"role": role.name}, values=values)


def add_need(*, by: Actor, unit: Unit, need: Need) -> None:
    """Add a need. On its weekdays, it replaces any need for the same people and hours."""
    with changing(unit.pk, by=by, access=Access.SCHEDULER) as change:
        _add_need(change, need)


def set_daily_needs(
    *, by: Actor, unit: Unit, needs: Sequence[tuple[str, time, time, int]]
) -> list[Need]:
    """Set each need for every day, given its role or qualification, its hours and its count."""
    with changing(unit.pk, by=by, access=Access.SCHEDULER) as change:
        wanted: dict[tuple[str, time, time], Need] = {}
        for who, start, end, count in needs:
            if not 1 <= count <= MOST_NEEDED:
                message = f"A need is for 1 to {MOST_NEEDED} people, not {count}."
                raise Refusal(Code.BAD_INPUT, message)
            role, qualification = _role_or_qualification(change.unit, who)
            need = Need(count, start, end, role, qualification)
            if (other := wanted.setdefault((need.who, start, end), need)) != need:
                raise Refusal(Code.BAD_INPUT, f"“{other}” and “{need}” disagree. Give only one.")
        for need in wanted.values():
            _add_need(change, need)
        return list(wanted.values())


def remove_need(*, by: Actor, unit: Unit, need: Need) -> None:
    with changing(unit.pk, by=by, access=Access.SCHEDULER) as change:
        needs = [old for old in map(Need.of, change.unit.needs) if old != need]
        _save_needs(change, needs, Kind.NEED_REMOVED, need.who)


def _role_or_qualification(unit: Unit, name: str) -> tuple[str, str]:
    """Return a role's name or a qualification's. A unit with no staff yet may name any role."""
    roles, qualifications = [role.name for role in unit.roles.all()], qualifications_of(unit)
    is_role = role_key(name) in map(role_key, roles)
    if not is_role and (spelling := existing_spelling(name, qualifications)) in qualifications:
        return "", spelling
    if is_role or not unit.memberships.exists():
        return role_named(unit, name).name, ""
    known = ", ".join([*roles, *qualifications])
    message = f"{unit.name} has no role or qualification named “{name}”. It has: {known}."
    raise Refusal(Code.BAD_INPUT, message)


def _add_need(change: Change, need: Need) -> None:
    current, needs = [Need.of(stored) for stored in change.unit.needs], []
    if need in current:
        return
    for old in current:
        if replace(old, count=need.count, weekdays=need.weekdays) == need:
            days = tuple(day for day in old.weekdays if day not in need.weekdays)
            old = replace(old, weekdays=days)
        if old.weekdays:
            needs.append(old)
    _save_needs(change, [*needs, need], Kind.NEEDS_CHANGED, need.who)


def _save_needs(change: Change, needs: list[Need], kind: Kind, who: str) -> None:
    old, new = (
        {"needs": [need for need in version if need.who == who]}
        for version in (map(Need.of, change.unit.needs), needs)
    )
    change.unit.needs = [need.stored() for need in needs]
    change.unit.save(update_fields=["needs"])
    change.record(kind, facts={"who": who}, values=old_and_new(old, new))
