"""What every text from a unit has in common."""

import re
from datetime import datetime

from claims.staff.models import Unit
from notifications.channels.sms.gsm import to_gsm
from notifications.outbox import Text
from notifications.terms import Importance

CONFIRMATION = "confirmation"
LONGEST_NAME = 28
ROOM_IN_TWO_SEGMENTS = 306 - LONGEST_NAME - len(": ")  # after the unit's name


def compose(
    *,
    unit: Unit,
    phone: str,
    occasion: str,
    kind: str,
    says: str,
    importance: Importance,
    expires_at: datetime,
    topic: str = "",
    set_off_by: str = "",
    secret: bool = False,
) -> Text:
    """One text of each kind goes to a phone for each occasion, whoever owns the phone."""
    return Text(
        key=f"{occasion}/{kind}/{phone}",
        recipient=phone,
        body=sparing_confirmed(f"{short(unit.name)}: {says}", kind),
        kind=kind,
        importance=importance,
        scope=unit.scope,
        expires_at=expires_at,
        topic=topic,
        set_off_by=set_off_by,
        secret=secret,
    )


def sparing_confirmed(body: str, kind: str) -> str:
    """Only a confirmation may say "Confirmed", since nurses read that as "this is yours"."""
    return body if kind == CONFIRMATION else body.replace("Confirmed", "confirmed")


def short(name: str, longest: int = LONGEST_NAME) -> str:
    """A name on one line, cut so that no text passes two segments. Brackets cost double."""
    return " ".join(re.sub(r"[\[\]{}\\^|~]", " ", to_gsm(name)).split())[:longest].strip()
