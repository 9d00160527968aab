"""A roster file, from its sheets to the floor, and the answers that the unit keeps about it."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from claims.planning.names import NEW
from claims.planning.plan import Plan
from claims.planning.publish import publish_draft
from claims.planning.roster_file import read_roster
from claims.roster.models import Answer
from claims.sheets.interview import About, Interview
from claims.sheets.workbook import Sheet
from claims.staff.changes import Actor, changing
from claims.staff.models import Access, Unit


def plan_file(unit: Unit, sheets: Sequence[Sheet], interview: Interview, now: datetime) -> Plan:
    return Plan(unit, read_roster(sheets, unit, interview), interview, now)


def publish_file(
    *,
    by: Actor,
    unit: Unit,
    sheets: Sequence[Sheet],
    answers: Mapping[str, str] | None = None,
    seen: str = "",
) -> Plan:
    # Read under the lock, so that two imports at once do not both add a newcomer.
    with changing(unit.pk, by=by, access=Access.SCHEDULER) as change:
        interview = interview_for(unit, answers or {})
        draft = read_roster(sheets, change.unit, interview)
        plan = publish_draft(by=by, unit=unit, draft=draft, interview=interview, seen=seen)
        _remember(unit, interview)
    return plan


def interview_for(unit: Unit, answers: Mapping[str, str]) -> Interview:
    return Interview(answers, remembered=dict(unit.answers.values_list("question", "text")))


def _remember(unit: Unit, interview: Interview) -> None:
    lasting = {About.SHEET, About.START, About.DATES, About.CODE, About.NAME}
    # Codes are kept even if this file has no use for them, since the next one may.
    answers = {
        key: text for key, text in interview.given.items() if key.startswith(f"{About.CODE}:")
    }
    for key, question in interview.asked.items():
        if question.kind in lasting and (question.kind, question.answer) != (About.NAME, NEW):
            answers[key] = question.answer
    Answer.objects.bulk_create(
        [Answer(unit=unit, question=key, text=text) for key, text in answers.items()],
        update_conflicts=True,
        unique_fields=["unit", "question"],
        update_fields=["text"],
    )
