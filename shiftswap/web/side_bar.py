"""This module lists where the tabs lead, and the extra pages in a desktop's side bar."""

from functools import lru_cache
from typing import NamedTuple

from django.urls import reverse

from claims.staff.models import Access, Unit
from claims.staff.viewer import Viewer

Links = list[tuple[str, str]]  # each page's title and address

# Each section maps its pages' route names to their titles.
_PAGES_BY_SECTION: dict[str, dict[str, str]] = {
    # These are for view-only access, which has no board.
    "schedule": {"history": "History", "report": "Report"},
    "board": {
        "to-enter": "To enter",
        "history": "History",
        "staff": "Staff",
        "messages": "Message staff",
    },
    "manage": {"unit-settings": "Settings"},
    "house": {},
}


class Section(NamedTuple):
    url: str
    unit: Unit | None
    pages: Links


def sections_for(viewer: Viewer, current_unit: Unit | None) -> dict[str, Section | None]:
    """Return each section's links, or None for a section that is closed to the viewer.

    On a unit's page, each section links to that same unit if it can.
    """
    sections: dict[str, Section | None] = dict.fromkeys(_PAGES_BY_SECTION)
    schedule = _section("schedule", current_unit, viewer.units()[0])
    for name, access in [("board", Access.CHARGE), ("manage", Access.SCHEDULER)]:
        if units := viewer.units(access):
            sections[name] = _section(
                name, current_unit if current_unit in units else None, units[0]
            )
    views_only = viewer.person.has_hospital_wide_access and not sections["board"]
    sections["schedule"] = schedule if views_only else schedule._replace(pages=[])
    if viewer.person.has_hospital_wide_access:
        sections["house"] = Section(_url("house"), None, [])
    return sections


def _section(name: str, current_unit: Unit | None, default_unit: Unit) -> Section:
    unit = current_unit or default_unit
    links = [(title, _url(route, unit.pk)) for route, title in _PAGES_BY_SECTION[name].items()]
    return Section(_url(name, current_unit.pk) if current_unit else _url(name), unit, links)


@lru_cache(maxsize=2000)
def _url(route: str, *unit_id: int) -> str:
    return reverse(route, args=unit_id)
