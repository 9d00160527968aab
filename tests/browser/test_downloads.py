"""In an iPhone's Home Screen app, a download would open in a viewer that has no way back."""

from playwright.sync_api import expect

from tests.browser.hands import tap
from tests.support.installation import eventually

AS_THE_HOME_SCREEN_APP = """
navigator.standalone = true;
navigator.share = async ({ files: [file] }) => (window.shared = [file.name, await file.text()]);
"""


def shared_file(page):
    return eventually(lambda: page.evaluate("window.shared"))


def test_there_a_download_goes_to_the_share_sheet(floor, phone):
    floor.shift(floor.maria)
    page = phone(floor.supervisor(level="admin"), "/terms/")
    page.add_init_script(AS_THE_HOME_SCREEN_APP)

    page.goto(floor.url("manage/"))
    tap(page, "Download the schedule as CSV")
    name, content = shared_file(page)
    assert name.endswith(".csv")
    assert "Maria Lopez" in content
    expect(page.locator("h1")).to_have_text("Manage 4 West")

    page.goto("/house/audit/")
    page.locator("[name=q]").fill("Denise")
    tap(page, "Download CSV")
    name, content = shared_file(page)
    assert (name, "Denise" in content, "Maria" in content) == ("audit.csv", True, False)
