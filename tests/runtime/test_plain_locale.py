"""A cron job or a bare container may have no locale that can spell a nurse's name."""

import pytest
from django.core.management import call_command

from claims.staff.models import Unit
from tests.support.installation import Installation, weeks_ahead

# Python would otherwise change to UTF-8 by itself.
ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_the_imports_take_and_print_any_name_under_an_ascii_locale(installation):
    files = {
        "staff.csv": "name,phone,role\nLinh Nguyễn,202-555-0101,RN",
        "März.csv": f"name,date,shift\nL Nguyễn,{weeks_ahead(1)},Früh",
    }
    for name, text in files.items():
        (installation.folder / name).write_text(text, encoding="utf-8")
    installation.run("add_unit", "Süd", "--timezone", "UTC")
    installation.new_process = Installation.new_process  # a fork would keep our own locale
    roster = ["import_roster", "März.csv", "--unit", "Süd", "--code", "Früh=7a-7p"]

    assert "1 added" in installation.run("import_staff", "staff.csv", "--unit", "Süd", **ASCII)
    assert "--add-people" in installation.run(*roster, succeeds=False, **ASCII)
    said = installation.run(*roster, "--name", "L Nguyễn=Linh Nguyễn", "--dry-run", **ASCII)

    assert "1 shift" in said


@pytest.mark.parametrize(
    "arguments",
    [["export_roster"], ["api_token", "Payroll"], ["add_webhook", "http://127.0.0.1:1/hook"]],
)
def test_every_command_decodes_its_arguments(db, arguments):
    as_python_passes_it = "Süd".encode().decode("ascii", "surrogateescape")
    call_command("add_unit", as_python_passes_it, "--timezone", "UTC")

    call_command(*arguments, "--unit", as_python_passes_it)

    assert Unit.objects.get().name == "Süd"
