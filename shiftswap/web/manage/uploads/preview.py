"""This module draws the schedule as it would look after a plan is published."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

from django.utils.html import format_html_join
from django.utils.safestring import SafeString, mark_safe

from claims.planning.draft import Entry
from claims.planning.plan import Plan
from claims.planning.totals import coverage_after
from claims.roster.models import Shift

# This fits a year of a large unit. Beyond that, the list of changes is still complete.
MOST_CELLS_DRAWN = 60_000


@dataclass(frozen=True)
class Row:
    name: str
    is_new: bool
    cells: SafeString


def grid_context(plan: Plan) -> dict[str, object]:
    days = _days_drawn(plan)
    coverage = coverage_after(plan, len(days))
    return {
        "plan": plan,
        "people": len(plan.draft.listed - {None}),
        "days": days,
        "rows": _rows(plan, days),
        "coverage": coverage,
    }


def _days_drawn(plan: Plan) -> list[date]:
    count = (plan.last_day - plan.first_day).days + 1
    max_days = max(MOST_CELLS_DRAWN // len(plan.draft.listed), 14)
    return [plan.first_day + timedelta(days=offset) for offset in range(min(count, max_days))]


def _rows(plan: Plan, days: list[date]) -> list[Row]:
    """Build each row's HTML here, because a template is ten times slower for thousands of cells."""
    clock = plan.unit.clock
    marks: dict[int | None, dict[date, list[tuple[str, str]]]] = defaultdict(
        lambda: defaultdict(list)
    )

    def mark(person_id: int | None, shift: Entry | Shift, tag: str) -> None:
        hours = f"{clock.time(shift.starts_at)}–{clock.time(shift.ends_at)}"
        role = "" if person_id else f"{plan.merge.floor.role(shift)} "
        marks[person_id][clock.date_of(shift.starts_at)].append((tag, role + hours))

    for edit in plan.edits:
        if edit.before:
            mark(edit.before.holder_id, edit.before, "del")
    for person_id, shifts in plan.outcome.items():
        for shift in sorted(shifts, key=lambda shift: shift.starts_at):
            mark(person_id, shift, "ins" if isinstance(shift, Entry) else "span")
    for person_id, day in plan.leave_removed:
        marks[person_id][day].append(("del", "time off"))
    for person_id, day in plan.leave:
        marks[person_id][day].append(
            ("ins" if (person_id, day) in plan.leave_added else "i", "time off")
        )

    def cells(by_day: dict[date, list[tuple[str, str]]]) -> SafeString:
        marked = (
            format_html_join("", "<{0}>{1}</{0}>", by_day[day]) if day in by_day else ""
            for day in days
        )
        return mark_safe("".join(f"<td>{cell}</td>" for cell in marked))

    shown = set(days)
    found = [
        Row(
            plan.people[pk].person.name if pk else "Open shifts",
            pk in plan.newcomers,
            cells(marks[pk]),
        )
        for pk in plan.draft.listed | marks.keys()
        if pk in plan.draft.listed or shown & marks[pk].keys()
    ]
    return sorted(found, key=lambda row: (row.name == "Open shifts", _natural_sort_key(row.name)))


def _natural_sort_key(name: str) -> list[str]:
    """Return a sort key that puts Nurse 2 before Nurse 10."""
    return [word.zfill(9) if word.isdigit() else word for word in name.casefold().split()]
