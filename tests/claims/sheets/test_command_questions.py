"""A command refuses where the page would ask, and its refusal names a flag that answers."""

import re
import shlex

import pytest
from django.core.management import call_command

from claims.staff.models import Person
from claims.staff.refusals import Code
from tests.claims.sheets.test_layouts import DAYS, DENISE, MARIA
from tests.support.refusals import refused

D, N = "7a-7p", "7p-7a"


@pytest.mark.parametrize(
    ("content", "choice", "roster"),
    [
        (f"Name,{DAYS}\nMaria Lopez,{D}\nON CALL\nDenise Carter,,{N}", "no", [MARIA]),
        (f"Name,{DAYS}\nMaria Lopez,{D}\nON CALL\nRN\nDenise Carter,,{N}", "no", [MARIA]),
        (f"Name,Role,{DAYS}\nMaria Lopez,RN,{D}\nDenise Carter,On call,,{N}", "no", [MARIA]),
        (f"Name,{DAYS}\nMaria Lopez,{D}\nPRN AVAILABILITY\nDenise Carter,,X", "no", [MARIA]),
        (f"Name,{DAYS}\nMaria Lopez,{D}\nFloat to ICU\nDenise Carter,,{N}", "no", [MARIA]),
        (f"Name,{DAYS}\nMaria Lopez,{D}\nStandby\nDenise Carter,,{N}", "yes", [MARIA, DENISE]),
        (f"Name,{DAYS}\nMaria Lopez,{D}\n,,{N}", "ignored", [MARIA]),
        (
            f"Date,Shift,Name\n2027-03-03,{D},Maria Lopez\n,,Denise Carter",
            "yes",
            ["Denise Carter: Wed Mar 3 7a – 7p", MARIA],
        ),
    ],
)
def test_the_flag_in_its_refusal_can_be_pasted(run, content, choice, roster):
    with refused(Code.UNSETTLED, by_command=True) as refusal:
        run(content)
    flag = re.search(rf"--answer ('[^']*={choice}'|\S*={choice}\b)", str(refusal.value))[0]

    assert run(content, *shlex.split(flag)) == roster


@pytest.mark.parametrize(("first", "second"), [("7A", "7P"), ("0700", "1900"), ("Tag", "Nacht")])
def test_sections_do_not_share_one_meaning_unasked(run, first, second):
    content = f"Name,{DAYS}\n{first}\nMaria Lopez,X\n{second}\nDenise Carter,,X"
    with refused(Code.UNSETTLED, naming=f"--code 'X under {second}=", by_command=True):
        run(content, "--code", f"X={D}")

    flags = ["--code", f"X under {first}={D}", "--code", f"X under {second}={N}"]
    assert run(content, *flags) == [MARIA, DENISE]


def test_the_flag_for_a_code_that_starts_with_a_dash_can_be_pasted(run):
    content = f"Name,{DAYS}\nMaria Lopez,-x"
    with refused(Code.UNSETTLED, naming="--code=-x=07:00-19:00", by_command=True):
        run(content)

    assert run(content, "--code=-x=07:00-19:00") == [MARIA]


def test_a_mistyped_answer_flag_is_refused(run):
    with refused(Code.BAD_FILE, naming=["on call", "--answer"], by_command=True):
        run(f"Name,{DAYS}\nMaria Lopez,{D}", "--answer", "on call=no")


@pytest.mark.parametrize(
    "content",
    [
        "Date,Start,Finish\n2027-03-03,07:00,19:00",
        f"Date,Shift\n2027-03-03,{D}",
        f"{DAYS},2027-03-05\n{D},",
    ],
)
def test_a_file_with_no_names_can_be_one_persons(run, content):
    with refused(Code.UNSETTLED, naming="--person NAME", by_command=True):
        run(content)

    assert run(content, "--person", "Maria Lopez") == [MARIA]


def test_a_known_name_with_a_new_phone_needs_a_flag(run, floor):
    content = "name,phone,role\nMaria Lopez,212-555-0177,RN"
    with refused(Code.UNSETTLED, naming="--same-people", by_command=True):
        run(content, name="import_staff")

    run(content, "--same-people", name="import_staff")

    assert Person.objects.get(pk=floor.maria.pk).phone == "+12125550177"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig", "utf-8"])
def test_excels_own_files_load_and_a_phone_may_be_na(run, capsys, encoding):
    staff = "name\tphone\trole\r\nRenée Muñoz\tn/a\tRN\r\n"
    run(staff, name="import_staff", encoding=encoding)

    roster = run(f"Name,{DAYS}\r\nRenée Muñoz,7a–7p,", encoding=encoding)

    assert roster == ["Renée Muñoz: Wed Mar 3 7a – 7p"]
    assert "Row 2: “n/a” was read as no phone number." in capsys.readouterr().out


def test_utf_8_with_a_check_mark_is_not_taken_for_another_encoding(run):
    assert run(f"Name,{DAYS}\nMaria Lopez,✓,", "--code", f"✓={D}") == [MARIA]


def test_downloads_start_with_a_byte_order_mark_and_command_output_does_not(floor, capsys):
    admin = floor.browser(floor.supervisor(level="admin"))
    record = f"/postings/{floor.vacancy().number}/record.csv"
    for path in [floor.url("roster.csv"), floor.url("to-enter.csv"), record, "/house/audit.csv"]:
        assert admin.get(path).getvalue().startswith(b"\xef\xbb\xbf"), path

    call_command("export_roster", "--unit", "4 West")

    assert capsys.readouterr().out.startswith("id,name")
