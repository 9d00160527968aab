"""Draws each card and day once. Most look the same to many nurses, and from poll to poll."""

from datetime import date
from functools import lru_cache

from django import template
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from claims.records.card import Card
from claims.records.month import Day
from shiftswap.web.tags import KEYS_GO_HERE, form_keys

register = template.Library()


@register.simple_tag(takes_context=True)
def show_card(context: template.Context, card: Card, dated: bool = False) -> SafeString:
    names_unit = len(context["viewer"].memberships) > 1
    first, *rest = _draw(card, dated, names_unit)
    return mark_safe(first + "".join(form_keys(context) + piece for piece in rest))


@lru_cache(maxsize=2000)
def _draw(card: Card, dated: bool, names_unit: bool) -> list[str]:
    """With no request, so nothing of one viewer's can reach another. Cut where her keys go."""
    page = {"card": card, "dated": dated, "names_unit": names_unit}
    lines = render_to_string("nurse/card.html", page).splitlines()
    return " ".join(filter(None, map(str.strip, lines))).split(KEYS_GO_HERE)  # a tenth smaller


@register.simple_tag
@lru_cache(maxsize=4000)
def show_day(day: Day, month: date, today: date, is_live: bool) -> SafeString:
    if day.marks:
        first = day.marks[0]
        tone = "" if first.standing == "waiting" else "night" if first.is_night else "good"
        tone += " afoot" * bool(first.standing)
    else:
        tone = "leave" if day.is_leave else ""
    is_outside, is_today = day.date.month != month.month, day.date == today
    page = {"day": day, "tone": tone, "is_outside": is_outside, "is_today": is_today}
    return render_to_string("nurse/month_day.html", page | {"is_live": is_live})
