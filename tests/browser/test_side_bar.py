"""On a desktop, a side bar lists the pages that she may open, under the unit that she is in."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from claims.staff.models import Access
from tests.browser.test_access_for_all import VIOLATIONS

DESKTOP = {"viewport": {"width": 1366, "height": 800}, "is_mobile": False}


def listed(page):
    return [line.strip() for line in page.locator(".tabs > :visible").all_inner_texts()]


def test_each_page_in_it_opens_and_is_marked_and_axe_finds_nothing(floor, phone):
    floor.choose(floor.pat, house_access=Access.SCHEDULER)
    page = phone(floor.pat, "/me/", **DESKTOP)
    page.add_init_script(Axe().axe_script)
    titles = page.locator(".tabs .side").all_inner_texts()

    for title in titles:
        page.locator(".tabs").get_by_text(title, exact=True).click()
        expect(page.locator("h1")).to_have_text(title)
        expect(page.locator(".side[aria-current]")).to_have_text(title)
        assert page.evaluate(VIOLATIONS, {}) == []

    assert len(titles) == 15


def test_it_names_the_unit_of_each_page_and_a_phone_keeps_its_few_tabs(floor, phone):
    floor.also_works_on(floor.other_unit, floor.grace)
    elsewhere = f"/units/{floor.other_unit.pk}/schedule/"
    marias = phone(floor.maria, **DESKTOP)

    assert listed(marias) == ["Open", "My shifts", "4 West", "Schedule", "Me"]
    assert listed(phone(floor.grace, elsewhere, **DESKTOP))[2:7] == [
        *["5 East", "Schedule"],
        *["4 West", "Board", "To enter"],
    ]
    assert listed(phone(floor.pat)) == ["Open", "My shifts", "Schedule", "Board", "Me"]


def test_the_first_tab_press_offers_a_way_past_it(floor, phone):
    page = phone(floor.grace, "/board/", **DESKTOP)

    for key in ["Tab", "Enter", "Tab"]:
        page.keyboard.press(key)

    expect(page.locator(":focus")).to_have_text("Vacancy")
