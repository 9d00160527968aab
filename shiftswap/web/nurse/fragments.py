"""These tags cache rendered cards, days and rows.

Most look the same to many people, and from one poll to the next.
"""

from collections.abc import Hashable
from datetime import date
from functools import lru_cache

from django import template
from django.db.models import Model
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from claims.records.nurse.card import Card, Place
from claims.records.nurse.month import Day
from claims.records.nurse.own_shifts import OwnShift
from claims.staff.formats.local_time import Work
from claims.staff.models import Unit
from shiftswap.web.tags import FORM_KEYS_PLACEHOLDER, form_keys

register = template.Library()


@register.simple_tag(takes_context=True)
def include_cached(context: template.Context, name: str, **values: Hashable) -> SafeString:
    """Include a template that sees only these values, and cache the result by those values.

    They must be plain values, because a model still equals itself after it has changed.
    """
    first, *rest = _render_cached(name, **values)
    return mark_safe(first + "".join(form_keys(context) + piece for piece in rest))


@register.simple_tag(takes_context=True)
def show_card(context: template.Context, card: Card, dated: bool = False) -> SafeString:
    names_unit = len(context["viewer"].memberships) > 1
    return include_cached(context, "nurse/card.html", card=card, dated=dated, names_unit=names_unit)


@register.simple_tag(takes_context=True)
def show_shift_head(context: template.Context, own_shift: OwnShift) -> SafeString:
    shift = own_shift.shift
    return include_cached(
        context,
        "nurse/own_shift_head.html",
        shift_id=shift.pk,
        hours=Work.of(shift, shift.workday),
        role=shift.job,
        is_charge=shift.made_charge_id == shift.holder_id,
        unit=place(shift.unit),
        names_unit=list(context["owner"].memberships) != [shift.unit_id],
        origins=tuple(own_shift.origins),
        incentive=own_shift.incentive,
        on_its_day=context.get("on_its_day", False),
    )


@register.filter
def place(unit: Unit) -> Place:
    """Return the unit as a plain value, which the filters for dates and times also accept."""
    return Place(unit.name, unit.clock)


@lru_cache(maxsize=8000)
def _render_cached(name: str, **values: Hashable) -> list[str]:
    """Render a template, and split the result where each viewer's form keys go.

    The template gets no request, so that one viewer's data cannot reach another.
    """
    if any(isinstance(value, Model) for value in values.values()):
        raise TypeError(f"{name} is cached by its values, so none of them may be a model.")
    lines = render_to_string(name, values).splitlines()
    # Stripping the whitespace makes the result a tenth smaller.
    return " ".join(filter(None, map(str.strip, lines))).split(FORM_KEYS_PLACEHOLDER)


@register.simple_tag
@lru_cache(maxsize=4000)
def show_day(day: Day, first: date, today: date) -> SafeString:
    """Render one day of a calendar. `first` is the calendar's first day, which names its month."""
    page = {"day": day, "names_month": day.date == first or day.date.day == 1, "today": today}
    return render_to_string("nurse/month_day.html", page)
