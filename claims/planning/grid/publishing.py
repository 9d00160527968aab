"""From what she has pencilled in, through the planner, to the floor."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from claims.planning.draft import Amendment, Draft, Entry
from claims.planning.grid.editing import lock_her_draft
from claims.planning.plan import Plan
from claims.planning.publish import publish_draft
from claims.roster.models import Pencilled
from claims.sheets.interview import Interview
from claims.staff.changes import changing
from claims.staff.models import Access, Person, Unit
from claims.staff.refusals import AlreadyDone

NOTHING_TO_PUBLISH = "Your draft has no changes."


def plan_her_draft(author: Person, unit: Unit, interview: Interview, now: datetime) -> Plan:
    return Plan(unit, _draft(unit, _hers(author, unit)), interview, now)


def publish_her_draft(*, by: Person, unit: Unit, answers: Mapping[str, str], seen: str) -> Plan:
    with changing(unit.pk, by=by, access=Access.SCHEDULER) as change:
        lock_her_draft(by, unit)
        draft = _draft(change.unit, _hers(by, unit))
        interview = Interview(answers, on_a_page=True)
        plan = publish_draft(by=by, unit=unit, draft=draft, interview=interview, seen=seen)
        unit.pencilled.filter(author=by).delete()
    return plan


def _hers(author: Person, unit: Unit) -> list[Pencilled]:
    rows = unit.pencilled.filter(author=author).select_related("role", "shift__role")
    if pencilled := list(rows.order_by("pk")):
        return pencilled
    raise AlreadyDone(NOTHING_TO_PUBLISH)


def _draft(unit: Unit, pencilled: Sequence[Pencilled]) -> Draft:
    """Its entries have negative row numbers, so that no refusal names a row of a sheet."""
    entries = [
        Entry(one.holder_id, one.starts_at, one.ends_at, one.role.name, -one.pk)
        for one in pencilled
        if not one.removes
    ]
    amends = [
        Amendment(
            one.shift.pk,
            Entry(one.was_for_id, one.was.lower, one.was.upper, one.shift.role.name, -one.pk),
        )
        for one in pencilled
        if one.shift and one.was
    ]
    named = [*entries, *(one.seen for one in amends)]
    starts = [one.starts_at for one in named] + [
        one.shift.starts_at for one in pencilled if one.shift
    ]
    return Draft(
        days=set(map(unit.clock.date_of, starts)),
        listed={one.person_id for one in named},
        entries=entries,
        amends=amends,
    )
