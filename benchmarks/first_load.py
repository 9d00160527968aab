"""Open in a real browser with an empty cache, on Lighthouse's slow 4G."""

from playwright.sync_api import sync_playwright

from benchmarks.figures import Figure
from benchmarks.hospital import hospital
from tests.support.chromium import PHONE, launch

SLOW_4G = {
    "offline": False,
    "latency": 150,
    "downloadThroughput": 1_600_000 / 8,
    "uploadThroughput": 750_000 / 8,
}
LOADS = 3
# Deferred scripts have run by then, so a tap on Claim works in place.
USABLE_AT = "performance.getEntriesByType('navigation')[0].domContentLoadedEventEnd"


def measure():
    with hospital(units=1) as floor, sync_playwright() as playwright:
        floor.serve("--no-worker")
        browser = launch(playwright)
        sizes, waits = zip(*(load(browser, floor) for _ in range(LOADS)), strict=True)
    yield Figure("First load: bytes in all", max(sizes) / 1000, 40, "KB")
    yield Figure("First load: usable on slow 4G", max(waits), 1500, "ms")


def load(browser, floor):
    url, finished = floor.installation.url, []
    with browser.new_context(**PHONE) as context:
        context.add_cookies([{"name": "sessionid", "value": floor.units[0]["reader"], "url": url}])
        context.on("requestfinished", lambda request: finished.append(request))
        page = context.new_page()
        devtools = context.new_cdp_session(page)
        devtools.send("Network.enable")
        devtools.send("Network.emulateNetworkConditions", SLOW_4G)
        devtools.send("Emulation.setCPUThrottlingRate", {"rate": 4})
        page.goto(url, wait_until="networkidle")
        assert page.get_by_role("button", name="Claim").count()
        return sum(request.sizes()["responseBodySize"] for request in finished), page.evaluate(
            USABLE_AT
        )
