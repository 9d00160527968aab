from datetime import time

import pytest
from icalendar import Calendar

from claims.staff.models import Person
from claims.staff.units import change_unit
from claims.swaps.approvals import approve_claim
from claims.swaps.assignments import cancel_shift, retime_shift
from claims.swaps.people.leavers import deactivate, reinstate
from tests.support.floor import NIGHT, WED


def address(person):
    return f"/feed/{Person.objects.get(pk=person.pk).feed_token}/shifts.ics"


def events(floor, person):
    return Calendar.from_ical(floor.browser().get(address(person)).content).events


def test_after_a_swap_the_event_is_in_the_takers_feed_only(floor):
    posting = floor.post(floor.maria, WED, NIGHT)
    [posted] = events(floor, floor.maria)
    assert posted["summary"] == "4 West: RN (posted, still yours)"

    floor.claim(floor.denise, posting)

    [taken] = events(floor, floor.denise)
    assert (taken.start, taken.end, taken["status"]) == (*floor.span(WED, NIGHT), "CONFIRMED")
    assert events(floor, floor.maria) == []


def test_an_edit_keeps_its_uid_and_a_cancellation_removes_it(floor):
    shift = floor.shift(floor.maria)
    [before] = events(floor, floor.maria)

    retime_shift(by=floor.grace, shift=shift, day=WED, start=time(11), end=time(23))

    [after] = events(floor, floor.maria)
    assert (after["uid"], after.start) == (before["uid"], floor.at(WED, "11:00"))
    assert after["sequence"] > before["sequence"]
    cancel_shift(by=floor.grace, shift=shift)
    assert events(floor, floor.maria) == []


def test_a_pending_part_is_tentative_and_then_four_hours_of_the_twelve(floor):
    floor.rules(review_all=True)
    afternoon = floor.span(WED, "15:00-19:00")
    claim = floor.claim(floor.denise, floor.post(floor.maria), part=afternoon)
    [waiting] = events(floor, floor.denise)
    assert (waiting["status"], waiting.start) == ("TENTATIVE", afternoon.starts_at)

    approve_claim(by=floor.grace, claim=claim)

    [taken], [rest] = events(floor, floor.denise), events(floor, floor.maria)
    assert (taken["uid"], taken["status"]) == (waiting["uid"], "CONFIRMED")
    assert [event.duration.seconds / 3600 for event in (taken, rest)] == [4, 8]


def test_a_units_name_stays_text(floor):
    change_unit(by=floor.pat, unit=floor.unit, settings={"name": "4;W, END:VEVENT"})
    floor.shift(floor.maria)

    assert [event["summary"] for event in events(floor, floor.maria)] == ["4;W, END:VEVENT: RN"]


def test_me_has_a_link_that_subscribes(floor):
    page = floor.browser(floor.maria).get("/me/").text

    assert f'href="webcal://testserver{address(floor.maria)}"' in page


@pytest.mark.parametrize("she_leaves", [False, True])
def test_the_address_stops_working_when_its_owner_resets_it_or_leaves(floor, she_leaves):
    old = address(floor.maria)

    if she_leaves:
        deactivate(by=floor.grace, member=floor.member(floor.maria))
        reinstate(by=floor.grace, member=floor.member(floor.maria))
    else:
        floor.browser(floor.maria).post("/me/calendar/reset/")

    assert floor.browser().get(old).status_code == 404
    assert floor.browser().get(address(floor.maria)).status_code == 200


def test_a_calendar_with_no_shifts_still_has_a_component(floor):
    feed = floor.browser().get(f"/feed/{floor.maria.feed_token}/shifts.ics")

    assert [component.name for component in Calendar.from_ical(feed.content).subcomponents] == [
        "VTIMEZONE"
    ]
