import hashlib
import hmac
import time
from base64 import b64decode, b64encode
from datetime import timedelta
from http import HTTPStatus

import requests
from django.db.models import QuerySet
from django.db.models.functions import Now

from notifications.channels.base import Report, Sender, Trouble
from notifications.channels.webhook import endpoints
from notifications.database import release_connection
from notifications.models import Endpoint
from notifications.terms import Progress

TIMEOUT_SECONDS = 15
GONE = "It answered 410, which asks us to stop."


class WebhookSender(Sender):
    def send(self, *, recipient: str, body: str, useful_for: timedelta, callback: str) -> Report:
        found = endpoints.at(recipient).filter(stopped_for="")
        if not (endpoint := found.first()):
            return Report(Progress.FAILED, None, "The webhook has stopped", Trouble.GONE)
        headers = {"Content-Type": "application/json"} | _signature_headers(body, endpoint.secret)
        release_connection()
        try:
            # The response is streamed, so that its body is never read.
            with requests.post(
                endpoint.url,
                body.encode(),
                headers=headers,
                timeout=TIMEOUT_SECONDS,
                allow_redirects=False,
                stream=True,
            ) as answer:
                status = answer.status_code
        except requests.exceptions.SSLError:
            return _failed(found, "Its certificate is not trusted, or TLS failed.")
        except (requests.RequestException, ValueError):  # The message may quote a key in the URL.
            return _failed(found, "It could not be reached.")
        if status == HTTPStatus.GONE:
            found.update(stopped_for=GONE, trouble="")
            return Report(Progress.FAILED, None, GONE, Trouble.GONE)
        if 200 <= status < 300:
            found.update(trouble="", delivered_at=Now())
            return Report(Progress.DELIVERED)
        return _failed(found, f"It answered {status}.")


def _failed(endpoint: QuerySet[Endpoint], trouble: str) -> Report:
    endpoint.update(trouble=trouble)
    return Report(Progress.FAILED, None, trouble, Trouble.PASSING)


def _signature_headers(body: str, secret: str) -> dict[str, str]:
    """Return the signature headers. The id comes from the body, so that a retry has the same id."""
    message_id, now = f"msg_{hashlib.sha256(body.encode()).hexdigest()[:32]}", int(time.time())
    key = b64decode(secret.removeprefix(endpoints.SECRET_PREFIX))
    signature = hmac.digest(key, f"{message_id}.{now}.{body}".encode(), "sha256")
    return {
        "webhook-id": message_id,
        "webhook-timestamp": str(now),
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }
