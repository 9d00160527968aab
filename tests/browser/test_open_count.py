"""The number on the Open tab is right on pages that do not come with it."""

from playwright.sync_api import expect

from tests.support.floor import FRI


def requests_for_the_count(page):
    asked = []
    page.on("request", lambda request: "/open-count/" in request.url and asked.append(request))
    return asked


def test_the_count_is_carried_from_page_to_page_without_asking_again(phone, committed_floor):
    floor = committed_floor
    floor.post(floor.maria)
    page = phone(floor.grace)
    asked = requests_for_the_count(page)

    for path in ["/board/", "/me/"]:
        page.goto(path)
        assert page.locator("#open-count").inner_text() == "1"

    assert asked == []


def test_a_page_that_is_opened_first_asks_for_the_count_and_follows_it(phone, committed_floor):
    floor = committed_floor
    postings = [floor.post(floor.maria), floor.post(floor.maria, FRI)]
    page = phone(floor.grace, "/board/")
    expect(page.locator("#open-count")).to_have_text("2")

    for posting, left in zip(postings, ["1", ""], strict=True):
        floor.claim(floor.denise, posting)
        page.evaluate("poll()")
        expect(page.locator("#open-count")).to_have_text(left)


def test_the_next_person_at_a_computer_does_not_see_the_last_ones_count(phone, committed_floor):
    floor = committed_floor
    floor.post(floor.maria)
    page = phone(floor.denise)
    session = floor.browser(floor.keisha).cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": page.url}])
    page.route("**/open-count/", lambda route: route.abort())

    page.goto("/me/")

    assert page.locator("#open-count").inner_text() == ""
