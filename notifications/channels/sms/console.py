import sys
from datetime import timedelta

from notifications.channels.base import Report, Sender
from notifications.terms import Progress


class ConsoleSender(Sender):
    """Used until Twilio is set up. Prints to standard output, apart from the log."""

    reaches_phones = False

    def send(self, *, recipient: str, body: str, useful_for: timedelta, callback: str) -> Report:
        sys.stdout.write(f"Text to {recipient}: {body}\n")
        sys.stdout.flush()
        return Report(Progress.SENT, detail="Printed on the server's console, not texted")
