"""What every text from a unit has in common."""

import re
from collections.abc import Collection
from datetime import datetime

from claims.staff.models import Person, Unit
from notifications.channels.sms.gsm import to_gsm
from notifications.outbox import Text
from notifications.terms import Importance

CONFIRMATION = "confirmation"
LONGEST_NAME = 28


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
    wide: bool = False,
    secret: bool = False,
) -> Text:
    """One text of each kind goes to a phone for each occasion, whoever owns the phone."""
    body = f"{short(unit.name)}: {says}"
    return Text(
        key=f"{occasion}/{kind}/{phone}",
        recipient=phone,
        # That word means "this shift is yours", so no name may bring it into another text.
        body=body if kind == CONFIRMATION else body.replace("Confirmed", "confirmed"),
        kind=kind,
        importance=importance,
        scope=unit.scope,
        expires_at=expires_at,
        topic=topic,
        set_off_by=set_off_by,
        wide=wide,
        secret=secret,
    )


def short(name: str, longest: int = LONGEST_NAME) -> str:
    """A name on one line, cut so that no text passes two segments. Brackets cost double."""
    return " ".join(re.sub(r"[\[\]{}\\^|~]", " ", to_gsm(name)).split())[:longest].strip()


def owners_of(phones: Collection[str], unit: Unit) -> dict[str, str]:
    """The name that goes with each."""
    owners = Person.objects.filter(phone__in=phones).values_list("phone", "name")
    unowned = {one: "The desk" if one == unit.desk_phone else "A former number" for one in phones}
    return unowned | {str(phone): name for phone, name in owners}
