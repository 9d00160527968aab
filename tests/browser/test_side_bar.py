"""On a desktop, a side bar lists the pages that someone may open, under their unit."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from claims.staff.access.hospital_wide import grant
from claims.staff.changes import OPERATOR
from claims.staff.models import Access
from claims.staff.units import change_unit
from tests.browser.hands import tap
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

    assert titles == ["To enter", "History", "Staff", "Message staff", "Settings"]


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


def test_it_has_history_and_the_report_for_someone_who_only_views(floor, phone):
    grant(by=OPERATOR, person=floor.maria, level="view")

    assert listed(phone(floor.maria, **DESKTOP))[3:6] == ["Schedule", "History", "Report"]


def test_the_first_tab_press_offers_a_way_past_it(floor, phone):
    page = phone(floor.grace, "/board/", **DESKTOP)

    for key in ["Tab", "Enter", "Tab"]:
        page.keyboard.press(key)

    expect(page.locator(":focus")).to_have_text("Post shift")


def test_left_open_it_follows_the_viewers_access_and_the_units_name(floor, phone):
    sam = floor.supervisor(level="view")
    page = phone(sam, **DESKTOP)
    page.get_by_role("link", name="My shifts").first.focus()
    assert "House" in listed(page)

    grant(by=OPERATOR, person=sam, level="none")
    change_unit(by=OPERATOR, unit=floor.other_unit, settings={"name": "Five East"})

    expect(page.locator("#fresh")).to_contain_text("Five East · updated")
    assert listed(page) == ["Open", "My shifts", "Five East", "Schedule", "Me"]
    expect(page.locator(":focus")).to_have_text("My shifts")


def test_after_a_form_the_focus_is_on_its_result_and_so_past_the_side_bar(floor, phone):
    floor.rules(review_all=True)
    floor.claim(floor.denise, floor.post(floor.maria))
    page = phone(floor.grace, "/board/", **DESKTOP)

    page.get_by_role("button", name="Approve").press("Enter")

    expect(page.locator(".notice:focus")).to_contain_text("Approved.")
    expect(page.locator(":focus")).to_have_css("outline-style", "solid")


def test_so_it_is_after_the_skip_link_and_a_form_that_is_sent_to_its_own_page(floor, phone):
    page = phone(floor.maria, "/mine/pattern/#main", **DESKTOP)

    page.get_by_role("button", name="Save").press("Enter")

    expect(page.locator(".notice:focus")).to_have_text("Saved.")


def test_a_thumb_gets_no_ring_around_the_result(floor, phone):
    page = phone(floor.maria, "/mine/pattern/", taps_fast=False)

    tap(page, "Save")

    expect(page.locator(".notice:focus")).to_have_css("outline-style", "none")
