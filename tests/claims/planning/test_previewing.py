"""From upload to publishing, in the browser and on the command line."""

from datetime import date
from functools import partial

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from claims.planning.publish import OUTDATED
from claims.roster.models import Answer, Shift
from claims.staff.models import Person
from claims.staff.refusals import Code
from claims.swaps.postings import post_shift
from tests.support import promises
from tests.support.floor import NIGHT, WED, words
from tests.support.refusals import refused
from tests.support.together import together
from tests.support.workbooks import opened, xlsx

DAYS = "Name,2027-03-03,2027-03-04\n"
MONTH = xlsx(
    Rota=[["Who", 3, 4, 5], ["Maria Lopes", "D", "U"], ["Nora New", "", "D"], ["On", 1, 1, 0]],
    Key=[["Tag", "D", 7, 19], ["Nacht", "N", 19, 7]],
)


class Scheduler:
    def __init__(self, floor, content):
        self.browser = floor.browser(floor.pat)
        fields = {"pasted": content}
        if isinstance(content, bytes):
            fields = {"file": SimpleUploadedFile("March.xlsx", content)}
        self.url = self.browser.post(floor.url("roster/upload/"), fields).url

    def answer(self, **answers):
        questions = self.browser.get(self.url).context_data["questions"]
        fields = {question.key: answers[question.kind].pop(0) for question in questions}
        return self.browser.post(f"{self.url}answer/", fields, follow=True)

    def publish_form(self):
        fields = self.browser.form(self.url, f"{self.url}publish/")
        return partial(self.browser.tap, f"{self.url}publish/", fields)


def test_nothing_is_written_until_after_the_answers_and_the_preview(floor):
    before, pat = promises.everything(), Scheduler(floor, MONTH)
    assert "What is the date of the first day, “3”?" in pat.browser.read(pat.url)

    page = pat.answer(start=["2027-03-03"])
    assert "“Maria Lopes” is not on the staff list. Is it Maria Lopez?" in words(page)
    assert 'name="code:d" value="07:00-19:00"' in page.text

    pat.answer(name=[f"#{floor.member(floor.maria).pk}", "new"], code=["7a-7p", "leave"])
    page = pat.answer(role=["RN"])
    assert "2 people (1 new), 2 shifts, 1 day of time off." in words(page)
    assert "Maria Lopez</th><td><ins>7a–7p</ins></td><td><ins>time off</ins></td>" in page.text
    assert "Skipped row 4, “On”" in words(page)
    assert promises.everything() == before
    assert not Answer.objects.exists()
    assert not Person.objects.filter(name="Nora New").exists()

    assert "Published. 2 people, 2 shifts" in pat.publish_form()()
    assert floor.roster() == ["Maria Lopez: Wed Mar 3 7a – 7p", "Nora New: Thu Mar 4 7a – 7p"]
    assert "Nothing would change" in pat.browser.read(Scheduler(floor, MONTH).url)


def test_a_wrong_answer_is_explained_and_asked_again(floor):
    page = Scheduler(floor, f"{DAYS}Maria Lopez,D,").answer(code=["days"])

    assert "“days” was not understood" in words(page)
    assert "publish/" not in page.text


def test_bad_rows_are_listed_and_there_is_nothing_to_publish(floor):
    pat = Scheduler(floor, "name,date,start,end\nMaria Lopez,soon,7a,7p")

    page = pat.browser.get(pat.url)

    assert "Row 2: “soon” is not a date" in words(page)
    assert "publish/" not in page.text


def test_a_claim_since_the_preview_stops_publishing_only_if_it_bears_on_it(floor):
    floor.publish(f"{DAYS}Maria Lopez,7a-7p,7a-7p")
    wednesday, thursday = Shift.objects.order_by("starts_at")
    pat = Scheduler(floor, f"{DAYS}Maria Lopez,7a-7p,\nGrace Kim,,PTO")
    publish = pat.publish_form()
    floor.claim(floor.denise, post_shift(by=floor.maria, shift=thursday))

    assert OUTDATED in publish()
    assert floor.holder(thursday) == floor.denise

    pat.answer(conflict=["file"])
    publish = pat.publish_form()
    floor.claim(floor.linh, post_shift(by=floor.maria, shift=wednesday))

    assert "Published." in publish()
    assert floor.roster() == ["Linh Nguyễn: Wed Mar 3 7a – 7p"]


def test_publishing_again_hours_later_does_not_undo_a_newer_file(floor):
    publish = Scheduler(floor, f"{DAYS}Maria Lopez,7a-7p,").publish_form()
    publish()
    floor.publish(f"{DAYS}Maria Lopez,PTO,7a-7p")
    floor.wait(hours=3)

    publish()

    assert floor.roster() == ["Maria Lopez: Thu Mar 4 7a – 7p"]


def test_two_imports_and_a_claim_at_once_double_nothing(committed_floor):
    floor = committed_floor
    floor.also_works_on(floor.other_unit, floor.maria)
    elsewhere = floor.post(floor.outsider, WED, unit=floor.other_unit)
    publish = partial(floor.publish, f"{DAYS}Maria Lopez,7a-7p,")

    together(publish, publish, partial(floor.claim, floor.maria, elsewhere))

    assert floor.maria.shifts.count() == 1


def test_the_command_names_each_flag_that_is_missing(floor, tmp_path, capsys):
    (path := tmp_path / "March.xlsx").write_bytes(MONTH)
    command = ["import_roster", path, "--unit", "4 West"]
    for flags in [
        ["--start", "2027-03-03"],
        ["--code", "D=07:00-19:00", "--code", "U=leave"],
        ["--name", "Maria Lopes=Maria Lopez"],
        ["--add-people"],
    ]:
        with refused(Code.UNSETTLED, naming=flags[0], by_command=True):
            call_command(*command)
        command += flags

    call_command(*command, "--dry-run")
    assert "2 people, 2 shifts, 1 day of time off" in capsys.readouterr().out
    assert (floor.roster(), Answer.objects.count()) == ([], 0)

    call_command(*command)
    assert len(floor.roster()) == 2


@pytest.mark.parametrize("path", ["roster.csv", "roster.xlsx"])
def test_odd_names_stay_text_in_an_export_and_come_back_as_they_were(floor, path):
    for name in ['=HYPERLINK("x")', "@Ada; Bell", "Maria Lopez", "Open"]:
        floor.shift(floor.hire(name, role="-RN/LPN"), date(2027, 3, 3), NIGHT)
    floor.shift(floor.maria), floor.vacancy(), floor.vacancy()

    sheets = opened(floor.browser(floor.pat).get(floor.url(path)).content)

    names = {cell for row in sheets[0].rows for cell in row}
    assert ('\'=HYPERLINK("x")' if path.endswith("csv") else '=HYPERLINK("x")') in names
    assert floor.publish(sheets).changes_nothing


def test_it_does_not_say_that_nothing_would_change_while_a_conflict_is_open(floor):
    floor.shift(floor.maria, WED)
    pat = Scheduler(floor, f"{DAYS}Maria Lopez,PTO,")

    assert "The changes depend on your answers" in pat.browser.read(pat.url)
    assert "Nothing would change" in words(pat.answer(conflict=["floor"]))


def test_each_vacancy_is_drawn_with_the_role_that_its_section_gave_it(floor):
    pat = Scheduler(floor, f"{DAYS}RN\nMaria Lopez,7a-7p\nOPEN,,7a-7p\nCNA\nOPEN,7a-7p")

    page = pat.browser.read(pat.url)

    assert "Open shiftsCNA 7a–7pRN 7a–7p" in page
    assert "Skipped row" not in page
