import re

from claims.staff.models import Access, Unit
from tests.support.floor import FRI, WED


def test_every_managers_page_names_its_unit_and_its_tabs_keep_to_it(floor, site):
    floor.also_works_on(floor.unit, floor.outsider, access=Access.SCHEDULER)
    browser = floor.browser(floor.outsider)
    pages = {route: browser.get(path) for route, path in site.items() if "/units/" in route}
    pages = {route: page for route, page in pages.items() if b"<h1" in page.content}
    shown = {route: page for route, page in pages.items() if page.status_code == 200}

    assert len(shown) > 25
    assert [route for route, page in shown.items() if "4 West" not in head_of(page)] == []
    for page in shown.values():
        assert f'href="{floor.url("board/")}"' in page.text.partition("<main")[0]


def head_of(page):
    before, _, after = page.text.partition("<main")[2].partition("</h1>")
    return before + after.partition("</p>")[0]


def board_count(browser, path):
    tabs = browser.get(path).text.partition("<main")[0]
    return "".join(re.findall(r'class="count urgent">(\d+)<', tabs))


def test_on_a_units_page_the_boards_count_is_that_units_and_elsewhere_covers_all_boards(floor):
    floor.also_works_on(floor.other_unit, floor.grace, access=Access.CHARGE)
    floor.vacancy(WED), floor.vacancy(FRI)
    floor.shift(None, unit=floor.other_unit)
    grace, east = floor.browser(floor.grace), f"/units/{floor.other_unit.pk}/"

    assert board_count(grace, "/me/") == "3"
    assert [board_count(grace, floor.url(page)) for page in ["board/", "history/"]] == ["2", "2"]
    assert [board_count(grace, east + page) for page in ["board/", "history/"]] == ["1", "1"]
    assert "4 West 25 East" in grace.read(east + "board/")  # the switch counts the other board


def test_a_supervisor_does_not_see_their_own_boards_count_under_another_units_name(floor):
    floor.choose(floor.grace, house_access=Access.CHARGE)
    floor.vacancy()
    grace = floor.browser(floor.grace)

    assert board_count(grace, "/house/") == "1"
    assert board_count(grace, f"/units/{floor.other_unit.pk}/history/") == ""


def test_the_counts_are_kept_for_someone_who_sees_many_units(floor):
    """Django warns of each cache key that is over 250 characters."""
    Unit.objects.bulk_create(
        Unit(name=f"Ward {number}", timezone="UTC", version=100_000) for number in range(40)
    )

    assert floor.browser(floor.supervisor()).get("/me/").status_code == 200
