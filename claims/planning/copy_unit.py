"""This module copies one unit's setup to another."""

from claims.rules.filling import Filling
from claims.rules.needs import Need
from claims.rules.policy import Policy
from claims.sheets.interview import About
from claims.staff.audit import old_and_new
from claims.staff.changes import Actor, changing_units
from claims.staff.events import Kind
from claims.staff.models import Access, Unit
from claims.staff.refusals import Code, Refusal
from claims.staff.units import role_named

SETTINGS = ["rules", "filling", "invites_pool", "handover_minutes", "clock_24h", "holidays"]


def copy_unit(*, by: Actor, unit: Unit, like: Unit) -> None:
    """Give `unit` the rules, needs and fill settings of `like`. People and shifts do not change."""
    if unit == like:
        raise Refusal(Code.BAD_INPUT, "Choose another unit to copy from.")
    with changing_units([unit.pk, like.pk], by=by, access=Access.SCHEDULER) as changes:
        change, like = changes[unit.pk], changes[like.pk].unit
        unit = change.unit
        old = _settings_of(unit)
        # The unit may spell a role its own way.
        roles = {role.name: role_named(unit, role.name) for role in like.roles.all()}
        spellings = {name: role.name for name, role in roles.items()}
        for source_role in like.roles.all():
            role = roles[source_role.name]
            role.requires = source_role.requires
            role.covered_by = [spellings.get(name, name) for name in source_role.covered_by]
            role.save()
        unit.needs = [
            need | {"role": spellings.get(need["role"], need["role"])} for need in like.needs
        ]
        vars(unit).update({name: getattr(like, name) for name in SETTINGS})
        unit.save(update_fields=["needs", *SETTINGS])
        for answer in like.answers.filter(question__startswith=f"{About.CODE}:"):
            unit.answers.update_or_create(question=answer.question, defaults={"text": answer.text})
        change.record(
            Kind.COPIED, facts={"unit": like.name}, values=old_and_new(old, _settings_of(unit))
        )


def _settings_of(unit: Unit) -> dict[str, object]:
    return {
        **{name: getattr(unit, name) for name in SETTINGS if name not in {"rules", "filling"}},
        **vars(Policy.of(unit.rules)),
        **vars(Filling.of(unit.filling)),
        "needs": [Need.of(need) for need in unit.needs],
    }
