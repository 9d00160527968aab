from django.conf import settings
from playwright.sync_api import expect

from claims.staff.access.links import issue_link
from claims.staff.people import change_phone
from claims.staff.units import change_unit
from claims.swaps.too_late import TAKEN
from notifications.queue.presence import check_in
from tests.browser.hands import hold_polls, return_to_tab, tap
from tests.support.floor import FRI, MON, SAT, TUE, WED


def test_a_refresh_moves_no_button_under_a_thumb(floor, phone):
    taken, _ = floor.post(floor.maria, WED, note="Dentist"), floor.post(floor.maria, FRI)
    denise = phone(floor.denise)
    friday = denise.get_by_role("button", name="Claim Fri")
    place = friday.bounding_box()

    floor.claim(floor.linh, taken)
    floor.post(floor.grace, TUE), floor.post(floor.grace, SAT)

    expect(denise.locator(f"#posting-{taken.number}")).to_contain_text("Taken")
    expect(denise.locator("#pill")).to_have_text("2 new")
    assert friday.bounding_box() == place

    tap(denise, "2 new")
    expect(denise.get_by_role("button", name="Claim")).to_have_count(3)


def test_the_first_posting_appears_by_itself_and_can_be_claimed(floor, phone):
    denise = phone(floor.denise)
    posting = floor.post(floor.maria)
    return_to_tab(denise)

    tap(denise, "Claim Wed")

    expect(denise.locator("article")).to_contain_text("It's yours")
    assert floor.holder(posting) == floor.denise


def test_the_board_follows_the_floor_and_keeps_what_is_being_typed(floor, phone):
    floor.rules(review_all=True)
    floor.claim(floor.denise, floor.post(floor.maria, WED))
    floor.shift(floor.denise, TUE, "19:00-07:00")
    grace = phone(floor.grace, "/board/")
    grace.get_by_label("Reason to override").fill("Snow")

    floor.vacancy(FRI)
    return_to_tab(grace)

    expect(grace.locator("#needs")).to_contain_text("Open RN shift")
    expect(grace.get_by_label("Reason to override")).to_have_value("Snow")


def test_a_hidden_tab_does_not_poll(floor, phone):
    denise = phone(floor.denise)
    denise.clock.install()
    denise.reload()
    denise.evaluate("""
        Object.defineProperty(document, "hidden", { value: true, configurable: true });
        window.polls = 0;
        document.addEventListener("poll", () => polls++);
    """)

    denise.clock.run_for(60_000)
    assert denise.evaluate("polls") == 0

    denise.evaluate("delete document.hidden")
    return_to_tab(denise)


def test_with_no_connection_a_tap_shows_no_success_and_tapping_again_works(floor, phone):
    floor.post(floor.maria)
    denise = phone(floor.denise)

    denise.context.set_offline(True)
    tap(denise, "Claim Wed")

    expect(denise.get_by_text("That may not have gone through")).to_be_visible()
    expect(denise.get_by_text("This page was last updated at")).to_be_visible()
    expect(denise.locator("article")).not_to_contain_text("yours")

    denise.context.set_offline(False)
    tap(denise, "Claim Wed")
    expect(denise.locator("article")).to_contain_text("It's yours")
    expect(denise.get_by_text("That may not have gone through")).to_be_hidden()


def test_a_busy_site_says_so_and_tapping_again_works(floor, phone):
    floor.post(floor.maria)
    denise = phone(floor.denise)
    put_off = {"status": 204, "headers": {"Retry-After": "1"}}
    denise.route(lambda url: "seen=" in url, lambda route: route.fulfill(**put_off))
    denise.route("**/claim/", lambda route: route.fulfill(status=503, headers={"X-Busy": "true"}))

    tap(denise, "Claim Wed")
    expect(denise.locator("#tap-busy")).to_be_visible()
    expect(denise.locator("#tap-lost")).to_be_hidden()
    for _ in range(3):
        return_to_tab(denise)
    expect(denise.locator("#offline")).to_contain_text("ShiftSwap is busy", use_inner_text=True)
    expect(denise.locator("#offline")).to_be_visible()

    denise.unroute_all()
    tap(denise, "Claim Wed")
    expect(denise.locator("article")).to_contain_text("It's yours")
    expect(denise.locator("#tap-busy")).to_be_hidden()
    expect(denise.locator("#offline")).to_be_hidden()


