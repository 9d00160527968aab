"""The scheduler's two tools, in a real browser."""

from playwright.sync_api import expect

from tests.browser.hands import return_to_tab
from tests.support.floor import THU, WED

DESKTOP = {"viewport": {"width": 1280, "height": 800}, "is_mobile": False, "has_touch": False}


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_she_edits_the_grid_by_keyboard_and_an_open_page_shows_it_once_published(floor, phone):
    floor.shift(floor.denise, WED)
    maria = phone(floor.maria, "/schedule/")
    pat = phone(floor.pat, f"/schedule/?at={floor.denise.pk}.{WED}", **DESKTOP)
    expect(pat.get_by_role("button", name="7a–7p")).to_be_focused()

    press(pat, "ArrowRight", "Enter")
    expect(pat.get_by_role("button", name="Day 7a–7p")).to_be_focused()
    press(pat, "Tab", "Enter")
    expect(pat.get_by_text("1 change in your draft")).to_be_visible()
    expect(pat.get_by_role("button", name="7p–7a")).to_be_focused()
    press(pat, "ArrowLeft", "Enter")
    expect(pat.get_by_text("Change the person, date, times or kind")).to_be_focused()
    press(pat, "Shift+Tab", "Enter")
    expect(pat.get_by_text("2 changes in your draft")).to_be_visible()
    expect(pat.get_by_role("button", name="7a–7p")).to_be_focused()
    press(pat, "Tab")
    expect(pat.get_by_role("link", name="Upload a schedule")).to_be_focused()
    pat.get_by_role("link", name="Review").click()
    pat.get_by_role("button", name="Publish").click()

    expect(maria.get_by_text("7p–7a")).to_be_visible()
    assert floor.roster() == [f"Denise Carter: Thu Mar {THU.day} 7p – Fri 7a"]


def test_an_open_page_stops_saying_that_there_are_no_shifts(floor, phone):
    maria = phone(floor.maria, "/schedule/")
    expect(maria.get_by_text("No shifts in these weeks")).to_be_visible()

    floor.publish("Name,2027-03-03,2027-03-04\nMaria Lopez,7a-7p,")
    return_to_tab(maria)

    expect(maria.get_by_text("No shifts in these weeks")).to_be_hidden()


def test_she_corrects_her_sheet_by_tapping_it(floor, phone):
    pat = phone(floor.pat, floor.url("roster/upload/"))
    pat.get_by_label("Or paste").fill("Wer,ma,di,wo\nMaria Lopez,,,7a-7p\nVerlof,x,,")
    pat.get_by_role("button", name="Preview").click()

    pat.get_by_role("link", name="di", exact=True).click()
    pat.get_by_role("button", name="Dates", exact=True).click()
    pat.get_by_role("link", name="Verlof").click()
    pat.get_by_role("form", name="Row 3 is").get_by_text("Ignored").click()
    pat.get_by_label("date of the first day").fill("2027-03-01")
    pat.get_by_role("button", name="Save answers and continue").click()
    pat.get_by_role("button", name="Publish").click()

    expect(pat.get_by_text("Published.")).to_be_visible()
    assert floor.roster() == ["Maria Lopez: Wed Mar 3 7a – 7p"]


def test_saving_one_section_of_settings_keeps_what_is_typed_in_another(floor, phone):
    pat = phone(floor.pat, floor.url("rules/"), **DESKTOP)
    pat.locator("#unit summary").first.click()
    pat.locator("#unit [name=name]").fill("4 North")
    pat.locator("[name=daily_overtime_after_hours]").fill("12")

    pat.get_by_role("button", name="Save swap rules").click()

    expect(pat.locator("#rules")).to_contain_text("Saved.")
    expect(pat.locator("#unit [name=name]")).to_have_value("4 North")
    floor.unit.refresh_from_db()
    assert (floor.unit.name, floor.unit.rules) == ("4 West", {"daily_overtime_after_hours": 12})
