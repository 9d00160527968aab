"""The grid's letters, sections, clicks, drags and undo."""

import re

from claims.planning.grid.undoing import EDITED_SINCE
from claims.swaps.checks import CHANGED_MEANWHILE
from claims.swaps.people.orientation import set_orientation
from tests.support.floor import FRI, NIGHT, SAT, THU, WED


def test_the_letters_are_those_of_the_units_own_files(floor, pat):
    codes = {"A": "7a-3p", "P": "3p-11p; Sat-Sun 3p-7p", "EDU": "8a-12p class", "V": "leave"}
    floor.publish("Name,2027-03-03,2027-03-04\nMaria Lopez,A,P\nDenise Carter,EDU,V", code=codes)
    floor.shift(floor.grace, WED, NIGHT), floor.shift(floor.grace, FRI, "23:00-07:00")

    for letter, day in ("P", FRI), ("P", SAT), ("EDU", THU):
        pat.type(letter, floor.linh, day)

    grid = pat.browser.read("/schedule/")
    assert "Usual AP NN8 EDU Erase".replace(" ", "") in grid.replace(" ", "")
    assert "EDU 8a–12p classP 3p–11pP 3p–7p" in grid
    assert "not a shift" in pat.type("V", floor.linh, WED)


def test_people_are_in_sections_by_role_and_usual_shift_each_under_its_count(floor):
    floor.unit.memberships.filter(person=floor.linh).update(usual_shift="nights")
    (
        floor.shift(floor.denise, WED, NIGHT),
        floor.shift(floor.linh, THU),
        floor.shift(floor.keisha, role="CNA"),
    )

    html = floor.browser(floor.pat).get("/schedule/").text

    assert re.findall('<th scope="row">([^<]+)', html) == [
        *("Open shifts", "RN days", "Grace Kim", "Maria Lopez"),
        *("RN nights", "Denise Carter", "Linh Nguyễn"),
        *("CNA days", "Keisha Grant", "Manager", "Pat Okafor"),
    ]


def test_every_kind_of_edit_is_undone_in_turn(floor, pat):
    floor.shift(floor.maria, WED), floor.shift(floor.denise, THU)
    edits = [
        lambda: pat.type("D", floor.linh, WED),
        lambda: pat.type("N", floor.linh, WED),
        lambda: pat.drag(floor.maria, WED, floor.linh, SAT),
        lambda: pat.type("-", floor.denise, THU),
        lambda: pat.type("D", floor.denise, THU),
        lambda: pat.drag(floor.denise, THU, None, FRI),
        lambda: pat.browser.post(
            floor.url("schedule/copy/"), {"first": WED, "weeks": 1, "until": "2027-03-20"}
        ),
    ]

    def draft():
        return set(floor.unit.draft_shifts.values_list("pk"))

    before = []
    for edit in edits:
        before.append(draft()), edit()
        assert draft() != before[-1]
    for earlier in reversed(before):
        assert pat.undo().startswith("Undone: ")
        assert draft() == earlier
    assert "no change to undo" in pat.undo()


def test_a_dragged_shift_keeps_its_id_and_its_clock_times(floor, pat):
    shift = floor.shift(floor.maria, WED, NIGHT)

    pat.drag(floor.maria, WED, floor.denise, SAT.replace(day=13)), pat.publish()

    assert (floor.roster(), floor.holder(shift)) == (
        ["Denise Carter: Sat Mar 13 7p – Sun 7a"],
        floor.denise,
    )


def test_nobody_overwrites_or_undoes_what_another_scheduler_did_since(floor, pat, sam):
    empty = pat.button(floor.maria, WED)
    sam.type("N", floor.maria, WED), pat.type("D", floor.linh, THU)
    step = floor.unit.draft_steps.latest("pk")
    sam.drag(floor.linh, THU, floor.linh, FRI)

    assert pat.in_place(cell=empty, letter="D") == CHANGED_MEANWHILE
    assert pat.in_place("undo", step=step.pk) == EDITED_SINCE
    (
        pat.type("-", floor.maria, WED),
        sam.type("D", floor.maria, WED),
        sam.type("N", floor.maria, WED),
    )
    assert "overlaps" in pat.undo()

    pat.publish()
    assert floor.roster() == [
        "Maria Lopez: Wed Mar 3 7p – Thu 7a",
        "Linh Nguyễn: Fri Mar 5 7a – 7p",
    ]
    assert "no change to undo" in sam.undo()


def test_an_edit_that_breaks_a_rule_is_made_with_a_warning(floor, pat):
    floor.shift(floor.maria, WED, NIGHT)

    assert "Thu Mar 4 7a – 7p. 24 h straight" in pat.type("D", floor.maria, THU)


def test_a_split_day_must_be_opened_and_an_orientee_gets_orientation(floor, pat):
    floor.shift(floor.maria, WED, "07:00-11:00"), floor.shift(floor.maria, WED, "15:00-19:00")
    set_orientation(by=floor.pat, member=floor.member(floor.linh), until=SAT)

    assert "several shifts" in pat.type("-", floor.maria, WED)
    assert "(orientation)" in pat.type("D", floor.linh, WED)
    assert "already has" in pat.type("D", floor.linh, WED)


def test_without_javascript_a_click_adds_the_usual_shift_or_opens_the_cell(floor, pat):
    floor.unit.memberships.filter(person=floor.linh).update(usual_shift="nights")
    floor.shift(floor.maria, WED)

    def click(person, **fields):
        return pat.browser.tap(
            floor.url("schedule/cell/"), {"cell": pat.button(person, WED), **fields}
        )

    assert "Added Linh Nguyễn's Wed Mar 3 7p – Thu 7a." in click(floor.linh)
    assert "Only in the draft" in click(floor.linh)
    assert "Add a shift" in click(None, letter="D")
    assert "Removed Linh" in click(floor.linh, letter="-")
    step = {"step": floor.unit.draft_steps.latest("pk").pk}
    assert "1 change in the draft" in pat.browser.tap(floor.url("schedule/undo/"), step)