def test_a_board_whose_session_has_ended_says_so(floor, phone):
    grace = phone(floor.grace, "/board/")

    change_phone(by=floor.pat, member=floor.member(floor.grace), phone="+12025550190")
    return_to_tab(grace)

    expect(grace.get_by_text("You have been signed out")).to_be_visible()


def test_a_page_reports_lost_access_and_not_a_sign_out(floor, phone):
    sam = floor.supervisor()
    house = phone(sam, "/house/")

    floor.choose(sam, house_access=0)
    return_to_tab(house)

    expect(house.get_by_text("You no longer have access to this page")).to_be_visible()
    expect(house.get_by_text("You have been signed out")).to_be_hidden()


def test_a_double_tap_cannot_land_on_undo(floor, phone):
    floor.post(floor.maria)
    denise = phone(floor.denise)
    hold_polls(denise)
    claim = denise.get_by_role("button", name="Claim").bounding_box()

    tap(denise, "Claim Wed")

    undo = denise.get_by_role("button", name="Undo").bounding_box()
    assert undo["x"] + undo["width"] < claim["x"]


def test_my_shifts_left_open_follows_a_claim_and_keeps_what_is_being_typed(floor, phone):
    posting = floor.post(floor.maria)
    floor.shift(floor.maria, SAT)
    maria = phone(floor.maria, "/mine/")
    maria.locator("summary").click()
    maria.get_by_label("Note for your coworkers").fill("Dentist")

    floor.claim(floor.denise, posting)
    maria.evaluate("poll()")

    expect(maria.locator("main")).to_contain_text("Denise Carter works it")
    expect(maria.locator("main")).not_to_contain_text("Still yours")
    expect(maria.get_by_label("Note for your coworkers")).to_be_focused()
    expect(maria.get_by_label("Note for your coworkers")).to_have_value("Dentist")


def test_a_half_typed_sick_call_closes_if_the_shift_changes_hands(floor, phone):
    posting = floor.post(floor.maria)
    grace = phone(floor.grace, f"/shifts/{posting.shift_id}/")
    grace.get_by_text("Record a sick call", exact=True).click()
    grace.get_by_label("Reason (optional)").fill("Flu")

    floor.claim(floor.denise, posting)
    grace.evaluate("poll()")

    expect(grace.locator("main")).to_contain_text("This just changed")
    expect(grace.get_by_label("Reason (optional)")).to_be_hidden()
    expect(grace.get_by_label("Reason (optional)")).to_have_value("")


def test_undo_stays_on_offer_until_the_shift_changes_hands(floor, phone):
    grace = phone(floor.grace, f"/shifts/{floor.shift(floor.maria).pk}/")
    grace.get_by_text("Record a sick call", exact=True).click()
    grace.get_by_role("button", name="Open the shift").click()
    expect(grace.locator(".undoable")).to_be_visible()

    floor.hire("Nadia New")
    grace.evaluate("poll()")
    expect(grace.locator("main")).to_contain_text("Nadia New")
    expect(grace.locator(".undoable")).to_be_visible()

    floor.claim(floor.denise, floor.unit.postings.get())
    grace.evaluate("poll()")
    expect(grace.locator(".undoable")).to_have_count(0)


def test_a_flag_shows_while_the_form_is_filled_in_and_to_enter_follows_the_floor(floor, phone):
    shift = floor.shift(floor.maria)
    to_enter = phone(floor.pat, floor.url("to-enter/"))
    grace = phone(floor.grace, f"/shifts/{shift.pk}/retime/")

    grace.get_by_label("Ends").fill("23:00")
    expect(grace.get_by_text("16 h straight")).to_be_visible()
    grace.get_by_label("Reason").fill("Agreed.")
    grace.get_by_role("button", name="Save").click()

    expect(to_enter.get_by_text("Wed Mar 3 7a – 11p", exact=True)).to_be_visible(timeout=30_000)


def test_on_a_shared_computer_the_page_clears_when_the_session_ends(floor, phone):
    page = phone(
        None,
        issue_link(by=floor.pat, member=floor.member(floor.maria)).removeprefix(
            settings.PUBLIC_URL
        ),
    )
    page.clock.install()
    page.get_by_label("shared computer").check()
    page.get_by_role("button", name="Sign in").click()
    page.goto("/me/")  # which does not poll

    floor.set_clock(floor.at(MON, "09:21"))
    page.clock.fast_forward("21:00")

    expect(page.get_by_text("You were signed out")).to_be_visible()
    expect(page.get_by_label("shared computer")).to_be_checked()


def test_cards_left_open_follow_the_units_clock_and_the_board_its_name(floor, phone):
    floor.vacancy()
    denise, grace = phone(floor.denise), phone(floor.grace, "/board/")

    change_unit(by=floor.pat, unit=floor.unit, settings={"name": "Four West", "clock_24h": True})

    expect(denise.locator("article")).to_contain_text("07:00 – 19:00")
    expect(grace.locator("article")).to_contain_text("07:00 – 19:00")
    expect(grace.locator("h1")).to_have_text("Four West")
    expect(grace).to_have_title("Four West board · ShiftSwap")


def test_a_request_left_open_follows_the_takers_week_and_keeps_a_half_typed_reason(floor, phone):
    floor.rules(review_all=True)
    floor.claim(floor.denise, floor.post(floor.maria, WED))
    grace = phone(floor.grace, "/board/")
    tap(grace, "Add a reason for denying")
    grace.get_by_label("will see this").fill("Too many")
    before = grace.get_by_text("Their week").inner_text()

    floor.post(floor.denise, SAT)

    expect(grace.get_by_text("Their week")).not_to_have_text(before)
    expect(grace.get_by_label("will see this")).to_have_value("Too many")
    expect(grace.get_by_label("will see this")).to_be_focused()


def test_the_loser_of_a_race_keeps_their_answer_through_later_refreshes(floor, phone):
    posting = floor.post(floor.maria, WED)
    denise = phone(floor.denise)
    hold_polls(denise)
    floor.claim(floor.linh, posting)
    tap(denise, "Claim Wed")
    expect(denise.locator("article")).to_contain_text(TAKEN)
    denise.unroute_all()

    for count, day in enumerate([FRI, SAT], 1):
        floor.post(floor.maria, day)
        expect(denise.locator("#pill")).to_have_text(f"{count} new")

    expect(denise.locator("article")).to_contain_text(TAKEN)


def test_a_refresh_of_my_shifts_leaves_the_keyboard_where_it_was(floor, phone):
    posting = floor.post(floor.maria, WED)
    floor.shift(floor.maria, FRI), floor.shift(floor.maria, SAT)
    maria = phone(floor.maria, "/mine/")
    maria.locator("summary").last.focus()

    floor.claim(floor.denise, posting)

    expect(maria.locator("main")).to_contain_text("Denise Carter works it")
    expect(maria.locator("summary:focus")).to_contain_text("Post Sat")


def test_trouble_with_texts_appears_on_an_open_board_and_moves_no_button(floor, phone):
    floor.rules(review_all=True)
    floor.claim(floor.denise, floor.post(floor.maria, WED))
    floor.work(), check_in()
    grace = phone(floor.grace, "/board/")
    expect(grace.locator("#flow")).to_have_text("")
    place = grace.get_by_role("button", name="Approve").bounding_box()

    floor.set_clock(floor.at(MON, "09:10"))  # The worker has not been heard from since.
    return_to_tab(grace)

    expect(grace.locator("#flow")).to_contain_text("Texts are stuck.")
    assert grace.get_by_role("button", name="Approve").bounding_box() == place
