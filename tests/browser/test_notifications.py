import json

from playwright.sync_api import expect

from claims.swaps.assignments import cancel_shift

# Chromium would ask its maker's service for a subscription, so the loopback one's is given.
SUBSCRIBE_WITH = """
Notification.requestPermission = async () => "granted";
PushManager.prototype.getSubscription = async () => null;
PushManager.prototype.subscribe = async ({ applicationServerKey: key }) =>
    key.length === 87 && { toJSON: () => (%s) };
"""
# The headless shell has nowhere to show one.
NOTE_WHAT_IS_SHOWN = """self.shown = new Promise((resolve) => {
    registration.showNotification = async (title, { body, data }) => resolve([title, body, data]);
}), null"""


def test_she_turns_them_on_from_me_and_a_push_is_shown(floor, phone, push_service):
    device = push_service.new_device()
    endpoint, keys = device.subscription["endpoint"], device.subscription
    made = {"endpoint": endpoint, "keys": {name: keys[name] for name in ("p256dh", "auth")}}
    page = phone(floor.denise, "/terms/", service_workers="allow")
    page.add_init_script(SUBSCRIBE_WITH % json.dumps(made))
    page.goto("/me/")

    page.get_by_role("button", name="Turn on for this device").click()
    expect(page.get_by_text("They are on for this device.")).to_be_visible()
    shift = floor.shift(floor.denise)
    cancel_shift(by=floor.grace, shift=shift)
    floor.work()

    [worker], devtools, found = page.context.service_workers, page.context.new_cdp_session(page), []
    worker.evaluate(NOTE_WHAT_IS_SHOWN)
    devtools.on(
        "ServiceWorker.workerRegistrationUpdated", lambda it: found.extend(it["registrations"])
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
