import sys
from datetime import timedelta

from notifications.channels.base import Report, Sender
from notifications.models import Attempt


class ConsoleSender(Sender):
    """Used until Twilio is set up. Prints to standard output, apart from the log."""

    reaches_phones = False

    def send(self, *, phone: str, body: str, useful_for: timedelta, callback: str) -> Report:
        sys.stdout.write(f"Text to {phone}: {body}\n")
        sys.stdout.flush()
        return Report(Attempt.Status.SENT, detail="Printed on the server's console, not texted")
