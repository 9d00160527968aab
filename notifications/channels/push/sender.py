import json
from datetime import timedelta

import requests

from notifications.channels.base import Report, Sender, Trouble
from notifications.channels.push import subscriptions, vapid
from notifications.database import release_connection
from notifications.terms import Progress

TIMEOUT_SECONDS = 10
GONE = Report(Progress.FAILED, None, "That device no longer takes notifications", Trouble.GONE)


def push_body(*, title: str, says: str, link: str) -> str:
    return f"{title}\n{says}\n{link}"


class PushSender(Sender):
    def send(self, *, recipient: str, body: str, useful_for: timedelta, callback: str) -> Report:
        from pywebpush import WebPusher  # Only a worker that pushes needs this library.

        found = subscriptions.at([recipient])
        if not (device := found.first()) or not subscriptions.is_allowed(device.endpoint):
            return GONE
        if not subscriptions.has_current_key(device):
            found.delete()
            return GONE
        title, *lines, link = body.split("\n")
        # Safari displays this format itself. In other browsers, the service worker does.
        notification = {"title": title, "body": " ".join(lines), "navigate": link}
        keys = {"p256dh": device.p256dh, "auth": device.auth}
        release_connection()
        with requests.Session() as session:
            session.max_redirects = 0
            try:
                answer = WebPusher({"endpoint": device.endpoint, "keys": keys}, session).send(
                    json.dumps({"web_push": 8030, "notification": notification}),
                    headers=vapid.authorization(device.endpoint) | {"Urgency": "high"},
                    ttl=max(int(useful_for.total_seconds()), 1),
                    timeout=TIMEOUT_SECONDS,
                )
            except requests.ReadTimeout:
                return Report(Progress.UNKNOWN, detail="The push service's answer never came")
            except requests.TooManyRedirects:
                return _failed("The push service redirected the request", Trouble.PERMANENT)
            except requests.RequestException:  # The error's message contains the secret endpoint.
                return _failed("The push service could not be reached", Trouble.PASSING)
        status = answer.status_code
        # For a subscription made under another key, Mozilla answers 401, FCM 403 and Apple 400.
        if status in {401, 403, 404, 410} or "VapidPkHashMismatch" in answer.text:
            found.delete()
            return GONE
        if status < 300:
            return Report(Progress.SENT, detail="Accepted by the push service")
        trouble = Trouble.PASSING if status == 429 or status >= 500 else Trouble.PERMANENT
        return _failed(f"The push service answered {status}", trouble)


def _failed(detail: str, trouble: Trouble) -> Report:
    return Report(Progress.FAILED, None, detail, trouble)
