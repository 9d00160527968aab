"""This module lists where the tabs lead, and the extra pages in a desktop's side bar."""

from functools import lru_cache
from typing import NamedTuple

from django.urls import reverse

from claims.staff.models import Access, Unit
from claims.staff.viewer import Viewer

Links = list[tuple[str, str]]  # each page's title and address

# Each section maps its pages' route names to their titles.
_PAGES_BY_SECTION = {
    # These are for view-only access, which has no board.
    "schedule": {"history": "History", "report": "Report"},
    "board": {
        "to-enter": "To enter",
        "staff": "Staff",
        "history": "History",
        "report": "Report",
        "status": "Texts and timers",
    },
    "manage": {
        "upload-roster": "Upload a roster",
        "days-off-queue": "Days off",
        "needs": "Staffing needs",
        "rules": "Rules for swaps",
        "filling": "Filling holes",
        "unit-settings": "Unit settings",
    },
    "house": {
        "people": "People",
        "raised-access": "Raised access",
        "signing-in": "Single sign-on",
        "connections": "Tokens and webhooks",
        "audit": "Audit trail",
    },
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
        is_admin = viewer.person.is_administrator
        sections["house"] = Section(_url("house"), None, _links("house") if is_admin else [])
    return sections


def _section(name: str, current_unit: Unit | None, default_unit: Unit) -> Section:
    unit = current_unit or default_unit
    links = _links(name, unit.pk, without="" if unit.takes_days_off else "days-off-queue")
    return Section(_url(name, current_unit.pk) if current_unit else _url(name), unit, links)


def _links(section: str, *unit_id: int, without: str = "") -> Links:
    pages = _PAGES_BY_SECTION[section].items()
    return [(title, _url(route, *unit_id)) for route, title in pages if route != without]


@lru_cache(maxsize=2000)
def _url(route: str, *unit_id: int) -> str:
    return reverse(route, args=unit_id)
