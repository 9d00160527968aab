"""Making a schedule, in a real browser."""

from playwright.sync_api import expect

from tests.browser.hands import return_to_tab
from tests.support import signups
from tests.support.floor import FRI, SAT, WED

DESKTOP = {"viewport": {"width": 1440, "height": 900}, "is_mobile": False, "has_touch": False}


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def cell(page, person, day):
    return page.locator(f'[name=cell][value^="{person.pk}.{day}."]')


def test_the_grid_is_edited_in_place_by_keyboard_and_mouse(floor, phone):
    floor.shift(floor.denise, WED)
    maria = phone(floor.maria, "/schedule/")
    pat = phone(floor.pat, f"/schedule/?at={floor.denise.pk}.{WED}", **DESKTOP)
    expect(cell(pat, floor.denise, WED)).to_be_focused()
    assert pat.locator("#grid").evaluate("(grid) => grid.scrollWidth <= grid.clientWidth")
    pat.evaluate("window.neverReloaded = true")

    press(pat, "Delete", "ArrowRight", "d", "ArrowLeft", "n", "n", "Control+z")
    expect(pat.locator("#said")).to_contain_text("Undone: Added Denise Carter's Fri Mar 5 7p")
    expect(cell(pat, floor.denise, FRI).locator("ins")).to_have_count(0)
    expect(pat.locator("[data-pending]")).to_have_count(0)
    expect(cell(pat, floor.denise, SAT)).to_be_focused()
    cell(pat, floor.linh, SAT).click()
    expect(cell(pat, floor.linh, SAT).locator("ins")).to_be_visible()
    cell(pat, floor.linh, SAT).drag_to(cell(pat, floor.maria, FRI))
    expect(cell(pat, floor.maria, FRI).locator("ins")).to_be_visible()
    assert pat.evaluate("window.neverReloaded")

    press(pat, "Enter")
    expect(pat.get_by_text("Change the person, date, times or kind")).to_be_focused()
    press(pat, "Escape")
    expect(cell(pat, floor.maria, FRI)).to_be_focused()
    press(pat, "Tab")
    expect(pat.get_by_role("link", name="Upload a schedule")).to_be_focused()
    pat.get_by_role("link", name="Review").click()
    pat.get_by_role("button", name="Publish").click()

    expect(maria.locator("#grid").get_by_text("7p–7a")).to_be_visible()
    assert floor.roster() == [
        "Denise Carter: Thu Mar 4 7p – Fri 7a",
        "Maria Lopez: Fri Mar 5 7a – 7p",
    ]


def test_a_nurse_picks_repeats_and_loses_the_last_spot_without_a_page_load(floor, phone):
    period = signups.Period(floor, days=1)
    maria = phone(floor.maria)
    maria.get_by_role("link", name="Sign up for").click()
    day = maria.locator(f"#day-{signups.MON}")
    maria.evaluate("window.neverReloaded = true")
    place = day.bounding_box()

    day.get_by_role("button").tap()
    maria.get_by_role("button", name="Repeat this week").tap()
    expect(maria.locator("#standing")).to_contain_text("2 shifts")
    maria.route("**/signups/**", lambda poll: poll.abort())  # The next tap is on a stale page.
    period.pick(floor.denise, signups.TUE)
    maria.locator(f"#day-{signups.TUE}").get_by_role("button").tap()

    expect(maria.locator("#answer")).to_contain_text("Someone else got the last spot")
    expect(maria.locator(f"#day-{signups.TUE}")).to_contain_text("Full")
    assert (day.bounding_box(), maria.evaluate("window.neverReloaded")) == (place, True)


def test_an_open_page_stops_saying_that_there_are_no_shifts(floor, phone):
    maria = phone(floor.maria, "/schedule/")
    expect(maria.get_by_text("No shifts in these weeks")).to_be_visible()

    floor.publish("Name,2027-03-03,2027-03-04\nMaria Lopez,7a-7p,")
    return_to_tab(maria)

    expect(maria.get_by_text("No shifts in these weeks")).to_be_hidden()


def test_a_scheduler_corrects_a_sheet_by_tapping_it(floor, phone):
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
