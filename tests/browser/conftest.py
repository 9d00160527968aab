import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.chromium import PHONE, launch

expect.set_options(timeout=30_000)  # catches a hang, and is no speed test
# Its background requests would outlive the test, and meet a database that is being emptied.
NO_SERVICE_WORKER = {"service_workers": "block"}


@pytest.fixture(scope="package")
def chromium():
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright keeps an event loop running
        yield launch(playwright)


@pytest.fixture
def phone(committed_floor, live_server, chromium):
    """Opens a page on someone's phone. Any script error or policy violation fails the test."""
    contexts, complaints = [], []

    def open_on_a_phone(person, path="/", *, taps_fast=True, **options):
        context = chromium.new_context(
            base_url=live_server.url, **PHONE | NO_SERVICE_WORKER | options
        )
        contexts.append(context)
        if person:
            session = committed_floor.browser(person).cookies["sessionid"].value
            context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
        if taps_fast:  # faster than a thumb, so two taps on one spot would pass for a double tap
            context.add_init_script("try { sessionStorage.removeItem('tap') } catch {}")
        page = context.new_page()
        page.on("pageerror", complaints.append)
        page.on("console", lambda line: "Policy" in line.text and complaints.append(line.text))
        page.goto(path)
        return page

    yield open_on_a_phone
    for context in contexts:
        context.close()
    assert complaints == []
