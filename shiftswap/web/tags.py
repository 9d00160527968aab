"""Every page may use these template tags and filters."""

import secrets
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from math import ceil
from urllib.parse import urlsplit

import segno
from django import template
from django.conf import settings
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from claims.records.arrivals import CallOffNow
from claims.records.vacancy_record import label_for
from claims.rules.kinds import kind_note
from claims.staff.formats import local_time
from claims.staff.formats.local_time import DatedHours, Hours
from claims.staff.formats.money import show_amount
from claims.staff.formats.phones import show_phone
from claims.staff.models import Unit
from claims.swaps.models import UnreadText
from shiftswap.web.shift_fields import span_value
from shiftswap.web.submissions import KEY_FIELD

register = template.Library()

FORM_KEYS_PLACEHOLDER = SafeString("<!-- form keys -->")
# A text's kind is stored, so pages use these words for the kinds that are not clear.
TEXT_KINDS = {
    "all clear": "shift filled",
    "cancelled": "shift canceled",
    "claim off": "claim ended",
    "covered": "shift taken",
    "days off": "time off",
    "days off taken back": "time off changed",
    "days off, with shifts": "time off",
    "float off": "float canceled",
    "held for you": "shift reserved",
    "hint": "help",
    "lapsed": "request expired",
    "not chosen": "bid lost",
    "passed on": "text passed on",
    "retimed": "times changed",
    "roster": "schedule change",
    "standby": "on call",
    "standby ended": "on-call ended",
    "trade off": "trade ended",
    "trade offer off": "trade ended",
    "uncovered": "shift given back",
    "warning": "unfilled shift",
}


@register.simple_tag(takes_context=True)
def form_keys(context: template.Context) -> SafeString:
    """Render the CSRF token, and the single-use key that makes a replay harmless."""
    if "csrf_token" not in context:  # This is a cached fragment, which gets its keys later.
        return FORM_KEYS_PLACEHOLDER
    return format_html(
        '<input type="hidden" name="csrfmiddlewaretoken" value="{}">'
        '<input type="hidden" name="{}" value="{}">',
        context["csrf_token"],
        KEY_FIELD,
        secrets.token_urlsafe(9),
    )


@register.simple_tag
@cache
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" aria-hidden="true"><use href="#i-{}"/></svg>', name)


@register.simple_tag
def local_address() -> str:
    """Return the site's address if only this machine can reach it, or else an empty string."""
    is_local = urlsplit(settings.PUBLIC_URL).hostname in {"127.0.0.1", "localhost", "::1"}
    return settings.PUBLIC_URL if is_local else ""


@register.filter
def qr_code(link: str) -> SafeString:
    code = segno.make(link, error="m")
    return mark_safe(code.svg_inline(omitsize=True, light="#fff", svgclass="qr", title="QR code"))


@register.filter
def span(period: Hours, unit: Unit) -> str:
    return unit.clock.span(period.starts_at, period.ends_at)


@register.filter
def dated_span(period: Hours, unit: Unit) -> str:
    """Format some hours with their date, and their kind if it is not a floor shift."""
    words = unit.clock.dated_span(period.starts_at, period.ends_at) + kind_note(period)
    return _with_year(words, period.starts_at, unit)


@register.filter
def duration(period: Hours) -> str:
    return local_time.hours(period.ends_at - period.starts_at)


@register.filter
def roughly(length: timedelta) -> str:
    seconds = length.total_seconds()
    return f"{ceil(seconds / 5) * 5} s" if seconds < 90 else f"{round(seconds / 60)} min"


register.filter(local_time.hours)
register.filter(span_value)


@register.filter
def overnight(period: DatedHours, unit: Unit) -> bool:
    return unit.clock.is_night(period, period.workday)


@register.filter
def part_of(period: DatedHours, unit: Unit) -> str:
    return unit.clock.part_of(period)


@register.filter
def clock_time(moment: datetime, unit: Unit) -> str:
    return unit.clock.time(moment)


@register.filter
def time_of_day(at: time, unit: Unit) -> str:
    return unit.clock.time_of_day(at)


@register.filter
def day(moment: datetime, unit: Unit) -> str:
    return date_name(unit.clock.date_of(moment))


@register.filter
def moment(moment: datetime, unit: Unit) -> str:
    return _with_year(unit.clock.moment(moment), moment, unit)


@register.filter
def time_if_today(at: datetime, unit: Unit) -> str:
    is_today = unit.clock.date_of(at) == unit.clock.date_of(timezone.now())
    return unit.clock.time(at) if is_today else moment(at, unit)


@register.filter
def figure(value: Decimal) -> str:
    """Format a number without trailing zeros, as 36 or 11.5."""
    return f"{Decimal(value).normalize():,f}"


@register.filter
def date_name(day: date) -> str:
    """Format a date as Tue Mar 3, with its year if it is more than six months away."""
    return local_time.name_dates(day, day, timezone.localdate())


@register.filter
def iso_date(stored: str) -> str:
    return local_time.date_with_year(date.fromisoformat(stored))


def _with_year(words: str, start: datetime, unit: Unit) -> str:
    name = unit.clock.day(start)
    return words.replace(name, day(start, unit), 1)


@register.filter
def text_kind(kind: str) -> str:
    return TEXT_KINDS.get(kind, kind).capitalize()


@register.filter
def get(words: Mapping[int, str], key: int) -> str:
    return words.get(key, "")


@register.filter
def later_texts_on(call_off: CallOffNow, unit: Unit) -> list[UnreadText]:
    return list(call_off.request.later_texts().filter(unit=unit))


register.filter("piece_on", CallOffNow.piece_on)
register.filter("separate_on", CallOffNow.separate_on)
register.filter("record_label", label_for)


@register.filter
def phone(number: str | None, unit: Unit) -> str:
    return show_phone(number, unit.phone_region)


@register.filter
def amount(figure: Decimal, unit: Unit) -> str:
    return show_amount(figure, unit.phone_region)
