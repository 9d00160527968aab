"""Draws each card once. Most look the same to many nurses, and from one poll to the next."""

from functools import lru_cache

from django import template
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from claims.records.cards import Card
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
    return render_to_string("nurse/card.html", page).split(KEYS_GO_HERE)
