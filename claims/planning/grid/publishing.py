"""These functions pass a scheduler's draft shifts to the planner, to preview or publish them."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from claims.planning.draft import Amendment, Draft, Entry
from claims.planning.grid.editing import lock_draft
from claims.planning.plan import Plan
from claims.planning.publish import publish_draft
from claims.roster.models import DraftShift
from claims.sheets.interview import Interview
from claims.staff.changes import changing
from claims.staff.models import Access, Person, Unit
from claims.staff.refusals import AlreadyDone

NOTHING_TO_PUBLISH = "Your draft has no changes."


def plan_grid_draft(author: Person, unit: Unit, interview: Interview, now: datetime) -> Plan:
    return Plan(unit, _as_draft(unit, _draft_shifts_of(author, unit)), interview, now)


def publish_grid_draft(*, by: Person, unit: Unit, answers: Mapping[str, str], seen: str) -> Plan:
    with changing(unit.pk, by=by, access=Access.SCHEDULER) as change:
        lock_draft(by, unit)
        draft = _as_draft(change.unit, _draft_shifts_of(by, unit))
        interview = Interview(answers, on_a_page=True)
        plan = publish_draft(by=by, unit=unit, draft=draft, interview=interview, seen=seen)
        unit.draft_shifts.filter(author=by).delete()
    return plan


def _draft_shifts_of(author: Person, unit: Unit) -> list[DraftShift]:
    rows = unit.draft_shifts.filter(author=author).select_related("role", "shift__role")
    if draft_shifts := list(rows.order_by("pk")):
        return draft_shifts
    raise AlreadyDone(NOTHING_TO_PUBLISH)


def _as_draft(unit: Unit, draft_shifts: Sequence[DraftShift]) -> Draft:
    """Build a draft whose row numbers are negative, so that no refusal cites a row of a sheet."""
    entries = [
        Entry(row.holder_id, row.starts_at, row.ends_at, row.role.name, -row.pk, kind=row.kind)
        for row in draft_shifts
        if not row.removes
    ]
    amends = [
        Amendment(
            row.shift.pk,
            Entry(
                row.was_for_id,
                *(row.was.lower, row.was.upper),
                row.shift.role.name,
                -row.pk,
                kind=row.shift.kind,
            ),
        )
        for row in draft_shifts
        if row.shift and row.was
    ]
    named = [*entries, *(amendment.seen for amendment in amends)]
    starts = [entry.starts_at for entry in named] + [
        row.shift.starts_at for row in draft_shifts if row.shift
    ]
    return Draft(
        days=set(map(unit.clock.date_of, starts)),
        listed={entry.person_id for entry in named},
        entries=entries,
        amends=amends,
    )
