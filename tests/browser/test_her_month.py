from datetime import timedelta

from playwright.sync_api import expect

from notifications.database import database_now
from tests.browser.hands import return_to_tab, tap
from tests.browser.test_access_for_all import NARROW, press
from tests.browser.test_offline import SAVED, lose_signal, with_her_shifts_saved
from tests.support.floor import SAT, THU
from tests.support.installation import eventually


def day_of(page, name):
    return page.get_by_role("link", name=name)


def test_from_the_month_a_wish_takes_two_taps_posting_two_and_then_claiming_one(floor, phone):
    shift = floor.shift(floor.maria)
    denise = phone(floor.denise, "/mine/", viewport=NARROW)
    assert day_of(denise, "Wednesday March 3 ").first.bounding_box()["width"] >= 42

    day_of(denise, "Wednesday March 3").first.tap()
    tap(denise, "I want extra: Days")
    expect(denise.locator("[aria-current=true]")).to_contain_text("Days")

    maria = phone(floor.maria, "/mine/", viewport=NARROW)
    day_of(maria, "Wednesday March 3 7a").tap()
    tap(maria, "Post shift")
    expect(maria.locator("#whose")).to_have_text("It is still your shift")

    return_to_tab(denise)
    tap(denise, "Claim")
    expect(denise.locator("#own")).to_contain_text("Picked up from Maria Lopez")
    assert floor.holder(shift) == floor.denise


def test_a_wish_by_keyboard_alone(floor, phone):
    denise = phone(floor.denise, "/mine/")

    press(denise, "Thursday March 4")
    expect(denise.locator("h1")).to_have_text("Thu Mar 4")
    press(denise, "I cannot: Nights")

    expect(denise.get_by_role("status").first).to_contain_text("you cannot work (the night)")


def test_with_no_signal_her_month_opens_and_a_wish_says_that_it_may_be_lost(floor, phone):
    floor.shift(floor.denise, SAT)
    floor.unit.leave.create(person=floor.denise, day=THU)
    denise = with_her_shifts_saved(phone, floor.denise)
    denise.goto("/days/2027-03-09/")
    tap(denise, "I cannot: Both")
    expect(denise.locator("main")).to_contain_text("Marked")
    eventually(lambda: "can’t" in denise.evaluate(SAVED))

    lose_signal(denise)
    denise.get_by_role("button", name="Clear").click(no_wait_after=True)
    expect(denise.locator("#tap-lost")).to_be_visible()

    for path in ["/mine/?month=2027-04", "/days/2027-03-06/"]:
        denise.goto(path)
        for said in ["March 4 leave", "March 6 7a", "12 h", "March 9 can’t"]:
            expect(denise.locator(".calendar").first).to_contain_text(said)
        expect(denise.locator("summary")).to_have_text("April 2027")


def test_the_second_half_of_a_double_tap_presses_nothing_on_the_next_page(floor, phone):
    denise = phone(floor.denise, "/days/2027-03-09/", taps_fast=False)
    denise.clock.set_fixed_time(database_now())  # so that no pause comes between the two
    spot = denise.get_by_role("button", name="I cannot: Both").bounding_box()
    x, y = spot["x"] + 20, spot["y"] + 20

    with denise.expect_navigation():
        denise.touchscreen.tap(x, y)
    under_her_thumb = f"document.elementFromPoint({x}, {y}).textContent"
    assert denise.evaluate(under_her_thumb) == "I want extra: Both"
    denise.touchscreen.tap(x, y)

    denise.clock.set_fixed_time(database_now() + timedelta(seconds=1))
    tap(denise, "I cannot: Both")
    expect(denise.locator("main")).to_contain_text("marked already")
