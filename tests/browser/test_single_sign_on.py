import re

from playwright.sync_api import expect

from tests.support.hospital import give_id


def test_two_nurses_in_turn_sign_in_at_one_computer(
    committed_floor, phone, provider, live_server, settings
):
    floor, settings.PUBLIC_URL = committed_floor, live_server.url
    give_id(floor.maria, "e100")
    give_id(floor.denise, "e200")
    page = phone(None, "/signin/")
    page.route(re.compile("^https:"), lambda route: route.abort())  # the stand-in's stylesheet

    for subject, name in [("e100", "Maria Lopez"), ("e200", "Denise Carter")]:
        page.get_by_role("link", name="On a shared computer").click()
        page.locator("input[name=sub]").fill(subject)
        page.get_by_role("button", name="Authorize", exact=True).click()
        page.get_by_role("link", name="Me", exact=True).click()
        expect(page.get_by_role("heading", name=name)).to_be_visible()
        page.get_by_role("button", name="Sign out").last.click()
