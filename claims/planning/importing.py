"""These functions preview and publish a schedule file, and remember the answers about it."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from claims.planning.merging.missing import LEFT
from claims.planning.names import ELSEWHERE, NEW, ROLE_OF_NEW_PEOPLE
from claims.planning.plan import Plan
from claims.planning.publish import publish_draft
from claims.planning.roster_file import RosterFile
from claims.roster.models import Answer
from claims.sheets.files.workbook import Sheet
from claims.sheets.interview import About, Interview
from claims.sheets.readers.table import has_formula_error
from claims.staff.changes import Actor, changing_units
from claims.staff.models import Access, Membership, Unit


def plan_file(unit: Unit, sheets: Sequence[Sheet], interview: Interview, now: datetime) -> Plan:
    return Plan(unit, RosterFile(sheets, unit, interview).draft(), interview, now)


def publish_file(
    *,
    by: Actor,
    unit: Unit,
    sheets: Sequence[Sheet],
    answers: Mapping[str, str] | None = None,
    seen: str = "",
    on_a_page: bool = False,
) -> Plan:
    # Read under the lock, so that two imports at once do not both add a newcomer.
    with changing_units([unit.pk, *_units_of_leavers(unit, answers or {})], by=by) as changes:
        change = changes[unit.pk]
        change.require(Access.SCHEDULER)
        interview = interview_for(unit, answers or {}, on_a_page=on_a_page)
        draft = RosterFile(sheets, change.unit, interview).draft()
        plan = publish_draft(by=by, unit=unit, draft=draft, interview=interview, seen=seen)
        _remember_answers(unit, interview)
    return plan


def _units_of_leavers(unit: Unit, answers: Mapping[str, str]) -> list[int]:
    """Return the other units to lock up front if the answers deactivate anyone.

    Deactivating someone also locks the units that they floated to, and units must be locked in
    order.
    """
    guests = Membership.objects.filter(is_guest=True, person__memberships__unit=unit)
    return list(guests.values_list("unit", flat=True)) if LEFT in answers.values() else []


def interview_for(unit: Unit, answers: Mapping[str, str], *, on_a_page: bool = False) -> Interview:
    return Interview(answers, dict(unit.answers.values_list("question", "text")), on_a_page)


def _remember_answers(unit: Unit, interview: Interview) -> None:
    lasting = {About.SHEET, About.START, About.DATES, About.CODE, About.NAME, About.ROLE}
    # Codes are kept even if this file has no use for them, since the next file may.
    answers = {
        key: text for key, text in interview.given.items() if key.startswith(f"{About.CODE}:")
    }
    for key, question in interview.asked.items():
        # A person who has been added to the staff is found by name next time.
        adds_person = question.answer == NEW or question.answer.startswith(ELSEWHERE)
        if question.kind in lasting and not (question.kind == About.NAME and adds_person):
            answers[key] = question.answer
    answers.pop(ROLE_OF_NEW_PEOPLE, None)  # The next newcomer may have another role.
    answers |= interview.to_remember
    # Next time, the same formula error may hide other shifts.
    answers = {key: text for key, text in answers.items() if not has_formula_error(key)}
    Answer.objects.bulk_create(
        [Answer(unit=unit, question=key, text=text) for key, text in answers.items()],
        update_conflicts=True,
        unique_fields=["unit", "question"],
        update_fields=["text"],
    )
