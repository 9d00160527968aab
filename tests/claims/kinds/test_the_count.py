"""Only people who will take patients are counted, and every page shows that count."""

import re
from datetime import time

import pytest
from icalendar import Calendar

from claims.roster.unit_rules import add_need
from claims.rules.needs import Need
from claims.staff.refusals import Code
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.new_shifts import add_shift
from claims.swaps.people.leavers import deactivate
from claims.swaps.postings import post_shift
from claims.swaps.trades.actions import propose_trade
from tests.support.floor import DAY, FRI, MON, THU, TUE, WED, times
from tests.support.refusals import refused


def test_six_nurses_an_orientee_a_class_and_an_on_call_read_six_of_seven_everywhere(floor):
    add_need(by=floor.pat, unit=floor.unit, need=Need(7, *times(DAY), role="RN"))
    crew = [floor.grace, *(floor.hire(f"Nurse {letter}") for letter in "ABCDE")]
    floor.publish(
        "name,date,start,end,kind\n"
        + "".join(f"{nurse.name},{MON},07:00,19:00,\n" for nurse in crew)
        + f"Maria Lopez,{MON},07:00,19:00,orientation\n"
        + f"Denise Carter,{MON},07:00,19:00,Class\n"
        + f"Linh Nguyễn,{MON},07:00,19:00,on-call"
    )
    grace, sam = floor.browser(floor.grace), floor.browser(floor.supervisor())
    program, api = floor.program(), f"/api/v1/units/{floor.unit.pk}"
    floor.fill(low_census=True)

    board = grace.read(floor.url("board/"))
    assert "RN 6 of 7" in board
    assert "RN 6/7" in board
    assert re.search("Not counted Denise Carter RN class.* Linh Nguyễn RN on call.* Maria", board)
    assert "RN 6 of 7" in grace.read(floor.url(f"days/{MON}/"))
    assert "RN 6 of 7" in floor.browser(crew[1]).read(f"/days/{MON}/")
    assert "RN 6/7" in sam.read("/house/")
    assert "6 scheduled, 7 needed" in grace.read(floor.url("one-over/"))
    assert "6/7" in floor.browser(floor.pat).read(floor.url("schedule/"))
    assert "6/7" in grace.read(floor.url("wall/"))
    [stretch] = program.read(f"{api}/coverage", **{"from": MON, "to": MON})["items"]
    assert (stretch["scheduled"], stretch["needed"]) == (6, 7)
    listed = program.read(f"{api}/shifts", **{"from": MON, "to": MON})["items"]
    kinds = sorted(shift["kind"] for shift in listed)
    assert kinds == ["class", *["floor"] * 6, "on call", "orientation"]
    floor.wait(hours=1)
    assert "RN 6 of 7" in grace.read(floor.url("report/"))


@pytest.mark.parametrize("kind", ["orientation", "class"])
def test_a_class_or_an_orientation_is_never_posted_traded_or_left_open(floor, kind):
    shift, other = floor.shift(floor.maria, kind=kind), floor.shift(floor.denise, FRI)

    with refused(Code.NOT_OFFERED, naming=kind):
        post_shift(by=floor.maria, shift=shift)
    with refused(Code.NOT_OFFERED, naming=kind):
        propose_trade(by=floor.denise, mine=other, theirs=shift, asked=floor.maria)
    assert "/post/" not in floor.browser(floor.maria).get("/mine/").text

    assert record_sick_call(by=floor.grace, shift=shift) is None
    assert floor.roster() == ["Denise Carter: Fri Mar 5 7a – 7p"]
    floor.undo_change()
    assert floor.roster()[0] == f"Maria Lopez: Wed Mar 3 7a – 7p ({kind})"
    deactivate(by=floor.pat, member=floor.member(floor.maria))
    assert floor.roster() == ["Denise Carter: Fri Mar 5 7a – 7p"]


@pytest.mark.parametrize(
    ("kind", "counts"), [("orientation", True), ("class", True), ("on call", False)]
)
def test_every_kind_but_on_call_counts_for_rest_and_overtime(floor, kind, counts):
    floor.rules(overtime="review")
    for day in (MON, TUE):
        floor.shift(floor.denise, day)
    floor.shift(floor.denise, WED, "10:00-22:00", kind=kind)

    claim = floor.claim(floor.denise, floor.post(floor.maria, THU))

    assert claim.status == ("pending" if counts else "held")
    board = floor.browser(floor.grace).read(floor.url("board/"))
    assert ("36 h → 48 h" in board, "9 h rest" in board) == (counts, counts)


def test_texts_calendars_feeds_and_exports_name_the_kind(floor):
    program, maria = floor.program(), floor.browser(floor.maria)
    hours = {"day": WED, "start": time(8), "end": time(12)}

    add_shift(by=floor.grace, unit=floor.unit, holder=floor.maria, kind="class", **hours)

    assert "put you on Wed Mar 3 8a-12p (RN class)." in floor.text(floor.maria)
    floor.reply(floor.maria, "SHIFTS")
    assert "You work Wed Mar 3 8a-12p (class)." in floor.text(floor.maria)
    assert "RN class" in maria.read("/mine/")
    feed = Calendar.from_ical(maria.get(f"/feed/{floor.maria.feed_token}/shifts.ics").text)
    [event] = feed.walk("VEVENT")
    assert (event["summary"], event["categories"].cats) == ("4 West: RN class", ["class"])
    [change] = program.read(f"/api/v1/units/{floor.unit.pk}/changes")["items"]
    assert [shift["kind"] for shift in change["now"]] == ["class"]
    for export in ("roster.csv", "to-enter.csv"):
        heading, row = floor.browser(floor.grace).get(floor.url(export)).text.splitlines()
        assert (heading.endswith(",kind"), row.endswith(",class")) == (True, True)
