"""Reading hours off pages, texts and files, as a person would. It is all in one week."""

import csv
import re
from datetime import UTC, datetime, timedelta
from html import unescape
from zoneinfo import ZoneInfo

MONDAY = datetime(2027, 3, 1, tzinfo=ZoneInfo("America/New_York"))
DAY = 24 * 60
WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
_WEEKDAY, _TIME = f"(?:{'|'.join(WEEKDAYS)})", r"\d+(?::\d\d)?[ap]"
SPAN = rf"{_WEEKDAY} (?:Mar \d+ )?{_TIME} ?[–-] ?(?:{_WEEKDAY} )?{_TIME}"


def moment(minute):
    return MONDAY + timedelta(minutes=minute)


def minute_of(instant):
    return (instant - MONDAY) // timedelta(minutes=1)


def span(words):
    """From "Tue 7p-7:30a", or as a page or a text says it."""
    start, end = (
        (int(hour) % 12 + 12 * (half == "p")) * 60 + int(minutes or 0)
        for hour, minutes, half in re.findall(r"(\d+)(?::(\d\d))?([ap])\b", words)
    )
    first = WEEKDAYS.index(words[:3]) * DAY + start
    return range(first, first + ((end - start) % DAY or DAY))


def spans(text, pattern="{}"):
    return [span(found) for found in re.findall(pattern.format(f"({SPAN})"), text)]


def every_minute(ranges):
    return {minute for minutes in ranges for minute in minutes}


def between(start, end):
    return range(*(minute_of(datetime.fromisoformat(stored)) for stored in (start, end)))


def as_part(minutes):
    return "-".join(f"{moment(minute).timestamp():.0f}" for minute in (minutes.start, minutes.stop))


def from_part(value):
    return range(
        *(minute_of(datetime.fromtimestamp(int(timestamp), UTC)) for timestamp in value.split("-"))
    )


def as_fields(minutes):
    start, end = moment(minutes.start), moment(minutes.stop)
    return {"day": f"{start:%F}", "start": f"{start:%R}", "end": f"{end:%R}"}


def rows_of(text):
    return list(csv.reader(text.splitlines()))[1:]


def articles(html, id_starts=""):
    """Each as its class, the number in its id, and its HTML."""
    pattern = rf'<article class="card ?([^"]*)" id="{id_starts}-(\d+)"(.*?)</article>'
    return re.findall(pattern, html, re.S)


def forms_to(html, action):
    """Each form whose action matches, as its path and hidden fields."""
    found = []
    for path, body in re.findall(r'<form [^>]*?action="([^"]*)"(.*?)</form>', html, re.S):
        if re.search(action, path):
            found.append((path, hidden_in(body)))
    return found


def hidden_in(html):
    fields = {}
    for name, value in re.findall(r'type="hidden" name="([^"]*)" value="([^"]*)"', html):
        fields.setdefault(name, []).append(unescape(value))
    return fields


def under(html, heading):
    """From a heading to the next of its rank."""
    return html.partition(f">{heading}</h2>")[2].partition("<h2")[0]
