"""This module chooses which of a workbook's sheets to read."""

from collections.abc import Sequence

from claims.sheets.files.workbook import Sheet
from claims.sheets.interview import About, Interview, Question, one_of
from claims.sheets.layout.days import names_a_period
from claims.staff.fingerprints import fingerprint
from claims.staff.refusals import BadFile


def choose_sheet(sheets: Sequence[Sheet], fitting: Sequence[Sheet], interview: Interview) -> Sheet:
    """Return the only sheet that fits, or else the sheet that the scheduler chooses.

    The scheduler is asked again if the sheets change.
    """
    filled = [sheet for sheet in sheets if not sheet.is_empty]
    if not filled:
        raise BadFile("The file is empty.")
    if not filled[0].name:
        return filled[0]
    names = [sheet.name for sheet in fitting or filled]
    likely = [sheet for sheet in fitting or filled if not sheet.hidden] or fitting or filled
    # A new month's tab is worth a question, even if it does not look like a schedule.
    months = [sheet for sheet in filled if names_a_period(sheet.name) and not sheet.hidden]
    likely = [sheet for sheet in filled if sheet in likely or sheet in months]
    question = Question(
        About.SHEET,
        fingerprint(names),
        f"Which sheet is it: {' or '.join(f'“{sheet.name}”' for sheet in likely)}?",
        "--sheet NAME",
        choices=[(sheet.name, sheet.name) for sheet in filled],
    )
    by_name = {sheet.name: sheet for sheet in filled}
    if not _last_choice_stands(question, filled, interview):
        interview.forget(question.key)
    if len(likely) == 1:
        question.default = likely[0].name
    chosen = by_name[interview.require_answer(question, one_of(*by_name))]
    question.answer = chosen.name
    interview.to_remember[f"{question.key}/others"] = _fingerprint_of_others(filled, chosen.name)
    return chosen


def _last_choice_stands(question: Question, sheets: Sequence[Sheet], interview: Interview) -> bool:
    """Return whether the sheet chosen last time is still there, and the others are unchanged."""
    name, others = (
        interview.remembered.get(f"{question.key}{suffix}") for suffix in ("", "/others")
    )
    is_present = any(sheet.name == name for sheet in sheets)
    return is_present and others == _fingerprint_of_others(sheets, name)


def _fingerprint_of_others(sheets: Sequence[Sheet], name: str | None) -> str:
    return fingerprint([(sheet.name, sheet.rows) for sheet in sheets if sheet.name != name])
