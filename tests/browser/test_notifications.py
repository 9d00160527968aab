import json

import pytest
from playwright.sync_api import expect

from claims.swaps.assignments import cancel_shift
from notifications.models import Subscription

# Chromium would ask its maker's service for a subscription, so the loopback one's is given.
SUBSCRIBE_WITH = """
const made = %s;
const bytesOf = (key) =>
    Uint8Array.from(atob(key.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
const held = (key = localStorage.key64) => key && {
    ...made,
    toJSON: () => made,
    options: { applicationServerKey: bytesOf(key).buffer },
};
Object.defineProperty(Notification, "permission", { get: () => localStorage.permission });
Notification.requestPermission = async () => (localStorage.permission = "granted");
PushManager.prototype.getSubscription = async () => held() || null;
PushManager.prototype.subscribe = async ({ applicationServerKey: key }) =>
    key.length === 87 && held((localStorage.key64 = key));
"""
# The headless shell has nowhere to show one.
NOTE_WHAT_IS_SHOWN = """self.shown = new Promise((resolve) => {
    registration.showNotification = async (title, { body, data }) => resolve([title, body, data]);
}), null"""


def turn_on(floor, phone, push_service):
    device = push_service.new_device()
    endpoint, keys = device.subscription["endpoint"], device.subscription
    made = {"endpoint": endpoint, "keys": {name: keys[name] for name in ("p256dh", "auth")}}
    page = phone(floor.denise, "/terms/", service_workers="allow")
    page.add_init_script(SUBSCRIBE_WITH % json.dumps(made))
    page.goto("/me/")

    page.get_by_role("button", name="Turn on for this device").click()
    expect(page.get_by_text("Notifications are on for this device.")).to_be_visible()
    return page, device


def test_a_nurse_turns_them_on_from_me_and_a_push_is_shown(floor, phone, push_service):
    page, device = turn_on(floor, phone, push_service)
    shift = floor.shift(floor.denise)
    cancel_shift(by=floor.grace, shift=shift)
    floor.work()

    [worker], devtools, found = page.context.service_workers, page.context.new_cdp_session(page), []
    worker.evaluate(NOTE_WHAT_IS_SHOWN)
    devtools.on(
        "ServiceWorker.workerRegistrationUpdated",
        lambda event: found.extend(event["registrations"]),
    )
    devtools.send("ServiceWorker.enable")
    while not found:
        page.wait_for_timeout(50)
    payload = {name: device.pushes[0][name] for name in ("web_push", "notification")}
    where = {"origin": found[0]["scopeURL"], "registrationId": found[0]["registrationId"]}
    devtools.send("ServiceWorker.deliverPushMessage", where | {"data": json.dumps(payload)})

    title, body, link = worker.evaluate("self.shown")
    assert (title, link) == ("4 West", f"http://testserver/shifts/{shift.pk}/")
    assert body.endswith("Do not come in.")
    page.wait_for_load_state("networkidle")


@pytest.mark.parametrize(
    "change",
    [
        "localStorage.permission = 'denied'",
        "delete localStorage.key64",
        "localStorage.key64 = 'AA'",
    ],
    ids=["blocked", "unsubscribed", "another key"],
)
def test_any_page_notices_that_they_have_stopped(floor, phone, push_service, change):
    """Safari's push service goes on answering success after notifications are blocked."""
    page, _ = turn_on(floor, phone, push_service)
    page.goto("/", wait_until="networkidle")
    assert Subscription.objects.exists()

    page.evaluate(change)
    page.goto("/mine/")

    expect(page.get_by_text("Notifications have stopped on this device")).to_be_visible()
    assert not Subscription.objects.exists()
    page.wait_for_load_state("networkidle")
