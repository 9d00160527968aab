import json
from datetime import timedelta
from functools import partial

import pytest
from playwright.sync_api import Error, expect

from claims.staff.access.links import issue_link
from notifications.database import database_now
from tests.browser.hands import hold_polls, tap
from tests.support.floor import SAT
from tests.support.installation import eventually

SAVED = "async () => (await caches.match('/mine/saved/', {ignoreVary: true}))?.text()"


def lose_signal(page):
    """Playwright's own offline switch does not reach a service worker's requests."""
    page.context.route("**", lambda route: route.abort("internetdisconnected"))


def answer_with(status, route, _request):
    route.fulfill(status=status, body="Broken", content_type="text/html")


def with_shifts_saved(phone, person):
    page = phone(person, service_workers="allow")
    eventually(lambda: page.evaluate(SAVED))
    return page


def test_with_no_signal_my_shifts_opens_read_only_and_says_how_old_it_is(floor, phone):
    floor.shift(floor.denise, SAT)
    floor.post(floor.maria)
    denise = with_shifts_saved(phone, floor.denise)
    tap(denise, "Claim Wed")
    eventually(lambda: "Wed Mar 3" in denise.evaluate(SAVED))

    lose_signal(denise)
    denise.clock.set_fixed_time(database_now() + timedelta(hours=3))
    for path in ["/mine/", "/"]:
        denise.goto(path)

        expect(denise.locator("main")).to_contain_text("was saved Mon Mar 1 9a, 3 hours ago")
        expect(denise.locator("article")).to_contain_text(["Wed Mar 3", "Sat Mar 6"])
        expect(denise.locator("article").first).to_have_css("border-radius", "16px")
        assert denise.locator("form").count() == 0


def test_the_copy_also_stands_in_while_the_proxy_says_that_the_site_is_down(floor, phone):
    denise = with_shifts_saved(phone, floor.denise)

    for status, says in [
        (502, "was saved Mon Mar 1"),
        (504, "was saved Mon Mar 1"),
        (500, "Broken"),
    ]:
        denise.context.route("**/mine/", partial(answer_with, status))
        denise.goto("/mine/")

        expect(denise.locator("body")).to_contain_text(says)


def test_signing_out_clears_it(floor, phone):
    denise = with_shifts_saved(phone, floor.denise)
    denise.goto("/me/", wait_until="networkidle")

    tap(denise, "Sign out")

    expect(denise.locator("h1")).to_contain_text("Sign in")
    assert denise.evaluate(SAVED) is None
    lose_signal(denise)
    with pytest.raises(Error, match="net::ERR"):
        denise.goto("/mine/")


def test_a_shared_computer_keeps_no_copy_not_even_the_last_persons(floor, phone):
    computer = with_shifts_saved(phone, floor.denise)
    link = issue_link(by=floor.pat, member=floor.member(floor.maria))
    computer.goto(link.removeprefix("http://testserver"))

    computer.get_by_label("This is a shared computer").check()
    computer.get_by_role("button").first.tap()

    expect(computer.locator("h1")).to_have_text("Open shifts")
    computer.wait_for_load_state("networkidle")
    assert computer.evaluate(SAVED) is None


def test_on_a_shared_computer_my_shifts_clears_itself_with_no_word_from_the_site(floor, phone):
    floor.shift(floor.maria, SAT)
    link = issue_link(by=floor.pat, member=floor.member(floor.maria))
    computer = phone(None, link.removeprefix("http://testserver"))
    computer.clock.install()
    computer.get_by_label("This is a shared computer").check()
    computer.get_by_role("button").first.tap()
    expect(computer.locator("h1")).to_have_text("Open shifts")
    hold_polls(computer)
    computer.goto("/mine/")

    computer.clock.fast_forward("19:00")
    expect(computer.locator("article")).to_contain_text("Sat Mar 6")

    floor.wait(minutes=21)
    computer.clock.fast_forward("02:00")
    expect(computer.get_by_text("You were signed out")).to_be_visible()
    computer.go_back()
    expect(computer.get_by_text("Sat Mar 6")).to_have_count(0)


