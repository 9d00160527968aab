import re
import sys
from datetime import timedelta

from notifications.channels.base import Report, Sender
from notifications.terms import Progress

# Seven or more digits, as any country writes them. A time has a colon or a letter in it.
_PHONE_NUMBER = re.compile(r"(?<![\w:/])\+?\(?\d(?:[ ().-]{0,2}\d){6,}(?![\w:/])")


class ConsoleSender(Sender):
    """Used until Twilio is set up. Prints to standard output, apart from the log."""

    reaches_phones = False

    def send(self, *, recipient: str, body: str, useful_for: timedelta, callback: str) -> Report:
        sys.stdout.write(f"Text to {_masked(recipient)}: {_masked(body)}\n")
        sys.stdout.flush()
        return Report(Progress.SENT, detail="Printed on the server's console, not texted")


def _masked(text: str) -> str:
    return _PHONE_NUMBER.sub(lambda number: f"...{number[0][-4:]}", text)
