from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from claims.planning.importing import interview_for, plan_file, publish_file
from claims.planning.merging.merge import FILE, FLOOR
from claims.planning.merging.missing import KEEP
from claims.planning.names import LATER, NEW, ROLE_OF_NEW_PEOPLE
from claims.planning.plan import OFFER_OPEN, SKIP_UNINVITED
from claims.sheets.cells.dates import DAY_FIRST, MONTH_FIRST
from claims.sheets.cells.meanings import read_meaning
from claims.sheets.files.workbook import read_path
from claims.sheets.interview import About
from claims.sheets.layout.model import WHOSE
from claims.sheets.layout.saved_layout import NOT_A_LAYOUT
from claims.sheets.reading import GIVEN_LAYOUT
from claims.staff.changes import OPERATOR
from claims.staff.formats.names import name_key
from claims.staff.refusals import BadFile
from claims.staff.units import unit_named
from claims.staff.unreachable import collect_unreachable_people, unreachable_warning
from notifications.database import database_now
from shiftswap.management.base import ActionCommand
from shiftswap.management.flags import pair


class Command(ActionCommand):
    help = "Publish a schedule from a spreadsheet or CSV file. Swaps made in ShiftSwap are kept."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("file", type=Path)
        add("--unit", required=True)
        add("--dry-run", action="store_true", help="report, and change nothing")
        add("--sheet", help="which sheet, if several have a schedule")
        add("--layout", type=Path, metavar="FILE", help="as saved from the preview page")
        add("--start", metavar="YYYY-MM-DD", help="the first day, if the file does not give it")
        add("--dates", choices=[DAY_FIRST, MONTH_FIRST], help="how to read 3/4/2027")
        repeatable: dict[str, Any] = {"type": pair, "action": "append", "default": []}
        add("--code", **repeatable, help="D=07:00-19:00, U=leave, X=off or CHG=note")
        add("--name", **repeatable, help="'M Lopez=Maria Lopez', or =new, or =skip")
        add("--add-people", action="store_true", help="add every name that is new")
        add("--role", help="the role of new people, if the file gives none")
        add("--person", metavar="NAME", help="the person who works every shift in the file")
        add("--missing", **repeatable, help="'Maria Lopez=left', or =remove, or =keep")
        add("--keep-missing", action="store_true", help="people not in the file keep their shifts")
        add("--answer", **repeatable, help="answer any other question, as the error message shows")
        add("--open-role", metavar="ROLE", help="the role of open shifts that have none")
        add("--offer-open", action="store_true", help="post the file's open shifts")
        add(
            "--conflicts",
            choices=[FLOOR, FILE],
            help="which version to use where both the file and ShiftSwap changed a shift",
        )
        add("--yes", action="store_true", help="continue even if much of the schedule is removed")
        add(
            "--skip-uninvited",
            action="store_true",
            help="do not text people who have not been invited",
        )

    def handle(self, *, file: Path, unit: str, dry_run: bool, **flags: Any) -> None:
        chosen_unit, answers, sheets = unit_named(unit), _answers(flags), read_path(file)
        if dry_run:
            plan = plan_file(
                chosen_unit, sheets, interview_for(chosen_unit, answers), database_now()
            )
            self.stdout.write("\n".join(plan.report()))
            plan.interview.require_settled()
            self.stdout.write("Dry run: nothing was changed.")
            return
        with collect_unreachable_people() as unreachable:
            plan = publish_file(by=OPERATOR, unit=chosen_unit, sheets=sheets, answers=answers)
        self.stdout.write("\n".join(plan.report()))
        if unreachable:
            self.stdout.write(unreachable_warning(unreachable))


def _answers(flags: dict[str, Any]) -> dict[str, str]:
    for _, meaning in flags["code"]:
        read_meaning(meaning)  # check even a code that this file does not use, since it is saved
    for key, _ in flags["answer"]:
        if key.partition(":")[0] not in set(About) or ":" not in key:
            raise BadFile(f"“{key[:80]}” is not a question. Copy --answer from the error message.")
    answers = {
        WHOSE: flags["person"],
        ROLE_OF_NEW_PEOPLE: flags["role"] or (flags["add_people"] and LATER),
        About.MISSING: flags["keep_missing"] and KEEP,
        **{
            f"{About.MISSING}:{name_key(name)}": choice.lower() for name, choice in flags["missing"]
        },
        About.SHEET: flags["sheet"],
        GIVEN_LAYOUT: flags["layout"] and _read_layout(flags["layout"]),
        About.ROLE: flags["open_role"],
        OFFER_OPEN: flags["offer_open"] and "yes",
        About.START: flags["start"],
        About.DATES: flags["dates"],
        About.NAME: flags["add_people"] and NEW,
        About.CONFLICT: flags["conflicts"],
        About.REMOVALS: flags["yes"] and "yes",
        SKIP_UNINVITED: flags["skip_uninvited"] and "yes",
        **{f"{About.CODE}:{code.casefold()}": meaning for code, meaning in flags["code"]},
        **{f"{About.NAME}:{name_key(name)}": who for name, who in flags["name"]},
    }
    return {key: answer for key, answer in answers.items() if answer} | dict(flags["answer"])


def _read_layout(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig") or "nothing"
    except OSError as error:
        raise BadFile(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise BadFile(NOT_A_LAYOUT) from None
