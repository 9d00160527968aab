"""These functions pass the draft to the planner, to preview or publish it, or else discard it.

A sign-up's dates are published on their own, so that a fix to next week never publishes them.
"""

from collections.abc import Mapping
from datetime import datetime

from claims.planning.draft import Amendment, Draft, Entry
from claims.planning.grid.undoing import forget_steps
from claims.planning.plan import Plan
from claims.planning.publish import publish_draft
from claims.roster.models import DraftShift, DraftShiftQuerySet, SignUp
from claims.sheets.interview import Interview
from claims.staff.changes import Actor, changing
from claims.staff.fingerprints import fingerprint
from claims.staff.models import Access, Person, Unit
from claims.staff.refusals import AlreadyDone, Code, Refusal

NOTHING_TO_PUBLISH = "The draft has no changes."


def draft_rows(unit: Unit, now: datetime, signup: SignUp | None = None) -> DraftShiftQuerySet:
    """Return the rows on a sign-up's dates, or else all the others, with those they replaced."""
    rows = DraftShift.with_replaced.filter(unit=unit)
    if signup:
        return rows.starting_in(signup.hours)
    for held in unit.signups.unpublished(unit.clock.date_of(now)):
        start, end = held.hours
        rows = rows.exclude(starts_at__gte=start, starts_at__lt=end)
    return rows


def state_of_draft(rows: DraftShiftQuerySet) -> str:
    """Return a token that a form sends back to show that nobody has edited these rows since."""
    return fingerprint(*rows.standing().order_by("pk").values_list("pk"))


def plan_grid_draft(
    unit: Unit, interview: Interview, now: datetime, signup: SignUp | None = None
) -> Plan:
    return Plan(unit, _as_draft(unit, draft_rows(unit, now, signup), signup), interview, now)


def publish_grid_draft(
    *, by: Actor, unit: Unit, answers: Mapping[str, str], seen: str, signup: SignUp | None = None
) -> Plan:
    with changing(unit.pk, by=by, access=Access.SCHEDULER) as change:
        rows = draft_rows(change.unit, change.now, signup)
        draft, interview = _as_draft(change.unit, rows, signup), Interview(answers, on_a_page=True)
        plan = publish_draft(by=by, unit=unit, draft=draft, interview=interview, seen=seen)
        delete_rows(rows)
    return plan


def discard_draft(*, by: Person, unit: Unit, seen: str = "") -> None:
    """Discard every scheduler's changes, apart from those on a sign-up's dates."""
    with changing(unit.pk, by=by, access=Access.SCHEDULER) as change:
        delete_rows(draft_rows(change.unit, change.now), seen)


def delete_rows(rows: DraftShiftQuerySet, seen: str = "") -> None:
    if seen and seen != state_of_draft(rows):
        says = "Someone just edited the draft, so nothing was discarded. Check it again."
        raise Refusal(Code.CHANGED, says)
    forget_steps(rows)
    rows.delete()


def _as_draft(unit: Unit, rows: DraftShiftQuerySet, signup: SignUp | None) -> Draft:
    """Build a draft whose row numbers are negative, so that no refusal cites a row of a sheet."""
    draft_shifts = list(rows.standing().select_related("role", "shift__role").order_by("pk"))
    if not draft_shifts and not signup:
        raise AlreadyDone(NOTHING_TO_PUBLISH)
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
        days={*map(unit.clock.date_of, starts), *(signup.dates if signup else ())},
        listed={entry.person_id for entry in named} or {None},
        entries=entries,
        amends=amends,
        signup=signup,
    )
