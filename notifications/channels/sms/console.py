import re
import sys
from datetime import timedelta

from notifications.channels.base import Report, Sender
from notifications.terms import Progress

# This matches seven or more digits in any country's format. Times, which contain a colon or a
# letter, do not match.
_PHONE_NUMBER = re.compile(r"(?<![\w:/])\+?\(?\d(?:[ ().-]{0,2}\d){6,}(?![\w:/])")


class ConsoleSender(Sender):
    """This sender prints texts to standard output, not to the log, until Twilio is set up."""

    reaches_phones = False

    def send(self, *, recipient: str, body: str, useful_for: timedelta, callback: str) -> Report:
        sys.stdout.write(f"Text to {_masked(recipient)}: {_masked(body)}\n")
        sys.stdout.flush()
        return Report(Progress.SENT, detail="Printed on the server's console, not texted")


def _masked(text: str) -> str:
    return _PHONE_NUMBER.sub(lambda number: f"...{number[0][-4:]}", text)
