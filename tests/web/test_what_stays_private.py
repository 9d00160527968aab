"""Notes and availability are for the people whom the pages say they are for."""

import re

import pytest

from claims.floating.floats import float_nurse
from claims.roster.unit_rules import set_pool
from claims.staff.changes import OPERATOR
from claims.swaps.people.leavers import deactivate
from claims.swaps.postings import post_vacancy
from tests.support.floor import DAY, FRI, MON, SAT, SUN, THU, WED, times

NOTE = "Bed 12 needs a sitter"


@pytest.fixture
def pool_nurse(floor):
    nurse = floor.hire("Gus Guest", unit=floor.other_unit, offers=True)
    set_pool(by=OPERATOR, unit=floor.unit, invites_pool=True, sisters=[])
    return floor.choose(nurse, employment="pool")


@pytest.mark.parametrize("wish", ["extra", "cannot"])
@pytest.mark.parametrize("day", [WED, THU, SAT])
def test_a_colleagues_availability_changes_nothing_on_the_trade_pages(floor, wish, day):
    mine = [floor.shift(floor.maria, WED), floor.shift(floor.maria, THU)]
    floor.shift(floor.denise, FRI)
    theirs = floor.shift(floor.linh, SAT)
    browser = floor.browser(floor.maria)

    def pages():
        return [browser.read(f"/shifts/{shift.pk}/trades/") for shift in [*mine, theirs]]

    before = pages()
    floor.wish(floor.linh, day, wish)

    assert "Linh Nguyễn" in before[0]
    assert pages() == before


def test_a_note_on_a_widened_open_shift_stays_on_its_unit(floor, pool_nurse):
    start, end = times(DAY)
    role = floor.member(floor.maria).role
    posting = post_vacancy(
        by=floor.grace, unit=floor.unit, role=role, day=WED, start=start, end=end, note=NOTE
    )
    outsider, number = floor.browser(pool_nurse), posting.number
    paths = ["/", "/mine/", f"/days/{WED}/", f"/p/{number}/", f"/postings/{number}/parts/"]

    seen = [outsider.read(path) for path in paths]
    assert "4 West" in seen[0]
    assert NOTE in floor.browser(floor.maria).read("/")
    seen.append(outsider.tap(f"/postings/{number}/claim/", headers={"HX-Request": "true"}))
    seen += [outsider.read(path) for path in paths]

    assert floor.holder(posting) == pool_nurse
    assert [page for page in seen if NOTE in page] == []


@pytest.mark.parametrize("how", ["floated in once", "left the unit"])
def test_only_a_nurses_own_units_see_their_availability(floor, how):
    nurse = floor.hire("Gus Guest", unit=floor.other_unit)
    if how == "floated in once":
        float_nurse(
            by=OPERATOR, shift=floor.shift(nurse, FRI, unit=floor.other_unit), to=floor.unit
        )
    else:
        member = floor.also_works_on(floor.unit, nurse)
        floor.shift(nurse, MON)
        deactivate(by=floor.pat, member=member)
    floor.wish(nurse, SUN, "cannot")

    def what_is_shown(scheduler, unit):
        browser, grid = floor.browser(scheduler), f"/units/{unit.pk}/schedule/"
        pages = browser.read(grid) + browser.read(f"{grid}edit/?at={nurse.pk}.{SUN}")
        assert "Gus Guest" in pages
        return list(dict.fromkeys(re.findall("unavail.|Unavailable", pages)))

    assert what_is_shown(floor.outsider, floor.other_unit) == ["unavail.", "Unavailable"]
    assert what_is_shown(floor.pat, floor.unit) == []


@pytest.mark.parametrize("wish", ["extra", "cannot"])
def test_a_call_list_and_its_record_do_not_give_an_outsiders_availability(floor, pool_nurse, wish):
    floor.choose(floor.maria, wants_offers=True)
    floor.wish(pool_nurse, WED, wish)
    posting = floor.vacancy(WED)
    floor.work()
    charge = floor.browser(floor.grace)

    pages = charge.read(f"/p/{posting.number}/") + charge.read(
        f"/postings/{posting.number}/record/"
    )

    assert "Gus Guest" in pages
    assert re.findall("Available|Wants the day|Unavailable|cannot work then", pages) == []
    assert len(floor.texts(pool_nurse)) == (wish == "extra")
