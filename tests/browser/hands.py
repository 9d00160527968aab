import re


def tap(page, name):
    """Whichever link, button or fold has these words."""
    page.locator("a, button, summary").filter(visible=True).filter(
        has_text=re.compile(name)
    ).first.tap()


def return_to_tab(page):
    """Makes it poll now, and waits until the answer has been merged."""
    with page.expect_request_finished(lambda request: "seen=" in request.url):
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    page.wait_for_selector("main:not(.htmx-request)")


def hold_polls(page):
    """So that the screen stays as it is, as it would in the seconds between two polls."""
    page.route(lambda url: "seen=" in url, lambda route: route.fulfill(status=204))
