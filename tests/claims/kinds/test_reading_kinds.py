"""A kind comes from a code, a column, a heading, the grid or the API, and survives an export."""

from io import StringIO

import pytest
from django.core.management import call_command

from claims.staff.refusals import Code
from tests.support.floor import FRI, MON, SUN, THU, WED
from tests.support.refusals import refused
from tests.support.scheduler import Scheduler
from tests.support.workbooks import opened

CLASS = "Maria Lopez: Wed Mar 3 8a – 4p (class)"
ON_CALL = "Maria Lopez: Thu Mar 4 7p – Fri 7a (on call)"


def grid(*cells):
    return f"Name,{WED},{THU}\nMaria Lopez,{','.join(cells)}"


def test_a_code_names_a_kind_and_is_remembered(run):
    codes = "--code", "EDU=8a-4p class", "--code", "OC=on call 7p-7a"

    assert run(grid("EDU", "OC"), *codes) == [CLASS, ON_CALL]
    assert run(grid("EDU", "EDU")) == [CLASS, "Maria Lopez: Thu Mar 4 8a – 4p (class)"]


def test_a_kind_can_be_written_beside_the_hours(run):
    assert run(grid("8a-4p Class", "7p-7a (on call)")) == [CLASS, ON_CALL]


def test_the_rows_under_an_on_call_heading_can_be_on_call_shifts(floor):
    content = f"Name,{WED},{THU}\nDenise Carter,7a-7p,\nON CALL,,\nMaria Lopez,,7p-7a"

    floor.publish(content, layout={"under on call": "on call"})

    assert floor.roster() == ["Denise Carter: Wed Mar 3 7a – 7p", ON_CALL]


@pytest.mark.parametrize(
    ("content", "flags", "code"),
    [
        (f"name,date,start,end,kind\nMaria Lopez,{WED},08:00,16:00,picnic", [], Code.UNSETTLED),
        (grid("EDU", ""), ["--code", "EDU=8a-4p picnic"], Code.BAD_FILE),
    ],
)
def test_an_unknown_kind_is_refused_with_the_kinds_that_exist(run, content, flags, code):
    with refused(code, naming=["picnic", "orientation", "on call"], by_command=True):
        run(content, *flags)


def test_a_class_cannot_be_an_open_shift(run):
    with refused(Code.UNSETTLED, naming=["row 2", "class"], by_command=True):
        run(f"name,role,date,start,end,kind\nOPEN,RN,{WED},08:00,16:00,class")


def test_a_later_file_changes_a_kind_and_tells_the_nurse(floor):
    floor.publish(grid("8a-4p", "7p-7a"))
    floor.clear_texts()

    floor.publish(grid("8a-4p class", "7p-7a on call"))

    assert floor.roster() == [CLASS, ON_CALL]
    floor.wait(hours=1)
    text = floor.text(floor.maria)
    assert "8a-4p (class)" in text
    assert "You are now on call Thu Mar 4 7p-Fri 7a." in text


def test_the_same_file_again_does_not_undo_a_call_in(floor):
    floor.publish(content := grid("8a-4p class", "7p-7a on call"))
    floor.browser(floor.grace).tap(f"/shifts/{floor.maria.shifts.get(kind='on call').pk}/call-in/")

    floor.publish(content)

    assert floor.roster() == [CLASS, "Maria Lopez: Thu Mar 4 7p – Fri 7a"]


def test_both_exports_come_back_unchanged_and_an_edited_kind_is_taken(floor):
    floor.publish(grid("8a-4p class", "7p-7a on call"))
    floor.shift(None, FRI, kind="on call")
    before, out = floor.roster(), StringIO()
    call_command("export_roster", unit="4 West", stdout=out)
    workbook = floor.browser(floor.pat).get(floor.url("roster.xlsx")).getvalue()

    for export in (opened(workbook), out.getvalue()):
        floor.publish(export)
        assert floor.roster() == before

    floor.publish(out.getvalue().replace("class", "floor"))
    assert floor.roster() == [CLASS.removesuffix(" (class)"), *before[1:]]


def test_an_export_from_before_kinds_changes_no_kind(floor):
    floor.publish(grid("8a-4p class", "7p-7a on call"))
    call_command("export_roster", unit="4 West", stdout=(out := StringIO()))

    floor.publish("\n".join(row.rpartition(",")[0] for row in out.getvalue().splitlines()))

    assert floor.roster() == [CLASS, ON_CALL]


def test_the_grid_adds_a_shift_of_a_kind(floor):
    pat, cell = (
        floor.browser(floor.pat),
        floor.url(f"schedule/edit/?at={floor.maria.pk}.{WED}"),
    )
    form = {"holder": floor.maria.pk, "day": WED, "start": "08:00", "end": "16:00"}

    assert "“picnic” is not a kind of shift." in pat.tap(cell, form | {"kind": "picnic"})
    assert "8a–4p class" in pat.tap(cell, form | {"kind": "class"})
    Scheduler(floor, floor.pat).publish()

    assert floor.roster() == [CLASS]


def test_the_api_publishes_a_kind_and_refuses_an_unknown_one(floor):
    program, (start, end) = floor.program(can_write=True), floor.span(WED, "08:00-16:00")

    def publish(kind):
        shift = {"person_id": floor.maria.pk, "start": start.isoformat(), "end": end.isoformat()}
        body = {"from": str(MON), "to": str(SUN), "shifts": [shift | {"kind": kind}]}
        return program.send(f"/api/v1/units/{floor.unit.pk}/roster", body)

    assert "'orientation', 'class' or 'on call'" in publish("picnic").text
    assert floor.roster() == []
    publish("class")
    assert floor.roster() == [CLASS]
