"""These functions add a unit, change its settings, and look up units and roles by name."""

from collections.abc import Mapping
from functools import cache
from typing import Any
from zoneinfo import available_timezones

import phonenumbers
from django.db import IntegrityError, transaction

from claims.staff.audit import old_and_new
from claims.staff.changes import Actor, changing
from claims.staff.events import Kind
from claims.staff.formats.names import ROLE_NAME_LENGTH, UNIT_NAME_LENGTH, read_name, role_key
from claims.staff.models import SCHEDULES, Access, Membership, Person, Role, Unit
from claims.staff.refusals import Code, NotYours, Refusal


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


@transaction.atomic
def add_unit(*, by: Actor, name: str, timezone: str, phone_region: str = "US") -> Unit:
    """Add a unit. A scheduler who adds a unit becomes its first scheduler."""
    unit = Unit(name=name, timezone=timezone, phone_region=phone_region.upper())
    _save(unit)
    with changing(unit.pk, by=by) as change:
        if isinstance(by, Person):
            membership = by.memberships.current().filter(SCHEDULES).first()
            if membership is None:
                raise NotYours("Only a scheduler can add a unit.")
            role = role_named(unit, membership.role.name)
            Membership.objects.create(person=by, unit=unit, role=role, access=Access.SCHEDULER)
        change.record(Kind.UNIT_ADDED, facts={"unit": unit.name})
    return unit


def change_unit(*, by: Actor, unit: Unit, settings: Mapping[str, Any]) -> None:
    with changing(unit.pk, by=by, access=Access.SCHEDULER) as change:
        unit = change.unit
        if not (values := old_and_new(vars(unit), settings)):
            return
        if "sisters" in values:  # Ids would mean nothing to a reader of the audit trail.
            values["sisters"] = [_unit_names(unit.sisters), _unit_names(settings["sisters"])]
        vars(unit).update(settings)
        _save(unit)
        change.record(Kind.UNIT_CHANGED, facts={"fields": [*values]}, values=values)


def unit_named(name: str) -> Unit:
    if unit := Unit.objects.filter(name__iexact=name.strip()).first():
        return unit
    known = ", ".join(unit.name for unit in Unit.objects.all()) or "none yet; see add_unit"
    raise Refusal(Code.NOT_FOUND, f"There is no unit named “{name}”. Units: {known}.")


def role_named(unit: Unit, name: str) -> Role:
    """Return the unit's role with this name, creating the role the first time it is used."""
    name = read_name(name, what="role", longest=ROLE_NAME_LENGTH)
    known = (role for role in unit.roles.all() if role_key(role.name) == role_key(name))
    return next(known, None) or unit.roles.create(name=name)


def _unit_names(unit_ids: list[int]) -> str:
    return "; ".join(unit.name for unit in Unit.objects.filter(pk__in=unit_ids))


def _save(unit: Unit) -> None:
    unit.name = read_name(unit.name, what="unit's name", longest=UNIT_NAME_LENGTH)
    if unit.timezone not in time_zones():
        raise Refusal(
            Code.BAD_INPUT,
            f"“{unit.timezone}” is not a time zone. Use a name like America/New_York.",
        )
    if unit.phone_region not in phonenumbers.SUPPORTED_REGIONS:
        raise Refusal(
            Code.BAD_INPUT,
            f"“{unit.phone_region}” is not a country code. Use two letters, like US.",
        )
    if unit.requires_phone_call and not unit.desk_phone:
        raise Refusal(Code.BAD_INPUT, "Add the desk phone, so that staff know where to call off.")
    try:
        with transaction.atomic():
            unit.save()
    except IntegrityError:
        raise Refusal(Code.IN_USE, f"There is already a unit named “{unit.name}”.") from None
