from playwright.sync_api import expect

from claims.messages.actions import send_message
from claims.messages.drafts import Draft
from claims.swaps.absences.call_offs import call_off
from tests.browser.hands import return_to_tab, tap
from tests.support.floor import FRI, TUE


def test_a_call_off_tops_a_board_that_was_left_open_and_the_nurse_sees_the_answer(
    staffed_floor, phone
):
    floor = staffed_floor
    floor.shift(floor.maria, TUE), floor.vacancy(FRI)
    grace, maria = phone(floor.grace, "/board/"), phone(floor.maria, "/mine/")
    grace.evaluate("lastTouched -= 60000")

    maria.get_by_role("link", name="Can't come in").click()
    tap(maria, "Send my call-off")
    expect(maria.locator("main")).to_contain_text("Waiting for the charge nurse")
    return_to_tab(grace)

    expect(grace.locator("#needs > article").first).to_contain_text("Maria Lopez can't come in")
    tap(grace, "Accept and send offers")
    expect(grace.locator("main")).to_contain_text("Maria Lopez is out.")
    return_to_tab(maria)
    expect(maria.locator("main h2")).to_have_text("You are off")


def test_neither_a_call_off_nor_a_message_moves_a_button_under_a_thumb(staffed_floor, phone):
    floor = staffed_floor
    floor.vacancy(FRI)
    grace, denise = phone(floor.grace, "/board/"), phone(floor.denise)
    grace.evaluate("lastTouched += 60000")
    buttons = [grace.get_by_text("Fill", exact=True), denise.get_by_role("button", name="Claim")]
    places = [button.bounding_box() for button in buttons]

    call_off(by=floor.maria, shift=floor.shift(floor.maria, TUE))
    send_message(by=floor.pat, draft=Draft(body="Snow tomorrow.", units=[floor.unit]))

    for page in grace, denise:
        return_to_tab(page)
        expect(page.locator("#pill")).to_have_text("1 new")
    assert [button.bounding_box() for button in buttons] == places
    tap(denise, "1 new"), tap(denise, "Got it")
    expect(denise.locator("main")).not_to_contain_text("Snow tomorrow.")


def test_a_message_is_previewed_in_place_so_that_back_works_after_sending(staffed_floor, phone):
    grace = phone(staffed_floor.grace, "/messages/")
    grace.get_by_label("Message", exact=True).fill("Snow tomorrow.")

    tap(grace, "Preview")
    expect(grace.locator("#reach")).to_have_text("Reaches 5 of 5")
    tap(grace, "Send message")

    expect(grace.locator("h1")).to_have_text("0 of 5 got it")
    grace.go_back()
    expect(grace.locator("h1")).to_have_text("Message staff")
