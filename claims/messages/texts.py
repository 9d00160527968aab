"""A message is texted in quotation marks after its sender's name, so it reads as nothing else."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from django.conf import settings
from django.urls import reverse

from claims.messages.models import StaffMessage
from claims.staff.models import Person, Unit
from claims.staff.texting import compose, devices_of, short, to_each_address
from notifications.channels.sms.gsm import segments_in, to_gsm
from notifications.channels.sms.optouts import stopped_among
from notifications.outbox import Text
from notifications.terms import STAFF_MESSAGE, Importance

MOST_SEGMENTS = 3


def texts_for(message: StaffMessage, readers: Mapping[Person, Unit], now: datetime) -> list[Text]:
    """Write the message for each address. Once it has a `reminded_at`, these are reminders."""
    devices, stopped = devices_of(readers), stopped_among(person.phone for person in readers)
    by_unit = {unit: _compose(message, unit) for unit in set(readers.values())}
    texts = (
        text
        for person, unit in readers.items()
        for text in to_each_address(
            replace(
                by_unit[unit], key=f"{by_unit[unit].key}{person.pk}", recipient=person.phone or ""
            ),
            person,
            devices.get(person.pk, []),
            unit=unit,
            now=now,
            pushed_as=f'{_opening(message)} "{_quotable(message.body)}"',
            path=reverse("open"),
        )
    )
    return [text for text in texts if text.recipient not in stopped]


def body_of(message: StaffMessage, unit: Unit) -> str:
    return _compose(message, unit).body


def _compose(message: StaffMessage, unit: Unit) -> Text:
    """Write the text without an address.

    Emoji and other alphabets are spelled out, so a message may have to be cut short.
    """
    opening, words = _opening(message), _quotable(to_gsm(message.body))
    ending = '" Reply OK once you have read it.'
    while segments_in(f'{short(unit.name)}: {opening} "{words}{ending}') > MOST_SEGMENTS and words:
        words, ending = words[:-1], f'..." Read it all: {settings.PUBLIC_URL}'
    text = compose(
        unit=unit,
        phone="",
        occasion=f"{message.topic}/{'reminder' if message.reminded_at else 'first'}",
        kind=STAFF_MESSAGE,
        says=f'{opening} "{words}{ending}',
        importance=Importance.ROUTINE,
        expires_at=message.expires_at,
        topic=message.topic,
    )
    # An urgent message goes ahead of ordinary offers, but never ahead of urgent ones.
    return replace(text, bulk=message.is_urgent)


def _quotable(words: str) -> str:
    """Replace double quotation marks, so that nothing typed can seem to end the message."""
    return re.sub('["“”]', "'", words)


def _opening(message: StaffMessage) -> str:
    what = f"{'urgent ' * message.is_urgent}{'reminder' if message.reminded_at else 'message'}"
    sender = f" from {short(message.sender.name)}" if message.sender else ""
    return f"{what.capitalize()}{sender}:"
