"""These are the REST API's endpoints that change data."""

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja import Router, Status
from typing_extensions import TypedDict

from claims.hospital.change_feed import acknowledge
from claims.planning.plan import Plan
from claims.planning.publish import publish_draft
from claims.sheets.interview import MOST_NAMED, About, Interview, Unsettled
from claims.staff.formats.local_time import name_dates
from claims.staff.models import Person
from claims.staff.refusals import Code
from claims.staff.unreachable import collect_unreachable_people, unreachable_warning
from shiftswap.api.bearer import WithToken, caller_of
from shiftswap.api.rest.roster import Roster
from shiftswap.api.rest.shapes import REFUSALS, ApiError, Fault, Faults, unit_of

router = Router()


class Outcome(TypedDict):
    published: bool
    added: int
    changed: int
    removed: int
    changes: list[str]
    notes: list[str]
    unsettled: list[Fault]
    fingerprint: str


@router.post("/units/{unit_id}/roster", response={200: Outcome, REFUSALS: Faults})
def publish_roster(request: WithToken, unit_id: int, roster: Roster) -> Outcome:
    """Publish a schedule as if it were the unit's next file. Swaps since the last file are kept."""
    unit, interview = unit_of(request, unit_id, to_write=True), roster.interview()
    unreachable: list[Person] = []
    try:
        draft = roster.draft(unit, interview)
        if roster.dry_run:
            plan = Plan(unit, draft, interview, timezone.now())
        else:
            with collect_unreachable_people() as unreachable, transaction.atomic():
                plan = publish_draft(
                    by=request.token.actor,
                    unit=unit,
                    draft=draft,
                    interview=interview,
                    seen=roster.seen,
                )
                caller_of(request).record(_describe_publishing(roster, plan), unit=unit)
    except Unsettled:
        if not interview.bad_rows:
            raise ApiError(409, *_question_faults(interview)) from None
    if interview.bad_rows:
        raise ApiError(422, *_row_faults(interview))
    not_told = [plan.not_told, unreachable_warning(unreachable) if unreachable else ""]
    return Outcome(
        published=not roster.dry_run,
        added=plan.counts["added"],
        changed=plan.counts["changed"],
        removed=plan.counts["removed"],
        changes=[f"{kind.capitalize()}: {sentence}." for kind, sentence in plan.changes],
        notes=[*plan.swaps_ended, *plan.kept, *interview.notes, *filter(None, not_told)],
        unsettled=_question_faults(interview),
        fingerprint=plan.fingerprint,
    )


@router.post("/units/{unit_id}/changes/{change_id}/entered", response={204: None, REFUSALS: Faults})
def acknowledge_change(request: WithToken, unit_id: int, change_id: int) -> Status[None]:
    """Record that the official schedule now has the shift as that change described it."""
    revisions = unit_of(request, unit_id, to_write=True).revisions
    acknowledge(by=caller_of(request), revision=get_object_or_404(revisions, pk=change_id))
    return Status(204, None)


def _describe_publishing(roster: Roster, plan: Plan) -> str:
    counts = ", ".join(f"{plan.counts[kind]} {kind}" for kind in ("added", "changed", "removed"))
    offered = " It asked for open shifts to be offered." if roster.offer_open else ""
    return f"published the schedule for {name_dates(roster.first, roster.last)}: {counts}.{offered}"


def _row_faults(interview: Interview) -> list[Fault]:
    return [
        Fault(field=f"shifts.{row - 1}", code=Code.BAD_INPUT, message=why)
        for row, why in sorted(interview.bad_rows)[:MOST_NAMED]
    ]


def _question_faults(interview: Interview) -> list[Fault]:
    """Return the open questions as faults. Each fault names the request field that answers it."""
    return [
        Fault(
            field=f"conflicts.{question.subject}"
            if question.kind == About.CONFLICT
            else "confirm_removals",
            code=question.kind,
            message=question.wording,
        )
        for question in interview.open_questions
    ]
