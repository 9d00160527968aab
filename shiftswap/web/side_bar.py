"""Where the tabs lead, and the further pages that a desktop's side bar has room for."""

from functools import lru_cache
from typing import NamedTuple

from django.urls import reverse

from claims.staff.models import Access, Unit
from claims.staff.viewer import Viewer

Links = list[tuple[str, str]]  # each page's title and address

# By route name.
_UNDER = {
    "schedule": {"report": "Report"},  # for view-only access, which has no board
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


def sections_for(viewer: Viewer, here: Unit | None) -> dict[str, Section | None]:
    """None if it is closed to her. From one unit's page, each stays with that unit if it can."""
    found: dict[str, Section | None] = dict.fromkeys(_UNDER)
    schedule = _section("schedule", here, viewer.units()[0])
    for name, access in [("board", Access.CHARGE), ("manage", Access.SCHEDULER)]:
        if units := viewer.units(access):
            found[name] = _section(name, here if here in units else None, units[0])
    views_only = viewer.person.sees_the_house and not found["board"]
    found["schedule"] = schedule if views_only else schedule._replace(pages=[])
    if viewer.person.sees_the_house:
        is_admin = viewer.person.is_administrator
        found["house"] = Section(_url("house"), None, _links("house") if is_admin else [])
    return found


def _section(name: str, here: Unit | None, otherwise: Unit) -> Section:
    unit = here or otherwise
    links = _links(name, unit.pk, without="" if unit.takes_days_off else "days-off-queue")
    return Section(_url(name, here.pk) if here else _url(name), unit, links)


def _links(section: str, *unit_id: int, without: str = "") -> Links:
    pages = _UNDER[section].items()
    return [(title, _url(route, *unit_id)) for route, title in pages if route != without]


@lru_cache(maxsize=2000)
def _url(route: str, *unit_id: int) -> str:
    return reverse(route, args=unit_id)
