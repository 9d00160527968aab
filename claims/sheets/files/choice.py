"""Which of a workbook's sheets to read."""

from collections.abc import Sequence

from claims.sheets.files.workbook import Sheet
from claims.sheets.interview import About, Interview, Question, fingerprint, one_of
from claims.sheets.layout.days import names_a_period
from claims.staff.refusals import BadFile


def choose_sheet(sheets: Sequence[Sheet], fitting: Sequence[Sheet], interview: Interview) -> Sheet:
    """The only one that fits, or else her choice. It is asked afresh if the sheets change."""
    filled = [sheet for sheet in sheets if not sheet.is_empty]
    if not filled:
        raise BadFile("The file is empty.")
    if not filled[0].name:
        return filled[0]
    names = [sheet.name for sheet in fitting or filled]
    likely = [sheet for sheet in fitting or filled if not sheet.hidden] or fitting or filled
    # A new month's tab is worth a question, even if it looks like no schedule.
    months = [one for one in filled if names_a_period(one.name) and not one.hidden]
    likely = [one for one in filled if one in likely or one in months]
    question = Question(
        About.SHEET,
        fingerprint(names),
        f"Which sheet is it: {' or '.join(f'“{one.name}”' for one in likely)}?",
        "--sheet NAME",
        choices=[(sheet.name, sheet.name) for sheet in filled],
    )
    by_name = {sheet.name: sheet for sheet in filled}
    if not _still_holds(question, filled, interview):
        interview.forget(question.key)
    if len(likely) == 1:
        question.default = likely[0].name
    chosen = by_name[interview.insist(question, one_of(*by_name))]
    question.answer = chosen.name
    interview.to_remember[f"{question.key}/others"] = _others(filled, chosen.name)
    return chosen


def _still_holds(question: Question, sheets: Sequence[Sheet], interview: Interview) -> bool:
    """The last choice stands only while the other sheets are as they were."""
    name, others = (interview.remembered.get(f"{question.key}{one}") for one in ("", "/others"))
    is_there = any(sheet.name == name for sheet in sheets)
    return is_there and others == _others(sheets, name)


def _others(sheets: Sequence[Sheet], name: str | None) -> str:
    return fingerprint([(one.name, one.rows) for one in sheets if one.name != name])
