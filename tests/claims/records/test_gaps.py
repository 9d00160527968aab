"""Every gap on the board can be posted in one tap."""

import pytest

from claims.roster.unit_rules import add_need
from claims.rules.needs import Need
from claims.swaps.models import Posting
from claims.swaps.postings import withdraw_posting
from tests.support.floor import DAY, NIGHT, WED, times

ON_WEDNESDAYS = (WED.weekday(),)


def need(floor, count, hours=DAY, **who):
    wanted = Need(count, *times(hours), weekdays=ON_WEDNESDAYS, **who)
    add_need(by=floor.pat, unit=floor.unit, need=wanted)


@pytest.fixture
def grace(floor):
    floor.shift(floor.maria, WED)
    return floor.browser(floor.grace)


def post_button(floor, grace, page="board/"):
    fields = grace.form(floor.url(page), floor.url("gaps/post/"))
    return lambda: grace.tap(floor.url("gaps/post/"), fields)


def posted(floor):
    return [
        (posting.shift.role.name, floor.unit.clock.dated_span(posting.starts_at, posting.ends_at))
        for posting in Posting.objects.filter(status="open").order_by("starts_at")
    ]


def test_one_tap_posts_every_missing_shift_and_one_undo_takes_them_back(floor, grace):
    need(floor, 3, role="RN")

    page = post_button(floor, grace)()

    assert "Posted 2 open shifts. RN, Wed Mar 3 7a – 7p." in page
    assert posted(floor) == [("RN", "Wed Mar 3 7a – 7p")] * 2
    floor.undo_change()
    assert floor.roster() == ["Maria Lopez: Wed Mar 3 7a – 7p"]


def test_only_the_hours_that_are_short_are_posted(floor, grace):
    need(floor, 1, role="RN"), need(floor, 1, NIGHT, role="RN")
    floor.shift(floor.denise, WED, "19:00-03:00")

    post_button(floor, grace, f"days/{WED}/")()

    assert posted(floor) == [("RN", "Thu Mar 4 3a – 7a")]


def test_an_open_shift_that_is_not_posted_is_posted_instead_of_a_new_one(floor, grace):
    need(floor, 3, role="RN")
    withdraw_posting(by=floor.grace, posting=floor.vacancy())

    post_button(floor, grace, f"days/{WED}/")()

    assert len(posted(floor)) == 2
    assert len(floor.roster()) == 3


def test_a_missing_qualification_is_posted_as_a_shift_that_requires_it(floor, grace):
    need(floor, 1, qualification="Charge")
    floor.qualify(floor.denise, "Charge")

    post_button(floor, grace)()

    shift = Posting.objects.get().shift
    assert (shift.role.name, shift.requires) == ("RN", ["Charge"])


def test_a_qualification_that_nobody_has_is_not_posted(floor, grace):
    need(floor, 1, qualification="Charge")

    assert "Nobody on the staff has Charge" in post_button(floor, grace)()
    assert posted(floor) == []


def test_a_page_left_open_does_not_post_the_gap_again(floor, grace):
    need(floor, 2, role="RN")
    left_open = post_button(floor, floor.browser(floor.pat))
    post_button(floor, grace)()

    assert "already been posted or filled" in left_open()
    assert len(posted(floor)) == 1


def test_a_page_left_open_does_not_post_a_number_that_it_did_not_show(floor, grace):
    need(floor, 3, role="RN")
    left_open = post_button(floor, grace)
    floor.shift(floor.denise, WED)

    assert "That gap just changed, so nothing was posted." in left_open()
    assert posted(floor) == []


def test_it_names_those_who_are_available_and_still_free(floor, grace):
    need(floor, 2, role="RN")
    on_time_off, wants_nights = floor.hire("Tess Off"), floor.hire("Nina Nights")
    for person in (floor.maria, floor.denise, floor.linh, floor.keisha, on_time_off):
        floor.wish(person, WED, "extra")
    floor.wish(wants_nights, WED, "extra", "nights")
    floor.unit.leave.create(person=on_time_off, day=WED)

    page = grace.read("/board/")

    assert "Wed Mar 3 7a – 7p Available: Denise Carter, Linh Nguyễn Post RN" in page


def test_a_gap_names_the_hours_to_post_if_open_shifts_cover_the_rest(floor, grace):
    need(floor, 2, role="RN")
    assert "Not posted yet" not in grace.read(floor.url("board/"))

    floor.vacancy(WED, "07:00-13:00")

    assert "Not posted yet: 1p – 7p" in grace.read(floor.url("board/"))
    assert "Posted 1 open shift. RN, Wed Mar 3 1p – 7p." in post_button(floor, grace)()
    assert posted(floor)[-1] == ("RN", "Wed Mar 3 1p – 7p")
