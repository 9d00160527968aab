from datetime import date, timedelta

from playwright.sync_api import expect

from notifications.database import database_now
from tests.browser.hands import return_to_tab, tap
from tests.browser.test_access_for_all import NARROW, press
from tests.browser.test_offline import SAVED, lose_signal, with_shifts_saved
from tests.support.floor import NIGHT, SAT, THU
from tests.support.installation import eventually

SHIFT_THE_PAGE = "(pixels) => (document.querySelector('main').style.translate = `0 ${pixels}px`)"


def day_of(page, name):
    return page.get_by_role("link", name=name)


def choice(page, name):
    return page.get_by_role("button", name=name, exact=True).first


def test_from_the_calendar_availability_takes_two_taps_posting_two_and_then_claiming_one(
    floor, phone
):
    shift = floor.shift(floor.maria)
    denise = phone(floor.denise, "/mine/", viewport=NARROW)
    assert day_of(denise, "Wednesday Mar 3 ").first.bounding_box()["width"] >= 42

    day_of(denise, "Wednesday Mar 3").first.tap()
    choice(denise, "Available").tap()
    expect(choice(denise, "Available")).to_have_attribute("aria-pressed", "true")

    maria = phone(floor.maria, "/mine/", viewport=NARROW)
    day_of(maria, "Wednesday Mar 3 7a").tap()
    tap(maria, "Post shift")
    expect(maria.locator("#whose")).to_have_text("Your shift")

    return_to_tab(denise)
    tap(denise, "Claim Wed")
    expect(denise.locator("#own")).to_contain_text("Picked up from Maria Lopez")
    assert floor.holder(shift) == floor.denise


def test_availability_by_keyboard_alone(floor, phone):
    denise = phone(floor.denise, "/mine/")

    press(denise, "Thursday Mar 4")
    expect(denise.locator("h1")).to_have_text("Thu Mar 4")
    press(denise, "Unavailable")

    expect(denise.get_by_role("status").first).to_contain_text("Marked unavailable.")


def test_with_no_signal_any_page_leads_to_the_copy_and_a_tap_says_that_it_may_be_lost(floor, phone):
    floor.shift(floor.denise, SAT)
    floor.unit.leave.create(person=floor.denise, day=THU)
    denise = with_shifts_saved(phone, floor.denise)
    denise.goto("/days/2027-03-09/")
    choice(denise, "Unavailable").tap()
    expect(denise.locator("main")).to_contain_text("Marked")
    eventually(lambda: "unavail." in denise.evaluate(SAVED))
    floor.shift(floor.denise, date(2027, 3, 9), NIGHT)
    floor.wish(floor.denise, date(2027, 3, 10), "extra")  # so that the open page refreshes
    return_to_tab(denise)
    eventually(lambda: "Tue 7p – Wed 7a" in denise.evaluate(SAVED))

    lose_signal(denise)
    denise.get_by_role("button", name="Clear").click(no_wait_after=True)
    expect(denise.locator("#tap-lost")).to_be_visible()

    for path in ["/mine/?from=2027-04-01", "/days/2027-03-06/", "/shifts/1/", "/me/", "/schedule/"]:
        denise.goto(path)
        for said in ["Mar 4 time off", "Mar 6 7a", "12 h", "unavail."]:
            expect(denise.locator(".calendar").first).to_contain_text(said)


def test_the_second_half_of_a_double_tap_presses_nothing_on_the_next_page(floor, phone):
    denise = phone(floor.denise, "/days/2027-03-09/", taps_fast=False)
    denise.clock.set_fixed_time(database_now())  # so that no pause comes between the two
    spot = choice(denise, "Unavailable").bounding_box()
    x, y = spot["x"] + 20, spot["y"] + 20

    with denise.expect_navigation():
        denise.touchscreen.tap(x, y)
    moved = choice(denise, "Unavailable").bounding_box()
    denise.evaluate(SHIFT_THE_PAGE, spot["y"] - moved["y"])
    assert denise.evaluate(f"document.elementFromPoint({x}, {y}).textContent") == "Unavailable"
    denise.touchscreen.tap(x, y)

    denise.clock.set_fixed_time(database_now() + timedelta(seconds=1))
    choice(denise, "Unavailable").tap()
    expect(denise.locator("main")).to_contain_text("Availability cleared.")


def test_a_day_in_the_calendar_shows_every_shift_and_claim_in_full(floor, phone):
    floor.rules(review_all=True, least_rest_hours=0)
    floor.post(floor.denise, THU, "07:00-11:00"), floor.shift(floor.denise, THU, "11:00-13:00")
    floor.claim(floor.denise, floor.post(floor.maria, THU, "19:00-23:00"))
    floor.wish(floor.denise, THU, "cannot", "days")

    day = day_of(phone(floor.denise, "/mine/", viewport=NARROW), "Thursday Mar 4")

    for words in ["posted", "11a", "pending", "unavail."]:
        expect(day).to_contain_text(words)
    assert day.evaluate("(day) => day.scrollHeight <= day.clientHeight")


def test_weekly_availability_and_overnight_texts_are_saved_together(floor, phone):
    denise = phone(floor.denise, "/mine/pattern/")
    available, unavailable = (
        denise.get_by_role("group", name=f"{word} for day shifts", exact=True).get_by_label(
            "Monday"
        )
        for word in ("Available", "Unavailable")
    )

    available.check(), unavailable.check()
    denise.get_by_label("Text me overnight").check()
    tap(denise, "Save")

    expect(denise.get_by_text("Saved.")).to_be_visible()
    assert (available.is_checked(), unavailable.is_checked()) == (False, True)
    expect(denise.get_by_label("Text me overnight")).to_be_checked()
