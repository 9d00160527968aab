"""The demo's on-screen phones replace Twilio and the carriers."""

from datetime import timedelta
from uuid import uuid4

from django.db.models.functions import Now

from notifications.channels.base import Incoming, Report, Sender, Trouble
from notifications.channels.sms.inbox import receive
from notifications.channels.sms.optouts import stopped_among
from notifications.channels.sms.stop_requests import HELP_WORDS, START_WORDS, STOP_WORDS
from notifications.database import database_now
from notifications.terms import Progress
from shiftswap.demo.models import Bubble

LANDLINE = "+12025550199"


class OnScreenSender(Sender):
    segments_per_second = 3  # the rate of a toll-free number

    def send(self, *, recipient: str, body: str, useful_for: timedelta, callback: str) -> Report:
        if recipient == LANDLINE:
            detail = "The number is unknown or a landline"
            return Report(Progress.FAILED, None, detail, Trouble.PERMANENT)
        Bubble.objects.create(phone=recipient, body=body, at=Now())
        return Report(Progress.DELIVERED, detail="Shown on an on-screen phone")


def send_from(phone: str, body: str) -> None:
    was_stopped = bool(stopped_among([phone]))
    Bubble.objects.create(phone=phone, body=body, outgoing=True, at=Now())
    receive(Incoming(f"demo-{uuid4()}", phone, body, database_now()))
    # Imitate the answers that Twilio itself sends to these keywords.
    if body.strip().upper() in STOP_WORDS | HELP_WORDS:
        message = "Reply STOP to turn texts off, and START to turn them back on."
        Bubble.objects.create(phone=phone, body=message, at=Now())
    elif was_stopped and body.strip().upper() in START_WORDS:
        Bubble.objects.create(phone=phone, body="Texts are back on.", at=Now())