def test_the_browser_finds_it_installable(floor, phone):
    page = with_shifts_saved(phone, floor.denise)
    devtools = page.context.new_cdp_session(page)

    manifest = devtools.send("Page.getAppManifest")

    assert manifest["errors"] == []
    assert manifest["manifest"]["display"] == "kStandalone"
    for icon in json.loads(manifest["data"])["icons"]:
        assert page.request.get(icon["src"]).headers["content-type"] == "image/png"


def test_with_no_signal_post_stays_on_its_page_with_its_note(floor, phone):
    floor.shift(floor.denise, SAT)
    denise = with_shifts_saved(phone, floor.denise)
    denise.goto("/mine/")
    denise.locator("summary").click()
    denise.get_by_label("Note for your coworkers").fill("Dentist")

    lose_signal(denise)
    denise.get_by_role("button", name="Post shift").click(no_wait_after=True)

    expect(denise.locator("#tap-lost")).to_be_visible()
    expect(denise.get_by_label("Note for your coworkers")).to_have_value("Dentist")
    denise.context.unroute("**")
    denise.evaluate("dispatchEvent(new Event('online'))")
    expect(denise.locator("#tap-lost")).to_be_hidden()


def test_the_copy_goes_on_ageing_while_it_is_open(floor, phone):
    denise = with_shifts_saved(phone, floor.denise)
    lose_signal(denise)
    denise.clock.install(time=database_now())
    denise.goto("/mine/")

    denise.clock.fast_forward("03:00:00")

    expect(denise.locator("main")).to_contain_text("3 hours ago")


def test_a_form_is_sent_when_the_browser_wrongly_says_that_it_is_offline(floor, phone):
    shift = floor.shift(floor.denise, SAT)
    denise = phone(floor.denise, "/terms/")
    denise.add_init_script("Object.defineProperty(navigator, 'onLine', { value: false })")
    denise.goto("/mine/")
    denise.locator("summary").click()

    denise.get_by_role("button", name="Post shift").click()

    expect(denise.get_by_role("button", name="Withdraw")).to_be_visible()
    assert shift.postings.get().status == "open"


def on_a_shared_computer(floor, phone, person):
    link = issue_link(by=floor.pat, member=floor.member(person))
    computer = phone(None, link.removeprefix("http://testserver"))
    computer.get_by_label("This is a shared computer").check()
    tap(computer, "Sign in")
    expect(computer.locator("h1")).to_have_text("Open shifts")
    return computer


@pytest.mark.parametrize("path", ["/terms/", "/mine/saved/"])
def test_no_tab_of_a_shared_computer_keeps_the_last_persons_name(floor, phone, path):
    computer = on_a_shared_computer(floor, phone, floor.maria)
    other_tab = computer.context.new_page()
    other_tab.goto(path)
    expect(other_tab.locator("body")).to_contain_text("Maria Lopez")

    tap(computer, "Sign out")

    expect(other_tab.locator("h1")).to_contain_text("Sign in")


def test_the_account_bar_does_not_cover_the_schedules_dates(floor, phone):
    for number in range(20):
        floor.shift(floor.hire(f"Nurse {number}"))
    computer = on_a_shared_computer(floor, phone, floor.maria)
    computer.goto(floor.url("schedule/"))

    computer.evaluate("scrollTo(0, 600)")

    bar = computer.locator(".account-bar").bounding_box()
    dates = computer.locator("#grid thead th").first.bounding_box()
    assert dates["y"] == pytest.approx(bar["height"], abs=1)


def test_signing_out_clears_the_other_tabs(floor, phone):
    computer = phone(floor.maria, "/me/")
    other_tab = computer.context.new_page()
    other_tab.goto("/mine/pattern/")  # it does not refresh by itself

    tap(computer, "Sign out")

    expect(other_tab.locator("h1")).to_contain_text("Sign in")


def test_the_copy_follows_a_refresh_of_the_open_page(floor, phone):
    posting = floor.post(floor.maria)
    denise = phone(floor.denise, "/mine/", service_workers="allow")
    assert "No upcoming shifts" in eventually(lambda: denise.evaluate(SAVED))

    floor.claim(floor.denise, posting)  # as if by text

    expect(denise.locator("#next")).to_contain_text("Wed Mar 3")
    eventually(lambda: "No upcoming shifts" not in denise.evaluate(SAVED))
